import { checkChoice, checkOptions } from "../data/checks.ts";
import type { Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { checkValues, layoutOf, rowCount, type Table } from "../data/table.ts";
import { describeMix } from "./currencies.ts";
import { chooseKept, type Kept } from "./gaps.ts";
import { checkTable } from "./join.ts";
import { isRateLabel } from "./labels.ts";
import { compound, resample, trimPartial } from "./periods.ts";
import { cutDates } from "./range.ts";
import { READ_OPTIONS, readTable } from "./read.ts";
import { filledRows, type Survey, survey } from "./survey.ts";
import { findSuspects } from "./suspects.ts";
import {
  type CsvTable,
  INPUTS,
  type Input,
  MISSING_RULES,
  PERIODS,
  type ReadOptions,
  type ReturnsOptions,
} from "./types.ts";
import { checkPrices, checkReturns } from "./units.ts";

/**
 * Turns prices, or returns with gaps, into simple returns. Each runs from the asset's last price on
 * a row that is kept; from returns, a dropped row is compounded into the next.
 * @param table - NaN marks a gap. Not modified.
 * @returns Fractions per period, each dated at the end of its period. With `missing: "keep"`, NaN where an asset has no price.
 * @throws CrossfolioError `input` if the numbers cannot be what `input` says.
 * @example toReturns({ values: Float64Array.of(100, NaN, 125), assets: ["A"] }).values; // [0.25]
 */
export function toReturns(table: Table & Partial<CsvTable>, options: ReturnsOptions = {}): CsvTable {
  checkOptions("toReturns", options, ["input", "missing", "frequency", "from", "to"]);
  const source = cutDates(checkTable(table, "table"), options);
  const returns = convert(source, options, (length) => new Float64Array(length));
  return returns.values === table.values ? returns : withJson(returns);
}

/**
 * Reads a CSV file of prices or returns: `readTable`, then `toReturns`, with the options of both.
 * @example readReturns("Date,A\n2024-01-02,100\n2024-01-03,125").values; // [0.25]
 */
export function readReturns(text: string, options: ReadOptions & ReturnsOptions = {}): CsvTable {
  checkOptions("readReturns", options, [...READ_OPTIONS, "missing", "frequency"]);
  const { missing, frequency, ...readOptions } = options;
  const table = readTable(text, readOptions);
  // Nobody else holds these prices, so the returns can take their place.
  return withJson(
    convert(table, { input: options.input, missing, frequency }, (length) =>
      table.values.subarray(0, length),
    ),
  );
}

function convert(
  source: Table & Partial<CsvTable>,
  options: ReturnsOptions,
  reserve: (length: number) => Float64Array,
): CsvTable {
  const holdsFractions = source.hasPercentSigns || source.holdsReturns || source.input !== undefined;
  const { input = holdsFractions ? "returns" : "prices", missing = "drop-rows", frequency } = options;
  checkChoice("input", input, INPUTS);
  checkChoice("missing", missing, MISSING_RULES);
  if (frequency !== undefined) checkChoice("frequency", frequency, PERIODS);
  const isPrices = input === "prices";
  const unit = holdsFractions && input === "percent" ? "returns" : input;

  const filled = withoutBlankRows(toFractions(source, unit));
  const found = survey(filled);
  const doubts = checkUnits(filled, found, unit, options.input !== undefined);
  const { table, warnings: partial } = trimPartial(
    frequency ? resample(filled, frequency, isPrices) : filled,
    isPrices,
  );
  const kept = chooseKept(table, (table === filled ? found : survey(table)).gaps, missing, isPrices ? 2 : 1);
  const { rows, columns, warnings, ...losses } = kept;

  const ends = isPrices ? rows.slice(1) : rows;
  const { dates, assets } = table;
  const returns: Table = {
    values: reserve(ends.length * columns.length),
    assets: columns.map((column) => assets[column]),
    ...(dates && { dates: ends.map((row) => dates[row]) }),
  };
  (isPrices ? writeChanges : writeCompounded)(table, kept, returns.values);
  // A rate may rest at zero for years.
  const isRate = !isPrices && isRateLabel(source.column ?? "");
  return {
    ...returns,
    ...losses,
    input,
    column: source.column,
    ...(source.currencies && { currencies: source.currencies }),
    baseDate: isPrices ? dates?.[rows[0]] : undefined,
    warnings: [
      ...(source.warnings ?? []),
      ...doubts,
      ...warnOfCurrencies(returns, source),
      ...partial,
      ...warnings,
      ...(isRate ? [] : findSuspects(returns)),
    ],
  };
}

function warnOfCurrencies({ assets }: Table, { currencies }: Partial<CsvTable>): Warning[] {
  const byAsset = new Map(currencies);
  const mix = currencies && describeMix(assets.map((asset) => [asset, byAsset.get(asset)]));
  const message = `the assets are quoted in ${mix}, so their returns leave out the exchange rates`;
  return mix ? [{ code: "mixed-currencies", message }] : [];
}

function toFractions({ values, assets, dates }: Table, unit: Input): Table {
  if (unit !== "percent" && unit !== "gross") return { values, assets, dates };
  const fractions = new Float64Array(values.length);
  for (let at = 0; at < values.length; at++)
    fractions[at] = unit === "gross" ? values[at] - 1 : values[at] / 100;
  return { values: fractions, assets, dates };
}

function withoutBlankRows(table: Table): Table {
  const rows = filledRows(table);
  if (rows.length === rowCount(table)) return table;
  const { assets, dates } = table;
  const values = new Float64Array(rows.length * assets.length);
  for (const [to, row] of rows.entries()) {
    values.set(table.values.subarray(row * assets.length, (row + 1) * assets.length), to * assets.length);
  }
  return { values, assets, dates: dates && rows.map((row) => dates[row]) };
}

function checkUnits(table: Table, found: Survey, unit: Input, isStated: boolean): Warning[] {
  if (found.least.includes(-Infinity) || found.most.includes(Infinity)) {
    checkValues(
      table.values.map((value) => value || 0),
      layoutOf(table, "table", 1),
      "table",
    );
  }
  if (unit !== "prices") return checkReturns(table, found, unit);
  checkPrices(table, found, isStated);
  return [];
}

/** `out` may be the table's own memory: no cell is written before its last use. */
function writeChanges({ values, assets }: Table, { rows, columns }: Kept, out: Float64Array): void {
  const last = Float64Array.from(columns, (column) => values[rows[0] * assets.length + column]);
  for (let index = 1, to = 0; index < rows.length; index++) {
    const start = rows[index] * assets.length;
    for (let at = 0; at < columns.length; at++) {
      const price = values[start + columns[at]];
      out[to++] = price / last[at] - 1;
      if (price > 0) last[at] = price;
    }
  }
}

/** As above, `out` may be the table's own memory. */
function writeCompounded({ values, assets }: Table, { rows, columns }: Kept, out: Float64Array): void {
  const pending = new Float64Array(columns.length).fill(Number.NaN);
  for (let row = rows[0], index = 0, to = 0; index < rows.length; row++) {
    const isKept = row === rows[index];
    for (let at = 0; at < columns.length; at++) {
      const value = values[row * assets.length + columns[at]];
      const total = compound(pending[at], value);
      if (isKept) out[to++] = total;
      if (!Number.isNaN(value)) pending[at] = isKept ? Number.NaN : total;
    }
    if (isKept) index++;
  }
}
