/** The rows and columns of a dataset that a workspace weighs. */
import { gather, rowCount, type Span, type Table } from "../data/table.ts";
import { excerptOf } from "./market.ts";

/** Shorter runs of neighbouring columns are gathered faster than they are copied. */
const LEAST_MEAN_RUN = 16;

/** Columns that lie side by side in two excerpts. One that the earlier lacks is a run by itself, from -1. */
interface Run {
  from: number;
  to: number;
  length: number;
}

function runsBetween(earlier: readonly number[], later: readonly number[]): Run[] {
  const runs: Run[] = [];
  for (let to = 0, place = 0; to < later.length; to++) {
    while (place < earlier.length && earlier[place] < later[to]) place++;
    const [from, last] = [earlier[place] === later[to] ? place : -1, runs.at(-1)];
    if (from >= 0 && last && last.from >= 0 && last.from + last.length === from) last.length++;
    else runs.push({ from, to, length: 1 });
  }
  return runs;
}

/**
 * Cuts one excerpt after another out of a table, each of which ends the one before. Few assets come or go between two,
 * so most of the later one is block copies from the earlier. They share memory, as fresh memory costs more than filling it.
 */
export class ExcerptRoom {
  #room = new Float64Array(0);
  #last: { at: number; rows: Span; columns: readonly number[] } | undefined;

  cut({ values, assets }: Table, rows: Span, columns: readonly number[]): Float64Array {
    const [width, count] = [assets.length, columns.length];
    const length = (rows.end - rows.start) * count;
    const at = this.#place(length, rows);
    const [room, last] = [this.#room, this.#last];
    const runs = last && last.rows.start <= rows.start ? runsBetween(last.columns, columns) : undefined;
    let row = rows.start;
    if (last && runs && runs.length * LEAST_MEAN_RUN <= count) {
      for (; row < Math.min(rows.end, last.rows.end); row++) {
        const source = last.at + (row - last.rows.start) * last.columns.length;
        const target = at + (row - rows.start) * count;
        for (const { from, to, length: size } of runs) {
          if (from < 0) room[target + to] = values[row * width + columns[to]];
          else room.copyWithin(target + to, source + from, source + from + size);
        }
      }
    }
    const rest = room.subarray(at + (row - rows.start) * count, at + length);
    gather(values.subarray(row * width, rows.end * width), width, Int32Array.from(columns), rest);
    this.#last = { at, rows, columns };
    return room.subarray(at, at + length);
  }

  /** Where an excerpt fits beside what it needs of the last. Failing that, the last is given up. */
  #place(length: number, rows: Span): number {
    const last = this.#last;
    if (last) {
      const end =
        last.at + Math.max(0, Math.min(rows.end, last.rows.end) - last.rows.start) * last.columns.length;
      if (length <= last.at) return 0;
      if (end + length <= this.#room.length) return end;
    }
    if (this.#room.length < (last ? 3 : 1) * length) this.#room = new Float64Array((last ? 3 : 1) * length);
    this.#last = undefined;
    return 0;
  }
}

/** Its values are cut out when first asked for, as some strategies never look. */
export class Excerpt {
  /** The row of the dataset on which `table` starts. */
  readonly firstRow: number;
  /** Of all the dataset's rows. */
  readonly dates: readonly string[] | undefined;
  /** Frozen, so that terms look each name up in one index. */
  readonly assets: readonly string[];
  readonly #cut: () => Table;
  #table: Table | undefined;

  constructor({ values, assets, dates }: Table, rows: Span, columns: readonly number[], room?: ExcerptRoom) {
    this.firstRow = rows.start;
    this.dates = dates;
    this.assets = Object.freeze(columns.map((column) => assets[column]));
    this.#cut = () =>
      room && columns.length < assets.length
        ? { values: room.cut({ values, assets }, rows, columns), assets: this.assets }
        : excerptOf({ values, assets }, rows, columns);
  }

  static ofAll(table: Table): Excerpt {
    return new Excerpt(table, { start: 0, end: rowCount(table) }, [...table.assets.keys()]);
  }

  get table(): Table {
    this.#table ??= this.#cut();
    return this.#table;
  }
}
