/** Files with one number an asset. */
import { readKeyed } from "../csv/keyed.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { labelOf } from "./files.ts";
import type { Flags } from "./flags.ts";
import type { Markets } from "./markets.ts";
import { about, type Log } from "./terminal.ts";

export type ByName = Record<string, number>;

/** What the readers of flags and their files go by. */
export interface Reading {
  flags: Flags;
  markets: Markets;
  log: Log;
}

/** Refuses names that were not in the data's files, as a misspelt one would lose its number in silence. */
export function checkNames(
  names: readonly string[],
  { target: { assets, droppedAssets = [] } }: Markets,
): void {
  const known = new Set([...assets, ...droppedAssets]);
  const unknown = names.filter((name) => !known.has(name));
  if (unknown.length === 0) return;
  throw new CrossfolioError(
    "unknown-asset",
    `the data has no ${listNames(unknown)}; it has ${listNames(assets)}`,
  );
}

/** One column of a file that may list more assets than the data has, cut to those of the data. */
export function listedAssets(text: string, column: string, { flags, markets }: Reading): ByName {
  const { assets } = markets.target;
  const listed = readKeyed(text, [column], { decimal: flags.decimal })[column];
  const own = assets.filter((asset) => asset in listed);
  if (own.length > 0) return Object.fromEntries(own.map((asset) => [asset, listed[asset]]));
  throw new CrossfolioError(
    "unknown-asset",
    `${column} is given for none of the assets (${listNames(assets)})`,
  );
}

/** The same, for a column that must cover them all: an asset without a loading or a cost would escape its limit. */
export function forAssets(text: string, path: string, column: string, reading: Reading): ByName {
  return about(labelOf(path), () => {
    const values = listedAssets(text, column, reading);
    const missing = reading.markets.target.assets.filter((asset) => !Object.hasOwn(values, asset));
    if (missing.length === 0) return values;
    throw new CrossfolioError(
      "unknown-asset",
      `${column} is missing for ${listNames(missing)}: give each a number, if only 0`,
    );
  });
}

/** No real portfolio is levered this much, so such weights are percentages without their sign. */
const MOST_GROSS_WEIGHT = 20;

/** A file such as `asset,weight`. It may name assets that were dropped for their gaps. */
export function parseWeights(text: string, { flags, markets }: Reading): ByName {
  const { weight } = readKeyed(text, ["weight"], { decimal: flags.decimal, required: true });
  const held = Object.entries(weight).filter(([, value]) => value !== 0);
  checkNames(
    held.map(([asset]) => asset),
    markets,
  );
  const gross = held.reduce((total, [, value]) => total + Math.abs(value), 0);
  if (gross < MOST_GROSS_WEIGHT) return Object.fromEntries(held);
  const fault = `the weights total ${Number(gross.toPrecision(4))}`;
  throw new CrossfolioError("weights", `${fault}: write fractions, such as 0.05, or add percent signs`);
}
