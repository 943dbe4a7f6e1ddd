/** The model of a call's data, checked as the product checks it. */
import { copyValues } from "../data/table.ts";
import { copyMoments, isMoments, notFiniteError, type Setting } from "../portfolios/inputs.ts";
import type { Moments, ReturnsOrModel } from "../portfolios/types.ts";
import { appendSeries, seriesOf } from "../problem/series.ts";
import { shrinks } from "../wasm/estimators.ts";
import { formCovariance, readFactors } from "./factors.ts";
import { checkCovariance, estimate, isFiniteModel, type Model, modelOf } from "./moments.ts";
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
    if (shrinks(estimator))
      return withSeries(estimate(values, n, estimator, shrinkage), values, series, estimator.decay);
    const wider = new Float64Array(values.length + series.length);
    wider.set(values);
    appendSeries(wider, n, series);
    return estimate(wider, n + 1, estimator, shrinkage);
  }
}
