/** The options of `blackLitterman`: what the market holds, and what the investor expects. */

import { checkFinite, checkOptions, checkPositive, checkSize, invalidOption } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { assetName, type Shape } from "../data/table.ts";
import { isIdle } from "../portfolios/idle.ts";
import { checkSetting, type Setting } from "../portfolios/inputs.ts";
import type { EstimatedMoments, Estimator, ReturnsOrModel } from "../portfolios/types.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import type { Beliefs } from "../wasm/model.ts";

/** A forecast for one asset, or for a mix: `{ A: 1, B: -1 }` is what A returns more than B. */
export interface ReturnView {
  /** Assets that are left out have 0. */
  weights: ByAsset;
  /** What that mix will return per period, in total and not in excess of `riskFree`. */
  mean: number;
  /** In (0, 1]: the share of the way from the market's mean to this one that a lone view moves it. Default 0.5. */
  confidence?: number;
}

export interface BlackLittermanOptions {
  /** They are scaled to sum to 1, so market values will do. Assets that are left out have 0. */
  marketWeights: ByAsset;
  views?: readonly ReturnView[];
  /** The market's excess mean over its variance. Default 2.5. */
  riskAversion?: number;
  /** The covariance of the market's implied means, as a share of that of returns. Default 0.05. */
  tau?: number;
  /** Per period. Default 0. */
  riskFree?: number;
  /** Default `"sample"`. For returns only. */
  estimator?: Estimator;
  /** Skips the check that a given covariance matrix is finite, symmetric and positive semidefinite. */
  assumeValid?: boolean;
}

export const BELIEF_DEFAULTS = { riskAversion: 2.5, tau: 0.05, confidence: 0.5 };
const OPTIONS = ["marketWeights", "views", "riskAversion", "tau", "riskFree", "estimator", "assumeValid"];

function checkHolding(name: string, value: unknown): number {
  if (checkFinite(name, value) < 0) throw invalidOption(name, "0 or more", value);
  return value as number;
}

function checkView(name: string, view: ReturnView, { columns, assets }: Shape) {
  checkOptions(name, view, ["weights", "mean", "confidence"]);
  const weights = resolveByAsset(`${name}.weights`, view.weights, { count: columns, assets });
  if (!weights.some(Boolean))
    throw invalidOption(`${name}.weights`, "other than 0 for some asset", view.weights);
  const confidence = checkFinite(`${name}.confidence`, view.confidence ?? BELIEF_DEFAULTS.confidence);
  if (confidence <= 0 || confidence > 1)
    throw invalidOption(`${name}.confidence`, "above 0 and at most 1", confidence);
  return { weights, mean: checkFinite(`${name}.mean`, view.mean), confidence };
}

export function checkBeliefs(
  input: ReturnsOrModel,
  options: BlackLittermanOptions,
): { setting: Setting; beliefs: Beliefs } {
  const setting = checkSetting("blackLitterman", input, options ?? {}, OPTIONS);
  const { shape, riskFree } = setting;
  const universe = { count: shape.columns, assets: shape.assets };
  const held = resolveByAsset("marketWeights", options?.marketWeights, universe, 0, checkHolding);
  const total = checkPositive(
    "the sum of marketWeights",
    held.reduce((sum, value) => sum + value),
  );
  const riskAversion = checkPositive("riskAversion", options.riskAversion ?? BELIEF_DEFAULTS.riskAversion);
  const { views = [] } = options;
  if (!Array.isArray(views)) throw invalidOption("views", "a list of { weights, mean, confidence }", views);
  checkSize(shape.columns, views.length);
  const beliefs = {
    market: held.map((value) => (riskAversion * value) / total),
    views: Array.from(views, (view, k) => checkView(`views[${k}]`, view, shape)),
    tau: checkPositive("tau", options.tau ?? BELIEF_DEFAULTS.tau),
    riskFree,
  };
  return { setting, beliefs };
}

/** Explains why view `index` cannot hold: the mean of its mix was certain before it, and is another. */
export function contradiction(
  { views }: Beliefs,
  index: number,
  { assets }: Shape,
  isRiskless: boolean,
): CrossfolioError {
  const held = [...views[index].weights.entries()].filter(([, weight]) => weight !== 0);
  const subject = `the view on ${listNames(held.map(([column]) => String(assetName(assets, column))))} (number ${index + 1})`;
  const message = isRiskless
    ? `${subject} cannot hold, as that mix has no variance and so earns the risk-free rate: drop the view`
    : `${subject} contradicts earlier views of full confidence: drop one, or give it a confidence under 100%`;
  return new CrossfolioError("contradictory-views", message);
}

/** Checks the blended moments, and names them. Views and rates that are finite may still be too large to multiply. */
export function posteriorOf(
  { mean, covariance }: EstimatedMoments,
  input: ReturnsOrModel,
  setting: Setting,
  { market }: Beliefs,
): EstimatedMoments {
  if (!mean.every((value, i) => Number.isFinite(value + covariance[i * (mean.length + 1)])))
    throw new CrossfolioError(
      "not-finite",
      "the views, tau or riskAversion are so large that the result overflows",
    );
  // The risk-free rate would turn a stock that has not listed yet into cash.
  for (let i = 0; i < mean.length; i++) if (market[i] === 0 && isIdle(input, setting, i)) mean[i] = 0;
  const { assets } = setting.shape;
  return withJson({ mean, covariance, ...(assets && { assets }) });
}
