/** Checks of what the optimizers take, short of any numerics. */
import { evenFrequencyOf } from "../data/calendar.ts";
import { checkBoolean, checkOptions, checkPositive, checkSize } from "../data/checks.ts";
import { CrossfolioError, describe } from "../data/errors.ts";
import { checkRiskFree } from "../data/rates.ts";
import { assetName, checkNames, checkValues, copyValues, type Shape, shapeOf } from "../data/table.ts";
import type { Problem } from "../problem/problem.ts";
import { resolveProblem, TERM_NAMES } from "../problem/terms.ts";
import { unseal } from "./checked.ts";
import { type CheckedEstimator, checkEstimator, checkMeansAreOpen } from "./estimators.ts";
import { isFactorModel, isNested, packFactorModel } from "./factors.ts";
import { withProbabilities } from "./probabilities.ts";
import type { FactorModel, Moments, PortfolioOptions, ReturnsOrModel } from "./types.ts";

export const PORTFOLIO_OPTIONS = [
  "riskFree",
  "estimator",
  "meanEstimator",
  "probabilities",
  "assumeValid",
  "periodsPerYear",
  ...TERM_NAMES,
];

/** The checked options of one call, and the shape of its data. Moments have no rows. */
export interface Setting {
  shape: Shape;
  /** The means and covariance, if they come from `checkMoments`, or the parts of a factor model. */
  checked: Float64Array | undefined;
  problem: Problem;
  estimator: CheckedEstimator;
  riskFree: number;
  periodsPerYear: number | undefined;
  assumeValid: boolean;
}

/** Whether the moments are stated, in full or by factors, rather than left to be estimated. */
export const isMoments = (input: ReturnsOrModel): input is Moments | FactorModel =>
  (typeof input === "object" && input !== null && "covariance" in input) || isFactorModel(input);

export function checkPeriodsPerYear(
  given: number | undefined,
  dates: readonly string[] | undefined,
): number | undefined {
  return given === undefined
    ? evenFrequencyOf(dates)?.periodsPerYear
    : checkPositive("periodsPerYear", given);
}

export function checkSetting(
  owner: string,
  input: ReturnsOrModel,
  options: PortfolioOptions,
  known: readonly string[] = PORTFOLIO_OPTIONS,
): Setting {
  checkOptions(owner, options, known);
  if ((options.estimator ?? options.meanEstimator) !== undefined && isMoments(input)) {
    throw new CrossfolioError(
      "option",
      `an estimator needs returns, but ${owner} was given moments: pass it to moments()`,
    );
  }
  const checked = unseal(input) ?? (isFactorModel(input) ? packFactorModel(input) : undefined);
  const shape = checked?.shape ?? (isMoments(input) ? shapeOfMoments(input as Moments) : shapeOf(input));
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, shape.dates);
  const problem = resolveProblem(options, shape);
  const estimator = checkEstimator(options.estimator, options.meanEstimator);
  checkMeansAreOpen(options.meanEstimator, options.expectedReturns !== undefined && "expectedReturns");
  problem.periodsPerYear = periodsPerYear;
  if (estimator.factors) problem.hasFactors = true;
  return {
    shape,
    checked: checked?.values,
    problem,
    estimator: withProbabilities(estimator, options.probabilities, shape.rows),
    riskFree: checkRiskFree(options.riskFree ?? 0, periodsPerYear),
    periodsPerYear,
    assumeValid: options.assumeValid !== undefined && checkBoolean("assumeValid", options.assumeValid),
  };
}

function shapeOfMoments({ mean, covariance, assets }: Moments): Shape {
  if (typeof mean?.length !== "number") {
    throw new CrossfolioError("shape", `mean must hold one number an asset, got ${describe(mean)}`);
  }
  const columns = mean.length;
  if (columns === 0) throw new CrossfolioError("empty", "mean has no assets: pass at least one");
  checkSize(columns, 0);
  if (covariance?.length !== (isNested(covariance) ? columns : columns * columns)) {
    throw new CrossfolioError(
      "shape",
      `covariance must be ${columns} x ${columns} to match mean, got ${describe(covariance)}`,
    );
  }
  if (assets !== undefined && assets?.length !== columns) {
    throw new CrossfolioError(
      "shape",
      `assets must hold ${columns} names to match mean, got ${describe(assets)}`,
    );
  }
  return { rows: 0, columns, assets: assets && checkNames(assets, "the moments") };
}

/** Copies the mean and then the covariance into `out`. */
export function copyMoments({ mean, covariance }: Moments, out: Float64Array): void {
  const n = mean.length;
  copyValues([mean], n, out, "mean");
  if (covariance instanceof Float64Array) out.set(covariance, n);
  else if (isNested(covariance)) copyValues(covariance, n, out.subarray(n), "covariance");
  else copyValues([covariance], n * n, out.subarray(n), "covariance");
}

/** Explains moments that came out NaN or infinite, from the values that they came from. */
export function notFiniteError(values: Float64Array, shape: Shape, name = "returns"): CrossfolioError {
  if (shape.rows > 0) checkValues(values, shape, name);
  const n = shape.columns;
  const at = values.findIndex((value) => !Number.isFinite(value));
  if (at < 0)
    return new CrossfolioError(
      "not-finite",
      "the values are so large that their squares overflow: rescale them",
    );
  const [first, second] = [Math.floor(at / n) - 1, at % n].map((column) => assetName(shape.assets, column));
  const entry = at < n ? `the mean of ${second}` : `the covariance of ${first} and ${second}`;
  return new CrossfolioError(
    "not-finite",
    `${entry} is ${values[at]}: give a finite number, or drop the asset`,
  );
}

const matrixName = ({ isOfFactors }: Shape): string => (isOfFactors ? "factorCovariance" : "covariance");

function notSemidefinite(shape: Shape, fault: string): CrossfolioError {
  const repair = shape.isOfFactors
    ? ""
    : "; estimate all pairs from the same rows, or pass the returns instead";
  return new CrossfolioError(
    "not-positive-semidefinite",
    `${matrixName(shape)} is not positive semidefinite: ${fault}${repair}`,
  );
}

/** Explains why entry (i, j) of an n x n covariance cannot be one. */
export function faultyPairError(
  covariance: Float64Array,
  shape: Shape,
  i: number,
  j: number,
): CrossfolioError {
  const { columns: n, assets } = shape;
  const [upper, lower] = [covariance[i * n + j], covariance[j * n + i]];
  const pair = `${assetName(assets, i)} and ${assetName(assets, j)}`;
  const most = Math.sqrt(covariance[i * n + i] * covariance[j * n + j]);
  if (Math.abs(upper - lower) > 1e-10 * most) {
    return new CrossfolioError(
      "not-symmetric",
      `${matrixName(shape)} is not symmetric: ${pair} have both ${upper} and ${lower}`,
    );
  }
  const negative = [i, j].find((column) => covariance[column * n + column] < 0);
  const fault =
    negative === undefined
      ? `${pair} have a correlation of ${(upper / most).toPrecision(6)}`
      : `${assetName(assets, negative)} has a negative variance`;
  return notSemidefinite(shape, fault);
}

export function indefiniteError(shape: Shape, last: number): CrossfolioError {
  const others = `the ${shape.isOfFactors ? "factors" : "assets"} before it`;
  return notSemidefinite(
    shape,
    `a mix of ${assetName(shape.assets, last)} and ${others} has a negative variance`,
  );
}
