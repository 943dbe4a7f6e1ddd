/**
 * Which assets a decision may hold, where returns have gaps (NaN). An asset is *live* from its first
 * value until a break, and again from its next value. A fit may use only its history since the last break.
 * What is said of a row depends on no later row.
 */
import { calendarOf, medianSpacing } from "./calendar.ts";
import { isWeekend } from "./dates.ts";
import { CrossfolioError, type Warning } from "./errors.ts";
import { IdleRows } from "./idle-rows.ts";
import { control, phrase, worded } from "./message.ts";
import { rowCount, rowName, type Span, type Table } from "./table.ts";

/** Missing this many daily rows in a row is a break: a delisting or a suspension. */
export const BREAK = 10;
/** In days. Rows this far apart are weekly or coarser, and two of them make a break. */
const COARSE_SPACING = 5;
/** The pace at a row is the median of this many spacings before it, which holidays do not move. */
const PACE_SPACINGS = 5;
/** Nine weekdays without a row, as when closed days were dropped, and the weekend among them. */
const DAYS_IN_BREAK = 12;
/** A few rows without a move are chance, and do not show that a price is stale. */
const LEAST_ROWS_TO_JUDGE = 5;
/** Without a window, fits must keep this share of the rows. */
const LEAST_SHARE_KEPT = 0.1;

export const NO_COLUMNS: readonly number[] = [];

/** Whether the rows up to `row` are weekly or coarser. */
export function isCoarseAt(days: readonly number[], row: number): boolean {
  const end = Math.min(days.length, Math.max(row, PACE_SPACINGS) + 1);
  return medianSpacing(days, Math.max(0, end - PACE_SPACINGS - 1), end) >= COARSE_SPACING;
}

/** How far the lack of a value on each row goes towards a `BREAK`. */
export function breakWeights(table: Table): Uint8Array {
  const weights = new Uint8Array(rowCount(table));
  if (!table.dates) return weights.fill(1);
  const { days } = calendarOf(table.dates);
  return weights.map((_, row) => {
    const spacing = days[row] - days[row - 1];
    if (!isCoarseAt(days, row)) return isWeekend(days[row]) ? 0 : spacing >= DAYS_IN_BREAK ? BREAK : 1;
    const skipsRow = row > 1 && spacing > 1.5 * medianSpacing(days, Math.max(0, row - PACE_SPACINGS), row);
    return skipsRow ? BREAK : BREAK / 2;
  });
}

/** Rows on which an asset is live. Its history starts at `historyStart`. */
interface Life extends Span {
  historyStart: number;
}

/** How the eligible assets changed over a run of decisions. */
export interface Census {
  joined: number;
  left: number;
  neverHeld: number;
}

/** The most returns of 0 that any asset has, or Infinity if some value is not finite. */
function mostZeros({ values, assets: { length: width } }: Table): number {
  const zeros = new Int32Array(width);
  const { length } = values;
  for (let at = 0; at < length; at += 8) {
    if (at + 8 <= length) {
      // Eight values in one test, as their product is 0 or not finite if any of them is.
      const first = values[at] * values[at + 1] * (values[at + 2] * values[at + 3]);
      const size = Math.abs(first * (values[at + 4] * values[at + 5] * (values[at + 6] * values[at + 7])));
      if (size > 0 && size < Infinity) continue;
    }
    for (let own = at; own < Math.min(at + 8, length); own++) {
      if (values[own] === 0) zeros[own % width]++;
      else if (!Number.isFinite(values[own])) return Infinity;
    }
  }
  return zeros.reduce((most, own) => Math.max(most, own), 0);
}

/** A pass or two over a table of returns, after which any window is answered in O(assets). */
export class Liveness {
  /** Whether any value is NaN. */
  readonly hasGaps: boolean;
  readonly #table: Table;
  /** Of any one asset, over all rows, or Infinity if there are gaps. */
  readonly #mostIdle: number;
  /** Made only if there are gaps, or a window is so short that it might be stale. */
  #idle: IdleRows | undefined;
  /** For each asset with a gap. */
  readonly #lives: (Life[] | undefined)[];
  #lastEligible: readonly number[] = [];

