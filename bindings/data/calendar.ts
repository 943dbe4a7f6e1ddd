/** What a table's dates say about its periods: how long they are, and whether they are all alike. */
import { toDays } from "./dates.ts";
import { CrossfolioError } from "./errors.ts";
import { control, type Message, phrase } from "./message.ts";

export { dayNumber } from "./dates.ts";

export interface Frequency {
  /** `daily`, `weekly`, `monthly` and so on, or for other even spacings one such as `3-day` or `2-month`. */
  name: string;
  periodsPerYear: number;
}

export interface Calendar {
  /** Since 1970-01-01, one a row. */
  days: readonly number[];
  /** `undefined` for fewer than two dates. */
  frequency: Frequency | undefined;
  /** Why the rows are not periods of one length, if they are not. */
  irregularity: Message | undefined;
}

const DAYS_IN_YEAR = 365.25;
const TRADING_DAYS: Frequency = { name: "daily", periodsPerYear: 252 };
const CALENDAR_DAYS: Frequency = { name: "daily", periodsPerYear: 365 };
const COARSE_FREQUENCIES: readonly Frequency[] = [
  { name: "weekly", periodsPerYear: 52 },
  { name: "fortnightly", periodsPerYear: 26 },
  { name: "monthly", periodsPerYear: 12 },
  { name: "quarterly", periodsPerYear: 4 },
  { name: "half-yearly", periodsPerYear: 2 },
  { name: "yearly", periodsPerYear: 1 },
];

/** In days a row. Markets with many holidays reach 1.55; a week of four days has 1.75. */
const DAILY_SPACING = { withWeekends: 1.1, most: 1.7 };
/** Every fifth trading day is weekly (3% off), but every four weeks is not monthly (8% off). */
const SPACING_TOLERANCE = 0.05;
/** In days: how far holidays can move the ends of a few coarse rows, or stretch a few daily ones. */
const SLACK = { coarse: 4, daily: 10 };
/** A spacing this many times longer or shorter than the usual one is of another kind. */
const ODD_RATIO = 1.75;
/** Holidays come alone or in pairs, so this many odd spacings in a row are another frequency. */
const ODD_RUN = 3;
/** Markets have closed for up to this many days. */
const LONGEST_CLOSURE = 20;
const SPACINGS_IN_HOLE = 10;
/** Whether a market trades at weekends is judged on this many of the last rows. */
const RECENT_ROWS = 32;

/** Checking 500 dates takes as long as a small solve, and comparing them with a checked copy a tenth of that. */
const checked = new WeakMap<readonly string[], { copy: readonly string[]; calendar: Calendar }>();

function isSameList(first: readonly string[], second: readonly string[]): boolean {
  if (first.length !== second.length) return false;
  for (let row = 0; row < first.length; row++) if (first[row] !== second[row]) return false;
  return true;
}

/** @throws CrossfolioError `date` unless the dates are ISO and ascending. */
export function calendarOf(dates: readonly string[], name = "the table"): Calendar {
  const known = checked.get(dates);
  if (known && isSameList(known.copy, dates)) return known.calendar;
  const days = toDays(dates, name);
  const usual = medianSpacing(days);
  const calendar = {
    days,
    frequency: days.length < 2 ? undefined : findFrequency(days, usual),
    irregularity: findIrregularity(dates, days, usual),
  };
  checked.set(dates, { copy: [...dates], calendar });
  return calendar;
}

export function checkDates(dates: readonly string[], name: string): void {
  calendarOf(dates, name);
}

/** The frequency of most rows. Daily data has 252 periods a year, or 365 if it runs through weekends. */
export const frequencyOf = (dates: readonly string[] | undefined): Frequency | undefined =>
  dates && calendarOf(dates).frequency;

/**
 * The periods a year by which yearly rates and targets are scaled for a backtest of the last `scored`
 * rows. Later dates, such as the weekends that remain once a stock beside a coin has ended, must not move it.
 */
export function yearBefore(dates: readonly string[] | undefined, scored = 0): number | undefined {
  const [whole, known] = [dates, dates?.slice(0, Math.max(0, dates.length - scored))].map(frequencyOf);
  return (known?.name === whole?.name ? known : whole)?.periodsPerYear;
}

/** The frequency of all rows. @throws CrossfolioError `frequency` for mixed spacing, or a hole. */
export function evenFrequencyOf(dates: readonly string[] | undefined): Frequency | undefined {
  if (!dates) return undefined;
  const { frequency, irregularity } = calendarOf(dates);
  if (irregularity) throw new CrossfolioError("frequency", irregularity);
  return frequency;
}

