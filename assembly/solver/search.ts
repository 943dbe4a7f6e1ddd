import { Doubles } from "../linalg/arrays";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { RISK_NEUTRAL } from "./problem";
import { QuadraticProgram } from "./quadratic-program";

/** The whole of a problem on one form of S: the active-set method alone or, under limits on risk, with their driver. */
@final
export class Search {
  /** How far the last search left the limits on risk unmet, as a share of their terms. */
  residual: f64 = 0;
  /** Whether it ended for having reached the highest gain, and not at a risk tolerance that proves it. */
  isAtTop: bool = false;
  /** At its answer. NaN where it ended as a linear program. */
  variance: f64 = NaN;
  riskTolerance: f64 = NaN;
  private program: QuadraticProgram | null = null;

  constructor(readonly solver: ActiveSet) {}

  /** Optimises `weights` in place. They must meet their bounds. */
  solve(weights: Doubles, goal: f64): Status {
    const solver = this.solver;
    const limitsRisk = solver.problem.limitsRisk;
    if (limitsRisk && !this.program) this.program = new QuadraticProgram(solver);
    solver.startWarm(weights);
    let status = limitsRisk ? (this.program as QuadraticProgram).solve(goal) : solver.resume(goal);
    if (status === Status.Solved && solver.problem.isStep) status = solver.polish(goal);
    this.conclude(weights, limitsRisk);
    return status;
  }

  /** Takes the solver's point as the answer. */
  conclude(weights: Doubles, limitsRisk: bool): void {
    const solver = this.solver;
    this.residual = limitsRisk ? (this.program as QuadraticProgram).residual : 0;
    this.isAtTop = limitsRisk && (this.program as QuadraticProgram).isAtTop;
    solver.writeWeights(weights);
    if (solver.tableau.rows > 1) solver.slopes.refine(solver.lagrangian, solver.tableau);
    this.variance = solver.lagrangian.hasRisk ? solver.risk.variance : NaN;
    this.riskTolerance = solver.lagrangian.hasRisk ? solver.lagrangian.riskTolerance : NaN;
  }

  /** Leaves the solver the multipliers that prove the gain the highest. They hold for all weights that reach it. */
  proveTop(): void {
    this.solver.resume(RISK_NEUTRAL);
  }
}
