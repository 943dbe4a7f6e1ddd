import { checkDates } from "./calendar.ts";
import { checkSize, isName } from "./checks.ts";
import { CrossfolioError, describe } from "./errors.ts";
import { findPriceColumns } from "./prices.ts";

/** Periods x assets, row-major, oldest row first. Dates are ISO (`2024-03-08`), one a row. */
export interface Table {
  values: Float64Array;
  assets: readonly string[];
  dates?: readonly string[];
}

/** Simple returns per period (0.01 is 1%): a table, which may have come back from JSON, or one array a period, oldest first. */
export type Returns = Table | readonly ArrayLike<number>[];

/** The rows from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Some rows and columns of a table. */
export interface Selection {
  whole: Table;
  firstRow: number;
  endRow: number;
  /** Ascending. */
  columns: readonly number[];
  /** Them alone. Unless it `isCut`, asking for this takes a copy. */
  table: Table;
  isCut: boolean;
}

/** The factors of a factor model. */
export interface Factors {
  count: number;
  names: readonly string[] | undefined;
  /** Assets x factors, row-major. */
  loadings: Float64Array;
}

/** The size and labels of returns whose structure is sound. */
export interface Shape {
  rows: number;
  columns: number;
  assets?: readonly string[];
  dates?: readonly string[];
  factors?: Factors;
  /** Whether the columns are a model's factors, and no assets. */
  isOfFactors?: boolean;
}

/** An asset may be called "values", but its entry in a record is then a number. */
export const isTable = (value: unknown): value is Table =>
  Array.isArray((value as Table)?.assets) && typeof (value as Table).values === "object";

export const rowCount = (table: Table): number => table.values.length / table.assets.length;

/** The name of an asset in a message. Assets that came without names are `#0`, `#1` and so on. */
export const assetName = (assets: readonly string[] | undefined, column: number): string =>
  assets?.[column] ?? `#${column}`;

export const rowName = (dates: readonly string[] | undefined, row: number): string =>
  dates?.[row] ?? `row ${row}`;

/** Whether all of an asset's returns in these rows are 0. */
export function isIdleIn({ values, assets }: Table, column: number, { start, end }: Span): boolean {
  let row = start;
  while (row < end && values[row * assets.length + column] === 0) row++;
  return row === end;
}

/** A view of some rows: the values are shared, not copied. */
export function sliceRows(table: Table, start: number, end: number): Table {
  const { values, assets, dates } = table;
  const rows = values.subarray(start * assets.length, end * assets.length);
  return dates ? { values: rows, assets, dates: dates.slice(start, end) } : { values: rows, assets };
}

/** A copy of the given columns, in the given order. */
export function selectColumns(table: Table, columns: readonly number[]): Table {
  const values = new Float64Array(rowCount(table) * columns.length);
  gather(table.values, table.assets.length, Int32Array.from(columns), values);
  return { ...table, values, assets: columns.map((column) => table.assets[column]) };
}

/** Four rows at a time, which share the look-up of each column. A short last group repeats its last row. */
function gather(from: Float64Array, width: number, columns: Int32Array, to: Float64Array): void {
  const count = columns.length;
  const last = from.length / width - 1;
  for (let a = 0; a <= last; a += 4) {
    const [b, c, d] = [Math.min(a + 1, last), Math.min(a + 2, last), Math.min(a + 3, last)];
    const [fromA, fromB, fromC, fromD] = [(a * width) | 0, (b * width) | 0, (c * width) | 0, (d * width) | 0];
    const [toA, toB, toC, toD] = [(a * count) | 0, (b * count) | 0, (c * count) | 0, (d * count) | 0];
    for (let i = 0; i < count; i++) {
      const column = columns[i];
      to[toA + i] = from[fromA + column];
      to[toB + i] = from[fromB + column];
      to[toC + i] = from[fromC + column];
      to[toD + i] = from[fromD + column];
    }
  }
}

/** Checks everything about `returns` that needs no pass over its values. */
export function shapeOf(returns: Returns, name = "returns", leastRows = 2): Shape {
  const shape = layoutOf(returns, name, leastRows);
  if ("isAsRead" in returns && returns.isAsRead) checkNotPrices(typedTable(returns as Table, name), name);
  return shape;
}

/** Any finite numbers may be returns, as simulations need. But a file's are likelier prices that missed a step. */
function checkNotPrices(table: Table, name: string): void {
  const { prices, filled } = findPriceColumns(table.values, table.assets.length, table.dates);
  if (2 * prices.length <= filled) return;
  const evidence = `${table.assets[prices[0].column]} is never below ${prices[0].least}`;
  throw new CrossfolioError(
    "input",
    `${name} holds prices, not returns (${evidence}): call toReturns on it, or read the file with readReturns`,
  );
}

/** Checks the size, the labels and the dates of a table of any numbers. */
export function layoutOf(returns: Returns, name: string, leastRows: number): Shape {
  const shape = Array.isArray(returns) ? shapeOfRows(returns, name) : shapeOfTable(returns as Table, name);
  if (shape.columns === 0) throw new CrossfolioError("empty", `${name} has no assets: pass at least one`);
  if (shape.rows < leastRows) {
    throw new CrossfolioError(
      "too-short",
      `${name} has ${shape.rows} row(s), but at least ${leastRows} are needed`,
    );
  }
  checkSize(shape.columns, shape.rows * shape.columns);
  if (shape.dates) checkDates(shape.dates, name);
  return shape;
}

