/** The data of a study: the assets that it draws from, and its time cut into blocks of months. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { Liveness } from "../data/liveness.ts";
import {
  asTable,
  columnsByName,
  type Returns,
  rowCount,
  type Span,
  sliceRows,
  type Table,
} from "../data/table.ts";
import type { Block, Universe } from "./jobs.ts";

/** Which assets a study draws from. */
export interface Enrolment {
  universe: Universe;
  /** Those that were passed but are not drawn, and those that the CSV reader had already dropped. */
  leftOut: string[];
  /** Whether only assets without a gap are drawn, and each is held in every month. */
  isOfSurvivors: boolean;
}

/** One to fit on, and one to stop on. */
const LEAST_MONTHS = 2;

export const rowsOf = ({ columns, assets }: Universe): number => columns.length / assets.length;

/** Room that all threads can read without a copy of their own, on hosts that allow it. */
export const sharedDoubles = (length: number): Float64Array =>
  typeof SharedArrayBuffer === "function"
    ? new Float64Array(new SharedArrayBuffer(8 * length))
    : new Float64Array(length);

/** The assets that the CSV reader dropped for their gaps. */
export const droppedFrom = (returns: Returns): readonly string[] =>
  (returns as { droppedAssets?: readonly string[] }).droppedAssets ?? [];

/** Checks returns, and copies them. */
export function toUniverse(returns: Returns, name: string): Universe {
  const table = asTable(returns, name);
  const assets = table.assets.map(String);
  columnsByName(assets, name);
  const columns = sharedDoubles(table.values.length);
  const rows = Array.from({ length: rowCount(table) }, (_, row) => row);
  interleave(table.values, assets.length, rows, columns);
  return { columns, assets, dates: table.dates?.slice() };
}

const knownLives = new WeakMap<Universe, Liveness[]>();

/** Of a table with this one column. @throws CrossfolioError `not-finite` for an infinite return. */
export function livenessOf(universe: Universe, asset: number, name?: string): Liveness {
  const lives = knownLives.get(universe) ?? [];
  knownLives.set(universe, lives);
  const rows = rowsOf(universe);
  const values = universe.columns.subarray(asset * rows, (asset + 1) * rows);
  lives[asset] ??= new Liveness({ values, assets: [universe.assets[asset]], dates: universe.dates }, name);
  return lives[asset];
}

/**
 * Keeps the assets that are live on the last row before the first scored month, whatever becomes of them, or else the
 * survivors. It reuses the memory of `all`.
 */
export function enrol(
  all: Universe,
  name: string,
  blocks: readonly Block[],
  { isOfSurvivors, leftOut: dropped }: Omit<Enrolment, "universe">,
): Enrolment {
  const lastKnown = blocks[0].months[0].start - 1;
  const isKept = all.assets.map((_, asset) => {
    const liveness = livenessOf(all, asset, name);
    return isOfSurvivors ? !liveness.hasGaps : liveness.isLive(0, lastKnown);
  });
  const leftOut = [...dropped, ...all.assets.filter((_, asset) => !isKept[asset])];
  if (!isKept.includes(false)) return { universe: all, leftOut, isOfSurvivors };
  if (!isKept.includes(true)) {
    const fault = `no asset of ${name} ${isOfSurvivors ? "has a complete history" : "is listed in the first window"}`;
    throw new CrossfolioError(
      "empty",
      `${fault} (${listNames(leftOut)}): cut the data to dates that they share`,
    );
  }
  const rows = rowsOf(all);
  const assets: string[] = [];
  all.assets.forEach((asset, column) => {
    if (!isKept[column]) return;
    all.columns.copyWithin(assets.length * rows, column * rows, (column + 1) * rows);
    assets.push(asset);
  });
  const universe = { columns: all.columns.subarray(0, assets.length * rows), assets, dates: all.dates };
  return { universe, leftOut, isOfSurvivors };
}

/**
 * Makes the chosen runs of `length` values in `from` the columns of `to`. Four at a time, so that each line of
 * the cache is written a quarter as often; a short last group repeats its last column.
 */
function interleave(from: Float64Array, length: number, runs: readonly number[], to: Float64Array): void {
  const width = runs.length;
  for (let first = 0; first < width; first += 4) {
    const [i, j, k, l] = [0, 1, 2, 3].map((step) => Math.min(first + step, width - 1));
    const [a, b, c, d] = [i, j, k, l].map((column) => runs[column] * length);
    for (let row = 0, at = 0; row < length; row++, at += width) {
      to[at + i] = from[a + row];
      to[at + j] = from[b + row];
      to[at + k] = from[c + row];
      to[at + l] = from[d + row];
    }
  }
}

/** The returns of some assets, as a table in `room` or in new memory. */
export function tableOf(universe: Universe, assets: readonly number[], room?: Float64Array): Table {
  const rows = rowsOf(universe);
  const values = room?.subarray(0, rows * assets.length) ?? new Float64Array(rows * assets.length);
  interleave(universe.columns, rows, assets, values);
  return { values, assets: assets.map((asset) => universe.assets[asset]), dates: universe.dates };
}

/** Some rows of a table, one span after another, that share no memory with it. */
export function copyRows(table: Table, spans: readonly Span[]): Table {
  const parts = spans.map(({ start, end }) => sliceRows(table, start, end));
  const values = new Float64Array(parts.reduce((length, part) => length + part.values.length, 0));
  let at = 0;
  for (const part of parts) {
    values.set(part.values, at);
    at += part.values.length;
  }
  const assets = table.assets.map(String);
  return table.dates
    ? { values, assets, dates: parts.flatMap(({ dates = [] }) => dates) }
    : { values, assets };
}

/**
 * Cuts all months into blocks of equally many months, dropping the oldest that are left over. A month is scored
 * if the `window` rows before it lie in its own block, and the `history` rows before it exist.
 */
export function blocksOf(all: readonly Span[], count: number, window: number, history: number): Block[] {
  const length = Math.floor(all.length / count);
  return Array.from({ length: count }, (_, block) => {
    const first = (all.length % count) + block * length;
    const own = all.slice(first, first + length);
    const months = own.filter(({ start }) => start - window >= own[0].start && start >= history);
    if (months.length >= LEAST_MONTHS) return { start: own[0].start, end: own[length - 1].end, months };
    throw new CrossfolioError(
      "too-short",
      `${all.length} months make ${count} blocks of ${length}, and a window of ${Math.max(window, history)} rows ` +
        `leaves ${months.length} to score in block ${block + 1}, but ${LEAST_MONTHS} are needed: ` +
        "pass a longer history, fewer blocks or a shorter window",
    );
  });
}
