import {
  checkFinite,
  checkNonNegative,
  checkOptions,
  checkPositive,
  checkSize,
  invalidOption,
} from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { assetName, checkNames } from "../data/table.ts";
import { type ByAsset, isByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { type Column, entryOf } from "../problem/problem.ts";
import { TRADE_COST_NAMES } from "../problem/terms/costs.ts";
import { LIMIT_NAMES, type LimitOptions, type Terms, termsOf } from "../problem/terms.ts";
import { MET } from "./assess.ts";
import { tidy } from "./lots.ts";
import { type Aim, type NearestOrders, nearestOrders } from "./nearest.ts";
import { describeMisses } from "./search.ts";
import { resolveOrderTerms } from "./statement.ts";

/** Beside the limits on weights, the terms that need no model of risk. */
const OTHER_TERMS = [
  "maxTurnover",
  "tradeBounds",
  "maxAssets",
  "minPosition",
  "benchmark",
  "activeBounds",
  ...TRADE_COST_NAMES,
] as const;

/** The terms are those of the optimizers, but by default nothing is limited, and `budget` is at most 1. */
export interface SharesOptions extends LimitOptions, Pick<Terms, (typeof OTHER_TERMS)[number]> {
  /** Shares held now. Their value is invested along with `cash`. */
  holdings?: ByAsset;
  /** Names, for values by name and for messages. */
  assets?: readonly string[];
  /** The least value of a trade, in the currency of `cash`. Only a limit can force a smaller one. */
  minTrade?: number;
  /** Trades are multiples of this many shares, such as 100 or 0.001, unless they close a position. Others trade by 1. */
  lotSize?: number | ByAsset;
}

export interface Shares {
  /** Shares to hold. */
  shares: Float64Array;
  /** Shares to buy, or to sell if negative. */
  trades: Float64Array;
  /** Cash left over, after `cost`. It is negative only where `budget` allows borrowing. */
  cash: number;
  /** What the trades cost, in the currency of `cash`. */
  cost: number;
  /** What the shares amount to, as parts of the whole sum. */
  weights: Float64Array;
  /** Purchases and sales, as a part of the whole sum. */
  turnover: number;
  warnings: Warning[];
}

export const SHARE_TERMS = [...LIMIT_NAMES, ...OTHER_TERMS] as const;
const OPTIONS = ["holdings", "assets", "minTrade", "lotSize", ...SHARE_TERMS];

/** Cash and the holdings that have a price. */
export function worthOf(held: ArrayLike<number>, prices: ArrayLike<number>, cash: number): number {
  let worth = checkFinite("cash", cash);
  for (let i = 0; i < held.length; i++) if (!Number.isNaN(prices[i])) worth += held[i] * prices[i];
  return checkPositive("the total of cash and holdings", worth);
}

function missWarnings({ broken, isProved }: NearestOrders): Warning[] {
  if (broken.length === 0) return [];
  const verdict = isProved ? "no whole lots meet every limit, so the orders" : "rounded to lots, the orders";
  return [{ code: "limit-missed", message: `${verdict} miss the limits of ${describeMisses(broken)}` }];
}

/**
 * Turns weights into the orders that come nearest to them within the limits: those with the least sum of squared
 * differences in weight, the cash's among them. Costs are paid from the cash. Where no orders meet every limit, a
 * warning names those that are missed, which are never an upper bound or a group's max.
 * @param prices - One per asset, in the currency of `cash`. An asset with no weight may have NaN: what is held
 * of it is left alone, and is no part of the sum.
 * @example wholeShares([0.5, 0.5], [50, 25], 100).shares; // [1, 2]
 * @example wholeShares([0.5, 0.5], [60, 25], 100, { bounds: [0, 0.5], lotSize: [0.1, 1] }).shares; // [0.8, 2]
 */
export function wholeShares(
  weights: ArrayLike<number>,
  prices: ArrayLike<number>,
  cash: number,
  options: SharesOptions = {},
): Shares {
  checkOptions("wholeShares", options, OPTIONS);
  return sharesFor(weights, prices, cash, options, { isOptimized: false });
}

/** `wholeShares` under any terms. */
export function sharesFor(
  weights: ArrayLike<number>,
  prices: ArrayLike<number>,
  cash: number,
  options: SharesOptions & Terms,
  aim: Omit<Aim, "weights">,
): Shares {
  const { assets, holdings, lotSize = 1 } = options;
  const count = weights?.length;
  if (!(count > 0)) throw invalidOption("weights", "one number an asset", weights);
  checkSize(count, 0);
  if (prices?.length !== count) throw invalidOption("prices", "one number an asset", prices);
  if (assets !== undefined && assets?.length !== count)
    throw invalidOption("assets", "one name an asset", assets);
  const universe = { count, assets: assets && checkNames(assets, "the orders") };
  const target = resolveByAsset("the weight", Array.from(weights), universe);
  const price = Float64Array.from(prices, (value, i) =>
    Number.isNaN(value) && target[i] === 0
      ? value
      : checkPositive(`the price of ${assetName(assets, i)}`, value),
  );
  const held =
    holdings === undefined ? new Float64Array(count) : resolveByAsset("the holding", holdings, universe);
  const lots = isByAsset(lotSize)
    ? resolveByAsset("lotSize", lotSize, universe, 1, checkPositive)
    : checkPositive("lotSize", lotSize);
  const minTrade = checkNonNegative("minTrade", options.minTrade ?? 0);
  const worth = worthOf(held, price, cash);
  const problem = resolveOrderTerms(
    {
      bounds: [-Infinity, Infinity],
      budget: [-Infinity, 1],
      tradingCost: 0,
      horizon: 1,
      ...termsOf(options),
    },
    { rows: (aim.risk?.returns?.length ?? 0) / count, columns: count, assets },
  );
  const invested = target.reduce((total, weight) => total + weight);
  if (invested > problem.budget.max + MET) {
    const most = options.budget === undefined ? "the whole sum" : "the budget";
    throw new CrossfolioError("weights", `the weights total ${invested}, more than ${most}`);
  }

  const { budget, low, high } = problem;
  const isPriced = (i: number): boolean => !Number.isNaN(price[i]);
  const ifPriced = (column: Column, otherwise: number): Float64Array =>
    price.map((_, i) => (isPriced(i) ? entryOf(column, i) : otherwise));
  const found = nearestOrders(
    {
      // One number is the most to invest, as lots cannot hit it.
      problem: {
        ...problem,
        low: ifPriced(low, 0),
        high: ifPriced(high, 0),
        budget: budget.min < budget.max ? budget : { ...budget, min: -Infinity },
      },
      ...{ prices: ifPriced(price, 1), held: ifPriced(held, 0), cash, lotSize: lots, minTrade },
      roundsPositions: options.lotSize === undefined,
      minCash: Math.min(0, 1 - budget.max) * worth,
      ...{ ticketFee: 0, maxTrades: Infinity, riskAversion: 0, horizon: problem.horizon },
    },
    worth,
    { ...aim, weights: target },
  );
  const { trades } = found;
  const warnings = missWarnings(found);
  const unpriced = [...held.keys()].filter((i) => held[i] !== 0 && Number.isNaN(price[i]));
  if (unpriced.length > 0)
    warnings.push(unpricedWarning(unpriced.map((i) => [assetName(assets, i), held[i]])));
  return withJson({
    shares: trades.map((trade, i) => tidy(held[i] + trade, Math.abs(held[i]) + Math.abs(trade))),
    trades,
    cash: found.cash,
    cost: found.costs.reduce((total, cost) => total + cost),
    weights: found.weights,
    turnover: trades.reduce((total, trade, i) => total + (trade && Math.abs(trade) * price[i]), 0) / worth,
    warnings,
  });
}

export function unpricedWarning(holdings: readonly [asset: string, shares: number][]): Warning {
  const listed = holdings.map(([asset, shares]) => `${asset} (${shares})`).join(", ");
  return {
    code: "unpriced",
    message: `the shares of ${listed} have no current price, so they are left alone and not counted`,
  };
}
