import { datasetName } from "../../transfer/datasets.ts";
import { labelOf } from "../files.ts";
import type { Flags } from "../flags.ts";

/** What transfer weighs, in the order of its dataset weights. */
export const datasetsOf = ({ source = [], candidate = [] }: Flags): string[] => [
  datasetName(0),
  ...source.map((path, index) => `${datasetName(index + 1)} (${labelOf(path)})`),
  ...candidate,
];
