import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import {
  absoluteDot,
  absoluteSum,
  addScaled,
  countNonzero,
  dot,
  fill,
  larger,
  scale,
  sum,
} from "../linalg/vector";
import { Model } from "../moments/model";
import { SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { LinearProgram } from "../solver/linear-program";
import { Problem } from "../solver/problem";
import { Quadratic } from "../solver/quadratic";
import { countWork } from "../solver/work";
import { Scenarios } from "./scenarios";
import { TiltCurvature } from "./tilt-curvature";

/**
 * What a method for scenarios minimises beside its hinges, within a problem's bounds and rows: xᵀHx/2 - pullᵀx - t·gain(x)
 * for a risk tolerance t. H is curvature·S, plus a diagonal, plus shortfallWeight times the semivariance's matrix.
 */
@final
export class Objective {
  riskTolerance: f64 = 0;
  curvature: f64 = 0;
  /** `NONE` where it never has one. */
  diagonal: Doubles = NONE;
  shortfallWeight: f64 = 0;
  readonly pull: Doubles;
  /** The size of the terms of the pull, for each unit of a weight's risk. */
  pullSize: f64 = 0;
  /** Whether S may count before the next start. */
  usesCovariance: bool = false;
  /** Whether t is the inverse of the best ratio so far, which any value under 0 beats, and nothing else is searched for. */
  seeksRatio: bool = false;
  /** The first has S. The second has all of H, while a method for shortfalls states it. */
  model: Model = changetype<Model>(0);
  shortfalls: Model | null = null;
  /** What risks that curve add to H, about their own centre. */
  tilts: TiltCurvature | null = null;
  readonly scenarios: Scenarios;
  /** The size of each asset's losses, and their mean. */
  readonly sizes: Doubles;
  unit: f64 = 1;
  /** Hx - pull, and the size of its terms for each unit of risk, where `measure` was last asked. */
  readonly gradient: Doubles;
  gradientSize: f64 = 0;
  private leastRisk: f64 = 0;
  private readonly moved: Doubles;
  private readonly product: Doubles;
  private phaseOne: LinearProgram | null = null;

  constructor(readonly problem: Problem) {
    const n = problem.limits.n;
    this.scenarios = new Scenarios(n);
    this.pull = zeros(n);
    this.sizes = doubles(n);
    this.gradient = doubles(n);
    this.moved = doubles(n);
    this.product = doubles(n);
  }

  /** H is this times the matrix that `entry` gives. Where that is S alone, a face outlasts any change of the multipliers. */
  get bend(): f64 {
    return this.isCovariance ? this.curvature : 1;
  }

  get isDiagonal(): bool {
    return this.diagonal !== NONE && this.curvature === 0 && !this.shortfalls && !this.tilts;
  }

  private get isCovariance(): bool {
    return !this.shortfalls && !this.tilts && this.diagonal === NONE;
  }

  /** Takes new data, as `Scenarios` does. */
  use(model: Model, riskFree: f64): void {
    const n = model.n;
    const cash = this.scenarios.use(model, riskFree).cash;
    this.model = model;
    this.problem.risk = model.risk;
    this.leastRisk = this.problem.leastRisk();
    for (let i = 0; i < n; i++) this.sizes[i] = model.risk[i] + abs(model.mean[i]) + abs(cash[i]);
    const total = sum(this.sizes, n);
    this.unit = total > 0 ? total / f64(n) : 1;
  }

  gain(x: Doubles): f64 {
    return this.problem.gain.total(x, this.scenarios.n);
  }

  entry(i: i32, j: i32): f64 {
    const shortfalls = this.shortfalls;
    const tilted = this.tilts ? (this.tilts as TiltCurvature).matrix.row(i)[j] : 0;
    if (shortfalls) return shortfalls.matrix().row(i)[j] + tilted;
    const covariance = this.usesCovariance ? this.model.matrix().row(i)[j] : 0;
    if (this.isCovariance) return covariance;
    return this.curvature * covariance + tilted + (i === j && this.diagonal !== NONE ? this.diagonal[i] : 0);
  }

  /** Writes Hx without the semivariance's part. */
  multiply(out: Doubles, x: Doubles): void {
    const n = this.scenarios.n;
    if (this.curvature > 0) scale(out, this.curvature, this.productWith(this.model, x), n);
    else fill(out, 0, n);
    for (let i = 0; i < n && this.diagonal !== NONE; i++) out[i] += this.diagonal[i] * x[i];
  }

  variance(x: Doubles): f64 {
    return larger(0, dot(x, this.productWith(this.model, x), this.scenarios.n));
  }

  /** Sets a quadratic risk's value at x, and returns half its gradient there until the next call. */
  evaluate(risk: Quadratic, x: Doubles): Doubles {
    const n = this.scenarios.n;
    const moved = risk.centre === NONE ? x : this.moved;
    if (risk.centre !== NONE) addScaled(moved, x, -1.0, risk.centre, n);
    // Few weights read few rows of S, and are too far from the centre for the difference to cancel.
    const isSparse =
      moved !== x && 3 * countNonzero(x, n) < n && 2.0 * absoluteSum(moved, n) > absoluteSum(x, n);
    const product = this.productWith(this.model, isSparse ? x : moved);
    if (isSparse) addScaled(product, product, -1.0, risk.pull, n);
    for (let i = 0; i < n && risk.diagonal !== NONE; i++) product[i] += risk.diagonal[i] * x[i];
    risk.value = dot(moved, product, n);
    return product;
  }

  /** Sets `gradient` and its size. */
  measure(x: Doubles): void {
    const n = this.scenarios.n;
    const shortfalls = this.shortfalls;
    this.gradientSize = 0;
    if (!shortfalls) this.multiply(this.gradient, x);
    if (this.bend === 0) return;
    addScaled(
      this.gradient,
      shortfalls ? this.productWith(shortfalls, x) : this.gradient,
      -1.0,
      this.pull,
      n,
    );
    if (this.tilts) addScaled(this.gradient, this.gradient, 1.0, (this.tilts as TiltCurvature).measure(x), n);
    const gross = larger(absoluteDot(x, this.model.risk, n), this.leastRisk);
    this.gradientSize = this.curvature * gross + this.pullSize;
    if (shortfalls) this.gradientSize += this.shortfallWeight * larger(absoluteDot(x, this.sizes, n), gross);
  }

  valueAt(x: Doubles): f64 {
    const n = this.scenarios.n;
    const reward = this.riskTolerance * this.gain(x);
    if (this.bend === 0) return -reward;
    this.measure(x);
    return 0.5 * (dot(x, this.gradient, n) - dot(x, this.pull, n)) - reward;
  }

  /** Moves weights that miss a bound or a row to some that miss none. */
  meetLimits(x: Doubles): Status {
    const limits = this.problem.limits;
    if (limits.violation(x) <= SHORTFALL) return Status.Solved;
    if (!this.phaseOne) this.phaseOne = new LinearProgram(limits);
    return (this.phaseOne as LinearProgram).maximize(x, limits);
  }

  private productWith(model: Model, x: Doubles): Doubles {
    model.multiply(this.product, x);
    countWork(f64(model.n) * f64(countNonzero(x, model.n)));
    return this.product;
  }
}
