/** Catches prices given as returns, returns given as prices, and percent given as fractions. */

import { frequencyOf } from "../data/calendar.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { findPriceColumns, MANY_VALUES } from "../data/prices.ts";
import { rowCount, rowName, type Table } from "../data/table.ts";
import { holdsForMost } from "./sheet.ts";
import type { Survey } from "./survey.ts";
import type { Input } from "./types.ts";

const VALUES_SAMPLED = 512;
/** No market's typical return reaches this within a month, so larger numbers are in percent. */
const TYPICAL_RETURN_LIMIT = 0.2;
/** A price typically moves by less than this factor from row to row; returns differ by more. */
const PRICE_STEP = { usual: 1.25, most: 1.5 };
/** Not even in percent is a typical return this large. */
const LEAST_SURE_PRICE = 10;
/** A peg holds a price closer to 1 than this. */
const LEAST_GROSS_MOVE = 1e-3;

const MEANINGS = {
  prices: "prices",
  returns: "returns as fractions",
  percent: "returns in percent",
  gross: "gross returns",
};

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
function locate(
  { values, assets, dates }: Table,
  asset: number,
  value: number,
  show: (value: number) => string = String,
): string {
  let row = 0;
  while (values[row * assets.length + asset] !== value) row++;
  return `${assets[asset]} is ${show(value)} at ${rowName(dates, row)}`;
}

const wrongInput = (evidence: string, input: Input): CrossfolioError =>
  new CrossfolioError(
    "input",
    phrase`${evidence}: if the file holds ${MEANINGS[input]}, set ${control("input", input)}`,
  );

/** An asset's first values, gaps aside. */
function firstValues({ values, assets }: Table, asset: number): number[] {
  const found: number[] = [];
  for (let at = asset; at < values.length && found.length < VALUES_SAMPLED; at += assets.length) {
    if (!Number.isNaN(values[at])) found.push(values[at]);
  }
  return found;
}

/** Whether a value that is not positive is a slip among prices: such values are few, and the rest move smoothly. */
function isSlip(table: Table, asset: number): boolean {
  const own = firstValues(table, asset);
  const positive = own.filter((value) => value > 0);
  const steps = positive.slice(1).map((value, row) => Math.max(value / positive[row], positive[row] / value));
  const isFew = own.length - positive.length <= own.length / 4 || typicalSize(table) > 1;
  return isFew && holdsForMost(steps, (step) => step < PRICE_STEP.usual);
}

/** A price stays near the one before it. Gross returns fall on either side of 1, and are nearer to 1 than to each other. */
function looksGross(table: Table, { least, most }: Survey): boolean {
  const filled = [...least.keys()].filter((asset) => least[asset] < Infinity);
  const straddling = filled.filter((asset) => least[asset] < 1 && most[asset] > 1 && most[asset] < 3);
  if (2 * straddling.length < filled.length || !holdsForMost(filled, (asset) => most[asset] < 3))
    return false;
  return holdsForMost(straddling, (asset) => {
    const own = firstValues(table, asset);
    const fromOne = own.reduce((total, value) => total + (value - 1) ** 2, 0) / own.length;
    const fromLast =
      own.slice(1).reduce((total, value, row) => total + (value - own[row]) ** 2, 0) / (own.length - 1);
    const mayBeRebased = own[0] === 1 && own.length < MANY_VALUES;
    return own.length > 2 && !mayBeRebased && fromOne > LEAST_GROSS_MOVE ** 2 && fromLast > fromOne;
  });
}

/** @param isStated - Whether the user said that the numbers are prices. */
export function checkPrices(table: Table, found: Survey, isStated: boolean): void {
  const { values, assets } = table;
  const { least, most } = found;
  const likely = (): Input =>
    typicalSize(table) > TYPICAL_RETURN_LIMIT || least.some((value) => value < -1) ? "percent" : "returns";
  const asset = least.findIndex((value) => value <= 0);
  if (asset >= 0) {
    const evidence = `${locate(table, asset, least[asset])}, but a price is positive`;
    const isAlone = 2 * least.filter((value) => value <= 0).length <= assets.length && typicalSize(table) > 1;
    if (!isAlone && !isSlip(table, asset) && typicalSize(table) < LEAST_SURE_PRICE)
      throw wrongInput(evidence, likely());
    throw new CrossfolioError("price", `${evidence}: correct the cell, or leave it blank`);
  }
  if (!isStated && looksGross(table, found)) {
    throw new CrossfolioError(
      "input",
      phrase`the numbers scatter around 1, as gross returns (1.01 for 1%) do: say which they are with ${control("input", "gross", "prices")}`,
    );
  }
  if (rowCount(table) < 3 || most.some((value) => value >= 1)) return;
  const change = typical(values, (at) => Math.abs(Math.log(values[at] / values[at - assets.length])));
  if (change > Math.log(PRICE_STEP.most)) {
    throw wrongInput("the numbers are all below 1 and jump about too much to be prices", likely());
  }
}

/**
 * @param table - Of fractions, whatever the file held.
 * @param input - What it held.
 */
export function checkReturns(table: Table, found: Survey, input: Input): Warning[] {
  const { least, most } = found;
  const isLong = rowCount(table) >= MANY_VALUES;
  const isFine = (frequencyOf(table.dates)?.periodsPerYear ?? 12) >= 12;
  const inPercent = (value: number): string => `${Number((100 * value).toPrecision(6))}%`;
  const lowest = least.findIndex((value) => value < -1);
  if (lowest >= 0) {
    const evidence = `${locate(table, lowest, least[lowest], inPercent)}, a loss of more than 100%`;
    if (input === "returns") throw wrongInput(evidence, "percent");
    throw new CrossfolioError("input", `${evidence}: correct the cell`);
  }
  const isLarge = isLong && isFine && typicalSize(table) > TYPICAL_RETURN_LIMIT;
  const isPercent = isLarge && input === "returns";
  // An asset with a short history may well gain on each of its rows, so only the table can speak for it.
  const { prices, filled } = findPriceColumns(table.values, table.assets.length, table.dates);
  const steady =
    2 * prices.length > filled
      ? prices[0]
      : prices.find(({ count, least }) => count >= MANY_VALUES || (count > 2 && least > 1));
  if (steady && !(isPercent && least.some((value) => value < 0) && steady.least < 1)) {
    const evidence = `${table.assets[steady.column]} would gain ${inPercent(steady.least)} or more in every period`;
    throw wrongInput(evidence, input === "returns" && looksGross(table, found) ? "gross" : "prices");
  }
  if (isLarge && input !== "percent") {
    const evidence = `the typical return would be ${Math.round(100 * typicalSize(table))}%`;
    throw wrongInput(evidence, isPercent ? "percent" : "returns");
  }
  const isTiny =
    most.every((value) => 100 * value < TYPICAL_RETURN_LIMIT) && least.every((value) => value < 0);
  if (input !== "percent" || !isLong || !isTiny) return [];
  const { parts } = wrongInput(`no return reaches ${TYPICAL_RETURN_LIMIT}%`, "returns");
  return [{ code: "tiny-returns", ...worded(parts) }];
}
