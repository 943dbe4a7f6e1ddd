/** Removes gaps by dropping rows or assets. Nothing is ever filled in. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { rowCount, type Table } from "../data/table.ts";
import type { CsvTable, ReturnsOptions } from "./types.ts";
import { counted } from "./wording.ts";

/** The rows and columns to keep, and the account of the rest. */
export interface Kept extends Required<Pick<CsvTable, "lostRows" | "lostTo" | "droppedAssets" | "warnings">> {
  rows: number[];
  columns: number[];
}

/** @param gaps - The number of gaps of each asset. */
export function dropGaps(
  table: Table,
  gaps: Int32Array,
  missing: ReturnsOptions["missing"],
  leastRows: number,
): Kept {
  const { values, assets } = table;
  const hasGap = (row: number, column: number): boolean => Number.isNaN(values[row * assets.length + column]);
  const allRows = [...Array(rowCount(table)).keys()];
  let columns = [...assets.keys()];
  let droppedAssets: string[] = [];
  if (missing === "drop-assets" && gaps.some((count) => count > 0)) {
    const open = tradingRows(allRows, columns, hasGap);
    const isWhole = columns.map((column) => gaps[column] === 0 || !open.some((row) => hasGap(row, column)));
    droppedAssets = assets.filter((_, column) => !isWhole[column]);
    columns = columns.filter((column) => isWhole[column]);
    if (columns.length === 0) {
      const fix = phrase`choose a shorter span with ${control("from")} and ${control("to")}, or set ${control("missing", "drop-rows")}`;
      throw new CrossfolioError("empty", phrase`every asset has a gap: ${fix}`);
    }
  }

  const gappy = columns.filter((column) => gaps[column] > 0);
  const blame = new Int32Array(assets.length);
  let lostRows = 0;
  const rows = allRows.filter((row) => {
    const absent = gappy.filter((column) => hasGap(row, column));
    // A row that is blank for all assets is a holiday: nothing is lost with it.
    if (absent.length > 0 && (absent.length < columns.length || columns.length === 1)) {
      lostRows++;
      for (const column of absent) blame[column]++;
    }
    return absent.length === 0;
  });
  const lostTo = gappy
    .filter((column) => blame[column] > 0)
    .map((column) => ({ asset: assets[column], rows: blame[column] }))
    .sort((a, b) => b.rows - a.rows);

  const losses = describeLosses({ lostRows, lostTo });
  const canDropAssets = missing !== "drop-assets" && lostTo.length < columns.length;
  const remedy = canDropAssets ? phrase`; to keep the rows, set ${control("missing", "drop-assets")}` : "";
  if (rows.length < leastRows) {
    const cause = lostRows > 0 ? phrase` (${losses})${remedy}` : "";
    throw new CrossfolioError(
      "too-short",
      phrase`the table has ${counted(rows.length, "complete row")}, but a return needs ${leastRows}${cause}`,
    );
  }
  const warnings: CsvTable["warnings"] = [];
  if (lostRows > 0) warnings.push({ code: "rows-lost", ...worded(phrase`${losses}${remedy}`) });
  if (droppedAssets.length > 0)
    warnings.push({ code: "assets-dropped", message: describeDropped(droppedAssets) });
  return { rows, columns, lostRows, lostTo, droppedAssets, warnings };
}

/** The rows on which at least half of the assets then listed have a value, so that a coin's weekends cost no stock. */
function tradingRows(
  rows: number[],
  columns: number[],
  hasGap: (row: number, column: number) => boolean,
): number[] {
  const first = columns.map((column) => rows.findIndex((row) => !hasGap(row, column)));
  const last = columns.map((column) => rows.findLastIndex((row) => !hasGap(row, column)));
  return rows.filter((row) => {
    let present = 0;
    let absent = 0;
    for (const column of columns) {
      if (!hasGap(row, column)) present++;
      else if (first[column] < row && row < last[column]) absent++;
    }
    return present > 0 && present >= absent;
  });
}

export function describeLosses({ lostRows = 0, lostTo = [] }: Pick<CsvTable, "lostRows" | "lostTo">): string {
  const names = lostTo.map(({ asset, rows }) => (lostTo.length > 1 ? `${asset} (${rows})` : asset));
  return `${counted(lostRows, "row")} lost to gaps in ${listNames(names)}`;
}

export const describeDropped = (assets: readonly string[]): string =>
  `${counted(assets.length, "asset")} left out for gaps: ${listNames(assets)}`;
