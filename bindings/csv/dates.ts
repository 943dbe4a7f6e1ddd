/** Dates as people write them. A date is the day as written: a time or an offset never shifts it. */
import { dateOfDay, dayNumber, daysInMonth } from "../data/dates.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { monthNamed } from "./month-names.ts";
import { holdsForMost } from "./sheet.ts";
import type { DateOrder } from "./types.ts";
import { quoted } from "./wording.ts";

export const DATE_ORDERS: readonly DateOrder[] = ["dmy", "mdy", "ymd"];

/** Where the year, the month and the day stand, from 1. */
const PLACES = { dmy: [3, 2, 1], mdy: [3, 1, 2], ymd: [1, 2, 3] };
const LONGEST_DATE = 64;
/** Unix's `date` and Java write the year after the time. */
const TIME = /(?:T|,? +(?:at )?)\d{1,2}:\d\d.*?(?= (?:19|20)\d\d$|$)/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +/i;
const TIME_OF_DAY =
  /^\d\d?(?:[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?|\.\d\d\.\d\d| ?[ap]m)(?: ?[-+A-Z][\w:]{0,5})?$/i;
const YEAR_FIRST = /^(\d{4})[-/. 年년]+(\d\d?)[-/. 月월]+(\d\d?)[.日일]?$/;
const YEAR_LAST = /^(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d\d|\d{4})\.?$/;
/** 24-Mar-15 has its year at either end. */
const AROUND_MONTH = /^\d\d[-/. ]*\p{L}+[-/. ]*\d\d(?!\d)/u;
const NEEDS_ORDER = /^\D*\d\d?[-/. ]+\d\d?[-/. ]+\d\d(?!:)/;
const YEAR_AND_MONTH = /^(\d{4})(?:[-/M年](?=\d)|\.(?=\d\d))(\d\d?)月?$/;
const MONTH_AND_YEAR = /^(\d\d?)[-/](\d{4})$/;
const QUARTER = /^(?:(\d{4})[- ]?Q([1-4])|Q([1-4])[- ]?(\d{4}))$/;
const [FIRST_DAY, LAST_DAY] = ["1600-01-01", "2200-12-31"].map(dayNumber);
const DAY_IN_MS = 86_400_000;
/** 1970-01-01, as spreadsheets count days. */
const SERIAL_OF_EPOCH = 25_569;
/** Years of two digits run from 1950 to 2049. */
const CENTURY_PIVOT = 50;
/** In days: a day, a week, a month, a quarter and a year. */
const CALENDAR_STEPS = [1, 7, 30.4, 91.3, 365.25];
const STEP_TOLERANCE = 0.1;
/** Two readings whose spans are closer than this differ only by leap days. */
const SHORTER_SPAN = 0.9;

const twoDigits = (number: number): string => (number < 10 ? `0${number}` : `${number}`);

function isPlausible(date: string): boolean {
  const day = dayNumber(date);
  return day >= FIRST_DAY && day <= LAST_DAY;
}

/** A period without a day is dated at its end, when its close and its return are known. */
function isoDate(yearText: string, month: number, day?: number): string | undefined {
  const written = Number(yearText);
  const year = yearText.length > 2 ? written : written + (written < CENTURY_PIVOT ? 2000 : 1900);
  const date = `${year}-${twoDigits(month)}-${twoDigits(day ?? daysInMonth(year, month))}`;
  return isPlausible(date) ? date : undefined;
}

const dateAt = (ms: number): string => dateOfDay(Math.floor(ms / DAY_IN_MS));

/** YYYY, a spreadsheet's serial number, YYYYMM, YYYYMMDD with or without a time, or Unix time in seconds or milliseconds. */
function fromDigits(digits: string): string | undefined {
  const { length } = digits;
  if (length === 4) return isoDate(digits, 12);
  if (length === 5) return dateOfDay(Number(digits) - SERIAL_OF_EPOCH);
  if (length === 6) return isoDate(digits.slice(0, 4), Number(digits.slice(4)));
  if (/^(?:\d{8}|(?:19|20)\d{10}(?:\d\d)?)$/.test(digits))
    return isoDate(digits.slice(0, 4), Number(digits.slice(4, 6)), Number(digits.slice(6, 8)));
  if (length === 9 || length === 10) return dateAt(Number(digits) * 1000);
  return length === 12 || length === 13 ? dateAt(Number(digits)) : undefined;
}

function fromWords(text: string, order: DateOrder): string | undefined {
  const bare = text.replace(WEEKDAY, "").replace(/(?<=\d)(?:st|nd|rd|th|er)\b| de /g, " ");
  const words = bare.match(/\p{L}+/gu) ?? [];
  const numbers = bare.match(/\d+/g) ?? [];
  if (words.length !== 1 || numbers.length === 0 || numbers.length > 2) return undefined;
  const isYearFirst = numbers[0]?.length === 4 || (order === "ymd" && AROUND_MONTH.test(bare));
  const [year, day] = isYearFirst ? numbers : numbers.reverse();
  const month = year?.length === 2 || year?.length === 4 ? monthNamed(words[0] as string) : undefined;
  return month === undefined ? undefined : isoDate(year as string, month, day ? Number(day) : undefined);
}

/** The ISO date that a cell spells. `order` matters only for dates such as 01/02/2024 and 24-Mar-15. */
function parseDate(cell: string, order: DateOrder): string | undefined {
  if (cell.length > LONGEST_DATE) return undefined;
  if (isPlausible(cell)) return cell;
  const text = cell.length > 10 ? cell.replace(TIME, "") : cell;
  let parts = YEAR_FIRST.exec(text);
  if (parts) return isoDate(parts[1], Number(parts[2]), Number(parts[3]));
  parts = /^(\d+)(?:\.0+)?$/.exec(text) ?? /^(\d{5})\.\d+$/.exec(text);
  if (parts) return fromDigits(parts[1]);
  parts = YEAR_LAST.exec(text.replace(WEEKDAY, ""));
  if (parts) {
    const [year, month, day] = PLACES[order];
    return isoDate(parts[year], Number(parts[month]), Number(parts[day]));
  }
  parts = YEAR_AND_MONTH.exec(text);
  if (parts) return isoDate(parts[1], Number(parts[2]));
  parts = MONTH_AND_YEAR.exec(text);
  if (parts) return isoDate(parts[2], Number(parts[1]));
  parts = QUARTER.exec(text);
  if (parts) return isoDate(parts[1] ?? parts[4], 3 * Number(parts[2] ?? parts[3]));
  return fromWords(text, order);
}

export const isDate = (cell: string): boolean => DATE_ORDERS.some((order) => parseDate(cell, order));

export const isTimeOfDay = (cell: string): boolean => TIME_OF_DAY.test(cell) && !isDate(cell);

/** From each of some numbers that may be dates to the next. NaN beside one that is none. */
export function daysBetween(cells: readonly string[]): number[] {
  const days = cells.map((cell) => dayNumber(parseDate(cell, "ymd") ?? ""));
  return days.slice(1).map((day, row) => day - days[row]);
}

/** Whether numbers that may be dates, such as 45366 or 2024, move through time in one direction and at one pace. */
export function keepsTime(cells: readonly string[]): boolean {
  const gaps = daysBetween(cells).map((days, _, [first]) => days * Math.sign(first));
  const isPace = (step: number): boolean =>
    holdsForMost(gaps, (gap) => Math.abs(gap / step - 1) <= STEP_TOLERANCE);
  return gaps.length > 1 && gaps.every((gap) => gap > 0) && CALENDAR_STEPS.some(isPace);
}

/** A history that crosses the pivot would have its oldest rows sorted to the end. */
function checkCentury(cells: readonly string[], dates: readonly string[]): void {
  const [first, last] = [1900 + CENTURY_PIVOT, 1999 + CENTURY_PIVOT].map((year) =>
    cells.find((cell, row) => dates[row].startsWith(`${year}`) && !/\d{4}/.test(cell)),
  );
  if (first === undefined || last === undefined) return;
  throw new CrossfolioError(
    "date",
    `${quoted(last)} and ${quoted(first)} leave the century open: write years with four digits`,
  );
}

/** Jan 30 is read as a month of 2030. But months change on every row and years on none: a mix of both is days. */
function checkYears(cells: readonly string[], dates: readonly string[]): void {
  if (!cells.every((cell) => /^\D*\d\d\D*$/.test(cell))) return;
  const months = dates.map((date) => date.slice(5, 7));
  const changes = months.slice(1).filter((month, row) => month !== months[row]).length;
  if (changes === 0 || 2 * changes >= months.length) return;
  throw new CrossfolioError("date", `${quoted(cells[0])} has no year: write the dates as YYYY-MM-DD`);
}

function spanOf(dates: readonly string[]): number {
  const sorted = dates.toSorted();
  return dayNumber(sorted[sorted.length - 1]) - dayNumber(sorted[0]);
}

/** How often the dates change between running forwards and backwards. */
const countTurns = (dates: readonly string[]): number =>
  dates.filter((date, row) => row > 1 && date > dates[row - 1] !== dates[row - 1] > dates[row - 2]).length;

function parseUntilMisfit(cells: readonly string[], order: DateOrder): string[] {
  const dates: string[] = [];
  for (const cell of cells) {
    const date = parseDate(cell, order);
    if (date === undefined) break;
    dates.push(date);
  }
  return dates;
}

/** Turns a column of cells, each of which is a date, into ISO dates by the one order that fits them all. */
export function toIsoDates(cells: readonly string[], given?: DateOrder): string[] {
  if (cells.every(isPlausible)) return [...cells];
  const needsOrder = cells.some((cell) => NEEDS_ORDER.test(cell) || AROUND_MONTH.test(cell));
  const orders = given ? [given] : needsOrder ? DATE_ORDERS : DATE_ORDERS.slice(0, 1);
  const attempts = orders.map((order) => ({ order, dates: parseUntilMisfit(cells, order) }));
  const fitting = attempts.filter(({ dates }) => dates.length === cells.length);
  if (fitting.length === 0) {
    const misfits = attempts.slice(0, 2).map(({ order, dates }) => {
      return `${quoted(cells[dates.length])} is no ${order} date`;
    });
    const fix = given ? phrase`check ${control("dateOrder", given)}` : "write all dates in one way";
    throw new CrossfolioError("date", phrase`${misfits.join(", and ")}: ${fix}`);
  }
  // Most dates like 28/02/20 fit year-first too, but that reading scatters them over decades, or shuffles them.
  const [first, ...others] = fitting;
  const isAsOrderly = (dates: string[]): boolean =>
    spanOf(dates) < SHORTER_SPAN * spanOf(first.dates) && countTurns(dates) <= countTurns(first.dates);
  const isPeriodEnds = cells.every((cell) => /^3[01]\D/.test(cell));
  const rivals = others.filter(
    ({ order, dates }) => order !== "ymd" || (!isPeriodEnds && isAsOrderly(dates)),
  );
  for (const rival of rivals) {
    const row = rival.dates.findIndex((date, index) => date !== first.dates[index]);
    if (row < 0) continue;
    const choices = [first, ...rivals.filter(({ dates }) => String(dates) !== String(first.dates))].map(
      ({ order }) => order,
    );
    throw new CrossfolioError(
      "ambiguous-dates",
      phrase`${quoted(cells[row])} may be ${first.dates[row]} or ${rival.dates[row]}, and no other date settles it: choose with ${control("dateOrder", ...choices)}`,
    );
  }
  checkCentury(cells, first.dates);
  checkYears(cells, first.dates);
  return first.dates;
}
