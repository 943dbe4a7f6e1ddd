/** Bounds and groups, from flags and files. */
import { readGroups, readKeyed } from "../csv/keyed.ts";
import { findLabel } from "../csv/labels.ts";
import type { CsvTable } from "../csv/types.ts";
import { counted } from "../csv/wording.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import type { Bound, Group, LimitOptions } from "../problem/terms.ts";
import { labelOf, readFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import { calling, type Log, usageError } from "./terminal.ts";

type Bounds = NonNullable<LimitOptions["bounds"]>;
type ByName = Record<string, number>;

/** Refuses names that are not in the data, as a misspelt one would lose its limit or its shares in silence. */
export function checkNames(names: readonly string[], assets: readonly string[]): void {
  const known = new Set(assets);
  const unknown = names.filter((name) => !known.has(name));
  if (unknown.length === 0) return;
  throw new CrossfolioError(
    "unknown-asset",
    `the data has no ${listNames(unknown)}; it has ${listNames(assets)}`,
  );
}

/** Without short sales no weight exceeds 1, so a cap of 5 limits nothing: it is a slip for 5%. */
function checkCap(cap: number, what: string): void {
  if (cap > 1 && cap < Infinity) throw usageError(`${what} is ${cap}, which limits nothing: write ${cap}%`);
}

const lowestOf = (bound: Bound): number =>
  typeof bound === "number" ? bound : Math.min(...Object.values(bound as ByName));

export function checkCaps({ bounds: [low, high] = [0, 1], groups = [] }: LimitOptions): void {
  if (lowestOf(low) < 0) return;
  if (typeof high === "number") checkCap(high, "--max-weight");
  else for (const [asset, cap] of Object.entries(high)) checkCap(cap, `the cap on ${asset}`);
  for (const { name, max = 1 } of groups) checkCap(max, `the cap on ${name}`);
}

/** Returns a function that lays the flags, and then the file, over a strategy's own bounds. */
export async function readBounds(flags: Flags, target: CsvTable): Promise<(own?: Bounds) => Bounds> {
  const { assets, droppedAssets = [] } = target;
  const parse = (text: string): Record<"min" | "max", ByName> => {
    const listed = readKeyed(text, ["min", "max"], { decimal: flags.decimal });
    checkNames(Object.keys({ ...listed.min, ...listed.max }), [...assets, ...droppedAssets]);
    return listed;
  };
  const listed = flags.bounds === undefined ? undefined : await readFile(flags.bounds, parse);
  const overlay = (rest: Bound, byName: ByName | undefined): Bound =>
    byName ? Object.fromEntries(assets.map((asset) => [asset, byName[asset] ?? rest])) : rest;
  return ([low, high] = [0, 1]) => [
    overlay(flags.minWeight ?? low, listed?.min),
    overlay(flags.maxWeight ?? high, listed?.max),
  ];
}

/** The limit of each group: its own, or else the one for all. */
function limitsOf(given: Flags["groupMax"] = [], names: readonly string[]): (number | undefined)[] {
  const forAll = given.findLast(({ name }) => name === undefined)?.weight;
  const limits = names.map(() => forAll);
  for (const { name, weight } of given) {
    if (name === undefined) continue;
    const at = findLabel(names, name);
    if (at < 0) {
      throw new CrossfolioError(
        "unknown-group",
        `no asset of the data is in ${name}; the groups are ${names.join(", ")}`,
      );
    }
    limits[at] = weight;
  }
  return limits;
}

/** A file of groups may list more assets than the data has, as one file serves many portfolios. */
export async function readGroupLimits(
  flags: Flags,
  { assets }: CsvTable,
  log: Log,
): Promise<Group[] | undefined> {
  const { groups: path, groupColumn, groupMin, groupMax } = flags;
  if (path === undefined) {
    if ((groupColumn ?? groupMin ?? groupMax) === undefined) return undefined;
    throw usageError("--group-min, --group-max and --group-column need a file of groups: add --groups");
  }
  if (!groupMin && !groupMax)
    throw usageError("--groups limits nothing alone: add --group-max or --group-min");
  const known = new Set(assets);
  const listed = await readFile(path, (text) =>
    calling("column", "groupColumn", () => readGroups(text, { column: groupColumn })),
  );
  const groups = listed.groups
    .map(({ name, assets: members }) => ({ name, assets: members.filter((asset) => known.has(asset)) }))
    .filter((group) => group.assets.length > 0);
  if (groups.length === 0) {
    throw new CrossfolioError(
      "unknown-asset",
      `${labelOf(path)} names none of the assets (${listNames(assets)})`,
    );
  }
  const names = groups.map(({ name }) => name);
  log.note(
    `Groups ${labelOf(path)}: ${counted(names.length, "group")} (${listNames(names)}), from column ${listed.column}`,
  );
  const grouped = new Set(groups.flatMap((group) => group.assets));
  const free = assets.filter((asset) => !grouped.has(asset));
  if (free.length > 0) {
    log.warn(
      [{ code: "ungrouped", message: `no group, and so no group's limit, holds ${listNames(free)}` }],
      labelOf(path),
    );
  }
  const [mins, maxes] = [groupMin, groupMax].map((given) => limitsOf(given, names));
  return groups
    .map((group, at) => ({ ...group, min: mins[at], max: maxes[at] }))
    .filter(({ min, max }) => (min ?? max) !== undefined);
}
