import { Doubles } from "../linalg/arrays";
import { larger } from "../linalg/vector";
import { fallsBack, Path, stepsBeforeJump } from "../plan";
import { Status } from "../problem/status";
import { Remedy } from "./curvature";
import { Iterate } from "./iterate";
import { Phase } from "./objective";
import { TANGENCY } from "./problem";
import { Shortcuts } from "./shortcuts";
import { ACCEPTABLE, FINEST, OPTIMALITY } from "./tolerances";
import { countJump } from "./work";

/** Where no multiplier is over this share of its terms, so many more steps aim at the `FINEST` slopes. */
const CANCELLED_RISK: f64 = 1e-5;
const FINEST_STEPS: i32 = 32;

/**
 * The one solver: a primal active-set method. On a face of the limits the optimum is a + t·b, which a
 * Newton step reaches exactly unless the ratio test stops it first. There, pricing picks a variable to release.
 */
@final
export class ActiveSet extends Iterate {
  private shortcuts: Shortcuts | null = null;

  /** Optimises `weights` in place. They must meet their bounds, but need not meet the rows. */
  solve(weights: Doubles, riskTolerance: f64): Status {
    this.start(weights);
    const status = this.resume(riskTolerance);
    this.writeWeights(weights);
    return status;
  }

  /** Optimises from the current point and face. */
  resume(riskTolerance: f64): Status {
    const tableau = this.tableau;
    const curvature = this.curvature;
    const limit = 200 + 40 * (tableau.n + tableau.rows);
    const firstJump = stepsBeforeJump();
    let fullSteps = 0;
    let finestUntil = 0;
    if (!this.isFactorized) this.jumpFirst(riskTolerance);
    for (let iteration = 0; iteration < limit; iteration++) {
      if (iteration >= firstJump) this.tryShortcut(iteration, riskTolerance);
      if (curvature.hasFailed || !this.measure(riskTolerance)) break;
      if (riskTolerance === TANGENCY && this.objective.phase === Phase.Optimality && this.risk.isZero()) {
        if (tableau.admitViolatedRow()) continue;
        return Status.Riskless;
      }
      // Beside weights of next to no risk, one of 1e-13 may matter, and putting it on 0 would undo each step.
      if (4 * iteration >= limit) tableau.nearness = 4.0 * f64.EPSILON;
      // Where rounding alone carries a point across a row and back, the two phases would take turns for ever.
      if (4 * iteration >= limit && this.objective.phase === Phase.Feasibility && this.forgivesMisses())
        continue;
      const aim = iteration < finestUntil ? FINEST : 4 * iteration < limit ? OPTIMALITY : ACCEPTABLE;
      const tolerance = larger(aim, curvature.noise);
      const isStationary = this.isStationary(tolerance);
      if (isStationary) {
        // Taking the first violation, and not the largest, cannot cycle at a degenerate vertex.
        const takesFirst = fallsBack(Path.BlandsRule, 2 * iteration >= limit);
        const entering = this.slopes.price(tableau, takesFirst ? tolerance : Infinity);
        if (this.slopes.residual > tolerance) {
          if (this.release(entering)) continue;
        } else {
          if (!this.isConfirmed()) continue;
          if (finestUntil > 0 || !this.hasCancelled()) return this.objective.verdict(riskTolerance);
          finestUntil = iteration + FINEST_STEPS;
          continue;
        }
      }
      this.aim(riskTolerance, isStationary, tolerance);
      this.advance(tableau.ratioTest(this.objective.longestStep(riskTolerance)));
      fullSteps = isStationary || tableau.blocker >= 0 ? 0 : fullSteps + 1;
      if (fullSteps > 0 && !this.recover(fullSteps)) break;
    }
    return Status.NoConvergence;
  }

  /** At an optimum: one more step of Newton's, for slopes that are under the tolerance and yet more than rounding. */
  polish(riskTolerance: f64): Status {
    if (this.tableau.size === 0 || !this.lagrangian.hasRisk) return Status.Solved;
    this.aim(riskTolerance, false, 0);
    this.advance(this.tableau.ratioTest(1));
    return this.resume(riskTolerance);
  }

