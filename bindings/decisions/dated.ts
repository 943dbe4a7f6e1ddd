/** Values by asset that change with time. A decision takes a table's last row that it could have known. */
import { countBefore } from "../data/calendar.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import {
  assetName,
  columnsByName,
  isTable,
  layoutOf,
  rowCount,
  rowName,
  type Table,
  typedTable,
} from "../data/table.ts";
import type { ByAsset } from "../problem/by-asset.ts";
import { mapAssets } from "../problem/restrict.ts";
import type { Terms } from "../problem/terms.ts";
import { COST_NAMES } from "./charges.ts";

export const isKnown = (value: number): boolean => !Number.isNaN(value);

/** What NaN stands for: no value, 0, or the asset's last value. */
export type Gaps = "missing" | "zero" | "carried";

const NEEDED: readonly string[] = [...COST_NAMES, "exposures"];

/** One table, read in the target's columns and at the target's rows. */
export class DatedInput {
  readonly #name: string;
  readonly #table: Table;
  readonly #gaps: Gaps;
  readonly #target: Table;
  /** For each of the target's assets, its column in the table, or -1. */
  readonly #columns: readonly number[];
  #row = -1;
  #values: Float64Array | undefined;

  constructor(name: string, given: Table, gaps: Gaps, target: Table) {
    this.#table = typedTable(given, name);
    const { rows } = layoutOf(this.#table, name, 1);
    if (given.dates && !target.dates)
      throw new CrossfolioError("shape", `${name} has dates but the returns have none: date both or neither`);
    if (!given.dates && rows !== rowCount(target)) {
      const fault = `${name} has no dates and ${rows} rows, but the returns have ${rowCount(target)}`;
      throw new CrossfolioError("shape", `${fault}: give it dates, or a row for each of theirs`);
    }
    this.#name = name;
    this.#gaps = gaps;
    this.#target = target;
    this.#columns = matchColumns(name, given.assets, target.assets);
  }

  /**
   * What is known with the target's rows before `end`: one number an asset, NaN where there is none.
   * @returns The same array for as long as the row stays the same.
   */
  at(end: number): Float64Array {
    const row = this.#rowKnownBy(end);
    if (this.#values && row === this.#row) return this.#values;
    const { values, assets } = this.#table;
    const columns = this.#columns;
    const goesOn = this.#gaps === "carried" && this.#values && row > this.#row;
    const known = goesOn
      ? (this.#values as Float64Array).slice()
      : new Float64Array(columns.length).fill(this.#gaps === "zero" ? 0 : Number.NaN);
    for (let from = goesOn ? this.#row + 1 : this.#gaps === "carried" ? 0 : row; from <= row; from++) {
      for (let i = 0; i < columns.length; i++) {
        const value = columns[i] < 0 ? Number.NaN : values[from * assets.length + columns[i]];
        if (!Number.isNaN(value)) known[i] = value;
      }
    }
    this.#row = row;
    this.#values = known;
    return known;
  }

  /** Refuses a cost or a loading that has no value yet, and would count as 0. An asset that the table lacks has none to wait for. */
  checkKnown(end: number, eligible: () => readonly number[]): void {
    if (!NEEDED.includes(this.#name)) return;
    const row = this.at(end);
    if (!row.includes(Number.NaN)) return;
    const { assets, dates } = this.#target;
    const lacking = eligible().filter((i) => this.#columns[i] >= 0 && Number.isNaN(row[i]));
    if (lacking.length === 0) return;
    const fault = `${this.#name} has no value for ${listNames(lacking.map((i) => assets[i]))} by ${rowName(dates, end - 1)}`;
    throw new CrossfolioError(
      "too-short",
      `${fault}: give an earlier one, or leave the asset out until it has one`,
    );
  }

  #rowKnownBy(end: number): number {
    const [own, theirs] = [this.#table.dates, this.#target.dates];
    const row = own && theirs && end > 0 ? countBefore(own, theirs[end - 1], true) - 1 : end - 1;
    if (row >= 0) return row;
    const decision =
      end > 0 ? `a decision after ${rowName(theirs, end - 1)}` : "a decision before any return";
    const fault = `${this.#name} starts at ${rowName(own, 0)}, too late for ${decision}`;
    throw new CrossfolioError("too-short", `${fault}: give it earlier rows, or score fewer periods`);
  }
}

/** By name. Returns that came without names are matched by position. */
function matchColumns(name: string, own: readonly string[], assets: readonly string[]): number[] {
  const byName = columnsByName(own.map(String), name);
  const columns = assets.map((asset) => byName.get(String(asset)) ?? -1);
  if (columns.some((column) => column >= 0)) return columns;
  const areUnnamed = assets.every((asset, column) => asset === assetName(undefined, column));
  if (areUnnamed && own.length === assets.length) return [...assets.keys()];
  const fault = `${name} has none of the assets of the returns: its own are ${listNames(own)}`;
  throw new CrossfolioError("unknown-asset", `${fault}, and theirs ${listNames(assets)}`);
}

/** Options by asset that are no terms. */
interface Options extends Terms {
  weights?: ByAsset;
  riskBudgets?: ByAsset;
}

const GAPS: Partial<Record<string, Gaps>> = {
  expectedReturns: "missing",
  benchmark: "zero",
  weights: "zero",
};

/** Replaces each value by asset among some options. */
export function mapByAsset<Given extends Options>(
  given: Given,
  map: (values: ByAsset, option: string) => ByAsset,
): Given {
  const mapped = mapAssets(given, (term) => {
    const values = (own: ByAsset): ByAsset => map(own, term);
    return { values, shares: values, members: (members) => members as (string | number)[] };
  });
  if (given.weights) mapped.weights = map(given.weights, "weights");
  if (given.riskBudgets) mapped.riskBudgets = map(given.riskBudgets, "riskBudgets");
  return mapped;
}

/** Options without any hold no table, which spares a walk through their terms. */
function hasObjects(options: object): boolean {
  for (const name in options) if (typeof options[name as keyof object] === "object") return true;
  return Object.getPrototypeOf(options) !== Object.prototype;
}

const areCurrent = (rows: readonly [DatedInput, Float64Array][], end: number): boolean =>
  rows.every(([input, row]) => input.at(end) === row);

/** Puts each table among some options in its place as of one decision after another. */
export class Timeline {
  readonly #target: Table;
  readonly #inputs = new WeakMap<Table, Map<string, DatedInput>>();
  #last: { given: object; known: object; rows: [DatedInput, Float64Array][] } | undefined;

  constructor(target: Table) {
    this.#target = target;
  }

  /**
   * The options as they are known with the target's rows before `end`. An asset without a value is left out, as from a
   * record, except that `expectedReturns` keeps its NaN.
   * @returns The same object for as long as `given` and its rows stay the same.
   */
  at<Given extends Options>(given: Given, end: number): Given {
    const last = this.#last;
    if (last?.given === given && (last.known === given || areCurrent(last.rows, end)))
      return last.known as Given;
    const rows: [DatedInput, Float64Array][] = [];
    if (!hasObjects(given)) {
      this.#last = { given, known: given, rows };
      return given;
    }
    const mapped = mapByAsset(given, (values, option) => {
      if (!isTable(values)) return values;
      const input = this.#inputOf(values, option);
      const row = input.at(end);
      rows.push([input, row]);
      return option === "expectedReturns" || !row.includes(Number.NaN) ? row : this.#byName(row);
    });
    const known = rows.length > 0 ? mapped : given;
    this.#last = { given, known, rows };
    return known;
  }

  /** For the tables of the last call of `at`. @param eligible - Gives the columns that may be held. */
  checkKnown(end: number, eligible: () => readonly number[]): void {
    for (const [input] of this.#last?.rows ?? []) input.checkKnown(end, eligible);
  }

  #inputOf(table: Table, option: string): DatedInput {
    const inputs = this.#inputs.get(table) ?? new Map<string, DatedInput>();
    const input =
      inputs.get(option) ?? new DatedInput(option, table, GAPS[option] ?? "carried", this.#target);
    this.#inputs.set(table, inputs.set(option, input));
    return input;
  }

  #byName(row: Float64Array): Map<string, number> {
    const values = new Map<string, number>();
    for (let i = 0; i < row.length; i++)
      if (!Number.isNaN(row[i])) values.set(this.#target.assets[i], row[i]);
    return values;
  }
}
