import { Doubles } from "../linalg/arrays";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { QuadraticProgram } from "./quadratic-program";

/** The whole of a problem on one form of S: the active-set method alone or, under limits on risk, with their driver. */
@final
export class Search {
  /** How far the last search left the limits on risk unmet, as a share of their terms. */
  residual: f64 = 0;
  /** Whether it ended for having reached the highest gain, and not at a risk tolerance that proves it. */
  isAtTop: bool = false;
  private program: QuadraticProgram | null = null;

  constructor(readonly solver: ActiveSet) {}

  /** Optimises `weights` in place. They must meet their bounds. */
  solve(weights: Doubles, goal: f64): Status {
    const solver = this.solver;
    const limitsRisk = solver.problem.limitsRisk;
    if (limitsRisk && !this.program) this.program = new QuadraticProgram(solver);
    solver.startWarm(weights);
    const status = limitsRisk ? (this.program as QuadraticProgram).solve(goal) : solver.resume(goal);
    this.residual = limitsRisk ? (this.program as QuadraticProgram).residual : 0;
    this.isAtTop = limitsRisk && (this.program as QuadraticProgram).isAtTop;
    solver.writeWeights(weights);
    return status;
  }
}
