import { countBefore } from "../data/calendar.ts";
import { invalidOption } from "../data/checks.ts";
import { isIsoDate } from "../data/dates.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { sliceRows, type Table } from "../data/table.ts";
import type { DateRange } from "./types.ts";

/** A year or a month is whole once it has its first day. */
const isDateOrPeriod = (text: string): boolean =>
  ["", "-01", "-01-01"].some((rest) => isIsoDate(text + rest));

/** A view of the rows within a range of dates. */
export function cutDates<Kind extends Table>(table: Kind, { from, to }: DateRange): Kind {
  if (from === undefined && to === undefined) return table;
  for (const [name, value] of Object.entries({ from, to })) {
    if (value === undefined || (typeof value === "string" && isDateOrPeriod(value))) continue;
    throw invalidOption(name, "a date written as YYYY-MM-DD, YYYY-MM or YYYY", value);
  }
  const { dates } = table;
  if (!dates)
    throw new CrossfolioError(
      "date",
      phrase`the rows have no dates to cut by: leave out ${control("from")} and ${control("to")}`,
    );
  const start = from === undefined ? 0 : countBefore(dates, from, false);
  // "~" sorts after "-" and the digits, so a month or a year is included to its end.
  const end = to === undefined ? dates.length : countBefore(dates, `${to}~`, true);
  if (start < end) return { ...table, ...sliceRows(table, start, end) };
  throw new CrossfolioError(
    "empty",
    `no row lies from ${from ?? "the start"} to ${to ?? "the end"}: the dates run from ${dates[0]} to ${dates.at(-1)}`,
  );
}