function shapeOfRows(rows: readonly ArrayLike<number>[], name: string): Shape {
  if (rows.length === 0) throw new CrossfolioError("empty", `${name} has no rows: pass one array a period`);
  if (typeof rows[0]?.length !== "number") {
    throw new CrossfolioError(
      "shape",
      `${name} must hold one array a period, but row 0 is ${describe(rows[0])}`,
    );
  }
  return { rows: rows.length, columns: rows[0].length };
}

function shapeOfTable(table: Table, name: string): Shape {
  const hasValues = table?.values instanceof Float64Array || Array.isArray(table?.values);
  if (!hasValues || !Array.isArray(table.assets)) {
    const wanted = "an array of rows, or a table { values: Float64Array, assets }";
    const got = Array.isArray(table?.assets)
      ? "values of another type: use Float64Array.from"
      : describe(table);
    throw new CrossfolioError("shape", `${name} must be ${wanted}, got ${got}`);
  }
  const { values, assets, dates } = table;
  const rows = assets.length === 0 ? 0 : values.length / assets.length;
  if (!Number.isInteger(rows)) {
    throw new CrossfolioError(
      "shape",
      `${name} has ${values.length} values, which do not fill rows of ${assets.length} assets`,
    );
  }
  if (dates !== undefined && dates?.length !== rows) {
    throw new CrossfolioError("shape", `${name} has ${rows} rows but its dates are ${describe(dates)}`);
  }
  return { rows, columns: assets.length, assets: checkNames(assets, name), dates };
}

/** Refuses what is no list of names. */
export function checkNames(assets: readonly string[], owner: string): readonly string[] {
  let at = 0;
  while (at < assets.length && isName(assets[at])) at++;
  if (at === assets.length && Array.isArray(assets)) return assets;
  const fault = Array.isArray(assets) ? `number ${at} is ${describe(assets[at])}` : "they are no array";
  throw new CrossfolioError("shape", `the assets of ${owner} must be an array of names, but ${fault}`);
}

/** A table whose values are a plain list, as after JSON, gets a typed copy. JSON writes null for a missing value. */
export function typedTable<Own extends Table>(table: Own, name: string): Own {
  const given: unknown = table?.values;
  if (!Array.isArray(given) || !Array.isArray(table.assets)) return table;
  const width = table.assets.length;
  const values = new Float64Array(given.length);
  for (let at = 0; at < values.length; at++) {
    const value = given[at] === null ? Number.NaN : given[at];
    if (typeof value !== "number") throw notFinite(name, table, Math.floor(at / width), at % width, value);
    values[at] = value;
  }
  return { ...table, values };
}

/** Copies returns into `out`, row-major. Refuses ragged rows, and cells that would turn into numbers in silence. */
export function copyValues(returns: Returns, columns: number, out: Float64Array, name = "returns"): void {
  if (!Array.isArray(returns)) {
    out.set(typedTable(returns as Table, name).values);
    return;
  }
  for (let index = 0, at = 0; index < returns.length; index++, at += columns) {
    const row = returns[index];
    if (row?.length !== columns) {
      throw new CrossfolioError(
        "shape",
        `row ${index} of ${name} must hold ${columns} values, but is ${describe(row)}`,
      );
    }
    if (row instanceof Float64Array) out.set(row, at);
    else copyRow(row, out, at, index, name);
  }
}

function copyRow(row: ArrayLike<unknown>, out: Float64Array, at: number, index: number, name: string): void {
  for (let column = 0; column < row.length; column++) {
    const value = row[column];
    if (typeof value !== "number") throw notFinite(name, {}, index, column, value);
    out[at + column] = value;
  }
}

export function notFinite(
  name: string,
  labels: Partial<Shape>,
  row: number,
  column: number,
  value: unknown,
): CrossfolioError {
  const cell = `asset ${assetName(labels.assets, column)} at ${rowName(labels.dates, row)}`;
  return new CrossfolioError(
    "not-finite",
    `${name} has ${describe(value)} for ${cell}: drop that row or that asset`,
  );
}

/** Names the first cell that is NaN or infinite. */
export function checkValues(values: Float64Array, shape: Shape, name = "returns"): void {
  for (let at = 0; at < values.length; at++) {
    if (!Number.isFinite(values[at])) {
      throw notFinite(name, shape, Math.floor(at / shape.columns), at % shape.columns, values[at]);
    }
  }
}

/** Maps each asset's name to its column, and refuses a name that stands twice. */
export function columnsByName(assets: readonly string[], name = "returns"): Map<string, number> {
  const columns = new Map<string, number>();
  assets.forEach((asset, column) => {
    if (columns.has(asset))
      throw new CrossfolioError("duplicate-asset", `${name} names ${asset} twice: rename or drop one`);
    columns.set(asset, column);
  });
  return columns;
}

/** Checks `returns` in full (shape, finite values, ascending ISO dates) and gives them as a table. */
export function toTable(returns: Returns, name = "returns", leastRows = 2): Table {
  const table = asTable(returns, name, leastRows);
  checkValues(table.values, { ...table, rows: rowCount(table), columns: table.assets.length }, name);
  return table;
}

/** As `toTable`, but leaves the values unchecked: where they may have gaps, `Liveness` checks them. */
export function asTable(returns: Returns, name = "returns", leastRows = 2): Table {
  const shape = shapeOf(returns, name, leastRows);
  if (!Array.isArray(returns)) return typedTable(returns as Table, name);
  const assets = Array.from({ length: shape.columns }, (_, column) => assetName(undefined, column));
  const table = { values: new Float64Array(shape.rows * shape.columns), assets };
  copyValues(returns, shape.columns, table.values, name);
  return table;
}
