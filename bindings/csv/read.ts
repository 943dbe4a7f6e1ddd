import { checkChoice, checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { control, phrase } from "../data/message.ts";
import { columnsByName } from "../data/table.ts";
import { checkAgainstReturns, findAdjustment, prefersReturns } from "./adjustments.ts";
import { arrangeByDate } from "./arrange.ts";
import { readBody } from "./body.ts";
import { type Selection, selectValues } from "./columns.ts";
import { DATE_ORDERS } from "./dates.ts";
import { type Frame, findFrame } from "./frame.ts";
import { isPercentLabel, isReturnLabel, type Quantity } from "./labels.ts";
import { cutDates } from "./range.ts";
import { openSheet, type Sheet } from "./sheet.ts";
import { type CsvTable, INPUTS, type ReadOptions } from "./types.ts";
import { quoted } from "./wording.ts";

export const READ_OPTIONS = ["column", "name", "dateOrder", "decimal", "input", "from", "to"];

/**
 * Reads the numbers of a CSV file as they stand: wide (a column an asset), long (a row a date and
 * asset), or one asset's open, high, low and close. Separator, decimal mark and date spelling are
 * found from the text; what it leaves open is an error that names the option to set.
 * - Separators: comma, semicolon, tab or `|`, with any line ends and a byte-order mark.
 * - Numbers: `1234.5`, `1.2e3`, `$1,234.50`, `1.234,5 €`, `1 234,5`, `1'234.5`, `(0.5)` for -0.5, and `1.5%`.
 * - Missing values: a blank, `NaN`, `NA`, `n/a`, `null`, `-`, `.`, `#N/A` and its like, `-99.99` and `-999`. Among
 *   returns also a letter such as `C`, and under `RET` CRSP's `-44` to `-99`.
 * - Days: `2024-03-15`, `2024/3/15`, `20240315`, `15.03.2024`, `3/15/24`, `15-Mar-24`, `March 15, 2024`, `15 mars
 *   2024` and `2024年3月15日`. A time or an offset is ignored. Years of two digits run from 1950 to 2049.
 * - Periods, dated at their last day: `2024-03`, `202403`, `03/2024`, `Mar 2024` and `2024Q1`.
 * - Years, spreadsheet serial numbers and Unix time (UTC) are dates under a blank label or one such as `Date`. In
 *   the first column, years and serial numbers that advance like a calendar are dates under any label but a
 *   ticker.
 *
 * Of one asset's columns it takes `Adj Close`, else `Close`, else `Price` or `Last`; if `input` is not prices,
 * `RET` or `Return` comes first. Labels in another language need `column`. A column `RF` is left out as a rate,
 * not a ticker, if it stands beside `Mkt-RF`, changes a tenth as much as the others, or is never negative in 12
 * rows or more. Rows of one date are merged if they agree. Names stay text, `NAN` and `0700` too.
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

  return withJson(readQuantity(openSheet(text), options));
}

/** The prices at which shares trade, of a file that has adjusted ones or returns too. */
export const readQuotes = (text: string, options: ReadOptions): CsvTable =>
  readQuantity(openSheet(text), { ...options, column: undefined, input: undefined }, "quotes");

function readQuantity(sheet: Sheet, options: ReadOptions, wanted?: Quantity): CsvTable {
  const frame = findFrame(sheet.head, options.column);
  const isOpen = (wanted ?? options.input ?? options.column) === undefined;
  const holdsReturns = isOpen && prefersReturns(frame);
  const quantity =
    wanted ?? (holdsReturns || (options.input ?? "prices") !== "prices" ? "returns" : "prices");
  const selection = selectValues(sheet, frame, options, quantity);
  checkNames(selection);
  const input = options.input ?? (isReturnLabel(selection.column ?? "") ? "returns" : "prices");
  const adjustment = quantity === "quotes" ? undefined : findAdjustment(frame, selection, input);
  const body = readBody(sheet, frame, { ...selection, adjustment }, input);
  if (options.input === "returns" && !body.hasPercentSigns) checkNotPercent(frame, selection);
  const arranged =
    frame.dateColumn < 0
      ? { values: body.values, assets: selection.assets }
      : arrangeByDate(body, selection, frame, options.dateOrder);
  const table: CsvTable = {
    ...arranged,
    warnings: [...(selection.warnings ?? []), ...body.warnings],
    column: selection.column,
    hasPercentSigns: body.hasPercentSigns,
    isAsRead: true,
  };
  if (holdsReturns) table.holdsReturns = true;
  if (body.currencies.size > 0) table.currencies = [...body.currencies];
  const cut = cutDates(table, options);
  if (isOpen && !holdsReturns) checkAgainstReturns(cut, frame, () => readQuantity(sheet, options, "returns"));
  return cut;
}

function checkNotPercent({ labels }: Frame, { columns }: Selection): void {
  const label = columns.map((column) => labels[column]).find(isPercentLabel);
  if (label === undefined) return;
  throw new CrossfolioError(
    "input",
    phrase`${quoted(label)} is in percent: set ${control("input", "percent")}, or take the unit off the label`,
  );
}

function checkNames({ assets, columns }: Selection): void {
  const unnamed = columns[assets.indexOf("")];
  if (unnamed !== undefined) {
    throw new CrossfolioError("header", `column ${unnamed + 1} has no name: add one to the header`);
  }
  columnsByName(assets, "the header");
}
