/**
 * The product's main functions in plain TypeScript, as an independent check and a baseline for speed. They
 * share its types, input checks, calendars and backtest loop, but none of its numerics, and never run WebAssembly.
 * Equation numbers are those of "Portfolio Optimization via Transfer Learning".
 */

import { runBacktest } from "../backtest/backtest.ts";
import type { Backtest, BacktestOptions } from "../backtest/types.ts";
import { checkPositive } from "../data/checks.ts";
import { withJson } from "../data/json.ts";
import type { Returns } from "../data/table.ts";
import { type BlackLittermanOptions, checkBeliefs, posteriorOf } from "../models/beliefs.ts";
import { checkSetting, PORTFOLIO_OPTIONS } from "../portfolios/inputs.ts";
import type {
  EstimatedMoments,
  OptimalPortfolio,
  PortfolioOptions,
  ReturnsOrModel,
} from "../portfolios/types.ts";
import {
  objectiveToday,
  type TransferOptions,
  type TransferPortfolio,
  transferToday,
} from "../strategies/transfer.ts";
import type { ValidationObjective } from "../transfer/types.ts";
import { blend } from "./black-litterman.ts";
import { readModel } from "./load.ts";
import { optimize, referenceEngine } from "./strategies.ts";

export type { Verdict } from "./certificate.ts";
export { factorModel } from "./factors.ts";
export type { Objective } from "./figures.ts";
export { type TransferVerdict, verifyTransfer } from "./grid.ts";
export type { OrdersAnswer, OrdersOptions, OrdersVerdict } from "./orders.ts";
export { verify } from "./verify.ts";

/**
 * The mean (3) and covariance (4), as `moments` of `crossfolio`.
 * @example moments([[0.01, 0.02], [0.03, 0]]).mean; // [0.02, 0.01]
 */
export function moments(
  returns: Returns,
  options: Pick<PortfolioOptions, "estimator" | "meanEstimator"> = {},
): EstimatedMoments {
  const setting = checkSetting("moments", returns, options, ["estimator", "meanEstimator"]);
  const { assets } = setting.shape;
  const { mean, covariance, shrinkage } = readModel(returns, setting);
  return withJson({
    mean,
    covariance,
    ...(assets && { assets }),
    ...(shrinkage !== undefined && { shrinkage }),
  });
}

/**
 * As `maxSharpe` of `crossfolio`. Where no portfolio within bounds or groups has a
 * positive mean, both run a local search, and may end on different vertices.
 * @example maxSharpe({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }).weights; // [1/3, 2/3]
 */
export function maxSharpe(input: ReturnsOrModel, options: PortfolioOptions = {}): OptimalPortfolio {
  return optimize(input, checkSetting("maxSharpe", input, options), { kind: "max-sharpe" });
}

/**
 * The least wᵀΣw, as `minVariance` of `crossfolio`.
 * @example minVariance({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }).weights; // [0.2, 0.8]
 */
export function minVariance(input: ReturnsOrModel, options: PortfolioOptions = {}): OptimalPortfolio {
  return optimize(input, checkSetting("minVariance", input, options), { kind: "min-variance" });
}

/**
 * The highest μᵀw - (riskAversion / 2) · wᵀΣw, as `meanVariance` of `crossfolio`.
 * @example meanVariance({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }, { riskAversion: 10 }).weights; // [0.3, 0.7]
 */
export function meanVariance(
  input: ReturnsOrModel,
  options: PortfolioOptions & { riskAversion: number },
): OptimalPortfolio {
  const riskAversion = checkPositive("riskAversion", options?.riskAversion);
  const setting = checkSetting("meanVariance", input, options, [...PORTFOLIO_OPTIONS, "riskAversion"]);
  return optimize(input, setting, { kind: "mean-variance", riskAversion });
}

/**
 * Transfer's score and its gradient, as `forwardValidation` of `crossfolio`.
 * @example
 * const market = (phase) => Array.from({ length: 300 }, (_, t) => [Math.sin(t + phase) / 50 + 0.001, Math.cos(2 * t) / 100]);
 * forwardValidation(market(0), [market(1)])([0.5, 0.5]).value;
 */
export function forwardValidation(
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions = {},
): ValidationObjective {
  return objectiveToday(target, sources, options, referenceEngine);
}

/**
 * Algorithm 1, as `transfer` of `crossfolio`. It searches from many starts and has no bound, so its `optimalityGap` is
 * Infinity for the Sharpe ratio.
 * @example
 * const market = (phase) => Array.from({ length: 300 }, (_, t) => [Math.sin(t + phase) / 50 + 0.001, Math.cos(2 * t) / 100]);
 * transfer(market(0), [market(1)]).datasetWeights; // the target's share first
 */
export function transfer(
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions = {},
): TransferPortfolio {
  return transferToday(target, sources, options, referenceEngine);
}

/**
 * Scores a strategy out of sample, as `backtest` of `crossfolio`. Every fit starts from its rows.
 * @throws CrossfolioError `no-reference` for `target-mean` and `target-volatility`.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * backtest(returns, { strategy: "min-variance", periods: 250 }).metrics.sharpe;
 */
export function backtest(target: Returns, options: BacktestOptions): Backtest {
  return runBacktest(target, options, referenceEngine);
}

/** The market's implied means moved toward some views, as `blackLitterman` of `crossfolio`. */
export function blackLitterman(input: ReturnsOrModel, options: BlackLittermanOptions): EstimatedMoments {
  const { setting, beliefs } = checkBeliefs(input, options);
  return posteriorOf(blend(readModel(input, setting), beliefs, setting.shape), input, setting, beliefs);
}
