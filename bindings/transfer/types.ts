import type { Span, Table } from "../data/table.ts";

/** The objective (8) at some dataset weights, and its gradient there. */
export type ValidationObjective = (datasetWeights: ArrayLike<number>) => {
  value: number;
  gradient: Float64Array;
};

/** What `transfer` tells of one decision, beside its weights. */
export interface TransferDetails {
  /** The share of the target, of each source, and of each further candidate. They sum to 1. */
  datasetWeights: Float64Array;
  /** The value of (8) there: the mean Sharpe ratio over the validation blocks, per period. */
  objective: number;
  /** Rows in each validation block. */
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
export interface Mix extends Omit<TransferDetails, "allocations"> {
  weights: Float64Array;
  allocations(): Float64Array[];
}

/** Algorithm 1 within one spell. Each call takes the spell's next window. The reference has its own. */
export interface Validation {
  mix(window: Span, holdings: Float64Array | undefined): Mix;
  objective(window: Span): ValidationObjective;
}
