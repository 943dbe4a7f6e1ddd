/** The exponential and the logarithm from arithmetic alone, so that every engine returns the same bits. */
import { Doubles } from "./arrays";
import { multiplyAdd } from "./vector";

/** ln 2 in two parts, of which the first has few enough bits to be multiplied exactly. */
const LN2_HIGH: f64 = 0.6931471803691238;
const LN2_LOW: f64 = 1.9082149292705877e-10;
/** Adding this rounds to a whole number, and leaves that plus the bias of an exponent in the low bits. */
const ROUNDER: f64 = 6755399441055744.0 + 1023.0;
/** Smaller powers become 0, before their products turn into slow denormals. */
const LEAST_POWER: f64 = -200;

/** The terms of exp(x) from the kth on, over xᵏ. */
function twoTerms(x: v128, k: f64, factorial: f64): v128 {
  return multiplyAdd(f64x2.splat(1.0 / factorial), x, f64x2.splat(1.0 / (factorial * (k + 1.0))));
}

function fourTerms(x: v128, square: v128, k: f64, factorial: f64): v128 {
  return multiplyAdd(
    twoTerms(x, k, factorial),
    square,
    twoTerms(x, k + 2.0, factorial * (k + 1.0) * (k + 2.0)),
  );
}

/** out = exp(min(0, factor·(x - top))). */
export function exponentiate(out: Doubles, factor: f64, x: Doubles, top: f64, n: i32): void {
  for (let i = 0; i < n; i += 2) {
    const power = f64x2.pmin(
      f64x2.mul(f64x2.splat(factor), f64x2.sub(x.pair(i), f64x2.splat(top))),
      f64x2.splat(0),
    );
    const rounded = multiplyAdd(f64x2.splat(ROUNDER), power, f64x2.splat(Math.LOG2E));
    const halvings = f64x2.sub(f64x2.splat(ROUNDER), rounded);
    const rest = multiplyAdd(
      multiplyAdd(power, halvings, f64x2.splat(LN2_HIGH)),
      halvings,
      f64x2.splat(LN2_LOW),
    );
    // The series up to the 13th power, in halves that do not wait on each other.
    const square = f64x2.mul(rest, rest);
    const fourth = f64x2.mul(square, square);
    const high = multiplyAdd(fourTerms(rest, square, 8, 40320), fourth, twoTerms(rest, 12, 479001600));
    const middle = multiplyAdd(fourTerms(rest, square, 4, 24), fourth, high);
    const value = f64x2.mul(
      multiplyAdd(fourTerms(rest, square, 0, 1), fourth, middle),
      i64x2.shl(rounded, 52),
    );
    out.setPair(i, v128.and(value, f64x2.gt(power, f64x2.splat(LEAST_POWER))));
  }
}

/** For a positive and finite y: 2·atanh((y - 1) / (y + 1)), once halvings have brought y near 1. */
export function logarithm(y: f64): f64 {
  const halvings = (reinterpret<i64>(y * Math.SQRT2) >> 52) - 1023;
  const scaled = reinterpret<f64>(reinterpret<i64>(y) - (halvings << 52));
  const ratio = (scaled - 1.0) / (scaled + 1.0);
  let series = 0.0;
  for (let term = 21.0; term > 0; term -= 2) series = 1.0 / term + series * ratio * ratio;
  return f64(halvings) * Math.LN2 + 2.0 * ratio * series;
}
