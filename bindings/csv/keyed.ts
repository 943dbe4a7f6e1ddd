/** Small files with one row a name: sectors, bounds, costs, loadings, pairs. */
import { checkBoolean, checkOptions, checkText, invalidOption, listOf } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Entry } from "./entry.ts";
import { collectHoldings } from "./holdings.ts";
import { isTicker } from "./labels.ts";
import { isMissing } from "./numbers.ts";
import type { Request } from "./placement.ts";
import { RECORD_OPTIONS, readRecords } from "./records.ts";
import { isKnownLabel, readLabel } from "./roles.ts";
import { countFilled, filledWidth, holdsForMost, openSheet, type Row } from "./sheet.ts";
import { isFigure, rowsOf } from "./tables.ts";
import type { RecordOptions } from "./types.ts";

export const GROUPS: Request = { needs: ["group"] };

const repeated = (name: string, line: number): CrossfolioError =>
  new CrossfolioError("duplicate-asset", `line ${line} names ${name} again: keep one row`);

/** The option `column` is the older way to name the role `group`. */
function readGroupRows(text: string, options: RecordOptions): Entry[] {
  try {
    return readRecords(text, GROUPS, options).entries;
  } catch (error) {
    if (!(error instanceof CrossfolioError) || !error.message.includes("group:")) throw error;
    const code = options.map?.group === undefined ? "ambiguous-column" : error.code;
    throw new CrossfolioError(code, phrase`${error.parts} or ${control("column")}`);
  }
}

/**
 * Reads a file that gives each asset's group, such as `Ticker,Sector`. An asset may have several
 * rows, one for each of its groups; with a blank group it is in none.
 * @param options.column - The column of groups. Default: the only other one, or `Group` or `Sector`.
 * @returns The groups in order of appearance, ready for a `min` or a `max`, and the column used.
 * @example readGroups("Ticker,Sector\nXOM,Energy\nCVX,Energy").groups; // [{ name: "Energy", assets: ["XOM", "CVX"] }]
 */
export function readGroups(
  text: string,
  options: Omit<RecordOptions, "decimal"> & { column?: string } = {},
): { groups: { name: string; assets: string[] }[]; column: string } {
  checkOptions("readGroups", options, ["column", "assets", "map"]);
  const { column: wanted, assets } = options;
  const map = wanted === undefined ? options.map : { ...options.map, group: checkText("column", wanted) };
  const entries = readGroupRows(text, { assets, map });
  const [key, column] = ["name", "group"].map((role) => entries[0].label(role));
  const isLabelled = map?.group !== undefined || [key, column].map(readLabel).some(isKnownLabel);
  if (
    column === "" ||
    entries.some((entry) => entry.text("group") === column && !isLabelled) ||
    (!isLabelled && isTicker(key))
  )
    throw new CrossfolioError("header", "the file has no header: add a first row such as Asset,Group");
  const members = new Map<string, { name: string; assets: Set<string> }>();
  for (const entry of entries) {
    const name = entry.text("group");
    // A fund's cash and futures have a group but no ticker.
    if (/^[-–—]*$/.test(name) || (entry.name === "" && countFilled(entry.cells) > 1)) continue;
    // "Health Care" and "healthcare" are one sector: as two, each would get the whole limit.
    const spelling = name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\s|\.$/g, "");
    const group = members.get(spelling) ?? { name, assets: new Set() };
    group.assets.add(entry.caption);
    members.set(spelling, group);
  }
  const groups = [...members.values()].map(({ name, assets: own }) => ({ name, assets: [...own] }));
  return { groups, column };
}

/**
 * Reads a file of names and numbers, such as `asset,min,max`. `5%` is 0.05 and `10bp` is 0.001, as is 10 under `Cost (bp)`.
 * @param columns - The roles to read, such as `max`, or any label; the file may lack some. If one is asked for and the
 * file has one column of numbers, any label will do that names no other unit. `shares` alone are read as by `readHoldings`.
 * @param options.required - Refuse a blank cell, as one among share counts is not known to mean 0.
 * @returns For each of `columns`, a record from name to number, without the blank cells.
 * @example readKeyed("asset,min,max\nA,,40%", ["min", "max"]); // { min: {}, max: { A: 0.4 } }
 */
