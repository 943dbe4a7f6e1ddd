/** What `transfer` tells of its decisions. */
import { widen } from "../decisions/market.ts";
import type { Choice, Run } from "../decisions/protocol.ts";
import type { Allocator, Workspace } from "../decisions/workspace.ts";
import type { TransferDetails, TransferHistory, Validation } from "./types.ts";

/** Only a single decision, on today's portfolio, shows the allocations that it mixed, and what `describe` adds. */
export function transferAllocator(
  { run, columns }: Workspace,
  validation: Validation,
  describe: (weights: Float64Array) => Pick<TransferDetails, "scoredBy"> & Pick<Choice, "assessment">,
): Allocator {
  const width = run.target.table.assets.length;
  return (task) => {
    const mix = validation.mix(task);
    if (run.interval !== undefined) return mix;
    const allocations = mix.allocations().map((own) => widen(own, columns, new Float64Array(width)));
    return { ...mix, ...describe(mix.weights), isProved: mix.optimalityGap === 0, allocations };
  };
}

/** Keeps the dataset weights of each decision. One without eligible assets borrows nothing. */
export function recordMixes(
  { rows, target }: Run,
  names: readonly string[],
): { record(choice: Choice): Choice; summary(): TransferHistory } {
  const width = names.length;
  const values = new Float64Array(rows.length * width);
  let [count, optimalityGap] = [0, 0];
  return {
    record(choice: Choice & Partial<TransferDetails>) {
      values.set(choice.datasetWeights ?? [1], width * count++);
      optimalityGap = Math.max(optimalityGap, choice.optimalityGap ?? 0);
      return choice;
    },
    summary() {
      const { dates } = target.table;
      const meanDatasetWeights = new Float64Array(width);
      for (let at = 0; at < values.length; at++) meanDatasetWeights[at % width] += values[at] / count;
      const dated = dates && { dates: rows.map((row) => dates[row]) };
      return {
        datasetWeights: { values, assets: names, ...dated },
        meanDatasetWeights,
        isProved: optimalityGap === 0,
        optimalityGap,
      };
    },
  };
}
