import type { Table } from "../data/table.ts";
import type { Task } from "../decisions/workspace.ts";

export const OBJECTIVES = ["sharpe", "variance"] as const;

/** How `transfer` validates its candidates. */
export interface Scheme {
  /** Rows in a validation block. Default: a fifth of the shared history. */
  block?: number;
  /**
   * In place of `block`: the number of parts that the shared history is cut into, all but the first of which validate.
   * With a list, the dataset weights of each are averaged.
   */
  folds?: number | readonly number[];
  /**
   * `sharpe`, the default, is the paper's. `variance` fits minimum variance to each dataset, and takes the mix with
   * the least variance over all validation rows together.
   */
  objective?: (typeof OBJECTIVES)[number];
}

/** From the target's names to those of one source. An asset that is left out goes by its own name. */
export type Pairs = Readonly<Record<string, string>>;

export interface PairingOptions {
  /** One record a source, or `undefined` for one that is matched by name, and failing that by position. */
  pairs?: readonly (Pairs | undefined)[];
}

/** The objective at some dataset weights and its gradient there, as a mean over `folds`. */
export type ValidationObjective = (datasetWeights: ArrayLike<number>) => {
  value: number;
  gradient: Float64Array;
};

/** What `transfer` tells of one decision, beside its weights. */
export interface TransferDetails {
  /** The share of the target, of each source, and of each further candidate. They sum to 1. */
  datasetWeights: Float64Array;
  /** Per period, there: the mean Sharpe ratio over the validation blocks, or the variance over their rows. */
  objective: number;
  /** Whether the dataset weights are proved best. For the Sharpe ratio they come from a search. */
  isProved: boolean;
  /** Rows in each validation block, for the first entry of `folds`. */
  block: number;
  /** The allocations that were mixed, in the order of `datasetWeights`. */
  allocations: Float64Array[];
}

/** What `transfer` tells of a backtest. */
export interface TransferHistory {
  /** Rebalances x candidates, dated by the first period that each applies to. */
  datasetWeights: Table;
  meanDatasetWeights: Float64Array;
}

export interface Pairing {
  /** For each source, the name of the column that stands for each of the target's assets. */
  pairing: (readonly string[])[];
}

/** Valid until the next decision. */
export interface Mix extends Omit<TransferDetails, "allocations" | "isProved"> {
  weights: Float64Array;
  allocations(): Float64Array[];
}

/** Algorithm 1 within one workspace, for its decisions in order. The reference has its own. */
export interface Validation {
  mix(task: Task): Mix;
  objective(task: Task): ValidationObjective;
}
