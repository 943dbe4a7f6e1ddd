import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Expansion, MOST_EXPANSIONS } from "../solver/expansion";
import { Program } from "../solver/program";
import { Quadratic } from "../solver/quadratic";
import { RISKLESS } from "../solver/tolerances";
import { Measure } from "./measure";
import { Method } from "./method";
import { Objective } from "./objective";

/** A risk of scenarios as the objective, in the form that the driver of limits on risk takes. */
@final
export class ScenarioProgram extends Program {
  /** Holds the weights, and counts the steps. */
  solution: Solution = changetype<Solution>(0);

  constructor(
    private readonly objective: Objective,
    private readonly measure: Measure,
    private readonly method: Method,
  ) {
    super(objective.problem, objective.scenarios.n, method.isSquared, 0);
  }

  minimize(riskTolerance: f64): Status {
    const objective = this.objective;
    objective.pose(riskTolerance);
    const status = objective.expansion
      ? this.followExpansion(objective.expansion as Expansion)
      : this.method.minimize(this.solution);
    for (let k = 0; k < this.problem.riskLimits; k++)
      objective.evaluate(this.problem.riskLimit(k), this.weights());
    return status;
  }

  /** Newton's method. */
  private followExpansion(expansion: Expansion): Status {
    const problem = this.problem;
    const solution = this.solution;
    const n = this.capacity;
    const t = this.objective.riskTolerance;
    for (let step = 0; step < MOST_EXPANSIONS; step++) {
      let status = this.method.restate();
      if (status === Status.Solved) status = this.method.minimize(solution);
      if (status !== Status.Solved) return status;
      this.method.certify(solution);
      problem.limits.tighten(solution.weights);
      expansion.weighRows(solution.multipliers(n).from(n), 1);
      const gross = absoluteDot(solution.weights, problem.risk, n);
      const size = (this.isSquared ? gross : 1) + problem.addedCurvature * gross;
      if (expansion.follow(solution, t, problem.addedCurvature, size)) return status;
      this.objective.pose(t);
    }
    return Status.NoConvergence;
  }

  weights(): Doubles {
    return this.solution.weights;
  }

  risk(): f64 {
    const x = this.weights();
    const risk = this.measure.weigh(this.objective.scenarios.hold(x));
    if (abs(risk) <= sqrt(RISKLESS) * absoluteDot(x, this.problem.risk, this.capacity)) return 0;
    return this.isSquared ? risk * risk : risk;
  }

  get responseLength(): i32 {
    return 4 * (this.capacity + this.method.mostSlacks) + 8;
  }

  writeResponse(out: Doubles, risk: Quadratic | null): void {
    this.method.writeResponse(out, risk ? this.objective.evaluate(risk, this.weights()) : NONE);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.method.inner(a, b);
  }
}
