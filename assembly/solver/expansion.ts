import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, addScaled, copy, fill, larger, largestMagnitude } from "../linalg/vector";
import { SHORTFALL } from "../problem/limits";
import { PowerTerm } from "../problem/power-term";
import { Solution } from "../problem/solution";
import { Parabolas } from "./parabolas";
import { Problem } from "./problem";
import { ACCEPTABLE, OPTIMALITY } from "./tolerances";

/** Most solves end within this many steps, and need no guard against cycles. */
const BOLD_STEPS: i32 = 3;
/** The curvature that chooses among tied weights, as a share of the terms of their variance. */
const DAMPING: f64 = 1e-4;
/** A row's multiplier may swing to 0 and back. The curvature that it gave falls by no more than this factor a step. */
const FADING: f64 = 0.25;
/** After this many steps, an acceptable residual will do, and no step may add to the miss of a row. */
const PATIENCE: i32 = 12;
/** So many steps in a row that each mend under this share of a miss have reached the row's peak. */
const MOST_STALLS: i32 = 6;
const STALLED: f64 = 1e-4;
const SHORTEST_STEP: f64 = 1e-9;
export const MOST_EXPANSIONS: i32 = 200;

/**
 * The smooth terms of a Lagrangian that act on each weight alone, to second order: Σ diagonalᵢ·xᵢ²/2 - pullᵀx, beside the
 * tangents that the rows hold. Solving on it and following the answer is Newton's method. Without a power it is exact.
 */
@final
export class Expansion {
  readonly diagonal: Doubles;
  readonly pull: Doubles;
  private readonly parabolas: Parabolas;
  /** The sum of the multipliers of the rows that hold the power. */
  private rowWeight: f64 = 0;
  /** The least weight that the power's curvature gets next. */
  private damping: f64 = 0;
  /** Once patience has run out: where the last step ended, and by how much it missed the rows. */
  private readonly last: Doubles;
  private lastMiss: f64 = 0;
  private stalls: i32 = 0;
  private readonly trial: Doubles;
  private steps: i32 = 0;

  constructor(private readonly problem: Problem) {
    const n = problem.limits.n;
    this.diagonal = doubles(n);
    this.pull = doubles(n);
    this.parabolas = new Parabolas(problem);
    this.last = doubles(n);
    this.trial = doubles(n);
  }

  /** Whether no weights can meet a row that holds the power. */
  get isOutOfReach(): bool {
    return this.stalls >= MOST_STALLS;
  }

  /** Expands about these weights. */
  begin(x: Doubles): void {
    const power = this.problem.power;
    this.damping = this.rowWeight = this.lastMiss = this.stalls = this.steps = 0;
    if (!power) return;
    this.parabolas.begin(x);
    this.rescaleRows(power);
  }

