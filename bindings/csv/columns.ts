/** Decides which columns to read, and whose values they hold. */

import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { columnsByName } from "../data/table.ts";
import { listsFields } from "./bars.ts";
import { isDate } from "./dates.ts";
import { type Frame, unreadableDate } from "./frame.ts";
import {
  findLabel,
  isCloseLabel,
  isCodeLabel,
  isCounterLabel,
  isDateLabel,
  isNameLabel,
  isPriceLabel,
  isReturnLabel,
  isTicker,
  type Label,
  lettersOf,
  type Quantity,
  RANKED_LABELS,
  splitLabel,
} from "./labels.ts";
import { findDecimal, isLetterCode, isMissing, isNumber, parseNumber, type Scan } from "./numbers.ts";
import { findRate } from "./rate.ts";
import { forEachRow, holdsForMost, type Sheet } from "./sheet.ts";
import type { Decimal, ReadOptions } from "./types.ts";
import { quoted } from "./wording.ts";

export interface Selection {
  columns: number[];
  /** One a column. */
  assets: string[];
  /** In a long file, the column that names each row's asset. */
  keyColumn?: number;
  /** The label that was chosen among several. */
  column?: string;
  warnings?: Warning[];
}

/** What the user said of the column to read. */
interface Wanted {
  column?: string;
  quantity: Quantity;
}

const EVERY_COLUMN = "*";
const CELLS_SAMPLED = 7;
/** In a long file of two assets half of the rows repeat a date; a slip in a wide file repeats a few. */
const SHARE_OF_REPEATS = 0.2;

export function selectValues(
  sheet: Sheet,
  frame: Frame,
  options: ReadOptions,
  quantity: Quantity,
): Selection & { decimal: Decimal } {
  const holdsReturns = quantity === "returns";
  const wanted: Wanted = { column: options.column, quantity };
  const { numeric, textual } = sortColumns(frame, holdsReturns);
  const keyColumn = frame.owners ? undefined : findKeyColumn(sheet, frame, textual);
  const columns = numeric.filter((column) => column !== keyColumn);
  if (columns.length === 0) {
    throw new CrossfolioError("empty", `no column holds numbers, among ${listNames(frame.labels)}`);
  }
  const decimal = findDecimal(sheet, options.decimal, scanOf(sheet, frame, columns));
  const labels = columns.map((column) => frame.labels[column]);
  if (keyColumn !== undefined) {
    const [at, ...twins] = chooseField(labels, wanted);
    if (twins.length > 0) throw ambiguousField(labels);
    return { decimal, keyColumn, columns: [columns[at]], assets: [labels[at]], column: labels[at] };
  }
  const isEveryColumn = options.column === EVERY_COLUMN;
  const pairs = isEveryColumn ? undefined : pairLabels(frame, columns);
  if (pairs) return { decimal, ...selectField(columns, pairs, wanted) };

  const valuesOf = (): number[][] =>
    columns.map((column) => frame.sample.map((cells) => parseNumber(cells[column] ?? "", decimal)));
  const isOneAsset =
    !isEveryColumn &&
    (labels.some(isCloseLabel) || labels.every(isPriceLabel) || listsFields(labels, valuesOf));
  if (isOneAsset || (options.column !== undefined && !isEveryColumn)) {
    const chosen = chooseField(labels, wanted);
    const names = chosen.map((at) => labels[at]);
    const assets = isOneAsset && options.name && chosen.length === 1 ? [stemOf(options.name)] : names;
    return { decimal, columns: chosen.map((at) => columns[at]), assets, column: names.join(", ") };
  }
  const rate = isEveryColumn ? -1 : findRate(labels, valuesOf, holdsReturns);
  return { decimal, ...selectWide(frame, columns, textual, rate) };
}

/** The cells of the head come first, as they nearly always settle the matter. */
const scanOf =
  (sheet: Sheet, { firstLine }: Frame, columns: readonly number[]): Scan =>
  (inspect) => {
    const settles = (cells: string[], line: number): "stop" | undefined =>
      columns.some((column) => inspect(cells[column] ?? "", line)) ? "stop" : undefined;
    if (!sheet.head.some(({ cells, line }) => line >= firstLine && settles(cells, line)))
      forEachRow(sheet, firstLine, settles);
  };

