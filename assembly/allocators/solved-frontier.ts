import { Doubles, doubles } from "../linalg/arrays";
import { absoluteDot, addScaled, copy, larger, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { frontierKeepsColumns } from "../plan";
import { DOUBTFUL_WEIGHT, isEndless } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Row } from "../problem/row";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { TIE_BREAK } from "../solver/corners";
import { RISK_NEUTRAL } from "../solver/problem";
import { Quadratic } from "../solver/quadratic";
import { ROUNDED_VARIANCE } from "../solver/tolerances";
import { Frontier } from "./frontier";

/** Ends whose variances differ by this share have nothing between them that a proof could tell from both. */
const NARROW_FRONTIER: f64 = 1e-7;

/** One end of a frontier. */
@final
class End {
  gain: f64 = NaN;
  variance: f64 = NaN;
  optimalityGap: f64 = NaN;
  dualResidual: f64 = NaN;

  constructor(readonly weights: Doubles) {}

  take(solution: Solution, gain: Row, n: i32): void {
    copy(this.weights, solution.weights, n);
    this.gain = gain.total(solution.weights, n);
    this.variance = solution.variance;
    this.optimalityGap = solution.optimalityGap;
    this.dualResidual = solution.dualResidual;
  }

  give(solution: Solution, n: i32): void {
    copy(solution.weights, this.weights, n);
    solution.variance = this.variance;
    solution.optimalityGap = this.optimalityGap;
    solution.dualResidual = this.dualResidual;
    solution.riskTolerance = NaN;
  }
}

/** Solves for each point: a tracking limit or a limit on holdings leaves no corners, and a factor model has too many. */
export class SolvedFrontier extends Frontier {
  protected readonly bottom: End;
  private readonly top: End;
  private readonly tied: Doubles;
  protected readonly variance: Quadratic = new Quadratic();

  /** The mandate must limit its gain. */
  constructor(
    mandate: Mandate,
    private readonly points: f64,
  ) {
    super(mandate);
    this.bottom = new End(doubles(mandate.limits.n));
    this.top = new End(doubles(mandate.limits.n));
    this.tied = doubles(mandate.limits.n);
    this.variance.diagonal = this.problem.diagonal;
    this.problem.addRiskLimit(this.variance);
  }

  protected begin(solution: Solution, model: Model): Status {
    const status = this.solveBottom(solution, model);
    return isFailure(status) ? status : this.solveTop(solution, model);
  }

  protected solveBottom(solution: Solution, model: Model): Status {
    if (frontierKeepsColumns(this.points)) model.expectManySolves(0);
    this.hint = this.mandate.current;
    let status = this.solveAt(solution, model, -Infinity, true);
    if (status === Status.Solved && !this.mandate.limitsHoldings) status = this.breakTies(solution, model);
    this.bottom.take(solution, this.problem.gain, model.n);
    return status;
  }

  /** Among portfolios of equal least variance, a trace of risk tolerance picks the efficient one, if there is one. */
  protected breakTies(solution: Solution, model: Model): Status {
    copy(this.tied, solution.weights, model.n);
    this.goal = TIE_BREAK * this.problem.typicalTolerance();
    const isSolved = this.optimize(solution, model) === Status.Solved;
    if (!isSolved || largestMagnitude(solution.weights, model.n) > DOUBTFUL_WEIGHT)
      copy(solution.weights, this.tied, model.n);
    this.goal = 0;
    return this.optimize(solution, model);
  }

  protected solveTop(solution: Solution, model: Model): Status {
    this.hint = this.bottom.weights;
    const status = this.solveAt(solution, model, f64.MAX_VALUE, false);
    this.top.take(solution, this.problem.gain, model.n);
    const gross = absoluteDot(solution.weights, model.risk, model.n);
    const isHeld = this.problem.addedCurvature > 0 && solution.riskTolerance > 0;
    this.topRounding = isHeld ? (ROUNDED_VARIANCE * gross * gross) / solution.riskTolerance : 0;
    return isFailure(status) ? status : Status.Solved;
  }

  protected locate(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    const isBelow =
      level <= (isMean ? this.bottom.gain : this.riskOf(this.bottom.weights, this.bottom.variance));
    const rounding = f64.EPSILON * (abs(level) + abs(this.riskFree));
    if (
      isBelow ||
      level >= (isMean ? this.top.gain - rounding : this.riskOf(this.top.weights, this.top.variance))
    ) {
      this.giveEnd(solution, model, isBelow);
      return isBelow ? Status.BelowFrontier : Status.AboveFrontier;
    }
    // That end meets the target, so a search for few holdings is sure of an answer.
    this.hint = isMean ? this.top.weights : this.bottom.weights;
    const status = this.solveAt(solution, model, level, isMean);
    if (status === Status.NoConvergence && isMean) return this.joinEnds(solution, model, level);
    // Only rounding can put a level between the ends out of reach.
    if (status !== Status.Infeasible) return status;
    this.giveEnd(solution, model, !isMean);
    return isMean ? Status.AboveFrontier : Status.BelowFrontier;
  }

  /** Where only near twins set the ends apart, no multiplier can tell the points between, but the chord is as good. */
  private joinEnds(solution: Solution, model: Model, gain: f64): Status {
    const bottom = this.bottom;
    const top = this.top;
    const spread = abs(top.variance / bottom.variance - 1.0);
    if (!(spread <= NARROW_FRONTIER) || this.mandate.limitsHoldings) return Status.NoConvergence;
    const share = (gain - bottom.gain) / (top.gain - bottom.gain);
    const weights = solution.weights;
    this.giveEnd(solution, model, true);
    addScaled(weights, top.weights, -1.0, bottom.weights, model.n);
    addScaled(weights, bottom.weights, share, weights, model.n);
    solution.variance += share * (top.variance - bottom.variance);
    solution.dualResidual = larger(spread, larger(bottom.dualResidual, top.dualResidual));
    return Status.Solved;
  }

  protected giveEnd(solution: Solution, model: Model, isBottom: bool): void {
    this.limitTo(-Infinity, Infinity);
    (isBottom ? this.bottom : this.top).give(solution, model.n);
    this.mandate.settle(solution.weights);
  }

  protected isAtOwnLimit(): bool {
    return this.variance.multiplier > 0;
  }

  /** Its only corners are its ends. */
  cornerMeans(out: Doubles, room: i32): i32 {
    if (isEndless(this.top.weights, this.limits.n)) return -Status.EndlessLeverage;
    if (room < 2) return 2;
    out[0] = this.bottom.gain + this.riskFree;
    out[1] = this.top.gain + this.riskFree;
    return 2;
  }

  /** The least variance with at least this gain, or else the highest gain within this variance. */
  protected solveAt(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    this.limitTo(isMean ? level : -Infinity, isMean ? Infinity : level);
    return this.solve(solution, model);
  }

  protected limitTo(minGain: f64, maxVariance: f64): void {
    (this.mandate.gainRow as Row).min = larger(minGain, this.mandate.leastGain(this.riskFree));
    this.variance.setLimit(maxVariance);
    this.goal = maxVariance < Infinity ? RISK_NEUTRAL : 0;
  }
}
