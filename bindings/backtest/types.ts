import type { Warning } from "../data/errors.ts";
import type { Census } from "../data/liveness.ts";
import type { Returns, Table } from "../data/table.ts";
import type { CostName, CostOptions } from "../decisions/charges.ts";
import type { DatedMiss } from "../decisions/missed.ts";
import type { TaxYear } from "../decisions/protocol.ts";
import type { Benchmark } from "../problem/terms.ts";
import type { DatedData } from "../strategies/prepare.ts";
import type { DatedOptions, Strategy } from "../strategies/types.ts";
import type { Pairing, PairingOptions, TransferHistory } from "../transfer/types.ts";
import type { Attribution } from "./attribution.ts";
import type { Metrics, SharpeGap } from "./metrics.ts";
import type { Flows } from "./money.ts";
import type { RiskRecord } from "./record.ts";
import type { RiskFree } from "./risk-free.ts";

export type CalendarUnit = "week" | "month" | "quarter" | "year";

export interface BacktestOptions extends PairingOptions, DatedData {
  strategy: Strategy;
  /** Related markets, for the transfer family. */
  sources?: readonly Returns[];
  /** How many of the target's last rows to score. */
  periods: number;
  /** Fit on this many rows only. By default the window expands. */
  window?: number;
  /** Rows between rebalances, or the first row of each such unit of time. Weights drift in between. Default 1. */
  rebalanceEvery?: number | CalendarUnit;
  /** Skips a rebalance unless some weight is further than this from the strategy's. */
  band?: number;
  /** Rows between the last one that a decision sees and its execution. Default 0. */
  lag?: number;
  /**
   * What is charged, on the first purchase too: a rate on the value of every trade (0.001 is 10 basis points), or the
   * costs that an optimizer can weigh. Default 0.
   */
  cost?: number | DatedOptions<CostOptions>;
  /** The money at the start. Adds `values` and `moneyWeighted` to the result. */
  capital?: number;
  /** Each arrives at the close of its date, or of the next row, and is cash until the next decision. Needs `capital`. */
  flows?: Flows;
  riskFree?: RiskFree;
  /** Beside 1/N: weights, which may be dated, or a series with a return for each of the target's rows. Adds `tracking` to the result. */
  benchmark?: Benchmark | Table;
  /** Lets a decision see sources dated on its own last day. A look-ahead if they close later. Default false. */
  sameDaySources?: boolean;
  periodsPerYear?: number;
}

/** Shares of the portfolio, on average per period, by the name of the option that set each rate. */
export type CostsPaid = Record<CostName | "ticketFee" | "total", number>;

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
  costs: CostsPaid & { yearly?: CostsPaid };
  /** With `capital`: the money at each close, after its flow. */
  values?: Float64Array;
  /** With `capital`: the constant return that turns it and the flows into the last value. The yearly one is compounded. */
  moneyWeighted?: { return: number; yearly?: { return: number } };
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
  /** Against the option `benchmark`, whose own track it holds. Only weights have an `attribution`. */
  tracking?: RelativePerformance & { benchmark: Track; attribution?: Attribution };
  /** Forecast against realized, for a strategy that has a risk model. */
  risk?: RiskRecord;
  /** For a policy of rebalancing with `tax`. A year's tax leaves the account at the first decision of the next. */
  taxes?: TaxYear[];
  /** With that: the last value less the tax that is still due, if the lots are held, and if all are sold. */
  afterTax?: { held: number; sold: number };
  /** The limits that gave way, oldest first. */
  missed: DatedMiss[];
  /** How the eligible assets changed from one decision to the next. */
  census: Census;
  /** Set if one forecast, such as `expectedReturns` or a `model`, served for all dates. It was not tested for look-ahead. */
  hasGivenForecasts?: true;
  warnings: Warning[];
}
