/** What a study trades at the start of a month: from where the last month's prices took its weights, to the new ones. */
import type { Study } from "./jobs.ts";
import { rowsOf } from "./universe.ts";

const knownGrowth = new WeakMap<Study["blocks"], Float64Array[]>();

/** For each of these assets, the factor by which it grew in each scored month. A thread works it out once. */
export function growthOf(
  { universe, blocks }: Pick<Study, "universe" | "blocks">,
  assets: readonly number[],
): Float64Array[] {
  const known = knownGrowth.get(blocks) ?? [];
  knownGrowth.set(blocks, known);
  const { columns } = universe;
  for (const asset of assets) {
    if (known[asset]) continue;
    const first = asset * rowsOf(universe);
    const factors: number[] = [];
    for (const { months } of blocks) {
      for (const { start, end } of months) {
        let factor = 1;
        for (let row = start; row < end; row++) factor *= 1 + (columns[first + row] || 0);
        factors.push(factor);
      }
    }
    known[asset] = new Float64Array(factors);
  }
  return assets.map((asset) => known[asset]);
}

/** Writes what a month's weights have drifted to by its end. Those of a portfolio that it wiped out stay as they were. */
export function drift(
  out: Float64Array,
  weights: Float64Array,
  growth: readonly Float64Array[],
  month: number,
): void {
  const at = month * out.length;
  let wealth = 1;
  for (let i = 0; i < out.length; i++) {
    out[i] = weights[at + i] * growth[i][month];
    wealth += out[i] - weights[at + i];
  }
  const share = 1 / wealth;
  for (let i = 0; i < out.length; i++) out[i] = wealth > 0 ? out[i] * share : weights[at + i];
}

/** Σ|trade| at the start of each month, as a share of the portfolio. The first purchase does not count. */
export function tradesOf(weights: Float64Array, growth: readonly Float64Array[]): Float64Array {
  const width = growth.length;
  const held = new Float64Array(width);
  const traded = new Float64Array(weights.length / width);
  for (let month = 1; month < traded.length; month++) {
    drift(held, weights, growth, month - 1);
    let volume = 0;
    for (let i = 0; i < width; i++) volume += Math.abs(weights[month * width + i] - held[i]);
    traded[month] = volume;
  }
  return traded;
}
