/** Walks down a table with gaps, to find each asset's unbroken listings and the days on which the market was open. */
import { calendarOf } from "../data/calendar.ts";
import { isWeekend } from "../data/dates.ts";
import { BREAK, breakWeights, isCoarseAt } from "../data/liveness.ts";
import { rowCount, type Span, type Table } from "../data/table.ts";

/** From a value to the last one before a break, or before the end of the table. */
export interface Listing extends Span {
  /** Its rows, and those of them without a value. Weekends count for neither. */
  rows: number;
  absences: number;
  isBroken: boolean;
}

export interface Coverage {
  /** The rows on which over half of the live assets have a value, or at a weekend all of them. */
  openRows: number[];
  /** Of each asset that has a gap. */
  listings: Listing[][];
}

/** No market stays closed for more days over a holiday and a weekend. */
const LONG_WEEKEND = 4;

/** @param gappy - The columns that have a gap. */
export function findListings(table: Table, gappy: readonly number[]): Coverage {
  const { values, assets } = table;
  const weights = breakWeights(table);
  const listings = assets.map((): Listing[] => []);
  const current = gappy.map((): Listing | undefined => undefined);
  // Since each asset's last value: the way gone towards a break, and the rows that count.
  const missed = new Int32Array(gappy.length);
  const absences = new Int32Array(gappy.length);
  const present = new Int32Array(rowCount(table)).fill(assets.length - gappy.length);
  const absent = new Int32Array(present.length);
  for (let row = 0; row < present.length; row++) {
    const counts = weights[row] > 0 ? 1 : 0;
    for (let at = 0; at < gappy.length; at++) {
      let listing = current[at];
      if (!Number.isNaN(values[row * assets.length + gappy[at]])) {
        if (!listing) {
          listing = current[at] = { start: row, end: row, rows: 0, absences: 0, isBroken: false };
          listings[gappy[at]].push(listing);
          absences[at] = 0;
        }
        listing.end = row + 1;
        listing.rows += absences[at] + counts;
        listing.absences += absences[at];
        missed[at] = absences[at] = 0;
        present[row]++;
      } else if (listing) {
        missed[at] += weights[row];
        absences[at] += counts;
        listing.isBroken = missed[at] >= BREAK;
        if (listing.isBroken) current[at] = undefined;
        else absent[row]++;
      }
    }
  }
  const isOpen = (row: number, lacking: number): boolean =>
    weights[row] === 0 ? lacking === 0 : present[row] > lacking;
  const first = firstOpenRow(table, present);
  return {
    openRows: [...present.keys()].filter((row) => row >= first && isOpen(row, absent[row])),
    listings,
  };
}

/** A daily table may start on a weekend or a holiday, when only a coin trades and no stock is yet known to be live. */
function firstOpenRow({ dates }: Table, present: Int32Array): number {
  if (!dates || dates.length <= BREAK) return 0;
  const { days } = calendarOf(dates);
  if (isCoarseAt(days, 0)) return 0;
  const opening = present.filter((_, row) => days[row] - days[0] <= LONG_WEEKEND);
  const most = Math.max(...opening);
  return opening.findIndex((count, row) => (isWeekend(days[row]) ? count === most : 2 * count >= most));
}
