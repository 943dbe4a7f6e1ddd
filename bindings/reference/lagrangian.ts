/**
 * The tangent of a Lagrangian at an answer, which is a sum of one concave curve for each asset. Whatever its prices,
 * the most that the curves can gain within the bounds is at least what any portfolio within the limits can gain
 * (weak duality).
 */
import { type Column, entryOf } from "../problem/problem.ts";
import { leastSquares, vector } from "./algebra.ts";

/** Σ ratesᵢ·|wᵢ - atᵢ|, or a power of those distances. */
export interface Distances {
  at: Column;
  rates: Column;
}

/** Σ slopesᵢ·wᵢ, less each of `kinks`, and less `impact` to the power 1.5. */
export interface Tangent {
  slopes: Float64Array;
  kinks?: readonly Distances[];
  /** It is kept whole, as near a trade of 0 its slope has only half the digits. All parts have the same `at`. */
  impact?: Distances;
  /** How much of each slope may be rounding, and gains nothing. Where it is negative, rounding may hide a gain. */
  rounding: Float64Array;
  /** How far an error in the price may move a slope, for each unit of the price. */
  doubt?: number;
}

/** The objective or a limit, times its price. */
export interface Part extends Tangent {
  price: number;
  /**
   * What a unit of price adds to the bound, below 0 and above: the room that is left in a limit. It is infinite
   * where the price may not go. The objective has none.
   */
  room?: { below: number; above: number };
  /** For a limit that may be passed: what a unit of excess costs, which the price cannot exceed. */
  most?: number;
  /** What the part adds to the bound at any price. */
  worth?: number;
  /** Whether it limits the net mean. */
  isMean?: boolean;
  /** Whether other parts rest on this price, so that no correction may move it. */
  isFixed?: boolean;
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

/** slope · x - Σ rate · |x - kink| - impact.rate · |x - impact.at|^1.5 */
interface Curve {
  slope: number;
  kinks: { at: number; rate: number }[];
  impact: { at: number; rate: number };
  /** The answer's weight, and the points where the curve ends or breaks, in ascending order. */
  from: number;
  breaks: number[];
}

function roundingOf(parts: readonly Part[], i: number): number {
  let total = 0;
  for (const { price, rounding } of parts) total += Math.abs(price) * rounding[i];
  return total;
}

function curveOf(parts: readonly Part[], { weights, low, high }: Box, i: number): Curve {
  const from = weights[i];
  const kinks = [{ at: from, rate: roundingOf(parts, i) }];
  const impact = { at: from, rate: 0 };
  let slope = 0;
  for (const { price, ...own } of parts) {
    slope += price * own.slopes[i];
    if (price === 0) continue;
    for (const { at, rates } of own.kinks ?? [])
      kinks.push({ at: entryOf(at, i), rate: price * entryOf(rates, i) });
    if (!own.impact) continue;
    impact.at = entryOf(own.impact.at, i);
    impact.rate += price * entryOf(own.impact.rates, i);
  }
  const inner = kinks.map(({ at }) => Math.min(Math.max(at, low[i]), high[i]));
  return { slope, kinks, impact, from, breaks: [low[i], high[i], ...inner].sort((a, b) => a - b) };
}

const power = (distance: number): number => Math.abs(distance) * Math.sqrt(Math.abs(distance));

/** What a curve gains by a move to `to`, when each unit of weight costs `price`. */
function gainAt({ slope, kinks, impact, from }: Curve, price: number, to: number): number {
  let cost = impact.rate * (power(to - impact.at) - power(from - impact.at));
  for (const { at, rate } of kinks) cost += rate * (Math.abs(to - at) - Math.abs(from - at));
  return (slope - price) * (to - from) - cost;
}

/** The points where a curve may peak: its breaks, and between each two the one where impact levels it. */
function peaksOf({ slope, kinks, impact, breaks }: Curve, price: number): number[] {
  if (impact.rate === 0) return breaks;
  const levelled = breaks.slice(1).map((end, k) => {
    const pull = kinks.reduce((rest, { at, rate }) => rest - (at < end ? rate : -rate), slope - price);
    const peak = impact.at + Math.sign(pull) * (pull / (1.5 * impact.rate)) ** 2;
    return Math.min(Math.max(peak, breaks[k]), end);
  });
  return [...breaks, ...levelled];
}

/** The most that the curves can gain when each unit of weight costs `price`, and the weight that it takes. */
function bestMoves(curves: readonly Curve[], price: number): { gain: number; moved: number } {
  const total = { gain: 0, moved: 0 };
  for (const curve of curves) {
    let most = 0;
    let moved = 0;
    for (const to of peaksOf(curve, price)) {
      const gain = gainAt(curve, price, to);
      if (gain <= most) continue;
      most = gain;
      moved = to - curve.from;
    }
    total.gain += Number.isFinite(curve.slope) ? most : Number.NaN;
    total.moved += moved;
  }
  return total;
}

/** No slope of a curve is steeper than this. */
const steepest = ({ slope, kinks, impact, from }: Curve): number =>
  kinks.reduce(
    (total, { rate }) => total + Math.abs(rate),
    Math.abs(slope) + 1.5 * impact.rate * Math.sqrt(Math.abs(from - impact.at)),
  );

const curvesOf = (parts: readonly Part[], box: Box): Curve[] =>
  Array.from(box.weights, (_, i) => curveOf(parts, box, i));

/** The price on the sum of the weights that gives the least bound beside these parts. */
export function budgetPrice(parts: readonly Part[], box: Box): number {
  const curves = curvesOf(parts, box);
  let above = curves.reduce((most, curve) => Math.max(most, steepest(curve)), 0);
  let below = -above;
  let least = { gain: Infinity, price: 0 };
  for (let step = 0; step < BISECTIONS; step++) {
    const price = (below + above) / 2;
    const { gain, moved } = bestMoves(curves, price);
    if (gain < least.gain) least = { gain, price };
    if (moved === 0 || price === below || price === above) break;
    if (moved > 0) below = price;
    else above = price;
  }
  return least.price;
}

/** The part at the price nearest to this one that it may have. */
export const priced = (part: Omit<Part, "price">, price: number): Part => {
  const { most = Infinity } = part;
  return { ...part, price: Math.min(Math.max(price, -most), most) };
};

const worthOfRoom = ({ price, room }: Part): number =>
  room && price !== 0 ? Math.abs(price) * (price > 0 ? room.above : room.below) : 0;

/** The most that any portfolio within the limits can gain. */
export function boundOf(parts: readonly Part[], box: Box): number {
  const unused = parts.reduce((total, part) => total + worthOfRoom(part) + (part.worth ?? 0), 0);
  const bound = Math.max(0, unused) + bestMoves(curvesOf(parts, box), 0).gain;
  return Number.isNaN(bound) ? Infinity : bound;
}

/** The slope of asset i just above its weight (`side` 1) or just below it (-1). */
function slopeBeside(
  { slopes, kinks = [], impact }: Tangent,
  weight: number,
  i: number,
  side: number,
): number {
  let slope = slopes[i];
  for (const { at, rates } of kinks)
    slope -= entryOf(rates, i) * Math.sign(weight + side * NEAR - entryOf(at, i));
  if (!impact) return slope;
  const trade = weight - entryOf(impact.at, i);
  return slope - 1.5 * entryOf(impact.rates, i) * Math.sign(trade) * Math.sqrt(Math.abs(trade));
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

/** A bound that proves the answer, and a slope too small to add to it. */
export interface Enough {
  bound: number;
  slope: number;
}

/**
 * The prices that best level the slopes of these assets, each counted in its own rounding. A price that adds to the
 * bound as it changes is held back by that.
 */
function corrected(
  parts: readonly Part[],
  weights: Float64Array,
  sides: Map<number, number>,
  enough: Enough,
): Part[] {
  const assets = [...sides];
  const units = assets.map(([i]) => Math.abs(roundingOf(parts, i)) + enough.slope);
  const columnOf = (own: readonly Part[]): Float64Array =>
    vector(assets.length + parts.length, (k) =>
      k < assets.length ? totalSlope(own, weights[assets[k][0]], ...assets[k]) / units[k] : 0,
    );
  const columns = parts.map(({ room, ...part }, k) => {
    const column = columnOf([{ ...part, price: room && !part.isFixed ? 1 : 0 }]);
    if (room && !part.isFixed) column[assets.length + k] = Math.min(room.below, room.above) / enough.bound;
    return column;
  });
  const changes = leastSquares(columns, columnOf(parts));
  const moved = parts.map((part, k) => priced(part, part.price - changes[k]));
  const barred = moved.findIndex((part) => !part.isFixed && worthOfRoom(part) === Infinity);
  if (barred < 0) return moved;
  // The other changes counted on that one, so they are found again without it.
  const rest = parts.map((part, k) => (k === barred ? { ...part, price: 0, isFixed: true } : part));
  return corrected(rest, weights, sides, enough);
}

/**
 * The least bound from prices near those given. Where a risk is a small share of its terms, as between near twins,
 * its variance keeps few digits, and so do the prices that come from it.
 * @param doubt - The most that this can explain of a slope. Prices that are further off stay wrong.
 */
export function correctedBound(given: readonly Part[], box: Box, doubt: number, enough: Enough): number {
  const sides = new Map<number, number>();
  let [parts, least] = [given, Infinity];
  for (let step = 0; step < CORRECTIONS; step++) {
    for (let i = 0; i < box.weights.length; i++) {
      const side = sideToLevel(parts, box, i);
      if (side) sides.set(i, side);
    }
    parts = corrected(parts, box.weights, sides, enough);
    const isNear = box.weights.every(
      (weight, i) => Math.abs(totalSlope(parts, weight, i, 1) - totalSlope(given, weight, i, 1)) <= doubt,
    );
    if (isNear) least = Math.min(least, boundOf(parts, box));
  }
  return least;
}
