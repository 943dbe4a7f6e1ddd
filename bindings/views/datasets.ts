import { percent } from "./format.ts";
import { gridOf, type Section } from "./view.ts";

/** What transfer weighs is numbered, unless it has names. */
const datasetLabel = (names: readonly string[] | undefined, index: number): string =>
  names?.[index] ?? (index === 0 ? "target" : `source ${index}`);

/** Whether the dataset weights that `subject` names are proved best. */
export function proofNote(optimalityGap: number, subject: string): string {
  if (optimalityGap === 0) return `No other dataset weights score better than ${subject}: that is proved.`;
  const margin = optimalityGap === Infinity ? "" : `up to ${percent(optimalityGap)} `;
  return `The search stopped before a proof: other dataset weights may score ${margin}better than ${subject}.`;
}

export const datasetTable = (
  heading: string,
  weights: Float64Array,
  names: readonly string[] | undefined,
): Pick<Section, "grid" | "bars"> => ({
  grid: gridOf([...weights], {
    Dataset: (_, index) => datasetLabel(names, index),
    [heading]: (weight) => percent(weight),
  }),
  bars: { label: heading, shares: weights },
});
