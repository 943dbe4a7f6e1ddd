/** What is derived from a market's model, once for any number of accounts. */
import { copyValues, type Returns, type Table } from "../data/table.ts";
import type { Setting } from "../portfolios/inputs.ts";
import { loadModel } from "../portfolios/load.ts";
import type { ReturnsOrModel } from "../portfolios/types.ts";
import type { CheckedRisk } from "../problem/risk.ts";
import { core } from "../wasm/core.ts";
import type { CheckedEstimator } from "../wasm/estimators.ts";
import { cutOf, type Split, splitCovariance, splitFactors, spread } from "../wasm/orders.ts";

/** Plain data, which can pass between threads. */
export interface SplitRisk extends Split {
  /** Each asset's. */
  volatilities: Float64Array;
  /** The largest of them, or 1 if all are 0. */
  scale: number;
  /** Row-major, if the model is returns. `maxRisk` needs them. */
  returns?: Float64Array;
  /** How their rows are weighed. */
  estimator?: CheckedEstimator;
}

export function splitRisk(input: ReturnsOrModel, setting: Setting): SplitRisk {
  const { columns, rows, factors } = setting.shape;
  const split = core.run((job) => {
    const model = loadModel(job, input, setting, true);
    return factors
      ? splitFactors(job, model, columns, factors.count)
      : splitCovariance(model.extract().covariance, columns);
  });
  const { rank, values } = split;
  const volatilities = values.slice(0, columns).map((variance, i) => {
    for (let at = columns + i * rank; at < columns + (i + 1) * rank; at++)
      variance += values[at] * values[at];
    return Math.sqrt(variance);
  });
  const risk = {
    ...split,
    volatilities,
    scale: volatilities.reduce((most, own) => Math.max(most, own)) || 1,
  };
  if (rows === 0) return risk;
  const returns = new Float64Array(rows * columns);
  copyValues(input as Returns, columns, returns);
  return { ...risk, returns, estimator: setting.estimator };
}

/** The risk of some columns of a table, among which the others have none. */
export function spreadRisk(risk: SplitRisk, columns: ArrayLike<number>, table: Table): SplitRisk {
  const count = table.assets.length;
  const volatilities = new Float64Array(count);
  for (let i = 0; i < risk.count; i++) volatilities[columns[i]] = risk.volatilities[i];
  return { ...risk, ...spread(risk, count, columns), volatilities, returns: table.values };
}

/** Coefficients whose sum over these weights is a risk of scenarios, and over any others at most that. */
export const cutAt = (
  { returns, estimator }: SplitRisk,
  measure: CheckedRisk,
  weights: Float64Array,
): Float64Array =>
  cutOf(returns as Float64Array, { ...(estimator as CheckedEstimator), kind: "sample" }, measure, weights);

/** To each factor, of the weights less the centre. */
export function exposuresOf(
  { count, rank, values }: Split,
  weights: Float64Array,
  centre?: Float64Array,
): Float64Array {
  const exposures = new Float64Array(rank);
  for (let i = 0; i < count; i++) {
    const x = centre ? weights[i] - centre[i] : weights[i];
    for (let j = 0, at = count + i * rank; j < rank; j++) exposures[j] += values[at + j] * x;
  }
  return exposures;
}

/** xᵀ(S + ridge·I)x, where x is the weights less the centre. */
export function varianceOf(split: Split, weights: Float64Array, centre?: Float64Array, ridge = 0): number {
  let variance = 0;
  for (let i = 0; i < split.count; i++) {
    const x = centre ? weights[i] - centre[i] : weights[i];
    variance += (split.values[i] + ridge) * x * x;
  }
  for (const exposure of exposuresOf(split, weights, centre)) variance += exposure * exposure;
  return variance;
}
