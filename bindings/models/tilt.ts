/**
 * The probabilities nearest to equal under conditions on means. They grow as exp(Σ θₖ·valueₖ), and the tilts θ make
 * ln mean exp(Σ θₖ·(valueₖ - targetₖ)) least, which is convex. Newton's method finds them.
 */
import { expm1, log } from "../data/elementary.ts";

/** The mean of the values is the target or, with a `sign` of 1 or -1, at least or at most that. */
export interface Condition {
  values: Float64Array;
  target: number;
  sign: number;
}

const MOST_STEPS = 200;
/** A mean is met within this share of its values' size. */
const MET = 1e-12;
/** Makes up for conditions that repeat each other. */
const RIDGE = 1e-13;

function dot(x: Float64Array, y: Float64Array): number {
  let [even, odd] = [0, x.length & 1 ? x[x.length - 1] * y[x.length - 1] : 0];
  for (let t = 1; t < x.length; t += 2) {
    even += x[t - 1] * y[t - 1];
    odd += x[t] * y[t];
  }
  return even + odd;
}

/** exp(-j / 32) for as long as it is worth a double. */
let falls: Float64Array | undefined;
const MOST_FALL = 8192;

/** Replaces each power with its exponential as a share of their total, and returns the logarithm of their mean. */
function normalize(powers: Float64Array): number {
  falls ??= new Float64Array(MOST_FALL).map((_, j) => 1 / (1 + expm1(j / 32)));
  const table = falls;
  let [top, total] = [-Infinity, 0];
  for (let t = 0; t < powers.length; t++) if (powers[t] > top) top = powers[t];
  for (let t = 0; t < powers.length; t++) {
    const fall = 32 * (top - powers[t]);
    const j = fall < MOST_FALL - 1 ? (fall + 0.5) | 0 : -1;
    const x = (j - fall) / 32;
    const series = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))));
    powers[t] = j < 0 ? 0 : table[j] * series;
    total += powers[t];
  }
  for (let t = 0, share = 1 / total; t < powers.length; t++) powers[t] *= share;
  return top + log(total / powers.length);
}

/** Newton's step, by Gauss-Jordan elimination, for the conditions that are free to move. */
function stepOf(covariances: number[][], means: number[], isFree: boolean[]): number[] {
  const rows = covariances.map((row, k) => [
    ...row.map((value, l) => (isFree[k] ? value : 0) + (k === l ? RIDGE : 0)),
    isFree[k] ? -means[k] : 0,
  ]);
  for (const [k, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[k] / pivot[k];
      for (let l = k; l < row.length; l++) row[l] -= factor * pivot[l];
    }
  }
  return rows.map((row, k) => row[rows.length] / row[k]);
}

/** With the relative entropy of the answer. None if the conditions cannot all hold. */
export function tilt(
  conditions: readonly Condition[],
  rows: number,
): { probabilities: Float64Array; entropy: number } | undefined {
  const gaps = conditions.map(({ values, target }) => {
    const unit = 1 / (Math.sqrt(dot(values, values) / rows) + Math.abs(target) || 1);
    const own = new Float64Array(rows);
    for (let t = 0; t < rows; t++) own[t] = (values[t] - target) * unit;
    return own;
  });
  const [probabilities, weighted] = [new Float64Array(rows).fill(1 / rows), new Float64Array(rows)];
  let [tilts, value] = [gaps.map(() => 0), 0];
  const valueAt = (trial: number[]): number => {
    probabilities.fill(0);
    for (const [k, own] of gaps.entries())
      for (let t = 0, rate = trial[k]; t < rows && rate !== 0; t++) probabilities[t] += rate * own[t];
    return normalize(probabilities);
  };
  // No probabilities have a higher relative entropy than those of one row, and minus the value is a floor under it.
  for (let left = MOST_STEPS + 2 * gaps.length; left > 0 && -value <= log(rows) + 1e-9; left--) {
    const means = gaps.map((own) => dot(own, probabilities));
    const isFree = conditions.map(({ sign }, k) => tilts[k] !== 0 || sign * means[k] <= 0);
    if (means.every((mean, k) => !isFree[k] || Math.abs(mean) <= MET))
      return { probabilities, entropy: -value };
    const covariances = gaps.map(() => gaps.map(() => 0));
    for (const [k, own] of gaps.entries()) {
      if (!isFree[k]) continue;
      for (let t = 0, mean = means[k]; t < rows; t++) weighted[t] = probabilities[t] * (own[t] - mean);
      for (let l = 0; l <= k; l++)
        if (isFree[l]) covariances[k][l] = covariances[l][k] = dot(weighted, gaps[l]);
    }
    let step = stepOf(covariances, means, isFree);
    const isBarred = ({ sign }: Condition, k: number): boolean => tilts[k] === 0 && sign * step[k] < 0;
    for (let k = conditions.findIndex(isBarred); k >= 0; k = conditions.findIndex(isBarred)) {
      isFree[k] = false;
      step = stepOf(covariances, means, isFree);
    }
    const rooms = step.map((change, k) => (conditions[k].sign * change < 0 ? -tilts[k] / change : Infinity));
    const slope = step.reduce((total, change, k) => total + change * means[k], 0);
    const [from, before] = [tilts, value];
    for (let length = Math.min(1, ...rooms); length > 0; length /= 4) {
      tilts = from.map((own, k) => (rooms[k] <= length ? 0 : own + length * step[k]));
      value = valueAt(tilts);
      if (value <= before + 1e-4 * length * slope + MET) break;
    }
  }
}
