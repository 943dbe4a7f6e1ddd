import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, scale } from "../linalg/vector";
import { Model } from "../moments/model";
import { ReturnsModel } from "../moments/returns-model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Measure } from "../risks/measure";
import { Objective } from "../scenarios/objective";
import { Program } from "../scenarios/program";
import { minimizeWithinTracking } from "../scenarios/tracking-search";
import { Goal } from "../solver/goal";
import { Root } from "../solver/root";
import { Solver } from "../solver/solver";
import { Allocator } from "./allocator";
import { Optimizer } from "./optimizer";

/** A risk under this share of the gross risk is the rounding of a zero. */
const NO_RISK: f64 = 1e-11;
/** A program that minimises a square finds its root less closely. */
const NO_ROOT: f64 = 1e-9;
/** About how often a node of a search for few holdings goes over the scenarios, and twice as often over the assets. */
const PASSES_A_NODE: f64 = 10;

/** The least of a risk of scenarios. Its model must be a `ReturnsModel`. */
export class MinRisk extends Optimizer {
  protected objective!: Objective;
  protected method!: Program;
  private readonly root: Root = new Root();
  private readonly goal: Goal = new Goal(0);
  private solver: Solver | null = null;

  constructor(
    mandate: Mandate,
    protected readonly measure: Measure,
    holdsCash: bool,
  ) {
    super(mandate, holdsCash);
    this.objective = new Objective(
      this.problem,
      mandate.maxTrackingError < Infinity ? mandate.benchmark : NONE,
    );
    this.method = measure.program(this.objective);
  }

  protected score(model: Model): void {
    this.objective.model = model;
    this.objective.scenarios.use(changetype<ReturnsModel>(model), this.riskFree);
    scale(this.scores, -1.0, model.risk, model.n);
  }

  optimize(solution: Solution, _model: Model): Status {
    const status = this.meetLimits(solution);
    if (status !== Status.Solved) return status;
    this.method.begin(solution.weights);
    return this.minimize(solution, 0);
  }

  loss(solution: Solution): f64 {
    return this.riskOf(solution.weights);
  }

  passWork(): f64 {
    return PASSES_A_NODE * f64(this.objective.scenarios.count + 2 * this.objective.scenarios.n);
  }

  /** For the risk itself, where the program minimised half its square. Leaves the scenarios their weights. */
  writeMultipliers(solution: Solution): void {
    const risk = this.riskOf(solution.weights);
    solution.risk =
      abs(risk) > (this.method.isSquared ? NO_ROOT : NO_RISK) * this.grossRisk(solution.weights) ? risk : 0;
    if (Number.isNaN(solution.riskTolerance)) return;
    const n = this.problem.limits.n;
    const scenarios = this.objective.scenarios;
    const factor = !this.method.isSquared ? 1 : solution.risk > 0 ? 1.0 / solution.risk : 0;
    this.method.certify(solution);
    scale(solution.multipliers(n), factor, solution.multipliers(n), n + this.problem.limits.rows);
    scale(scenarios.weights, factor, scenarios.weights, scenarios.count);
    solution.riskTolerance *= factor;
    solution.trackingWeight *= factor;
  }

  get scenarioWeights(): Doubles {
    return this.objective.scenarios.weights;
  }

  /** The volatility if nothing diversified. */
  protected grossRisk(weights: Doubles): f64 {
    return absoluteDot(weights, this.problem.risk, this.problem.limits.n);
  }

  protected riskOf(weights: Doubles): f64 {
    return this.measure.weigh(this.objective.scenarios.hold(weights));
  }

  protected minimize(solution: Solution, riskTolerance: f64): Status {
    this.objective.riskTolerance = riskTolerance;
    const status = minimizeWithinTracking(solution, this.method, this.objective, this.root);
    solution.variance = NaN;
    solution.riskTolerance = riskTolerance;
    solution.trackingWeight = this.objective.trackingWeight;
    return status;
  }

  /** Moves the weights within all limits. Those that track best meet a limit on the tracking error, if any do. */
  protected meetLimits(solution: Solution): Status {
    const objective = this.objective;
    const status = objective.meetLimits(solution.weights);
    solution.riskTolerance = NaN;
    if (status !== Status.Solved || !objective.tracks) return status;
    objective.model.matrix();
    if (objective.trackingVariance(solution.weights) <= this.problem.maxTrackingVariance) return status;
    return this.solveByVariance(solution, 1, Infinity);
  }

  /** Solves a `Goal` of the variance under the same limits. */
  protected solveByVariance(solution: Solution, trackingWeight: f64, maxVariance: f64): Status {
    if (!this.solver) this.solver = new Solver(this.problem);
    this.goal.trackingWeight = trackingWeight;
    this.goal.maxVariance = maxVariance;
    const status = (this.solver as Solver).solve(solution, this.objective.model, this.goal, this.scores);
    solution.variance = solution.riskTolerance = solution.trackingWeight = NaN;
    return status === Status.AboveFrontier ? Status.Solved : status;
  }
}

export function minRiskAllocator(mandate: Mandate, measure: Measure): Allocator {
  return new MinRisk(mandate, measure, true);
}

/** The weight that the proof of the last `fitOnce` gives to each row of returns. */
export function scenarioWeights(allocator: MinRisk): Doubles {
  return allocator.scenarioWeights;
}
