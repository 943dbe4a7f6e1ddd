/** Terms speak of a whole universe, and a portfolio of some of its assets takes its own part of them. */
import { CrossfolioError, describe } from "../data/errors.ts";
import { isTable } from "../data/table.ts";
import { type ByAsset, checkFurtherNames, entriesOf, isList, type Member } from "./by-asset.ts";
import type { AssetMapper } from "./definition.ts";
import { givenTerms, TERMS, type TermName, type Terms } from "./terms.ts";

export function mapAssets<Options extends Terms>(
  options: Options,
  mapperOf: (term: TermName) => AssetMapper,
): Options {
  const mapped = givenTerms(options).map((name) => [
    name,
    TERMS[name].mapAssets?.(options[name], mapperOf(name)) ?? options[name],
  ]);
  return { ...options, ...Object.fromEntries(mapped) };
}

/**
 * Puts names in place of positions, and records in place of maps. Refuses what is no asset, but in a term that
 * may name further ones, which `restrictTerms` then drops.
 * @param assets - The columns that positions count.
 * @param others - Further names that the terms may use, such as those of assets that were left out.
 */
export function nameTerms<Options extends Terms>(
  options: Options,
  assets: readonly string[],
  others: readonly string[] = [],
): Options {
  const known = new Set([...assets, ...others]);
  const listed = new Map<TermName, string[]>();
  const named = mapAssets(options, (term) => {
    const names: string[] = [];
    listed.set(term, names);
    const nameOf = (member: Member): string => {
      const name = typeof member === "number" ? assets[member] : member;
      names.push(name);
      if (known.has(name) || (TERMS[term].isOpen && typeof member === "string")) return name;
      const fault = `${describe(member)} in ${term} is not an asset of the data`;
      throw new CrossfolioError("unknown-asset", `${fault}: correct or remove it`);
    };
    const values = (given: ByAsset): ByAsset => {
      if (!isList(given))
        return Object.fromEntries(entriesOf(given).map(([asset, value]) => [nameOf(asset), value]));
      if (given.length === assets.length)
        return Object.fromEntries(assets.map((asset, i) => [asset, given[i]]));
      const wanted = `one number for each of the ${assets.length} assets of the data`;
      throw new CrossfolioError("shape", `${term} must hold ${wanted}, got ${given.length}`);
    };
    return { members: (members) => members.map(nameOf), values, shares: values };
  });
  for (const [term, names] of listed)
    if (names.some((name) => !known.has(name))) checkFurtherNames(term, names, [...known]);
  return named;
}

/** The factor by which the weights that remain of some total make it up again. */
export function shareFactor(total: number, remaining: number): number {
  const factor = total / remaining;
  return factor > 0 && factor < Infinity ? factor : 1;
}

/** Keeps, of terms that went through `nameTerms`, what concerns `assets`. Each decision cuts a table for itself. */
export function restrictTerms<Options extends Terms>(options: Options, assets: readonly string[]): Options {
  const kept = new Set<Member>(assets);
  const keep = (values: ByAsset): [string, number][] =>
    entriesOf(values).filter(([asset]) => kept.has(asset));
  const sumOf = (entries: [string, number][]): number => entries.reduce((sum, [, weight]) => sum + weight, 0);
  return mapAssets(options, () => ({
    members: (members) => members.filter((member) => kept.has(member)),
    values: (values) => (isTable(values) ? values : Object.fromEntries(keep(values))),
    shares(weights) {
      if (isTable(weights)) return weights;
      const remaining = keep(weights);
      const factor = shareFactor(sumOf(entriesOf(weights)), sumOf(remaining));
      return Object.fromEntries(
        remaining.map(([asset, weight]) => [asset, factor === 1 ? weight : factor * weight]),
      );
    },
  }));
}

/** Whether some portfolios of a size may meet the terms and others not. */
export function speaksOfAssets(options: Terms): boolean {
  let speaks = false;
  const note = <Part>(part: Part): Part => {
    speaks = true;
    return part;
  };
  mapAssets(options, () => ({ members: (members) => note([...members]), values: note, shares: note }));
  return speaks;
}
