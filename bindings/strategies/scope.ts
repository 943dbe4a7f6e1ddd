/** Which assets a decision weighs: the eligible ones, and a few that it cannot do without. */

import { checkFinite } from "../data/checks.ts";
import { isIdleIn } from "../data/table.ts";
import { isKnown } from "../decisions/dated.ts";
import { type Market, restricted } from "../decisions/market.ts";
import type { Decision } from "../decisions/protocol.ts";
import { type Frozen, NONE_FROZEN } from "../decisions/unpriced.ts";
import { RATIOS } from "../portfolios/rules.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { optionsOf, type Spec } from "./table.ts";
import type { AnySpec } from "./types.ts";

export interface Scope {
  /** Ascending. */
  columns: readonly number[];
  /** By place among `columns`: the weights that cannot change, for want of a price. */
  frozen: Frozen;
  /** Places too: the benchmark's members that may not be held. Their risk still counts in the tracking error. */
  barred: readonly number[];
}

const NONE: readonly number[] = [];

function weightsOf(
  option: "benchmark" | "current",
  spec: AnySpec,
  { table: { assets } }: Market,
): Float64Array | undefined {
  const given = spec[option];
  return given && !isSeries(given)
    ? resolveByAsset(option, given, { count: assets.length, assets })
    : undefined;
}

const joined = (columns: readonly number[], others: readonly number[]): readonly number[] =>
  others.length === 0 ? columns : [...new Set([...columns, ...others])].sort((a, b) => a - b);

/** A money fund never moves, so it is not eligible. An optimizer still weighs it if its terms hold it. */
export function holdableBy(
  spec: AnySpec,
  market: Market,
  { window, eligible }: Omit<Decision, "index" | "holdings">,
): readonly number[] {
  const { table, covers } = market;
  if (eligible.length === table.assets.length || !(spec.benchmark ?? spec.current)) return eligible;
  if (!optionsOf(spec.kind).includes("benchmark")) return eligible;
  const benchmark = weightsOf("benchmark", spec, market);
  const current = RATIOS.includes(spec.kind) ? undefined : weightsOf("current", spec, market);
  const isFund = (column: number): boolean =>
    Boolean(benchmark?.[column] || current?.[column]) &&
    covers(column, window) &&
    isIdleIn(table, column, window);
  return joined(eligible, [...table.assets.keys()].filter(isFund));
}

/** A holding without a price cannot be sold, even if it is no longer eligible. */
export function scopeOf(spec: AnySpec, market: Market, decision: Decision): Scope {
  const { window, eligible } = decision;
  let columns = holdableBy(spec, market, decision);
  const excluded = spec.benchmark ? (market.excluded?.(window) ?? NONE) : NONE;
  const unpriced = market.unpriced(window);
  if ((unpriced.length === 0 && excluded.length === 0) || (eligible.length === 0 && unpriced.length === 0))
    return { columns, frozen: NONE_FROZEN, barred: NONE };
  const benchmark = excluded.length > 0 ? weightsOf("benchmark", spec, market) : undefined;
  const members = excluded.filter((column) => benchmark?.[column]);
  const held = decision.holdings ?? weightsOf("current", spec, market);
  const stranded = unpriced.filter((column) => held?.[column] && !columns.includes(column));
  columns = joined(columns, [...members, ...stranded]);
  const frozen = new Map(unpriced.map((column) => [columns.indexOf(column), held?.[column] ?? 0]));
  frozen.delete(-1);
  const barred = members.map((column) => columns.indexOf(column)).filter((place) => !frozen.has(place));
  return { columns, frozen, barred };
}

/**
 * Where a strategy's forecast of some assets is NaN, or a record leaves them out: the scope in which those are not
 * eligible, and the strategy with a number for each.
 */
export function withoutUnforecast(
  spec: Spec,
  market: Market,
  decision: Decision,
): { spec: Spec; scope: Scope; eligible: readonly number[] } | undefined {
  const { expectedReturns: given } = spec;
  const { assets } = market.table;
  if (given === undefined || (given instanceof Float64Array && !given.includes(Number.NaN))) return undefined;
  const means = resolveByAsset(
    "expectedReturns",
    given,
    { count: assets.length, assets },
    Number.NaN,
    (name, value) => (Number.isNaN(value) ? Number.NaN : checkFinite(name, value)),
  );
  if (!means.includes(Number.NaN)) return undefined;
  const eligible = decision.eligible.filter((column) => isKnown(means[column]));
  const forecast = restricted(market, () => means, isKnown);
  return {
    spec: { ...spec, expectedReturns: means.map((mean) => mean || 0) },
    scope: scopeOf(spec, forecast, { ...decision, eligible }),
    eligible,
  };
}
