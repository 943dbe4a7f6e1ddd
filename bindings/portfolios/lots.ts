/** The share counts that one order can lead to. */

/** Keeps 0.3 · 100 / 10 from being 2.999… shares. */
export const ROUNDING = 1e-12;

/** Drops the noise that sums of decimal fractions leave, as in 10.5 - 10.4. `size` is that of their terms. */
export function tidy(count: number, size: number): number {
  if (Number.isInteger(count)) return count + 0;
  return Number(count.toFixed(Math.max(0, 14 - String(Math.trunc(size)).length))) + 0;
}

/** A position may stay as it is, close, or move to `origin` plus some lots by a trade that is not too small. */
export interface Lots {
  held: number;
  lot: number;
  origin: number;
  /** The smallest trade, in shares. */
  least: number;
}

function onGrid({ lot, origin }: Lots, count: number, side: number): number {
  const size = Math.abs(count) + Math.abs(origin);
  const lots = side * Math.ceil((side * (count - origin) - ROUNDING * size) / lot);
  return tidy(origin + lots * lot, size);
}

/** The allowed count nearest to `count`: at or below it if `side` is -1, and at or above it if 1. */
export function snap(lots: Lots, count: number, side: -1 | 1): number {
  const { held, least } = lots;
  const isBeyond = (value: number, from: number): boolean => side * (value - from) >= 0;
  let nearest = onGrid(lots, count, side);
  const isSmall = Math.abs(nearest - held) < least * (1 - ROUNDING);
  if (isBeyond(held, count) && (isSmall || isBeyond(nearest, held))) nearest = held;
  else if (isSmall && nearest !== held) nearest = onGrid(lots, held + side * least, side);
  return isBeyond(0, count) && isBeyond(nearest, 0) ? 0 : nearest;
}

/** The next allowed count after `count`. */
export const next = (lots: Lots, count: number, side: -1 | 1): number =>
  snap(
    lots,
    count + side * Math.max(1e-6 * lots.lot, 4 * ROUNDING * (Math.abs(count) + Math.abs(lots.origin))),
    side,
  );
