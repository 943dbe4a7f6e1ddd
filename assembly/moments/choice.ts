/** Chooses the model that gives an estimate for the least work. */
import { Doubles, doubles } from "../linalg/arrays";
import { formsMatrix } from "../plan";
import { ColumnModel } from "./column-model";
import { DecayedModel } from "./decayed-model";
import { Estimator } from "./estimator";
import { Model } from "./model";
import { ReturnsModel } from "./returns-model";
import { RoundedModel } from "./rounded-model";
import { SlidingModel } from "./sliding-model";

/** A model of all `count` rows. */
export function returnsModel(
  data: Doubles,
  count: i32,
  n: i32,
  estimator: Estimator,
  prefersMatrix: bool,
): Model {
  let model: ReturnsModel;
  if (DecayedModel.suits(n, estimator, prefersMatrix)) model = new DecayedModel(data, n, estimator, false);
  else if (!prefersMatrix && RoundedModel.suits(count, n, estimator))
    model = new RoundedModel(data, doubles(n), n, estimator, false, false);
  else model = new ColumnModel(data, doubles(n), n, estimator, prefersMatrix, false);
  model.select(0, count);
  return model;
}

/** A model for `fitWindow` to move along the rows. */
export function slidingModel(data: Doubles, n: i32, estimator: Estimator, prefersMatrix: bool): ReturnsModel {
  if (DecayedModel.suits(n, estimator, prefersMatrix)) return new DecayedModel(data, n, estimator, true);
  const isSample = !estimator.shrinks && estimator.decay === 1 && estimator.taper === 1;
  if (!isSample || formsMatrix(n, prefersMatrix))
    return new ReturnsModel(data, doubles(n), n, estimator, prefersMatrix, true);
  return new SlidingModel(data, doubles(n), n, estimator, false, true);
}
