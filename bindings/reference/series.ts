/** A benchmark's returns beside shrunk moments: a mix of the assets, found by ridge regression, plus independent noise. */
import type { CheckedEstimator } from "../portfolios/estimators.ts";
import { dot, largest, multiply, sum, vector } from "./algebra.ts";
import {
  averageRow,
  effectiveCount,
  isFiniteModel,
  type Model,
  modelOf,
  sharesOf,
  unbiasedDivisor,
} from "./moments.ts";
import { eigen, NULL_EIGENVALUE } from "./nonlinear.ts";

const RIDGE_STEPS = 100;
const LARGEST_RIDGE = 1e12;
const FADED_EIGENVALUE = 1e-7;

/** Each column about its weighted mean, with each row scaled by the root of its share. */
function centredColumns(values: Float64Array, n: number, shares: Float64Array): Float64Array[] {
  return Array.from(averageRow(values, n, shares), (centre, i) =>
    shares.map((share, t) => Math.sqrt(share) * (values[t * n + i] - centre)),
  );
}

const residualsOf = (series: Float64Array, columns: Float64Array[], mix: Float64Array): Float64Array =>
  series.map((value, t) => columns.reduce((left, column, i) => left - mix[i] * column[t], value));

/** The ridge regression of `target` on the columns, at the ridge that MacKay's iteration (1992) finds most likely. */
function ridgeFit(columns: Float64Array[], target: Float64Array, freedom: number): Float64Array {
  const n = columns.length;
  const products = vector(n * n, (at) => dot(columns[Math.floor(at / n)], columns[at % n]));
  const { values, vectors } = eigen(products, n);
  const fitted = vector(n, (i) => dot(columns[i], target));
  const reachesFaded = Math.min(n, target.length) > Math.round(freedom) + 1;
  const least = (reachesFaded ? FADED_EIGENVALUE : NULL_EIGENVALUE) * largest(values);
  const directions = vectors
    .map((direction, k) => ({ direction, value: values[k], overlap: dot(direction, fitted) }))
    .filter(({ value }) => value > least);
  const total = (term: (one: (typeof directions)[number]) => number): number =>
    directions.reduce((sum, one) => sum + term(one), 0);
  const fitAt = (ridge: number): Float64Array =>
    vector(n, (i) => total(({ direction, value, overlap }) => (direction[i] * overlap) / (value + ridge)));
  const left = residualsOf(target, columns, fitAt(0));
  const unexplained = dot(left, left);
  let ridge = directions.length < target.length - 1 ? 0 : sum(values) / directions.length;
  for (let step = 0; step < RIDGE_STEPS; step++) {
    const determined = total(({ value }) => value / (value + ridge));
    const squaredLength = total(({ value, overlap }) => (overlap / (value + ridge)) ** 2);
    const givenUp = total(({ value, overlap }) => ((ridge * overlap) / (value + ridge)) ** 2 / value);
    if (!(squaredLength > 0)) break;
    const noise = (unexplained + givenUp) / Math.max(1, freedom - determined);
    ridge = Math.min((noise * determined) / squaredLength, LARGEST_RIDGE * sum(values));
  }
  return fitAt(ridge);
}

/** The model with the series as its last asset. `values` are the rows that it was estimated from. */
export function withSeries(
  model: Model,
  values: Float64Array,
  series: Float64Array,
  estimator: CheckedEstimator,
): Model {
  if (!isFiniteModel(model)) return model;
  const { mean, covariance, isConstant } = model;
  const n = mean.length;
  const shares = sharesOf(series.length, estimator);
  const columns = centredColumns(values, n, shares).map((own, i) => (isConstant[i] ? own.fill(0) : own));
  const [target] = centredColumns(series, 1, shares);

  const varying = isConstant.filter((is) => !is).length;
  const equal = vector(n, (i) => (isConstant[i] ? 0 : 1 / varying));
  const market = target.map((_, t) => columns.reduce((total, column, i) => total + equal[i] * column[t], 0));
  const beta = Math.min(1, Math.max(0, dot(market, target) / dot(market, market) || 0));
  const prior = equal.map((weight) => beta * weight);
  const change = ridgeFit(columns, residualsOf(target, columns, prior), effectiveCount(shares) - 1);
  const mix = prior.map((weight, i) => weight + change[i]);

  const residuals = residualsOf(target, columns, mix);
  const covariances = multiply(covariance, mix);
  const last = [...covariances, dot(mix, covariances) + dot(residuals, residuals) / unbiasedDivisor(shares)];
  const wider = vector((n + 1) ** 2, (at) => {
    const [i, j] = [Math.floor(at / (n + 1)), at % (n + 1)];
    return Math.max(i, j) === n ? last[Math.min(i, j)] : covariance[i * n + j];
  });
  const means = Float64Array.of(
    ...mean,
    estimator.probabilities ? averageRow(series, 1, shares)[0] : sum(series) / series.length,
  );
  return { ...model, ...modelOf(means, wider), isConstant: [...isConstant, false] };
}
