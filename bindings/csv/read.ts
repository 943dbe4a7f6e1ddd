import { checkChoice, checkOptions, checkSize, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { columnsByName, type Table } from "../data/table.ts";
import { type Body, readBody } from "./body.ts";
import { type Selection, selectValues } from "./columns.ts";
import { DATE_ORDERS, toIsoDates } from "./dates.ts";
import { findFrame } from "./frame.ts";
import { cutDates } from "./range.ts";
import { openSheet } from "./sheet.ts";
import type { CsvTable, DateOrder, ReadOptions } from "./types.ts";

export const READ_OPTIONS = ["column", "name", "dateOrder", "decimal", "from", "to"];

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

  const sheet = openSheet(text);
  const frame = findFrame(sheet.head, options.column);
  const selection = selectValues(sheet, frame, options);
  checkNames(selection);
  const body = readBody(sheet, frame, selection, selection.decimal);
  const table: CsvTable = {
    ...(frame.dateColumn < 0
      ? { values: body.values, assets: selection.assets }
      : arrangeByDate(body, selection, options.dateOrder)),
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

/** Sorts rows by date. Rows of one date are merged, as long as they agree wherever both have a value. */
function arrangeByDate(body: Body, selection: Selection, order?: DateOrder): Table {
  const written = toIsoDates([...body.dates.distinct.keys()], order);
  const isLong = selection.keyColumn !== undefined;
  const width = selection.columns.length;
  const rows = body.values.length / width;
  if (
    !isLong &&
    written.length === rows &&
    written.every((date, row) => row === 0 || written[row - 1] < date)
  ) {
    return { values: body.values, assets: selection.assets, dates: written };
  }

  const assets = isLong ? [...body.names.distinct.keys()] : selection.assets;
  const dates = [...new Set(written)].sort();
  const nameless = body.names.distinct.get("");
  if (nameless !== undefined) {
    const date = written[body.dates.ofRow[body.names.ofRow.indexOf(nameless)]];
    throw new CrossfolioError("header", `a row dated ${date} names no asset: fill in the name`);
  }
  checkSize(assets.length, dates.length * assets.length);
  const rowOfDate = new Map(dates.map((date, row) => [date, row]));
  const targets = written.map((date) => rowOfDate.get(date) as number);
  const values = new Float64Array(dates.length * assets.length).fill(Number.NaN);
  for (let row = 0; row < rows; row++) {
    const target = targets[body.dates.ofRow[row]];
    for (let at = 0; at < width; at++) {
      const value = body.values[row * width + at];
      const asset = isLong ? body.names.ofRow[row] : at;
      const known = values[target * assets.length + asset];
      if (Number.isNaN(known)) values[target * assets.length + asset] = value;
      else if (known !== value && !Number.isNaN(value)) {
        throw new CrossfolioError(
          "duplicate-date",
          `${assets[asset]} has both ${known} and ${value} on ${dates[target]}: keep one row a date, with the whole date in one column`,
        );
      }
    }
  }
  return { values, assets, dates };
}
