/** Values by asset and date, such as forecasts or an index's members: a column an asset, or a row a date and asset. */
import { checkSize } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { findRespelling } from "../data/spellings.ts";
import { columnsByName, type Table } from "../data/table.ts";
import { isDate, toIsoDates } from "./dates.ts";
import { unreadableDate } from "./frame.ts";
import { findLabel, isDateLabel, readName } from "./labels.ts";
import { findDecimal, isMissing, isNumber, readNumber } from "./numbers.ts";
import { readLabel } from "./roles.ts";
import {
  checkWidth,
  filledWidth,
  forEachRow,
  holdsForMost,
  isBlank,
  openSheet,
  type Row,
  type Sheet,
} from "./sheet.ts";
import type { ReadOptions } from "./types.ts";

type Spelling = Pick<ReadOptions, "decimal" | "dateOrder">;

/** The rows under a header, each with a date. */
class DatedRows {
  readonly labels: string[];
  readonly dateColumn: number;
  readonly #sheet: Sheet;
  readonly #header: Row;
  readonly #spelling: Spelling;

  constructor(sheet: Sheet, header: Row, dateColumn: number, spelling: Spelling) {
    this.labels = header.cells.slice(0, filledWidth(header.cells)).map(readName);
    this.dateColumn = dateColumn;
    this.#sheet = sheet;
    this.#header = header;
    this.#spelling = spelling;
  }

  static find(text: string, spelling: Spelling): DatedRows | undefined {
    const sheet = openSheet(text);
    for (const [at, header] of sheet.head.entries()) {
      const first = sheet.head[at + 1]?.cells ?? [];
      // Digits alone are dates only under a label that says so.
      const dateColumn = first.findIndex(
        (cell, i) => isDate(cell) && (!isNumber(cell) || isDateLabel(header.cells[i] ?? "")),
      );
      const isHeader = filledWidth(header.cells) > 1 && !isDate(header.cells[dateColumn] ?? "");
      if (dateColumn >= 0 && isHeader && filledWidth(first) <= filledWidth(header.cells))
        return new DatedRows(sheet, header, dateColumn, spelling);
    }
  }

  /** The first rows' cells in a column, without the gaps. */
  sample(column: number): string[] {
    const rows = this.#sheet.head.filter(({ line }) => line > this.#header.line);
    return rows.map(({ cells }) => cells[column] ?? "").filter((cell) => !isMissing(cell));
  }

  /** Passes over notes, which have neither a date nor a number. */
  forEach(visit: (cells: string[], date: string, line: number) => void): void {
    const known = new Set<string>();
    forEachRow(this.#sheet, this.#header.line + 1, (cells, line) => {
      const date = cells[this.dateColumn]?.trim() ?? "";
      if (!known.has(date) && !isDate(date)) {
        if (isBlank(cells) || (filledWidth(cells) <= 1 && !isNumber(cells[0]))) return;
        throw unreadableDate(date, line);
      }
      known.add(date);
      checkWidth(cells, line, this.labels.length, this.#header.cells.length);
      visit(cells, date, line);
    });
  }

