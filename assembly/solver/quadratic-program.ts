import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled, larger, largestMagnitude } from "../linalg/vector";
import { DOUBTFUL_LEVERAGE } from "../problem/limits";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { Driver } from "./driver";
import { GAIN, RISK_NEUTRAL, TANGENCY } from "./problem";
import { Program } from "./program";
import { Quadratic } from "./quadratic";
import { RISKLESS } from "./tolerances";

/** At this multiplier the objective only chooses among weights that have none of a risk, and at the next not even that. */
const TIE_BREAKING: f64 = 1e6;
const EXCLUSIVE: f64 = 1e30;

/** The active-set method under limits on risk. All share S, so they only shift the pull and the risk tolerance. */
@final
export class QuadraticProgram extends Program {
  private driver: Driver;
  private readonly gradient: Doubles;

  constructor(private readonly solver: ActiveSet) {
    super(solver.problem, solver.capacity, true, 1);
    this.gradient = doubles(solver.capacity);
    this.driver = changetype<Driver>(0);
    this.driver = new Driver(this);
  }

  get residual(): f64 {
    return this.driver.residual;
  }

  get isAtTop(): bool {
    return this.driver.isAtTop;
  }

  /** Goes on from the solver's point, for a risk tolerance that may be `TANGENCY` or `RISK_NEUTRAL`. */
  solve(goal: f64): Status {
    if (this.problem.addedCurvature > TIE_BREAKING) this.problem.forgetMultipliers();
    const first =
      goal === TANGENCY ? this.ownTolerance() : goal === RISK_NEUTRAL ? this.lastTolerance() : goal;
    this.weighZeroLimits(TIE_BREAKING);
    const status = this.driver.solve(goal, first);
    if (status !== Status.Solved) return status;
    if (this.outgrowsLimit()) return Status.Riskless;
    return this.weighZeroLimits(EXCLUSIVE) ? this.minimize(0) : status;
  }

  minimize(riskTolerance: f64): Status {
    const solver = this.solver;
    const problem = this.problem;
    const scaled = riskTolerance / (1.0 + problem.addedCurvature);
    const iterations = solver.iterations;
    let status = solver.resume(scaled);
    // Between near twins, a change of the multipliers may move the optimum a long way and the slopes hardly at all.
    const hasStood = status === Status.Solved && solver.iterations === iterations && solver.tableau.size > 0;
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

  highestGain(): f64 {
    return this.solver.resume(RISK_NEUTRAL) === Status.Solved ? this.solver.gain : f64.MAX_VALUE;
  }

  writeResponse(out: Doubles, risk: Quadratic | null): void {
    const solver = this.solver;
    const hasPull = risk !== null && (risk as Quadratic).pull !== NONE;
    if (hasPull)
      addScaled(this.gradient, solver.risk.product, -1.0, (risk as Quadratic).pull, solver.tableau.n);
    solver.writeResponse(
      out,
      hasPull ? this.gradient : risk ? solver.risk.product : solver.tableau.segments.slopes(GAIN),
    );
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b) / (1.0 + this.problem.addedCurvature);
  }

  /** That of the start's own ratio, where it has a gain. */
  private ownTolerance(): f64 {
    const solver = this.solver;
    const tableau = solver.tableau;
    solver.risk.measure(tableau.x, tableau.n);
    const own = solver.risk.variance / tableau.segments.total(GAIN, tableau.x);
    return own > 0 && own < Infinity && !solver.risk.isZero() ? own : this.problem.typicalTolerance();
  }

  /** One that gives about the last answer if limits held that back, at multipliers of a modest size. */
  private lastTolerance(): f64 {
    const problem = this.problem;
    const added = problem.addedCurvature;
    const last = (2.0 * this.driver.riskTolerance) / (1.0 + added);
    for (let k = 0; k < problem.riskLimits; k++)
      problem.riskLimit(k).multiplier /= larger(added, f64.MIN_NORMAL_VALUE);
    return added > 0 && last > 0
      ? larger(last, problem.typicalTolerance() / TIE_BREAKING)
      : problem.typicalTolerance();
  }

  /** Whether the weights lever a mix so far that a limit is lost in the rounding of its variance. */
  private outgrowsLimit(): bool {
    const problem = this.problem;
    const gross = this.solver.risk.gross;
    if (gross <= DOUBTFUL_LEVERAGE * largestMagnitude(problem.risk, problem.limits.n)) return false;
    for (let k = 0; k < problem.riskLimits; k++)
      if (problem.riskLimit(k).limit < RISKLESS * gross * gross) return true;
    return false;
  }

  /** A limit of 0 has no multiplier that meets it. Returns whether there is one. */
  private weighZeroLimits(multiplier: f64): bool {
    let hasAny = false;
    for (let k = 0; k < this.problem.riskLimits; k++) {
      if (this.problem.riskLimit(k).limit > 0) continue;
      this.problem.riskLimit(k).multiplier = multiplier;
      hasAny = true;
    }
    return hasAny;
  }
}
