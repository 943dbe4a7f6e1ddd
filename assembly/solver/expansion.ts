import { powerAnswer, powerCurvature, powerSlope } from "../curves/power";
import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { addScaled, clamp, fill, larger } from "../linalg/vector";
import { SHORTFALL } from "../problem/limits";
import { PowerTerm } from "../problem/power-term";
import { Solution } from "../problem/solution";
import { Problem } from "./problem";
import { ACCEPTABLE, OPTIMALITY } from "./tolerances";

/** Nearer its centre than this, a power is given no more curvature. Moving its tangent makes up for the rest. */
const NEAREST: f64 = 1e-10;
/** The move to expect of a weight that stands still, as a share of an equal weight. */
const FIRST_MOVE: f64 = 0.05;
/** After this many steps, rounding is what is left of a residual, and an acceptable one will do. */
const PATIENCE: i32 = 12;
export const MOST_EXPANSIONS: i32 = 80;

/**
 * The smooth terms of a Lagrangian that act on each weight alone, to second order: Σ diagonalᵢ·xᵢ²/2 - pullᵀx, beside the
 * tangents that the rows hold. Solving on it and following the answer is Newton's method. Without a power it is exact.
 */
@final
export class Expansion {
  readonly diagonal: Doubles;
  readonly pull: Doubles;
  /** The offset at which each power's curvature is taken, and that curvature in the Lagrangian. */
  private readonly spans: Doubles;
  private readonly bends: Doubles;
  /** The sum of the multipliers of the rows that hold the power. */
  private rowWeight: f64 = 0;
  private steps: i32 = 0;

  constructor(private readonly problem: Problem) {
    const n = problem.limits.n;
    this.diagonal = doubles(n);
    this.pull = doubles(n);
    this.spans = doubles(n);
    this.bends = zeros(n);
  }

  /** Expands about these weights. */
  begin(x: Doubles): void {
    const power = this.problem.power;
    this.rowWeight = this.steps = 0;
    if (!power) return;
    power.touch(x);
    for (let i = 0; i < power.n; i++)
      this.spans[i] = larger(abs(power.offsets[i]), FIRST_MOVE / f64(power.n));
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
    for (let i = 0, weight = this.weightOf(power, riskTolerance); i < power.n; i++) {
      const bend = powerCurvature(weight * power.rates[i], this.spans[i]);
      this.bends[i] = bend;
      this.diagonal[i] += bend;
      this.pull[i] += bend * (power.centres[i] + power.offsets[i]);
    }
  }

  /** Returns what the power adds to its tangents at x, and adds the gradient of that to `out`. */
  addPower(out: Doubles, x: Doubles): f64 {
    const power = this.problem.power;
    let total = 0.0;
    for (let i = 0; power && i < power.n; i++) {
      const move = x[i] - power.centres[i] - power.offsets[i];
      out[i] += this.bends[i] * move;
      total += 0.5 * this.bends[i] * move * move;
    }
    return total;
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
    let residual = 0.0;
    for (let i = 0, weight = this.weightOf(power, riskTolerance); i < power.n; i++)
      residual = max(residual, this.move(power, i, x[i], weight, curvature, size));
    if (residual > (++this.steps < PATIENCE ? OPTIMALITY : ACCEPTABLE)) {
      power.writeTangents();
      return false;
    }
    power.touch(x);
    if (this.problem.limits.violation(x) > 2.0 * SHORTFALL) return false;
    this.steps = 0;
    solution.dualResidual = larger(solution.dualResidual, residual);
    return true;
  }

  private weightOf(power: PowerTerm, riskTolerance: f64): f64 {
    return this.rowWeight + (power.isPartOf(this.problem.gain) ? riskTolerance : 0);
  }

  /**
   * Moves one tangent, and returns the error in that weight's slope. Near its centre a power's slope swings widely, and
   * tangents at the weight itself would cycle. So it goes to where the weight would, if it alone met the true curve.
   */
  private move(power: PowerTerm, i: i32, x: f64, weight: f64, curvature: f64, size: f64): f64 {
    const problem = this.problem;
    const rate = weight * power.rates[i];
    const centre = power.centres[i];
    const offset = x - centre;
    const slope = powerSlope(rate, power.offsets[i]) + this.bends[i] * (offset - power.offsets[i]);
    const stiffness = curvature * problem.risk[i] * problem.risk[i] + rate;
    const isFree = rate > 0 && problem.isInterior(i, x);
    const next = isFree ? powerAnswer(rate, stiffness, slope + stiffness * offset) : offset;
    const error = abs(slope - powerSlope(rate, next));
    power.offsets[i] = clamp(next, problem.limits.low[i] - centre, problem.limits.high[i] - centre);
    this.spans[i] = larger(abs(power.offsets[i]), isFree ? NEAREST : FIRST_MOVE / f64(power.n));
    const terms =
      size * problem.risk[i] +
      weight * abs(problem.gain.coefficients[i]) +
      abs(slope) +
      this.bends[i] * abs(x);
    return error > 0 ? error / terms : 0;
  }
}
