/** Bounds, groups and exposures, from flags and files. */

import { stemOf } from "../csv/columns.ts";
import { fieldNamed } from "../csv/dated.ts";
import { numberColumns, readGroups, readKeyed } from "../csv/keyed.ts";
import { findLabel } from "../csv/labels.ts";
import { counted } from "../csv/wording.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { isTable, type Table } from "../data/table.ts";
import type { Bound, Exposure, Group, LimitOptions, Terms } from "../problem/terms.ts";
import { type ByName, checkNames, type Reading, recordOptions } from "./by-asset.ts";
import { datedIn, fieldOf, mapValues, numbersOf, type Values, valuesForAll } from "./dated.ts";
import { labelOf, readFile, type TextFile } from "./files.ts";
import { flagName } from "./flags.ts";
import { yearLength } from "./markets.ts";
import { calling, type Log, usageError } from "./terminal.ts";

type Bounds = NonNullable<LimitOptions["bounds"]>;
type Family = "group" | "exposure";

/** Without short sales no weight exceeds 1, so a cap of 5 limits nothing: it is a slip for 5%. */
function checkCap(cap: number | undefined, what: string, most = 1): void {
  if (cap !== undefined && cap > most && cap < Infinity)
    throw usageError(`${what} is ${cap}, which limits nothing: write ${cap}%`);
}

const lowestOf = (bound: Bound): number =>
  typeof bound === "number"
    ? bound
    : numbersOf(bound as Values).reduce((least, own) => Math.min(least, own), Infinity);

export function checkCaps(terms: Terms, log: Log): void {
  const { bounds: [low, high] = [0, 1], groups = [], budget = 1, maxLeverage, maxTurnover } = terms;
  const total = typeof budget === "number" ? budget : budget[1];
  if (lowestOf(low) < 0 || total > 1) return;
  if (typeof high === "number") checkCap(high, "--max-weight");
  else
    mapValues(high as Values, (cap, asset) => {
      if (cap > 1) checkCap(cap, `the cap on ${asset}`);
      return cap;
    });
  for (const { name, max } of groups) checkCap(max, `the cap on ${name}`);
  checkCap(maxTurnover, "--max-turnover", 2);
  if (maxLeverage !== undefined && maxLeverage > total)
    log.note("--max-leverage allows no short sales by itself: add a negative --min-weight");
}

async function readMinMax(path: string, reading: Reading): Promise<Record<"min" | "max", Values>> {
  const { flags, markets } = reading;
  const [file, dated] = await readFile(path, flags, (own) => [own, datedIn(own, reading)] as const);
  if (dated) {
    const has = (side: string): boolean => fieldNamed(dated.fields ?? [], side) >= 0;
    if (!has("min") && !has("max"))
      throw new CrossfolioError(
        "header",
        `${labelOf(path)}: dated limits need the columns date,asset and min or max`,
      );
    const read = (side: string): Values => (has(side) ? fieldOf(file, dated, side, "carried", reading) : {});
    return { min: read("min"), max: read("max") };
  }
  return readFile(path, flags, ({ text }) => {
    const listed = readKeyed(text, ["min", "max"], recordOptions(file, markets));
    checkNames(Object.keys({ ...listed.min, ...listed.max }), markets);
    return listed;
  });
}

/** A table of all the assets, in which `rest` stands until an asset has a value of its own. */
function startingAt(rest: number, table: Table, assets: readonly string[]): Table {
  const columns = assets.map((asset) => table.assets.indexOf(asset));
  const values = new Float64Array((table.dates?.length ?? 0) * assets.length).map((_, at) => {
    const [row, column] = [Math.floor(at / assets.length), columns[at % assets.length]];
    const value = column < 0 ? Number.NaN : table.values[row * table.assets.length + column];
    return row === 0 && Number.isNaN(value) ? rest : value;
  });
  return { values, assets, dates: table.dates };
}

/** A file of limits on trades, or on active weights. A blank cell limits nothing. */
export async function readSides(path: string, reading: Reading): Promise<Bounds> {
  const { min, max } = await readMinMax(path, reading);
  return [{ ...min }, { ...max }] as Bounds;
}

