import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Allocator } from "./allocator";
import { SolvedFrontier } from "./solved-frontier";

/** One point of the frontier, with its multipliers. An end is solved only where the target lies beyond it. */
@final
class Target extends SolvedFrontier {
  /** The target is a mean, or else a volatility. */
  constructor(
    mandate: Mandate,
    private readonly target: f64,
    private readonly isMean: bool,
  ) {
    super(mandate, 1);
  }

  protected choose(solution: Solution, model: Model): Status {
    // A search for few holdings needs an end that meets the target, as a start.
    const status = this.mandate.limitsHoldings ? this.begin(solution, model) : Status.Solved;
    return status === Status.Solved ? this.pointAt(solution, model, this.target, this.isMean) : status;
  }

  protected locate(solution: Solution, model: Model, level: f64, isMean: bool): Status {
    if (this.mandate.limitsHoldings) return super.locate(solution, model, level, isMean);
    let status = this.solveAt(solution, model, level, isMean);
    const isReached = status !== Status.Infeasible;
    if (isReached && (status !== Status.Solved || this.isHeldBack(solution))) return status;
    if (isReached && isMean) status = this.breakTies(solution, model);
    if (!isReached) {
      this.isWarm = false;
      status = isMean ? this.solveTop(solution, model) : this.solveBottom(solution, model);
      if (isMean && status === Status.Solved) this.priceTop(solution, model);
    }
    if (status !== Status.Solved) return status;
    return isReached === isMean ? Status.BelowFrontier : Status.AboveFrontier;
  }

  /** Leaves the solver at that end, for its multipliers. The top was solved last. */
  protected giveEnd(solution: Solution, model: Model, isBottom: bool): void {
    if (!isBottom) {
      if (this.isMean) this.priceTop(solution, model);
      return;
    }
    this.hint = this.bottom.weights;
    this.solveAt(solution, model, this.isMean ? this.levelOf(this.target, true) : -Infinity, true);
  }

  /** The least variance at the highest mean is that of the risk tolerance which reached it. */
  private priceTop(solution: Solution, model: Model): void {
    const riskTolerance = solution.riskTolerance * (1.0 + this.problem.addedCurvature);
    this.limitTo(-Infinity, Infinity);
    this.goal = riskTolerance;
    this.optimize(solution, model);
  }

  /** Whether the target has a price, and so lies between the ends. */
  private isHeldBack(solution: Solution): bool {
    if (!this.isMean) return this.variance.multiplier > 0;
    const limits = this.limits;
    this.solver.writeMultipliers(solution);
    const isAsked = this.target >= this.mandate.minMean;
    return isAsked && solution.multipliers(limits.n)[limits.n + limits.rows - 1] > 0;
  }
}

export function targetAllocator(mandate: Mandate, target: f64, isMean: bool): Allocator {
  mandate.limitGain();
  return new Target(mandate, target, isMean);
}
