/** Small statistics in which `null` stands for a missing value, so that results survive JSON. */
import { isConstant } from "../data/rates.ts";

export interface Line {
  slope: number;
  intercept: number;
}

export type Figure = number | null;

/** The size and mean of a sample, and its sum of squared deviations from that mean. */
export type Spread = readonly [count: number, mean: number, squares: number];

/** Ratios closer than this tie: two strategies that hold the same weights differ only by rounding. */
export const TIE = 1e-9;

export const EMPTY_SPREAD: Spread = [0, 0, 0];

/** Sums are taken about the first value: nothing cancels, and a constant sample has exactly no spread. */
export function spreadOf(values: ArrayLike<number>, count = values.length): Spread {
  if (count === 0) return EMPTY_SPREAD;
  const origin = values[0];
  let sum = 0;
  let squares = 0;
  for (let i = 1; i < count; i++) {
    const offset = values[i] - origin;
    sum += offset;
    squares += offset * offset;
  }
  return [count, origin + sum / count, Math.max(0, squares - (sum * sum) / count)];
}

/** The spread of two samples taken together (Chan, Golub and LeVeque). */
export function mergeSpreads(a: Spread, b: Spread): Spread {
  if (a[0] === 0 || b[0] === 0) return a[0] === 0 ? b : a;
  const count = a[0] + b[0];
  const step = b[1] - a[1];
  return [count, a[1] + (step * b[0]) / count, a[2] + b[2] + (step * step * a[0] * b[0]) / count];
}

/** With divisor n - 1. */
export function varianceOf([count, mean, squares]: Spread): Figure {
  if (count < 2) return null;
  const variance = squares / (count - 1);
  return isConstant(mean, variance) ? 0 : variance;
}

export const ratio = (numerator: number, denominator: Figure): Figure =>
  denominator ? numerator / denominator : null;

export function meanOf(figures: readonly Figure[]): Figure {
  let sum = 0;
  let count = 0;
  for (const figure of figures) {
    if (figure === null) continue;
    sum += figure;
    count++;
  }
  return ratio(sum, count);
}

export function medianOf(figures: readonly Figure[]): Figure {
  const sorted = new Float64Array(figures.filter((figure) => figure !== null)).sort();
  return sorted.length === 0 ? null : (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The least-squares line of `ys` on `xs`, over the pairs that have both. Missing if x does not vary. */
export function fitLine(xs: readonly Figure[], ys: readonly Figure[]): Line | null {
  const x = xs.filter((value, i) => value !== null && ys[i] !== null) as number[];
  const y = ys.filter((value, i) => value !== null && xs[i] !== null) as number[];
  const [, meanX, squares] = spreadOf(x);
  const [, meanY] = spreadOf(y);
  const products = x.reduce((sum, value, i) => sum + (value - meanX) * (y[i] - meanY), 0);
  const slope = ratio(products, squares);
  return slope === null ? null : { slope, intercept: meanY - slope * meanX };
}
