import { larger } from "../linalg/vector";
import { Status } from "../problem/status";
import { Driver } from "./driver";
import { Problem, RISK_NEUTRAL, TANGENCY } from "./problem";
import { Program } from "./program";

/** At this multiplier the objective only chooses among weights that have none of a risk, and at the next not even that. */
export const TIE_BREAKING: f64 = 1e6;
const EXCLUSIVE: f64 = 1e30;

/** A program whose own risk is a variance, with the driver of its limits. */
export abstract class DrivenProgram extends Program {
  protected driver: Driver;

  constructor(problem: Problem, capacity: i32) {
    super(problem, capacity, true, 1);
    this.driver = changetype<Driver>(0);
    this.driver = new Driver(this);
  }

  /** The start's risk over its gain: the risk tolerance of its own ratio. Anything but a positive number says that it has none. */
  protected abstract ownTolerance(): f64;

  get residual(): f64 {
    return this.driver.residual;
  }

  get isAtTop(): bool {
    return this.driver.isAtTop;
  }

  /** Goes on from the last point, for a risk tolerance that may be `TANGENCY` or `RISK_NEUTRAL`. */
  solve(goal: f64): Status {
    if (this.problem.addedCurvature > TIE_BREAKING) this.problem.forgetMultipliers();
    const first =
      goal === TANGENCY ? this.ownTolerance() : goal === RISK_NEUTRAL ? this.lastTolerance() : goal;
    return this.solveFrom(goal, first);
  }

  /** The same, from the present multipliers and a risk tolerance to try first. */
  protected solveFrom(goal: f64, first: f64): Status {
    this.weighZeroLimits(TIE_BREAKING);
    const status = this.driver.solve(
      goal,
      first > 0 && first < Infinity ? first : this.problem.typicalTolerance(),
    );
    return status === Status.Solved && this.weighZeroLimits(EXCLUSIVE) ? this.minimize(0) : status;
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

  /** A limit of 0 has no multiplier that meets it. Returns whether there is one. */
  private weighZeroLimits(multiplier: f64): bool {
    let hasAny = false;
    for (let k = 0; k < this.problem.riskLimits; k++) {
      if (this.problem.riskLimit(k).limit > 0 || this.problem.riskLimit(k).isSoft) continue;
      this.problem.riskLimit(k).multiplier = multiplier;
      hasAny = true;
    }
    return hasAny;
  }
}