  /** Returns false where nothing can win back the digits that the factor has lost. */
  private recover(fullSteps: i32): bool {
    const remedy = this.curvature.remedyFor(fullSteps);
    if (remedy === Remedy.Factorize) this.curvature.factorize(this.tableau);
    if (remedy === Remedy.Restart) this.restart();
    return remedy !== Remedy.GiveUp;
  }

  private isStationary(tolerance: f64): bool {
    const values = this.slopes.values;
    const sizes = this.slopes.sizes;
    for (let k = this.tableau.size - 1, free = this.tableau.free; k >= 0; k--)
      if (abs(values[free[k]]) > tolerance * sizes[free[k]]) return false;
    return true;
  }

  /** Whether an optimum holds for all rows, on figures that are fresh. If not, this mends that for the next pass. */
  private isConfirmed(): bool {
    if (this.objective.phase !== Phase.Feasibility && this.tableau.admitViolatedRow()) return false;
    if (this.tableau.unsettledSteps > 0) {
      this.tableau.settle();
      return false;
    }
    if (this.objective.phase === Phase.Feasibility) return !this.forgivesMisses();
    if (
      fallsBack(
        Path.RestartOnMiss,
        this.problem.limits.violation(this.tableau.x) > 2.0 * this.tableau.shortfall,
      )
    ) {
      this.restart();
      return false;
    }
    if (this.objective.phase !== Phase.Optimality) return true;
    if (this.curvature.improveBasis(this.tableau)) return false;
    if (this.risk.isFresh) return true;
    this.risk.forget();
    return false;
  }

  /** Where the rows leave a single point, its rounding may miss them by more than usual. That is no conflict. */
  private forgivesMisses(): bool {
    if (this.tableau.shortfall === ACCEPTABLE) return false;
    this.tableau.shortfall = ACCEPTABLE;
    this.tableau.settle();
    return true;
  }

  /** Whether the risk has all but cancelled, as between near twins, so that slopes under the tolerance still tell on its root. */
  private hasCancelled(): bool {
    if (!this.lagrangian.hasRisk || this.slopes.residual <= larger(FINEST, this.curvature.noise))
      return false;
    return this.lagrangian.hasCancelled(this.tableau.rows, CANCELLED_RISK);
  }

  /** Sets the step: to the optimum of the face or, in the linear phases, the one that adds least curvature. */
  private aim(riskTolerance: f64, hasReleased: bool, tolerance: f64): void {
    const direction = this.direction;
    const hasRisk = this.objective.phase === Phase.Optimality;
    direction.descend(this.slopes, hasReleased, hasRisk ? 0 : tolerance);
    if (riskTolerance === TANGENCY && hasRisk)
      direction.tiltToTangency(this.lagrangian.riskTolerance, this.gain, this.risk.variance, hasReleased);
    direction.setStep();
  }

  private jumpFirst(riskTolerance: f64): void {
    this.measure(riskTolerance);
    if (!this.isStationary(ACCEPTABLE)) this.tryShortcut(stepsBeforeJump(), riskTolerance);
    if (!this.isFactorized) this.refactorize(false);
  }

  private tryShortcut(iteration: i32, riskTolerance: f64): void {
    if (!this.curvature.allowsJumps()) return;
    if (!this.shortcuts) this.shortcuts = new Shortcuts(this.tableau, this.curvature, this.capacity);
    const shortcuts = this.shortcuts as Shortcuts;
    const nonzeros = this.objective.phase === Phase.Optimality ? this.risk.nonzeros : 0;
    if (shortcuts.jump(this.spare, iteration, nonzeros, riskTolerance)) {
      countJump(this.tableau, this.curvature);
      this.startAtSpare(shortcuts.nearness);
    }
    shortcuts.land(iteration);
  }
}
