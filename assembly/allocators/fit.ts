/** The entry points that run an allocator. */
import { Doubles, doubles, zeros } from "../linalg/arrays";
import { absoluteDot, copy, dot, fill } from "../linalg/vector";
import { Model } from "../moments/model";
import { ReturnsModel } from "../moments/returns-model";
import { Limits } from "../solver/limits";
import { Region } from "../solver/region";
import { Starts } from "../solver/starts";
import { isFailure, Status } from "../solver/status";
import { Allocator } from "./allocator";

/** A variance under this share of (Σ|x|·risk)² is the rounding of an exact zero. */
const ZERO_VARIANCE: f64 = 1e-15;

/** Writes the mean and the variance of a portfolio. Pass NaN if the variance is not known yet. */
export function assess(out: Doubles, model: Model, weights: Doubles, knownVariance: f64): void {
  const n = model.n;
  let variance = knownVariance;
  if (Number.isNaN(variance)) {
    const product = doubles(n);
    model.multiply(product, weights);
    variance = dot(weights, product, n);
  }
  const grossRisk = absoluteDot(weights, model.risk, n);
  out[0] = dot(weights, model.mean, n);
  out[1] = variance > ZERO_VARIANCE * grossRisk * grossRisk ? variance : 0;
}

/** The doubles of a solution. After its n weights come the columns of the constant assets. */
enum Field {
  Mean,
  Variance,
  PrimalResidual,
  DualResidual,
  Iterations,
  Constants,
  Weights,
}

/** Writes a solution but for its mean and variance. The weights that `out` holds from the last call are the start. */
function solve(out: Doubles, allocator: Allocator, model: Model, riskFree: f64): Status {
  const weights = out.from(Field.Weights);
  const status = allocator.allocate(weights, model, riskFree);
  out[Field.Mean] = out[Field.Variance] = out[Field.PrimalResidual] = out[Field.Iterations] = NaN;
  out[Field.DualResidual] = allocator.residual;
  out[Field.Constants] = f64(model.constants);
  for (let i = 0, k = 0; k < model.constants; i++) if (model.isConstant[i]) weights[model.n + k++] = f64(i);
  return status;
}

export function fitOnce(out: Doubles, allocator: Allocator, model: Model, riskFree: f64): Status {
  const status = solve(out, allocator, model, riskFree);
  if (!isFailure(status)) assess(out, model, out.from(Field.Weights), allocator.variance);
  return status;
}

/** Fits the rows from `start` to `end`. */
export function fitWindow(
  out: Doubles,
  allocator: Allocator,
  model: ReturnsModel,
  start: i32,
  end: i32,
  riskFree: f64,
): Status {
  model.select(start, end);
  return solve(out, allocator, model, riskFree);
}

/** Returns whether any weights meet the limits. If not, marks the rows that conflict. */
export function checkLimits(conflict: Doubles, limits: Limits): bool {
  const starts = new Starts(limits.n, limits.rows);
  const isFeasible = starts.find(doubles(limits.n), limits, zeros(limits.n));
  copy(conflict, starts.conflict, limits.rows);
  return isFeasible;
}

/** Remembers its last projection, as 1/N asks for the same one at every decision. */
@final
class Projector {
  readonly region: Region;
  readonly point: Doubles;
  readonly nearest: Doubles;

  constructor(readonly limits: Limits) {
    const point = doubles(limits.n);
    fill(point, NaN, limits.n);
    this.region = new Region(limits, new Starts(limits.n, limits.rows)).use(limits);
    this.point = point;
    this.nearest = doubles(limits.n);
  }
}

export function projector(limits: Limits): Projector {
  return new Projector(limits);
}

/** Moves `weights` to the nearest that meet the limits. */
export function project(projector: Projector, weights: Doubles): Status {
  const n = projector.limits.n;
  const region = projector.region;
  if (region.contains(weights)) return Status.Solved;
  let isRepeat = true;
  for (let i = 0; i < n && isRepeat; i++) isRepeat = weights[i] === projector.point[i];
  if (!isRepeat) {
    copy(projector.point, weights, n);
    region.project(projector.nearest, weights);
  }
  copy(weights, projector.nearest, n);
  return isFailure(region.status) ? region.status : Status.Projected;
}
