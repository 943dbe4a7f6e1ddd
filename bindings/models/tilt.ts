/**
 * The probabilities nearest to equal under conditions on means. They grow as exp(Σ θₖ·gapₖ), where a gap is a value less
 * its target, and the tilts θ make the logarithm of the mean of that least. It is convex, and Newton's method finds them.
 */
import { log } from "../data/elementary.ts";
import type { Tilted } from "../wasm/tilted-rows.ts";

/** A gap's mean is 0 or, with a `sign` of 1 or -1, at least or at most that. */
export interface Condition {
  target: number;
  sign: number;
}

const MOST_STEPS = 200;
/** A mean is met within this share of its values' size. */
const MET = 1e-12;
/** Makes up for conditions that repeat each other. */
const RIDGE = 1e-13;

/** Newton's step, by Gauss-Jordan elimination, for the conditions that are free to move. */
function stepOf({ means, products }: Tilted, sizes: number[], isFree: boolean[]): number[] {
  const rows = products.map((row, k) => [
    ...row.map(
      (value, l) =>
        (isFree[k] ? value - means[k] * means[l] : 0) + (k === l ? RIDGE * sizes[k] * sizes[k] : 0),
    ),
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

/** Leaves `evaluate` at the answer, and gives its relative entropy. None if the conditions cannot all hold. */
export function findTilts(
  conditions: readonly Condition[],
  rows: number,
  evaluate: (tilts: number[]) => Tilted,
): number | undefined {
  let tilts = conditions.map(() => 0);
  let point = evaluate(tilts);
  const sizes = conditions.map(({ target }, k) => Math.sqrt(point.products[k][k]) + Math.abs(target) || 1);
  // No probabilities have a higher relative entropy than those of one row, and minus the value is a floor under it.
  for (let left = MOST_STEPS + 2 * tilts.length; left > 0 && -point.value <= log(rows) + 1e-9; left--) {
    const [from, { means, value }] = [tilts, point];
    const isFree = conditions.map(({ sign }, k) => from[k] !== 0 || sign * means[k] <= 0);
    if (means.every((mean, k) => !isFree[k] || Math.abs(mean) <= MET * sizes[k])) return -value;
    let step = stepOf(point, sizes, isFree);
    const isBarred = ({ sign }: Condition, k: number): boolean => from[k] === 0 && sign * step[k] < 0;
    for (let k = conditions.findIndex(isBarred); k >= 0; k = conditions.findIndex(isBarred)) {
      isFree[k] = false;
      step = stepOf(point, sizes, isFree);
    }
    const rooms = step.map((change, k) => (conditions[k].sign * change < 0 ? -from[k] / change : Infinity));
    const slope = step.reduce((total, change, k) => total + change * means[k], 0);
    for (let length = Math.min(1, ...rooms); length > 0; length /= 4) {
      tilts = from.map((own, k) => (rooms[k] <= length ? 0 : own + length * step[k]));
      point = evaluate(tilts);
      if (point.value <= value + 1e-4 * length * slope + MET) break;
    }
  }
}
