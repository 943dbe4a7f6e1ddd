import { checkChoice, checkOptions } from "../data/checks.ts";
import { checkValues, layoutOf, type Table } from "../data/table.ts";
import { dropGaps, type Kept } from "./gaps.ts";
import { checkTable } from "./join.ts";
import { isRateLabel } from "./labels.ts";
import { cutDates } from "./range.ts";
import { READ_OPTIONS, readTable } from "./read.ts";
import { survey } from "./survey.ts";
import { findSuspects } from "./suspects.ts";
import type { CsvTable, ReadOptions, ReturnsOptions } from "./types.ts";
import { checkPrices, checkReturns } from "./units.ts";

/**
 * Turns prices, or returns with gaps, into the simple returns that the optimizers take. Only dates
 * on which all assets have a price are used, and r = p / p(previous such date) - 1.
 * @param table - NaN marks a gap. Not modified.
 * @returns Fractions per period, each dated at the end of its period.
 * @throws CrossfolioError `input` if the numbers cannot be what `input` says.
 * @example toReturns({ values: Float64Array.of(100, NaN, 125), assets: ["A"] }).values; // [0.25]
 */
export function toReturns(table: Table & Partial<CsvTable>, options: ReturnsOptions = {}): CsvTable {
  checkOptions("toReturns", options, ["input", "missing", "from", "to"]);
  checkTable(table, "table");
  return convert(cutDates(table, options), options, (length) => new Float64Array(length));
}

/**
 * Reads a CSV file of prices or returns: `readTable`, then `toReturns`, with the options of both.
 * @example readReturns("Date,A\n2024-01-02,100\n2024-01-03,125").values; // [0.25]
 */
export function readReturns(text: string, options: ReadOptions & ReturnsOptions = {}): CsvTable {
  checkOptions("readReturns", options, [...READ_OPTIONS, "input", "missing"]);
  const { input, missing, ...readOptions } = options;
  const table = readTable(text, readOptions);
  // Nobody else holds these prices, so the returns can take their place.
  return convert(table, { input, missing }, (length) => table.values.subarray(0, length));
}

function convert(
  table: Table & Partial<CsvTable>,
  options: ReturnsOptions,
  reserve: (length: number) => Float64Array,
): CsvTable {
  const holdsFractions = table.hasPercentSigns || table.input !== undefined;
  const { input = holdsFractions ? "returns" : "prices", missing = "drop-rows" } = options;
  checkChoice("input", input, ["prices", "returns", "percent"]);
  checkChoice("missing", missing, ["drop-rows", "drop-assets"]);
  const isPrices = input === "prices";
  const unit = input === "percent" && !holdsFractions ? 100 : 1;

  const found = survey(table);
  if (found.least.includes(-Infinity) || found.most.includes(Infinity)) {
    checkValues(
      table.values.map((value) => value || 0),
      layoutOf(table, "table", 1),
      "table",
    );
  }
  if (isPrices) checkPrices(table, found);
  const doubts = isPrices ? [] : checkReturns(table, found, unit);
  const kept = dropGaps(table, found.gaps, missing, isPrices ? 2 : 1);
  const { rows, columns, warnings, ...losses } = kept;

  const ends = isPrices ? rows.slice(1) : rows;
  const { dates, assets } = table;
  const returns: Table = {
    values: reserve(ends.length * columns.length),
    assets: columns.map((column) => assets[column]),
    ...(dates && { dates: ends.map((row) => dates[row]) }),
  };
  if (isPrices) writeChanges(table, kept, returns.values);
  else writeScaled(table, kept, unit, returns.values);
  // A rate may rest at zero for years.
  const isRate = !isPrices && isRateLabel(table.column ?? "");
  return {
    ...returns,
    ...losses,
    input,
    column: table.column,
    warnings: [...(table.warnings ?? []), ...doubts, ...warnings, ...(isRate ? [] : findSuspects(returns))],
  };
}

/** `out` may be the table's own memory: no cell is written before its last use. */
function writeChanges({ values, assets }: Table, { rows, columns }: Kept, out: Float64Array): void {
  for (let index = 1, to = 0; index < rows.length; index++) {
    const before = rows[index - 1] * assets.length;
    const now = rows[index] * assets.length;
    for (let at = 0; at < columns.length; at++) {
      out[to++] = values[now + columns[at]] / values[before + columns[at]] - 1;
    }
  }
}

function writeScaled(
  { values, assets }: Table,
  { rows, columns }: Kept,
  unit: number,
  out: Float64Array,
): void {
  let to = 0;
  for (const row of rows) {
    for (let at = 0; at < columns.length; at++) out[to++] = values[row * assets.length + columns[at]] / unit;
  }
}
