/** The model of a call's data, checked as the product checks it. */
import { checkFinite, invalidOption } from "../data/checks.ts";
import { copyValues, type Returns } from "../data/table.ts";
import { copyMoments, isMoments, notFiniteError, type Setting } from "../portfolios/inputs.ts";
import type { Moments, ReturnsOrModel } from "../portfolios/types.ts";
import { appendSeries, seriesOf } from "../problem/series.ts";
import { checkComponents, shrinks } from "../wasm/estimators.ts";
import { multiply, sum } from "./algebra.ts";
import { formCovariance, readFactors } from "./factors.ts";
import type { Setting as Judged } from "./figures.ts";
import {
  cashIn,
  checkCovariance,
  estimate,
  isFiniteModel,
  type Model,
  modelOf,
  type Risks,
  sharesOf,
  withCash,
} from "./moments.ts";
import { supportOf } from "./risks.ts";
import { withSeries } from "./series.ts";

/** A benchmark series is its last asset. `shrinkage` is the one that an answer claims. */
export function readModel(input: ReturnsOrModel, setting: Setting, shrinkage?: number): Model {
  const { shape, problem, estimator, assumeValid } = setting;
  if (shape.factors) return formCovariance(readFactors(setting));
  const n = shape.columns;
  const isGiven = isMoments(input);
  const values = new Float64Array(isGiven ? n + n * n : shape.rows * n);
  if (isGiven) copyMoments(input as Moments, values);
  else copyValues(input, n, values);
  const model = isGiven
    ? modelOf(values.subarray(0, n), values.subarray(n))
    : estimateWith(seriesOf(problem));
  const needsCheck = isGiven && !assumeValid;
  if (!isFiniteModel(model) || (needsCheck && !values.every(Number.isFinite)))
    throw notFiniteError(values, shape);
  if (needsCheck) checkCovariance(model, shape);
  return model;

  function estimateWith(series: Float64Array | undefined): Model {
    if (!series) return estimate(values, n, estimator, shrinkage);
    checkComponents(estimator, shape.rows, true);
    if (shrinks(estimator))
      return withSeries(estimate(values, n, estimator, shrinkage), values, series, estimator);
    const wider = new Float64Array(values.length + series.length);
    wider.set(values);
    appendSeries(wider, n, series);
    const whole = estimate(wider, n + 1, { ...estimator, shrinksMeans: false }, shrinkage);
    if (estimator.shrinksMeans) whole.mean.set(estimate(values, n, estimator).mean);
    return whole;
  }
}

export function readRisks(
  input: ReturnsOrModel,
  setting: Setting,
  holdsCash: boolean,
  shrinkage?: number,
): Risks {
  const { cash = [] } = setting.problem;
  if (setting.shape.factors) {
    const risks = readFactors(setting);
    const isCash = cashIn(risks, cash);
    return { ...risks, isConstant: risks.isConstant.map((is, i) => is && !(holdsCash && isCash[i])) };
  }
  const read = readModel(input, setting, shrinkage);
  const model = holdsCash && read.isConstant.includes(true) ? withCash(read, cash) : read;
  return { ...model, times: (x) => multiply(model.covariance, x) };
}

/** JSON writes null for a figure that is not known. */
export const checkNumber = (name: string, value: unknown): number =>
  typeof value === "number" ? value : value === null ? Number.NaN : checkFinite(name, value);

export function supporter(returns: Returns, { shape, riskFree, estimator }: Setting): Judged["support"] {
  let values: Float64Array | undefined;
  return (risk, weights, given) => {
    if (given !== undefined && given?.length !== shape.rows)
      throw invalidOption("scenarioWeights", `one number for each of the ${shape.rows} rows`, given);
    if (!values) {
      values = new Float64Array(shape.rows * shape.columns);
      copyValues(returns, shape.columns, values);
    }
    const scenarioWeights =
      given && Float64Array.from(given, (weight) => checkNumber("each of scenarioWeights", weight));
    const shares = sharesOf(shape.rows, estimator.probabilities && estimator);
    const total = sum(shares);
    return supportOf(
      risk,
      values,
      shares.map((share) => share / total),
      weights,
      riskFree,
      scenarioWeights,
    );
  };
}
