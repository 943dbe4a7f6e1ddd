/** Copies a call's data into a job, and turns what the kernels find wrong with it into errors. */
import { copyValues, type Factors } from "../data/table.ts";
import { seriesOf } from "../problem/series.ts";
import type { CoreJob } from "../wasm/core.ts";
import { Model } from "../wasm/model.ts";
import { momentsOfFactors } from "./factors.ts";
import {
  copyMoments,
  faultyPairError,
  indefiniteError,
  isMoments,
  notFiniteError,
  type Setting,
} from "./inputs.ts";
import type { Moments, ReturnsOrModel } from "./types.ts";

export function loadModel(
  job: CoreJob,
  input: ReturnsOrModel,
  setting: Setting,
  needsMatrix: boolean,
): Model {
  const model = loadInput(job, input, setting, needsMatrix);
  if (setting.problem.cash) model.nameCash(setting.problem.cash);
  return model;
}

function loadInput(job: CoreJob, input: ReturnsOrModel, setting: Setting, needsMatrix: boolean): Model {
  if (setting.shape.factors) return loadFactors(job, setting, setting.shape.factors);
  if (setting.checked) return Model.ofShared(job, setting.shape.columns, setting.checked);
  if (isMoments(input)) return loadMoments(job, input as Moments, setting);
  const { shape, estimator } = setting;
  const model = Model.ofReturns(job, input, shape, estimator, needsMatrix, seriesOf(setting.problem));
  if (model.isFinite()) return model;
  const values = new Float64Array(shape.rows * shape.columns);
  copyValues(input, shape.columns, values);
  throw notFiniteError(values, shape);
}

function loadFactors(job: CoreJob, { shape, checked, assumeValid }: Setting, { count }: Factors): Model {
  const values = checked as Float64Array;
  const factors = momentsOfFactors({ shape, values });
  loadMoments(job, factors.moments, { shape: factors.shape, assumeValid });
  const model = Model.ofFactors(job, shape.columns, count, values);
  if (model.isFinite()) return model;
  throw notFiniteError(values, shape);
}

function loadMoments(
  job: CoreJob,
  moments: Moments,
  { shape, assumeValid }: Pick<Setting, "shape" | "assumeValid">,
): Model {
  const n = shape.columns;
  const model = Model.ofMoments(job, n, (out) => copyMoments(moments, out));
  const pair = assumeValid ? undefined : model.findFaultyPair();
  if (pair || !model.isFinite()) {
    const values = new Float64Array(n + n * n);
    copyMoments(moments, values);
    if (!pair || !values.every(Number.isFinite)) throw notFiniteError(values, shape);
    throw faultyPairError(values.subarray(n), shape, ...pair);
  }
  const indefinite = assumeValid ? undefined : model.findIndefiniteAsset();
  if (indefinite !== undefined) throw indefiniteError(shape, indefinite);
  return model;
}
