/** The one reader of files with a row for each name: holdings, weights, groups, bounds and the like. */
import { checkText, invalidOption, listOf } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { type ChosenTable, chooseTables } from "./choice.ts";
import { currencyIn } from "./currencies.ts";
import { isDate } from "./dates.ts";
import { isNoName, isTotalName } from "./labels.ts";
import { findDecimal, isMissing, readNumber, type Scan } from "./numbers.ts";
import { fills, type Request, type RoleMap } from "./placement.ts";
import { roleNamed } from "./roles.ts";
import { checkWidth, openSheet, type Row, type Sheet } from "./sheet.ts";
import { Names } from "./spellings.ts";
import { findTables, isFigure, type RecordTable } from "./tables.ts";
import type { Decimal, RecordOptions } from "./types.ts";
import { quoted } from "./wording.ts";

export const RECORD_OPTIONS = ["assets", "map", "decimal"];

interface Placed extends ChosenTable {
  decimalOf(column: number): Decimal;
}

/** Parts are rounded, and their total need not be. */
const TOTAL_ROUNDING = 1e-3;
const WORDS_OF_PROSE = 5;
const SIDES: [RegExp, number][] = [
  [/^(?:short|sell|sold|s)$/i, -1],
  [/^(?:long|buy|bought|l|b|cash|margin)$/i, 1],
];

export const addsUp = (parts: readonly number[], total: number): boolean =>
  Math.abs(parts.reduce((rest, part) => rest - (part || 0), total || 0)) <=
  TOTAL_ROUNDING * Math.abs(total || 0);

/** One row of a table. Its cells are read when they are asked for, so a fault in a column that is not used does no harm. */
export class Entry {
  /** As the data spells it, if it has the asset. Blank if the row has none. */
  readonly name: string;
  readonly isInData: boolean;
  readonly cells: readonly string[];
  readonly line: number;
  readonly table: Placed;

  constructor({ cells, line }: Row, table: Placed, names: Names) {
    this.cells = cells;
    this.line = line;
    this.table = table;
    const cell = this.text("name");
    const asset = names.find(cell);
    this.name = asset ?? (isNoName(cell) ? "" : cell);
    this.isInData = asset !== undefined;
  }

  has(role: string): boolean {
    return this.table.columns.has(role);
  }

  label(role: string): string {
    return this.table.labels[this.table.columns.get(role) ?? -1]?.text ?? "";
  }

  text(role: string): string {
    return this.cells[this.table.columns.get(role) ?? -1] ?? "";
  }

  /** Its name, or else its description. */
  get caption(): string {
    const caption = this.name || this.text("description");
    if (!isNoName(caption)) return caption;
    const column = (this.table.columns.get("name") as number) + 1;
    throw new CrossfolioError("header", `line ${this.line} has no name in column ${column}: fill it in`);
  }

  /** Whether a role's cell or label states its unit. */
  hasUnit(role: string): boolean {
    return (
      /%|bp/i.test(this.text(role)) || Boolean(this.table.labels[this.table.columns.get(role) ?? -1]?.unit)
    );
  }

  currency(role: string): string | undefined {
    const { labels, columns } = this.table;
    return (
      currencyIn(this.text(role)) ??
      labels[columns.get(role) ?? -1]?.currency ??
      (this.text("currency") || undefined)
    );
  }

  /** In the unit that the cell or else its label states, and negative on a short side. NaN for a gap. */
  number(role: string): number {
    const column = this.table.columns.get(role);
    const cell = this.text(role);
    if (column === undefined || isMissing(cell)) return Number.NaN;
    const { holds, isSigned } = roleNamed(role);
    if (role === "weight" && /^< ?0[.,]0/.test(cell)) return 0;
    if (holds === "count" && (cell.includes("%") || currencyIn(cell)))
      throw new CrossfolioError("unit", `${role} on line ${this.line} is ${quoted(cell)}: give a count`);
    const bare = cell.replace(/(?<=\d) ?bps?$/i, "");
    const written = readNumber(bare, this.table.decimalOf(column), this.line, role);
    // A label that was asked for with its unit, such as "Yield (%)", is in that unit.
    const { text, power: stated } = this.table.labels[column];
    const isOwnUnit = cell.includes("%") || (holds === "number" && text.toLowerCase() === role.toLowerCase());
    const power = bare !== cell ? -4 : isOwnUnit ? 0 : stated;
    const value = power < 0 ? written / 10 ** -power : written * 10 ** power;
    return isSigned && this.#isShort ? -Math.abs(value) : value;
  }

  /** The same, but a spreadsheet's failed lookup must not pass for "no limit", nor a blank for 0 where one is required. */
  sureNumber(role: string, isRequired: boolean): number {
    const value = this.number(role);
    const cell = this.text(role);
    if (!Number.isNaN(value) || !(isRequired || /\p{L}/u.test(cell))) return value;
    const fix = isRequired ? "give a number, which may be 0" : "give a number, or leave it blank";
    throw new CrossfolioError(
      "number",
      `${role} of ${this.name} on line ${this.line} is ${cell ? quoted(cell) : "blank"}: ${fix}`,
    );
  }

  get #isShort(): boolean {
    const cell = this.text("side");
    const side = SIDES.find(([words]) => words.test(cell));
    if (side || isMissing(cell) || /type/i.test(this.label("side"))) return side?.[1] === -1;
    throw new CrossfolioError(
      "number",
      `the side on line ${this.line} is ${quoted(cell)}: write Long or Short`,
    );
  }
}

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
  const isProse = name.split(" ", WORDS_OF_PROSE).length === WORDS_OF_PROSE;
  if (roleNamed(needs[0]).holds === "text")
    return cells.every((cell) => cell === "") || (isProse && /[.:]$/.test(cells[0]));
  if (entry.cells.some((cell) => cell !== name && isFigure(cell))) return false;
  if (names.assets.length > 0 || name === "" || isProse || cells.some(isDate)) return true;
  return /^[#`]|\s/.test(name) && cells.every((cell) => cell === "");
}

/** Total is also a company, so without the data's names such a row goes only if it adds up. */
function withoutTotals(entries: readonly Entry[], { needs }: Request, names: Names): Entry[] {
  const roles = needs.filter((role) => roleNamed(role).holds !== "text");
  const kept: Entry[] = [];
  for (const entry of entries) {
    const isWorded = (entry.name ? [entry.name] : entry.cells).some(
      (cell) => isTotalName(cell) && (entry.name || cell.length < 16),
    );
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
    if (entry.isInData || !isTotal) kept.push(entry);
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
    const own = table.rows
      .map((row) => new Entry(row, placed, names))
      .filter((entry) => !isNote(entry, request, names));
    // A short row may leave out its last cells, as there is nothing after them to slip.
    for (const { cells, line } of own)
      if (cells.length > table.labels.length) checkWidth(cells, line, table.labels.length);
    return withoutTotals(own, request, names);
  });
  if (entries.length > 0) return { entries, names };
  throw new CrossfolioError(
    "empty",
    "the file needs a header and rows below it, each with a name and a value",
  );
}
