/** The one pass over a file's rows. Each row's cells turn into numbers at once, and are not kept. */
import { checkSize } from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Adjustment } from "./adjustments.ts";
import { readCells } from "./cells.ts";
import type { Selection } from "./columns.ts";
import { currencyIn, isCurrency } from "./currencies.ts";
import { isDate } from "./dates.ts";
import { type Frame, unreadableDate } from "./frame.ts";
import { isCurrencyLabel, isDateLabel, isReturnLabel, readName } from "./labels.ts";
import { isEvent, isLetterCode, isMissing, isNumber, readNumber } from "./numbers.ts";
import { checkWidth, countLines, forEachRow, isBlank, type Row, type Sheet } from "./sheet.ts";
import type { Decimal, Input } from "./types.ts";
import { counted, quoted } from "./wording.ts";

/** A column of text in which the same cells recur: the distinct ones, and the index of each row's. */
interface Keys {
  distinct: Map<string, number>;
  ofRow: Int32Array;
  /** Where each distinct cell first stands. */
  lines: number[];
}

export interface Body {
  /** Rows x selected columns, in the order of the file. */
  values: Float64Array;
  dates: Keys;
  /** The assets of a long file. */
  names: Keys;
  hasPercentSigns: boolean;
  /** By asset. */
  currencies: Map<string, string>;
  warnings: Warning[];
}

/** Data libraries write these for a missing value. CRSP's could be true in percent, but not as fractions. */
const SENTINELS = [-99.99, -999];
const CRSP_SENTINELS = [-44, -55, -66, -77, -88, -99];

const MAY_HAVE_CURRENCY = /[^\d.,%eE+ -]/;

const keysFor = (rows: number): Keys => ({ distinct: new Map(), ofRow: new Int32Array(rows), lines: [] });

function record({ distinct, ofRow, lines }: Keys, row: number, cell: string, line: number): void {
  let index = distinct.get(cell);
  if (index === undefined) {
    index = lines.push(line) - 1;
    distinct.set(cell, index);
  }
  ofRow[row] = index;
}

export function readBody(
  sheet: Sheet,
  frame: Frame,
  selection: Selection & { decimal: Decimal; adjustment?: Adjustment },
  input: Input,
): Body {
  const { dateColumn, labels, firstLine } = frame;
  const { columns, assets, keyColumn, decimal, adjustment } = selection;
  // A row of data has a character a cell at least, so short lines of notes reserve nothing.
  const linesAbove = sheet.head.findIndex(({ line }) => line === firstLine);
  const capacity = Math.min(countLines(sheet) - linesAbove, Math.ceil(sheet.text.length / labels.length));
  checkSize(columns.length, capacity * columns.length);
  const values = new Float64Array(capacity * columns.length);
  const dates = keysFor(capacity);
  const names = keysFor(keyColumn === undefined ? 0 : capacity);
  const warnings: Warning[] = [];
  const interlude: Row[] = [];
  const otherDates = findOtherDates(frame, columns);
  let hasPercentSigns = false;
  let signedValues = 0;
  let rows = 0;
  let currentLine = 0;
  let currentName: string | undefined;
  const currencies = currenciesInHeader(sheet, frame, selection);
  const currencyColumn = columns.length === 1 ? labels.findIndex(isCurrencyLabel) : -1;

  const isCrsp = input === "returns" && isReturnLabel(selection.column ?? "");
  const sentinels = isCrsp ? [...SENTINELS, ...CRSP_SENTINELS] : SENTINELS;
  const noteCurrency = (currency: string | undefined, index: number): void => {
    if (currency) currencies.set(currentName ?? assets[index], currency);
  };
  const readOther = (cell: string, index: number): number => {
    if (input !== "prices" && cell.length < 4 && isLetterCode(cell)) return Number.NaN;
    const value = readNumber(cell, decimal, currentLine, assets[index]);
    if (!currencies.has(currentName ?? assets[index]) && MAY_HAVE_CURRENCY.test(cell))
      noteCurrency(currencyIn(cell), index);
    if (cell.includes("%")) {
      hasPercentSigns = true;
      if (value) signedValues++;
    }
    return sentinels.includes(value) ? Number.NaN : value;
  };

  const isValue = (cell: string, column: number): boolean => column !== dateColumn && isNumber(cell);
  const isData = (cells: string[], date: string): boolean =>
    dateColumn < 0
      ? columns.some((column) => isNumber(cells[column] ?? "")) || cells.every(isMissing)
      : dates.distinct.has(date) || isDate(date);

  const adjust = ({ apply }: Adjustment, cell: string): void => {
    const own = readOther(cell, 0);
    if (Number.isNaN(own)) return;
    // A loss that is settled after a halt belongs to its start, since a position is closed at a break.
    const isGap = (row: number): boolean =>
      Number.isNaN(values[row]) && names.ofRow[row] === names.ofRow[rows];
    let row = rows;
    while (row > 0 && isGap(row) && isGap(row - 1)) row--;
    values[row] = apply(values[row], own);
  };

  forEachRow(sheet, firstLine, (cells, line) => {
    const date = cells[dateColumn]?.trim() ?? "";
    if (date === "" && isBlank(cells)) return;
    if (!isData(cells, date)) {
      interlude.push({ cells: cells.map((cell) => cell.trim()), line });
      return;
    }
    if (interlude.length > 0 && startsNewTable(interlude, frame, dates, date)) {
      const message = `the file holds several tables: only the first was read, and the next starts on line ${interlude[0].line}`;
      warnings.push({ code: "first-table", message });
      interlude.length = 0;
      return "stop";
    }
    if (interlude.length > 0)
      for (const stray of interlude.splice(0)) checkStray(stray, frame, selection, decimal);
    if (cells.length < labels.length && cells.some(isEvent) && !cells.some(isValue)) return;
    checkWidth(cells, line, labels.length, frame.width);
    for (const column of otherDates) checkSameDate(date, cells[column].trim(), line);
    currentLine = line;
    if (keyColumn !== undefined) {
      currentName = readName(cells[keyColumn]);
      record(names, rows, currentName, line);
    }
    readCells(cells, columns, decimal, values, rows * columns.length, readOther);
    if (dateColumn >= 0) record(dates, rows, date, line);
    if (currencyColumn >= 0 && !isMissing(cells[currencyColumn]))
      noteCurrency(cells[currencyColumn].trim(), 0);
    if (adjustment && cells[adjustment.column] !== "") adjust(adjustment, cells[adjustment.column]);
    rows++;
  });

  if (hasPercentSigns) checkAllSigned(values, signedValues);
  warnings.push(...interlude.flatMap((row) => checkFooter(row, frame, columns)));
  return {
    values: values.subarray(0, rows * columns.length),
    dates,
    names,
    hasPercentSigns,
    currencies,
    warnings,
  };
}

