import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Allocator } from "./allocator";
import { SolvedFrontier } from "./solved-frontier";

/** One point of the frontier, with its multipliers. The ends are solved only where the target may lie beyond them. */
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
    const level = this.levelOf(this.target, this.isMean);
    if (!this.mandate.limitsHoldings) {
      const status = this.solveAt(solution, model, level, this.isMean);
      if (status === Status.Solved && this.isHeldBack(solution)) return status;
      this.isWarm = status === Status.Solved;
    }
    const status = this.begin(solution, model);
    return status === Status.Solved ? this.pointAt(solution, model, this.target, this.isMean) : status;
  }

  /** Leaves the solver at that end, for its multipliers. */
  protected giveEnd(solution: Solution, model: Model, isBottom: bool): void {
    if (isBottom) this.solveBottom(solution, model);
    if (isBottom || !this.isMean) return;
    // The least variance at the highest mean is that of the risk tolerance which reached it.
    this.limitTo(-Infinity, Infinity);
    this.goal = solution.riskTolerance * (1.0 + this.problem.addedCurvature);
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
