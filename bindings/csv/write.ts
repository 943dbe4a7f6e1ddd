import Papa from "papaparse";
import { invalidOption } from "../data/checks.ts";
import { rowCount, type Table } from "../data/table.ts";
import { checkTable } from "./join.ts";

export type Cell = string | number | null | undefined;

/** Text that a spreadsheet would run. A signed number, even one given as text, is harmless. */
const FORMULA = /^(?![-+](?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?%?$)(?:\s*[-=+@＝＋－＠]|[\t\r])/i;

/**
 * Writes a table, or rows of cells, as CSV. Numbers keep every digit, and NaN is a blank cell. Text
 * that a spreadsheet would run as a formula gets a leading apostrophe, which the readers take off.
 * @example writeCsv([["asset", "weight"], ["=A1", -0.5]]); // asset,weight\n"'=A1",-0.5\n
 */
export function writeCsv(content: Table | readonly (readonly Cell[])[]): string {
  const rows: readonly (readonly Cell[])[] = Array.isArray(content) ? content : rowsOf(content as Table);
  const cells = rows.map((row, index) => {
    if (!Array.isArray(row)) throw invalidOption(`row ${index}`, "a list of cells", row);
    return row.map((cell) => (Number.isNaN(cell) ? "" : cell));
  });
  const text = Papa.unparse(cells, {
    newline: "\n",
    escapeFormulae: FORMULA,
    // Some spreadsheets split at these too, which would start a new cell within the text.
    quotes: (cell) => typeof cell === "string" && /[;\t|]/.test(cell),
  });
  return rows.length === 0 ? "" : `${text}\n`;
}

function rowsOf(table: Table): Cell[][] {
  const { values, assets, dates } = checkTable(table, "table");
  const body = Array.from({ length: rowCount(table) }, (_, row) => {
    const numbers = values.subarray(row * assets.length, (row + 1) * assets.length);
    return dates ? [dates[row], ...numbers] : [...numbers];
  });
  return [dates ? ["Date", ...assets] : [...assets], ...body];
}
