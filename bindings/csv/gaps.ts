/** Chooses the rows and assets to keep of a table with gaps. Nothing is ever filled in. */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { rowName, type Table } from "../data/table.ts";
import { type Coverage, findListings } from "./listings.ts";
import type { CsvTable, Missing } from "./types.ts";
import { counted } from "./wording.ts";

/** The rows and columns to keep, and the account of the rest. */
export interface Kept extends Required<Pick<CsvTable, "lostRows" | "lostTo" | "droppedAssets" | "warnings">> {
  rows: number[];
  columns: number[];
}

/** An asset that lacks more of this share of a listing of this many rows has a frequency of its own. */
const SPARSE = { share: 1 / 3, rows: 60 };
/** So has one that comes back this often, each time for a single row. */
const LONE_VALUES = 3;

/** @param table - Each of its rows holds a value. */
export function chooseKept(table: Table, gaps: Int32Array, missing: Missing, leastRows: number): Kept {
  const { values, assets } = table;
  const hasGap = (row: number, column: number): boolean => Number.isNaN(values[row * assets.length + column]);
  const allRows = new Array<number>(values.length / assets.length).fill(0).map((_, row) => row);
  let rows = allRows;
  let columns = [...assets.keys()];
  const gappy = columns.filter((column) => gaps[column] > 0);
  let isBlamed = hasGap;
  if (gappy.length > 0) {
    const coverage = findListings(table, gappy);
    if (missing === "drop-rows") {
      rows = allRows.filter((row) => !gappy.some((column) => hasGap(row, column)));
      refuseBreaks(table, coverage, rows[0]);
    } else {
      rows = coverage.openRows;
      if (missing === "keep") refuseSparse(table, coverage);
      else
        columns = columns.filter((column) => gaps[column] === 0 || !rows.some((row) => hasGap(row, column)));
      isBlamed = (row, column) =>
        hasGap(row, column) && coverage.listings[column].some(({ start }) => start <= Math.max(row, rows[0]));
    }
  }
  if (columns.length === 0) {
    const fix = phrase`choose a shorter span with ${control("from")} and ${control("to")}, or set ${control("missing", "keep")}`;
    throw new CrossfolioError("empty", phrase`every asset has a gap: ${fix}`);
  }

  const isKeptColumn = new Set(columns);
  const isKeptRow = new Uint8Array(allRows.length);
  for (const row of rows) isKeptRow[row] = 1;
  const dropped = allRows.filter((row) => !isKeptRow[row]);
  const lostTo = gappy
    .filter((column) => isKeptColumn.has(column))
    .map((column) => ({ asset: assets[column], rows: dropped.filter((row) => isBlamed(row, column)).length }))
    .filter((loss) => loss.rows > 0)
    .sort((a, b) => b.rows - a.rows);
  const droppedAssets = assets.filter((_, column) => !isKeptColumn.has(column));
  const kept = { rows, columns, lostRows: lostTo.length > 0 ? dropped.length : 0, lostTo, droppedAssets };
  return { ...kept, warnings: reportLosses(kept, missing, leastRows) };
}

function reportLosses(kept: Omit<Kept, "warnings">, missing: Missing, leastRows: number): Warning[] {
  const { rows, lostRows, droppedAssets } = kept;
  const losses =
    missing === "drop-rows"
      ? phrase`${describeLosses(kept)}; to keep the rows, set ${control("missing", "keep", "drop-assets")}`
      : phrase`${describeLosses(kept)}: they count as closed days, and returns run across them`;
  if (rows.length < leastRows) {
    const found = `the table has ${counted(rows.length, "usable row")}, but a return needs ${leastRows}`;
    throw new CrossfolioError("too-short", lostRows > 0 ? phrase`${found} (${losses})` : found);
  }
  const warnings: Warning[] = lostRows > 0 ? [{ code: "rows-lost", ...worded(losses) }] : [];
  if (droppedAssets.length > 0)
    warnings.push({ code: "assets-dropped", message: describeDropped(droppedAssets) });
  return warnings;
}

/** Dropping the rows of a break would take them from every other asset, a crash among them perhaps. */
function refuseBreaks({ assets, dates }: Table, { listings }: Coverage, firstRow: number | undefined): void {
  listings.forEach((own, column) => {
    const broken = own.find(({ end, isBroken }) => isBroken && end > (firstRow ?? 0));
    if (!broken) return;
    const next = own[own.indexOf(broken) + 1];
    const span = `after ${rowName(dates, broken.end - 1)}${next ? ` until ${rowName(dates, next.start)}` : ""}`;
    throw new CrossfolioError(
      "break",
      phrase`${assets[column]} has no value ${span}, and dropping those rows would take them from all assets: set ${control("missing", "keep", "drop-assets")}`,
    );
  });
}

function refuseSparse({ assets, dates }: Table, { listings }: Coverage): void {
  listings.forEach((own, column) => {
    const refusal = `${assets[column]} has another frequency than the table`;
    if (own.length >= LONE_VALUES && own.every(({ start, end }) => end - start === 1)) {
      const evidence = `${rowName(dates, own[0].start)}, then at ${rowName(dates, own[1].start)}`;
      throw new CrossfolioError(
        "frequency",
        phrase`${refusal} (it has a value at ${evidence}): resample with ${control("frequency", "monthly")}, or set ${control("missing", "drop-assets")}`,
      );
    }
    const sparse = own.find(({ rows, absences }) => rows >= SPARSE.rows && absences > SPARSE.share * rows);
    if (!sparse) return;
    const evidence = `it lacks ${sparse.absences} of the ${sparse.rows} rows from ${rowName(dates, sparse.start)}`;
    throw new CrossfolioError(
      "frequency",
      phrase`${refusal} (${evidence}): set ${control("missing", "drop-rows")}, or resample with ${control("frequency", "weekly", "monthly")}`,
    );
  });
}

export function describeLosses({ lostRows = 0, lostTo = [] }: Pick<CsvTable, "lostRows" | "lostTo">): string {
  const names = lostTo.map(({ asset, rows }) => (lostTo.length > 1 ? `${asset} (${rows})` : asset));
  return `${counted(lostRows, "row")} lost to gaps in ${listNames(names)}`;
}

export const describeDropped = (assets: readonly string[]): string =>
  `${counted(assets.length, "asset")} left out for gaps: ${listNames(assets)}`;
