import { Doubles, NONE } from "../linalg/arrays";
import { largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { isEndless } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { weighSquares } from "../solver/quadratic";
import { MeanVariance } from "./mean-variance";

/** A target this near an end of the frontier, relatively, is that end as somebody rounded it. */
const END_TOLERANCE: f64 = 1e-9;

/** The efficient frontier. As an allocator, it takes the lowest point. */
export abstract class Frontier extends MeanVariance {
  /** How far the rounding of a variance at its limit may have moved the highest gain. */
  protected topRounding: f64 = 0;

  constructor(mandate: Mandate) {
    super(mandate, 0);
  }

  /** Writes the portfolio with that gain, or else that variance, or the nearer end of the frontier. */
  protected abstract locate(solution: Solution, model: Model, level: f64, isMean: bool): Status;

  /** Readies the frontier of new data. */
  protected abstract begin(solution: Solution, model: Model): Status;

  /** Writes the corners' means if there is room. Returns their number, or minus a status. Call `allocate` first. */
  abstract cornerMeans(out: Doubles, room: i32): i32;

  protected choose(solution: Solution, model: Model): Status {
    const status = this.begin(solution, model);
    return status === Status.Solved ? this.pointAt(solution, model, -Infinity, true) : status;
  }

  /** The objective's variance, from the model's. */
  protected riskOf(weights: Doubles, variance: f64): f64 {
    return variance + weighSquares(this.problem.diagonal, weights, NONE, this.limits.n);
  }

  /** The gain of a mean, or the variance of a volatility. */
  protected levelOf(target: f64, isMean: bool): f64 {
    return isMean ? target - this.riskFree : target * target;
  }

  /** Writes the efficient portfolio with that mean or volatility. Call `allocate` first. */
  pointAt(solution: Solution, model: Model, target: f64, isMean: bool): Status {
    const gain = this.problem.gain;
    const level = this.levelOf(target, isMean);
    const status = this.locate(solution, model, level, isMean);
    const reached = gain.total(solution.weights, model.n);
    solution.mean = this.mandate.mean.total(solution.weights, model.n) + this.riskFree;
    solution.primalResidual = this.limits.violation(solution.weights);
    if (status === Status.Solved && solution.optimalityGap > 0) return Status.Unproved;
    if (status !== Status.BelowFrontier && status !== Status.AboveFrontier) return status;
    if (isEndless(solution.weights, model.n)) return Status.EndlessLeverage;
    const miss = level - (isMean ? reached : this.riskOf(solution.weights, solution.variance));
    // An end that is all cash has no terms of its own to be judged by.
    const least = abs(this.riskFree) + 1e-3 * largestMagnitude(gain.coefficients, model.n);
    const size = isMean ? gain.size(solution.weights, model.n) + least : level;
    const rounding = isMean && status === Status.AboveFrontier ? this.topRounding : 0;
    return abs(miss) <= END_TOLERANCE * size + rounding ? Status.Solved : status;
  }
}
