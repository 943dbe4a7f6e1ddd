/** Strategies that look at no returns. Each writes its weights for a decision of a spell. */
import { CrossfolioError } from "../data/errors.ts";
import { deriveSeed, Random } from "../data/random.ts";
import type { Span, Table } from "../data/table.ts";
import type { Spell } from "../decisions/spell.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";

/** What a weigher needs of a spell. */
export interface Listing extends Pick<Spell, "columns" | "problem"> {
  run: { target: { table: Pick<Table, "assets">; covers(column: number, rows: Span): boolean } };
}

export type Weigher = (weights: Float64Array, window: Span) => void;

/** Allows for weights that were rounded to six places or so. */
export const SUM_TOLERANCE = 1e-4;

export const sumOf = (weights: Float64Array): number => weights.reduce((total, weight) => total + weight, 0);

export const equalWeigher = (): Weigher => (weights) => weights.fill(1 / weights.length);

/** u / Σu for uniform u. The draw depends only on the seed and on the row of the decision. */
export const randomWeigher =
  (seed: number): Weigher =>
  (weights, { end }) => {
    const random = new Random(deriveSeed(seed, end));
    let total = 0;
    for (let i = 0; i < weights.length; i++) {
      weights[i] = random.uniform();
      total += weights[i];
    }
    for (let i = 0; i < weights.length; i++) weights[i] /= total;
  };

/**
 * As in an index, the assets that remain share the weight of those that are not listed. The weight of one whose price
 * is only stale stays in cash.
 */
export function fixedWeigher(
  given: ByAsset,
  { run: { target }, columns, problem }: Listing,
  name = "the fixed weights",
): Weigher {
  const { assets } = target.table;
  const all = resolveByAsset(name, given, { count: assets.length, assets });
  const total = sumOf(all);
  const { min, max } = problem.budget;
  if (total < min - SUM_TOLERANCE || total > max + SUM_TOLERANCE) {
    const budget = min === max ? min : `${min} to ${max}`;
    const fault = `${name} total ${Number(total.toPrecision(10))}, not ${budget}`;
    throw new CrossfolioError("weights", `${fault}: give fractions, and a budget if the rest is cash`);
  }
  return (weights, window) => {
    const isWhole = columns.length === all.length;
    const listed = isWhole
      ? total
      : all.reduce((sum, weight, i) => sum + (target.covers(i, window) ? weight : 0), 0);
    // Scaling up a long-short book, or what is left of it, could lever it without end.
    const scale = listed > 0 && all.every((weight) => weight >= 0) ? total / listed : 1;
    for (let i = 0; i < columns.length; i++) weights[i] = scale * all[columns[i]];
  };
}
