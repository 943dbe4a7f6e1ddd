import { Doubles, NONE } from "../linalg/arrays";
import { dot, larger, largestMagnitude } from "../linalg/vector";
import { Limits } from "../problem/limits";
import { Row } from "../problem/row";

/** The risk tolerance that asks for the highest Sharpe ratio. It is variance / gain at the optimum, and found on the way. */
export const TANGENCY: f64 = -1;
/** The risk tolerance that asks for the highest gain, whatever the risk: a linear program. */
export const RISK_NEUTRAL: f64 = Infinity;

/**
 * Minimise xᵀSx/2 - θ·(Sb)ᵀx - t·gain(x) within the limits, for a risk tolerance t ≥ 0 and a tracking weight θ
 * from 0 to 1. The gain is the net mean over the risk-free rate, and b a benchmark. Minimum variance is
 * t = θ = 0, and minimum tracking error is t = 0, θ = 1. The matrix S itself is held by whoever solves.
 */
@final
export class Problem {
  /** Sb, bᵀSb and Σ|b|·risk, where there is a benchmark. */
  benchmarkProduct: Doubles = NONE;
  benchmarkVariance: f64 = 0;
  benchmarkRisk: f64 = 0;
  /** The most that (x - b)ᵀS(x - b) may be. */
  maxTrackingVariance: f64 = Infinity;
  /** Whether the bounds, rows and kinks are those of the last solve, so that its basis still holds. */
  keepsLimits: bool = false;

  constructor(
    public limits: Limits,
    readonly gain: Row,
    /** Each asset's standard deviation: the unit in which rounding errors are judged. */
    public risk: Doubles,
  ) {}

  get hasKinks(): bool {
    return this.limits.hasKinks || this.gain.hasKinks;
  }

  /** The least risk that is not 0, as a scale where a portfolio has none. */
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

  /** The largest factor on weights of this variance that keeps the tracking error within its limit. */
  trackingRoom(weights: Doubles, variance: f64): f64 {
    if (this.maxTrackingVariance === Infinity) return Infinity;
    const beta = dot(weights, this.benchmarkProduct, this.limits.n) / variance;
    const slack = (this.maxTrackingVariance - this.benchmarkVariance) / variance;
    return beta + sqrt(larger(0, beta * beta + slack));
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