  /** @throws CrossfolioError `not-finite` for an infinite value, so that no other pass need look for one. */
  constructor(table: Table, name = "returns") {
    this.#table = table;
    this.#mostIdle = mostZeros(table);
    if (this.#mostIdle === Infinity) this.#idle = new IdleRows(table, name);
    const gaps = this.#idle?.gaps ?? table.assets.map(() => undefined);
    this.hasGaps = gaps.some(Boolean);
    const weights = this.hasGaps ? breakWeights(table) : undefined;
    this.#lives = gaps.map((own) => own && weights && livesBetween(own, weights));
  }

  /** A copy of the returns with 0 for each NaN, or themselves if there is none. */
  filledValues(): Float64Array {
    const { values } = this.#table;
    if (!this.hasGaps) return values;
    const filled = values.slice();
    this.#idle?.zeroGaps(filled);
    return filled;
  }

  isLive(column: number, row: number): boolean {
    return this.historyStart(column, row) < Infinity;
  }

  /** The first row of the unbroken history of an asset at `row`, or Infinity if it is not live there. */
  historyStart(column: number, row: number): number {
    const lives = this.#lives[column];
    if (!lives) return 0;
    // The last life has no end.
    let k = 0;
    while (row >= lives[k].end) k++;
    return row < lives[k].start ? Infinity : lives[k].historyStart;
  }

  /** Whether an asset is live on a window's last row, with a history that covers it. Before any row, the first counts. */
  covers(column: number, { start, end }: Span): boolean {
    return this.historyStart(column, Math.max(0, end - 1)) <= start;
  }

  /**
   * The columns that are live on a window's last row, but have no price to trade at. Ascending.
   * @param lag - The rows until the trade, whose own row must have a price too.
   */
  unpriced({ end }: Span, lag = 0): readonly number[] {
    if (!this.hasGaps || end === 0) return NO_COLUMNS;
    const { values, assets } = this.#table;
    const [seen, traded] = [(end - 1) * assets.length, (end - 1 + lag) * assets.length];
    const columns: number[] = [];
    for (let i = 0; i < assets.length; i++)
      if (Number.isNaN(values[seen + i] + values[traded + i]) && this.isLive(i, end - 1)) columns.push(i);
    return columns;
  }

  /** The rows of an asset's own history before `end`, by which a rule that fits nothing judges it. */
  ownWindow(column: number, end: number): Span {
    return { start: Math.min(end, this.historyStart(column, Math.max(0, end - 1))), end };
  }

  /** Whether it also moves on at least half of the window's rows, as a stale price looks riskless. */
  isEligible(column: number, window: Span): boolean {
    const { start, end } = window;
    if (!this.covers(column, window)) return false;
    if (2 * this.#mostIdle <= end - start) return true;
    this.#idle ??= new IdleRows(this.#table, "returns");
    const idle = this.#idle.upTo(column, end) - this.#idle.upTo(column, start);
    return 2 * idle <= end - start || end - start < LEAST_ROWS_TO_JUDGE;
  }

  /**
   * The columns that a decision on `window` may hold.
   * @returns Ascending, and perhaps empty. The same array as last time, if it holds the same columns.
   */
  eligible(window: Span): readonly number[] {
    const last = this.#lastEligible;
    const areAllSure = 2 * this.#mostIdle <= window.end - window.start;
    if (areAllSure && last.length === this.#lives.length) return last;
    const columns: number[] = [];
    let isSame = true;
    for (let column = 0; column < this.#lives.length; column++) {
      if (!this.isEligible(column, window)) continue;
      isSame &&= last[columns.length] === column;
      columns.push(column);
    }
    if (!isSame || columns.length !== last.length) this.#lastEligible = columns;
    return this.#lastEligible;
  }

  /** Among the assets that are live on the row before `end`. */
  latestHistory(end: number): { start: number; column: number } {
    let latest = { start: 0, column: 0 };
    for (let column = 0; column < this.#lives.length; column++) {
      const start = this.historyStart(column, Math.max(0, end - 1));
      if (start > latest.start && start < Infinity) latest = { start, column };
    }
    return latest;
  }

  /**
   * Where fits without a window start: with the shortest history among the assets that are live at the first decision.
   * @param end - The number of rows that the first decision may use.
   * @throws CrossfolioError `too-short` if under a tenth of them are left.
   */
  commonStart(end: number): { start: number; warnings: Warning[] } {
    const { assets, dates } = this.#table;
    const { start, column: latest } = this.latestHistory(end);
    if (start === 0) return { start, warnings: [] };
    const cause = `the unbroken history of ${assets[latest]} starts ${start < end ? "at" : "after"} ${rowName(dates, Math.min(start, end - 1))}`;
    const fix = phrase`with ${control("window")}, each asset joins once it has that many rows`;
    if (end - start < LEAST_SHARE_KEPT * end) {
      throw new CrossfolioError(
        "too-short",
        phrase`${cause}, which leaves ${end - start} of ${end} rows: ${fix}`,
      );
    }
    const message = phrase`${cause}, so fits start there, without the ${start} rows before, and later listings never join: ${fix}`;
    return { start, warnings: [{ code: "late-start", ...worded(message) }] };
  }
}

function livesBetween(gaps: readonly Span[], weights: Uint8Array): Life[] {
  const isLate = gaps[0].start === 0;
  const first = isLate ? gaps[0].end : 0;
  const lives: Life[] = [{ start: first, end: Infinity, historyStart: first }];
  for (const { start, end } of gaps.slice(isLate ? 1 : 0)) {
    let row = start;
    let missed = weights[row];
    while (missed < BREAK && row + 1 < end) missed += weights[++row];
    if (missed < BREAK) continue;
    lives[lives.length - 1].end = row;
    // The return that ends a break spans all of it, so no fit may take it for one period's.
    lives.push({ start: end, end: Infinity, historyStart: end + 1 });
  }
  return lives;
}

/** @param eligible - For each decision, oldest first, the columns that it may hold. */
export function countChanges(eligible: readonly (readonly number[])[], assets: number): Census {
  const [joined, left] = [new Set<number>(), new Set<number>()];
  /** For each asset, the latest change of the eligible ones that it was among. */
  const lastSeen = new Int32Array(assets).fill(-1);
  let change = 0;
  eligible.forEach((columns, decision) => {
    const before = eligible[decision - 1] ?? [];
    if (columns === before) return;
    for (const column of columns) {
      if (decision > 0 && lastSeen[column] !== change) joined.add(column);
      lastSeen[column] = change + 1;
    }
    change++;
    for (const column of before) if (lastSeen[column] !== change) left.add(column);
  });
  return { joined: joined.size, left: left.size, neverHeld: lastSeen.filter((seen) => seen < 0).length };
}
