/** Which column of a source stands for each asset of the target. */
import { checkText, invalidOption } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, type Message, phrase } from "../data/message.ts";
import { assetName, columnsByName } from "../data/table.ts";
import type { Pairs } from "./types.ts";

/** The target's names. */
export interface Names {
  assets: readonly string[];
  /** With those that have since been left out, which a source may still have and `pairs` may still name. */
  listed: readonly string[];
}

const refusal = (message: Message | string): CrossfolioError =>
  new CrossfolioError("source-columns", message);

/** Gives one entry a source. */
export function checkPairs(pairs: unknown, sources: number): readonly (Pairs | undefined)[] {
  if (pairs === undefined) return [];
  if (!Array.isArray(pairs) || pairs.length !== sources)
    throw invalidOption("pairs", `a list with one record for each of the ${sources} source(s)`, pairs);
  return pairs.map((record) => {
    if (record === undefined || record === null) return undefined;
    if (record instanceof Map)
      return Object.fromEntries(
        [...record].map(([asset, pair]) => [checkText("each key of pairs", asset), pair]),
      );
    if (typeof record === "object" && !Array.isArray(record)) return record;
    throw invalidOption("each of pairs", "a record from the target's names to the source's", record);
  });
}

/** An asset that the record leaves out goes by its own name. */
function byPairs(
  { assets, listed }: Names,
  byName: Map<string, number>,
  pairs: Pairs,
  name: string,
): number[] {
  const known = new Set(listed);
  const strangers = Object.keys(pairs).filter((asset) => !known.has(asset));
  if (strangers.length > 0)
    throw refusal(phrase`${control("pairs")} names ${listNames(strangers)}, which the target does not have`);
  const takers = new Map<string, string>();
  return assets.map((asset) => {
    const isListed = Object.hasOwn(pairs, asset);
    const partner = isListed ? checkText(`the pair of ${asset}`, pairs[asset]) : asset;
    const column = byName.get(partner);
    if (column === undefined) {
      const fault = isListed ? `pairs ${asset} with ${partner}` : `gives no pair for ${asset}`;
      throw refusal(phrase`${control("pairs")} ${fault}, and ${name} has no column of that name`);
    }
    if (takers.has(partner)) {
      const fault = `${partner} of ${name} would stand for both ${takers.get(partner)} and ${asset}`;
      throw refusal(phrase`${fault}: give each a column of its own in ${control("pairs")}`);
    }
    takers.set(partner, asset);
    return column;
  });
}

function byPosition({ assets, listed }: Names, byName: Map<string, number>, name: string): number[] {
  const own = [assets, listed].find(({ length }) => length === byName.size);
  if (!own) {
    const counts = `${name} has ${byName.size} assets and the target ${assets.length}`;
    const lacking = assets.filter((asset) => !byName.has(asset));
    const lack = lacking.length > 0 ? `, and it lacks ${listNames(lacking)}` : "";
    throw refusal(phrase`${counts}${lack}: give it all the target's names, or give ${control("pairs")}`);
  }
  const moved = own.findIndex((asset, column) => (byName.get(asset) ?? column) !== column);
  if (moved >= 0) {
    const other = (byName.get(own[moved]) as number) + 1;
    const places = `${own[moved]} is column ${moved + 1} of the target but column ${other} of ${name}`;
    throw refusal(phrase`${places}: put paired columns in the same order, or give ${control("pairs")}`);
  }
  const positions = columnsByName(own, "target");
  return assets.map((asset) => positions.get(asset) as number);
}

/** By `pairs` if given, by name if the source has all the target's names, and only otherwise by position. */
export function pairColumns(
  target: Names,
  source: readonly string[],
  pairs: Pairs | undefined,
  name: string,
): number[] {
  const { assets } = target;
  columnsByName(assets, "target");
  const byName = columnsByName(source, name);
  if (pairs) return byPairs(target, byName, pairs, name);
  // Columns without names are numbered, and a wider source has all those numbers too.
  const isNamed = source.some((asset, column) => asset !== assetName(undefined, column));
  if (isNamed && assets.every((asset) => byName.has(asset)))
    return assets.map((asset) => byName.get(asset) as number);
  return byPosition(target, byName, name);
}
