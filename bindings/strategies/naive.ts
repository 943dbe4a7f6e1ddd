/** Weights that look at no returns. Each function writes those of one decision, for the columns of a workspace. */
import { CrossfolioError } from "../data/errors.ts";
import { deriveSeed, Random } from "../data/random.ts";
import type { Span } from "../data/table.ts";
import { sumOf } from "../decisions/cut-terms.ts";
import type { Workspace } from "../decisions/workspace.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import type { Range } from "../problem/problem.ts";

/** Allows for weights that were rounded to six places or so. */
export const SUM_TOLERANCE = 1e-4;

/** u / Σu for uniform u. The draw depends only on the seed and on the row of the decision. */
export function drawWeights(out: Float64Array, seed: number, { end }: Span): void {
  const random = new Random(deriveSeed(seed, end));
  let total = 0;
  for (let i = 0; i < out.length; i++) {
    out[i] = random.uniform();
    total += out[i];
  }
  for (let i = 0; i < out.length; i++) out[i] /= total;
}

/**
 * As in an index, the assets that remain share the weight of those that are not listed. The weight of one whose price
 * is only stale stays in cash.
 */
export class FixedWeights {
  readonly #workspace: Workspace;
  readonly #all: Float64Array;
  readonly #total: number;
  readonly #name: string;

  /** @param owner - The strategy's name, if it has one. */
  constructor(given: ByAsset, workspace: Workspace, owner: string | undefined) {
    const { assets } = workspace.run.target.table;
    this.#workspace = workspace;
    this.#name = owner === undefined ? "the fixed weights" : `${owner}'s weights`;
    this.#all = resolveByAsset(this.#name, given, { count: assets.length, assets });
    this.#total = sumOf(this.#all);
  }

  write(out: Float64Array, window: Span, { min, max }: Range): void {
    const [all, total] = [this.#all, this.#total];
    const { columns, run } = this.#workspace;
    if (total < min - SUM_TOLERANCE || total > max + SUM_TOLERANCE) {
      const fault = `${this.#name} total ${Number(total.toPrecision(10))}, not ${min === max ? min : `${min} to ${max}`}`;
      throw new CrossfolioError("weights", `${fault}: give fractions, and a budget if the rest is cash`);
    }
    const listed =
      columns.length === all.length
        ? total
        : all.reduce((sum, weight, i) => sum + (run.target.covers(i, window) ? weight : 0), 0);
    // Scaling up a long-short book, or what is left of it, could lever it without end.
    const scale = listed > 0 && listed !== total && all.every((weight) => weight >= 0) ? total / listed : 1;
    for (let i = 0; i < columns.length; i++) out[i] = scale * all[columns[i]];
  }
}