/** Returns a function that lays the flags, and then the files, over a strategy's own bounds. All files apply. */
export async function readBounds(
  paths: readonly string[],
  reading: Reading,
): Promise<(own?: Bounds) => Bounds> {
  const { flags, markets } = reading;
  const files: Record<"min" | "max", Values>[] = [];
  for (const path of paths) files.push(await readMinMax(path, reading));
  const overlay = (rest: number, side: "min" | "max", tightest: typeof Math.min): Bound => {
    if (files.length === 0) return rest;
    const dated = files.map((file) => file[side]).find(isTable);
    if (dated && files.length > 1)
      throw usageError("a dated file of --bounds must be the only one: merge the others into it");
    if (dated) return startingAt(rest, dated, markets.target.assets) as unknown as Bound;
    const entries = markets.target.assets.map((asset) => {
      const listed = files.flatMap((file) => (file[side] as ByName)[asset] ?? []);
      return [asset, listed.length > 0 ? tightest(...listed) : rest];
    });
    return Object.fromEntries(entries);
  };
  return ([low, high] = [0, 1]) => [
    overlay(flags.minWeight ?? (low as number), "min", Math.max),
    overlay(flags.maxWeight ?? (high as number), "max", Math.min),
  ];
}

/** One side's limit, or the price, for each of `names`: its own, or else the one for all. */
function sideOf(
  family: Family,
  side: "Min" | "Max" | "Price",
  names: readonly string[],
  { flags }: Reading,
): (number | undefined)[] {
  const key = `${family}${side}` as const;
  const given = new Map<string | undefined, number>();
  for (const { name, limit } of flags[key] ?? []) {
    const known = name === undefined ? undefined : names[findLabel(names, name)];
    if (name !== undefined && known === undefined) {
      const list = [...new Set(names)].join(", ");
      throw family === "group"
        ? new CrossfolioError("unknown-group", `no asset of the data is in ${name}; the groups are ${list}`)
        : new CrossfolioError("unknown-column", `no column of loadings is named ${name}; there are ${list}`);
    }
    if ((given.get(known) ?? limit) !== limit)
      throw usageError(
        `${flagName(key)} gives ${known ?? `every ${family}`} both ${given.get(known)} and ${limit}: keep one`,
      );
    given.set(known, limit);
  }
  // Two groupings may each have a group of one name, in any spelling.
  return names.map((name) => given.get(names[findLabel(names, name)]) ?? given.get(undefined));
}

/** Gives each item the limits that the flags set for its name, and drops those that get none. */
function withLimits<Item extends { name: string }>(
  family: Family,
  items: readonly Item[],
  reading: Reading,
): Item[] {
  const names = items.map(({ name }) => name);
  const [mins, maxes, prices] = (["Min", "Max", "Price"] as const).map((side) =>
    sideOf(family, side, names, reading),
  );
  const active = reading.flags[`${family}Active`];
  const isNamed = (name: string): boolean =>
    findLabel(reading.flags[`${family}Price`]?.flatMap((one) => one.name ?? []) ?? [], name) >= 0;
  return items.flatMap((item, at) => {
    const [min, max, yearly] = [mins[at], maxes[at], prices[at]];
    if ((min ?? max) === undefined) {
      if (isNamed(item.name)) throw usageError(`--${family}-price names ${item.name}, which has no limit`);
      return [];
    }
    const price = yearly !== undefined && { price: yearly / yearLength(reading.markets, `${family}Price`) };
    return { ...item, min, max, ...(active && { active }), ...price };
  });
}

function checkPairing(family: Family, paths: readonly string[], { flags }: Reading): void {
  const [file, min, max] = [`--${family}s`, `--${family}-min`, `--${family}-max`];
  if (paths.length === 0) {
    const varying = ([`${family}Active`, `${family}Price`] as const).find((key) => flags[key] !== undefined);
    if (varying) throw usageError(`${flagName(varying)} needs a file of ${family}s: add ${file}`);
    const others = family === "group" ? `${min}, ${max} and --group-column` : `${min} and ${max}`;
    throw usageError(`${others} need a file of ${family}s: add ${file}`);
  }
  if (!flags[`${family}Min`] && !flags[`${family}Max`])
    throw usageError(`${file} limits nothing alone: add ${max} or ${min}`);
}

type Grouping = ReturnType<typeof readGroups> & { path: string };

/** Every `--group-column` must be in some file. A file that has none of them gives its own choice. */
async function readGroupings(paths: readonly string[], { flags, markets }: Reading): Promise<Grouping[]> {
  const { groupColumn: columns = [] } = flags;
  const groupings: Grouping[] = [];
  const unfound = new Set(columns);
  for (const path of new Set(paths)) {
    await readFile(path, flags, (file) => {
      const { assets, map } = recordOptions(file, markets);
      const read = (column?: string): void => {
        groupings.push({
          ...calling("column", "groupColumn", () => readGroups(file.text, { column, assets, map })),
          path,
        });
      };
      for (const column of new Set(columns)) {
        try {
          read(column);
          unfound.delete(column);
        } catch (error) {
          const isLastChance = path === [...new Set(paths)].at(-1) && unfound.has(column);
          if (isLastChance || (error as CrossfolioError).code !== "unknown-column") throw error;
        }
      }
      if (groupings.at(-1)?.path !== path || (map?.group && !columns.includes(map.group))) read();
    });
  }
  return groupings;
}

