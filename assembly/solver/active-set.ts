import { Doubles, doubles } from "../linalg/arrays";
import { areEqual, clamp, copy, larger } from "../linalg/vector";
import { fallsBack, Path, stepsBeforeJump } from "../plan";
import { SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { Curvature, Remedy } from "./curvature";
import { Direction } from "./direction";
import { Lagrangian } from "./lagrangian";
import { Objective, Phase } from "./objective";
import { Problem, TANGENCY } from "./problem";
import { Risk } from "./risk";
import { isFarFromFace, Shortcuts } from "./shortcuts";
import { Slopes } from "./slopes";
import { Tableau } from "./tableau";
import { ACCEPTABLE, FINEST, OPTIMALITY } from "./tolerances";
import { countFactor, countJump, countStep } from "./work";

/** Where no multiplier is over this share of its terms, so many more steps aim at the `FINEST` slopes. */
const CANCELLED_RISK: f64 = 1e-5;
const FINEST_STEPS: i32 = 32;

/**
 * The one solver: a primal active-set method. On a face of the limits the optimum is a + t·b, which a
 * Newton step reaches exactly unless the ratio test stops it first. There, pricing picks a variable to release.
 */
@final
export class ActiveSet {
  readonly tableau: Tableau;
  readonly lagrangian: Lagrangian;
  readonly slopes: Slopes;
  readonly risk: Risk;
  /** Counts on from one call to the next. */
  iterations: i32 = 0;
  private isFactorized: bool = false;
  private readonly objective: Objective;
  private readonly direction: Direction;
  private readonly spare: Doubles;
  private shortcuts: Shortcuts | null = null;

  constructor(
    readonly problem: Problem,
    readonly curvature: Curvature,
    readonly capacity: i32,
  ) {
    const rows = problem.limits.rows;
    const tableau = new Tableau(problem, capacity, rows);
    const lagrangian = new Lagrangian(rows);
    const slopes = new Slopes(problem, capacity, rows);
    const risk = new Risk(problem, curvature, capacity);
    this.tableau = tableau;
    this.lagrangian = lagrangian;
    this.slopes = slopes;
    this.risk = risk;
    this.objective = new Objective(tableau, lagrangian, slopes, risk);
    this.direction = new Direction(tableau, curvature, capacity);
    this.spare = doubles(capacity);
  }

  get gain(): f64 {
    return this.objective.gain;
  }

  /** The largest violation of the optimality conditions, as a share of its terms. */
  get dualResidual(): f64 {
    return this.slopes.residual;
  }

  /** Optimises `weights` in place. They must meet their bounds, but need not meet the rows. */
  solve(weights: Doubles, riskTolerance: f64): Status {
    this.start(weights);
    const status = this.resume(riskTolerance);
    this.writeWeights(weights);
    return status;
  }

  /** Newton's steps only approach an optimum without risk, so what they leave of the risky weights is cleared. */
  writeWeights(out: Doubles): void {
    const limits = this.problem.limits;
    copy(out, this.tableau.x, limits.n);
    if (this.objective.phase !== Phase.Optimality || this.risk.gross > SHORTFALL * this.risk.floor) return;
    for (let i = 0; i < limits.n; i++)
      if (this.problem.risk[i] > 0) out[i] = clamp(0, limits.low[i], limits.high[i]);
    this.risk.variance = 0;
  }

  start(weights: Doubles): void {
    this.tableau.shortfall = SHORTFALL;
    this.tableau.load(weights, 0);
    this.refactorize(true);
  }

  /** The same, but keeps the basis and the face where the weights are its last answer. */
  startWarm(weights: Doubles): void {
    const tableau = this.tableau;
    const isSame = this.problem.keepsLimits && tableau.n > 0 && areEqual(weights, tableau.x, tableau.n);
    if (isSame) this.refactorize(false);
    else this.start(weights);
  }

  /** A factor that `mayWait` is left to `resume` where a jump would make it useless. */
  private refactorize(mayWait: bool): void {
    this.isFactorized = !mayWait || !isFarFromFace(this.tableau);
    if (this.isFactorized) this.curvature.factorize(this.tableau);
    if (this.isFactorized) countFactor(this.tableau, this.curvature);
    this.risk.reset();
    this.objective.phase = Phase.Feasibility;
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

  /** Moves along the tableau's step, and fixes the variable that blocks it, if any. */
  advance(length: f64): void {
    const tableau = this.tableau;
    const blocker = tableau.blocker;
    this.iterations++;
    tableau.move(length);
    if (blocker >= 0 && tableau.position[blocker] < 0) {
      const k = tableau.placeOf(blocker);
      this.curvature.remove(k);
      tableau.fix(k);
    } else if (blocker >= 0) {
      const p = tableau.position[blocker];
      const k = tableau.choosePivot(p);
      this.curvature.eliminate(k, tableau.dependence(p));
      tableau.replaceBasic(p, k);
    }
    tableau.finishStep();
  }

  /** Writes what `inner` needs of a gradient, on the face of the last answer. */
  writeResponse(out: Doubles, gradient: Doubles): void {
    this.tableau.writeFreeSlopes(out, gradient);
    this.curvature.forward(out);
  }

  /** aᵀS⁻¹b along that face, from the responses to two gradients. */
  inner(a: Doubles, b: Doubles): f64 {
    return this.curvature.inner(a, b, this.tableau.size);
  }

  /** Frees a fixed variable to go downhill. Returns whether the slopes must be measured again. */
  private release(j: i32): bool {
    const slopes = this.slopes;
    const tableau = this.tableau;
    // Only an inverse that has lost its digits leaves a slope on a basic variable.
    if (fallsBack(Path.RestartOnBasicSlope, tableau.position[j] >= 0)) {
      this.restart();
      return true;
    }
    const x = tableau.x[j];
    const rises = x === tableau.lowerBound(j) || (slopes.values[j] <= 0 && x < tableau.upperBound(j));
    slopes.values[j] += rises ? slopes.resistance(j) : -slopes.resistance(j);
    tableau.release(j, rises);
    return this.curvature.append(tableau);
  }

  private measure(riskTolerance: f64): bool {
    countStep(this.tableau, this.curvature);
    return this.objective.measure(riskTolerance);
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

  private restart(): void {
    copy(this.spare, this.tableau.x, this.tableau.n);
    this.startAtSpare(0);
  }

  private startAtSpare(nearness: f64): void {
    this.tableau.load(this.spare, nearness);
    this.refactorize(false);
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
