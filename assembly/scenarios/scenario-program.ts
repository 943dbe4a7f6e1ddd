import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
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
    objective.riskTolerance = riskTolerance;
    objective.curvature = this.problem.addedCurvature;
    const status = this.method.minimize(this.solution);
    for (let k = 0; k < this.problem.riskLimits; k++)
      objective.evaluate(this.problem.riskLimit(k), this.weights());
    return status;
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
