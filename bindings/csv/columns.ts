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
  isRateLabel,
  isTicker,
  type Label,
  PRICE_LABELS,
  splitLabel,
} from "./labels.ts";
import { findDecimal, isMissing, isNumber, parseNumber } from "./numbers.ts";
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

const EVERY_COLUMN = "*";
const CELLS_SAMPLED = 7;
/** In a long file of two assets half of the rows repeat a date; a slip in a wide file repeats a few. */
const SHARE_OF_REPEATS = 0.2;
/** Every asset falls at least this many times further than a rate does. */
const RATE_CALM = 20;

export function selectValues(
  sheet: Sheet,
  frame: Frame,
  options: ReadOptions,
): Selection & { decimal: Decimal } {
  const { numeric, textual } = sortColumns(frame);
  const keyColumn = frame.owners ? undefined : findKeyColumn(sheet, frame, textual);
  const columns = numeric.filter((column) => column !== keyColumn);
  if (columns.length === 0) {
    throw new CrossfolioError("empty", `no column holds numbers, among ${listNames(frame.labels)}`);
  }
  const decimal = findDecimal(sheet, frame.firstLine, columns, options.decimal);
  const labels = columns.map((column) => frame.labels[column]);
  if (keyColumn !== undefined) {
    const at = chooseField(labels, options.column);
    return { decimal, keyColumn, columns: [columns[at]], assets: [labels[at]], column: labels[at] };
  }
  const isEveryColumn = options.column === EVERY_COLUMN;
  const pairs = isEveryColumn ? undefined : pairLabels(frame, columns);
  if (pairs) return { decimal, ...selectField(columns, pairs, options.column) };

  const valuesOf = (): number[][] =>
    columns.map((column) => frame.sample.map((cells) => parseNumber(cells[column] ?? "", decimal)));
  const isOneAsset =
    !isEveryColumn &&
    (labels.some(isCloseLabel) || labels.every(isPriceLabel) || listsFields(labels, valuesOf));
  if (isOneAsset || (options.column !== undefined && !isEveryColumn)) {
    const at = chooseField(labels, options.column);
    const asset = isOneAsset && options.name ? stemOf(options.name) : labels[at];
    return { decimal, columns: [columns[at]], assets: [asset], column: labels[at] };
  }
  return { decimal, ...selectWide(frame, columns, textual, isEveryColumn ? -1 : findRate(labels, valuesOf)) };
}

export const stemOf = (path: string): string =>
  path.replace(/^.*[\\/]/, "").replace(/(?:\.(?:csv|tsv|txt|dat))?(?:\.gz)?$/i, "") || path;

/** Sorts the columns by what they hold. Dates and their parts, row numbers and unlabelled blanks are of neither kind. */
function sortColumns({ labels, dateColumn, sample, firstLine }: Frame): {
  numeric: number[];
  textual: number[];
} {
  const numeric: number[] = [];
  const textual: number[] = [];
  // A damaged number must come to an error, not pass as a note.
  const isNumeric = (cell: string): boolean =>
    isNumber(cell) || (/^[-+]?[\d.,]+ ?\p{L}{0,4}$/u.test(cell) && !isDate(cell));
  labels.forEach((label, column) => {
    if (column === dateColumn) return;
    const cells: string[] = [];
    for (let row = 0; row < sample.length && cells.length < CELLS_SAMPLED; row++) {
      if (!isMissing(sample[row][column] ?? "")) cells.push(sample[row][column]);
    }
    const isFirst = column === 0;
    const isWord = !isTicker(label);
    if (dateColumn >= 0 && isWord && isDateLabel(label) && cells.every((cell) => /^\d+$/.test(cell))) return;
    const isCounter =
      isCounterLabel(label) || isDateLabel(label) || (isWord && cells.length === CELLS_SAMPLED);
    const mayCount = label === "" || (isFirst && isCounter);
    const countsRows = cells.every((cell, row) => Number(cell) === Math.min(Number(cells[0]), 1) + row);
    if ((mayCount && countsRows) || (isFirst && label === "" && dateColumn >= 0)) return;
    const isText = holdsForMost(cells, (cell) => !isNumeric(cell));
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

function chooseField(labels: readonly string[], wanted?: string): number {
  const at = findField(labels, wanted);
  columnsByName(
    labels.filter((label) => label === labels[at]),
    "the header",
  );
  return at;
}

function findField(labels: readonly string[], wanted?: string): number {
  const choices = listNames([...new Set(labels)]);
  if (wanted !== undefined) {
    const at = findLabel(labels, wanted);
    if (at >= 0) return at;
    throw new CrossfolioError(
      "unknown-column",
      phrase`there is no column of numbers named ${quoted(wanted)}: choose one of ${choices} with ${control("column")}`,
    );
  }
  if (labels.length === 1) return 0;
  const best = PRICE_LABELS.map((isPrice) => labels.findIndex(isPrice)).find((at) => at >= 0);
  if (best !== undefined) return best;
  throw new CrossfolioError(
    "ambiguous-column",
    phrase`the columns ${choices} look like fields of one asset: name the closing price with ${control("column")}, or set ${control("column", EVERY_COLUMN)} if each is an asset`,
  );
}

/** The field and the asset of each column, if the header gives both. */
function pairLabels({ labels, owners }: Frame, columns: readonly number[]): Label[] | undefined {
  if (owners) return columns.map((column) => ({ field: labels[column], asset: owners[column] }));
  if (!columns.every((column) => splitLabel(labels[column]))) return undefined;
  const pairs = columns.map((column) => splitLabel(labels[column]) as Label);
  const isFields = columns.some((column) => isCloseLabel(labels[column]));
  return !isFields && pairs.some(({ field }) => isCloseLabel(field)) ? pairs : undefined;
}

/** Takes one field of each asset. An asset that has no adjusted close is read from its close. */
function selectField(columns: readonly number[], pairs: readonly Label[], wanted?: string): Selection {
  const positions = new Map<string, number[]>();
  pairs.forEach(({ asset }, at) => {
    positions.set(asset, [...(positions.get(asset) ?? []), at]);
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

/** The position of a risk-free rate among assets, or -1. RF is also a ticker, but a stock's returns change sign. */
function findRate(labels: readonly string[], valuesOf: () => number[][]): number {
  const at = labels.findIndex(isRateLabel);
  if (at < 0 || labels.length === 1) return -1;
  if (labels[at].length > 2 || labels.some((label) => /^mkt.?rf$/i.test(label))) return at;
  const depths = valuesOf().map((values) => Math.min(0, ...values.filter((value) => value < 0)));
  const isCalm = (depth: number, other: number): boolean => other === at || depth < RATE_CALM * depths[at];
  return depths.every(isCalm) ? at : -1;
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
