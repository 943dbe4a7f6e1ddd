/**
 * The tangent of a Lagrangian at an answer, which is a sum of one broken line for each asset. Whatever its prices,
 * the most that the lines can gain within the bounds is at least what any portfolio within the limits can gain
 * (weak duality).
 */
import { leastSquares, vector } from "./algebra.ts";

/** Σ slopesᵢ·wᵢ - Σ ratesᵢ·|wᵢ - atᵢ| */
export interface Tangent {
  slopes: Float64Array;
  kinks?: { at: Float64Array; rates: Float64Array };
  /** How much of each slope may be rounding, and gains nothing. Where it is negative, rounding may hide a gain. */
  rounding: Float64Array;
}

/** The objective or a limit, times its price. */
export interface Part extends Tangent {
  price: number;
  /**
   * What a unit of price adds to the bound, below 0 and above: the room that is left in a limit. It is infinite
   * where the price may not go. The objective has none, as its price is not free.
   */
  room?: { below: number; above: number };
}

/** The answer, and the interval of each weight. */
export interface Box {
  weights: Float64Array;
  low: Float64Array;
  high: Float64Array;
}

/** A slope under this share of its terms is their rounding, as between near twins. */
export const ROUNDING = 1e-12;
const BISECTIONS = 200;
/** Each correction takes in the assets that the last one set moving. */
const CORRECTIONS = 4;
/** A weight this near to a bound or a kink is at it. */
const NEAR = 1e-12;

/** slope · x - Σ rate · |x - kink| */
interface Line {
  slope: number;
  kinks: { at: number; rate: number }[];
}

function roundingOf(parts: readonly Part[], i: number): number {
  let total = 0;
  for (const { price, rounding } of parts) total += Math.abs(price) * rounding[i];
  return total;
}

function lineOf(parts: readonly Part[], weight: number, i: number): Line {
  const line = { slope: 0, kinks: [{ at: weight, rate: roundingOf(parts, i) }] };
  for (const { price, slopes, kinks } of parts) {
    line.slope += price * slopes[i];
    if (kinks && price !== 0) line.kinks.push({ at: kinks.at[i], rate: price * kinks.rates[i] });
  }
  return line;
}

/** A change of one weight, to a point where its line ends or breaks, and what its kinks then cost. */
interface Move {
  step: number;
  cost: number;
}

function movesOf({ kinks }: Line, from: number, low: number, high: number): Move[] {
  return [low, high, ...kinks.map(({ at }) => Math.min(Math.max(at, low), high))].map((to) => {
    let cost = 0;
    for (const { at, rate } of kinks) cost += rate * (Math.abs(to - at) - Math.abs(from - at));
    return { step: to - from, cost };
  });
}

/** The most that the lines can gain when each unit of weight costs `price`, and the weight that it takes. */
function bestMoves(
  lines: readonly Line[],
  moves: readonly Move[][],
  price: number,
): { gain: number; moved: number } {
  const total = { gain: 0, moved: 0 };
  for (let i = 0; i < lines.length; i++) {
    let most = 0;
    let moved = 0;
    for (const { step, cost } of moves[i]) {
      const gain = (lines[i].slope - price) * step - cost;
      if (gain <= most) continue;
      most = gain;
      moved = step;
    }
    total.gain += Number.isFinite(lines[i].slope) ? most : Number.NaN;
    total.moved += moved;
  }
  return total;
}

/** The least gain over all prices of a unit of weight, and that price. */
function leastOverPrices(lines: readonly Line[], moves: readonly Move[][]): { gain: number; price: number } {
  let above = lines.reduce(
    (most, { slope, kinks }) =>
      Math.max(
        most,
        kinks.reduce((total, { rate }) => total + Math.abs(rate), Math.abs(slope)),
      ),
    0,
  );
  let below = -above;
  let least = { gain: Infinity, price: 0 };
  for (let step = 0; step < BISECTIONS; step++) {
    const price = (below + above) / 2;
    const { gain, moved } = bestMoves(lines, moves, price);
    if (gain < least.gain) least = { gain, price };
    if (moved === 0 || price === below || price === above) break;
    if (moved > 0) below = price;
    else above = price;
  }
  return least;
}

