/** Values and lists that speak of assets by name or by position, turned into columns. */
import { checkFinite, checkNonNegative, invalidOption } from "../data/checks.ts";
import { CrossfolioError, describe, listNames } from "../data/errors.ts";
import { findRespelling, findTypo, type Misspelling } from "../data/spellings.ts";
import { assetName, columnsByName } from "../data/table.ts";
import type { Problem } from "./problem.ts";

/** One number an asset, in their order, or a record or `Map` by name. */
export type ByAsset = ArrayLike<number> | Readonly<Record<string, number>> | ReadonlyMap<string, number>;

/** A name, or a column counted from 0. */
export type Member = string | number;

interface Assets extends Pick<Problem, "count" | "assets"> {
  /** Whether a term may name further assets, as one table of sectors or costs serves many portfolios. */
  isOpen?: boolean;
}

/** The assets, for a term that may name further ones. */
export const openTo = ({ count, assets }: Assets): Assets => ({ count, assets, isOpen: true });

/** In place of the column of such a further asset. */
export const NO_COLUMN = -1;

/** Refuses a name that is no asset, but seems to mean one. */
export function refuseMisspelling(owner: string, found: Misspelling | undefined): void {
  if (!found) return;
  const [name, asset] = found;
  const fault = `${describe(name)} in ${owner} is not an asset, but ${describe(asset)} is`;
  throw new CrossfolioError("unknown-asset", `${fault}: spell them alike, or take it out`);
}

/** Refuses a term that names further assets, if one looks misspelt or it names none of the data's. */
export function checkFurtherNames(
  owner: string,
  members: readonly Member[],
  assets: readonly string[],
): void {
  const names = [...new Set(members.map((member) => (typeof member === "number" ? assets[member] : member)))];
  refuseMisspelling(owner, findRespelling(names, assets) ?? findTypo(names, assets));
  const known = new Set(assets);
  if (names.some((own) => known.has(own))) return;
  const fault = `${describe(names[0])} in ${owner} is not an asset, nor is any other name there`;
  throw new CrossfolioError("unknown-asset", `${fault}: the assets are ${listNames(assets)}`);
}

export const isByAsset = (value: unknown): value is ByAsset => typeof value === "object" && value !== null;

export const isList = (values: unknown): values is ArrayLike<number> =>
  Array.isArray(values) || ArrayBuffer.isView(values);

export const entriesOf = (values: ByAsset): [string, number][] =>
  values instanceof Map ? [...values] : Object.entries(values);

/** A limit may be infinite. */
export function checkLimit(name: string, value: unknown): number {
  if (typeof value === "number" && !Number.isNaN(value)) return value + 0;
  throw invalidOption(name, "a number", value);
}

const columnsOfFrozen = new WeakMap<readonly string[], Map<string, number>>();

/** Indexing 500 names costs as much as a solve, so it is done once for names that cannot change. */
function columnsOf(assets: readonly string[]): Map<string, number> {
  const columns = columnsOfFrozen.get(assets) ?? columnsByName(assets);
  if (Object.isFrozen(assets)) columnsOfFrozen.set(assets, columns);
  return columns;
}

/** Returns the function that finds a member's column, or `NO_COLUMN` where that is allowed. `owner` is the option that names it. */
export function columnFinder(owner: string, { count, assets, isOpen }: Assets): (member: unknown) => number {
  let columns: Map<string, number> | undefined;
  return (member) => {
    if (typeof member === "number" && Number.isInteger(member) && member >= 0 && member < count)
      return member;
    columns ??= columnsOf(assets ?? []);
    const column = columns.get(member as string);
    if (column !== undefined) return column;
    if (isOpen && assets && typeof member === "string") return NO_COLUMN;
    const known = assets
      ? `the assets are ${listNames(assets)}`
      : `the ${count} assets have no names, so go by position`;
    throw new CrossfolioError("unknown-asset", `${describe(member)} in ${owner} is not an asset: ${known}`);
  };
}

/**
 * One checked number for each column.
 * @param fallback - For the assets that a record leaves out.
 */
export function resolveByAsset(
  name: string,
  given: ByAsset,
  universe: Assets,
  fallback = 0,
  check: (name: string, value: unknown) => number = checkFinite,
): Float64Array {
  const { count, assets } = universe;
  if (!isByAsset(given)) throw invalidOption(name, "one number an asset, in a list or by name", given);
  const values = new Float64Array(count).fill(fallback);
  const checked = (member: Member, value: unknown): number => {
    try {
      // Adding 0 turns -0 into 0, which would otherwise show up among the weights.
      return check(name, value) + 0;
    } catch {
      // Naming every entry beforehand would cost more than a small solve.
      return check(`${name} of ${typeof member === "number" ? assetName(assets, member) : member}`, value);
    }
  };
  if (isList(given)) {
    if (given.length !== count)
      throw invalidOption(name, `one number for each of the ${count} assets`, given);
    for (let i = 0; i < count; i++) values[i] = checked(i, given[i]);
    return values;
  }
  const columnOf = columnFinder(name, universe);
  let namesOthers = false;
  const enter = (member: Member, value: unknown): void => {
    const column = columnOf(member);
    if (column === NO_COLUMN) namesOthers = true;
    else values[column] = checked(member, value);
  };
  if (given instanceof Map) for (const [asset, value] of given) enter(asset, value);
  else for (const asset of Object.keys(given)) enter(asset, Reflect.get(given, asset));
  if (namesOthers && assets)
    checkFurtherNames(
      name,
      entriesOf(given).map(([asset]) => asset),
      assets,
    );
  return values;
}

/** A rate for each column, from one for all or from rates by asset. Those that a record leaves out are 0. */
export const resolveRates = (name: string, given: number | ByAsset, universe: Assets): Float64Array =>
  isByAsset(given)
    ? resolveByAsset(name, given, openTo(universe), 0, checkNonNegative)
    : new Float64Array(universe.count).fill(checkNonNegative(name, given));