  /** From each date as it is written to its ISO form. */
  isoDates(): Map<string, string> {
    const written = new Set<string>();
    this.forEach((_, date) => {
      written.add(date);
    });
    const iso = toIsoDates([...written], this.#spelling.dateOrder);
    return new Map([...written].map((date, at) => [date, iso[at]]));
  }

  /** Gives the function that reads a cell of these columns. A unit in the label, such as `Cost (bp)`, holds for bare numbers. */
  reader(
    columns: readonly number[],
    hasUnits: boolean,
  ): (cells: string[], column: number, line: number) => number {
    const decimal = findDecimal(this.#sheet, this.#spelling.decimal, (inspect) =>
      forEachRow(this.#sheet, this.#header.line + 1, (cells, line) =>
        columns.some((column) => inspect(cells[column]?.trim() ?? "", line)) ? "stop" : undefined,
      ),
    );
    const powers = this.labels.map((label) => (hasUnits ? readLabel(label).power : 0));
    return (cells, column, line) => {
      const cell = cells[column]?.trim() ?? "";
      const value = readNumber(cell, decimal, line, this.labels[column]);
      if (powers[column] === 0 || /[%‰]|bps?$/i.test(cell)) return value;
      return powers[column] < 0 ? value / 10 ** -powers[column] : value * 10 ** powers[column];
    };
  }
}

export interface DatedFile {
  /** Of a file with a row a date and asset: the labels of its columns of numbers. Absent with a column an asset. */
  fields?: string[];
  /**
   * Dates x assets, with NaN where there is no value.
   * @param field - The label to read, among several. A file without numbers marks each of its rows with 1.
   */
  read(field?: string): Table;
}

/** Enters values by date and column. One that stands twice must agree. */
function tableOf(
  rows: DatedRows,
  assets: readonly string[],
  fill: (cells: string[], line: number, enter: (column: number, value: number) => void) => void,
): Table {
  const iso = rows.isoDates();
  const dates = [...new Set(iso.values())].sort();
  const rowOf = new Map(dates.map((date, row) => [date, row]));
  checkSize(assets.length, dates.length * assets.length);
  const values = new Float64Array(dates.length * assets.length).fill(Number.NaN);
  rows.forEach((cells, date, line) => {
    const start = (rowOf.get(iso.get(date) as string) as number) * assets.length;
    fill(cells, line, (column, value) => {
      const known = values[start + column];
      if (Number.isNaN(known)) values[start + column] = value;
      else if (known !== value && !Number.isNaN(value))
        throw new CrossfolioError(
          "duplicate-date",
          `line ${line}: ${assets[column]} has both ${known} and ${value} on ${iso.get(date)}: keep one`,
        );
    });
  });
  return { values, assets, dates };
}

/** Passes over a column of remarks. Text under an asset's name is a fault. */
function wideFile(rows: DatedRows, known: ReadonlySet<string>): DatedFile {
  const isText = (column: number): boolean =>
    !known.has(rows.labels[column]) && !rows.sample(column).every(isNumber);
  const columns = [...rows.labels.keys()].filter(
    (column) => column !== rows.dateColumn && rows.labels[column] !== "" && !isText(column),
  );
  const assets = columns.map((column) => rows.labels[column]);
  return {
    read() {
      columnsByName(assets, "the header");
      const numberIn = rows.reader(columns, false);
      return tableOf(rows, assets, (cells, line, enter) => {
        for (let i = 0; i < columns.length; i++) enter(i, numberIn(cells, columns[i], line));
      });
    },
  };
}

/** A file in which no asset has a second date is a plain list, with a column such as the date of a purchase. */
function longFile(rows: DatedRows, known: ReadonlySet<string>, mayBePlain: boolean): DatedFile | undefined {
  const others = [...rows.labels.keys()].filter(
    (column) => column !== rows.dateColumn && rows.labels[column] !== "",
  );
  const named = others.map(() => 0);
  rows.forEach((cells) => {
    for (const [k, column] of others.entries()) named[k] += Number(known.has(readName(cells[column] ?? "")));
  });
  if (!named.some(Boolean)) return undefined;
  const key = others[named.indexOf(Math.max(...named))];
  const firstDates = new Map<string, string>();
  let isRepeated = false;
  rows.forEach((cells, date) => {
    const name = readName(cells[key]);
    if (name !== "" && !firstDates.has(name)) firstDates.set(name, date);
    isRepeated ||= name !== "" && firstDates.get(name) !== date;
  });
  if (mayBePlain && !isRepeated) return undefined;
  const numeric = others.filter(
    (column) =>
      column !== key && (holdsForMost(rows.sample(column), isNumber) || rows.sample(column).length === 0),
  );
  const fields = numeric.map((column) => rows.labels[column]);
  const assets = [...firstDates.keys()];
  const columnOf = columnsByName(assets);
  return {
    fields,
    read(field = "") {
      const column = numeric.length > 1 ? numeric[findField(fields, field)] : numeric[0];
      const numberIn = column === undefined ? () => 1 : rows.reader([column], true);
      return tableOf(rows, assets, (cells, line, enter) => {
        const asset = columnOf.get(readName(cells[key]));
        if (asset !== undefined) enter(asset, numberIn(cells, column, line));
      });
    },
  };
}

/** By its label, with or without a unit. */
export function fieldNamed(fields: readonly string[], wanted: string): number {
  const exact = findLabel(fields, wanted);
  return exact >= 0 ? exact : fields.findIndex((label) => readLabel(label).forms.includes(wanted));
}

function findField(fields: readonly string[], wanted: string): number {
  const at = fieldNamed(fields, wanted);
  if (at >= 0) return at;
  throw new CrossfolioError(
    "ambiguous-column",
    `none of ${listNames(fields)} is labelled ${wanted}: keep one column of numbers, or label it so`,
  );
}

/**
 * Opens a file that gives values by asset and date.
 * @param assets - Those of the data, by which it finds the names.
 * @param options.mayBePlain - Whether a file in which no asset has a second date counts as undated. Default true.
 * @returns Nothing for any other file.
 */
export function openDated(
  text: string,
  assets: readonly string[],
  options: Spelling & { mayBePlain?: boolean },
): DatedFile | undefined {
  const rows = DatedRows.find(text, options);
  if (!rows) return undefined;
  const known = new Set(assets);
  const isAsset = (label: string, column: number): boolean =>
    known.has(label) && column !== rows.dateColumn && rows.sample(column).every(isNumber);
  if (rows.labels.some(isAsset)) return wideFile(rows, known);
  // The caller can then name the assets that are spelt otherwise.
  const isRespelt = findRespelling(rows.labels, assets) !== undefined;
  const hasNames = rows.labels.some(
    (_, column) => column !== rows.dateColumn && !rows.sample(column).every(isNumber),
  );
  return isRespelt && !hasNames ? wideFile(rows, known) : longFile(rows, known, options.mayBePlain ?? true);
}

/** Reads deposits and withdrawals, such as `date,amount`. A date may have several. */
export function readFlows(
  text: string,
  options: Spelling & { column?: string },
): { date: string; amount: number }[] {
  const rows = DatedRows.find(text, options);
  const numeric = [...(rows?.labels.keys() ?? [])].filter(
    (i) => i !== rows?.dateColumn && holdsForMost(rows?.sample(i) ?? [], isNumber),
  );
  if (!rows || numeric.length === 0)
    throw new CrossfolioError(
      "header",
      "no row has a date and an amount under a header: start the file with date,amount",
    );
  const labels = numeric.map((column) => rows.labels[column]);
  const column =
    numeric[numeric.length > 1 || options.column ? findField(labels, options.column ?? "amount") : 0];
  const [iso, numberIn] = [rows.isoDates(), rows.reader([column], true)];
  const flows: { date: string; amount: number }[] = [];
  rows.forEach((cells, date, line) => {
    const amount = numberIn(cells, column, line);
    const cell = cells[column]?.trim() ?? "";
    if (!Number.isNaN(amount)) flows.push({ date: iso.get(date) as string, amount });
    else if (/\w/.test(cell))
      throw new CrossfolioError(
        "number",
        `the amount on line ${line} is "${cell}": correct it, or leave it blank`,
      );
  });
  return flows;
}
