/** Black and Litterman's posterior, by conditioning the whole covariance of the means on each view in turn. */
import type { Shape } from "../data/table.ts";
import { contradiction } from "../models/beliefs.ts";
import type { Beliefs } from "../wasm/model.ts";
import { dot, multiply, sum } from "./algebra.ts";
import { type Model, varianceOf } from "./moments.ts";

/** A variance under this share of what it would be without diversification is a rounded 0. */
const ROUNDING = 1e-13;
/** A view whose mean is settled already may repeat it to this share of the terms that gave it. */
const AGREEMENT = 1e-8;

export function blend(model: Model, beliefs: Beliefs, shape: Shape): Pick<Model, "mean" | "covariance"> {
  const { market, views, tau, riskFree } = beliefs;
  const n = market.length;
  let excess = multiply(model.covariance, market);
  let uncertainty = model.covariance.map((value) => tau * value);
  views.forEach(({ weights, mean, confidence }, index) => {
    const risk = varianceOf(model, weights, ROUNDING);
    const gain = multiply(uncertainty, weights);
    const variance =
      varianceOf({ ...model, covariance: uncertainty }, weights, tau * ROUNDING) +
      (tau * risk * (1 - confidence)) / confidence;
    const surprise = mean - riskFree * sum(weights) - dot(weights, excess);
    if (variance > 0) {
      excess = excess.map((value, i) => value + (gain[i] * surprise) / variance);
      uncertainty = uncertainty.map(
        (value, at) => value - (gain[Math.floor(at / n)] * gain[at % n]) / variance,
      );
    } else if (
      Math.abs(surprise) >
      AGREEMENT * (Math.abs(mean) + dot(weights.map(Math.abs), excess.map(Math.abs)))
    ) {
      throw contradiction(beliefs, index, shape, risk === 0);
    }
  });
  return {
    mean: excess.map((value) => value + riskFree),
    covariance: model.covariance.map((value, at) => value + uncertainty[at]),
  };
}
