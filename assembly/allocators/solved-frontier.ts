import { Doubles, doubles } from "../linalg/arrays";
import { copy, larger, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { MAX_LEVERAGE } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Row } from "../problem/row";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { Frontier } from "./frontier";

/** Under a tracking limit or a limit on holdings the frontier has no corners, and each point is a solve of its own. */
@final
export class SolvedFrontier extends Frontier {
  private lowestGain: f64 = NaN;
  private lowestVariance: f64 = NaN;
  /** NaN until it is needed. */
  private highestGain: f64 = NaN;
  private readonly lowest: Doubles;

  /** The mandate must limit its gain. */
  constructor(mandate: Mandate, target: f64, isMean: bool) {
    super(mandate, target, isMean);
    this.lowest = doubles(mandate.limits.n);
  }

  protected begin(solution: Solution, model: Model): Status {
    const status = this.solveWithin(solution, model, -Infinity, Infinity);
    copy(this.lowest, solution.weights, model.n);
    this.lowestGain = this.problem.gain.total(solution.weights, model.n);
    this.lowestVariance = solution.variance;
    this.highestGain = NaN;
    return status;
  }

  protected locate(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    if (level <= (isMean ? this.lowestGain : this.lowestVariance)) {
      copy(solution.weights, this.lowest, model.n);
      solution.variance = this.lowestVariance;
      return Status.BelowFrontier;
    }
    if (!isMean) return this.solveWithin(solution, model, -Infinity, level);
    if (!(level < this.highestGain)) {
      const status = this.solveTop(solution, model);
      if (isFailure(status) || level >= this.highestGain) return status;
    }
    return this.solveWithin(solution, model, level, Infinity);
  }

  /** Its only corners are its ends. */
  cornerMeans(out: Doubles, room: i32, solution: Solution, model: Model): i32 {
    if (Number.isNaN(this.highestGain)) {
      const status = this.solveTop(solution, model);
      if (isFailure(status)) return -status;
      if (largestMagnitude(solution.weights, model.n) >= 0.5 * MAX_LEVERAGE) return -Status.EndlessLeverage;
    }
    if (room < 2) return 2;
    out[0] = this.lowestGain + this.riskFree;
    out[1] = this.highestGain + this.riskFree;
    return 2;
  }

  private solveTop(solution: Solution, model: Model): Status {
    const status = this.solveWithin(solution, model, -Infinity, f64.MAX_VALUE);
    this.highestGain = this.problem.gain.total(solution.weights, model.n);
    return isFailure(status) ? status : Status.AboveFrontier;
  }

  /** The least variance with at least this gain or, where it is finite, the highest gain within this variance. */
  private solveWithin(solution: Solution, model: Model, minGain: f64, maxVariance: f64): Status {
    (this.mandate.gainRow as Row).min = larger(minGain, this.mandate.minMean - this.riskFree);
    this.goal.maxVariance = maxVariance;
    return this.solve(solution, model);
  }
}