  /** For this risk tolerance, and the multipliers that the limits on risk have. */
  pose(riskTolerance: f64): void {
    const problem = this.problem;
    const n = problem.limits.n;
    fill(this.diagonal, 0, n);
    fill(this.pull, 0, n);
    if (problem.diagonal !== NONE) addScaled(this.diagonal, this.diagonal, 1.0, problem.diagonal, n);
    for (let i = 0; i < n && problem.centre !== NONE; i++)
      this.pull[i] = this.diagonal[i] * problem.centre[i];
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = problem.riskLimit(k);
      if (risk.diagonal !== NONE) addScaled(this.diagonal, this.diagonal, risk.multiplier, risk.diagonal, n);
    }
    const power = problem.power;
    if (!power) return;
    const weight = larger(this.damping, this.weightOf(power, riskTolerance));
    this.parabolas.addTo(this.diagonal, this.pull, weight);
    this.damping = this.steps < BOLD_STEPS ? 0 : FADING * weight;
  }

  /** Takes the rows' multipliers, which hold for the Lagrangian divided by `factor`. */
  weighRows(multipliers: Doubles, factor: f64): void {
    const limits = this.problem.limits;
    const power = this.problem.power;
    this.rowWeight = 0;
    for (let r = 1; r < limits.rows && power; r++)
      if (power.isPartOf(limits.row(r))) this.rowWeight += factor * larger(0, multipliers[r]);
  }

  /**
   * Takes the optimum of the expansion, and returns whether it is the true one too. The rest of the Lagrangian holds S
   * `curvature` times, and its slopes have terms of `size` for each unit of a weight's risk.
   */
  follow(solution: Solution, riskTolerance: f64, curvature: f64, size: f64): bool {
    const power = this.problem.power;
    if (!power) return true;
    const x = solution.weights;
    const weight = this.weightOf(power, riskTolerance);
    const parabolas = this.parabolas;
    const residual = parabolas.residual(x, weight, curvature, size);
    const isBold = this.steps < BOLD_STEPS;
    parabolas.follow(x, isBold ? weight : parabolas.weight, curvature, !isBold);
    const isStationary = residual <= (++this.steps < PATIENCE ? OPTIMALITY : ACCEPTABLE);
    if (isStationary) power.touch(x);
    else power.writeTangents();
    if (!isStationary && this.steps >= PATIENCE) this.shorten(power, x);
    this.rescaleRows(power);
    if (!isStationary) return false;
    if (this.missesRow(power, x)) {
      if (this.steps > BOLD_STEPS && weight === 0) this.damp(power, x);
      this.lastMiss = 0;
      return false;
    }
    this.damping = this.lastMiss = this.stalls = this.steps = 0;
    solution.dualResidual = larger(solution.dualResidual, residual);
    return true;
  }

  /**
   * Towards a limit that is out of reach, whole steps would wander for ever. Those that lower its miss climb to the
   * row's peak.
   */
  private shorten(power: PowerTerm, x: Doubles): void {
    const n = this.problem.limits.n;
    const trial = this.trial;
    let share = 1.0;
    let miss = this.missAt(power, x);
    copy(trial, x, n);
    while (this.lastMiss > 0 && miss > (1.0 - 0.1 * share) * this.lastMiss && share > SHORTEST_STEP) {
      share *= 0.5;
      for (let i = 0; i < n; i++) trial[i] = 0.5 * (trial[i] + this.last[i]);
      miss = this.missAt(power, trial);
    }
    copy(this.last, trial, n);
    this.lastMiss = miss;
    // Without a price that keeps rising, a step is only short because nothing held it back.
    const isStalled = share < STALLED && miss > 0 && this.rowWeight > this.parabolas.weight;
    this.stalls = isStalled && this.parabolas.weight > 0 ? this.stalls + 1 : 0;
    if (share < 1) this.parabolas.touch(trial);
  }

  /** The most by which a row misses its limit under the true power, or 0 where that is only rounding. */
  private missAt(power: PowerTerm, x: Doubles): f64 {
    const limits = this.problem.limits;
    const excess = power.excessAt(x);
    let most = 0.0;
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      const miss = power.isPartOf(row) ? row.min - row.total(x, limits.n) + excess : 0;
      if (miss > most && miss > ACCEPTABLE * row.size(x, limits.n)) most = miss;
    }
    return most;
  }

  /** A steep curve elsewhere in a row widens its tolerance. While steps are left, its own terms are the measure. */
  private missesRow(power: PowerTerm, x: Doubles): bool {
    const violation = this.problem.limits.violation(x);
    // The active set forgives as much where the rows leave a single point.
    if (this.steps >= 3 * PATIENCE) return violation > 2.0 * ACCEPTABLE;
    return violation > 2.0 * SHORTFALL || this.missAt(power, x) > 0;
  }

  /** Where many weights tie, a row that holds the power has no multiplier, and they would leap from one tangent to the next. */
  private damp(power: PowerTerm, x: Doubles): void {
    const gross = larger(absoluteDot(x, this.problem.risk, power.n), this.problem.leastRisk());
    this.damping = larger(this.damping, (DAMPING * gross * gross) / largestMagnitude(power.rates, power.n));
  }

  /** A tangent may be far steeper than all else in its row, and so its rounding larger. */
  private rescaleRows(power: PowerTerm): void {
    const limits = this.problem.limits;
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      if (power.isPartOf(row)) row.limit(row.min, row.max, limits.n);
    }
  }

  private weightOf(power: PowerTerm, riskTolerance: f64): f64 {
    return this.rowWeight + (power.isPartOf(this.problem.gain) ? riskTolerance : 0);
  }
}
