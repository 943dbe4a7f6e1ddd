/** The way from the weights held now to the new ones. */
import { checkNonNegative } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { control } from "../../data/message.ts";
import { type ByAsset, isByAsset, resolveByAsset } from "../by-asset.ts";
import { checkHoldings, type Definitions } from "../definition.ts";
import { checkNotPercentages } from "../percentages.ts";
import { type Bound, checkBounds, mapSides, resolveSides } from "./bounds.ts";
import { TRADE_COSTS, type TradeCostOptions } from "./costs.ts";

export interface TradingOptions extends TradeCostOptions {
  /** The weights held now; others are 0. If they sum to less than 1, the rest is new cash. */
  current?: ByAsset;
  /** The most that Σ|w - current| may be. Purchases and sales both count. */
  maxTurnover?: number;
  /** The least and the most of each w - current (others are free). A lower side of 0 is "do not sell", and both 0 is frozen. */
  tradeBounds?: readonly [low: Bound, high: Bound];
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

  ...TRADE_COSTS,

  maxTurnover: {
    flag: { kind: "weight", help: "the most that purchases and sales may total, such as 20%" },
    resolve(most, problem, context) {
      checkHoldings("maxTurnover", context);
      problem.maxTurnover = most === Infinity ? most : checkNonNegative("maxTurnover", most);
    },
  },

  tradeBounds: {
    flag: { kind: "sides", help: "limits on each trade: such as -2%,2%, or a CSV file with asset,min,max" },
    resolve(sides, problem, context) {
      checkHoldings("tradeBounds", context);
      problem.tradeBounds = resolveSides("tradeBounds", sides, problem);
    },
    check: checkBounds,
    mapAssets: mapSides,
  },
};
