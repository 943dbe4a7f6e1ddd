import { Doubles } from "../linalg/arrays";
import { larger } from "../linalg/vector";
import { FactorModel } from "../moments/factor-model";
import { FEW_ASSETS, Model } from "../moments/model";
import { RoundedModel } from "../moments/rounded-model";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { Curvature } from "./curvature";
import { DenseCurvature } from "./dense-curvature";
import { Goal } from "./goal";
import { GoalSearch } from "./goal-search";
import { LowRankCurvature } from "./low-rank-curvature";
import { Problem } from "./problem";
import { solveRounded } from "./refinement";
import { RoundedCurvature } from "./rounded-curvature";
import { Slopes } from "./slopes";
import { WorkingSet } from "./working-set";

/** Runs the active-set method on the whole covariance or on a working set, whichever is less work. */
@final
export class Solver {
  private whole: GoalSearch | null = null;
  private workingSet: WorkingSet | null = null;
  /** Those of the two that gave the last answer. */
  private search: GoalSearch | null = null;
  private slopes: Slopes | null = null;

  constructor(private readonly problem: Problem) {}

  /** Optimises the solution's weights, which meet their bounds, in place. `scores` ranks the assets to try first. */
  solve(solution: Solution, model: Model, goal: Goal, scores: Doubles): Status {
    const mayRound = model instanceof RoundedModel && changetype<RoundedModel>(model).isWorthRounding;
    if (model.n > FEW_ASSETS) {
      // The rounded matrix costs as much as an exact block of half the assets.
      if (!this.workingSet) this.workingSet = new WorkingSet(this.problem, mayRound ? model.n >> 1 : model.n);
      const workingSet = this.workingSet as WorkingSet;
      const status = workingSet.solve(solution.weights, model, goal, scores);
      this.report(solution, workingSet.search, workingSet.slopes, workingSet.dualResidual);
      if (!workingSet.isOutgrown) return status;
    }
    const whole = this.wholeFor(model);
    const isSolved = mayRound && solveRounded(whole.solver, solution.weights, goal);
    const status = isSolved ? Status.Solved : this.onWhole(model).solve(solution.weights, goal);
    this.report(solution, whole, whole.solver.slopes, whole.solver.dualResidual);
    return status;
  }

  /** The method, set up on all assets and the exact covariance. */
  onWhole(model: Model): GoalSearch {
    const whole = this.wholeFor(model);
    const curvature = whole.solver.curvature;
    if (curvature instanceof DenseCurvature)
      changetype<DenseCurvature>(curvature).covariance = model.matrix();
    return whole;
  }

  private wholeFor(model: Model): GoalSearch {
    if (!this.whole)
      this.whole = new GoalSearch(new ActiveSet(this.problem, this.curvatureOf(model), model.n));
    return this.whole as GoalSearch;
  }

  private curvatureOf(model: Model): Curvature {
    const rows = this.problem.limits.rows;
    if (model instanceof FactorModel)
      return new LowRankCurvature(this.problem, changetype<FactorModel>(model).factors);
    if (model instanceof RoundedModel) return new RoundedCurvature(changetype<RoundedModel>(model), rows);
    return new DenseCurvature(model.matrix(), model.n, rows);
  }

  /** Of the last solve. */
  writeMultipliers(solution: Solution): void {
    (this.slopes as Slopes).writeMultipliers(solution, (this.search as GoalSearch).solver.lagrangian);
  }

  private report(solution: Solution, search: GoalSearch, slopes: Slopes, dualResidual: f64): void {
    const solver = search.solver;
    const hasRisk = solver.lagrangian.hasRisk;
    this.search = search;
    this.slopes = slopes;
    solution.variance = hasRisk ? solver.risk.variance : NaN;
    solution.dualResidual = larger(dualResidual, search.residual);
    solution.riskTolerance = hasRisk ? solver.lagrangian.riskTolerance : NaN;
    solution.trackingWeight = hasRisk ? solver.lagrangian.trackingWeight : NaN;
    solution.iterations += f64(solver.iterations);
    solver.iterations = 0;
  }
}
