import { Doubles, doubles } from "../linalg/arrays";
import { copy, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { DOUBTFUL_WEIGHT } from "../problem/limits";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { TIE_BREAKING } from "../solver/driven-program";
import { Problem, RISK_NEUTRAL, TANGENCY } from "../solver/problem";
import { VarianceSolver } from "../solver/variance-solver";
import { HingeMethod } from "./hinge-method";
import { ScenarioProgram } from "./scenario-program";

/**
 * Solves a problem whose own risk is a variance under limits on risks of scenarios. It first tries without them, which
 * is far quicker, unless they held its last answer back.
 */
@final
export class LimitedSolver extends VarianceSolver {
  private built: ScenarioProgram | null = null;
  /** Whether the last answer came from the program. */
  private isLimited: bool = false;
  private readonly kept: Doubles;

  /** @param seeksGain - Whether the variance does no more than break ties for the highest gain. */
  constructor(
    problem: Problem,
    private readonly limits: StaticArray<ScenarioLimit>,
    private readonly seeksGain: bool,
  ) {
    super(problem);
    this.kept = doubles(problem.limits.n);
  }

  /** It waits until the problem has all its limits. */
  get program(): ScenarioProgram {
    if (!this.built) this.built = new ScenarioProgram(this.problem, this.limits, null);
    return this.built as ScenarioProgram;
  }

  /** Whether the Lagrangian of the last answer holds the gain once, and no variance but for those that are limited. */
  get weighsOnlyGain(): bool {
    return this.isLimited && this.program.curvature === 0;
  }

  get isAtTop(): bool {
    return this.isLimited ? this.program.driver.isAtTop : super.isAtTop;
  }

  /** Takes new data, before any solve on it. */
  use(model: Model, riskFree: f64): LimitedSolver {
    this.program.objective.use(model, riskFree);
    return this;
  }

  solve(solution: Solution, model: Model, goal: f64, scores: Doubles): Status {
    const program = this.program.pose(solution);
    const x = solution.weights;
    if (!this.isLimited || !program.limits.hasPrice) {
      copy(this.kept, x, model.n);
      this.isLimited = false;
      this.problem.otherPenalty = 0;
      const status = super.solve(solution, model, goal, scores);
      if (status === Status.Infeasible || (status !== Status.NoConvergence && program.limits.areMet(x)))
        return status;
      if (!(largestMagnitude(x, model.n) < DOUBTFUL_WEIGHT)) copy(x, this.kept, model.n);
    }
    this.isLimited = true;
    this.problem.keepsLimits = false;
    const status = this.solveWithinLimits(solution, goal);
    solution.variance = program.objective.variance(x);
    if (!this.weighsOnlyGain) solution.riskTolerance /= 1.0 + this.problem.addedCurvature;
    return status;
  }

  writeMultipliers(solution: Solution): void {
    const program = this.program;
    if (!this.isLimited) {
      super.writeMultipliers(solution);
      for (let k = 0; k < this.limits.length; k++) this.limits[k].multiplier = 0;
      return;
    }
    if (this.isAtTop) {
      // The multipliers that prove the gain the highest hold for all weights that reach it.
      copy(this.kept, solution.weights, program.capacity);
      program.highestGain();
      copy(solution.weights, this.kept, program.capacity);
    }
    const isScaled = !this.weighsOnlyGain && !this.isAtTop;
    program.certify(solution, isScaled ? 1.0 / (1.0 + this.problem.addedCurvature) : 1);
  }

  private solveWithinLimits(solution: Solution, goal: f64): Status {
    const program = this.program;
    const x = solution.weights;
    let status = program.objective.meetLimits(x);
    if (status !== Status.Solved) return status;
    if (program.problem.addedCurvature > TIE_BREAKING) program.problem.forgetMultipliers();
    if (this.seeksGain && goal === RISK_NEUTRAL && this.countSmoothLimits() < 2) {
      status = program.pose(solution, false).solve(1, 1);
      if (status !== Status.Solved || !this.hasTies) return status;
      copy(this.kept, x, program.capacity);
      if (this.search(program.pose(solution), goal) === Status.Solved) return Status.Solved;
      // Those weights have the highest gain, whatever becomes of the ties.
      copy(x, this.kept, program.capacity);
      program.problem.forgetMultipliers();
      return program.pose(solution, false).solve(1, 1);
    }
    return this.search(program, goal);
  }

  private search(program: ScenarioProgram, goal: f64): Status {
    const problem = this.problem;
    const x = program.weights();
    if (goal !== TANGENCY && goal !== RISK_NEUTRAL) return program.solve(goal, goal);
    const own = goal === TANGENCY ? program.risk() / program.objective.gain(x) : 0;
    if (goal === RISK_NEUTRAL) program.problem.forgetMultipliers();
    return program.solve(goal, own > 0 && own < Infinity ? own : problem.typicalTolerance());
  }

  /** Where gains tie, the best multipliers are all 0, and the search for several would lose the mix of them that meets the limits. */
  private countSmoothLimits(): i32 {
    const problem = this.program.problem;
    let count = 0;
    for (let k = 0; k < problem.riskLimits; k++) count += i32(problem.riskLimit(k).limit < f64.MAX_VALUE);
    return count;
  }

  /** Whether other weights may have as high a gain. */
  private get hasTies(): bool {
    const objective = this.program.objective;
    return (
      objective.curvature + objective.shortfallWeight === 0 &&
      (this.program.hingeMethod as HingeMethod).hasTies
    );
  }
}
