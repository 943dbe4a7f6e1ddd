/** The factors' returns, lined up with the target's rows, for a fit on any window. */
import { type Returns, rowCount, type Span, sliceRows, type Table } from "../data/table.ts";
import { alignFactors, checkFactorRows, selectRows } from "../models/factor-rows.ts";
import { excerptOf } from "./market.ts";

export interface Factors {
  /** On the dates that they share with the target. */
  table: Table;
  /** The target's row for each of those. */
  rows: readonly number[];
}

export function factorsFor(target: Table, factorReturns: Returns): Factors {
  const { factors, rows = [...Array(rowCount(target)).keys()] } = alignFactors(
    target,
    factorReturns,
    "factors",
  );
  return { table: { values: factors.values, assets: factors.assets }, rows };
}

/** Some columns of the target, and the factors, on those rows of a window that both have. */
export function rowsWithFactors(
  { values, assets }: Table,
  { table, rows }: Factors,
  window: Span,
  columns: readonly number[],
): [returns: Table, factors: Table] {
  const [start, end] = [window.start, window.end].map((row) => rows.findLastIndex((own) => own < row) + 1);
  checkFactorRows(table.assets.length, end - start);
  const shared = rows.slice(start, end).map((row) => row - window.start);
  return [selectRows(excerptOf({ values, assets }, window, columns), shared), sliceRows(table, start, end)];
}
