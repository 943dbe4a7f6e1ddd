import { Doubles, Ints, ints, NONE } from "../linalg/arrays";
import { addScaled, dot, larger, largestMagnitude, smaller } from "../linalg/vector";
import { Limits } from "../problem/limits";
import { PowerTerm } from "../problem/power-term";
import { Row } from "../problem/row";
import { Quadratic } from "./quadratic";

/** The risk tolerance that asks for the highest gain for each unit of risk. It is found on the way. */
export const TANGENCY: f64 = -1;
/** The risk tolerance that asks for the highest gain, whatever the risk. */
export const RISK_NEUTRAL: f64 = Infinity;
/** Stands for the gain among the indices of rows. */
export const GAIN: i32 = -1;

/**
 * Minimise risk(x) - t·gain(x) for a risk tolerance t ≥ 0, within `limits` and any number of limits on quadratic
 * risks. For the active-set method the objective's risk is xᵀSx/2 - pullᵀx, and S is held by whoever solves.
 */
@final
export class Problem {
  /** `NONE` stands for 0. Its size is that of a `Quadratic`'s. */
  pull: Doubles = NONE;
  pullSize: f64 = 0;
  /** The objective's risk also holds Σ diagonalᵢ·(xᵢ - centreᵢ)²/2, and the gain a power. Only an `Expansion` takes those in. */
  diagonal: Doubles = NONE;
  centre: Doubles = NONE;
  power: PowerTerm | null = null;
  riskLimits: i32 = 0;
  /** What soft limits that are not among those take from the gain, at the last answer. Whoever meets them sets it. */
  otherPenalty: f64 = 0;
  /** Whether the bounds, rows and kinks are those of the last solve, so that its basis still holds. */
  keepsLimits: bool = false;
  /** Whether a solve starts from the optimum of much the same problem. */
  isNearOptimum: bool = false;
  /** Whether it is one step of an outer method, which must see the answer move for the least change. */
  isStep: bool = false;
  private addresses: Ints = changetype<Ints>(0);

  constructor(
    public limits: Limits,
    readonly gain: Row,
    /** The root of each diagonal entry of S: the unit in which rounding errors are judged. */
    public risk: Doubles,
  ) {}

  get hasKinks(): bool {
    return this.limits.hasKinks || this.gain.hasKinks;
  }

  /** A row of the limits, or the `GAIN`. */
  row(r: i32): Row {
    return r === GAIN ? this.gain : this.limits.row(r);
  }

  riskLimit(k: i32): Quadratic {
    return changetype<Quadratic>(this.addresses[k]);
  }

  /** Call it before the first solve. An infinite limit waits until it is lowered. */
  addRiskLimit(risk: Quadratic): void {
    const addresses = ints(this.riskLimits + 1);
    for (let k = 0; k < this.riskLimits; k++) addresses[k] = this.addresses[k];
    addresses[this.riskLimits++] = changetype<i32>(risk);
    this.addresses = addresses;
  }

  get limitsRisk(): bool {
    for (let k = 0; k < this.riskLimits; k++) if (this.riskLimit(k).limit < Infinity) return true;
    return false;
  }

  get needsExpansion(): bool {
    for (let k = 0; k < this.riskLimits; k++) if (this.riskLimit(k).diagonal !== NONE) return true;
    return this.diagonal !== NONE || this.power !== null;
  }

  /** Whether a limit is on the objective's own risk. */
  isOwn(risk: Quadratic): bool {
    return risk.pull === this.pull && risk.diagonal === this.diagonal;
  }

  /** What the soft limits on risk take from the gain, at the last answer. */
  get penalty(): f64 {
    let total = this.otherPenalty;
    for (let k = 0; k < this.riskLimits; k++) {
      const risk = this.riskLimit(k);
      if (risk.isSoft && risk.value > risk.limit) total += risk.price * (sqrt(risk.value) - sqrt(risk.limit));
    }
    return total;
  }

  /** The sum of the multipliers of the limits on risk: how much S they add to the Lagrangian. */
  get addedCurvature(): f64 {
    let total = 0.0;
    for (let k = 0; k < this.riskLimits; k++) total += this.riskLimit(k).multiplier;
    return total;
  }

  forgetMultipliers(): void {
    for (let k = 0; k < this.riskLimits; k++) this.riskLimit(k).multiplier = 0;
  }

  get hasPull(): bool {
    return this.pull !== NONE || this.riskLimits > 0;
  }

  /** out -= the Lagrangian's pull, where that is scaled to hold S once. Returns its size. */
  subtractPull(out: Doubles): f64 {
    const share = 1.0 / (1.0 + this.addedCurvature);
    if (this.pull !== NONE) addScaled(out, out, -share, this.pull, this.limits.n);
    return share * this.pullSize + this.addLimitPulls(out, -share);
  }

  /** out += factor·Σ multiplier·pull, over the limits on risk. Returns the size of that. */
  addLimitPulls(out: Doubles, factor: f64): f64 {
    let size = 0.0;
    for (let k = 0; k < this.riskLimits; k++) {
      const risk = this.riskLimit(k);
      if (risk.multiplier === 0 || risk.pull === NONE) continue;
      addScaled(out, out, factor * risk.multiplier, risk.pull, this.limits.n);
      size += abs(factor) * risk.multiplier * risk.pullSize;
    }
    return size;
  }

  /** The least risk that is not 0, as a scale where the weights have none. */
  leastRisk(): f64 {
    const n = this.limits.n;
    const risk = this.risk;
    let least = Infinity;
    for (let i = 0; i < n; i++) if (risk[i] < least && risk[i] > 0) least = risk[i];
    return least < Infinity ? least : 1;
  }

  /** A first guess, for a search among risk tolerances. */
  typicalTolerance(): f64 {
    const risk = largestMagnitude(this.risk, this.limits.n);
    const typical = (0.1 * risk * risk) / largestMagnitude(this.gain.coefficients, this.limits.n);
    return typical > 0 && typical < Infinity ? typical : 1;
  }

  /** The largest factor on weights of this variance that keeps the limits on risk. */
  roomToScale(weights: Doubles, variance: f64): f64 {
    let room = Infinity;
    for (let k = 0; k < this.riskLimits; k++) {
      const risk = this.riskLimit(k);
      if (risk.limit === Infinity) continue;
      const nearest = risk.pull === NONE ? 0 : dot(weights, risk.pull, this.limits.n) / variance;
      const slack = (risk.limit - risk.constant) / variance;
      room = smaller(room, nearest + sqrt(larger(0, nearest * nearest + slack)));
    }
    return room;
  }

  /** How far weight i can go towards `end` before the gain or a row has a kink. */
  nextKink(i: i32, weight: f64, end: f64): f64 {
    const limits = this.limits;
    if (limits.hasKinks) for (let r = 0; r < limits.rows; r++) end = limits.row(r).nextKink(i, weight, end);
    return this.gain.nextKink(i, weight, end);
  }

  /** Whether weight i is on no bound and no kink, so that the problem is smooth in it. */
  isInterior(i: i32, weight: f64): bool {
    const limits = this.limits;
    if (!(weight > limits.low[i] && weight < limits.high[i])) return false;
    if (limits.hasKinks)
      for (let r = 0; r < limits.rows; r++) if (limits.row(r).isKink(i, weight)) return false;
    return !this.gain.isKink(i, weight);
  }
}
