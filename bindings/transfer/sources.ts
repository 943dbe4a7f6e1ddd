/** Which rows of each source a decision on the target may know. */

import { calendarOf } from "../data/calendar.ts";
import { daysInMonth } from "../data/dates.ts";
import { rowCount, type Span, type Table } from "../data/table.ts";
import { type Market, steadied } from "../decisions/market.ts";

/** How many of a source's rows are known before a row of the target, or with `isClosed` on its day too. */
type Alignment = (row: number, isClosed: boolean) => number;

/** A market with the target's assets, column by column, and a calendar of its own. */
export class Source {
  readonly market: Market;
  readonly knownAt: Alignment;
  readonly #targetRows: number;
  readonly #hasSameDay: boolean;
  /** The rows at which fits without a window start. */
  #origin = { target: 0, source: 0 };

  /** @param hasSameDay - Whether a decision may use the row that is dated on its own last day. */
  constructor(target: Table, market: Market, hasSameDay: boolean) {
    const { table } = market;
    this.market = market;
    // Undated rows are aligned at the last, and simultaneous by definition.
    this.#hasSameDay = hasSameDay || !target.dates;
    this.#targetRows = rowCount(target);
    const isAligned = !target.dates || !table.dates || target.dates === table.dates;
    this.knownAt = isAligned ? alignEnds(rowCount(table) - this.#targetRows) : alignDates(target, table);
  }

  /** Leaves out the rows before a late listing, from fits that start at `target`. */
  startAt(origin: { target: number; source: number }): void {
    this.#origin = origin;
  }

  /** The first of the target's rows by which the source has begun. */
  firstSharedRow(): number {
    let row = 0;
    while (row < this.#targetRows && this.knownAt(row, true) <= this.#origin.source) row++;
    return row;
  }

  /**
   * The rows that go with a window of the target. One that starts with the target leaves the source all of its longer
   * history. Only the last day of a decision itself can be too late to know, and not that of a fold.
   */
  rowsFor({ start, end }: Span, isFold = false): Span {
    return {
      start: start === this.#origin.target ? this.#origin.source : this.knownAt(start, false),
      end: this.knownAt(end - 1, isFold || this.#hasSameDay),
    };
  }
}

const alignEnds =
  (lead: number): Alignment =>
  (row, isClosed) =>
    Math.max(0, row + lead + Number(isClosed));

function alignDates({ dates: ours = [] }: Table, { dates: theirs = [] }: Table): Alignment {
  const { days: targetDays } = calendarOf(ours);
  const { days, frequency } = calendarOf(theirs);
  // A weekly or monthly row may be dated by its first day, so it is surely over only when the next has begun.
  const period = frequency && frequency.name !== "daily" ? Math.round(366 / frequency.periodsPerYear) : 0;
  const lengthOf = (row: number): number =>
    frequency?.name === "monthly" && theirs[row].endsWith("-01")
      ? daysInMonth(Number(theirs[row].slice(0, 4)), Number(theirs[row].slice(5, 7)))
      : period;
  // It is over a period later at the latest, or else blanks in the next row would hold it back.
  const overBy = (row: number): number =>
    period ? Math.min(days[row + 1] ?? Infinity, days[row] + lengthOf(row)) : days[row] + 1;
  const [before, through] = [new Int32Array(targetDays.length), new Int32Array(targetDays.length)];
  for (let row = 0, known = 0; row < targetDays.length; row++) {
    while (known < days.length && overBy(known) <= targetDays[row]) known++;
    before[row] = known;
    through[row] = known + Number(days[known] === targetDays[row]);
  }
  return (row, isClosed) => (row < 0 ? 0 : (isClosed ? through : before)[row]);
}

/** The target, where an asset is eligible only if it also is in every source. */
export function sharedMarket(target: Market, sources: readonly Source[]): Market {
  const width = target.table.assets.length;
  const eligible = steadied((window) =>
    sources.reduce((columns, source) => {
      const own = source.market.eligible(source.rowsFor(window));
      if (own.length === width) return columns;
      const isOwn = new Set(own);
      return columns.filter((column) => isOwn.has(column));
    }, target.eligible(window)),
  );
  return { ...target, eligible };
}
