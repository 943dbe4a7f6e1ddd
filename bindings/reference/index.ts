/**
 * The product's main functions in plain TypeScript, as an independent check and a baseline for speed. They
 * share its types, input checks, calendars and backtest loop, but none of its numerics, and never run WebAssembly.
 * Equation numbers are those of "Portfolio Optimization via Transfer Learning".
 */

import { runBacktest } from "../backtest/backtest.ts";
import type { Backtest, BacktestOptions } from "../backtest/types.ts";
import { checkPositive } from "../data/checks.ts";
import { withJson } from "../data/json.ts";
import { assetName, type Returns } from "../data/table.ts";
import { type BlackLittermanOptions, checkBeliefs, posteriorOf } from "../models/beliefs.ts";
import { reachedLimits } from "../portfolios/binding.ts";
import { checkSetting, PORTFOLIO_OPTIONS, type Setting } from "../portfolios/inputs.ts";
import { objectiveOf } from "../portfolios/levels.ts";
import { caveatOf, constantWarning, failureOf, toPortfolio } from "../portfolios/outcome.ts";
import type {
  EstimatedMoments,
  Estimator,
  OptimalPortfolio,
  PortfolioOptions,
  ReturnsOrModel,
} from "../portfolios/types.ts";
import {
  objectiveToday,
  type TransferOptions,
  type TransferPortfolio,
  transferToday,
} from "../strategies/today.ts";
import type { ValidationObjective } from "../transfer/types.ts";
import type { Rule as Aim } from "../wasm/solver.ts";
import { isFailure } from "../wasm/status.ts";
import { dot } from "./algebra.ts";
import { blend } from "./black-litterman.ts";
import { fitModel, modelFor, ZERO_VARIANCE } from "./fit.ts";
import { readModel } from "./load.ts";
import { varianceOf } from "./moments.ts";
import { regionOf } from "./region.ts";
import { referenceEngine, ruleOf } from "./strategies.ts";

export type { Verdict } from "./certificate.ts";
export { factorModel } from "./factors.ts";
export type { Objective } from "./figures.ts";
export { verify } from "./verify.ts";

/** It solves under bounds and groups, and its shadow prices are NaN. Answers under other terms go to `verify`. */
function optimize(input: ReturnsOrModel, setting: Setting, aim: Aim): OptimalPortfolio {
  const rule = ruleOf(aim);
  const { assets } = setting.shape;
  const region = regionOf(setting.problem);
  const model = modelFor(rule, readModel(input, setting));
  const { weights, status, residual = Number.NaN } = fitModel(model, rule, region, setting.riskFree);
  if (isFailure(status)) throw failureOf(status, weights, assets);
  const constant = model.isConstant.flatMap((is, i) => (is ? [assetName(assets, i)] : []));
  const warnings = [...caveatOf(status), ...(constant.length > 0 ? [constantWarning(constant)] : [])];
  const variance = varianceOf(model, weights, ZERO_VARIANCE);
  const portfolio = toPortfolio(weights, dot(model.mean, weights), variance, setting, warnings);
  const { shrinkage } = model;
  const binding = reachedLimits(setting.problem, weights);
  const objective = objectiveOf(aim, portfolio.mean, variance, Number.NaN, setting.riskFree);
  return { ...portfolio, objective, residual, binding, ...(shrinkage !== undefined && { shrinkage }) };
}

/**
 * The mean (3) and covariance (4), as `moments` of `crossfolio`.
 * @example moments([[0.01, 0.02], [0.03, 0]]).mean; // [0.02, 0.01]
 */
export function moments(returns: Returns, options: { estimator?: Estimator } = {}): EstimatedMoments {
  const setting = checkSetting("moments", returns, options, ["estimator"]);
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
 * Algorithm 1, as `transfer` of `crossfolio`.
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
