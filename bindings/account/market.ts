/** Checks of a market, short of any numerics. */
import { checkOptions, invalidOption } from "../data/checks.ts";
import { dayNumber } from "../data/dates.ts";
import { CrossfolioError, describe, listNames, type Warning } from "../data/errors.ts";
import { assetName, type Shape } from "../data/table.ts";
import { checkSetting, isMoments, type Setting } from "../portfolios/inputs.ts";
import { isByAsset, isList } from "../problem/by-asset.ts";
import type { Market } from "./types.ts";

/** What an account is checked against. Plain data, which can pass between threads. */
export interface Quoted {
  shape: Shape;
  /** Those of the model, or else `#0`, `#1` and so on. */
  assets: readonly string[];
  prices: Float64Array;
  date: string | undefined;
  warnings: readonly Warning[];
}

export const toDay = (date: unknown): number => (typeof date === "string" ? dayNumber(date) : Number.NaN);

export const dateError = (subject: string, date: unknown): CrossfolioError =>
  new CrossfolioError(
    "date",
    `${subject} is dated ${describe(date)}: write a day of the calendar, as YYYY-MM-DD`,
  );

function checkPrices(given: Market["prices"], assets: readonly string[]): Float64Array {
  if (!isByAsset(given)) throw invalidOption("prices", "one number an asset, in a list or by name", given);
  if (isList(given) && given.length !== assets.length)
    throw new CrossfolioError(
      "price",
      `prices must hold one number for each of the ${assets.length} assets of the model, got ${given.length}`,
    );
  const values = isList(given)
    ? Array.from(given)
    : assets.map((asset) => (given instanceof Map ? given.get(asset) : Reflect.get(given, asset)));
  const faulty = assets.flatMap((asset, i) =>
    Number.isFinite(values[i]) && values[i] > 0 ? [] : `${asset} (${describe(values[i])})`,
  );
  if (faulty.length === 0) return Float64Array.from(values);
  const fix = "give each asset of the model a positive price, or take it out of the model";
  throw new CrossfolioError("price", `there is no price for ${listNames(faulty)}: ${fix}`);
}

export function checkMarket(market: Market): { quoted: Quoted; setting: Setting } {
  checkOptions("the market", market, ["date", "prices", "model", "estimator", "assumeValid"]);
  const { model, assumeValid } = market;
  if (typeof model !== "object" || model === null)
    throw invalidOption("the market's model", "returns, moments or a factor model", model);
  const estimator = market.estimator ?? (isMoments(model) ? undefined : "ledoit-wolf");
  // The length of a year is the policy's to find, and only if it needs one.
  const setting = checkSetting("the market", model, { estimator, assumeValid, periodsPerYear: 1 });
  const { shape } = setting;
  const assets = Array.from({ length: shape.columns }, (_, i) => String(assetName(shape.assets, i)));
  const last = shape.dates?.at(-1);
  const { date = last } = market;
  if (date !== undefined && Number.isNaN(toDay(date))) throw dateError("the market", date);
  const message = `the returns run to ${last}, so orders of ${date} look ahead: leave out the later rows`;
  const warnings: Warning[] = last && date && last > date ? [{ code: "leaking", message }] : [];
  return { quoted: { shape, assets, prices: checkPrices(market.prices, assets), date, warnings }, setting };
}
