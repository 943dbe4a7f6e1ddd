/** The way from the weights held now to the new ones. */
import { checkNonNegative, checkPositive } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { control, phrase } from "../../data/message.ts";
import { type ByAsset, isByAsset, resolveByAsset } from "../by-asset.ts";
import { type Context, type Definitions, lacks } from "../definition.ts";
import { checkNotPercentages } from "../percentages.ts";

export interface TradingOptions {
  /** The weights held now; others are 0. If they sum to less than 1, the rest is new cash. */
  current?: ByAsset;
  /** A rate on the value traded, such as 0.001: one, or by asset (others cost nothing). Needs `current` and `horizon`. */
  tradingCost?: number | ByAsset;
  /** The periods over which `tradingCost` is spread. In a backtest, the rebalancing interval by default. */
  horizon?: number;
  /** The most that Σ|w - current| may be. Purchases and sales both count. */
  maxTurnover?: number;
}

function checkHoldings(term: string, { terms, interval }: Context<TradingOptions>): void {
  if (terms.current === undefined && interval === undefined)
    throw lacks(term, phrase`${control("current")}, the weights held now`);
}

export const TRADING: Definitions<TradingOptions> = {
  current: {
    flag: { kind: "weights", help: "the weights held now: a CSV file with asset,weight" },
    resolve(current, problem, { interval }) {
      if (interval !== undefined) {
        const reason = "each decision starts from the weights that the last one has drifted to";
        throw new CrossfolioError("option", `current has no meaning in a backtest or study: ${reason}`);
      }
      problem.current = resolveByAsset("current", current, problem);
    },
    check: (problem) => checkNotPercentages(control("current"), problem.current as Float64Array, problem),
    mapAssets: (current, { values }) => (isByAsset(current) ? values(current) : current),
  },

  tradingCost: {
    flag: {
      kind: "costs",
      help: "weighed against the mean: a rate such as 10bp, or a CSV file with asset,cost",
    },
    resolve(cost, problem, context) {
      checkHoldings("tradingCost", context);
      const horizon = context.terms.horizon ?? context.interval;
      if (horizon === undefined) {
        const reason = "a cost that is paid once would outweigh the mean of a single period";
        throw lacks(
          "tradingCost",
          phrase`${control("horizon")}, the periods for which the weights will be held: ${reason}`,
        );
      }
      problem.horizon = checkPositive("horizon", horizon);
      problem.costs = isByAsset(cost)
        ? resolveByAsset("tradingCost", cost, problem, 0, checkNonNegative)
        : new Float64Array(problem.count).fill(checkNonNegative("tradingCost", cost));
      for (let i = 0; i < problem.count; i++) problem.costs[i] /= horizon;
    },
    mapAssets: (cost, { values }) => (isByAsset(cost) ? values(cost) : cost),
  },

  horizon: {
    flag: { kind: "number", help: "the rows over which that cost is spread" },
    resolve(_horizon, _problem, { terms }) {
      if (terms.tradingCost === undefined) throw lacks("horizon", control("tradingCost"));
    },
  },

  maxTurnover: {
    flag: { kind: "weight", help: "the most that purchases and sales may total, such as 20%" },
    resolve(most, problem, context) {
      checkHoldings("maxTurnover", context);
      problem.maxTurnover = most === Infinity ? most : checkNonNegative("maxTurnover", most);
    },
  },
};
