import type { Span } from "./table.ts";

/** Trading days. */
export const DAYS_IN_MONTH = 21;

/** Cuts rows into calendar months. Undated rows form runs of `length`, and a shorter last run is left out. */
export function monthsOf(rows: number, dates?: readonly string[], length = DAYS_IN_MONTH): Span[] {
  const months: Span[] = [];
  for (let start = 0, end = 1; end <= rows; end++) {
    const isOver = dates
      ? end === rows || !dates[end].startsWith(dates[start].slice(0, 7))
      : end - start === length;
    if (!isOver) continue;
    months.push({ start, end });
    start = end;
  }
  return months;
}
