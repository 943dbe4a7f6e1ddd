/** Small files with one row a name: sectors, bounds, group limits, holdings, pairs. */
import { checkBoolean, checkOptions, checkText, invalidOption, listOf } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { findLabel, isCodeLabel, isGroupLabel, isNameLabel, isTicker, readName } from "./labels.ts";
import { findDecimal, isMissing, isNumber, parseNumber, readNumber } from "./numbers.ts";
import {
  checkWidth,
  countFilled,
  filledWidth,
  forEachRow,
  holdsForMost,
  openSheet,
  type Row,
  type Sheet,
} from "./sheet.ts";
import type { Decimal } from "./types.ts";
import { quoted } from "./wording.ts";

interface Listing {
  sheet: Sheet;
  labels: string[];
  rows: Row[];
}

const TOTAL_ROUNDING = 1e-3;
const KEY_LABELS = [isCodeLabel, isNameLabel, isGroupLabel];
/** What brokers call a count of shares, as in `Qty (Quantity)` or `No. of shares`. */
const SHARE_COUNT =
  /^(?:(?:no\.?|number|#) of |total )?(?:shares|quantity|qty\.?|units|position)(?: held| owned| \(.*\))?$/i;

/** The column with a wanted label, or else the only one with another word for it. */
function findWanted(labels: readonly string[], wanted: string): number {
  const named = findLabel(labels, wanted);
  if (named >= 0 || wanted !== "shares") return named;
  const counts = labels.flatMap((label, at) => (SHARE_COUNT.test(label) ? at : []));
  return counts.length === 1 ? counts[0] : -1;
}

/** `10bp` as a plain number. */
const withoutBasisPoints = (cell: string): string => cell.replace(/^(-?[\d.,]+) ?bps?$/, "$1e-4");

/** The header is the row with the most labels that it should hold, or else the first of the fullest rows. */
function readListing(text: string, wanted: readonly string[], isData: (cells: string[]) => boolean): Listing {
  const sheet = openSheet(text);
  const isKnown = (label: string, at: number): boolean =>
    wanted.some((one) => findWanted([label], one) === 0) ||
    isCodeLabel(label) ||
    isGroupLabel(label) ||
    (at === 0 && isNameLabel(label));
  const merit = ({ cells }: Row): number => {
    const known = countFilled(cells) > 1 && !isData(cells) ? cells.filter(isKnown).length : 0;
    return known + countFilled(cells) / (countFilled(cells) + 1);
  };
  const header = sheet.head.reduce((leader, row) => (merit(row) > merit(leader) ? row : leader));
  const hasHeader = !isData(header.cells);
  const labels = header.cells
    .slice(0, filledWidth(header.cells))
    .map((cell) => (hasHeader ? readName(cell) : ""));
  const rows: Row[] = [];
  forEachRow(sheet, header.line + (hasHeader ? 1 : 0), (untrimmed, line) => {
    const cells = untrimmed.map(readName);
    const isNote = cells.length === 1 && /^[#`]|\s/.test(cells[0]);
    if (isNote || countFilled(cells) === 0) return;
    // A short row may leave out its last cells, as there is nothing after them to slip.
    if (cells.length > labels.length) checkWidth(cells, line, labels.length);
    rows.push({ cells: labels.map((_, column) => cells[column] ?? ""), line });
  });
  if (labels.length > 1 && rows.length > 0) return { sheet, labels, rows };
  throw new CrossfolioError(
    "empty",
    "the file needs a header and rows below it, each with a name and a value",
  );
}

function findKey(labels: readonly string[], fallback: number, taken = -1): number {
  const found = KEY_LABELS.map((isKey) => labels.findIndex((label, at) => at !== taken && isKey(label)));
  return found.find((column) => column >= 0) ?? fallback;
}

function nameOf({ cells, line }: Row, column: number): string {
  if (cells[column] !== "") return cells[column];
  throw new CrossfolioError("header", `line ${line} has no name in column ${column + 1}: fill it in`);
}

/**
 * Reads a file that gives each asset's group, such as `Ticker,Sector`. An asset may have several
 * rows, one for each of its groups; with a blank group it is in none.
 * @param options.column - The column of groups. Default: the only other one, or `Group` or `Sector`.
 * @returns The groups in order of appearance, ready for a `min` or a `max`, and the column used.
 * @example readGroups("Ticker,Sector\nXOM,Energy\nCVX,Energy").groups; // [{ name: "Energy", assets: ["XOM", "CVX"] }]
 */
export function readGroups(
  text: string,
  options: { column?: string } = {},
): { groups: { name: string; assets: string[] }[]; column: string } {
  checkOptions("readGroups", options, ["column"]);
  const { column: wanted } = options;
  if (wanted !== undefined && typeof wanted !== "string") throw invalidOption("column", "text", wanted);
  const { labels, rows } = readListing(text, wanted === undefined ? [] : [wanted], () => false);
  const isLabelled = wanted !== undefined || KEY_LABELS.some((isKey) => labels.some(isKey));
  if (rows.some(({ cells }) => cells[1] === labels[1]) || (!isLabelled && isTicker(labels[0]))) {
    throw new CrossfolioError("header", "the file has no header: add a first row such as Asset,Group");
  }
  let column = wanted === undefined ? labels.findIndex(isGroupLabel) : findLabel(labels, wanted);
  const key = findKey(labels, column === 0 ? 1 : 0, column);
  if (wanted === undefined && labels.length === 2) column = 1 - key;
  if (column < 0) {
    const problem =
      wanted === undefined ? "several columns may hold the groups" : `no column is named ${quoted(wanted)}`;
    throw new CrossfolioError(
      wanted === undefined ? "ambiguous-column" : "unknown-column",
      phrase`${problem}: choose one of ${listNames(labels.filter((_, at) => at !== key))} with ${control("column")}`,
    );
  }
  const members = new Map<string, { name: string; assets: Set<string> }>();
  for (const row of rows) {
    const name = row.cells[column];
    if (name === "") continue;
    // "Health Care" and "healthcare" are one sector: as two, each would get the whole limit.
    const spelling = name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\s|\.$/g, "");
    const group = members.get(spelling) ?? { name, assets: new Set() };
    group.assets.add(nameOf(row, key));
    members.set(spelling, group);
  }
  const groups = [...members.values()].map(({ name, assets }) => ({ name, assets: [...assets] }));
  return { groups, column: labels[column] };
}

/**
 * Reads a file of names and numbers, such as `asset,min,max` or `ticker,shares`. `5%` is 0.05, and `10bp` 0.001.
 * @param columns - The labels to read, in any letter case; the file may lack some. If one is asked
 * for and the file has one column of numbers, its label does not matter. `shares` also finds `Quantity`, `Units` and the like.
 * @param options.required - Refuse a blank cell, as one among share counts is not known to mean 0.
 * @returns For each of `columns`, a record from name to number, without the blank cells.
 * @example readKeyed("asset,min,max\nA,,40%", ["min", "max"]); // { min: {}, max: { A: 0.4 } }
 */
export function readKeyed<Column extends string>(
  text: string,
  columns: readonly Column[],
  options: { decimal?: Decimal; required?: boolean } = {},
): Record<Column, Record<string, number>> {
  checkOptions("readKeyed", options, ["decimal", "required"]);
  const isRequired = checkBoolean("required", options.required ?? false);
  if (!Array.isArray(columns) || columns.length === 0 || columns.some((label) => typeof label !== "string")) {
    throw invalidOption("columns", "a list of one or more labels", columns);
  }
  const listing = readListing(text, columns, (cells) =>
    cells.slice(1).map(withoutBasisPoints).some(isNumber),
  );
  for (const row of listing.rows) row.cells = row.cells.map(withoutBasisPoints);
  const { key, positions } = placeColumns(listing, columns);
  const present = positions.filter((column) => column >= 0);
  const decimal = findDecimal(listing.sheet, listing.rows[0].line, present, options.decimal);
  const rows = withoutTotal(listing.rows, key, present, decimal);
  const records = positions.map((column, index) => {
    // Without a prototype, an asset named `__proto__` or `constructor` is a key like any other.
    const record: Record<string, number> = Object.create(null);
    for (const row of column < 0 ? [] : rows) {
      const cell = row.cells[column];
      const value = readNumber(cell, decimal, row.line, columns[index]);
      // A spreadsheet's failed lookup must not pass for "no limit" or "no shares".
      if (Number.isNaN(value) && ((isRequired && row.cells[key] !== "") || /\p{L}/u.test(cell))) {
        const fix = isRequired ? "give a number, which may be 0" : "give a number, or leave it blank";
        throw new CrossfolioError(
          "number",
          `${columns[index]} of ${row.cells[key]} on line ${row.line} is ${cell ? quoted(cell) : "blank"}: ${fix}`,
        );
      }
      if (Number.isNaN(value)) continue;
      const name = nameOf(row, key);
      if (name in record) {
        throw new CrossfolioError("duplicate-asset", `line ${row.line} names ${name} again: keep one row`);
      }
      record[name] = value;
    }
    return [columns[index], record];
  });
  return Object.fromEntries(records);
}

/** The labels of the columns of numbers in a file that `readKeyed` can read. */
export function numberColumns(text: string): string[] {
  const listing = readListing(text, [], (cells) => cells.slice(1).some(isNumber));
  const holdsNumbers = numbersIn(listing);
  const key = findKey(listing.labels, Math.max(0, holdsNumbers.indexOf(false)));
  const labels = listing.labels.filter((label, at) => holdsNumbers[at] && at !== key && label !== "");
  if (labels.length > 0) return labels;
  throw new CrossfolioError("header", "no column of numbers has a label: add a first row such as asset,beta");
}

/** Whether each column holds numbers. */
const numbersIn = ({ labels, rows }: Listing): boolean[] =>
  labels.map((_, column) =>
    holdsForMost(
      rows.map(({ cells }) => cells[column]).filter((cell) => !isMissing(cell)),
      isNumber,
    ),
  );

/** Total is also a company, so the last row goes only if it adds up. */
function withoutTotal(rows: Row[], key: number, columns: readonly number[], decimal: Decimal): Row[] {
  const above = rows.slice(0, -1);
  const last = rows[rows.length - 1];
  const addsUp = (column: number): boolean => {
    const valueOn = ({ cells }: Row): number => parseNumber(cells[column], decimal) || 0;
    const sum = above.reduce((total, row) => total + valueOn(row), 0);
    return Math.abs(valueOn(last) - sum) <= TOTAL_ROUNDING * Math.abs(sum);
  };
  return /^(?:(?:grand )?totals?|sum)?:?$/i.test(last.cells[key]) && columns.every(addsUp) ? above : rows;
}

/** The column of names, and the position of each wanted column, or -1. */
function placeColumns(listing: Listing, wanted: readonly string[]): { key: number; positions: number[] } {
  const { labels } = listing;
  const holdsNumbers = numbersIn(listing);
  const positions = wanted.map((label) => findWanted(labels, label));
  const key = findKey(
    labels,
    Math.max(
      0,
      holdsNumbers.findIndex((is, at) => !is && !positions.includes(at)),
    ),
  );
  const spare = labels.flatMap((_, at) =>
    holdsNumbers[at] && at !== key && !positions.includes(at) ? at : [],
  );
  const isUnlabelled = wanted.length === 1 || countFilled(labels) === 0;
  const foundNone = positions.every((column) => column < 0);
  if (foundNone && isUnlabelled && spare.length === wanted.length) return { key, positions: spare };
  // Numbers under another label may be a misspelt limit, which must not be dropped in silence.
  if (!foundNone && !positions.includes(key) && (spare.length === 0 || !positions.includes(-1)))
    return { key, positions };

  throw new CrossfolioError(
    "unknown-column",
    `the header is ${quoted(labels.join(","))}: use one such as name,${wanted.join(",")}`,
  );
}

/**
 * Reads a file whose first column names assets of the target, and each further column their stand-ins in one source.
 * A blank cell leaves an asset to its own name.
 * @param assets - The target's, which tell a header from a first row.
 * @returns The option `pairs`.
 * @example readPairs("Hong Kong,Shanghai\n0857.HK,601857.SS", ["0857.HK"]); // [{ "0857.HK": "601857.SS" }]
 */
export function readPairs(text: string, assets: readonly string[]): Record<string, string>[] {
  const known = new Set(listOf(checkText)("assets", assets));
  const rows: Row[] = [];
  let hasHeader = false;
  const sheet = openSheet(text);
  forEachRow(sheet, sheet.head[0].line, (untrimmed, line) => {
    const cells = untrimmed.map(readName);
    if (known.has(cells[0]) || (countFilled(cells) > 1 && (hasHeader || rows.length > 0)))
      rows.push({ cells, line });
    else hasHeader ||= filledWidth(cells) > 1;
  });
  const width = rows.reduce((most, { cells }) => Math.max(most, filledWidth(cells)), 0);
  if (width < 2)
    throw new CrossfolioError("empty", "no row has an asset of the target and then its stand-in");
  const seen = new Set<string>();
  for (const row of rows) {
    const name = nameOf(row, 0);
    if (seen.has(name))
      throw new CrossfolioError("duplicate-asset", `line ${row.line} names ${name} again: keep one row`);
    seen.add(name);
  }
  return Array.from({ length: width - 1 }, (_, source) =>
    Object.fromEntries(rows.map(({ cells }) => [cells[0], cells[source + 1] || cells[0]])),
  );
}