/** Those in labels such as `Gold (USD)`, or in a row of units. A label that is only `USD` names an asset. */
function currenciesInHeader(
  { head }: Sheet,
  { firstLine }: Frame,
  { columns, assets, keyColumn }: Selection,
): Map<string, string> {
  const currencies = new Map<string, string>();
  for (const { cells, line } of keyColumn === undefined ? head : []) {
    if (line >= firstLine) break;
    columns.forEach((column, index) => {
      const cell = cells[column] ?? "";
      const [whole, unit] = /(?:^|\(| in )([^ ()]{1,3})\)?$/.exec(cell) ?? [];
      if (unit && whole !== assets[index] && isCurrency(unit)) currencies.set(assets[index], unit);
    });
  }
  return currencies;
}

/** Beside 1%, a bare 0.5 may be a fraction or a percentage. Only 0 is both. */
function checkAllSigned(values: Float64Array, signedValues: number): void {
  const bare = values.reduce((count, value) => (value ? count + 1 : count), -signedValues);
  if (bare <= 0) return;
  throw new CrossfolioError(
    "input",
    phrase`the file has percent signs, but ${counted(bare, "number")} without one: write all in one way, or choose a column with ${control("column")}`,
  );
}

/** Series that were pasted side by side each bring their own dates, which stand between the values. */
function findOtherDates({ labels, dateColumn, sample }: Frame, columns: readonly number[]): number[] {
  if (dateColumn < 0) return [];
  return [...labels.keys()].slice(columns[0], columns.at(-1)).filter((column) => {
    const cell = sample[0][column] ?? "";
    return (labels[column] === labels[dateColumn] || !isNumber(cell)) && isDate(cell);
  });
}

function checkSameDate(date: string, other: string, line: number): void {
  if (other === date || other === "") return;
  throw new CrossfolioError(
    "date",
    `line ${line} is dated both ${quoted(date)} and ${quoted(other)}: save each series as a file of its own, and join them`,
  );
}

const isHeaderAgain = (cells: readonly string[], { labels }: Frame): boolean =>
  labels.every((label, column) => label === readName(cells[column] ?? ""));

/**
 * A header opens a new table, and so do bare years after finer dates. The first header over again is a page
 * break, unless under a title the dates start anew.
 */
function startsNewTable(interlude: readonly Row[], frame: Frame, { distinct }: Keys, date: string): boolean {
  const { cells } = interlude[interlude.length - 1];
  const [first = ""] = distinct.keys();
  if (isNumber(date) && date.length < first.length && [4, 6].includes(date.length)) return true;
  if (isHeaderAgain(cells, frame)) return interlude.length > 1 && (date === "" || distinct.has(date));
  const words = cells.filter((cell) => !isMissing(cell));
  if (words.length < 2 || words.some(isNumber)) return false;
  if (frame.dateColumn < 0) return interlude.length > 1;
  const label = cells[frame.dateColumn] ?? "";
  return label === "" || label === frame.labels[frame.dateColumn] || isDateLabel(label);
}

/** Between rows of data a note does no harm, but values that cannot be placed would be lost. */
function checkStray(
  { cells, line }: Row,
  frame: Frame,
  { columns, assets }: Selection,
  decimal: Decimal,
): void {
  if (isHeaderAgain(cells, frame)) return;
  if (frame.dateColumn < 0) {
    if (cells[0].startsWith("#")) return;
    for (const [at, column] of columns.entries()) readNumber(cells[column] ?? "", decimal, line, assets[at]);
  } else if (
    /^\d/.test(cells[frame.dateColumn] ?? "") ||
    columns.some((column) => isNumber(cells[column] ?? ""))
  ) {
    throw unreadableDate(cells[frame.dateColumn] ?? "", line);
  }
}

/** Below the data, numbers under a word are a total; under anything with digits, a mistyped date. */
function checkFooter({ cells, line }: Row, { dateColumn }: Frame, columns: readonly number[]): Warning[] {
  if (!columns.some((column) => isNumber(cells[column] ?? ""))) return [];
  const label = cells[dateColumn] ?? "";
  if (/^\d|\d{4}/.test(label)) throw unreadableDate(label, line);
  return [{ code: "footer", message: `line ${line} has ${quoted(label)} for a date, and was left out` }];
}
