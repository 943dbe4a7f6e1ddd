import {
  checkFinite,
  checkNonNegative,
  checkOptions,
  checkPositive,
  checkSize,
  invalidOption,
} from "../data/checks.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { assetName, checkNames } from "../data/table.ts";
import { type ByAsset, isByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import {
  LIMIT_NAMES,
  type LimitOptions,
  resolveProblem,
  TERMS,
  type Terms,
  termsOf,
} from "../problem/terms.ts";
import { tidy } from "./lots.ts";
import { type Position, Rounding } from "./rounding.ts";

/** The limits are those of the optimizers, but by default nothing is limited, and `budget` is at most 1. */
export interface SharesOptions
  extends LimitOptions,
    Pick<Terms, "maxTurnover" | "maxAssets" | "minPosition"> {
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
  /** Cash left over, before any fees. It is negative only where `budget` allows borrowing. */
  cash: number;
  /** What the shares amount to, as parts of the whole sum. */
  weights: Float64Array;
  warnings: Warning[];
}

/** Every term that rounding can keep to. */
export const ROUNDED_TERMS = [...LIMIT_NAMES, "maxTurnover", "maxAssets", "minPosition"] as const;
const OPTIONS = ["holdings", "assets", "minTrade", "lotSize", ...ROUNDED_TERMS];
/** As near as the optimizers promise to meet a limit. */
const MET = 1e-9;

/** Cash and the holdings that have a price. */
export function worthOf(held: ArrayLike<number>, prices: ArrayLike<number>, cash: number): number {
  let worth = checkFinite("cash", cash);
  for (let i = 0; i < held.length; i++) if (!Number.isNaN(prices[i])) worth += held[i] * prices[i];
  return checkPositive("the total of cash and holdings", worth);
}

/** Lower limits, and exposures that sales could push either way, may be missed by what rounding takes. */
function missedLimits(problem: Problem, weights: Float64Array): Warning[] {
  const shown = (level: number): number => Number(level.toPrecision(4));
  const missed = (name: string, level: number, min: number, max: number, unit = 1): string[] => {
    if (level < min - MET * unit) return [`${name} (${shown(level)}, under ${min})`];
    return level > max + MET * unit ? [`${name} (${shown(level)}, over ${max})`] : [];
  };
  const { assets, low, high, maxAssets, minPosition } = problem;
  const held = [...weights.keys()].filter((i) => weights[i] !== 0);
  const all = [
    ...missed("the number of assets", held.length, 0, maxAssets),
    ...held.flatMap((i) => missed(assetName(assets, i), Math.abs(weights[i]), minPosition, Infinity)),
    ...Array.from(weights).flatMap((weight, i) =>
      missed(assetName(assets, i), weight, entryOf(low, i), entryOf(high, i)),
    ),
    // What is not invested shows as cash.
    ...limitsOf({ ...problem, budget: { min: -Infinity, max: problem.budget.max } }).flatMap((limit) =>
      missed(limit.name, levelOf(limit, weights), limit.min, limit.max, unitOf(limit)),
    ),
  ];
  return all.length === 0
    ? []
    : [{ code: "limit-missed", message: `rounded to lots, the orders miss the limits of ${listNames(all)}` }];
}

/**
 * Turns weights into orders. Each asset gets the shares that its weight pays for in full; what is left buys one
 * more lot of those that it brings nearest their weight, while it lasts and the limits allow. The weights achieved
 * never pass an upper bound or a group's max. A holding within half a lot of its weight is left as it is.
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
  const weightsOf = (shares: Float64Array): Float64Array =>
    shares.map((own, i) => (own * price[i]) / worth || 0);
  const problem = resolveProblem(
    {
      bounds: [-Infinity, Infinity],
      budget: [-Infinity, 1],
      ...termsOf(options),
      current: new Float64Array(count),
    },
    { rows: 0, columns: count, assets },
  );
  // Weights that come from shares are no percentages, however leveraged, so they enter after the check for those.
  problem.current = weightsOf(held);
  TERMS.maxAssets.check?.(problem);
  const invested = target.reduce((total, weight) => total + weight);
  if (invested > problem.budget.max + MET) {
    const most = options.budget === undefined ? "the whole sum" : "the budget";
    throw new CrossfolioError("weights", `the weights total ${invested}, more than ${most}`);
  }

  const positions = [...target.keys()]
    .filter((column) => !Number.isNaN(price[column]))
    .map(
      (column): Position => ({
        column,
        held: held[column],
        lot: entryOf(lots, column),
        // Without a lot size it is the position that is whole, and with one the trade.
        origin: options.lotSize === undefined ? 0 : held[column],
        least: minTrade / price[column],
        size: price[column] / worth,
        exact: (target[column] * worth) / price[column],
      }),
    );
  const rounding = new Rounding(positions, problem);
  rounding.meetCaps();
  rounding.spend(invested);

  const shares = rounding.shares.map((own, i) => (Number.isNaN(price[i]) ? held[i] : own));
  const achieved = weightsOf(shares);
  const left = positions.reduce((rest, { column }) => rest - shares[column] * price[column], worth);
  const warnings = missedLimits(problem, achieved);
  const unpriced = [...held.keys()].filter((i) => held[i] !== 0 && Number.isNaN(price[i]));
  if (unpriced.length > 0)
    warnings.push(unpricedWarning(unpriced.map((i) => [assetName(assets, i), held[i]])));
  return withJson({
    shares,
    trades: shares.map((own, i) => tidy(own - held[i], Math.abs(own) + Math.abs(held[i]))),
    cash: left < -MET * worth ? left : Math.max(0, left),
    weights: achieved,
    warnings,
  });
}

export function unpricedWarning(holdings: readonly [asset: string, shares: number][]): Warning {
  const listed = holdings.map(([asset, shares]) => `${asset} (${shares})`).join(", ");
  return {
    code: "unpriced",
    message: `the shares of ${listed} have no live price, so they are left alone and not counted`,
  };
}
