import type { Warning } from "../data/errors.ts";
import type { Census } from "../data/liveness.ts";
import type { Returns, Table } from "../data/table.ts";
import type { Benchmark } from "../problem/terms.ts";
import type { Strategy } from "../strategies/types.ts";
import type { Pairing, PairingOptions, TransferHistory } from "../transfer/types.ts";
import type { Metrics, SharpeGap } from "./metrics.ts";
import type { RiskFree } from "./risk-free.ts";

export type CalendarUnit = "week" | "month" | "quarter" | "year";

export interface BacktestOptions extends PairingOptions {
  strategy: Strategy;
  /** Related markets, for the transfer family. */
  sources?: readonly Returns[];
  /** How many of the target's last rows to score. */
  periods: number;
  /** Fit on this many rows only. By default the window expands. */
  window?: number;
  /** Rows between rebalances, or the first row of each such unit of time. Weights drift in between. Default 1. */
  rebalanceEvery?: number | CalendarUnit;
  /** Rows between the last one that a decision sees and its execution. Default 0. */
  lag?: number;
  /** Paid on the value of every trade, the first purchase included: 0.001 is 10 basis points. Default 0. */
  cost?: number;
  riskFree?: RiskFree;
  /** Beside 1/N: fixed weights, or a series with a return for each of the target's rows. Adds `tracking` to the result. */
  benchmark?: Benchmark;
  /** Lets a decision see sources dated on its own last day. A look-ahead if they close later. Default false. */
  sameDaySources?: boolean;
  periodsPerYear?: number;
}

/** The scored periods of one strategy. */
export interface Track {
  /** Simple returns after costs. */
  returns: Float64Array;
  /** `returns` less the risk-free rate. */
  excessReturns: Float64Array;
  /** `metrics.sharpe` is the out-of-sample Sharpe ratio (SSR). */
  metrics: Metrics;
  /** Σ|trade| as a share of the portfolio, on average per period, without the first purchase. */
  turnover: number;
}

/** Of the returns less those of a benchmark, per period. */
export interface RelativePerformance {
  /** Their mean. */
  activeReturn: number;
  /** Their standard deviation. */
  trackingError: number;
  /** `activeReturn` / `trackingError`. */
  informationRatio: number;
  yearly?: Omit<RelativePerformance, "yearly">;
}

export interface Backtest extends Track, Pairing, Partial<TransferHistory> {
  strategy: string;
  /** Of the scored periods, if the target has dates. */
  dates?: readonly string[];
  /** Periods x assets: what was held at the start of each. */
  weights: Table;
  /** 1/N of the eligible assets, with the same rebalancing and costs, and no limits. */
  benchmark: Track;
  /** The Sharpe ratio less that of 1/N. */
  gap: SharpeGap;
  /** Against the option `benchmark`, whose own track it holds. */
  tracking?: RelativePerformance & { benchmark: Track };
  /** How the eligible assets changed from one decision to the next. */
  census: Census;
  /** Set if one forecast, such as `expectedReturns`, served for all dates. It was not tested for look-ahead. */
  hasGivenForecasts?: true;
  warnings: Warning[];
}
