/** Text into rows of cells. papaparse splits; this file only tells it the separator. */

import Papa from "papaparse";
import { checkSize, invalidOption, MAX_ASSETS } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { quoted } from "./wording.ts";

export interface Row {
  cells: string[];
  /** Counted from 1, as a spreadsheet shows it. */
  line: number;
}

export interface Sheet {
  text: string;
  separator: string;
  /** The first rows that hold anything, trimmed: enough to tell the layout from. */
  head: Row[];
}

/** The comma comes last, since files with any other separator may have commas in their numbers. */
const SEPARATORS = ["\t", ";", "|", ","];
/** An asset may have several fields, of which one is read. */
const MOST_COLUMNS = 10 * MAX_ASSETS;
const MOST_HEAD_LINES = 200;
/** Long lines make a head of fewer of them, as it is looked at several times. */
const LEAST_HEAD_LINES = 24;
const HEAD_CHARACTERS = 32_768;
/** papaparse takes as long for an empty line as for a short row, so it is not shown runs of this many. */
const BLANK_RUN = "\n".repeat(256);
const JSON_START = /^\s*(?:\{\s*"|\[\s*[[{])/;

export const isBlank = (cells: readonly string[]): boolean => cells.every((cell) => cell.trim() === "");

export function openSheet(source: string): Sheet {
  if (typeof source !== "string") throw invalidOption("text", "the text of a CSV file", source);
  const lines = source.includes("\r") ? source.replace(/\r\n?/g, "\n") : source;
  // papaparse allows blanks after a closing quote only before a separator or the end of a line.
  const text = !lines.endsWith("\n") && lines.trimEnd().endsWith('"') ? `${lines}\n` : lines;
  const start = text.slice(0, headLength(text));
  if (start.includes("\0")) {
    throw new CrossfolioError(
      "encoding",
      phrase`the file is not UTF-8 text: unpack it, or read it with ${control("encoding", "utf-16")}`,
    );
  }
  if (JSON_START.test(start)) {
    throw new CrossfolioError("format", "JSON files are not read: save the table as CSV or as .xlsx");
  }
  const separator = findSeparator(start);
  const head: Row[] = [];
  splitRows(start, separator, ({ data: cells }, line) => {
    if (cells.length > MOST_COLUMNS) checkSize(cells.length, cells.length);
    if (!isBlank(cells)) head.push({ cells: cells.map((cell) => cell.trim()), line });
  });
  if (head.length === 0) throw new CrossfolioError("empty", "the file is empty: export it again");
  return { text, separator, head };
}

function headLength(text: string): number {
  let end = 0;
  for (let lines = 0; lines < (end < HEAD_CHARACTERS ? MOST_HEAD_LINES : LEAST_HEAD_LINES); lines++) {
    while (text[end] === "\n") end++;
    end = text.indexOf("\n", end) + 1;
    if (end === 0) return text.length;
  }
  return end;
}

const split = (text: string, delimiter: string): string[][] =>
  Papa.parse<string[]>(text, { delimiter, newline: "\n" }).data;

/** A row is not split by a sign that leaves a run of cells between commas whole, as the semicolon in `1,2,3,4,5,6,C;P`. */
const isSplit = (cells: readonly string[]): boolean =>
  cells.length > 1 && !cells.some((cell) => cell.length > 10 && cell.split(/,(?! )/, 7).length > 6);

/** The first separator that splits most rows. papaparse's own guess is misled by titles and decimal commas. */
function findSeparator(start: string): string {
  const present = SEPARATORS.filter((separator) => start.includes(separator));
  const rowsSplit = present.map((separator) =>
    present.length === 1 ? 1 : split(start.replace(/\n+/g, "\n"), separator).filter(isSplit).length,
  );
  const separator = present[rowsSplit.findIndex((rows) => 2 * rows > Math.max(...rowsSplit))] ?? ",";
  // A quote opens a cell only if nothing precedes it, so padding before it must count as separator.
  const isPadded = start.includes(`${separator} "`) && !start.includes(`${separator}"`);
  return isPadded ? `${separator} ` : separator;
}

/** A long note may quote a word without escaping it. It must have swallowed no row of numbers. */
const isSmallPrint = ([cell, ...others]: readonly string[]): boolean =>
  isBlank(others) && /^(?:[^\s,;|]+,? ){10}/.test(cell) && !/[,;\t|]"?[-$]?\d/.test(cell);

/** Visits the rows from `firstLine` on, untrimmed and one at a time, until `visit` returns "stop". */
export function forEachRow(
  { text, separator }: Sheet,
  firstLine: number,
  visit: (cells: string[], line: number) => "stop" | undefined,
): void {
  splitRows(text, separator, ({ data, errors }, line) => {
    if (errors.length > 0 && !isSmallPrint(data)) {
      throw new CrossfolioError("csv", `line ${line} has a stray quotation mark: close or remove it`);
    }
    return line >= firstLine ? visit(data, line) : undefined;
  });
}

function splitRows(
  text: string,
  delimiter: string,
  visit: (row: Papa.ParseStepResult<string[]>, line: number) => "stop" | undefined,
): void {
  let line = 0;
  let isStopped = false;
  for (let start = 0; start < text.length && !isStopped; ) {
    const run = text.indexOf(BLANK_RUN, start);
    const end = run < 0 ? text.length : run;
    Papa.parse<string[]>(text.slice(start, end), {
      delimiter,
      newline: "\n",
      step(row, parser) {
        isStopped = visit(row, ++line) === "stop";
        if (isStopped) parser.abort();
      },
    });
    if (end > start) line--;
    for (start = end; text[start] === "\n"; start++) line++;
  }
}

/** An upper bound on the number of rows that hold anything. */
export function countLines({ text }: Sheet): number {
  let lines = 0;
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start);
    if (end !== start) lines++;
    start = end < 0 ? text.length : end + 1;
  }
  return lines;
}

/**
 * Refuses a row whose cells may have slipped into other columns. Blank cells at the end do no harm.
 * @param padded - The header's cells, with the blank ones at its end. A spreadsheet pads all rows to the width of a
 * note beside the table, so in a row of just that width nothing has slipped.
 */
export function checkWidth(cells: readonly string[], line: number, width: number, padded = width): void {
  if (cells.length === width) return;
  const beyond = cells.slice(width).map((cell) => cell.trim());
  const stray = beyond.find((cell) => cell !== "");
  // A number right beside the table is one more column, whose label is missing.
  const isNote = cells.length === padded && !/^\W*\d\P{L}*$/u.test(beyond[0]);
  if (beyond.length > 0 && (stray === undefined || isNote)) return;
  const fault =
    stray === undefined
      ? `has ${cells.length} cells, but the header has ${width}: complete or remove it`
      : `has ${quoted(stray)} beyond the header's ${width} columns: put quotes around cells that hold the separator, or give its column a label`;
  throw new CrossfolioError("ragged", `line ${line} (${cells[0].trim()}) ${fault}`);
}

/** The number of cells up to the last that holds anything. */
export const filledWidth = (cells: readonly string[]): number =>
  cells.findLastIndex((cell) => cell !== "") + 1;

export const countFilled = (cells: readonly string[]): number => cells.filter((cell) => cell !== "").length;

export const holdsForMost = <Item>(items: readonly Item[], test: (item: Item) => boolean): boolean =>
  2 * items.filter(test).length > items.length;
