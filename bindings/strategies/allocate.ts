/** Today's portfolio, by transfer or by any other strategy. */
import { checkOptions } from "../data/checks.ts";
import type { Returns } from "../data/table.ts";
import type { OptimalPortfolio, Portfolio, ReturnsOrModel } from "../portfolios/types.ts";
import type { ValidationObjective } from "../transfer/types.ts";
import { coreEngine } from "./core-engine.ts";
import { type AllocateOptions, decideToday } from "./today.ts";
import { objectiveToday, type TransferOptions, type TransferPortfolio, transferToday } from "./transfer.ts";

/** A portfolio, with the proof of an optimizer or the details of `transfer` where the strategy has them. */
export type Allocation = Portfolio & Partial<OptimalPortfolio & TransferPortfolio>;

/**
 * A portfolio for the target that borrows from related markets. It mixes each dataset's max-Sharpe
 * allocation with the weights that would have scored best on the target's later blocks (Algorithm 1
 * of "Portfolio Optimization via Transfer Learning"). `mean`, `volatility` and `sharpe` are the estimator's.
 * @param sources - Of any length, and dated if the target is. Their columns are matched by `pairs`, by name or by position.
 * @throws CrossfolioError for datasets that cannot be paired, or too few shared rows.
 * @example
 * const market = (phase) => Array.from({ length: 300 }, (_, t) => [Math.sin(t + phase) / 50 + 0.001, Math.cos(2 * t) / 100]);
 * transfer(market(0), [market(1)], { bounds: [0, 0.7] }).datasetWeights; // the target's share first
 */
export function transfer(
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions = {},
): TransferPortfolio {
  return transferToday(target, sources, options, coreEngine);
}

/**
 * The score that `transfer` maximises: the mean, over the target's validation blocks, of the
 * Sharpe ratio of a mix of allocations that were fitted before each block. With `objective: "variance"` it is the
 * variance that `transfer` minimises. All fits happen in this call.
 * @example
 * const market = (phase) => Array.from({ length: 300 }, (_, t) => [Math.sin(t + phase) / 50 + 0.001, Math.cos(2 * t) / 100]);
 * forwardValidation(market(0), [market(1)])([0.5, 0.5]).value;
 */
export function forwardValidation(
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions = {},
): ValidationObjective {
  return objectiveToday(target, sources, options, coreEngine);
}

/**
 * The portfolio that any strategy would hold after the target's last row. NaN is a missing return: only the assets
 * that are eligible then get a weight. Moments serve the strategies that only optimize or weigh them.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * allocate(returns, { strategy: { kind: "risk-parity", estimator: "ledoit-wolf" } }).weights;
 */
export function allocate(target: ReturnsOrModel, options: AllocateOptions): Allocation {
  checkOptions("allocate", options, [
    "strategy",
    "sources",
    "pairs",
    "universe",
    "factors",
    "riskFree",
    "periodsPerYear",
  ]);
  return decideToday(target, options, coreEngine);
}
