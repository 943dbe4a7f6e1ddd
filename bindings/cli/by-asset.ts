/** Files with one number an asset. */
import { readKeyed } from "../csv/keyed.ts";
import type { RecordOptions } from "../csv/types.ts";
import { readWeights } from "../csv/weights.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { labelOf, type TextFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import type { Markets } from "./markets.ts";
import { about, type Log } from "./terminal.ts";

export type ByName = Record<string, number>;

/** What the readers of flags and their files go by. */
export interface Reading {
  flags: Flags;
  markets: Markets;
  log: Log;
  /** For a backtest or a study, which keep a dated file whole and charge costs. Otherwise its last known row stands. */
  isRunning?: boolean;
}

/** The names that files may use: the data's, and those that were dropped for their gaps. */
export const recordOptions = ({ decimal, map }: TextFile, { target }: Markets): RecordOptions => ({
  assets: [...target.assets, ...(target.droppedAssets ?? [])],
  decimal,
  map,
});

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
export function listedAssets(file: TextFile, column: string, { markets }: Reading): ByName {
  const { assets } = markets.target;
  const listed = readKeyed(file.text, [column], recordOptions(file, markets))[column];
  const own = assets.filter((asset) => asset in listed);
  if (own.length > 0) return Object.fromEntries(own.map((asset) => [asset, listed[asset]]));
  throw new CrossfolioError(
    "unknown-asset",
    `${column} is given for none of the assets (${listNames(assets)})`,
  );
}

/** The same, for a column that must cover them all: an asset without a loading or a cost would escape its limit. */
export function forAssets(file: TextFile, column: string, reading: Reading): ByName {
  return about(labelOf(file.path), () => {
    const values = listedAssets(file, column, reading);
    const missing = reading.markets.target.assets.filter((asset) => !Object.hasOwn(values, asset));
    if (missing.length === 0) return values;
    throw new CrossfolioError(
      "unknown-asset",
      `${column} is missing for ${listNames(missing)}: give each a number, if only 0`,
    );
  });
}

/** A file such as `asset,weight`. */
export function parseWeights(file: TextFile, { markets, log }: Reading): ByName {
  const { weights, warnings } = readWeights(file.text, recordOptions(file, markets));
  log.warn(warnings, labelOf(file.path));
  return { ...weights };
}
