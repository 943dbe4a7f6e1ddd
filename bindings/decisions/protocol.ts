/** How every strategy is asked for weights, be it built in, a function or a network, and whoever asks. */
import type { Warning } from "../data/errors.ts";
import type { Span } from "../data/table.ts";
import type { ByAsset } from "../problem/by-asset.ts";
import type { Market } from "./market.ts";

/** What is settled before the first decision. */
export interface Run {
  target: Market;
  /** For each decision, oldest first: the row at whose start it trades, and the rows that it may use. */
  rows: readonly number[];
  windows: readonly Span[];
  /** Per period: one rate, or one for each row of the target. */
  riskFree: number | Float64Array;
  /** The usual number of rows between decisions. Absent for a single one on today's portfolio. */
  interval: number | undefined;
  periodsPerYear?: number;
}

export interface Decision {
  window: Span;
  /** The columns that it may hold, ascending, and perhaps none. The same array for as long as they stay the same. */
  eligible: readonly number[];
  /** The weights that the last decision has drifted to. Absent for the first purchase. */
  holdings: Float64Array | undefined;
}

/** Of a portfolio's returns. */
export interface Assessment {
  mean: number;
  variance: number;
}

/** A strategy may add what it knows of its choice, such as a proof. `allocate` passes that on. */
export interface Choice {
  /** One for each of the target's assets. The next decision may overwrite them. */
  weights: Float64Array;
  /** On the window, by the estimator. A strategy that has the rows loaded spares `allocate` loading them again. */
  assessment?: Assessment;
  /** Set where an asset without a price kept the weights from meeting their limits. */
  missesLimits?: true;
}

export type Decide = (decision: Decision) => Choice;

/** A strategy may add a record of its decisions. `backtest` passes that on. */
export interface Remarks {
  warnings: Warning[];
}

export interface Policy {
  readonly name: string;
  /** The weights held now, for a single decision by a policy that takes no terms. */
  readonly current?: ByAsset;
  /**
   * Gets ready, and lends `ask` the function that decides, to be called once for each window, in order.
   * What it learns lives on from call to call, until `ask` returns.
   */
  follow(run: Run, ask: (decide: Decide) => void): Remarks;
}

/** The function that gives the mean risk-free rate over some rows. */
export function meanRates(riskFree: Run["riskFree"]): (rows: Span) => number {
  if (typeof riskFree === "number") return () => riskFree;
  const totals = new Float64Array(riskFree.length + 1);
  for (let row = 0; row < riskFree.length; row++) totals[row + 1] = totals[row] + riskFree[row];
  return ({ start, end }) => (totals[end] - totals[start]) / (end - start);
}
