/** The rows and columns of a dataset that a workspace weighs. */
import { rowCount, type Selection, type Span, type Table } from "../data/table.ts";
import { excerptOf } from "./market.ts";

/** Its values are cut out when first asked for, as some strategies never look, and an engine may cut its own. */
export class Excerpt implements Selection {
  readonly whole: Table;
  readonly firstRow: number;
  readonly endRow: number;
  readonly columns: readonly number[];
  /** Of all the dataset's rows. */
  readonly dates: readonly string[] | undefined;
  /** Frozen, so that terms look each name up in one index. */
  readonly assets: readonly string[];
  #table: Table | undefined;

  constructor(whole: Table, rows: Span, columns: readonly number[]) {
    this.whole = whole;
    this.firstRow = rows.start;
    this.endRow = rows.end;
    this.columns = columns;
    this.dates = whole.dates;
    this.assets = Object.freeze(columns.map((column) => whole.assets[column]));
  }

  static ofAll(table: Table): Excerpt {
    return new Excerpt(table, { start: 0, end: rowCount(table) }, [...table.assets.keys()]);
  }

  get isCut(): boolean {
    return this.#table !== undefined;
  }

  get table(): Table {
    const { values, assets } = this.whole;
    this.#table ??= excerptOf({ values, assets }, { start: this.firstRow, end: this.endRow }, this.columns);
    return this.#table;
  }
}
