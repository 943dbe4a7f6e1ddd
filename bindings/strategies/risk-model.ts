/** A strategy's own `model`, or one that is fitted on the run's factors, in place of an estimator on the rows. */
import { CrossfolioError, describe } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { columnsByName, type Span } from "../data/table.ts";
import { rowsWithFactors } from "../decisions/factors.ts";
import type { Run } from "../decisions/protocol.ts";
import { isFactorModel, isNested } from "../portfolios/factors.ts";
import type { FactorModel, Matrix, Moments } from "../portfolios/types.ts";
import type { Engine } from "./engine.ts";
import { type Spec, STRATEGY_NAMES, takesMoments } from "./table.ts";
import type { AnySpec } from "./types.ts";

export type RiskModel = Moments | FactorModel;

export const hasModel = ({ kind, model }: Spec, { factors }: Run): boolean =>
  model !== undefined || (factors !== undefined && takesMoments(kind));

export function checkTakesFactors(spec: AnySpec | undefined): void {
  if (!spec || !takesMoments(spec.kind)) {
    const takers = STRATEGY_NAMES.filter(takesMoments).join(", ");
    const fault = phrase`${control("factors")} has no meaning for ${spec?.kind ?? "this strategy"}`;
    throw new CrossfolioError("option", phrase`${fault}: it is for ${takers}`);
  }
  const rival = (["estimator", "meanEstimator", "model"] as const).find(
    (option) => spec[option] !== undefined,
  );
  if (rival)
    throw new CrossfolioError(
      "option",
      phrase`${control("factors")} stands in place of ${control(rival)}: give one`,
    );
}

/** The model of one decision, on some of the target's columns. The optimizers check it. */
export function modelOn(
  spec: Spec,
  run: Run,
  engine: Engine,
  window: Span,
  columns: readonly number[],
): RiskModel {
  const { table } = run.target;
  if (spec.model === undefined && run.factors)
    return engine.factorModel(...rowsWithFactors(table, run.factors, window, columns));
  const places = placesInModel(spec.model, table.assets);
  const chosen = columns.map((column) => places[column]);
  const lacking = chosen.indexOf(-1);
  if (lacking >= 0)
    throw new CrossfolioError(
      "unknown-asset",
      `the strategy's model lacks ${table.assets[columns[lacking]]}: add it, or leave it out of the universe`,
    );
  const isWhole = chosen.length === spec.model.mean.length && chosen.every((place, at) => place === at);
  return isWhole ? spec.model : selectAssets(spec.model, chosen);
}

/** For each of the target's assets, its place in a model, or -1. A model without names has them all, in their order. */
function placesInModel({ mean, assets: own }: RiskModel, assets: readonly string[]): number[] {
  if (Array.isArray(own) && own !== assets) {
    const byName = columnsByName(own, "the strategy's model");
    if (assets.some((asset) => byName.has(asset))) return assets.map((asset) => byName.get(asset) ?? -1);
  }
  if (mean?.length === assets.length) return [...assets.keys()];
  const wanted = `the target's ${assets.length} assets, by name or in their order`;
  throw new CrossfolioError(
    "shape",
    `the strategy's model must have ${wanted}, but its mean is ${describe(mean)}`,
  );
}

function selectAssets(model: RiskModel, places: readonly number[]): RiskModel {
  const count = model.mean.length;
  const pick = <Entry>(values: ArrayLike<Entry>): Entry[] => places.map((place) => values?.[place]);
  const rowsOf = (name: string, matrix: Matrix): ArrayLike<number>[] => {
    if (isNested(matrix) && matrix.length === count) return pick(matrix);
    const width = matrix?.length / count;
    if (isNested(matrix) || !Number.isInteger(width))
      throw new CrossfolioError(
        "shape",
        `${name} must have a row for each of the ${count} means, got ${describe(matrix)}`,
      );
    const flat = matrix instanceof Float64Array ? matrix : Float64Array.from(matrix);
    return places.map((place) => flat.subarray(place * width, (place + 1) * width));
  };
  const common = { mean: pick(model.mean), assets: model.assets && pick(model.assets) };
  if (!isFactorModel(model))
    return { ...common, covariance: rowsOf("covariance", model.covariance).map(pick) };
  return {
    ...common,
    loadings: rowsOf("loadings", model.loadings),
    specificVariance: pick(model.specificVariance),
    factorCovariance: model.factorCovariance,
    factors: model.factors,
  };
}