export function readKeyed<Column extends string>(
  text: string,
  columns: readonly Column[],
  options: RecordOptions & { required?: boolean } = {},
): Record<Column, Record<string, number>> {
  checkOptions("readKeyed", options, [...RECORD_OPTIONS, "required"]);
  const { required = false, ...reading } = options;
  checkBoolean("required", required);
  if (!Array.isArray(columns) || columns.length === 0 || columns.some((label) => typeof label !== "string")) {
    throw invalidOption("columns", "a list of one or more labels", columns);
  }
  const takes = columns.some((role) => role === "shares" || role === "weight") ? ["side"] : [];
  // These have a unit only as the roles of holdings or of a trade's cost.
  const free = ["value", "price", ...(columns.length > 1 ? ["cost"] : [])];
  const units = Object.fromEntries(free.map((role) => [role, "number" as const]));
  const isHoldings = columns.join() === "shares";
  const entries = isHoldings ? [] : readRecords(text, { needs: columns, takes, units }, reading).entries;
  const records = columns.map((role) => {
    if (isHoldings) return [role, collectHoldings(text, reading, required).shares];
    // Without a prototype, an asset named `__proto__` or `constructor` is a key like any other.
    const record: Record<string, number> = Object.create(null);
    for (const entry of entries) {
      const value = entry.sureNumber(role, required && entry.has(role) && entry.name !== "");
      if (Number.isNaN(value)) continue;
      if (entry.caption in record) throw repeated(entry.name, entry.line);
      record[entry.caption] = value;
    }
    return [role, record];
  });
  return Object.fromEntries(records);
}

/** The labels of the columns of numbers beside the names. */
export function numberColumns(text: string, options: RecordOptions): string[] {
  const { entries } = readRecords(text, { needs: [] }, options);
  const { labels, columns } = entries[0].table;
  const holdsNumbers = (at: number): boolean =>
    holdsForMost(
      entries.map(({ cells }) => cells[at] ?? "").filter((cell) => !isMissing(cell)),
      isFigure,
    );
  const found = labels.filter(
    ({ text: label }, at) => label !== "" && at !== columns.get("name") && holdsNumbers(at),
  );
  if (found.length > 0) return found.map(({ text: label }) => label);
  throw new CrossfolioError("header", "no column of numbers has a label: add a first row such as asset,beta");
}

/**
 * Reads a file whose first column names assets of the target, and each further column their stand-ins in one source.
 * A blank cell leaves an asset to its own name.
 * @param assets - The target's, which tell a header from a first row.
 * @returns The option `pairs`.
 * @example readPairs("Hong Kong,Shanghai\n0857.HK,601857.SS", ["0857.HK"]); // [{ "0857.HK": "601857.SS" }]
 */
export function readPairs(text: string, assets: readonly string[]): Record<string, string>[] {
  const known = new Set(listOf(checkText)("assets", assets));
  const all = rowsOf(openSheet(text));
  const isKnown = ({ cells }: Row): boolean => known.has(cells[0]);
  const first = all.findIndex((row) => isKnown(row) || filledWidth(row.cells) > 1);
  const rows = all.filter((row, at) => isKnown(row) || (at > first && countFilled(row.cells) > 1));
  const width = rows.reduce((most, { cells }) => Math.max(most, filledWidth(cells)), 0);
  if (width < 2)
    throw new CrossfolioError("empty", "no row has an asset of the target and then its stand-in");
  const seen = new Set<string>();
  for (const { cells, line } of rows) {
    if (cells[0] === "")
      throw new CrossfolioError("header", `line ${line} has no name in column 1: fill it in`);
    if (seen.has(cells[0])) throw repeated(cells[0], line);
    seen.add(cells[0]);
  }
  return Array.from({ length: width - 1 }, (_, source) =>
    Object.fromEntries(rows.map(({ cells }) => [cells[0], cells[source + 1] || cells[0]])),
  );
}
