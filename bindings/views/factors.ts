/** Where a portfolio's risk comes from, by a factor model. */
import { CrossfolioError } from "../data/errors.ts";
import { assetName, columnsByName, type Factors } from "../data/table.ts";
import { packFactorModel, partsOf } from "../portfolios/factors.ts";
import type { FactorModel } from "../portfolios/types.ts";
import { loadingsOn } from "../problem/terms/limits.ts";
import { fixed, percent } from "./format.ts";
import { gridOf, type Optional, type Section } from "./view.ts";

/** The shares sum to 1. That of a factor which hedges the others is negative. */
export interface FactorRisk {
  factors: { name: string; exposure: number; share: number }[];
  specificShare: number;
}

/** A portfolio's assets, and the model of their risk if there is one. */
interface Modelled {
  assets: readonly string[];
  model?: FactorModel;
}

/** For each of the model's assets, its column among the portfolio's, which may be more. */
function columnsOf({ assets, model }: Modelled, count: number): number[] {
  const columns = model?.assets && columnsByName(assets, "assets");
  const found = model?.assets?.map((asset) => columns?.get(asset) ?? -1) ?? [...assets.keys()];
  if (found.length === count && !found.includes(-1)) return found;
  throw new CrossfolioError("unknown-asset", "model has other assets than the portfolio");
}

/** The loadings of the portfolio's assets on a factor that an exposure names. */
export function namedLoadings(factor: string, outcome: Modelled): Float64Array {
  if (!outcome.model)
    throw new CrossfolioError("unknown-factor", `an exposure names the factor ${factor}: give its model too`);
  const { shape } = packFactorModel(outcome.model);
  const own = loadingsOn(factor, shape);
  const loadings = new Float64Array(outcome.assets.length);
  for (const [i, column] of columnsOf(outcome, shape.columns).entries()) loadings[column] = own[i];
  return loadings;
}

export function factorRisk(outcome: Modelled, held: Float64Array): FactorRisk | undefined {
  if (!outcome.model) return undefined;
  const { shape, values } = packFactorModel(outcome.model);
  const { count, names } = shape.factors as Factors;
  const { loadings, factorCovariance, specificVariance } = partsOf(values, shape.columns, count);
  const weights = columnsOf(outcome, shape.columns).map((column) => held[column]);
  const exposures = Array.from({ length: count }, (_, j) =>
    weights.reduce((total, weight, i) => total + weight * loadings[i * count + j], 0),
  );
  const parts = exposures.map((own, j) =>
    exposures.reduce((total, other, l) => total + own * factorCovariance[j * count + l] * other, 0),
  );
  const specific = weights.reduce((total, weight, i) => total + weight * weight * specificVariance[i], 0);
  const variance = parts.reduce((total, part) => total + part, specific);
  return {
    factors: exposures.map((exposure, j) => ({
      name: assetName(names, j),
      exposure,
      share: parts[j] / variance,
    })),
    specificShare: specific / variance,
  };
}

export function factorsSection(outcome: Modelled, weights: Float64Array): Optional<Section> {
  const risk = factorRisk(outcome, weights);
  if (!risk) return undefined;
  const rows = [...risk.factors, { name: "Specific", exposure: Number.NaN, share: risk.specificShare }];
  return {
    title: "Factors",
    grid: gridOf(rows, {
      Factor: ({ name }) => name,
      Exposure: ({ exposure }) => fixed(exposure, 3),
      "Share of variance": ({ share }) => percent(share, 1),
    }),
    notes: ["These are the shares in a factor model, where assets move together only through the factors."],
  };
}