/** A file of groups may list more assets than the data has, as one file serves many portfolios. */
function groupsInData(
  { groups: listed, column, path }: Grouping,
  { markets, log }: Reading,
): Grouping["groups"] {
  const { assets } = markets.target;
  const known = new Set(assets);
  const groups = listed
    .map(({ name, assets: members }) => ({ name, assets: members.filter((asset) => known.has(asset)) }))
    .filter((group) => group.assets.length > 0);
  if (groups.length === 0)
    throw new CrossfolioError(
      "unknown-asset",
      `${labelOf(path)} names none of the assets (${listNames(assets)})`,
    );
  const names = listNames(groups.map(({ name }) => name));
  log.note(`Groups ${labelOf(path)}: ${counted(groups.length, "group")} (${names}), from column ${column}`);
  const grouped = new Set(groups.flatMap((group) => group.assets));
  const free = assets.filter((asset) => !grouped.has(asset));
  if (free.length > 0)
    log.warn(
      [{ code: "ungrouped", message: `no group, and so no group's limit, holds ${listNames(free)}` }],
      labelOf(path),
    );
  return groups;
}

/** @param choose - Picks among the files' groups, under the names that they have there. */
export async function readAllGroups(
  paths: readonly string[],
  reading: Reading,
  choose = <Item extends { name: string }>(groups: Item[]): Item[] => groups,
): Promise<Group[]> {
  const groupings = await readGroupings(paths, reading);
  const all = groupings.flatMap((grouping) =>
    groupsInData(grouping, reading).map((group) => ({ ...group, grouping })),
  );
  return choose(all).map(({ grouping, ...group }) => {
    const twin = all.find((other) => other.name === group.name && other.grouping !== grouping)?.grouping;
    const source = twin?.column === grouping.column ? labelOf(grouping.path) : grouping.column;
    return twin ? { ...group, name: `${group.name} (${source})` } : group;
  });
}

export function readGroupLimits(paths: readonly string[], reading: Reading): Promise<Group[]> {
  checkPairing("group", paths, reading);
  return readAllGroups(paths, reading, (groups) => withLimits("group", groups, reading));
}

async function readLoadingColumns(
  paths: readonly string[],
  reading: Reading,
): Promise<{ name: string; file: TextFile }[]> {
  const { flags, markets } = reading;
  const columnsOf = (file: TextFile): { name: string; file: TextFile }[] => {
    const dated = datedIn(file, reading);
    // With a column for each asset, the file is one exposure, and gives it its name.
    const names = dated
      ? (dated.fields ?? [stemOf(file.path)])
      : numberColumns(file.text, recordOptions(file, markets));
    return names.map((name) => ({ name, file }));
  };
  const columns = [];
  for (const path of new Set(paths)) columns.push(...(await readFile(path, flags, columnsOf)));
  return columns;
}

export const readAllExposures = async (paths: readonly string[], reading: Reading): Promise<Exposure[]> =>
  (await readLoadingColumns(paths, reading)).map(({ name, file }) => ({
    name,
    loadings: valuesForAll(file, name, reading) as ByName,
  }));

export async function readExposures(paths: readonly string[], reading: Reading): Promise<Exposure[]> {
  const { flags, markets } = reading;
  const factors = markets.factors?.assets ?? [];
  if (paths.length > 0 || factors.length === 0) checkPairing("exposure", paths, reading);
  const columns: { name: string; file?: TextFile }[] = await readLoadingColumns(paths, reading);
  // A limit without a name is for the files' columns if there are any, and else for every factor.
  const named = [...(flags.exposureMin ?? []), ...(flags.exposureMax ?? [])].flatMap(
    ({ name }) => name ?? [],
  );
  const listed = columns.map(({ name }) => name);
  const isLimited = (name: string): boolean => findLabel(named, name) >= 0 && findLabel(listed, name) < 0;
  columns.push(...factors.filter((name) => paths.length === 0 || isLimited(name)).map((name) => ({ name })));
  return withLimits("exposure", columns, reading).map(({ file, ...limits }) => ({
    ...limits,
    loadings: file ? (valuesForAll(file, limits.name, reading) as ByName) : limits.name,
  }));
}
