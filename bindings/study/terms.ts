/** A strategy's terms speak of the whole universe, and each portfolio takes its own part of them. */

import { CrossfolioError } from "../data/errors.ts";
import type { Returns } from "../data/table.ts";
import { isTable } from "../data/table.ts";
import { chargesOf, costOptions } from "../decisions/charges.ts";
import { mapByAsset } from "../decisions/dated.ts";
import { type Factors, factorsFor } from "../decisions/factors.ts";
import { type ByAsset, isList } from "../problem/by-asset.ts";
import { nameTerms, restrictTerms } from "../problem/restrict.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { type Terms, termsOf } from "../problem/terms.ts";
import { resolveBudgets } from "../risks/budgets.ts";
import { followsBenchmark, takesFactors, unusedFactors } from "../strategies/table.ts";
import type { AnySpec, StrategyName, StrategySpec } from "../strategies/types.ts";
import { isTrained, OWN_FIT, type StudiedStrategy, type Study, type Universe } from "./jobs.ts";
import { tableOf } from "./universe.ts";

/** Replaces the risk budgets of a spec and of its candidates. */
function mapBudgets(spec: AnySpec, map: (budgets: ByAsset) => ByAsset): AnySpec {
  const { riskBudgets, candidates } = spec;
  const mapOne = (one: StrategyName | StrategySpec): typeof one =>
    typeof one === "string" ? one : (mapBudgets(one, map) as StrategySpec);
  return {
    ...spec,
    ...(riskBudgets && { riskBudgets: map(riskBudgets) }),
    ...(candidates && { candidates: candidates.map(mapOne) }),
  };
}

function nameBudgets(given: ByAsset, assets: readonly string[], dropped: readonly string[]): ByAsset {
  const known = isList(given) ? assets : [...assets, ...dropped];
  const budgets = resolveBudgets(given, { count: known.length, assets: known, columns: [...assets.keys()] });
  return Object.fromEntries(assets.map((asset, i) => [asset, budgets[i]]));
}

/** Fixed weights go as a benchmark's do: a portfolio's assets share the weight of the others. */
function mapSpec(spec: AnySpec, map: <Options extends Terms>(options: Options) => Options): AnySpec {
  const mapped = map(spec);
  return spec.weights
    ? { ...mapped, weights: map({ benchmark: spec.weights }).benchmark as ByAsset }
    : mapped;
}

function refuseTables(options: Terms): void {
  mapByAsset(options, (values, option) => {
    if (!isTable(values)) return values;
    throw new CrossfolioError(
      "option",
      `${option} cannot be dated in a study: give one value an asset, or use compare`,
    );
  });
}

/** The option `cost`, checked and made plain data that names its assets. */
export function nameCost(
  cost: Study["cost"],
  assets: readonly string[],
  dropped: readonly string[],
): Study["cost"] {
  const options = costOptions(cost);
  if (typeof cost !== "object") return cost;
  refuseTables(options);
  const named = nameTerms(termsOf(options), assets, dropped);
  chargesOf(named, [...assets, ...dropped]);
  return Object.keys(named).length > 0 ? named : undefined;
}

/** A copy of the factors, on the universe's rows. */
export function factorsOf(
  universe: Universe,
  given: Returns,
  strategies: readonly StudiedStrategy[],
): Factors {
  if (!strategies.some((own) => own.kind === OWN_FIT || (!isTrained(own) && takesFactors(own))))
    throw unusedFactors();
  const { table, rows } = factorsFor(tableOf(universe, [0]), given);
  return { table: { values: table.values.slice(), assets: table.assets.map(String) }, rows };
}

/**
 * Makes a spec plain data that names its assets, fit for a folder or a queue.
 * @param dropped - Further names that it may use.
 */
export function nameSpec(spec: AnySpec, assets: readonly string[], dropped: readonly string[]): AnySpec {
  const { benchmark } = spec;
  refuseTables(spec);
  if (spec.model !== undefined)
    throw new CrossfolioError(
      "option",
      "a study estimates each portfolio's risk from its window, so it takes no model: give factors",
    );
  if (benchmark !== undefined && !followsBenchmark(spec)) {
    const fault = `a study sets ${spec.kind} against 1/N, so its benchmark has no meaning`;
    throw new CrossfolioError("option", `${fault}: give it maxTrackingError, or use min-tracking-error`);
  }
  const budgeted = mapBudgets(spec, (budgets) => nameBudgets(budgets, assets, dropped));
  const named = mapSpec(budgeted, (options) => nameTerms(options, assets, dropped));
  if (!(benchmark && isSeries(benchmark) && isList(benchmark.returns))) return named;
  return { ...named, benchmark: { ...benchmark, returns: Array.from(benchmark.returns) } };
}

export const restrictSpec = (spec: AnySpec, assets: readonly string[]): AnySpec =>
  mapSpec(
    mapBudgets(spec, (budgets) =>
      Object.fromEntries(assets.map((asset) => [asset, Reflect.get(budgets, asset)])),
    ),
    (options) => restrictTerms(options, assets),
  );
