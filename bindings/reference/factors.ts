/** Factor models: S = BFBᵀ + diag(D). */
import { checkValues, type Factors, type Returns, rowCount, type Table } from "../data/table.ts";
import { collinearError, fittedModel, pairWithFactors } from "../models/factor-rows.ts";
import { momentsOfFactors, partsOf } from "../portfolios/factors.ts";
import { notFiniteError, type Setting } from "../portfolios/inputs.ts";
import type { FittedFactorModel } from "../portfolios/types.ts";
import { cholesky, dot, mix, multiply, substitute, sum, unit, vector } from "./algebra.ts";
import { checkCovariance, isConstantAt, isFiniteModel, type Model, modelOf, type Risks } from "./moments.ts";

/** A factor that those before it explain but for this share of its variance is a mix of them. */
const COLLINEAR = 1e-12;

/** The model of a call that was given factors, which never forms S. */
export function readFactors({ shape, checked, assumeValid }: Setting): Risks {
  const values = checked as Float64Array;
  const [n, k] = [shape.columns, (shape.factors as Factors).count];
  const { mean, loadings, factorCovariance, specificVariance } = partsOf(values, n, k);
  if (!assumeValid)
    checkCovariance(
      modelOf(new Float64Array(k), factorCovariance.slice()),
      momentsOfFactors({ shape, values }).shape,
    );
  const rows = Array.from(mean, (_, i) => loadings.subarray(i * k, (i + 1) * k));
  const risk = vector(n, (i) =>
    Math.sqrt(Math.max(0, dot(rows[i], multiply(factorCovariance, rows[i]))) + specificVariance[i]),
  );
  if (!isFiniteModel({ mean, risk })) throw notFiniteError(values, shape);
  const times = (x: Float64Array): Float64Array => {
    const pull = multiply(factorCovariance, mix(rows, x));
    return vector(n, (i) => dot(rows[i], pull) + specificVariance[i] * x[i]);
  };
  return { mean, risk, isConstant: isConstantAt(mean, risk), times };
}

/** For the reference's solvers, which know only whole matrices. */
export function formCovariance({ mean, times }: Risks): Model {
  const n = mean.length;
  const covariance = new Float64Array(n * n);
  for (let i = 0; i < n; i++) covariance.set(times(unit(n, i)), i * n);
  return modelOf(mean, covariance);
}

function centredColumns(table: Table): { mean: number; deviations: Float64Array }[] {
  const width = table.assets.length;
  return table.assets.map((_, column) => {
    const values = vector(rowCount(table), (row) => table.values[row * width + column]);
    const mean = values[0] + sum(values.map((value) => value - values[0])) / values.length;
    return { mean, deviations: values.map((value) => value - mean) };
  });
}

/** Least squares with an intercept, by the normal equations, as `factorModel` of `crossfolio`. */
export function factorModel(returns: Returns, factorReturns: Returns): FittedFactorModel {
  const [own, factors] = pairWithFactors(returns, factorReturns);
  const [rows, n, k] = [rowCount(own), own.assets.length, factors.assets.length];
  checkValues(own.values, { ...own, rows, columns: n });
  const lines = centredColumns(factors).map(({ deviations }) => deviations);
  const products = vector(k * k, (at) => dot(lines[Math.floor(at / k)], lines[at % k]));
  const values = new Float64Array(n * (2 + k) + k * k);
  const parts = partsOf(values, n, k);
  parts.factorCovariance.set(products.map((product) => product / (rows - 1)));
  const collinear = cholesky(
    products,
    vector(k, (j) => COLLINEAR * products[j * k + j] + Number.MIN_VALUE),
  );
  if (collinear >= 0) throw collinearError(factors, collinear);
  centredColumns(own).forEach(({ mean, deviations }, i) => {
    const slopes = substitute(
      products,
      vector(k, (j) => dot(lines[j], deviations)),
    );
    const residuals = mix(lines, slopes).map((fitted, row) => deviations[row] - fitted);
    parts.mean[i] = mean;
    parts.specificVariance[i] = dot(residuals, residuals) / (rows - k - 1);
    parts.loadings.set(slopes, i * k);
  });
  return fittedModel(values, returns, factorReturns, n, k);
}
