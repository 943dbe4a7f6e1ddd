import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteSum, addScaled, countNonzero, dot } from "../linalg/vector";
import { Model } from "../moments/model";
import { SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { LinearProgram } from "../solver/linear-program";
import { Problem } from "../solver/problem";
import { Scenarios } from "./scenarios";

/**
 * risk(x) - t·gain(x) + θ·(x - b)ᵀS(x - b)/2, within a problem's limits. The risk is one of scenarios, t is a risk
 * tolerance, and θ the multiplier of a limit on the tracking error against a benchmark b.
 */
@final
export class Objective {
  riskTolerance: f64 = 0;
  trackingWeight: f64 = 0;
  model: Model = changetype<Model>(0);
  readonly scenarios: Scenarios;
  /** S(x - b), where `trackingVariance` was last asked. */
  readonly trackingSlopes: Doubles;
  private readonly active: Doubles;
  private phaseOne: LinearProgram | null = null;

  /** The benchmark is `NONE` unless the tracking error is limited. */
  constructor(
    readonly problem: Problem,
    readonly benchmark: Doubles,
  ) {
    const n = problem.limits.n;
    this.scenarios = new Scenarios(n);
    this.trackingSlopes = doubles(n);
    this.active = doubles(n);
  }

  get tracks(): bool {
    return this.benchmark !== NONE;
  }

  gain(x: Doubles): f64 {
    return this.problem.gain.total(x, this.scenarios.n);
  }

  trackingVariance(x: Doubles): f64 {
    const n = this.scenarios.n;
    addScaled(this.active, x, -1.0, this.benchmark, n);
    // Few holdings read few rows of S, and are too far from the benchmark for the difference to cancel.
    const isSparse = 3 * countNonzero(x, n) < n && 2.0 * absoluteSum(this.active, n) > absoluteSum(x, n);
    this.model.multiply(this.trackingSlopes, isSparse ? x : this.active);
    if (isSparse) addScaled(this.trackingSlopes, this.trackingSlopes, -1.0, this.problem.benchmarkProduct, n);
    return dot(this.active, this.trackingSlopes, n);
  }

  /** All but the risk. */
  penalty(x: Doubles): f64 {
    const tracking = this.trackingWeight > 0 ? 0.5 * this.trackingWeight * this.trackingVariance(x) : 0;
    return tracking - this.riskTolerance * this.gain(x);
  }

  /** Moves weights that miss a bound or a row to some that miss none. */
  meetLimits(x: Doubles): Status {
    const limits = this.problem.limits;
    if (limits.violation(x) <= SHORTFALL) return Status.Solved;
    if (!this.phaseOne) this.phaseOne = new LinearProgram(limits);
    return (this.phaseOne as LinearProgram).maximize(x, limits);
  }
}
