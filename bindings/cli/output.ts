/** Results on standard output: as tables to read, as JSON, or as CSV. */
import type { Cell } from "../csv/write.ts";
import { type Grid, present, type View } from "../views/view.ts";
import type { Flags } from "./flags.ts";
import { CONTROLS, plain, usageError } from "./terminal.ts";

/** A header row and the rows below it, with every digit. */
export type Records = Cell[][];

/** One result in each format. Only the chosen one is built. */
export interface Formats {
  /** Paragraphs and tables. */
  table(): (string | Grid)[];
  json(): object;
  csv(): Records;
}

const LINE_WIDTH = 100;
/** The time that cli-table3 takes grows with the square of the rows, so long tables go through it in pieces. */
const ROWS_AT_ONCE = 50;

/** A view in the terminal's order: the conclusion comes last, where the eye rests. Warnings go to standard error. */
export const paragraphsOf = ({ settings, sections, verdict }: View): (string | Grid)[] =>
  present<string | Grid>([
    settings.join(" "),
    ...sections.flatMap(({ grid, notes }) => [grid, present(notes).join(" ")]),
    ...verdict.slice(1),
    verdict[0],
  ]);

const cleaned = (records: Records): Records =>
  records.map((row) => row.map((cell) => (typeof cell === "string" ? plain(cell) : cell)));

async function drawTable(grid: Grid): Promise<string> {
  const { default: Table } = await import("cli-table3");
  const [head, ...rows] = grid.map((row) => row.map(plain));
  const draw = (
    part: string[][],
    colWidths: (number | null)[],
  ): { lines: string[]; widths: (number | null)[] } => {
    const table = new Table({
      colWidths,
      colAligns: head.map((_, column) => (column === 0 ? "left" : "right")),
      chars: BORDERS,
      style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    });
    table.push(...part);
    return { lines: table.toString().split("\n"), widths: table.options.colWidths };
  };
  const pieces = Array.from({ length: Math.ceil(rows.length / ROWS_AT_ONCE) }, (_, piece) =>
    rows.slice(piece * ROWS_AT_ONCE, (piece + 1) * ROWS_AT_ONCE),
  );
  const natural = [[head], ...pieces].map((piece) => draw(piece, []).widths);
  const widths = head.map((_, column) => Math.max(...natural.map((own) => own[column] ?? 0)));
  const rule = widths.map((width) => "-".repeat(width));
  return [[head, rule], ...pieces]
    .flatMap((piece) => draw(piece, widths).lines.map((line) => line.trimEnd()))
    .join("\n");
}

const EDGES =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";
const BORDERS = { ...Object.fromEntries(EDGES.split(" ").map((edge) => [edge, ""])), middle: "  " };

const wrap = (text: string): string =>
  plain(text).replace(new RegExp(`(?=.{${LINE_WIDTH + 1}})(.{1,${LINE_WIDTH}}) `, "gy"), "$1\n");

export async function toCsv(records: Records): Promise<string> {
  return (await import("../csv/write.ts")).writeCsv(cleaned(records));
}

function toJson(result: object): string {
  const text = JSON.stringify(result, (_, value) =>
    value instanceof Float64Array ? Array.from(value) : value,
  );
  return `${text.replace(CONTROLS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;
}

/** Checks the choice of format now, and returns the function that prints in it. */
export function printerFor({
  json,
  format = json ? "json" : "table",
}: Flags): (formats: Formats) => Promise<void> {
  if (json && format !== "json") throw usageError(`--json and --format ${format} conflict: give one`);
  const render = async (formats: Formats): Promise<string> => {
    if (format === "json") return toJson(formats.json());
    if (format === "csv") return toCsv(formats.csv());
    const parts = formats.table().map((part) => (typeof part === "string" ? wrap(part) : drawTable(part)));
    return `${(await Promise.all(parts)).join("\n\n")}\n`;
  };
  return async (formats) => void process.stdout.write(await render(formats));
}
