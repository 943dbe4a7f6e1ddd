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
  /**
   * The effort of the search that proves the `sharpe` mix. It is a count, so that the answer does not depend on the
   * machine. The default falls with the number of candidates: 5,000 for up to four, 320 for five, 129 for six.
   */
  maxNodes?: number;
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
  /** Which of the two that is. */
  scoredBy: NonNullable<Scheme["objective"]>;
  /** Whether no other dataset weights score a millionth more. With a list of `folds`, that is said of each entry's own. */
  isProved: boolean;
  /** 0 if proved. Otherwise others may score this share more, at most. A score within 0.001 of 0 counts as 0.001. */
  optimalityGap: number;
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
  /** Whether the dataset weights of every rebalance are proved best. */
  isProved: boolean;
  /** The largest of any rebalance. */
  optimalityGap: number;
}

export interface Pairing {
  /** For each source, the name of the column that stands for each of the target's assets. */
  pairing: (readonly string[])[];
}

/** Valid until the next decision. */
export interface Mix extends Omit<TransferDetails, "allocations" | "isProved" | "scoredBy"> {
  weights: Float64Array;
  allocations(): Float64Array[];
}

/** Algorithm 1 within one workspace, for its decisions in order. The reference has its own. */
export interface Validation {
  mix(task: Task): Mix;
  objective(task: Task): ValidationObjective;
}
