import { Curves, NO_CURVES } from "../curves/curve";
import { Doubles } from "../linalg/arrays";
import { absoluteDot, dot, larger, largestMagnitude, smaller } from "../linalg/vector";

const EXPONENT_BITS: u64 = 0x7ff0000000000000;

/**
 * A total of the weights, Σ coefficientᵢ·xᵢ + sign·Σ curveᵢ(xᵢ), and its limits. The curves are convex, straight in
 * pieces, and finite everywhere. So a row that has any takes only a `max` or, with a `sign` of -1, only a `min`.
 */
@final
export class Row {
  min: f64 = -Infinity;
  max: f64 = Infinity;
  /** A power of two that brings the steepest slope near 1, so that tolerances mean the same in any unit. */
  scale: f64 = 1;
  /** Where the curves hold the tangents of a `PowerTerm`: the same without those. */
  straight: Curves = NO_CURVES;

  constructor(
    public coefficients: Doubles,
    public curves: Curves = NO_CURVES,
    public sign: f64 = 1,
  ) {}

  get hasKinks(): bool {
    return this.curves !== NO_CURVES;
  }

  /** Sets the limits, and the scale from the slopes as they are now. */
  limit(min: f64, max: f64, n: i32): Row {
    let steepest = 0.0;
    for (let i = 0; i < n && this.hasKinks; i++) steepest = larger(steepest, this.steepness(i));
    steepest += largestMagnitude(this.coefficients, n);
    const unit = reinterpret<f64>(reinterpret<u64>(steepest) & EXPONENT_BITS);
    this.min = min;
    this.max = max;
    this.scale = unit > 0 ? 1.0 / unit : 1;
    return this;
  }

  total(x: Doubles, n: i32): f64 {
    const linear = dot(this.coefficients, x, n);
    return this.hasKinks ? linear + this.sign * this.sumCurves(x, n, false) : linear;
  }

  /** The size of the terms of `total`, and so the scale of its rounding error. */
  size(x: Doubles, n: i32): f64 {
    const linear = absoluteDot(this.coefficients, x, n);
    return this.hasKinks ? linear + this.sumCurves(x, n, true) : linear;
  }

  /** How far the scaled total lies beyond a limit. Negative within them. */
  miss(x: Doubles, n: i32): f64 {
    const total = this.total(x, n);
    return this.scale * larger(this.min - total, total - this.max);
  }

  /** The slope in weight i on the segment that starts at `low`. */
  slope(i: i32, low: f64): f64 {
    return this.coefficients[i] + (this.hasKinks ? this.sign * this.curves[i].above(low).slope : 0);
  }

  /** The largest slope of curve i, up or down. */
  steepness(i: i32): f64 {
    return larger(-this.curves[i].piece(0).slope, this.curves[i].last.slope);
  }

  /** The nearest kink of weight i on the way from `weight` to `end`, or else `end`. */
  nextKink(i: i32, weight: f64, end: f64): f64 {
    if (!this.hasKinks) return end;
    const curve = this.curves[i];
    return end > weight ? smaller(end, curve.above(weight).high) : larger(end, curve.below(weight).low);
  }

  isKink(i: i32, weight: f64): bool {
    return this.hasKinks && this.curves[i].above(weight).low === weight;
  }

  private sumCurves(x: Doubles, n: i32, isSize: bool): f64 {
    let total = 0.0;
    for (let i = 0, curves = this.curves; i < n; i++) {
      const piece = curves[i].above(x[i]);
      const value = piece.value + piece.slope * (x[i] - piece.anchor);
      total += isSize ? abs(value) : value;
    }
    return total;
  }
}
