/** Checks of a factor model that is given, short of any numerics. */
import { checkSize, checkText, listOf } from "../data/checks.ts";
import { CrossfolioError, describe } from "../data/errors.ts";
import { assetName, checkNames, columnsByName, copyValues, type Factors, type Shape } from "../data/table.ts";
import type { Checked } from "./checked.ts";
import type { FactorModel, Matrix, Moments } from "./types.ts";

export const MAX_FACTORS = 1000;

export const isFactorModel = (input: unknown): input is FactorModel =>
  typeof input === "object" && input !== null && !("covariance" in input) && "loadings" in input;

export const isNested = (matrix: Matrix): matrix is readonly ArrayLike<number>[] =>
  typeof matrix?.[0] === "object" && matrix[0] !== null;

export function checkFactorCount(count: number): void {
  if (count > MAX_FACTORS)
    throw new CrossfolioError("too-large", `${count} factors exceed the limit of ${MAX_FACTORS}: use fewer`);
}

/** The parts of a model of n assets on k factors, as views of the one array that holds them. */
export function partsOf(values: Float64Array, n: number, k: number) {
  return {
    mean: values.subarray(0, n),
    specificVariance: values.subarray(n, 2 * n),
    loadings: values.subarray(2 * n, n * (2 + k)),
    factorCovariance: values.subarray(n * (2 + k)),
  };
}

const misfit = (name: string, wanted: string, value: unknown): CrossfolioError =>
  new CrossfolioError("shape", `${name} must be ${wanted}, got ${describe(value)}`);

function copyMatrix(name: string, matrix: Matrix, rows: number, columns: number, out: Float64Array): void {
  if (matrix?.length !== (isNested(matrix) ? rows : rows * columns))
    throw misfit(name, `${rows} x ${columns} to match mean and factorCovariance`, matrix);
  if (isNested(matrix)) copyValues(matrix, columns, out, name);
  else copyValues([matrix], rows * columns, out, name);
}

function checkNumbers(
  values: Float64Array,
  n: number,
  { count: k, names }: Factors,
  assets: Shape["assets"],
): void {
  let at = 0;
  while (at < values.length && values[at] - values[at] === 0) at++;
  if (at < values.length) {
    const [row, factor] = [Math.floor((at - 2 * n) / k), assetName(names, (at - 2 * n) % k)];
    const entry =
      (at < 2 * n && `the ${at < n ? "mean" : "specific variance"} of ${assetName(assets, at % n)}`) ||
      (row < n && `the loading of ${assetName(assets, row)} on ${factor}`) ||
      `the covariance of the factors ${assetName(names, row - n)} and ${factor}`;
    throw new CrossfolioError("not-finite", `${entry} is ${values[at]}: give a finite number`);
  }
  for (let i = 0; i < n; i++) {
    if (values[n + i] >= 0) continue;
    throw new CrossfolioError(
      "not-positive-semidefinite",
      `${assetName(assets, i)} has a negative specific variance, ${values[n + i]}: give 0 or more`,
    );
  }
}

/** Copies a model into one array, and checks all but that its factors' covariance is one. */
export function packFactorModel(model: FactorModel): Checked {
  const { mean, specificVariance, loadings, factorCovariance, assets, factors: names } = model;
  const n = mean?.length;
  if (typeof n !== "number") throw misfit("mean", "one number an asset", mean);
  if (n === 0) throw new CrossfolioError("empty", "mean has no assets: pass at least one");
  const k = isNested(factorCovariance) ? factorCovariance.length : Math.sqrt(factorCovariance?.length);
  if (!Number.isInteger(k)) throw misfit("factorCovariance", "factors x factors", factorCovariance);
  if (specificVariance?.length !== n)
    throw misfit("specificVariance", `${n} numbers to match mean`, specificVariance);
  if (assets !== undefined && assets?.length !== n)
    throw misfit("assets", `${n} names to match mean`, assets);
  if (names !== undefined && names?.length !== k)
    throw misfit("factors", `${k} names to match factorCovariance`, names);
  if (assets) checkNames(assets, "the factor model");
  checkSize(n, 0);
  checkFactorCount(k);
  const values = new Float64Array(n * (2 + k) + k * k);
  const parts = partsOf(values, n, k);
  copyValues([mean], n, parts.mean, "mean");
  copyValues([specificVariance], n, parts.specificVariance, "specificVariance");
  copyMatrix("loadings", k === 0 && isNested(loadings) ? [] : loadings, n, k, parts.loadings);
  copyMatrix("factorCovariance", factorCovariance, k, k, parts.factorCovariance);
  const factors = { count: k, names: names && listOf(checkText)("factors", names), loadings: parts.loadings };
  if (names) columnsByName(names, "factors");
  checkNumbers(values, n, factors, assets);
  return { shape: { rows: 0, columns: n, assets, factors }, values };
}

/** The factors' own moments, to check as any others are. */
export function momentsOfFactors({ shape, values }: Checked): { moments: Moments; shape: Shape } {
  const { count: k, names } = shape.factors as Factors;
  const covariance = partsOf(values, shape.columns, k).factorCovariance;
  return {
    moments: { mean: new Float64Array(k), covariance },
    shape: { rows: 0, columns: k, assets: names, isOfFactors: true },
  };
}
