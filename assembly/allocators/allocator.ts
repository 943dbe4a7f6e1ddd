import { Curves } from "../curves/curve";
import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, clamp, copy, dot, fill, scale } from "../linalg/vector";
import { ExtendedModel } from "../moments/extended-model";
import { Model } from "../moments/model";
import { VarianceDoubts } from "../problem/doubts";
import { isEndless, Limits } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { LinearProgram } from "../solver/linear-program";
import { Problem } from "../solver/problem";
import { Quadratic } from "../solver/quadratic";
import { Region } from "../solver/region";

/** A rule from moments to weights. This base deals with what all rules share: the mandate, and constant assets. */
export abstract class Allocator {
  /** The mandate on today's data. A search for few holdings narrows its bounds. */
  readonly problem: Problem;
  /** The mandate's, with constant assets pinned. */
  protected limits: Limits;
  /** The tracking variance, where there is a benchmark. */
  protected tracking: Quadratic | null = null;
  /** The variance, where the volatility is limited. */
  protected volatility: Quadratic | null = null;
  protected riskFree: f64 = 0;
  readonly spare: Doubles;
  /** Whether the solution arrives holding the last answer. */
  protected isWarm: bool = false;
  private pinned: Limits | null = null;
  private extended: ExtendedModel | null = null;
  private linearProgram: LinearProgram | null = null;
  private projection: Region | null = null;

  /** A rule that does not `holdCash` leaves out every asset whose returns are constant. */
  constructor(
    readonly mandate: Mandate,
    private readonly holdsCash: bool,
  ) {
    const n = mandate.limits.n;
    const problem = new Problem(mandate.limits, mandate.gain, NONE);
    if (mandate.benchmark !== NONE) {
      const tracking = new Quadratic();
      tracking.pull = doubles(n);
      if (mandate.maxTrackingError < Infinity) problem.addRiskLimit(tracking);
      this.tracking = tracking;
    }
    if (mandate.maxVolatility < Infinity) {
      const volatility = new Quadratic();
      if (mandate.doubts) volatility.diagonal = (mandate.doubts as VarianceDoubts).limit;
      problem.addRiskLimit(volatility);
      this.volatility = volatility;
    }
    if (mandate.limits.slacks > 0) this.extended = new ExtendedModel(n);
    problem.power = mandate.impact;
    this.problem = problem;
    this.limits = mandate.limits;
    this.spare = doubles(n);
  }

  protected abstract choose(solution: Solution, model: Model): Status;

  /** Whether it will read all of the exact covariance. */
  readsMatrix(): bool {
    return false;
  }

  /** Writes the risks of scenarios that an answer has into the limits on them. */
  describeScenarioLimits(_weights: Doubles): void {}

  /** Writes the multipliers of the last answer, if the rule has any. */
  writeMultipliers(_solution: Solution): void {}

  /** Writes the weights, and the figures that come with them. Pass the last call's solution in, as a start. */
  allocate(solution: Solution, data: Model, riskFree: f64): Status {
    solution.clear();
    if (!data.isFinite()) return Status.NotFinite;
    if (data.constants > 0 && this.holdsCash) data.clearCashRisk();
    const model: Model = this.extended ? (this.extended as ExtendedModel).extend(data) : data;
    this.pose(model, riskFree);
    if (model.constants > 0) this.pinConstants(solution, model);
    let status =
      i32(solution.constants) < data.n ? this.choose(solution, model) : this.spreadEvenly(solution.weights);
    if (status === Status.Infeasible && solution.constants > 0 && this.loosenPins(solution))
      status = this.choose(solution, model);
    // At that leverage a variance has no digits left, so a search may well have stalled.
    const hasWeights = !isFailure(status) || status === Status.NoConvergence;
    if (hasWeights && isEndless(solution.weights, model.n)) status = Status.EndlessLeverage;
    this.isWarm = status === Status.Solved;
    if (!(solution.optimalityGap > 0)) return status;
    if (status === Status.NoPositiveMean) return Status.NoPositiveMeanSearched;
    return status === Status.Solved ? Status.Unproved : status;
  }

  /** The model that `allocate` was last given, with a line for each slack. */
  withSlacks(data: Model): Model {
    return this.extended ? (this.extended as ExtendedModel) : data;
  }

