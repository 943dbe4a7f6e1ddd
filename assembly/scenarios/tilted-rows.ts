import { Doubles } from "../linalg/arrays";
import { exponentiate, logarithm } from "../linalg/elementary";
import { addScaled, dot, fill, largestLane, scale, sum } from "../linalg/vector";

/** Rows that stay in the cache while all series use them. */
const BATCH: i32 = 256;

/**
 * Gives `count` rows the probabilities that grow as exp(Σ tiltₖ·seriesₖ), and returns the logarithm of the mean of that.
 * Each series starts `stride` after the last. `moments` gets a line for each: its mean, and then its mean product with
 * those up to itself. `spare` has room for a series.
 */
export function tiltRows(
  probabilities: Doubles,
  moments: Doubles,
  series: Doubles,
  tilts: Doubles,
  width: i32,
  count: i32,
  stride: i32,
  spare: Doubles,
): f64 {
  let tops = f64x2.splat(-Infinity);
  for (let first = 0; first < count; first += BATCH) {
    const powers = probabilities.from(first);
    const size = min(BATCH, count - first);
    fill(powers, 0, size);
    for (let k = 0; k < width; k++)
      if (tilts[k] !== 0) addScaled(powers, powers, tilts[k], series.from(k * stride + first), size);
    if (size & 1) powers[size] = powers[0];
    for (let t = 0; t < size; t += 2) tops = f64x2.pmax(tops, powers.pair(t));
  }
  const top = largestLane(tops);
  let total = 0.0;
  fill(moments, 0, width * (width + 1));
  for (let first = 0; first < count; first += BATCH) {
    const shares = probabilities.from(first);
    const size = min(BATCH, count - first);
    exponentiate(shares, 1, shares, top, size);
    total += sum(shares, size);
    for (let k = 0; k < width; k++) {
      const own = series.from(k * stride + first);
      const line = moments.from(k * (width + 1));
      for (let t = 0; t < size; t += 2) spare.setPair(t, f64x2.mul(shares.pair(t), own.pair(t)));
      line[0] += dot(shares, own, size);
      for (let l = 0; l <= k; l++) line[l + 1] += dot(spare, series.from(l * stride + first), size);
    }
  }
  scale(probabilities, 1.0 / total, probabilities, count);
  scale(moments, 1.0 / total, moments, width * (width + 1));
  return top + logarithm(total / f64(count));
}
