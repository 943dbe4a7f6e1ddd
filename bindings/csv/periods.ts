/** Makes a table's rows whole periods of one length. */
import { calendarOf, medianSpacing } from "../data/calendar.ts";
import { weekOfDay } from "../data/dates.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { monthsOf } from "../data/months.ts";
import { type Span, sliceRows, type Table } from "../data/table.ts";
import type { Period } from "./types.ts";

/** A period shorter than this share of the usual one was cut off. */
const LEAST_WHOLE = 0.75;
/** More short rows than these at one end are another frequency. */
const MOST_PARTIAL_ROWS = 2;
/** In days: rows further apart than this are coarser than the period. */
const LONGEST_SPACING = { weekly: 10, monthly: 45 };

/** Chains two returns, of which the first may be missing. */
export const compound = (first: number, second: number): number =>
  Number.isNaN(first) ? second : first + second + first * second;

function weeksOf(days: readonly number[]): Span[] {
  const starts = [...days.keys()].filter(
    (row) => row === 0 || weekOfDay(days[row]) !== weekOfDay(days[row - 1]),
  );
  return starts.map((start, week) => ({ start, end: starts[week + 1] ?? days.length }));
}

/** One row for each week or month, dated at its last row: each asset's last price there, or its compounded return. */
export function resample(table: Table, period: Period, isPrices: boolean): Table {
  const { values, assets, dates } = table;
  const option = control("frequency", period);
  if (!dates)
    throw new CrossfolioError("date", phrase`the rows have no dates to resample by: leave out ${option}`);
  const { days, frequency } = calendarOf(dates);
  if (medianSpacing(days) > LONGEST_SPACING[period]) {
    throw new CrossfolioError(
      "frequency",
      phrase`the rows are ${frequency?.name ?? ""}, and ${option} cannot make them finer`,
    );
  }
  const spans = period === "weekly" ? weeksOf(days) : monthsOf(dates.length, dates);
  const [first, second] = spans.map(({ start, end }) => end - start);
  // Returns that start within a period do not add up to that period's, and its date would not show it.
  if (!isPrices && first < LEAST_WHOLE * second) spans.shift();
  const width = assets.length;
  const resampled = new Float64Array(spans.length * width).fill(Number.NaN);
  spans.forEach(({ start, end }, row) => {
    for (let from = start * width; from < end * width; from++) {
      if (Number.isNaN(values[from])) continue;
      const to = row * width + (from % width);
      resampled[to] = isPrices ? values[from] : compound(resampled[to], values[from]);
    }
  });
  return { values: resampled, assets, dates: spans.map(({ end }) => dates[end - 1]) };
}

/** Leaves out rows at either end of weekly or coarser data that close only part of a period. */
export function trimPartial(table: Table, isPrices: boolean): { table: Table; warnings: Warning[] } {
  const { dates } = table;
  const whole = { table, warnings: [] };
  if (!dates || dates.length < 4) return whole;
  const { days, frequency } = calendarOf(dates);
  const usual = medianSpacing(days);
  if (usual < 7) return whole;
  const isEarlyInMonth = (row: number): boolean =>
    frequency?.name === "monthly" && Number(dates[row]?.slice(8)) <= 4;
  // Where months are dated by their first day, a later day of the last month only repeats it.
  const isRepeat = (row: number): boolean =>
    isEarlyInMonth(row - 1) && isEarlyInMonth(row - 2) && dates[row].startsWith(dates[row - 1].slice(0, 7));
  const isShort = (row: number): boolean => days[row] - days[row - 1] < LEAST_WHOLE * usual;
  let end = dates.length;
  while (isShort(end - 1) || isRepeat(end - 1)) end--;
  if (dates.length - end > MOST_PARTIAL_ROWS) return whole;
  const start = isPrices && isShort(1) && !isShort(2) ? 1 : 0;
  const partial = [...dates.slice(0, start), ...dates.slice(end)];
  if (partial.length === 0) return whole;
  const message = `the rows are ${frequency?.name}, so ${partial.join(" and ")} would make only part of a period, and ${partial.length > 1 ? "were" : "was"} left out`;
  return { table: sliceRows(table, start, end), warnings: [{ code: "partial-period", message }] };
}
