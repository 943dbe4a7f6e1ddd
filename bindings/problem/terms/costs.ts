/** What comes off the mean. `../costs.ts` says how much. */
import { checkNonNegative, checkPositive } from "../../data/checks.ts";
import { control, phrase } from "../../data/message.ts";
import { type ByAsset, isByAsset, resolveRates } from "../by-asset.ts";
import type { Costs } from "../costs.ts";
import { type AssetMapper, checkHoldings, type Definition, type Definitions, lacks } from "../definition.ts";
import type { Problem } from "../problem.ts";

/** Each rate is one number, or by asset (others cost nothing). They need `current` and `horizon`. */
export interface TradeCostOptions {
  /** A rate on the value traded, such as 0.001: one, or by asset (others cost nothing). Needs `current` and `horizon`. */
  tradingCost?: number | ByAsset;
  /** A rate on purchases alone, such as a stamp duty, on top of `tradingCost`. */
  buyCost?: number | ByAsset;
  /** A rate on sales alone, on top of `tradingCost`. */
  sellCost?: number | ByAsset;
  /** Trades cost Σ impactᵢ·|wᵢ - currentᵢ|^1.5, as large ones move the price. `marketImpact` derives it from volumes. */
  impact?: number | ByAsset;
  /** The periods over which the cost of trades is spread. In a backtest, the rebalancing interval by default. */
  horizon?: number;
}

export interface HoldingCostOptions {
  /** A rate a period on short weights: one, or by asset (others cost nothing). */
  borrowCost?: number | ByAsset;
  /** A rate a period, on top of `riskFree`, on the cash that is borrowed: max(0, Σw - 1). */
  marginRate?: number;
}

export const TRADE_COST_NAMES = ["tradingCost", "buyCost", "sellCost", "impact"] as const;

export const mapRates = (rates: number | ByAsset, { values }: AssetMapper): number | ByAsset =>
  isByAsset(rates) ? values(rates) : rates;

function addRates(problem: Problem, kind: Exclude<keyof Costs, "margin">, rates: Float64Array): void {
  problem.costs ??= {};
  const earlier = problem.costs[kind];
  problem.costs[kind] = earlier ? earlier.map((rate, i) => rate + rates[i]) : rates;
}

const onTrades = (
  name: (typeof TRADE_COST_NAMES)[number],
  kinds: readonly ("buy" | "sell" | "impact")[],
  flag: Definition<unknown>["flag"],
): Definition<number | ByAsset, TradeCostOptions> => ({
  flag,
  resolve(given, problem, context) {
    const rates = resolveRates(name, given, problem);
    checkHoldings(name, context);
    const horizon = context.terms.horizon ?? context.interval;
    if (horizon === undefined) {
      const reason = "a cost that is paid once would outweigh the mean of a single period";
      throw lacks(
        name,
        phrase`${control("horizon")}, the periods for which the weights will be held: ${reason}`,
      );
    }
    problem.horizon = checkPositive("horizon", horizon);
    for (const kind of kinds) addRates(problem, kind, rates);
  },
  isOpen: true,
  mapAssets: mapRates,
});

export const TRADE_COSTS: Definitions<TradeCostOptions> = {
  tradingCost: onTrades("tradingCost", ["buy", "sell"], {
    kind: "costs",
    help: "weighed against the mean: a rate such as 10bp, or a CSV file with asset,cost",
  }),
  buyCost: onTrades("buyCost", ["buy"], { kind: "costs", help: "likewise, on purchases alone" }),
  sellCost: onTrades("sellCost", ["sell"], { kind: "costs", help: "likewise, on sales alone" }),
  impact: onTrades("impact", ["impact"], {
    kind: "impact",
    help: "likewise, on each weight traded to the power 1.5",
  }),

  horizon: {
    flag: { kind: "number", help: "the rows over which those costs are spread" },
    resolve(_horizon, _problem, { terms }) {
      if (TRADE_COST_NAMES.every((name) => terms[name] === undefined))
        throw lacks("horizon", phrase`${control("tradingCost")}, or another cost of trades`);
    },
  },
};

export const HOLDING_COSTS: Definitions<HoldingCostOptions> = {
  borrowCost: {
    flag: {
      kind: "yearly-costs",
      help: "the yearly fee on short weights: a rate, or a CSV file with asset,cost",
    },
    resolve: (given, problem) => addRates(problem, "borrow", resolveRates("borrowCost", given, problem)),
    isOpen: true,
    mapAssets: mapRates,
  },

  marginRate: {
    flag: { kind: "yearly-mean", help: "the yearly rate on borrowed cash, on top of the risk-free rate" },
    resolve(rate, problem) {
      problem.costs = { ...problem.costs, margin: checkNonNegative("marginRate", rate) };
    },
  },
};