  /** Writes the weights that the limits on risk have in a Lagrangian that was multiplied by `factor`. */
  protected writeRiskWeights(solution: Solution, factor: f64): void {
    solution.volatilityWeight = this.volatility ? factor * (this.volatility as Quadratic).multiplier : 0;
    solution.trackingWeight = this.tracking ? factor * (this.tracking as Quadratic).multiplier : 0;
  }

  protected region(): Region {
    if (!this.projection) this.projection = new Region(this.problem.limits);
    return (this.projection as Region).use(this.problem.limits);
  }

  /** For rules that know no limits: scales weights that sum to 1 to the budget, and moves them to the nearest that meet the rest. */
  protected moveWithinLimits(weights: Doubles): Status {
    const limits = this.problem.limits;
    const region = this.region();
    scale(weights, limits.usualSum, weights, limits.n);
    if (region.contains(weights)) return Status.Solved;
    copy(this.spare, weights, limits.n);
    region.project(weights, this.spare);
    return isFailure(region.status) ? region.status : Status.Projected;
  }

  private pose(model: Model, riskFree: f64): void {
    const problem = this.problem;
    const mandate = this.mandate;
    const benchmark = mandate.benchmark;
    const volatility = this.volatility;
    this.riskFree = riskFree;
    mandate.expect(model.expected, riskFree);
    problem.limits = this.limits = this.mandate.limits;
    problem.risk = model.risk;
    if (mandate.doubts) (mandate.doubts as VarianceDoubts).measure(model.risk, benchmark, mandate.assets);
    if (volatility) volatility.limitRoot(mandate.maxVolatility, mandate.volatilityPrice);
    const tracking = this.tracking;
    if (!tracking) return;
    model.multiply(tracking.pull, benchmark);
    tracking.centre = benchmark;
    tracking.constant = dot(benchmark, tracking.pull, model.n);
    tracking.pullSize = absoluteDot(benchmark, model.risk, model.n);
    tracking.limitRoot(mandate.maxTrackingError, mandate.trackingPrice);
    if (problem.pull === tracking.pull) problem.pullSize = tracking.pullSize;
  }

  private spreadEvenly(weights: Doubles): Status {
    const n = this.mandate.limits.n;
    this.problem.limits = this.mandate.limits;
    fill(weights, 1.0 / f64(n), n);
    this.moveWithinLimits(weights);
    return Status.AllConstant;
  }

  /** A suspended stock is not a risk-free one: it gets the weight nearest 0 that its bounds allow. */
  private pinConstants(solution: Solution, model: Model): void {
    const given = this.mandate.limits;
    if (!this.pinned) this.pinned = given.withOwnBounds();
    const pinned = this.pinned as Limits;
    this.problem.limits = this.limits = pinned;
    copy(pinned.low, given.low, given.n);
    copy(pinned.high, given.high, given.n);
    for (let i = 0; i < this.mandate.assets; i++) {
      if (!model.isConstant[i] || (this.holdsCash && model.isCash(i))) continue;
      pinned.low[i] = pinned.high[i] = clamp(0, given.low[i], given.high[i]);
      solution.constantColumns(given.n)[i32(solution.constants++)] = f64(i);
    }
  }

  /** Where the other assets cannot meet the limits alone, pins the constant ones at the least weights that do. */
  private loosenPins(solution: Solution): bool {
    const given = this.mandate.limits;
    const pinned = this.pinned as Limits;
    const columns = solution.constantColumns(given.n);
    const x = this.spare;
    if (!this.linearProgram) {
      this.linearProgram = new LinearProgram(given);
      (this.linearProgram as LinearProgram).gain.curves = Curves.withRoom(given.n, 2);
    }
    const program = this.linearProgram as LinearProgram;
    for (let i = 0; i < given.n; i++) program.gain.curves[i].setDistance(0, 0);
    for (let k = 0; k < i32(solution.constants); k++) program.gain.curves[i32(columns[k])].setDistance(0, 1);
    fill(x, 0, given.n);
    if (program.maximize(x, given) !== Status.Solved) return false;
    for (let k = 0; k < i32(solution.constants); k++)
      pinned.low[i32(columns[k])] = pinned.high[i32(columns[k])] = x[i32(columns[k])];
    return true;
  }
}
