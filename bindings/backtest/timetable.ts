/** When a backtest decides, and what it may know by then. */
import { yearBefore } from "../data/calendar.ts";
import { checkInteger, invalidOption } from "../data/checks.ts";
import { dayNumber, weekOfDay } from "../data/dates.ts";
import { CrossfolioError } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import type { Timetable } from "../strategies/prepare.ts";
import type { BacktestOptions, CalendarUnit } from "./types.ts";

/** How many of each make a year, and a name for the one in which a date falls. */
const CALENDAR_UNITS: Record<CalendarUnit, { perYear: number; of(date: string): string | number }> = {
  week: { perYear: 52, of: (date) => weekOfDay(dayNumber(date)) },
  month: { perYear: 12, of: (date) => date.slice(0, 7) },
  quarter: { perYear: 4, of: (date) => `${date.slice(0, 4)} ${Math.ceil(Number(date.slice(5, 7)) / 3)}` },
  year: { perYear: 1, of: (date) => date.slice(0, 4) },
};

const CALENDAR_UNIT_NAMES = Object.keys(CALENDAR_UNITS) as readonly CalendarUnit[];

interface Rhythm {
  isDue(row: number): boolean;
  interval: number;
}

function byCount(first: number, every: number): Rhythm {
  return { interval: checkInteger("rebalanceEvery", every, 1), isDue: (row) => (row - first) % every === 0 };
}

function byCalendar({ dates }: Table, name: CalendarUnit, periodsPerYear = 1): Rhythm {
  if (!Object.hasOwn(CALENDAR_UNITS, name))
    throw invalidOption(
      "rebalanceEvery",
      `a number of rows, or one of ${CALENDAR_UNIT_NAMES.join(", ")}`,
      name,
    );
  if (!dates)
    throw new CrossfolioError(
      "option",
      `rebalancing every ${name} needs dates: give a number of rows instead`,
    );
  const unit = CALENDAR_UNITS[name];
  return {
    interval: Math.max(1, periodsPerYear / unit.perYear),
    isDue: (row) => unit.of(dates[row]) !== unit.of(dates[row - 1]),
  };
}

/** The first rebalancing is at the first row that is scored. */
export function timetableOf(
  target: Table,
  { periods, rebalanceEvery = 1, window, lag = 0, periodsPerYear }: BacktestOptions,
): Pick<Timetable, "rows" | "interval" | "window" | "lag"> {
  const end = rowCount(target);
  if (checkInteger("periods", periods, 1) > end) {
    throw new CrossfolioError(
      "too-short",
      `periods is ${periods}, but the target has only ${end} rows: score fewer`,
    );
  }
  const first = end - periods;
  const { isDue, interval } =
    typeof rebalanceEvery === "string"
      ? byCalendar(target, rebalanceEvery, periodsPerYear ?? yearBefore(target.dates, periods))
      : byCount(first, rebalanceEvery);
  const needed = checkInteger("lag", lag, 0) + (window === undefined ? 0 : checkInteger("window", window, 1));
  if (needed > first) {
    const fault = `the window and the lag need ${needed} rows before the first scored period, but there are ${first}`;
    throw new CrossfolioError("too-short", `${fault}: shorten them, or score fewer periods`);
  }
  const rows = [first];
  for (let row = first + 1; row < end; row++) if (isDue(row)) rows.push(row);
  return { rows, interval, window, lag };
}
