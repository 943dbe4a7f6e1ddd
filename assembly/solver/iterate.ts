import { Doubles, doubles } from "../linalg/arrays";
import { areEqual, clamp, copy } from "../linalg/vector";
import { fallsBack, Path } from "../plan";
import { SHORTFALL } from "../problem/limits";
import { Curvature } from "./curvature";
import { Direction } from "./direction";
import { Lagrangian } from "./lagrangian";
import { Objective, Phase } from "./objective";
import { Problem } from "./problem";
import { Risk } from "./risk";
import { isFarFromFace } from "./shortcuts";
import { Slopes } from "./slopes";
import { Tableau } from "./tableau";
import { FEASIBILITY } from "./tolerances";
import { countFactor, countStep } from "./work";

/** A tableau with the factor of its face and the slopes at its point. Each move keeps the three in step. */
export class Iterate {
  readonly tableau: Tableau;
  readonly lagrangian: Lagrangian;
  readonly slopes: Slopes;
  readonly risk: Risk;
  /** Counts on from one call to the next. */
  iterations: i32 = 0;
  protected isFactorized: bool = false;
  protected readonly objective: Objective;
  protected readonly direction: Direction;
  protected readonly spare: Doubles;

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
    this.tableau.nearness = FEASIBILITY;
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
  protected refactorize(mayWait: bool): void {
    this.isFactorized = !mayWait || !isFarFromFace(this.tableau);
    if (this.isFactorized) this.curvature.factorize(this.tableau);
    if (this.isFactorized) countFactor(this.tableau, this.curvature);
    this.risk.reset();
    this.objective.phase = Phase.Feasibility;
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
  protected release(j: i32): bool {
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

  protected measure(riskTolerance: f64): bool {
    countStep(this.tableau, this.curvature);
    return this.objective.measure(riskTolerance);
  }

  protected restart(): void {
    copy(this.spare, this.tableau.x, this.tableau.n);
    this.startAtSpare(0);
  }

  protected startAtSpare(nearness: f64): void {
    this.tableau.load(this.spare, nearness);
    this.refactorize(false);
  }
}
