import { checkBoolean, checkPositive } from "../data/checks.ts";
import type { Benchmark } from "../problem/terms.ts";
import { fitOnce } from "./fit.ts";
import { checkSetting, PORTFOLIO_OPTIONS } from "./inputs.ts";
import type { OptimalPortfolio, PortfolioOptions, ReturnsOrModel } from "./types.ts";

const MEAN_VARIANCE_OPTIONS = [...PORTFOLIO_OPTIONS, "riskAversion", "active"];

/**
 * The portfolio with the highest Sharpe ratio, (μᵀw - riskFree) / √(wᵀΣw).
 * If no portfolio beats the risk-free rate, it returns the least bad one, with a warning.
 * @param input - Simple returns per period, or their moments. Not modified.
 * @throws CrossfolioError for bad data, limits that cannot be met, or a riskless mix with a positive mean.
 * @example maxSharpe({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }).weights; // [1/3, 2/3]
 */
export function maxSharpe(input: ReturnsOrModel, options: PortfolioOptions = {}): OptimalPortfolio {
  return fitOnce(input, checkSetting("maxSharpe", input, options), { kind: "max-sharpe" });
}

/**
 * The portfolio with the least variance, wᵀΣw. `riskFree` enters only the reported Sharpe ratio.
 * @param input - Simple returns per period, or their moments. Not modified.
 * @throws CrossfolioError for bad data, or limits that cannot be met.
 * @example minVariance({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }).weights; // [0.2, 0.8]
 */
export function minVariance(input: ReturnsOrModel, options: PortfolioOptions = {}): OptimalPortfolio {
  return fitOnce(input, checkSetting("minVariance", input, options), { kind: "min-variance" });
}

/**
 * The portfolio that maximises μᵀw - (riskAversion / 2) · wᵀΣw (Markowitz, 1952). With `active`, the variance
 * is that of the weights less those of `benchmark`: forecasts, less active risk, less costs.
 * @param input - Simple returns per period, or their moments. Not modified.
 * @throws CrossfolioError for bad data, or limits that cannot be met.
 * @example meanVariance({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }, { riskAversion: 10 }).weights; // [0.3, 0.7]
 */
export function meanVariance(
  input: ReturnsOrModel,
  options: PortfolioOptions & { riskAversion: number; active?: boolean },
): OptimalPortfolio {
  const rule = {
    kind: "mean-variance",
    riskAversion: checkPositive("riskAversion", options?.riskAversion),
    active: options.active !== undefined && checkBoolean("active", options.active),
  } as const;
  return fitOnce(input, checkSetting("meanVariance", input, options, MEAN_VARIANCE_OPTIONS), rule);
}

/**
 * The portfolio with the highest net mean that the limits allow, such as `maxVolatility` or `maxRisk`.
 * @param input - Simple returns per period, or their moments. Not modified.
 * @throws CrossfolioError for bad data, limits that cannot be met, or a mean that rises without end.
 * @example maxMean({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }, { bounds: [0, 0.6] }).weights; // [0.6, 0.4]
 */
export function maxMean(input: ReturnsOrModel, options: PortfolioOptions = {}): OptimalPortfolio {
  return fitOnce(input, checkSetting("maxMean", input, options), { kind: "max-mean" });
}

/**
 * The portfolio that follows a benchmark most closely: the least standard deviation of its return less the
 * benchmark's. That is of use where the terms keep it from being the benchmark, or where only its returns are known.
 * @param input - Simple returns per period, or their moments if the benchmark is weights. Not modified.
 * @throws CrossfolioError for bad data, or limits that cannot be met.
 * @example minTrackingError({ mean: [0, 0], covariance: [[1, 0], [0, 1]] }, { benchmark: [0.9, 0.1], bounds: [0, 0.7] }).weights; // [0.7, 0.3]
 */
export function minTrackingError(
  input: ReturnsOrModel,
  options: PortfolioOptions & { benchmark: Benchmark },
): OptimalPortfolio {
  return fitOnce(input, checkSetting("minTrackingError", input, options ?? {}), {
    kind: "min-tracking-error",
  });
}
