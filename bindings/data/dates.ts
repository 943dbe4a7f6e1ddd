/** Dates are ISO text, which sorts as time does and has no time zone to shift it. */
import { CrossfolioError, describe } from "./errors.ts";

const DAY_IN_MS = 86_400_000;

export function daysInMonth(year: number, month: number): number {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

/** The number that two digits spell, or a large negative one. */
function twoDigitsAt(text: string, at: number): number {
  const tens = text.charCodeAt(at) - 48;
  const ones = text.charCodeAt(at + 1) - 48;
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? 10 * tens + ones : -10_000;
}

/**
 * Days since 1970-01-01, or NaN unless `date` is a day of the calendar written as YYYY-MM-DD. This
 * is the one check of a date. `Date.parse` takes February 31, and would cost a small portfolio more than its solve.
 */
export function dayNumber(date: string): number {
  if (date.length !== 10 || date.charCodeAt(4) !== 45 || date.charCodeAt(7) !== 45) return Number.NaN;
  const year = 100 * twoDigitsAt(date, 0) + twoDigitsAt(date, 2);
  const month = twoDigitsAt(date, 5);
  const day = twoDigitsAt(date, 8);
  if (year < 0 || month < 1 || month > 12 || day < 1) return Number.NaN;
  if (day > 28 && day > daysInMonth(year, month)) return Number.NaN;
  // Years that start in March end with their leap day. Starting 400 years early keeps them positive.
  const years = year + (month > 2 ? 400 : 399);
  const centuries = (years / 100) | 0;
  const leapDays = (years >> 2) - centuries + (centuries >> 2);
  const daysFromMarch = ((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0;
  return 365 * years + leapDays + daysFromMarch + day - 865_566;
}

export const isIsoDate = (date: string): boolean => !Number.isNaN(dayNumber(date));

export const dateOfDay = (day: number): string => new Date(day * DAY_IN_MS).toISOString().slice(0, 10);

/** Weeks start on Monday. */
export const weekOfDay = (day: number): number => Math.floor((day + 3) / 7);

export const isWeekend = (day: number): boolean => day + 3 - 7 * weekOfDay(day) >= 5;

/** The day number of each date. Refuses dates that are not ISO, or not in ascending order. */
export function toDays(dates: readonly string[], name: string): number[] {
  const days = new Array<number>(dates.length);
  for (let row = 0, previous = -Infinity; row < dates.length; row++) {
    const date = dates[row];
    const day = typeof date === "string" ? dayNumber(date) : Number.NaN;
    if (!(day > previous)) {
      const message = Number.isNaN(day)
        ? `row ${row} of ${name} is dated ${describe(date)}: write a day of the calendar, as YYYY-MM-DD`
        : `${name} has ${date} after ${dates[row - 1]}: put the oldest row first, and each date once`;
      throw new CrossfolioError("date", message);
    }
    days[row] = day | 0;
    previous = day;
  }
  return days;
}
