import { BranchAndBound } from "../branch/branch-and-bound";
import { Relaxation } from "../branch/relaxation";
import { Selection } from "../branch/selection";
import { Doubles, doubles, NONE } from "../linalg/arrays";
import { copy, countNonzero, fill, larger } from "../linalg/vector";
import { Model } from "../moments/model";
import { Limits } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Greedy } from "../solver/greedy";
import { countSolve } from "../solver/work";
import { Allocator } from "./allocator";

/** A rule that solves a convex problem, and so can take every term of a mandate. */
export abstract class Optimizer extends Allocator implements Relaxation {
  /** How good each asset is on its own. Never -Infinity, which `Ranking` would leave out. */
  protected readonly scores: Doubles;
  protected readonly greedy: Greedy;
  /** Weights whose assets a search for few holdings should try, or `NONE`. */
  protected hint: Doubles;
  private lastLimits: Limits | null = null;
  private search: BranchAndBound | null = null;

  constructor(mandate: Mandate, holdsCash: bool) {
    super(mandate, holdsCash);
    this.hint = mandate.current;
    this.scores = doubles(mandate.limits.n);
    this.greedy = new Greedy(mandate.limits.n, mandate.limits.rows);
  }

  /** Writes `scores`. */
  protected abstract score(model: Model): void;

  /** Solves `problem` with the bounds that it has now, from the solution's weights, which meet them. */
  abstract optimize(solution: Solution, model: Model): Status;

  /** What the last `optimize` made least, in the user's units: a volatility, or minus a utility or a ratio. */
  abstract loss(solution: Solution): f64;

  optimizeWithin(limits: Limits, solution: Solution, model: Model): Status {
    this.problem.limits = limits;
    this.problem.isNearOptimum = true;
    limits.clamp(solution.weights, solution.weights);
    countSolve(model.n, countNonzero(solution.weights, model.n));
    return this.optimize(solution, model);
  }

  beginSearch(_model: Model, _holdings: i32): void {}

  beginBounds(_model: Model, _weights: Doubles): bool {
    return false;
  }

  bound(_solution: Solution, _selection: Selection): f64 {
    return -Infinity;
  }

  protected choose(solution: Solution, model: Model): Status {
    return this.solve(solution, model);
  }

  /** Optimises under the whole mandate. */
  protected solve(solution: Solution, model: Model): Status {
    const mandate = this.mandate;
    const hasOwnLimits = this.limits === mandate.limits && !mandate.limitsHoldings;
    const keepsRows = !mandate.gainRow && !mandate.meanRow && !mandate.hasChanged && mandate.current === NONE;
    this.problem.keepsLimits = this.isWarm && hasOwnLimits && keepsRows && this.limits === this.lastLimits;
    this.problem.limits = this.lastLimits = this.limits;
    this.problem.isNearOptimum = false;
    mandate.hasChanged = false;
    this.score(model);
    this.start(solution.weights);
    mandate.settle(solution.weights);
    const status = mandate.limitsHoldings
      ? this.chooseHoldings(solution, model)
      : this.optimize(solution, model);
    mandate.settle(solution.weights);
    return status;
  }

  private chooseHoldings(solution: Solution, model: Model): Status {
    if (!this.search) this.search = new BranchAndBound(this, this.mandate);
    const status = (this.search as BranchAndBound).solve(solution, model, this.limits, this.hint);
    solution.dualResidual = larger(solution.dualResidual, solution.optimalityGap);
    return status;
  }

  /** Costs and turnover hold most weights where they are, and a tracking limit holds them near the benchmark. */
  private start(weights: Doubles): void {
    const mandate = this.mandate;
    const n = mandate.limits.n;
    if (mandate.current !== NONE) copy(weights, mandate.current, n);
    else if (!this.isWarm && mandate.benchmark !== NONE) copy(weights, mandate.benchmark, n);
    else if (!this.isWarm) fill(weights, 0, n);
    if (this.isWarm && mandate.current === NONE) this.problem.limits.clamp(weights, weights);
    else this.greedy.fill(weights, this.problem.limits, this.scores);
  }
}
