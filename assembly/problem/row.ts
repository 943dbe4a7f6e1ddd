import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, dot, larger, largestMagnitude } from "../linalg/vector";

const EXPONENT_BITS: u64 = 0x7ff0000000000000;

/**
 * A total of the weights, Σ coefficientᵢ·xᵢ + Σ rateᵢ·|xᵢ - kinkᵢ|, and its limits. The budget, a group and an
 * exposure have no kinks; turnover and trading costs have them at the current weights, and leverage at 0.
 * A row with kinks must be convex where it has a `max`, and concave where it has a `min`.
 */
@final
export class Row {
  min: f64 = -Infinity;
  max: f64 = Infinity;
  /** A power of two that brings the steepest slope near 1, so that tolerances mean the same in any unit. */
  scale: f64 = 1;

  constructor(
    public coefficients: Doubles,
    public rates: Doubles = NONE,
    public kinks: Doubles = NONE,
  ) {}

  get hasKinks(): bool {
    return this.rates !== NONE;
  }

  /** Sets the limits, and the scale from the slopes as they are now. */
  limit(min: f64, max: f64, n: i32): Row {
    const steepest =
      largestMagnitude(this.coefficients, n) + (this.hasKinks ? largestMagnitude(this.rates, n) : 0);
    const unit = reinterpret<f64>(reinterpret<u64>(steepest) & EXPONENT_BITS);
    this.min = min;
    this.max = max;
    this.scale = unit > 0 ? 1.0 / unit : 1;
    return this;
  }

  total(x: Doubles, n: i32): f64 {
    let total = dot(this.coefficients, x, n);
    if (this.hasKinks) for (let i = 0; i < n; i++) total += this.rates[i] * abs(x[i] - this.kinks[i]);
    return total;
  }

  /** The size of the terms of `total`, and so the scale of its rounding error. */
  size(x: Doubles, n: i32): f64 {
    let size = absoluteDot(this.coefficients, x, n);
    if (this.hasKinks) for (let i = 0; i < n; i++) size += abs(this.rates[i] * (x[i] - this.kinks[i]));
    return size;
  }

  /** How far the scaled total lies beyond a limit. Negative within them. */
  miss(x: Doubles, n: i32): f64 {
    const total = this.total(x, n);
    return this.scale * larger(this.min - total, total - this.max);
  }

  /** The slope in weight i between `low` and `high`, which enclose no kink. On a kink, the mean of both sides. */
  slope(i: i32, low: f64, high: f64): f64 {
    if (!this.hasKinks) return this.coefficients[i];
    return this.coefficients[i] + this.rates[i] * f64(i32(high > this.kinks[i]) - i32(low < this.kinks[i]));
  }

  /** The nearest kink of asset i on the way from `weight` to `end`, or else `end`. */
  nextKink(i: i32, weight: f64, end: f64): f64 {
    if (!this.hasKinks || this.rates[i] === 0) return end;
    const kink = this.kinks[i];
    return (weight < kink && kink < end) || (end < kink && kink < weight) ? kink : end;
  }

  isKink(i: i32, weight: f64): bool {
    return this.hasKinks && this.kinks[i] === weight && this.rates[i] !== 0;
  }
}
