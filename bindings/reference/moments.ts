/** The mean (3) and the covariance (4), and the other estimators of the covariance. */
import type { Shape } from "../data/table.ts";
import type { CheckedEstimator } from "../portfolios/estimators.ts";
import { faultyPairError, indefiniteError } from "../portfolios/inputs.ts";
import { checkComponents } from "../wasm/estimators.ts";
import { cholesky, dot, multiply, sum, vector } from "./algebra.ts";
import { shrunkMeans } from "./bayes-stein.ts";
import { shrinkNonlinearly } from "./nonlinear.ts";
import { keepComponents } from "./pca.ts";

/** A variance under this share of the squared mean is rounding noise. */
const CONSTANT = 1e-20;
/** A given correlation may be off by this much. */
const ROUNDING = 1e-10;
/** The share by which the shrinkage of an optimizer may be off, as it may come from returns rounded to 16 bits. */
const INTENSITY_ERROR = 1e-5;

export interface Model {
  mean: Float64Array;
  covariance: Float64Array;
  /** Standard deviations. */
  risk: Float64Array;
  isConstant: boolean[];
  shrinkage?: number;
}

/** What a certificate needs of a model: `times` gives Sx. */
export interface Risks extends Pick<Model, "mean" | "risk" | "isConstant"> {
  times(x: Float64Array): Float64Array;
}

/** Which constant assets are cash: those that pay a rate, and those that are `named`. */
export const cashIn = (
  { isConstant, mean }: Pick<Model, "isConstant" | "mean">,
  named: readonly number[],
): boolean[] => isConstant.map((is, i) => is && (mean[i] !== 0 || named.includes(i)));

/** The model in which cash is free to hold, and has no variance. */
export function withCash(model: Model, named: readonly number[] = []): Model {
  const n = model.mean.length;
  const isCash = cashIn(model, named);
  return {
    ...model,
    covariance: model.covariance.map((entry, at) =>
      isCash[at % n] || isCash[Math.floor(at / n)] ? 0 : entry,
    ),
    risk: model.risk.map((risk, i) => (isCash[i] ? 0 : risk)),
    isConstant: model.isConstant.map((is, i) => is && !isCash[i]),
  };
}

export const isConstantAt = (mean: Float64Array, risk: Float64Array): boolean[] =>
  Array.from(mean, (value, i) => risk[i] ** 2 <= CONSTANT * value ** 2);

export function modelOf(mean: Float64Array, covariance: Float64Array): Model {
  const n = mean.length;
  const risk = vector(n, (i) => Math.sqrt(Math.max(0, covariance[i * n + i])));
  return { mean, covariance, risk, isConstant: isConstantAt(mean, risk) };
}

export const isFiniteModel = ({ mean, risk }: Pick<Model, "mean" | "risk">): boolean =>
  Number.isFinite(dot(mean, mean) + dot(risk, risk));

/** A portfolio's variance, or 0 if it is under `rounding` times what it would be without diversification. */
export function varianceOf({ covariance, risk }: Model, x: Float64Array, rounding: number): number {
  const variance = dot(x, multiply(covariance, x));
  return variance > rounding * dot(x.map(Math.abs), risk) ** 2 ? variance : 0;
}

/**
 * @param values - Periods x n, oldest row first.
 * @param claimed - A shrinkage that an optimizer says it used. It stands if it is as near the true one as promised.
 */
export function estimate(
  values: Float64Array,
  n: number,
  estimator: CheckedEstimator,
  claimed = Number.NaN,
): Model {
  const rows = values.length / n;
  checkComponents(estimator, rows);
  const model = estimateRisk(values, n, estimator, claimed);
  if (!isFiniteModel(model)) return model;
  if (estimator.factors) model.covariance = keepComponents(model.covariance, n, estimator.factors);
  const count = estimator.probabilities ? effectiveCount(sharesOf(rows, estimator)) : rows;
  if (estimator.shrinksMeans) model.mean = shrunkMeans(model.mean, model.covariance, model.isConstant, count);
  return model;
}

function estimateRisk(values: Float64Array, n: number, estimator: CheckedEstimator, claimed: number): Model {
  const count = values.length / n;
  const { kind, decay, probabilities } = estimator;
  const shares = sharesOf(count, estimator);
  const mean = averageRow(values, n, probabilities ? shares : sharesOf(count));
  const centre = decay === 1 ? mean : averageRow(values, n, shares);
  const isShrunk = kind === "ledoit-wolf" || kind === "oas";
  const divisor = isShrunk ? sum(shares) : unbiasedDivisor(shares);
  const model = modelOf(mean, productsAbout(centre, values, shares, divisor));
  if (kind === "nonlinear" && isFiniteModel(model))
    return {
      ...modelOf(mean, shrinkNonlinearly(model.covariance, values, effectiveCount(shares), model.isConstant)),
      isConstant: model.isConstant,
    };
  return isShrunk ? shrink(model, { values, centre, shares }, kind, claimed) : model;
}

