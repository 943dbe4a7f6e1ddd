/** One backtest of a comparison, on whichever thread. */
import { strategyOfSpec } from "../account/strategy.ts";
import { runBacktest } from "../backtest/backtest.ts";
import type { Backtest, BacktestOptions } from "../backtest/types.ts";
import { CrossfolioError } from "../data/errors.ts";
import { phrase } from "../data/message.ts";
import type { Table } from "../data/table.ts";
import { networkStrategy } from "../network/strategy.ts";
import { coreEngine } from "../strategies/core-engine.ts";
import { takesFactors, unusedFactors, usesSources } from "../strategies/table.ts";
import type { AnySpec, Strategy } from "../strategies/types.ts";
import { isNetworkSetting, isRebalanceSetting, kindOf, type Setting } from "./grid.ts";

/** What all the backtests of a comparison share. */
export interface Ground {
  returns: Table;
  options: Omit<BacktestOptions, "strategy">;
  keepWeights: boolean;
  /** As in `Run`. */
  sharesFactors?: boolean;
}

/** Without `weights`, unless they were asked for: they are periods x assets for each setting. */
export type ComparedBacktest = Omit<Backtest, "weights"> & Partial<Pick<Backtest, "weights">>;

function strategyOf({ strategy }: Setting): Strategy {
  if (isRebalanceSetting(strategy)) return strategyOfSpec(strategy);
  if (!isNetworkSetting(strategy)) return strategy;
  const { retrainEvery, ...network } = strategy;
  return networkStrategy(network, { retrainEvery });
}

export const borrows = ({ strategy }: Setting): boolean => usesSources(kindOf(strategy) ?? "");

/** A function may return a strategy that does. */
function usesFactors({ strategy }: Setting): boolean {
  if (typeof strategy === "function" || "terms" in strategy) return true;
  return isRebalanceSetting(strategy) ? strategy.estimator === undefined : takesFactors(strategy as AnySpec);
}

export const surelyUsesFactors = (setting: Setting): boolean =>
  typeof setting.strategy !== "function" && usesFactors(setting);

export function checkFactorsUsed(settings: readonly Setting[], factors: unknown): void {
  if (factors !== undefined && !settings.some(usesFactors)) throw unusedFactors();
}

export function backtestSetting(
  { returns, options, keepWeights, sharesFactors }: Ground,
  setting: Setting,
): ComparedBacktest {
  const { name, window = options.window, rebalanceEvery = options.rebalanceEvery } = setting;
  try {
    const { weights, ...result } = runBacktest(
      returns,
      {
        ...options,
        ...(borrows(setting) ? {} : { sources: undefined, pairs: undefined }),
        factors: usesFactors(setting) ? options.factors : undefined,
        window,
        rebalanceEvery,
        strategy: strategyOf(setting),
      },
      coreEngine,
      sharesFactors,
    );
    return { ...result, strategy: name, ...(keepWeights && { weights }) };
  } catch (cause) {
    if (!(cause instanceof CrossfolioError)) throw cause;
    throw new CrossfolioError(cause.code, phrase`${name}: ${cause.parts}`, { cause });
  }
}
