/** Returns as strategies see them: without gaps, and with the knowledge of which assets can be held when. */
import { type Liveness, NO_COLUMNS } from "../data/liveness.ts";
import { type Span, selectColumns, sliceRows, type Table } from "../data/table.ts";

export interface Market {
  /** A missing return is no trade, and stands here as 0. */
  table: Table;
  /** As in `Decision`. */
  eligible(window: Span): readonly number[];
  /** Whether an asset is live, with an unbroken history, over all of `window`. Its price may yet be stale. */
  covers(column: number, window: Span): boolean;
  /** The live columns that a decision on `window` cannot trade, for want of a price. Ascending. */
  unpriced(window: Span): readonly number[];
  /** Where a universe or a lack of forecasts rules some assets out: whether it leaves this one in. */
  admits?(column: number, window: Span): boolean;
  /** The columns that would be eligible but for that. */
  excluded?(window: Span): readonly number[];
}

export const allPriced: Market["unpriced"] = () => NO_COLUMNS;

/** The market in which every asset can always be held and traded. */
export function alwaysEligible(table: Table): Market {
  const all = [...table.assets.keys()];
  return { table, eligible: () => all, covers: () => true, unpriced: allPriced };
}

/**
 * The market in which only some assets may be held. Their history from before they were admitted counts.
 * @param marksAt - Gives a number for each column, which `admits` it or not.
 */
export function restricted(
  market: Market,
  marksAt: (window: Span) => Float64Array,
  admits: (mark: number) => boolean,
): Market {
  const among = (window: Span, isAdmitted: boolean): number[] => {
    const marks = marksAt(window);
    return market.eligible(window).filter((column) => admits(marks[column]) === isAdmitted);
  };
  return {
    ...market,
    eligible: steadied((window) => among(window, true)),
    covers: (column, window) => market.covers(column, window) && admits(marksAt(window)[column]),
    admits: (column, window) => (market.admits?.(column, window) ?? true) && admits(marksAt(window)[column]),
    excluded: (window) => [...(market.excluded?.(window) ?? []), ...among(window, false)],
  };
}

/** In place. */
export function zeroGaps(values: Float64Array): Float64Array {
  for (let at = 0; at < values.length; at++) if (Number.isNaN(values[at])) values[at] = 0;
  return values;
}

/** @param lag - Rows between the last that a decision sees and its trades. */
export function marketOf(table: Table, liveness: Liveness, lag = 0): Market {
  const values = liveness.filledValues();
  // Names that cannot change are indexed once, for the terms of all decisions.
  const assets = Object.freeze(table.assets.slice());
  return {
    table: { ...table, values, assets },
    eligible: (window) => liveness.eligible(window),
    covers: (column, window) => liveness.covers(column, window),
    unpriced: (window) => liveness.unpriced(window, lag),
  };
}

/** The market of a rule that fits nothing: an asset needs no history, and is eligible from its first return on. */
export function withoutWindow(market: Market, liveness: Liveness): Market {
  if (!liveness.hasGaps) return market;
  const all = [...market.table.assets.keys()];
  return {
    ...market,
    eligible: steadied(({ end }) => all.filter((i) => liveness.isEligible(i, liveness.ownWindow(i, end)))),
    covers: (column, { end }) => liveness.covers(column, { start: end, end }),
  };
}

export const isSameList = (first: readonly number[], second: readonly number[]): boolean =>
  first === second || (first.length === second.length && first.every((column, at) => column === second[at]));

/** Makes `eligible` give the same array for as long as it holds the same columns. */
export function steadied(eligible: Market["eligible"]): Market["eligible"] {
  let last: readonly number[] = [];
  return (window) => {
    const columns = eligible(window);
    if (!isSameList(columns, last)) last = columns;
    return last;
  };
}

/** Some rows and columns of a table. It shares the table's values if it has all of its columns. */
export function excerptOf(table: Table, { start, end }: Span, columns: readonly number[]): Table {
  const rows = sliceRows(table, start, end);
  return columns.length === table.assets.length ? rows : selectColumns(rows, columns);
}

/** Puts values for some columns in their places among all, and 0 elsewhere. */
export function widen(
  values: ArrayLike<number>,
  columns: readonly number[],
  out: Float64Array,
): Float64Array {
  out.fill(0);
  for (let i = 0; i < columns.length; i++) out[columns[i]] = values[i];
  return out;
}
