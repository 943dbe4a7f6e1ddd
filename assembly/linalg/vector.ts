/** Vector kernels for any n ≥ 0. Their order of operations is fixed, so every engine returns the same bits. */
import { Doubles } from "./arrays";

export function addLanes(lanes: v128): f64 {
  return f64x2.extract_lane(lanes, 0) + f64x2.extract_lane(lanes, 1);
}

/** total + a·b in both lanes, rounded twice. */
export function multiplyAdd(total: v128, a: v128, b: v128): v128 {
  return f64x2.add(total, f64x2.mul(a, b));
}

export function addPair(at: Doubles, index: i32, factor: v128, value: v128): void {
  at.setPair(index, multiplyAdd(at.pair(index), factor, value));
}

/** `max` and `min` without their NaN and signed-zero rules, which cost several instructions on x86. */
export function larger(a: f64, b: f64): f64 {
  return a > b ? a : b;
}

export function smaller(a: f64, b: f64): f64 {
  return a < b ? a : b;
}

export function largestLane(lanes: v128): f64 {
  return f64x2.extract_lane(f64x2.pmax(lanes, v128.shuffle<f64>(lanes, lanes, 1, 0)), 0);
}

export function clamp(value: f64, low: f64, high: f64): f64 {
  return smaller(larger(value, low), high);
}

/** xᵀy. Two accumulators let one add start before the last has finished. */
export function dot(x: Doubles, y: Doubles, n: i32): f64 {
  let low = f64x2.splat(0);
  let high = low;
  let i = 0;
  for (; i + 4 <= n; i += 4) {
    low = multiplyAdd(low, x.pair(i), y.pair(i));
    high = multiplyAdd(high, x.pair(i + 2), y.pair(i + 2));
  }
  let total = addLanes(f64x2.add(low, high));
  for (; i < n; i++) total += x[i] * y[i];
  return total;
}

/** Σ|xᵢyᵢ|: the size of the terms of a dot product, and so the scale of its rounding error. */
export function absoluteDot(x: Doubles, y: Doubles, n: i32): f64 {
  let lanes = f64x2.splat(0);
  let i = 0;
  for (; i + 2 <= n; i += 2) lanes = f64x2.add(lanes, f64x2.abs(f64x2.mul(x.pair(i), y.pair(i))));
  return i < n ? addLanes(lanes) + abs(x[i] * y[i]) : addLanes(lanes);
}

export function sum(x: Doubles, n: i32): f64 {
  let total = 0.0;
  for (let i = 0; i < n; i++) total += x[i];
  return total;
}

export function absoluteSum(x: Doubles, n: i32): f64 {
  let lanes = f64x2.splat(0);
  let i = 0;
  for (; i + 2 <= n; i += 2) lanes = f64x2.add(lanes, f64x2.abs(x.pair(i)));
  return i < n ? addLanes(lanes) + abs(x[i]) : addLanes(lanes);
}

export function largestMagnitude(x: Doubles, n: i32): f64 {
  let lanes = f64x2.splat(n & 1 ? abs(x[n - 1]) : 0);
  for (let i = 0; i + 2 <= n; i += 2) lanes = f64x2.pmax(lanes, f64x2.abs(x.pair(i)));
  return largestLane(lanes);
}

export function countNonzero(x: Doubles, n: i32): i32 {
  let count = 0;
  for (let i = 0; i < n; i++) count += i32(x[i] !== 0);
  return count;
}

export function areEqual(x: Doubles, y: Doubles, n: i32): bool {
  for (let i = 0; i < n; i++) if (x[i] !== y[i]) return false;
  return true;
}

/** out = x + factor·y. `out` may be either input. */
export function addScaled(out: Doubles, x: Doubles, factor: f64, y: Doubles, n: i32): void {
  const factors = f64x2.splat(factor);
  let i = 0;
  for (; i + 2 <= n; i += 2) out.setPair(i, multiplyAdd(x.pair(i), factors, y.pair(i)));
  if (i < n) out[i] = x[i] + factor * y[i];
}

/** out += wa·a + wb·b + wc·c + wd·d, from entry `first` up to `end`. It stores a quarter as often as four sums would. */
export function addFour(
  out: Doubles,
  wa: f64,
  a: Doubles,
  wb: f64,
  b: Doubles,
  wc: f64,
  c: Doubles,
  wd: f64,
  d: Doubles,
  first: i32,
  end: i32,
): void {
  const fa = f64x2.splat(wa);
  const fb = f64x2.splat(wb);
  const fc = f64x2.splat(wc);
  const fd = f64x2.splat(wd);
  let i = first;
  for (; i + 2 <= end; i += 2) {
    const half = multiplyAdd(multiplyAdd(out.pair(i), fa, a.pair(i)), fb, b.pair(i));
    out.setPair(i, multiplyAdd(multiplyAdd(half, fc, c.pair(i)), fd, d.pair(i)));
  }
  if (i < end) out[i] += wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i];
}

/** out = factor·x. */
export function scale(out: Doubles, factor: f64, x: Doubles, n: i32): void {
  const factors = f64x2.splat(factor);
  let i = 0;
  for (; i + 2 <= n; i += 2) out.setPair(i, f64x2.mul(factors, x.pair(i)));
  if (i < n) out[i] = factor * x[i];
}

/** A loop, as `memory.copy` calls out of WebAssembly, which costs more than a short vector does. */
export function copy(out: Doubles, x: Doubles, n: i32): void {
  let i = 0;
  for (; i + 2 <= n; i += 2) out.setPair(i, x.pair(i));
  if (i < n) out[i] = x[i];
}

export function fill(out: Doubles, value: f64, n: i32): void {
  const values = f64x2.splat(value);
  let i = 0;
  for (; i + 2 <= n; i += 2) out.setPair(i, values);
  if (i < n) out[i] = value;
}
