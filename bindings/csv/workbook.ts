/** One sheet of an `.xlsx` workbook as CSV text, so that its cells meet the same rules as any other file's. */
import Papa from "papaparse";
import { checkSize } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import type { Decoded } from "./decode.ts";
import { findLabel } from "./labels.ts";
import type { DecodeOptions } from "./types.ts";
import { quoted } from "./wording.ts";
import { MOST_UNPACKED_MIB, tooLarge } from "./xlsx/archive.ts";
import { openBook, type Tab } from "./xlsx/book.ts";
import { type Cells, nameOf } from "./xlsx/cells.ts";

/** CSV spells out every blank, so a grid of more cells than this may have only so many for each value. */
const SPARSE = { cells: 2 ** 21, cellsPerValue: 100 };
/** What a reader of CSV could take for the separator, unless every cell of the row is in quotes. */
const LIKE_A_SEPARATOR = /[\t\n\r,;|"]/;

export async function readWorkbook(
  bytes: Uint8Array,
  { sheet, decimal = "." }: DecodeOptions,
): Promise<Decoded> {
  try {
    const tabs = await openBook(bytes, decimal);
    if (sheet === undefined) return await readFirst(tabs);
    const { name, read } = findTab(tabs, `${sheet}`);
    return { text: toCsv(await read(), name), sheet: name, warnings: [] };
  } catch (cause) {
    if (cause instanceof CrossfolioError) throw cause;
    const message =
      "the file is no .xlsx workbook, or is damaged or has a password: save it again, or as CSV";
    throw new CrossfolioError("workbook", message, { cause });
  }
}

/** The first visible sheet that holds anything, with a warning if others do too. */
async function readFirst(tabs: readonly Tab[]): Promise<Decoded> {
  let first: { text: string; sheet: string } | undefined;
  const others: string[] = [];
  for (const { name, read } of tabs.filter(({ isHidden }) => !isHidden)) {
    const cells = await read();
    if (cells.texts.length === 0 && !cells.uncomputed) continue;
    if (first) others.push(name);
    else first = { text: toCsv(cells, name), sheet: name };
  }
  if (!first) throw emptyError(tabs.filter(({ isHidden }) => isHidden).map(({ name }) => name));
  if (others.length === 0) return { ...first, warnings: [] };
  const message = phrase`the sheet ${first.sheet} was read, but the workbook also has ${listNames(others)}: choose with ${control("sheet")}`;
  return { ...first, warnings: [{ code: "first-sheet", ...worded(message) }] };
}

function emptyError(hidden: readonly string[]): CrossfolioError {
  if (hidden.length === 0) return new CrossfolioError("empty", "the workbook is empty: export it again");
  const fix = phrase`name a hidden one (${listNames(hidden)}) with ${control("sheet")}`;
  return new CrossfolioError("empty", phrase`the workbook's visible sheets are empty: ${fix}`);
}

/** By its name, or else by its position from 1 among the tabs that a spreadsheet shows. */
function findTab(tabs: readonly Tab[], wanted: string): Tab {
  const names = tabs.map(({ name }) => name);
  const tab = tabs[findLabel(names, wanted)] ?? tabs.filter(({ isHidden }) => !isHidden)[Number(wanted) - 1];
  if (tab) return tab;
  throw new CrossfolioError(
    "unknown-sheet",
    phrase`no sheet is named ${quoted(wanted)}: choose one of ${listNames(names)} with ${control("sheet")}`,
  );
}

/** Each row is on the line of its number, so that a message about a line names the row. */
function toCsv(cells: Cells, sheet: string): string {
  const { rows, columns, texts, uncomputed } = cells;
  if (uncomputed) {
    const fix = "compute and save the workbook in a spreadsheet program, or write the value in its place";
    const fault = `the formula in cell ${nameOf(uncomputed)} of the sheet ${sheet} has no stored value`;
    throw new CrossfolioError("workbook", `${fault}: ${fix}`);
  }
  // Many cells may point to one long text.
  if (texts.reduce((sum, { length }) => sum + length, 0) > MOST_UNPACKED_MIB * 2 ** 20) throw tooLarge();
  const { height, width } = measure(cells, sheet);
  const grid = new Array<string[] | undefined>(height);
  for (const [at, text] of texts.entries()) {
    const row = grid[rows[at] - 1] ?? new Array<string>(width).fill("");
    row[columns[at] - 1] = text;
    grid[rows[at] - 1] = row;
  }
  const blank = ",".repeat(Math.max(width - 1, 0));
  return Array.from(grid, (row) => (row ? lineOf(row) : blank)).join("\n");
}

const lineOf = (row: string[]): string =>
  LIKE_A_SEPARATOR.test(row.join("")) ? Papa.unparse([row], { quotes: true }) : row.join(",");

/** The size of the grid from A1 that holds every value. */
function measure({ rows, columns, texts }: Cells, sheet: string): { height: number; width: number } {
  const [height, width] = [rows, columns].map((places) => places.reduce((a, b) => Math.max(a, b), 0));
  if (height * width >= Math.max(SPARSE.cells, SPARSE.cellsPerValue * texts.length)) {
    const isTall = height / new Set(rows).size > width / new Set(columns).size;
    const at = isTall ? rows.indexOf(height) : columns.indexOf(width);
    const furthest = nameOf({ row: rows[at], column: columns[at] });
    const fault = `the sheet ${sheet} has only ${texts.length} values, but reaches as far as ${furthest}`;
    throw new CrossfolioError("too-large", `${fault}: clear the cells that lie outside the table`);
  }
  checkSize(0, height * width);
  return { height, width };
}