/** The weight of each row, of which the newest has 1 unless they are given. */
export function sharesOf(
  count: number,
  { decay = 1, probabilities }: Partial<CheckedEstimator> = {},
): Float64Array {
  if (probabilities instanceof Float64Array) return probabilities;
  const shares = new Float64Array(count).fill(1);
  for (let t = count - 2; t >= 0; t--) shares[t] = decay * shares[t + 1];
  return shares;
}

/** With equal shares these are N and N - 1. */
export const effectiveCount = (shares: Float64Array): number => sum(shares) ** 2 / dot(shares, shares);
export const unbiasedDivisor = (shares: Float64Array): number =>
  sum(shares) - dot(shares, shares) / sum(shares);

export function averageRow(values: Float64Array, n: number, shares: Float64Array): Float64Array {
  const totals = new Float64Array(n);
  for (let t = 0; t < shares.length; t++) {
    for (let i = 0; i < n; i++) totals[i] += shares[t] * values[t * n + i];
  }
  const whole = sum(shares);
  return totals.map((total) => total / whole);
}

/** Σₜ shareₜ (rₜ - centre)(rₜ - centre)ᵀ / divisor. */
function productsAbout(
  centre: Float64Array,
  values: Float64Array,
  shares: Float64Array,
  divisor: number,
): Float64Array {
  const n = centre.length;
  const roots = vector(shares.length, (t) => Math.sqrt(shares[t]));
  const columns = Array.from(centre, (middle, i) => {
    const column = new Float64Array(roots.length);
    for (let t = 0; t < column.length; t++) column[t] = roots[t] * (values[t * n + i] - middle);
    return column;
  });
  const products = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++)
      products[j * n + i] = products[i * n + j] = dot(columns[i], columns[j]) / divisor;
  }
  return products;
}

/** (1 - s)·S + s·(trace(S) / n)·I, with the s of Ledoit and Wolf (2004) or of Chen et al. (2010). */
function shrink(
  model: Model,
  { values, centre, shares }: Record<"values" | "centre" | "shares", Float64Array>,
  kind: "ledoit-wolf" | "oas",
  claimed: number,
): Model {
  const { mean, covariance, risk, isConstant } = model;
  const n = mean.length;
  const count = effectiveCount(shares);
  const trace = dot(risk, risk);
  const target = vector(n * n, (at) => (at % (n + 1) === 0 && !isConstant[at % n] ? trace / n : 0));
  const squares = dot(covariance, covariance);
  const distance = squares - trace ** 2 / n;
  let error = (squares + trace ** 2) / (count + 1);
  if (kind === "ledoit-wolf") {
    const lengths = new Float64Array(shares.length);
    for (let t = 0; t < shares.length; t++) {
      for (let i = 0; i < n; i++) lengths[t] += (values[t * n + i] - centre[i]) ** 2;
    }
    error =
      (dot(
        shares,
        lengths.map((length) => length ** 2),
      ) /
        sum(shares) -
        squares) /
      count;
  }
  const ratio = distance > 0 ? error / distance : Number(kind === "oas");
  const own = n === 1 ? 0 : Math.max(0, Math.min(1, ratio));
  const shrinkage = Math.abs(claimed - own) <= INTENSITY_ERROR * own ? claimed : own;
  const shrunk = covariance.map((value, at) => (1 - shrinkage) * value + shrinkage * target[at]);
  return { ...modelOf(mean, shrunk), isConstant, shrinkage };
}

/** Refuses a given covariance that is not symmetric and positive semidefinite. */
export function checkCovariance({ covariance, risk }: Model, shape: Shape): void {
  const n = risk.length;
  const correlation = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      const [lower, upper, most] = [covariance[i * n + j], covariance[j * n + i], risk[i] * risk[j]];
      if (Math.abs(upper - lower) > ROUNDING * most || Math.abs(lower) > (1 + ROUNDING) * most) {
        throw faultyPairError(covariance, shape, j, i);
      }
      correlation[i * n + j] = i === j ? 1 + ROUNDING : lower && lower / most;
    }
  }
  const indefinite = cholesky(correlation, new Float64Array(n));
  if (indefinite >= 0) throw indefiniteError(shape, indefinite);
}