const worthOfRoom = ({ price, room }: Part): number =>
  room && price !== 0 ? Math.abs(price) * (price > 0 ? room.above : room.below) : 0;

function linesOf(parts: readonly Part[], { weights, low, high }: Box): [Line[], Move[][]] {
  const lines = Array.from(weights, (weight, i) => lineOf(parts, weight, i));
  return [lines, lines.map((line, i) => movesOf(line, weights[i], low[i], high[i]))];
}

/** The price of a fixed budget that gives the least bound beside these parts. */
export const budgetPrice = (parts: readonly Part[], box: Box): number =>
  leastOverPrices(...linesOf(parts, box)).price;

/** The most that any portfolio within the limits can gain. */
export function boundOf(parts: readonly Part[], box: Box): number {
  const unused = parts.reduce((total, part) => total + worthOfRoom(part), 0);
  const bound = Math.max(0, unused) + bestMoves(...linesOf(parts, box), 0).gain;
  return Number.isNaN(bound) ? Infinity : bound;
}

/** The slope of asset i just above its weight (`side` 1) or just below it (-1). */
function slopeBeside({ slopes, kinks }: Tangent, weight: number, i: number, side: number): number {
  if (!kinks) return slopes[i];
  return slopes[i] - kinks.rates[i] * Math.sign(weight + side * NEAR - kinks.at[i]);
}

const totalSlope = (parts: readonly Part[], weight: number, i: number, side: number): number =>
  parts.reduce((total, part) => total + part.price * slopeBeside(part, weight, i, side), 0);

/** The side on which an asset's slope should be 0: either, if it rests at no bound or kink, or else one that gains. */
function sideToLevel(parts: readonly Part[], { weights, low, high }: Box, i: number): number | undefined {
  const [up, down] = [1, -1].map((side) => totalSlope(parts, weights[i], i, side));
  const [canRise, canFall] = [weights[i] + NEAR < high[i], weights[i] - NEAR > low[i]];
  const rounding = roundingOf(parts, i);
  if (canRise && (up > rounding || (canFall && up === down))) return 1;
  return canFall && down < -rounding ? -1 : undefined;
}

/** The prices that best level the slopes of these assets, each counted in its own rounding. */
function corrected(
  parts: readonly Part[],
  weights: Float64Array,
  sides: Map<number, number>,
  negligible: number,
): Part[] {
  const assets = [...sides];
  const units = assets.map(([i]) => Math.abs(roundingOf(parts, i)) + negligible);
  const columnOf = (own: readonly Part[]): Float64Array =>
    vector(assets.length, (k) => totalSlope(own, weights[assets[k][0]], ...assets[k]) / units[k]);
  const columns = parts.map((part) => columnOf([{ ...part, price: part.room ? 1 : 0 }]));
  const changes = leastSquares(columns, columnOf(parts));
  return parts.map((part, k) => {
    const moved = { ...part, price: part.price - changes[k] };
    return worthOfRoom(moved) < Infinity ? moved : { ...part, price: 0 };
  });
}

/**
 * The least bound from prices near those given. Where a risk is a small share of its terms, as between near twins,
 * its variance keeps few digits, and so do the prices that come from it.
 * @param doubt - The most that this can explain of a slope. Prices that are further off stay wrong.
 * @param negligible - A slope too small to matter.
 */
export function correctedBound(given: readonly Part[], box: Box, doubt: number, negligible: number): number {
  const sides = new Map<number, number>();
  let [parts, least] = [given, Infinity];
  for (let step = 0; step < CORRECTIONS; step++) {
    for (let i = 0; i < box.weights.length; i++) {
      const side = sideToLevel(parts, box, i);
      if (side) sides.set(i, side);
    }
    parts = corrected(parts, box.weights, sides, negligible);
    const isNear = box.weights.every(
      (weight, i) => Math.abs(totalSlope(parts, weight, i, 1) - totalSlope(given, weight, i, 1)) <= doubt,
    );
    if (isNear) least = Math.min(least, boundOf(parts, box));
  }
  return least;
}
