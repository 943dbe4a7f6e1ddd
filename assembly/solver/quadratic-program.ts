import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled, copy } from "../linalg/vector";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { DrivenProgram } from "./driven-program";
import { GAIN, RISK_NEUTRAL } from "./problem";
import { Quadratic } from "./quadratic";

/** The active-set method under limits on risk. All share S, so they only shift the pull and the risk tolerance. */
@final
export class QuadraticProgram extends DrivenProgram {
  private readonly spare: Doubles;

  constructor(private readonly solver: ActiveSet) {
    super(solver.problem, solver.capacity);
    this.spare = doubles(solver.capacity);
  }

  minimize(riskTolerance: f64): Status {
    const solver = this.solver;
    const problem = this.problem;
    const scaled = riskTolerance / (1.0 + problem.addedCurvature);
    const iterations = solver.iterations;
    let status = solver.resume(scaled);
    // Between near twins, a change of the multipliers may move the optimum a long way and the slopes hardly at all.
    const hasStood = status === Status.Solved && solver.iterations === iterations;
    if (hasStood && this.driver.misses > 0) status = solver.polish(scaled);
    for (let k = 0; k < problem.riskLimits; k++)
      problem.riskLimit(k).value = problem
        .riskLimit(k)
        .valueAt(this.weights(), solver.risk.variance, solver.tableau.n);
    return status;
  }

  weights(): Doubles {
    return this.solver.tableau.x;
  }

  risk(): f64 {
    return this.solver.risk.isZero() ? 0 : this.solver.risk.variance;
  }

  /** It comes back: from weights at the stand-in for infinity, no slope would show the way. */
  highestGain(): f64 {
    const solver = this.solver;
    copy(this.spare, this.weights(), solver.tableau.n);
    const highest = solver.resume(RISK_NEUTRAL) === Status.Solved ? solver.gain : f64.MAX_VALUE;
    solver.start(this.spare);
    return highest;
  }

  writeResponse(out: Doubles, risk: Quadratic | null): void {
    const solver = this.solver;
    const hasPull = risk !== null && (risk as Quadratic).pull !== NONE;
    if (hasPull) addScaled(this.spare, solver.risk.product, -1.0, (risk as Quadratic).pull, solver.tableau.n);
    solver.writeResponse(
      out,
      hasPull ? this.spare : risk ? solver.risk.product : solver.tableau.segments.slopes(GAIN),
    );
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b) / (1.0 + this.problem.addedCurvature);
  }

  protected ownTolerance(): f64 {
    const solver = this.solver;
    const tableau = solver.tableau;
    solver.risk.measure(tableau.x, tableau.n);
    return this.risk() / tableau.segments.total(GAIN, tableau.x);
  }
}
