import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, fill, scale, smaller } from "../linalg/vector";
import { Model } from "../moments/model";
import { SHORTFALL } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Measure } from "../scenarios/measure";
import { Objective } from "../scenarios/objective";
import { ScenarioProgram } from "../scenarios/scenario-program";
import { VarianceSolver } from "../solver/variance-solver";
import { Allocator } from "./allocator";
import { Optimizer } from "./optimizer";

/** A risk under this share of the gross risk is the rounding of a zero. */
const NO_RISK: f64 = 1e-11;
/** A program that minimises a square finds its root less closely. */
const NO_ROOT: f64 = 1e-9;

/** The least of a risk of scenarios. Its model must be a `ReturnsModel`. */
export class MinRisk extends Optimizer {
  protected objective!: Objective;
  protected program!: ScenarioProgram;
  private solver: VarianceSolver | null = null;

  constructor(
    mandate: Mandate,
    protected readonly measure: Measure,
    holdsCash: bool,
    diagonal: Doubles = NONE,
  ) {
    super(mandate, holdsCash);
    this.problem.diagonal = diagonal;
    this.program = new ScenarioProgram(this.problem, mandate.scenarioLimits, measure);
    this.objective = this.program.objective;
    // Where it solves by the variance, that is to come within a limit on risk, and so about that risk's centre.
    if (this.problem.riskLimits > 0) this.problem.pull = this.problem.riskLimit(0).pull;
  }

  protected score(model: Model): void {
    this.objective.use(model, this.riskFree);
    scale(this.scores, -1.0, model.risk, model.n);
  }

  optimize(solution: Solution, _model: Model): Status {
    const status = this.meetLimits(solution);
    return status === Status.Solved ? this.program.solve(0, 0) : status;
  }

  loss(solution: Solution): f64 {
    return this.riskOf(solution.weights);
  }

  describeScenarioLimits(weights: Doubles): void {
    this.program.limits.describe(weights);
  }

  /** For the risk itself, where the program minimised half its square. Leaves the scenarios their weights. */
  writeMultipliers(solution: Solution): void {
    const risk = this.riskOf(solution.weights);
    solution.risk =
      abs(risk) > (this.program.weighsSquare ? NO_ROOT : NO_RISK) * this.grossRisk(solution.weights)
        ? risk
        : 0;
    if (Number.isNaN(solution.riskTolerance)) return;
    const scenarios = this.objective.scenarios;
    const factor = !this.program.weighsSquare ? 1 : solution.risk > 0 ? 1.0 / solution.risk : 0;
    this.program.certify(solution, factor);
    if (factor === 0) fill(scenarios.weights, 0, scenarios.count);
    solution.riskTolerance *= factor;
    this.writeRiskWeights(solution, factor);
  }

  get scenarioWeights(): Doubles {
    return this.objective.scenarios.weights;
  }

  protected roomToScale(solution: Solution): f64 {
    const x = solution.weights;
    const room = this.program.limits.roomToScale(x);
    return this.problem.limitsRisk
      ? smaller(room, this.problem.roomToScale(x, this.objective.variance(x)))
      : room;
  }

  /** The volatility if nothing diversified. */
  protected grossRisk(weights: Doubles): f64 {
    return absoluteDot(weights, this.problem.risk, this.problem.limits.n);
  }

  protected riskOf(weights: Doubles): f64 {
    return this.measure.weigh(this.objective.scenarios.hold(weights));
  }

  /** Moves the weights within all limits but those on scenarios. The variance tells sooner than the scenarios whether those on risk can be met. */
  protected meetLimits(solution: Solution): Status {
    const objective = this.program.pose(solution).objective;
    const status = objective.meetLimits(solution.weights);
    solution.riskTolerance = NaN;
    if (status !== Status.Solved) return status;
    this.mandate.settle(solution.weights);
    const missesMean =
      this.problem.power !== null && this.problem.limits.violation(solution.weights) > SHORTFALL;
    if (missesMean) return this.solveByVariance(solution, 0);
    if (!this.problem.limitsRisk) return status;
    objective.model.matrix();
    for (let k = 0; k < this.problem.riskLimits; k++) {
      const risk = this.problem.riskLimit(k);
      objective.evaluate(risk, solution.weights);
      if (risk.value > risk.limit && !risk.isSoft) return this.solveByVariance(solution, 0);
    }
    return status;
  }

  /** Under the same limits, but for those on scenarios, with the variance for the risk. */
  protected solveByVariance(solution: Solution, riskTolerance: f64): Status {
    if (!this.solver) this.solver = new VarianceSolver(this.problem);
    return this.solveWith(this.solver as VarianceSolver, solution, riskTolerance);
  }

  protected solveWith(solver: VarianceSolver, solution: Solution, riskTolerance: f64): Status {
    this.problem.forgetMultipliers();
    this.problem.otherPenalty = 0;
    const status = solver.solve(solution, this.objective.model, riskTolerance, this.scores);
    this.problem.forgetMultipliers();
    solution.variance = solution.riskTolerance = NaN;
    return status;
  }
}

export function minRiskAllocator(mandate: Mandate, measure: Measure): Allocator {
  return new MinRisk(mandate, measure, true);
}

/** The weight that the proof of the last `fitOnce` gives to each row of returns. */
export function scenarioWeights(allocator: MinRisk): Doubles {
  return allocator.scenarioWeights;
}
