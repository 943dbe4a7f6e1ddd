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

/** Follows one portfolio's holdings from month to month. */
export class Holdings {
  /** What the last month's weights have drifted to. Those of a portfolio that it wiped out stay as they were. */
  readonly weights: Float64Array;
  /** Σ|trade| at the start of each month, as a share of the portfolio. The first purchase does not count. */
  readonly traded: Float64Array;
  readonly #growth: readonly Float64Array[];

  /** @param growth - As from `growthOf`. */
  constructor(growth: readonly Float64Array[], months: number) {
    this.weights = new Float64Array(growth.length);
    this.traded = new Float64Array(months);
    this.#growth = growth;
  }

  /** Trades to a month's row of `monthly`, and holds that to the month's end. */
  pass(monthly: Float64Array, month: number): void {
    const held = this.weights;
    const growth = this.#growth;
    const at = month * held.length;
    let volume = 0;
    let wealth = 1;
    for (let i = 0; i < held.length; i++) {
      const weight = monthly[at + i];
      const grown = weight * growth[i][month];
      volume += Math.abs(weight - held[i]);
      wealth += grown - weight;
      held[i] = grown;
    }
    if (month > 0) this.traded[month] = volume;
    if (wealth > 0) for (let i = 0, share = 1 / wealth; i < held.length; i++) held[i] *= share;
    else held.set(monthly.subarray(at, at + held.length));
  }
}
