import { Doubles, doubles, NONE } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { copy, larger, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { fallsBack, mayFormFactorMatrix, mostMembers, Path, takes, usesWorkingSet } from "../plan";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { Curvature } from "./curvature";
import { LowRankCurvature } from "./low-rank-curvature";
import { GAIN, Problem, RISK_NEUTRAL, TANGENCY } from "./problem";
import { solveRounded } from "./refinement";
import { RoundedCurvature } from "./rounded-curvature";
import { Search } from "./search";
import { Slopes } from "./slopes";
import { OUTGROWN, WorkingSet } from "./working-set";

/** Runs the active-set method on a working set, on factors or on the whole matrix, whichever is least work. */
@final
export class Solver {
  private whole: Search | null = null;
  private dense: RoundedCurvature | null = null;
  private workingSet: WorkingSet | null = null;
  private factored: Search | null = null;
  private lowRank: LowRankCurvature | null = null;
  /** The weights from which the last solve on factors began. */
  private start: Doubles = NONE;
  /** Those of the three that gave the last answer. */
  private search: Search | null = null;
  private slopes: Slopes | null = null;

  constructor(private readonly problem: Problem) {}

  /** Optimises the solution's weights, which meet their bounds, in place. `scores` ranks the weights to try first. */
  solve(solution: Solution, model: Model, goal: f64, scores: Doubles): Status {
    const rounds = model.isWorthRounding();
    if (!this.workingSet && usesWorkingSet(model.n))
      this.workingSet = new WorkingSet(this.problem, mostMembers(model.n, rounds));
    let status = this.solveOnWorkingSet(solution, model, goal, scores, false);
    if (status !== OUTGROWN) return status;
    if (model.hasLowRank) {
      status = this.solveOnFactors(solution, model, goal, scores);
      if (status !== OUTGROWN) return status;
    }
    const whole = this.wholeFor(model);
    const isSolved =
      rounds &&
      takes(Path.Rounded, true) &&
      solveRounded(whole, this.dense as RoundedCurvature, solution.weights, goal);
    status = isSolved ? Status.Solved : this.onWhole(model).solve(solution.weights, goal);
    this.report(solution, whole, whole.solver.slopes, whole.solver.dualResidual);
    return status;
  }

  /** Factors lose more digits than a matrix does. Where there is room for one, a failure counts as outgrowing them. */
  private solveOnFactors(solution: Solution, model: Model, goal: f64, scores: Doubles): Status {
    const factors = model.lowRank();
    const search = this.onFactors(factors);
    const curvature = this.lowRank as LowRankCurvature;
    let status = OUTGROWN;
    copy(this.start, solution.weights, model.n);
    curvature.allowSteps(model.isFactored ? i32.MAX_VALUE : model.n >> 1);
    if (this.workingSet && largestMagnitude(factors.diagonal, model.n) === 0) {
      // With no specific risk, an optimum with any risk frees no more weights than there are factors and rows.
      const isSearch = goal === TANGENCY || goal === RISK_NEUTRAL;
      const riskTolerance = isSearch
        ? this.problem.typicalTolerance()
        : goal / (1.0 + this.problem.addedCurvature);
      curvature.findFace(solution.weights, riskTolerance);
      status = this.solveOnWorkingSet(solution, model, goal, scores, true);
    }
    if (status === OUTGROWN) {
      status = search.solve(solution.weights, goal);
      this.report(solution, search, search.solver.slopes, search.solver.dualResidual);
    }
    const hasMatrix = !model.isFactored || mayFormFactorMatrix(model.n);
    if (!hasMatrix || !fallsBack(Path.FactorsToMatrix, status === Status.NoConvergence)) return status;
    copy(solution.weights, this.start, model.n);
    return OUTGROWN;
  }

  private solveOnWorkingSet(
    solution: Solution,
    model: Model,
    goal: f64,
    scores: Doubles,
    persists: bool,
  ): Status {
    const workingSet = this.workingSet;
    if (!workingSet) return OUTGROWN;
    const status = workingSet.solve(solution.weights, model, goal, scores, persists);
    this.report(solution, workingSet.search, workingSet.slopes, workingSet.dualResidual);
    return status;
  }

  /** The method, set up on all weights and the exact matrix. */
  onWhole(model: Model): Search {
    const whole = this.wholeFor(model);
    (this.dense as RoundedCurvature).covariance = model.matrix();
    return whole;
  }

  private wholeFor(model: Model): Search {
    if (!this.whole) {
      this.dense = new RoundedCurvature(model, this.problem.limits.rows);
      this.whole = this.searchOn(this.dense as RoundedCurvature);
    }
    (this.dense as RoundedCurvature).model = model;
    return this.whole as Search;
  }

  private onFactors(factors: LowRank): Search {
    if (!this.lowRank || (this.lowRank as LowRankCurvature).covariance !== factors) {
      this.lowRank = new LowRankCurvature(this.problem, factors);
      this.factored = this.searchOn(this.lowRank as LowRankCurvature);
    }
    if (this.start === NONE) this.start = doubles(this.problem.limits.n);
    return this.factored as Search;
  }

  private searchOn(curvature: Curvature): Search {
    return new Search(new ActiveSet(this.problem, curvature, this.problem.limits.n));
  }

  /** As `ActiveSet` does, for the last solve. `NONE` stands for the gain's gradient. */
  writeResponse(out: Doubles, gradient: Doubles): void {
    const solver = (this.search as Search).solver;
    const workingSet = this.workingSet;
    if (gradient === NONE) solver.writeResponse(out, solver.tableau.segments.slopes(GAIN));
    else if (workingSet && workingSet.search === this.search) {
      workingSet.part.gather(out.from(solver.capacity), gradient, 0);
      solver.writeResponse(out, out.from(solver.capacity));
    } else solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return (this.search as Search).solver.inner(a, b);
  }

  /** Whether the last solve ended at the highest gain that the rows allow, where no risk has a price. */
  get isAtTop(): bool {
    return (this.search as Search).isAtTop;
  }

  /** Of the last solve. */
  writeMultipliers(solution: Solution): void {
    if (this.isAtTop) (this.search as Search).proveTop();
    (this.slopes as Slopes).writeMultipliers(solution, (this.search as Search).solver.lagrangian);
  }

  private report(solution: Solution, search: Search, slopes: Slopes, dualResidual: f64): void {
    const solver = search.solver;
    this.search = search;
    this.slopes = slopes;
    solution.variance = search.variance;
    solution.dualResidual = larger(dualResidual, search.residual);
    solution.riskTolerance = search.riskTolerance;
    solution.iterations += f64(solver.iterations);
    solver.iterations = 0;
  }
}
