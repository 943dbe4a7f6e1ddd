/** The cells of a sheet that hold anything, as text. Time and memory follow their count, not their places. */
import { type Spelling, spellIsoDate } from "./formats.ts";
import { type Attributes, type Visitor, visitElements } from "./xml.ts";

/** Rows and columns count from 1. */
export interface Place {
  row: number;
  column: number;
}

/** One entry for each cell, in each list. */
export interface Cells {
  rows: number[];
  columns: number[];
  texts: string[];
  /** The first formula whose result is not in the file. */
  uncomputed?: Place;
}

/** What the sheets of a workbook share. */
export interface Shared {
  strings: readonly string[];
  spellingOf(style: number): Spelling;
  /** The workbook asks to be computed when it is opened. Programs that do so store 0 for every formula. */
  hasPlaceholders: boolean;
}

const LAST: Place = { row: 2 ** 20, column: 2 ** 14 };
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

const lettersOf = (column: number): string =>
  column > 0 ? lettersOf(Math.floor((column - 1) / 26)) + LETTERS[(column - 1) % 26] : "";

/** As a spreadsheet shows it: B2. */
export const nameOf = ({ row, column }: Place): string => lettersOf(column) + row;

function placeOf(name: string): Place {
  let column = 0;
  let at = 0;
  // Letters come after digits in ASCII, and their last five bits count from 1 in either case.
  for (; name.charCodeAt(at) > 64; at++) column = 26 * column + (name.charCodeAt(at) & 31);
  return { row: Number(name.slice(at)), column };
}

function checkPlace({ row, column }: Place): void {
  if (Number.isInteger(row) && row >= 1 && row <= LAST.row && column >= 1 && column <= LAST.column) return;
  throw new RangeError("a cell lies outside the sheet");
}

/** A character that XML cannot hold is written as `_x000D_`. */
const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** Joins the runs of a rich text, without its phonetic guides. `take` gives the text so far, and starts anew. */
function richText(): Required<Pick<Visitor, "close">> & { take(): string } {
  let runs: string[] = [];
  return {
    close(name, text) {
      if (name === "t") runs.push(text);
      else if (name === "rPh") runs.pop();
    },
    take() {
      const text = unescaped(runs.join(""));
      runs = [];
      return text;
    },
  };
}

export function readStrings(xml: string): string[] {
  const strings: string[] = [];
  const rich = richText();
  visitElements(xml, {
    close: (name, text) => (name === "si" ? strings.push(rich.take()) : rich.close(name, text)),
  });
  return strings;
}

export function readCells(xml: string, shared: Shared): Cells {
  const cells: Cells = { rows: [], columns: [], texts: [] };
  const inline = richText();
  // A row or a cell without a reference follows the one before it.
  let place: Place = { row: 0, column: 0 };
  let cell: Attributes = {};
  let value: string | undefined;
  let isFormula = false;

  const finishCell = (): void => {
    // Only a formula that gives text can have an empty result.
    const isStored = value !== undefined && (value !== "" || /str$/i.test(cell.t ?? ""));
    if (isFormula && (!isStored || (shared.hasPlaceholders && value === "0"))) cells.uncomputed ??= place;
    const text = value ? spell(value, cell, shared) : "";
    if (text === "") return;
    cells.rows.push(place.row);
    cells.columns.push(place.column);
    cells.texts.push(text);
  };

  visitElements(xml, {
    open(name, attributes) {
      if (name === "c") {
        cell = attributes();
        place = cell.r ? placeOf(cell.r) : { row: place.row, column: place.column + 1 };
        checkPlace(place);
        value = undefined;
        isFormula = false;
      } else if (name === "row") {
        place = { row: Number(attributes().r ?? place.row + 1), column: 0 };
        checkPlace({ ...place, column: 1 });
      }
    },
    close(name, text) {
      if (name === "c") finishCell();
      else if (name === "v") value = text;
      else if (name === "f") isFormula = true;
      else if (name === "is") value = inline.take();
      else inline.close(name, text);
    },
  });
  return cells;
}

/** An error such as #N/A stays text: in a file of limits, a blank would mean no limit. */
function spell(value: string, { t: type = "n", s: style = "0" }: Attributes, shared: Shared): string {
  if (type === "n") {
    const number = value.trim() === "" ? Number.NaN : Number(value);
    return Number.isFinite(number) ? shared.spellingOf(Number(style))(number) : value;
  }
  if (type === "d") return spellIsoDate(value);
  if (type === "b") return `${value === "1" || value === "true"}`;
  if (type !== "s") return value;
  const text = shared.strings[Number(value)];
  if (text === undefined) throw new RangeError("a cell names a text that the workbook lacks");
  return text;
}
