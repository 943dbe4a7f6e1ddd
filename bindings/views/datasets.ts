import { percent } from "./format.ts";
import { gridOf, type Section } from "./view.ts";

/** What transfer weighs is numbered, unless it has names. */
const datasetLabel = (names: readonly string[] | undefined, index: number): string =>
  names?.[index] ?? (index === 0 ? "target" : `source ${index}`);

export const datasetTable = (
  heading: string,
  weights: Float64Array,
  names: readonly string[] | undefined,
): Pick<Section, "grid" | "bars"> => ({
  grid: gridOf([...weights], {
    Dataset: (_, index) => datasetLabel(names, index),
    [heading]: (weight) => percent(weight),
  }),
  bars: weights,
});
