import { Doubles } from "../linalg/arrays";
import {
  absoluteSum,
  addScaled,
  clamp,
  copy,
  countNonzero,
  larger,
  largestMagnitude,
} from "../linalg/vector";
import { Model } from "../moments/model";
import { tracesFromTop } from "../plan";
import { DOUBTFUL_WEIGHT, isEndless } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Corner, Corners } from "../solver/corners";
import { VarianceSolver } from "../solver/variance-solver";
import { SolvedFrontier } from "./solved-frontier";

/** Whether twins can be levered without a bound, and then be stopped by a row or a kink. */
export function mayMissCorners(mandate: Mandate): bool {
  const limits = mandate.limits;
  return (
    (limits.rows > 1 || mandate.gain.hasKinks) && largestMagnitude(limits.low, limits.n) > DOUBTFUL_WEIGHT
  );
}

/**
 * Under limits that are linear but for kinks, the frontier is a chain of corners. Tracing it needs all of S, so a
 * few points that hold few of many assets are still solved one by one, each on a working set.
 */
@final
export class TracedFrontier extends SolvedFrontier {
  private corners: Corners | null = null;
  private isTraced: bool = true;
  private spareSolver: VarianceSolver | null = null;

  /** Where it `mayMissCorners`, or `mostHoldings` is not 0, the mandate must limit its gain. */
  constructor(
    mandate: Mandate,
    points: f64,
    private readonly mostHoldings: f64,
  ) {
    super(mandate, points);
  }

  readsMatrix(): bool {
    return this.mostHoldings === 0;
  }

  protected begin(solution: Solution, model: Model): Status {
    if (this.mostHoldings === 0) return this.trace(solution, model);
    const status = this.solveBottom(solution, model);
    if (status !== Status.Solved) return status;
    const holdings = countNonzero(solution.weights, model.n);
    this.isTraced = model.isFormed || f64(holdings) >= this.mostHoldings;
    return this.isTraced ? this.beginCorners(solution, model, 0) : this.solveTop(solution, model);
  }

  private trace(solution: Solution, model: Model): Status {
    let shorts = 0;
    for (let i = 0; i < model.n; i++) shorts += i32(this.limits.low[i] < 0);
    const riskTolerance = tracesFromTop(shorts) ? this.problem.typicalTolerance() : 0;
    model.expectManyProducts();
    this.goal = riskTolerance;
    if (riskTolerance > 0 && absoluteSum(this.limits.low, model.n) < DOUBTFUL_WEIGHT) {
      copy(solution.weights, this.limits.low, model.n);
      this.greedy.fill(solution.weights, this.limits, this.problem.gain.coefficients);
      this.isWarm = true;
    }
    const status = this.solve(solution, model);
    return status === Status.Solved ? this.beginCorners(solution, model, riskTolerance) : status;
  }

  private beginCorners(solution: Solution, model: Model, riskTolerance: f64): Status {
    const solver = this.solver.plain.onWhole(model).solver;
    if (!this.corners) this.corners = new Corners(solver);
    const corners = this.corners as Corners;
    corners.begin(solution.weights, riskTolerance);
    solution.riskTolerance = NaN;
    return corners.status;
  }

  protected locate(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    if (!this.isTraced) return super.locate(solution, model, level, isMean);
    const status = this.interpolate(solution, model, level, isMean);
    const isDoubtful =
      status === Status.Solved && largestMagnitude(solution.weights, model.n) > DOUBTFUL_WEIGHT;
    if (!isDoubtful || !mayMissCorners(this.mandate)) return status;
    if (this.solveAfresh(solution, model, level, isMean) === Status.Solved) return Status.Solved;
    return this.interpolate(solution, model, level, isMean);
  }

  /** On a solver of its own, so that the trace can go on. */
  private solveAfresh(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    const tracer = this.solver;
    if (!this.spareSolver) this.spareSolver = new VarianceSolver(this.problem);
    this.solver = this.spareSolver as VarianceSolver;
    this.isWarm = false;
    const status = this.solveAt(solution, model, level, isMean);
    this.limitTo(-Infinity, Infinity);
    this.solver = tracer;
    solution.riskTolerance = NaN;
    return status === Status.Solved && isEndless(solution.weights, model.n) ? Status.EndlessLeverage : status;
  }

  private interpolate(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    const corners = this.corners as Corners;
    const weights = solution.weights;
    while (level < levelOf(corners.lowest, isMean) && corners.descend());
    let from = corners.lowest;
    let to = from;
    while (level > levelOf(to, isMean) && (to !== corners.highest || corners.ascend())) {
      from = to;
      to = to.next as Corner;
    }
    if (corners.status !== Status.Solved) return corners.status;
    // The optimality conditions are linear between two corners, so no point misses them by more than both.
    solution.dualResidual = larger(from.dualResidual, to.dualResidual);
    if (from === to || level >= levelOf(to, isMean)) {
      copy(weights, to.weights, model.n);
      solution.variance = to.variance;
      return level < levelOf(to, isMean) ? Status.BelowFrontier : Status.AboveFrontier;
    }
    const curvature = from.variance - 2.0 * from.covarianceWithNext + to.variance;
    const slope = from.covarianceWithNext - from.variance;
    const rise = level - levelOf(from, isMean);
    const run = isMean ? to.gain - from.gain : slope + sqrt(larger(0, slope * slope + curvature * rise));
    const share = clamp(rise / run, 0, 1);
    addScaled(weights, to.weights, -1.0, from.weights, model.n);
    addScaled(weights, from.weights, share, weights, model.n);
    solution.variance = from.variance + share * (2.0 * slope + share * curvature);
    return Status.Solved;
  }

  cornerMeans(out: Doubles, room: i32): i32 {
    if (!this.isTraced) return super.cornerMeans(out, room);
    const corners = this.corners as Corners;
    while (corners.descend() || corners.ascend());
    if (corners.status !== Status.Solved) return -corners.status;
    if (isEndless(corners.highest.weights, this.limits.n)) return -Status.EndlessLeverage;
    let count = 0;
    for (let corner: Corner | null = corners.lowest; corner; count++) {
      if (count < room) out[count] = (corner as Corner).gain + this.riskFree;
      corner = (corner as Corner).next;
    }
    return count;
  }
}

function levelOf(corner: Corner, isMean: bool): f64 {
  return isMean ? corner.gain : corner.variance;
}
