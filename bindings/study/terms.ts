/** A strategy's terms speak of the whole universe, and each portfolio takes its own part of them. */
import { CrossfolioError } from "../data/errors.ts";
import { type ByAsset, isList } from "../problem/by-asset.ts";
import { nameTerms, restrictTerms } from "../problem/restrict.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import type { Terms } from "../problem/terms.ts";
import { followsBenchmark } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";

/** Fixed weights go as a benchmark's do: a portfolio's assets share the weight of the others. */
function mapSpec(spec: AnySpec, map: <Options extends Terms>(options: Options) => Options): AnySpec {
  const mapped = map(spec);
  return spec.weights
    ? { ...mapped, weights: map({ benchmark: spec.weights }).benchmark as ByAsset }
    : mapped;
}

/**
 * Makes a spec plain data that names its assets, fit for a folder or a queue.
 * @param dropped - Further names that it may use.
 */
export function nameSpec(spec: AnySpec, assets: readonly string[], dropped: readonly string[]): AnySpec {
  const { benchmark } = spec;
  if (benchmark !== undefined && !followsBenchmark(spec)) {
    const fault = `a study sets ${spec.kind} against 1/N, so its benchmark has no meaning`;
    throw new CrossfolioError("option", `${fault}: give it maxTrackingError, or use min-tracking-error`);
  }
  const named = mapSpec(spec, (options) => nameTerms(options, assets, dropped));
  if (!(benchmark && isSeries(benchmark) && isList(benchmark.returns))) return named;
  return { ...named, benchmark: { ...benchmark, returns: Array.from(benchmark.returns) } };
}

export const restrictSpec = (spec: AnySpec, assets: readonly string[]): AnySpec =>
  mapSpec(spec, (options) => restrictTerms(options, assets));
