/** The paper's other ways to borrow from sources. */
import { rowCount, type Span, type Table } from "../data/table.ts";
import { Excerpt } from "../decisions/excerpt.ts";
import type { Allocator, Fitter, Workspace } from "../decisions/workspace.ts";
import { clampToBounds } from "../problem/problem.ts";
import { type Candidate, finalWeights } from "./candidates.ts";
import type { Source } from "./sources.ts";

function expectDecisions({ windows }: Workspace, datasets: readonly Candidate[]): void {
  for (const { fitter, rowsFor } of datasets) fitter.expect?.(windows.map((window) => rowsFor(window)));
}

/** The plain mean of all datasets' allocations. */
export function equalTransfer(workspace: Workspace, datasets: readonly Candidate[]): Allocator {
  expectDecisions(workspace, datasets);
  const weights = new Float64Array(workspace.columns.length);
  return (task) => {
    weights.fill(0);
    for (const dataset of datasets) {
      const own = finalWeights(dataset, workspace, task.window, task);
      for (let i = 0; i < weights.length; i++) weights[i] += own[i];
    }
    for (let i = 0; i < weights.length; i++) weights[i] /= datasets.length;
    return { weights: clampToBounds(weights, task.problem) };
  };
}

/** @param target - Fits the Sharpe ratio, less a penalty on the distance to `anchor` as it is at each fit. */
export function penaltyTransfer(
  workspace: Workspace,
  target: Candidate,
  source: Candidate,
  anchor: Float64Array,
): Allocator {
  expectDecisions(workspace, [target, source]);
  return (task) => {
    anchor.set(finalWeights(source, workspace, task.window, { ...task, holdings: undefined }));
    return { weights: finalWeights(target, workspace, task.window, task) };
  };
}

export const POOL = "the pool";

/** One fit on the rows of all datasets. They are stacked in order of time, so that each window is one run of rows. */
export function pooled(
  workspace: Workspace,
  sources: readonly Source[],
  fitterOn: (rows: Excerpt) => Fitter,
): Allocator {
  const { windows, target, rateOver } = workspace;
  const firsts = sources.map((source) => source.rowsFor(windows[0]).start);
  const rowsFor = (window: Span): Span => {
    let [start, end] = [window.start - target.firstRow, window.end - target.firstRow];
    sources.forEach((source, index) => {
      const rows = source.rowsFor(window);
      start += rows.start - firsts[index];
      end += Math.max(rows.start, rows.end) - firsts[index];
    });
    return { start, end };
  };
  const fitter = fitterOn(Excerpt.ofAll(stack(workspace, sources, firsts)));
  fitter.expect?.(windows.map(rowsFor));
  const log = workspace.logOf(POOL);
  return (task) => {
    const fit = fitter.fit(rowsFor(task.window), rateOver(task.window), task);
    return { weights: log.accept(fit, task.window, target).weights };
  };
}

/** Each source row comes where it becomes known: of rows with one date, the target's first. */
function stack(
  { run, target, columns }: Workspace,
  sources: readonly Source[],
  firsts: readonly number[],
): Table {
  const end = target.firstRow + rowCount(target.table);
  const next = [...firsts];
  const counts = sources.map((source, index) => Math.max(0, source.knownAt(end - 1, true) - firsts[index]));
  const values = new Float64Array(
    columns.length * counts.reduce((total, count) => total + count, end - target.firstRow),
  );
  let at = 0;
  const append = (table: Table, row: number): void => {
    const from = row * table.assets.length;
    for (let i = 0; i < columns.length; i++) values[at++] = table.values[from + columns[i]];
  };
  const timeOf = (index: number): string | number => {
    const { table } = sources[index].market;
    return table.dates?.[next[index]] ?? next[index] - rowCount(table);
  };
  const appendKnown = (row: number, isClosed: boolean): void => {
    for (;;) {
      let earliest = -1;
      for (let index = 0; index < sources.length; index++) {
        const isKnown = next[index] < sources[index].knownAt(row, isClosed);
        if (isKnown && (earliest < 0 || timeOf(index) < timeOf(earliest))) earliest = index;
      }
      if (earliest < 0) return;
      append(sources[earliest].market.table, next[earliest]++);
    }
  };
  for (let row = target.firstRow; row < end; row++) {
    appendKnown(row, false);
    append(run.target.table, row);
    appendKnown(row, true);
  }
  return { values, assets: target.assets };
}
