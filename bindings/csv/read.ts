import { checkChoice, checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { columnsByName } from "../data/table.ts";
import { arrangeByDate } from "./arrange.ts";
import { readBody } from "./body.ts";
import { type Selection, selectValues } from "./columns.ts";
import { DATE_ORDERS } from "./dates.ts";
import { findFrame } from "./frame.ts";
import { isReturnLabel } from "./labels.ts";
import { cutDates } from "./range.ts";
import { openSheet } from "./sheet.ts";
import { type CsvTable, INPUTS, type ReadOptions } from "./types.ts";

export const READ_OPTIONS = ["column", "name", "dateOrder", "decimal", "input", "from", "to"];

/**
 * Reads the numbers of a CSV file as they stand: wide (a column an asset), long (a row a date and
 * asset), or one asset's open, high, low and close. Separator, decimal mark and date spelling are
 * found from the text; what it leaves open is an error that names the option to set.
 * @returns Dates x assets, oldest row first, with NaN for each gap.
 * @example readTable("Date;A;B\n31.01.2024;1,5;\n01.02.2024;1,6;20").values; // [1.5, NaN, 1.6, 20]
 */
export function readTable(text: string, options: ReadOptions = {}): CsvTable {
  checkOptions("readTable", options, READ_OPTIONS);
  for (const key of ["column", "name"] as const) {
    if (options[key] !== undefined && typeof options[key] !== "string")
      throw invalidOption(key, "text", options[key]);
  }
  if (options.dateOrder !== undefined) checkChoice("dateOrder", options.dateOrder, DATE_ORDERS);
  if (options.input !== undefined) checkChoice("input", options.input, INPUTS);

  const sheet = openSheet(text);
  const frame = findFrame(sheet.head, options.column);
  const selection = selectValues(sheet, frame, options);
  checkNames(selection);
  const input = options.input ?? (isReturnLabel(selection.column ?? "") ? "returns" : "prices");
  const body = readBody(sheet, frame, selection, selection.decimal, input);
  const table: CsvTable = {
    ...(frame.dateColumn < 0
      ? { values: body.values, assets: selection.assets }
      : arrangeByDate(body, selection, frame, options.dateOrder)),
    warnings: [...(selection.warnings ?? []), ...body.warnings],
    column: selection.column,
    hasPercentSigns: body.hasPercentSigns,
    isAsRead: true,
  };
  return cutDates(table, options);
}

function checkNames({ assets, columns }: Selection): void {
  const unnamed = columns[assets.indexOf("")];
  if (unnamed !== undefined) {
    throw new CrossfolioError("header", `column ${unnamed + 1} has no name: add one to the header`);
  }
  columnsByName(assets, "the header");
}
