/** The trades that lot sizes and the least trade allow in one asset. */
import { entryOf, type Range } from "../problem/problem.ts";
import type { Variable } from "../wasm/orders.ts";
import type { OrderProblem } from "./types.ts";

/** Keeps 0.3 · 100 / 10 from being 2.999… shares. */
export const ROUNDING = 1e-12;

/** Drops the noise that sums of decimal fractions leave, as in 10.5 - 10.4. `size` is that of their terms. */
export function tidy(count: number, size: number): number {
  if (Number.isInteger(count)) return count + 0;
  let scale = 1e13;
  for (let limit = 10; limit <= size && scale > 1; limit *= 10) scale /= 10;
  return Math.round(count * scale) / scale + 0;
}

/** One asset's trades as values of a variable: in lots, so that those which are allowed are whole, or else in shares. */
export class Grid {
  readonly isWhole: boolean;
  /** The shares in one unit. */
  readonly lot: number;
  /** The values that trade nothing, and that close the position. */
  readonly anchor: number;
  readonly closing: number;
  readonly #held: number;
  /** The shares traded at a value of 0. */
  readonly #origin: number;

  constructor({ held, lotSize, roundsPositions }: OrderProblem, column: number) {
    const lot = entryOf(lotSize, column);
    this.isWhole = lot > 0;
    this.lot = lot || 1;
    this.#held = held[column];
    this.#origin = roundsPositions ? -held[column] : 0;
    this.anchor = this.valueOf(0);
    this.closing = this.valueOf(-held[column]);
  }

  valueOf(trade: number): number {
    const value = (trade - this.#origin) / this.lot;
    const whole = Math.round(value);
    return (this.isWhole && Math.abs(value - whole) <= ROUNDING * Math.abs(value) ? whole : value) + 0;
  }

  tradeAt(value: number): number {
    if (value === this.anchor) return 0;
    return value === this.closing ? -this.#held : this.#origin + value * this.lot;
  }

  /** The same, as an order states it. */
  tidyTradeAt(value: number): number {
    const trade = this.tradeAt(value);
    return this.isWhole && value !== this.closing
      ? tidy(trade, Math.abs(trade) + Math.abs(this.#origin))
      : trade;
  }

  /** The nearest multiple of the lot at or above a value if `side` is 1, and at or below it if -1. */
  snap(value: number, side: -1 | 1): number {
    return this.isWhole ? side * Math.ceil(side * value - ROUNDING * Math.abs(value)) + 0 : value;
  }
}

/** What one asset may do, all in shares. */
export interface Freedom {
  trades: Range;
  /** The least size of a trade that does not close the position, and of a position that is not 0. */
  leastTrade: number;
  leastPosition: number;
  /** Trades at which a cost or a limit changes its slope, besides none and the closing one. */
  kinks: number[];
  /** A difference of shares that is only rounding. */
  noise: number;
}

const ascending = (a: number, b: number): number => a - b;

/** The ends of the segments that a variable can take, between which nothing has a kink. There may be none. */
export function segmentsOf(grid: Grid, freedom: Freedom): Variable["ends"] {
  const { anchor, closing, lot, isWhole } = grid;
  const noise = freedom.noise / lot;
  const settle = (value: number): number =>
    Math.abs(value - anchor) <= noise ? anchor : Math.abs(value - closing) <= noise ? closing : value;
  const low = settle(grid.valueOf(freedom.trades.min));
  const high = settle(grid.valueOf(freedom.trades.max));
  // No trade and the closing one may lie off the grid, and each has a hole about it if it stands apart.
  const radiusOf = (least: number, centre: number): number =>
    Math.max(least / lot, isWhole && !Number.isInteger(centre) ? 4 * noise : 0);
  const [near, small] = [radiusOf(freedom.leastTrade, anchor), radiusOf(freedom.leastPosition, closing)];
  const isInHole = (value: number): boolean =>
    Math.abs(value - anchor) < near || Math.abs(value - closing) < small;
  const isAlone = (value: number): boolean =>
    value === closing ||
    (value === anchor && Math.abs(anchor - closing) * lot >= freedom.leastPosition * (1 - ROUNDING));

  const breaks = [low, high, anchor, closing];
  if (near > 0) breaks.push(anchor - near, anchor + near);
  if (small > 0) breaks.push(closing - small, closing + small);
  for (const kink of freedom.kinks) breaks.push(settle(grid.valueOf(kink)));
  breaks.sort(ascending);

  const ends: number[] = [];
  /** Whether the next segment goes on from the last, with no hole between them. */
  let isJoined = false;
  const add = (from: number, to: number): void => {
    const last = ends.length > 0 ? ends[ends.length - 1] : -Infinity;
    if (from > to || to <= last) return;
    // A kink between two whole values leaves a segment from one to the other.
    if (isJoined && last < from) add(last, from);
    if (from <= last && ends[ends.length - 2] === last) ends[ends.length - 1] = to;
    else if (from < to || !isJoined) ends.push(Math.max(from, last), to);
    isJoined = true;
  };
  for (let k = 0; k < breaks.length; k++) {
    const [from, to] = [breaks[k], breaks[k + 1]];
    if (from < low || from > high || from === to) continue;
    const isOpen = from < high && !isInHole((from + to) / 2);
    if (isAlone(from) || (!isWhole && !isInHole(from))) add(from, from);
    if (isOpen) add(grid.snap(from, 1), grid.snap(to, -1));
    else {
      if (!isInHole(from) && grid.snap(from, 1) === from) add(from, from);
      isJoined = false;
    }
  }
  return ends;
}

/** The next trade up or down that `lotSize` and `minTrade` allow. Where any fraction will do, a step is one share. */
export function nextTrade(order: OrderProblem, column: number, trade: number, side: -1 | 1): number {
  const grid = new Grid(order, column);
  const { anchor, closing, lot } = grid;
  const least = order.minTrade / order.prices[column] / lot;
  const from = grid.valueOf(trade);
  let next = grid.isWhole ? side * Math.floor(side * from) + side : from + side * Math.max(1, least);
  if (next !== anchor && Math.abs(next - anchor) < least * (1 - ROUNDING))
    next = grid.snap(anchor + side * least, side);
  for (const stop of [anchor, closing]) if (side * (stop - from) > 0 && side * (next - stop) > 0) next = stop;
  return grid.tidyTradeAt(next);
}
