/** Algorithm 1 of "Portfolio Optimization via Transfer Learning", and the paper's pool. No fit is shared or kept. */
import { rowCount, type Span, sliceRows, type Table } from "../data/table.ts";
import { Excerpt } from "../decisions/excerpt.ts";
import { excerptOf } from "../decisions/market.ts";
import { type Allocator, type Fitter, freely, type Workspace } from "../decisions/workspace.ts";
import { type Candidate, finalWeights } from "../transfer/candidates.ts";
import { type Blocks, blockRows, type Layout } from "../transfer/folds.ts";
import { foldFitter } from "../transfer/short-folds.ts";
import type { Source } from "../transfer/sources.ts";
import type { Validation } from "../transfer/types.ts";
import { mix, vector } from "./algebra.ts";
import type { Objective } from "./ascent.ts";
import {
  type Block,
  bestDatasetWeights,
  blockOf,
  calmestDatasetWeights,
  objectiveOf,
  varianceOver,
} from "./validation.ts";

export function forwardValidationOf(
  workspace: Workspace,
  candidates: readonly Candidate[],
  cut: (window: Span) => Layout,
  isVariance: boolean,
): Validation {
  const { target, rateOver } = workspace;
  const width = candidates.length;
  const foldFitters = candidates.map((candidate) => foldFitter(candidate, freely(workspace.problem)));
  const fitFolds = (window: Span): Float64Array[] =>
    candidates.map(({ rowsFor }, c) => foldFitters[c](rowsFor(window, true), rateOver(window)).slice());
  // Steps 1 and 2: fit each candidate before each block, and score it on the target's rows in that block.
  const blocksOf = (blocks: Blocks): Block[] =>
    Array.from({ length: blocks.count }, (_, block) => {
      const { start, end } = blockRows(blocks, block);
      const rows = sliceRows(target.table, start - target.firstRow, end - target.firstRow);
      return blockOf(rows, fitFolds({ start: blocks.start, end: start }), rateOver({ start, end }));
    });
  const evenly = (count: number): Float64Array => vector(count, () => 1 / count);
  const meanObjective = (cuts: readonly Block[][]): Objective => {
    const objectives = cuts.map((blocks) => (isVariance ? varianceOver : objectiveOf)(blocks, width));
    return (w) => {
      const each = objectives.map((objective) => objective(w));
      const value = each.reduce((total, own) => total + own.value, 0) / cuts.length;
      return {
        value,
        gradient: mix(
          each.map(({ gradient }) => gradient),
          evenly(cuts.length),
        ),
      };
    };
  };
  return {
    objective({ window }) {
      const objective = meanObjective(cut(window).cuts.map(blocksOf));
      return (datasetWeights) => objective(Float64Array.from(datasetWeights));
    },
    mix(task) {
      const layout = cut(task.window);
      const cuts = layout.cuts.map(blocksOf);
      // Step 3.
      const best = cuts.map((blocks) =>
        (isVariance ? calmestDatasetWeights : bestDatasetWeights)(blocks, width),
      );
      const datasetWeights = mix(best, evenly(cuts.length));
      // Step 4, (9).
      const allocations = candidates.map((candidate) =>
        finalWeights(candidate, workspace, task.window, task).slice(),
      );
      return {
        weights: mix(allocations, datasetWeights),
        datasetWeights,
        objective: meanObjective(cuts)(datasetWeights).value,
        // The reference has no bound. `verifyTransfer` checks the core's.
        optimalityGap: isVariance ? 0 : Infinity,
        block: layout.cuts[0].length,
        allocations: () => allocations,
      };
    },
  };
}

/** Pool: (5) on the rows of all datasets. They are stacked in order of time, for the exponential estimator. */
export function pooled(
  workspace: Workspace,
  sources: readonly Source[],
  fitterOn: (rows: Excerpt) => Fitter,
): Allocator {
  const { run, target, columns } = workspace;
  const n = columns.length;
  const rowsOf = (table: Table, span: Span): { time: string | number; values: Float64Array }[] => {
    const { values, dates } = excerptOf(table, span, columns);
    return Array.from({ length: values.length / n }, (_, t) => ({
      time: dates?.[t] ?? span.start + t - rowCount(table),
      values: values.subarray(t * n, (t + 1) * n),
    }));
  };
  return (task) => {
    const { window } = task;
    const rows = [
      rowsOf(run.target.table, window),
      ...sources.map((one) => rowsOf(one.market.table, one.rowsFor(window))),
    ]
      .flat()
      .sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
    const values = new Float64Array(rows.length * n);
    for (const [t, row] of rows.entries()) values.set(row.values, t * n);
    const fitter = fitterOn(Excerpt.ofAll({ values, assets: target.assets }));
    const fit = fitter.fit({ start: 0, end: rows.length }, workspace.rateOver(window), task);
    return { weights: workspace.logOf("the pool").accept(fit, window, target).weights };
  };
}
