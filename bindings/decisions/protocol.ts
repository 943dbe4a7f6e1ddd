/** How every strategy is asked for weights, be it built in, a function or a network, and whoever asks. */
import type { Warning } from "../data/errors.ts";
import type { Span } from "../data/table.ts";
import type { OrderLimitKind } from "../orders/types.ts";
import type { ByAsset } from "../problem/by-asset.ts";
import type { Missed } from "../problem/missed.ts";
import type { LimitTerm } from "../problem/problem.ts";
import type { Benchmark, Group, Terms } from "../problem/terms.ts";
import type { CostOptions } from "./charges.ts";
import type { Factors } from "./factors.ts";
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
  /** The same where the caller gave it. One that was found from all the dates must move no decision. */
  statedYear?: number;
  /** With these, each decision of an optimizer fits a factor model. */
  factors?: Factors;
  /** Whether another strategy of a comparison takes them, so that a function need not. */
  sharesFactors?: boolean;
  /** The terms that may give way after the first decision, for a strategy that names none. */
  relax?: readonly LimitTerm[];
  /** The backtest's own. It may be a table. */
  benchmark?: Benchmark;
  /** What it charges. Each rate may be a table. */
  cost?: CostOptions;
  /** A rebalance is skipped unless some weight is further than this from the strategy's. */
  band?: number;
  /** Whether strategies should give each choice its `forecast`. */
  wantsForecasts?: boolean;
}

export interface Decision {
  /** Its place in the run's `rows` and `windows`. */
  index: number;
  window: Span;
  /** The columns that it may hold, ascending, and perhaps none. The same array for as long as they stay the same. */
  eligible: readonly number[];
  /** The weights that the last decision has drifted to. Absent for the first purchase. */
  holdings: Float64Array | undefined;
  /** The money that they are shares of, in a backtest with capital. */
  worth?: number;
}

/** Of a portfolio's returns. */
export interface Assessment {
  mean: number;
  variance: number;
}

/** What a strategy's own risk model expects of its weights, per period. */
export interface Forecast {
  variance: number;
  /** Against the run's benchmark, and NaN without one. */
  trackingVariance: number;
}

/** A limit of a mandate, or of a policy of rebalancing, that gave way. */
export interface Miss extends Omit<Missed, "kind"> {
  kind: Missed["kind"] | OrderLimitKind;
}

/** A strategy may add what it knows of its choice, such as a proof. `allocate` passes that on. */
export interface Choice {
  /** One for each of the target's assets. The next decision may overwrite them. */
  weights: Float64Array;
  /** On the window, by the estimator. A strategy that has the rows loaded spares `allocate` loading them again. */
  assessment?: Assessment;
  /** The limits that gave way, at their price or because they had to. */
  missed?: Miss[];
  /** Of a single decision: the portfolios that prove those misses the least. */
  leastMisses?: readonly { weights: Float64Array }[];
  /** Set where they had to: around an asset without a price, or because they conflict. */
  missesLimits?: "halt" | "conflict";
  /** Above 0 where a search ended before its proof. */
  optimalityGap?: number;
  /** Set where the solver found no answer that it could prove, so that the holdings stand. */
  hasStalled?: true;
  forecast?: Forecast;
  /**
   * Set where the weights are those of orders in shares, which have heeded the band. First `tax` leaves the account, in
   * money. The weights and the `fees` are shares of the rest, and costs come out of its cash.
   */
  payments?: { tax: number; fees: number };
}

/** What an account realized in a calendar year, in money. Gains are net of the losses that are allowed. */
export interface TaxYear {
  year: number;
  shortGain: number;
  longGain: number;
  /** Losses that wash sales moved into the cost of other shares. */
  disallowed: number;
  /** Negative for a credit. */
  due: number;
}

export type Decide = (decision: Decision) => Choice;

/** A strategy may add a record of its decisions. `backtest` passes that on. */
export interface Remarks {
  warnings: Warning[];
  /** Those that it limits, by which a backtest sums up its active return. */
  groups?: readonly Group[];
  taxes?: TaxYear[];
  /** The tax that is still to pay at the end, and that if everything is sold then. */
  owed?: { held: number; sold: number };
}

export interface Policy {
  readonly name: string;
  /** The weights held now, for a single decision by a policy that takes no terms. */
  readonly current?: ByAsset;
  /**
   * Set by a policy that takes terms, and so itself keeps the weights that cannot trade. A backtest shares these two with
   * its yardsticks, as it does for a built-in strategy.
   */
  readonly terms?: Pick<Terms, "benchmark" | "expectedReturns">;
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
