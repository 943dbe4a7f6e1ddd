/** Algorithm 1 of "Portfolio Optimization via Transfer Learning", and the paper's pool. No fit is shared or kept. */
import { rowCount, type Span, sliceRows, type Table } from "../data/table.ts";
import { excerptOf } from "../decisions/market.ts";
import type { Spell, SpellStep } from "../decisions/spell.ts";
import type { Candidate, DatasetFitter } from "../transfer/candidates.ts";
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
  spell: Spell,
  candidates: readonly Candidate[],
  cut: (window: Span) => Layout,
  isVariance: boolean,
): Validation {
  const { target, rateOver } = spell;
  const width = candidates.length;
  const steps = candidates.map(({ open }) => open([]));
  const foldFitters = candidates.map((candidate, c) => foldFitter(candidate, steps[c]));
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
    objective(window) {
      const objective = meanObjective(cut(window).cuts.map(blocksOf));
      return (datasetWeights) => objective(Float64Array.from(datasetWeights));
    },
    mix(window) {
      const layout = cut(window);
      const cuts = layout.cuts.map(blocksOf);
      // Step 3.
      const best = cuts.map((blocks) =>
        (isVariance ? calmestDatasetWeights : bestDatasetWeights)(blocks, width),
      );
      const datasetWeights = mix(best, evenly(cuts.length));
      // Step 4, (9).
      const allocations = candidates.map(({ log, labels, rowsFor }, c) => {
        const rows = rowsFor(window);
        return log.accept(steps[c](rows, rateOver(window)), rows, labels).weights.slice();
      });
      return {
        weights: mix(allocations, datasetWeights),
        datasetWeights,
        objective: meanObjective(cuts)(datasetWeights).value,
        block: layout.cuts[0].length,
        allocations: () => allocations,
      };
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
