/** The one reader of files with a row for each name: holdings, weights, groups, bounds and the like. */
import { checkText, invalidOption, listOf } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { chooseTables } from "./choice.ts";
import { isDate } from "./dates.ts";
import { addsUp, Entry, type Placed } from "./entry.ts";
import { isTotalName } from "./labels.ts";
import { findDecimal, isMissing, type Scan } from "./numbers.ts";
import { fills, type Request, type RoleMap } from "./placement.ts";
import { roleNamed } from "./roles.ts";
import { checkWidth, countFilled, openSheet, type Sheet } from "./sheet.ts";
import { Names } from "./spellings.ts";
import { findTables, isFigure, type RecordTable } from "./tables.ts";
import type { Decimal, RecordOptions } from "./types.ts";

export const RECORD_OPTIONS = ["assets", "map", "decimal"];

/** Five words in a row, which neither a ticker nor a mix such as `A - B` has. */
const PROSE = /^(?:[\p{L}'’*]{1,20}[,.:;]? ){4}\p{L}/u;

/** A column's own cells tell its decimal mark, or else the table's other numbers. */
function decimalsOf(sheet: Sheet, { rows }: RecordTable, given?: Decimal): Placed["decimalOf"] {
  const found = new Map<number, Decimal>();
  return (column) => {
    const scan: Scan = (inspect) =>
      rows.some(({ cells, line }) => inspect(cells[column]?.replace(/ ?bps?$/i, "") ?? "", line));
    const scanOthers: Scan = (inspect) =>
      rows.some(({ cells, line }) => cells.some((cell) => inspect(cell, line)));
    if (!found.has(column)) found.set(column, findDecimal(sheet, given, scan, scanOthers));
    return found.get(column) as Decimal;
  };
}

function checkMap(map: RoleMap, { needs, takes = [] }: Request): RoleMap {
  if (typeof map !== "object" || map === null || Array.isArray(map))
    throw invalidOption("map", "a record from role to label", map);
  const roles = ["name", ...needs, ...takes];
  for (const [role, label] of Object.entries(map)) {
    checkText(`map.${role}`, label);
    if (roles.includes(role)) continue;
    throw new CrossfolioError(
      "option",
      phrase`${control("map")} names the role ${role}, but those of this file are ${roles.join(", ")}`,
    );
  }
  return map;
}

/** Titles and notes have no number, and no name of the data. */
function isNote(entry: Entry, { needs }: Request, names: Names): boolean {
  if (entry.isInData) return false;
  const cells = needs.map((role) => entry.text(role));
  const { name } = entry;
  const isProse = PROSE.test(name);
  if (roleNamed(needs[0]).holds === "text")
    return cells.every((cell) => cell === "") || (isProse && /[.:]$/.test(cells[0]));
  if (entry.cells.some((cell) => cell !== name && isFigure(cell))) return false;
  if (names.assets.length > 0 || name === "" || isProse || cells.some(isDate)) return true;
  return /^[#`]|\s/.test(name) && cells.every((cell) => cell === "");
}

const sumsAccounts = (entry: Entry): boolean =>
  /^(?:(?:grand )?total|all(?: accounts)?)$/i.test(entry.text("account"));

/** Total is also a company, so without the data's names such a row goes only if it adds up. */
function withoutTotals(entries: readonly Entry[], { needs }: Request, names: Names): Entry[] {
  const roles = needs.filter((role) => roleNamed(role).holds !== "text");
  const kept: Entry[] = [];
  for (const entry of entries) {
    // Beside a blank name, a description such as Total Bond Fund is no total.
    const isWorded = entry.name
      ? isTotalName(entry.name)
      : entry.cells.some((cell) => isTotalName(cell) && cell.split(" ", 3).length < 3);
    const sumsAll = (): boolean =>
      entry === entries.at(-1) &&
      roles.length > 0 &&
      roles.every((role) =>
        addsUp(
          kept.map((own) => own.number(role)),
          entry.number(role),
        ),
      );
    const isEmpty = needs.every((role) => isMissing(entry.text(role)));
    const isTotal = isWorded
      ? names.assets.length > 0 || isEmpty || sumsAll()
      : entry.name === "" && !isEmpty && !entry.text("description") && !entry.text("date") && sumsAll();
    if ((entry.isInData || !isTotal) && !(sumsAccounts(entry) && !sumsAccounts(entries[0]))) kept.push(entry);
  }
  return kept;
}

/**
 * Finds the table whose columns fill the roles that are asked for, and gives its rows without notes and totals.
 * @throws CrossfolioError that names the option `map`, if the labels leave a role open.
 */
export function readRecords(
  text: string,
  request: Request,
  options: RecordOptions,
): { entries: Entry[]; names: Names } {
  const map = checkMap(options.map ?? {}, request);
  const names = new Names(listOf(checkText)("assets", options.assets ?? []));
  const sheet = openSheet(text);
  const tables = findTables(sheet, {
    isWanted: (label) => [...request.needs, ...Object.keys(map)].some((role) => fills(label, role, map)),
    isAsset: (cell) => names.find(cell) !== undefined,
    isAllText: roleNamed(request.needs[0]).holds === "text",
  });
  const entries = chooseTables(tables, request, map, names).flatMap((table) => {
    const placed = { ...table, decimalOf: decimalsOf(sheet, table, options.decimal) };
    let heading = table.title ?? "";
    const own = table.rows.flatMap((row) => {
      if (countFilled(row.cells) === 1) heading = row.cells.join("");
      const entry = new Entry(row, placed, names, heading);
      return isNote(entry, request, names) ? [] : entry;
    });
    // A short row may leave out its last cells, as there is nothing after them to slip.
    const { length } = table.labels;
    for (const { cells, line } of own)
      if (cells.length > length) checkWidth(cells, line, length, table.width);
    return withoutTotals(own, request, names);
  });
  if (entries.length > 0) return { entries, names };
  throw new CrossfolioError(
    "empty",
    "the file needs a header and rows below it, each with a name and a value",
  );
}
