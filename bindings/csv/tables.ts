/** Cuts a file of records into its tables. Statements hold several, between titles, totals and notes. */
import { readName } from "./labels.ts";
import { isMissing, isNumber } from "./numbers.ts";
import { isKnownLabel, type Label, readLabel } from "./roles.ts";
import { countFilled, filledWidth, forEachRow, isBlank, type Row, type Sheet } from "./sheet.ts";

export interface RecordTable {
  /** Blank where there is no header. */
  labels: Label[];
  rows: Row[];
  /** The cells of the header, with the blank ones at its end. */
  width?: number;
  /** The lone cell above the header, which may name an account. */
  title?: string;
}

/** What the reader is looking for. */
export interface Clues {
  isWanted(label: Label): boolean;
  isAsset(cell: string): boolean;
  /** The rows sought hold no numbers, so that cannot tell them from a header. */
  isAllText: boolean;
}

/** The rows that hold anything, trimmed. */
export function rowsOf(sheet: Sheet): Row[] {
  const rows: Row[] = [];
  forEachRow(sheet, 1, (cells, line) => {
    if (!isBlank(cells)) rows.push({ cells: cells.map(readName), line });
  });
  return rows;
}

/** A cell that is a number, perhaps in basis points, or too small to show as in `<0.01%`. */
export const isFigure = (cell: string): boolean => isNumber(cell.replace(/^< ?| ?bps?$/i, ""));

/** A first cell of digits may be a name. */
const hasFigures = ({ cells }: Row): boolean => cells.some((cell, at) => at > 0 && isFigure(cell));

const wordsOf = ({ cells }: Row): string[] => cells.filter((cell) => !isMissing(cell));

function isHeader(row: Row, before: Row | undefined, above: RecordTable | undefined, clues: Clues): boolean {
  if (countFilled(row.cells) < 2 || hasFigures(row)) return false;
  const words = wordsOf(row);
  const labels = words.map(readLabel);
  const known = labels.filter((label) => clues.isWanted(label) || isKnownLabel(label));
  const followsBlank = before !== undefined && row.line > before.line + 1;
  // COST and MAX are tickers.
  const isLabelled = known.filter(({ text }) => !clues.isAsset(text)).length >= 2;
  if (clues.isAsset(row.cells[0])) return false;
  if (!above) return isLabelled || labels.some(clues.isWanted);
  if (!clues.isAllText) {
    // A row whose numbers are only missing has no words in their place.
    const figures = above.rows.at(-1)?.cells.flatMap((cell, at) => (isFigure(cell) ? at : [])) ?? [];
    const lacksFigures =
      figures.length > 0 && figures.every((at) => at < row.cells.length && isMissing(row.cells[at]));
    if (!followsBlank) return isLabelled && !lacksFigures;
    return isLabelled || (words.length > 2 && !words.some(clues.isAsset));
  }
  // Stock, Fund and Sector are groups too, so a row that fits its table is one of it.
  const isAgain = above.labels.every(({ text }, at) => text === row.cells[at]);
  const fits = !followsBlank && above.rows.length > 0 && filledWidth(row.cells) === above.labels.length;
  return isAgain || (isLabelled && labels.some(clues.isWanted) && !fits);
}

/** Without a word that is known, the header is the fullest row of words at the top: the last of them, above numbers. */
function withPlainHeader(rows: readonly Row[], { isAllText, isAsset }: Clues): RecordTable {
  const start = rows.findIndex((row) =>
    isAllText ? row.cells.some(isAsset) : hasFigures(row) || isAsset(row.cells[0]),
  );
  const top = start < 0 ? rows : rows.slice(0, start);
  const width = (isAllText ? top : rows).reduce((most, { cells }) => Math.max(most, filledWidth(cells)), 0);
  const most = top.reduce((fullest, { cells }) => Math.max(fullest, countFilled(cells)), 2);
  const isFullest = ({ cells }: Row): boolean => countFilled(cells) === most;
  const at = start < 0 ? top.findIndex(isFullest) : top.findLastIndex(isFullest);
  return at < 0
    ? { labels: Array(width).fill(readLabel("")), rows: rows.slice(top.length) }
    : { labels: labelsOf(top[at]), width: top[at].cells.length, rows: rows.slice(at + 1) };
}

const labelsOf = ({ cells }: Row): Label[] => cells.slice(0, filledWidth(cells)).map(readLabel);

/** A row under the header that holds only units, such as `%`, belongs to the labels. */
function withUnits(table: RecordTable): RecordTable {
  const [first, ...rows] = table.rows;
  const isUnit = ({ text, forms, unit }: Label): boolean => text === "" || (!forms[0] && unit !== undefined);
  if (!first || hasFigures(first) || !first.cells.map(readLabel).every(isUnit)) return table;
  const labels = table.labels.map(({ text }, at) => ({
    ...readLabel(`${text} ${first.cells[at] ?? ""}`),
    text,
  }));
  return { ...table, labels, rows };
}

/** Where each row starts with the name of its section, as the header does, the table ends with that name. */
function withinSection(table: RecordTable): RecordTable {
  const { labels, rows } = table;
  const section = labels[0]?.text;
  if (!section || labels.length < 3 || rows[0]?.cells[0] !== section) return table;
  return {
    labels: [readLabel(""), ...labels.slice(1)],
    rows: rows.filter(({ cells }) => cells[0] === section),
  };
}

export function findTables(sheet: Sheet, clues: Clues): RecordTable[] {
  const rows = rowsOf(sheet);
  const top: Row[] = [];
  const tables: RecordTable[] = [];
  rows.forEach((row, at) => {
    const before = rows[at - 1];
    if (!isHeader(row, before, tables.at(-1), clues)) (tables.at(-1)?.rows ?? top).push(row);
    else {
      const title = before && countFilled(before.cells) === 1 ? before.cells[0] : undefined;
      tables.push({ labels: labelsOf(row), width: row.cells.length, rows: [], title });
    }
  });
  return [withPlainHeader(top, clues), ...tables]
    .map((table) => withUnits(withinSection(table)))
    .filter((table) => table.labels.length > 1 && table.rows.length > 0);
}