/** The years over which the returns from `firstRow` on were earned. Row 0 is taken to span a usual period. */
export function yearsSpanned(dates: readonly string[], firstRow: number): number {
  const { days } = calendarOf(dates);
  const start = firstRow > 0 ? days[firstRow - 1] : days[0] - medianSpacing(days);
  return (days[days.length - 1] - start) / DAYS_IN_YEAR;
}

/** The lower median of the days from one row to the next, among the rows from `start` up to `end`. */
export function medianSpacing(days: readonly number[], start = 0, end = days.length): number {
  let ones = 0;
  for (let row = start + 1; row < end; row++) if (days[row] - days[row - 1] === 1) ones++;
  const count = end - start - 1;
  if (2 * ones >= count) return 1;
  const spacings = new Int32Array(count).map((_, at) => days[start + at + 1] - days[start + at]);
  return spacings.sort()[(count - 1) >> 1];
}

/** 1 for a spacing that is far longer than usual, -1 for one far shorter, and else 0. */
const oddityOf = (spacing: number, usual: number): number =>
  spacing >= ODD_RATIO * usual ? 1 : ODD_RATIO * spacing <= usual ? -1 : 0;

function findFrequency(days: readonly number[], usual: number): Frequency {
  let count = 0;
  let span = 0;
  for (let row = 1; row < days.length; row++) {
    const spacing = days[row] - days[row - 1];
    // Weekends belong to the pace of rows less than a week apart. A skipped month does not.
    const isPace = usual < 7 ? spacing <= 7 : oddityOf(spacing, usual) === 0;
    if (!isPace) continue;
    count++;
    span += spacing;
  }
  if (usual <= 4 && span <= DAILY_SPACING.most * count + SLACK.daily) {
    const recent = Math.min(RECENT_ROWS, days.length - 1);
    const pace = (days[days.length - 1] - days[days.length - 1 - recent]) / recent;
    return recent >= 5 && pace < DAILY_SPACING.withWeekends ? CALENDAR_DAYS : TRADING_DAYS;
  }
  const spacing = span / count;
  const isEvery = (length: number): boolean =>
    Math.abs(spacing - length) <= SPACING_TOLERANCE * length + (usual < 6 ? 0 : SLACK.coarse / count);
  const listed = COARSE_FREQUENCIES.find(({ periodsPerYear }) => isEvery(DAYS_IN_YEAR / periodsPerYear));
  if (listed) return listed;
  const months = Math.round((12 * spacing) / DAYS_IN_YEAR);
  return isEvery((months * DAYS_IN_YEAR) / 12)
    ? { name: `${months}-month`, periodsPerYear: 12 / months }
    : { name: `${Math.round(spacing)}-day`, periodsPerYear: DAYS_IN_YEAR / spacing };
}

function findIrregularity(
  dates: readonly string[],
  days: readonly number[],
  usual: number,
): Message | undefined {
  const longestSpacing = Math.max(LONGEST_CLOSURE, SPACINGS_IN_HOLE * usual);
  const spacingAt = (row: number): number => days[row] - days[row - 1];
  for (let row = 1; row < days.length; row++) {
    if (spacingAt(row) === usual) continue;
    const oddity = oddityOf(spacingAt(row), usual);
    if (oddity === 0) continue;
    const first = row;
    while (row + 1 < days.length && oddityOf(spacingAt(row + 1), usual) === oddity) row++;
    if (oddity > 0 && days[row] - days[first - 1] <= LONGEST_CLOSURE) continue;
    if (row - first + 1 >= ODD_RUN) {
      const odd = medianSpacing(days, first - 1, row + 1);
      return first === 1
        ? mixedSpacing(dates[row], odd, usual)
        : mixedSpacing(dates[first - 1], medianSpacing(days, 0, first), odd);
    }
    const end = [first, row].find((at) => spacingAt(at) > longestSpacing);
    if (end === undefined) continue;
    return phrase`no row lies between ${dates[end - 1]} and ${dates[end]}, so one return would span ${spacingAt(end)} days: start after the hole with ${control("from", dates[end])}, or accept it by giving ${control("periodsPerYear")}`;
  }
}

function mixedSpacing(date: string, before: number, after: number): Message {
  const every = (spacing: number): string => (spacing === 1 ? "every day" : `every ${spacing} days`);
  const coarser = Math.max(before, after) > 7 ? "monthly" : "weekly";
  return phrase`rows come ${every(before)} up to ${date}, and then ${every(after)}: start there with ${control("from", date)}, resample with ${control("frequency", coarser)}, or accept both by giving ${control("periodsPerYear")}`;
}

/** How many of the ascending `dates` fall before `date`, or on it too if `inclusive`. */
export function countBefore(dates: readonly string[], date: string, inclusive: boolean): number {
  let low = 0;
  let high = dates.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (inclusive ? dates[middle] <= date : dates[middle] < date) low = middle + 1;
    else high = middle;
  }
  return low;
}
