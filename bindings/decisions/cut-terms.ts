/** Terms speak of all the target's assets and rows. A decision takes its own part of them. */
import { invalidOption } from "../data/checks.ts";
import { rowCount, type Span, type Table } from "../data/table.ts";
import {
  type ByAsset,
  columnFinder,
  entriesOf,
  isList,
  NO_COLUMN,
  openTo,
  resolveByAsset,
} from "../problem/by-asset.ts";
import type { AssetMapper } from "../problem/definition.ts";
import { mapAssets, nameTerms, shareFactor } from "../problem/restrict.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { resolveProblem, TERMS, type TermName, type Terms } from "../problem/terms.ts";

/** Cuts terms to some columns and rows of a table. */
export class TermCutter {
  readonly #whole: Table;
  readonly #columns: readonly number[];
  readonly #rows: Span;
  /** For each of the table's columns, its place among those that are kept, or -1. */
  #places: Int32Array | undefined;
  #furtherNames: "seen" | "checked" | undefined;

  constructor(whole: Table, columns: readonly number[], rows: Span) {
    this.#whole = whole;
    this.#columns = columns;
    this.#rows = rows;
  }

  cut<Options extends Terms>(given: Options): Options {
    const isWhole = this.#columns.length === this.#whole.assets.length;
    const terms = isWhole ? given : mapAssets(given, (term) => this.#mapperFor(term));
    // Names that are no assets are dropped, once it is clear that none is misspelt.
    if (this.#furtherNames === "seen") nameTerms(given, this.#whole.assets);
    this.#furtherNames &&= "checked";
    const { benchmark } = given;
    if (benchmark === undefined || !isSeries(benchmark)) return terms;
    return {
      ...terms,
      benchmark: { returns: seriesFor(this.#whole, benchmark).subarray(this.#rows.start, this.#rows.end) },
    };
  }

  #mapperFor(term: TermName): AssetMapper {
    const columns = this.#columns;
    const { assets } = this.#whole;
    const universe = { count: assets.length, assets };
    const columnOf = columnFinder(term, TERMS[term].isOpen ? openTo(universe) : universe);
    const placeOf = (member: unknown): number => {
      const column = columnOf(member);
      if (column !== NO_COLUMN) return this.#placesOfColumns()[column];
      this.#furtherNames ??= "seen";
      return -1;
    };
    return {
      members: (members) => members.map(placeOf).filter((place) => place >= 0),
      values(given): ByAsset {
        if (!isList(given)) return new Map(entriesOf(given).filter(([asset]) => placeOf(asset) >= 0));
        if (given.length === assets.length) return columns.map((column) => given[column]);
        throw invalidOption(term, `one number for each of the ${assets.length} assets`, given);
      },
      shares(given) {
        const all = resolveByAsset(term, given, universe);
        const remaining = columns.map((column) => all[column]);
        const factor = shareFactor(sumOf(all), sumOf(remaining));
        return remaining.map((weight) => factor * weight);
      },
    };
  }

  #placesOfColumns(): Int32Array {
    if (this.#places) return this.#places;
    const places = new Int32Array(this.#whole.assets.length).fill(-1);
    for (const [place, column] of this.#columns.entries()) places[column] = place;
    this.#places = places;
    return places;
  }
}

export function sumOf(weights: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < weights.length; i++) total += weights[i];
  return total;
}

/** The checked returns of a benchmark series, one for each of a table's rows. */
export function seriesFor(table: Table, benchmark: { returns: ArrayLike<number> }): Float64Array {
  const { assets, dates } = table;
  const shape = { rows: rowCount(table), columns: assets.length, assets, dates };
  return (resolveProblem({ benchmark }, shape).benchmark as { returns: Float64Array }).returns;
}