export const stemOf = (path: string): string =>
  path.replace(/^.*[\\/]/, "").replace(/(?:\.(?:csv|tsv|txt|dat|xls[xm]))?(?:\.gz)?$/i, "") || path;

/** Sorts the columns by what they hold. Dates and their parts, times, row numbers and unlabelled blanks are of neither kind. */
function sortColumns(
  { labels, dateColumn, timeColumn, sample, firstLine }: Frame,
  holdsReturns: boolean,
): {
  numeric: number[];
  textual: number[];
} {
  const numeric: number[] = [];
  const textual: number[] = [];
  // A damaged number must come to an error, not pass as a note.
  const isNumeric = (cell: string): boolean =>
    isNumber(cell) || (/^[-+]?[\d.,]+ ?\p{L}{0,4}$/u.test(cell) && !isDate(cell));
  labels.forEach((label, column) => {
    if (column === dateColumn || column === timeColumn) return;
    const cells: string[] = [];
    const mayHaveCodes =
      (holdsReturns || isReturnLabel(label)) && sample.some((row) => isNumber(row[column] ?? ""));
    for (let row = 0; row < sample.length && cells.length < CELLS_SAMPLED; row++) {
      const cell = sample[row][column] ?? "";
      if (!isMissing(cell) && !(mayHaveCodes && isLetterCode(cell))) cells.push(cell);
    }
    const isFirst = column === 0;
    const isWord = !isTicker(label);
    if (dateColumn >= 0 && isWord && isDateLabel(label) && cells.every((cell) => /^\d+$/.test(cell))) return;
    const isCounter =
      isCounterLabel(label) || isDateLabel(label) || (isWord && cells.length === CELLS_SAMPLED);
    const mayCount = label === "" || (isFirst && isCounter);
    const countsRows = cells.every((cell, row) => Number(cell) === Math.min(Number(cells[0]), 1) + row);
    if ((mayCount && countsRows) || (isFirst && label === "" && dateColumn >= 0)) return;
    // Such as "Source: ...", beside the header.
    const isNote = cells.length === 0 && labels[column - 1] === "" && label.includes(": ");
    const isText = isNote || holdsForMost(cells, (cell) => !isNumeric(cell));
    if (dateColumn < 0 && (/^date$/i.test(label) || (isFirst && (isText || label === "")))) {
      throw unreadableDate(cells[0] ?? "", firstLine);
    }
    (isText ? textual : numeric).push(column);
  });
  return { numeric, textual };
}

/** Finds the column of asset names by its label, or else as the one that differs between rows of one date. */
function findKeyColumn(sheet: Sheet, frame: Frame, textual: readonly number[]): number | undefined {
  const { labels, dateColumn, sample } = frame;
  if (dateColumn < 0) return undefined;
  const holdsNames = (column: number): boolean =>
    textual.includes(column) ||
    (column !== dateColumn && sample.every((cells) => !/^\d*[.,]\d+$/.test(cells[column])));
  const coded = labels.findIndex((label, column) => isCodeLabel(label) && holdsNames(column));
  if (coded >= 0) return coded;
  const named = labels.flatMap((label, column) => (isNameLabel(label) && holdsNames(column) ? column : []));
  const candidates = [...new Set([...named, ...textual])];
  if (candidates.length === 0) return undefined;

  const firstOfDate = new Map<string, string[]>();
  const differences = candidates.map(() => 0);
  let rows = 0;
  forEachRow(sheet, frame.firstLine, (cells) => {
    const first = firstOfDate.get(cells[dateColumn]);
    const keys = candidates.map((column) => cells[column]);
    if (!first) firstOfDate.set(cells[dateColumn], keys);
    else for (let at = 0; at < keys.length; at++) if (keys[at] !== first[at]) differences[at]++;
    rows++;
  });
  const most = Math.max(...differences);
  if (most >= SHARE_OF_REPEATS * rows) return candidates[differences.indexOf(most)];
  return labels.some(isPriceLabel) ? named.find((column) => textual.includes(column)) : undefined;
}

