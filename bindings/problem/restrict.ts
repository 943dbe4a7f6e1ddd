/** Terms speak of a whole universe, and a portfolio of some of its assets takes its own part of them. */
import { CrossfolioError, describe } from "../data/errors.ts";
import { entriesOf, isList, type Member } from "./by-asset.ts";
import type { AssetMapper } from "./definition.ts";
import { givenTerms, TERMS, type TermName, type Terms } from "./terms.ts";

function mapAssets<Options extends Terms>(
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
 * Puts names in place of positions, and records in place of maps. Refuses what is no asset.
 * @param assets - The columns that positions count.
 * @param others - Further names that the terms may use, such as those of assets that were left out.
 */
export function nameTerms<Options extends Terms>(
  options: Options,
  assets: readonly string[],
  others: readonly string[] = [],
): Options {
  const known = new Set([...assets, ...others]);
  return mapAssets(options, (term) => {
    const nameOf = (member: Member): string => {
      const name = typeof member === "number" ? assets[member] : member;
      if (known.has(name)) return name;
      const fault = `${describe(member)} in ${term} is not an asset of the data`;
      throw new CrossfolioError("unknown-asset", `${fault}: correct or remove it`);
    };
    return {
      members: (members) => members.map(nameOf),
      values(values) {
        if (!isList(values))
          return Object.fromEntries(entriesOf(values).map(([asset, value]) => [nameOf(asset), value]));
        if (values.length === assets.length)
          return Object.fromEntries(assets.map((asset, i) => [asset, values[i]]));
        const wanted = `one number for each of the ${assets.length} assets of the data`;
        throw new CrossfolioError("shape", `${term} must hold ${wanted}, got ${values.length}`);
      },
    };
  });
}

/** Keeps, of terms that went through `nameTerms`, what concerns `assets`. */
export function restrictTerms<Options extends Terms>(options: Options, assets: readonly string[]): Options {
  const kept = new Set<Member>(assets);
  return mapAssets(options, () => ({
    members: (members) => members.filter((member) => kept.has(member)),
    values: (values) => Object.fromEntries(entriesOf(values).filter(([asset]) => kept.has(asset))),
  }));
}

/** Whether some portfolios of a size may meet the terms and others not. */
export function speaksOfAssets(options: Terms): boolean {
  let speaks = false;
  const note = <Part>(part: Part): Part => {
    speaks = true;
    return part;
  };
  mapAssets(options, () => ({ members: (members) => note([...members]), values: note }));
  return speaks;
}
