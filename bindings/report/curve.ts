/** Traces the frontier finely enough to be drawn. */

import { CrossfolioError } from "../data/errors.ts";
import type { Returns } from "../data/table.ts";
import { efficientFrontier } from "../portfolios/frontier.ts";
import { minVariance } from "../portfolios/optimize.ts";
import type { Portfolio, ReturnsOrModel } from "../portfolios/types.ts";
import { SOFT_NAMES } from "../problem/terms/giving-way.ts";
import { minRisk, type RiskOptions } from "../risks/optimize.ts";

const POINTS = 50;
const RISK_POINTS = 25;

/** Near its top a frontier is all but flat, so that one step in the mean may span a third of its length. */
function meansNearTop(even: readonly Portfolio[]): number[] {
  const [below, top] = even.slice(-2).map(({ mean }) => mean);
  return [1.5, 0.75, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05, 0.02].map((steps) => top - steps * (top - below));
}

/** Each point is a solve, so there are fewer. Without a top, it is drawn to twice the mean of `portfolio`. */
function traceRisk(returns: Returns, options: RiskOptions, portfolio: Portfolio): Portfolio[] {
  try {
    return efficientFrontier(returns, { ...options, points: RISK_POINTS });
  } catch (error) {
    if (!(error instanceof CrossfolioError) || error.code !== "unbounded") throw error;
  }
  const { mean, volatility } = minRisk(returns, options);
  const reach = Math.max(2 * (portfolio.mean - mean), 0.1 * volatility);
  const means = Array.from({ length: RISK_POINTS }, (_, k) => mean + (reach * k) / (RISK_POINTS - 1));
  return efficientFrontier(returns, { ...options, means });
}

/** The chart's axes are the model's mean and risk, so doubts play no part, nor does a limit that can be bought off. */
function firmTerms({
  meanUncertainty,
  varianceUncertainty,
  ridge,
  soft = {},
  ...options
}: RiskOptions): RiskOptions {
  const isHard = ({ price = Infinity }: { price?: number }): boolean => price === Infinity;
  const priced = SOFT_NAMES.filter((name) => !isHard({ price: soft[name] }));
  return {
    ...options,
    ...Object.fromEntries(priced.map((name) => [name, undefined])),
    groups: options.groups?.filter(isHard),
    exposures: options.exposures?.filter(isHard),
    maxRisk: options.maxRisk?.filter(isHard),
  };
}

/**
 * Limits on the number and size of holdings are left out: they would cost a search for each point, and break the line.
 * With infinite bounds the frontier has no top, so it is drawn to twice the volatility of `portfolio`.
 */
export function traceCurve(
  returns: ReturnsOrModel,
  { maxAssets, minPosition, maxNodes, risk, ...given }: RiskOptions,
  portfolio: Portfolio,
): Portfolio[] {
  const options = firmTerms(given);
  if (risk) return traceRisk(returns as Returns, { ...options, risk }, portfolio);
  try {
    const even = efficientFrontier(returns, { ...options, points: POINTS });
    return [...even, ...efficientFrontier(returns, { ...options, means: meansNearTop(even) })];
  } catch (error) {
    if (!(error instanceof CrossfolioError) || error.code !== "unbounded") throw error;
  }
  const lowest = minVariance(returns, options);
  const reach = 2 * Math.max(portfolio.volatility, lowest.volatility) - lowest.volatility;
  // The curve is steepest at its foot, where the steps are therefore shortest.
  const shares = Array.from({ length: POINTS }, (_, k) => (k + 1) / POINTS);
  const volatilities = shares.map((share) => lowest.volatility + reach * share * share);
  return [lowest, ...efficientFrontier(returns, { ...options, volatilities })];
}
