/** One row of a table of records, whose cells are read by their roles. */
import { CrossfolioError } from "../data/errors.ts";
import type { ChosenTable } from "./choice.ts";
import { currencyIn } from "./currencies.ts";
import { isNoName, isShortLabel, isTypeLabel, NO, YES } from "./labels.ts";
import { isMissing, readNumber } from "./numbers.ts";
import { type Label, type Role, roleNamed } from "./roles.ts";
import type { Row } from "./sheet.ts";
import type { Names } from "./spellings.ts";
import type { Decimal } from "./types.ts";
import { quoted } from "./wording.ts";

export interface Placed extends ChosenTable {
  decimalOf(column: number): Decimal;
}

/** Parts are rounded, and their total need not be. */
const TOTAL_ROUNDING = 1e-3;
const SHORT = /^(?:short(?: sell| sale)?|sell(?: short)?|sold|ss?)$/i;
const LONG = /^(?:long|buy|bought|l|b)$/i;
const SHORT_HEADING = /^short(?: open)?(?: (?:positions?|stocks?|equities|sales|securities))?:?$/i;

export const addsUp = (parts: readonly number[], total: number): boolean =>
  Math.abs(parts.reduce((rest, part) => rest - (part || 0), total || 0)) <=
  TOTAL_ROUNDING * Math.abs(total || 0);

/** Cells are read when they are asked for, so a fault in a column that is not used does no harm. */
export class Entry {
  /** As the data spells it, if it has the asset. Blank if the row has none. */
  readonly name: string;
  readonly isInData: boolean;
  readonly cells: readonly string[];
  readonly line: number;
  readonly table: Placed;
  /** The last lone cell above it. */
  readonly #heading: string;

  constructor({ cells, line }: Row, table: Placed, names: Names, heading: string) {
    this.#heading = heading;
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

  #labelOf(role: string): Label | undefined {
    return this.table.labels[this.table.columns.get(role) ?? -1];
  }

  label(role: string): string {
    return this.#labelOf(role)?.text ?? "";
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
    return /%|bp/i.test(this.text(role)) || this.#labelOf(role)?.unit !== undefined;
  }

  /** That of a role's cell or label, or else of the row. */
  currency(role: string): string | undefined {
    const ofRow = currencyIn(this.text("currency")) ?? /^[A-Z]{3}$/.exec(this.text("currency"))?.[0];
    return currencyIn(this.text(role)) ?? this.#labelOf(role)?.currency ?? ofRow;
  }

  /** In the unit that the cell or else its label states, and negative on a short side. NaN for a gap. */
  number(role: string, holds: Role["holds"] = roleNamed(role).holds): number {
    const column = this.table.columns.get(role);
    const cell = this.text(role);
    if (column === undefined || isMissing(cell)) return Number.NaN;
    const { isSigned } = roleNamed(role);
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
    if (isMissing(cell)) return SHORT_HEADING.test(this.#heading);
    if ((YES.test(cell) || NO.test(cell)) && isShortLabel(this.label("side"))) return YES.test(cell);
    if (SHORT.test(cell) || LONG.test(cell) || isTypeLabel(this.label("side"))) return SHORT.test(cell);
    throw new CrossfolioError(
      "number",
      `the side on line ${this.line} is ${quoted(cell)}: write Long or Short`,
    );
  }
}
