/** Catches prices given as returns, returns given as prices, and percent given as fractions. */
import { frequencyOf } from "../data/calendar.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { rowCount, rowName, type Table } from "../data/table.ts";
import type { Survey } from "./survey.ts";
import type { Input } from "./types.ts";

const VALUES_SAMPLED = 512;
/** From this many rows on, a pattern is no longer chance. */
const MANY_ROWS = 12;
/** No market's typical return reaches this within a month, so larger numbers are in percent. */
const TYPICAL_RETURN_LIMIT = 0.2;
/** No asset gains this much in every period, so numbers that never fall below it are prices. */
const STEADY_GAIN_LIMIT = { few: 0.25, many: 0.03 };

const MEANINGS = { prices: "prices", returns: "returns as fractions", percent: "returns in percent" };

/** The median of a measure over evenly spread cells, gaps aside. */
function typical({ length }: Float64Array, measure: (at: number) => number): number {
  const count = Math.min(length, VALUES_SAMPLED);
  const sample = new Float64Array(count)
    .map((_, index) => measure(Math.floor((index * length) / count)))
    .filter((value) => !Number.isNaN(value));
  return sample.sort()[sample.length >> 1] ?? Number.NaN;
}

const typicalSize = ({ values }: Table): number => typical(values, (at) => Math.abs(values[at]));

/** Names the first cell of an asset that has the given value. */
function locate({ values, assets, dates }: Table, asset: number, value: number): string {
  let row = 0;
  while (values[row * assets.length + asset] !== value) row++;
  return `${assets[asset]} is ${value} at ${rowName(dates, row)}`;
}

const wrongInput = (evidence: string, input: Input): CrossfolioError =>
  new CrossfolioError(
    "input",
    phrase`${evidence}: if the file holds ${MEANINGS[input]}, set ${control("input", input)}`,
  );

export function checkPrices(table: Table, { least, most }: Survey): void {
  const { values, assets } = table;
  const likely = (): Input =>
    typicalSize(table) > TYPICAL_RETURN_LIMIT || least.some((value) => value < -1) ? "percent" : "returns";
  const asset = least.findIndex((value) => value <= 0);
  if (asset >= 0) {
    const evidence = `${locate(table, asset, least[asset])}, but a price is positive`;
    const isSlip = least.every((value) => value >= 0) && typicalSize(table) > 1;
    if (!isSlip && (typicalSize(table) < 10 || least.every((value) => value < 0)))
      throw wrongInput(evidence, likely());
    throw new CrossfolioError("price", `${evidence}: correct the cell, or leave it blank`);
  }
  if (rowCount(table) < 3 || most.some((value) => value >= 1)) return;
  const change = typical(values, (at) => Math.abs(Math.log(values[at] / values[at - assets.length])));
  if (change > Math.log(1.5)) {
    throw wrongInput("the numbers are all below 1 and jump about too much to be prices", likely());
  }
}

/** @param unit - What a gain of 100% is in the table: 1 or 100. */
export function checkReturns(table: Table, { least, most }: Survey, unit: number): Warning[] {
  const isLong = rowCount(table) >= MANY_ROWS;
  const isFine = (frequencyOf(table.dates)?.periodsPerYear ?? 12) >= 12;
  const limit = unit * STEADY_GAIN_LIMIT[isLong && isFine ? "many" : "few"];
  const steady = least.findIndex((value) => value > (rowCount(table) > 2 ? limit : unit) && value < Infinity);
  const lowest = least.findIndex((value) => value < -unit);
  if (lowest >= 0) {
    const evidence = `${locate(table, lowest, least[lowest])}, a loss of more than 100%`;
    throw unit === 1
      ? wrongInput(evidence, "percent")
      : new CrossfolioError("input", `${evidence}: correct the cell`);
  }
  const isPercent = unit === 1 && isLong && isFine && typicalSize(table) > TYPICAL_RETURN_LIMIT;
  if (steady >= 0 && !(isPercent && least.some((value) => value < 0) && least[steady] < 1)) {
    throw wrongInput(
      `${table.assets[steady]} is never below ${least[steady]}, too much for a return`,
      "prices",
    );
  }
  if (isPercent)
    throw wrongInput(`the typical return would be ${Math.round(100 * typicalSize(table))}%`, "percent");
  const isTiny = most.every((value) => value < TYPICAL_RETURN_LIMIT) && least.every((value) => value < 0);
  if (unit === 1 || !isLong || !isTiny) return [];
  const { parts } = wrongInput(`no return reaches ${TYPICAL_RETURN_LIMIT}%`, "returns");
  return [{ code: "tiny-returns", ...worded(parts) }];
}
