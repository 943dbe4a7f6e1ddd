/** Finds the table within a sheet: where its rows start, which column dates them, and which rows label them. */
import { CrossfolioError } from "../data/errors.ts";
import { daysBetween, isDate, isTimeOfDay, keepsTime } from "./dates.ts";
import { type Header, readHeader } from "./header.ts";
import { isDateLabel, isTicker, isTimeLabel, readName } from "./labels.ts";
import { isMissing, isNumber } from "./numbers.ts";
import { holdsForMost, type Row } from "./sheet.ts";
import { quoted } from "./wording.ts";

export interface Frame extends Header {
  firstLine: number;
  /** The cells of the header, with the blank ones at its end. */
  width: number;
  /** -1 if the rows have no dates. */
  dateColumn: number;
  /** The times of day beside the dates, or -1. */
  timeColumn: number;
  /** The first rows of data. */
  sample: string[][];
}

/** Enough rows to outvote a header, a total and a damaged cell. */
const VOTERS = 9;
const MOST_HEADER_ROWS = 8;

export function findFrame(head: readonly Row[], column?: string): Frame {
  const { start, dateColumn } = findDatedStart(head) ?? { start: findUndatedStart(head), dateColumn: -1 };
  const sample = head
    .slice(start)
    .map(({ cells }) => cells)
    .filter((cells) => (dateColumn < 0 ? cells.some(isNumber) : isDate(cells[dateColumn] ?? "")));
  const above = head.slice(Math.max(0, start - MOST_HEADER_ROWS), start);
  checkAbove(above.at(-1), dateColumn);
  const header = readHeader(
    above.map(({ cells }) => cells.map(readName)),
    dateColumn,
    sample,
    column,
  );
  if (dateColumn < 0 && holdsForMost(header.labels, (label) => !isNumber(label) && isDate(label))) {
    throw new CrossfolioError(
      "header",
      "the dates run across the header: transpose the table, to one row a date",
    );
  }
  const holdsTimes = (label: string, at: number): boolean => {
    const cell = sample[0]?.[at] ?? "";
    return (
      at !== dateColumn &&
      (isTimeOfDay(cell) || (isTimeLabel(label) && (!isTicker(label) || /^\d{3,6}$/.test(cell))))
    );
  };
  const timeColumn = dateColumn < 0 ? -1 : header.labels.findIndex(holdsTimes);
  const width = above[above.length - 1].cells.length;
  return { firstLine: head[start].line, width, dateColumn, timeColumn, sample, ...header };
}

export function unreadableDate(cell: string, line: number): CrossfolioError {
  const fix = "write the date as YYYY-MM-DD, or take the column out if the rows have no dates";
  return new CrossfolioError("date", `line ${line} is dated ${quoted(cell)}: ${fix}`);
}

function findDatedStart(head: readonly Row[]): { start: number; dateColumn: number } | undefined {
  const voters = head.filter(({ cells }) => cells.length > 1 && cells.some(isNumber)).slice(-VOTERS);
  const width = Math.max(0, ...voters.map(({ cells }) => cells.length));
  let byDigits: ReturnType<typeof findDatedStart>;
  let doubt: CrossfolioError | undefined;
  for (let dateColumn = 0; dateColumn < width; dateColumn++) {
    const cellOf = ({ cells }: Row): string => cells[dateColumn] ?? "";
    const dated = voters.map(cellOf).filter(isDate);
    if (2 * dated.length < voters.length) continue;
    let start = head.findIndex(
      (row) => isDate(cellOf(row)) && row.cells.some((cell, at) => at !== dateColumn && isNumber(cell)),
    );
    if (start < 0) continue;
    while (start > 1 && isDate(cellOf(head[start - 1]))) start--;
    if (!dated.every(isNumber)) return { start, dateColumn };
    // Digits alone may as well be prices, so the header, their shape or their pace must vouch for them.
    const above = head.slice(Math.max(0, start - 2), start).map(cellOf);
    const isUnlabelled = above.at(-1) === "" && !hasFractions(head[start - 1].cells);
    const isPaced = !above.some(isTicker) && keepsTime(dated);
    const isCompact = dated.every(isCompactDate);
    const isSure = above.some(isDateLabel) || (isPaced && (dateColumn === 0 || isCompact));
    if (isSure || (dateColumn === 0 && (isUnlabelled || isCompact))) byDigits ??= { start, dateColumn };
    if (!isSure && dateColumn === 0 && isCompact)
      doubt = doubtDigits(voters.map(cellOf).filter(isNumber), above.at(-1) ?? "");
  }
  if (doubt) throw doubt;
  return byDigits;
}

/** Digits such as 202403 are also a price. As dates they advance by a year at most, and months by a usual period. */
function doubtDigits(cells: readonly string[], label: string): CrossfolioError | undefined {
  const alike = cells.filter((cell) => cell.length === cells.find(isCompactDate)?.length);
  const isMonths = alike[0].length === 6;
  const steps = daysBetween(alike);
  const isStep = (days: number): boolean =>
    isMonths ? [0, 1, 3, 12].includes(Math.round(Math.abs(days) / 30.4)) : Math.abs(days) <= 366;
  const isOneWay = steps.every((days) => days >= 0) || steps.every((days) => days <= 0);
  const isOrderly = (steps.length === 0 || holdsForMost(steps, isStep)) && (!isMonths || alike.every(isDate));
  if (isOrderly && (!isTicker(label) || (isOneWay && !isMonths))) return undefined;
  return new CrossfolioError(
    "ambiguous-dates",
    `${quoted(alike[0])} in the first column may be a date or a price: label the column Date, or if it is an asset, put a column of dates or another asset before it`,
  );
}

/** YYYYMM, YYYYMMDD, or Unix time since 2001. */
const isCompactDate = (cell: string): boolean => /^(?:(?:19|20)\d{4}(?:\d\d)?|1\d{9}(?:\d{3})?)$/.test(cell);

/** The first row that is as full of numbers as a typical one, and the rows with gaps just above it. */
function findUndatedStart(head: readonly Row[]): number {
  const isValue = (cell: string): boolean => isNumber(cell) && !/^0\d+$/.test(cell);
  const counts = head.map(({ cells }) => cells.filter(isValue).length);
  const sorted = counts.filter((count) => count > 0).sort((a, b) => a - b);
  let start = counts.findIndex((count) => count >= sorted[sorted.length >> 1]);
  while (start > 1 && counts[start - 1] > 0 && isLikeNext(head[start - 1].cells, head[start].cells)) start--;
  if (start >= 0) return start;
  throw new CrossfolioError(
    "empty",
    "the file has no rows of numbers: it needs a header, then one row a date, with commas, semicolons or tabs between the cells",
  );
}

/** Names may be digits, but have no fractions. */
const hasFractions = (cells: readonly string[]): boolean =>
  cells.some((cell) => /\d[.,]\d/.test(cell) && isNumber(cell));

const isLikeNext = (cells: readonly string[], next: readonly string[]): boolean =>
  hasFractions(cells) ||
  cells.every((cell, at) => isMissing(cell) || isNumber(cell) || !isNumber(next[at] ?? ""));

/** A first row of data whose date is mistyped must not pass as the header. */
function checkAbove(row: Row | undefined, dateColumn: number): void {
  if (!row || dateColumn < 0) return;
  const date = row.cells[dateColumn] ?? "";
  const isData = /^\d/.test(date) ? row.cells.some(isNumber) : hasFractions(row.cells) && !isDateLabel(date);
  if (isData) throw unreadableDate(date, row.line);
}
