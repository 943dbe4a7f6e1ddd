/** Algorithm 1 of "Portfolio Optimization via Transfer Learning", and the paper's pool. No fit is shared or kept. */
import { rowCount, type Span, sliceRows, type Table } from "../data/table.ts";
import { excerptOf } from "../decisions/market.ts";
import type { Spell, SpellStep } from "../decisions/spell.ts";
import type { Candidate, DatasetFitter } from "../transfer/candidates.ts";
import { type Blocks, blockRows } from "../transfer/folds.ts";
import type { Source } from "../transfer/sources.ts";
import type { Validation } from "../transfer/types.ts";
import { Status } from "../wasm/status.ts";
import { mix } from "./algebra.ts";
import { type Block, bestDatasetWeights, blockOf, objectiveOf } from "./validation.ts";

export function forwardValidationOf(
  { target, rateOver }: Spell,
  candidates: readonly Candidate[],
  cut: (window: Span) => Blocks,
): Validation {
  const steps = candidates.map(({ open }) => open([]));
  const fitAll = (window: Span, isFold: boolean): Float64Array[] =>
    candidates.map(({ log, labels, rowsFor }, c) => {
      const rows = rowsFor(window, isFold);
      const fit = steps[c](rows, rateOver(window));
      if (!isFold) log.accept(fit, rows, labels);
      else if (fit.status !== Status.allConstant) log.check(fit, rows, labels);
      return fit.weights.slice();
    });
  // Steps 1 and 2: fit each candidate before each block, and score it on the target's rows in that block.
  const blocksOf = (layout: Blocks): Block[] =>
    Array.from({ length: layout.count }, (_, block) => {
      const { start, end } = blockRows(layout, block);
      const rows = sliceRows(target.table, start - target.firstRow, end - target.firstRow);
      return blockOf(rows, fitAll({ start: layout.start, end: start }, true), rateOver({ start, end }));
    });
  return {
    objective(window) {
      const objective = objectiveOf(blocksOf(cut(window)), candidates.length);
      return (datasetWeights) => objective(Float64Array.from(datasetWeights));
    },
    mix(window) {
      const layout = cut(window);
      // Step 3, (8).
      const { point: datasetWeights, value: objective } = bestDatasetWeights(
        blocksOf(layout),
        candidates.length,
      );
      // Step 4, (9).
      const allocations = fitAll(window, false);
      const weights = mix(allocations, datasetWeights);
      return { weights, datasetWeights, objective, block: layout.length, allocations: () => allocations };
    },
  };
}

/** Pool: (5) on the rows of all datasets. They are stacked in order of time, for the exponential estimator. */
export function pooled(spell: Spell, sources: readonly Source[], fitter: DatasetFitter): SpellStep {
  const { run, target, columns } = spell;
  const n = columns.length;
  const rowsOf = (table: Table, span: Span): { time: string | number; values: Float64Array }[] => {
    const { values, dates } = excerptOf(table, span, columns);
    return Array.from({ length: values.length / n }, (_, t) => ({
      time: dates?.[t] ?? span.start + t - rowCount(table),
      values: values.subarray(t * n, (t + 1) * n),
    }));
  };
  return (window) => {
    const rows = [
      rowsOf(run.target.table, window),
      ...sources.map((one) => rowsOf(one.market.table, one.rowsFor(window))),
    ]
      .flat()
      .sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
    const values = new Float64Array(rows.length * n);
    for (const [t, row] of rows.entries()) values.set(row.values, t * n);
    const step = fitter({ ...target, table: { values, assets: target.assets }, firstRow: 0 }, [], "the pool");
    const solution = step({ start: 0, end: rows.length }, spell.rateOver(window));
    return { weights: spell.logOf("the pool").accept(solution, window, target).weights };
  };
}