/** The best field, with any others that differ from it only by a number, as `Close.1` does from `Close`. */
function chooseField(labels: readonly string[], wanted: Wanted): number[] {
  const best = labels[findField(labels, wanted)];
  const isTwin = (label: string): boolean =>
    label === best ||
    (wanted.column === undefined &&
      (/\d/.test(label + best)
        ? lettersOf(label) === lettersOf(best)
        : label.toLowerCase() === best.toLowerCase()));
  // Beside Close, Close_y may be another asset, and Prev Close is not.
  const isRival = (label: string): boolean => !isCloseLabel(label) && splitLabel(label)?.field === best;
  if (
    wanted.column === undefined &&
    labels.some(isRival) &&
    labels.every((label) => isTwin(label) || isRival(label))
  ) {
    throw ambiguousField(labels);
  }
  columnsByName(labels.filter(isTwin), "the header");
  return labels.flatMap((label, at) => (isTwin(label) ? at : []));
}

function findField(labels: readonly string[], { column, quantity }: Wanted): number {
  if (column !== undefined) {
    const at = findLabel(labels, column);
    if (at >= 0) return at;
    throw new CrossfolioError(
      "unknown-column",
      phrase`there is no column of numbers named ${quoted(column)}: choose one of ${listNames([...new Set(labels)])} with ${control("column")}`,
    );
  }
  if (labels.length === 1) return 0;
  const best = RANKED_LABELS[quantity].map((isWanted) => labels.findIndex(isWanted)).find((at) => at >= 0);
  if (best === undefined) throw ambiguousField(labels);
  return best;
}

const ambiguousField = (labels: readonly string[]): CrossfolioError =>
  new CrossfolioError(
    "ambiguous-column",
    phrase`the columns ${listNames([...new Set(labels)])} look like fields of one asset: name the closing price with ${control("column")}, or set ${control("column", EVERY_COLUMN)} if each is an asset`,
  );

/** The field and the asset of each column, if the header gives both. */
function pairLabels({ labels, owners }: Frame, columns: readonly number[]): Label[] | undefined {
  if (owners) return columns.map((column) => ({ field: labels[column], asset: owners[column] }));
  if (!columns.every((column) => splitLabel(labels[column]))) return undefined;
  const pairs = columns.map((column) => splitLabel(labels[column]) as Label);
  // "Adj Close" and "Close Price" come apart too, but into no asset.
  const isFields = columns.some(
    (column, at) => isCloseLabel(labels[column]) && /\p{L}/u.test(pairs[at].asset),
  );
  return !isFields && pairs.some(({ field }) => isCloseLabel(field)) ? pairs : undefined;
}

/** Takes one field of each asset. An asset that has no adjusted close is read from its close. */
function selectField(columns: readonly number[], pairs: readonly Label[], wanted: Wanted): Selection {
  const positions = new Map<string, number[]>();
  pairs.forEach(({ asset }, at) => {
    if (!positions.get(asset)?.push(at)) positions.set(asset, [at]);
  });
  const chosen = [...positions.values()].flatMap((own) => {
    const fields = own.map((at) => pairs[at].field);
    const field = fields[findField(fields, wanted)];
    return own.filter((at) => pairs[at].field === field);
  });
  return {
    columns: chosen.map((at) => columns[at]),
    assets: chosen.map((at) => pairs[at].asset),
    column: [...new Set(chosen.map((at) => pairs[at].field))].join(", "),
  };
}

function selectWide({ labels }: Frame, numeric: number[], textual: number[], rate: number): Selection {
  const warnings: Warning[] = [];
  if (rate >= 0) {
    const label = labels[numeric[rate]];
    const message = phrase`${label} is a risk-free rate, not an asset, and was left out: read it with ${control("column", label)}`;
    warnings.push({ code: "risk-free-column", ...worded(message) });
  }
  if (textual.length > 0) {
    const names = listNames(textual.map((column) => labels[column] || `column ${column + 1}`));
    warnings.push({ code: "text-columns", message: `left out for holding text, not numbers: ${names}` });
  }
  const columns = numeric.filter((_, at) => at !== rate);
  return { columns, assets: columns.map((column) => labels[column]), warnings };
}
