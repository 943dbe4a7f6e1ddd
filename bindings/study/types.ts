/** What users pass to a study, and what they get back. Results are plain data; `null` is a missing figure. */

import type { Warning } from "../data/errors.ts";
import type { Census } from "../data/liveness.ts";
import type { NetworkName, NetworkSpec } from "../data/networks.ts";
import type { Returns, Table } from "../data/table.ts";
import type { CostOptions } from "../decisions/charges.ts";
import type { Controls } from "../pool/progress.ts";
import type { StrategyName, StrategySpec, WeightFunction } from "../strategies/types.ts";
import type { PairingOptions } from "../transfer/types.ts";
import type { Runner } from "./jobs.ts";
import type { Line } from "./statistics.ts";

export type { Line };

/**
 * Learns from one split. It returns weights to hold in every month, or a function that chooses each
 * month's weights from the window before it. Weights sum to 1.
 * @param training - A copy of the rows of the training blocks, one after another.
 * @param split - The same rows block by block, and a seed of this portfolio and split.
 */
export type FitFunction = (
  training: Table,
  split: { blocks: Table[]; seed: number },
) => ArrayLike<number> | WeightFunction | Promise<ArrayLike<number> | WeightFunction>;

export type StudyStrategy =
  StrategyName | StrategySpec | NetworkName | NetworkSpec | FitFunction | { name: string; fit: FitFunction };

export interface StudyOptions extends Controls {
  /** Default: the six classical ones. `equal` (1/N) is always studied, and comes first. */
  strategies?: readonly StudyStrategy[];
  /** An even number of blocks of time, at most 20. Default 4, which gives 6 splits. The oldest months left over are dropped. */
  blocks?: number;
  /**
   * Rows of returns behind each month's weights. Default 50, or 36 for monthly rows. The transfer family takes its
   * own: 504 days, 104 weeks or 60 months.
   */
  window?: number;
  /** As in `backtest`: a rate on each month's trades (0.001 is 10 basis points), or costs of any kind. Default 0. */
  cost?: number | CostOptions;
  /** The factors' returns. Each strategy that can, and that has no estimator, fits a factor model on its window. */
  factors?: Returns;
  /**
   * `keep` draws from the assets that are live in the first window, and holds each month those that are eligible.
   * `drop-assets` takes only survivors, which is biased. Default `keep`, unless the CSV reader has dropped assets.
   */
  missing?: "keep" | "drop-assets";
  /** Default 1. */
  seed?: number;
  /** Default: found from the dates, else 252. Undated rows form months of 21, or of a twelfth of this if it is 53 or less. */
  periodsPerYear?: number;
  /** Worker threads. Default: one a core. With 0, the calling thread does the work. */
  workers?: number;
  /** Where the jobs run: `studyFolder` or `redisQueue` of `crossfolio/study/node`. Default: the workers. */
  runner?: Runner;
}

export interface CscvOptions extends StudyOptions, PairingOptions {
  /** Related markets for the transfer family, as in `backtest`. */
  sources?: readonly Returns[];
  /** Whether a decision may use source rows dated on its own day. Default false. */
  sameDaySources?: boolean;
}

export interface RasCscvOptions extends StudyOptions {
  /** Assets in a portfolio. Default `[5, 10, 20]`. */
  sizes?: readonly number[];
  /** Portfolios of each size. Default 100. */
  portfolios?: number;
  /** Further random portfolios that the transfer family gets as sources. Default 5. */
  sourceCount?: number;
}

/** Yearly, from the log returns r of all the scored months. */
export interface StudyMetrics {
  /** ER: periods a year x the mean of r. */
  mean: number | null;
  /** SD: √(periods a year) x the standard deviation of r. */
  volatility: number | null;
  /** ER / SD. */
  sharpe: number | null;
  /** DD: as SD, over the days with r < 0 alone. */
  downsideDeviation: number | null;
  /** ER / DD. */
  sortino: number | null;
  /** CEQ: ER - SD²/2. */
  certaintyEquivalent: number | null;
  /** The mean over months of Σᵢ|wᵢ - 1/N|. */
  distanceFromEqual: number | null;
  /** Σ|trade| in a year, as a share of the portfolio. Missing for a network from a folder of format 1. */
  turnover: number | null;
}

/** One strategy over some portfolios. A run is one split of one portfolio. Sharpe ratios are yearly. */
export interface Summary {
  runs: number;
  /** Runs that lost everything in a day, had no solution or broke down in training. Each counts as a Sharpe ratio of -1, and in no other figure. */
  diverged: number;
  /** Means over the runs. */
  inSampleSharpe: number | null;
  outOfSampleSharpe: number | null;
  outOfSampleVolatility: number | null;
  /** As in `metrics`. */
  turnover: number | null;
  medianOutOfSampleSharpe: number | null;
  /** The mean of the out-of-sample Sharpe ratio less that of 1/N in the same run. */
  sharpeGap: number | null;
  /** The share of runs, from 0 to 1, in which that gap is positive. */
  winRate: number | null;
  /** Over the portfolios, of the slope of the out-of-sample Sharpe ratio on the in-sample one. */
  meanSlope: number | null;
  medianSlope: number | null;
  /** The share of portfolios whose slope is above that of 1/N. */
  slopeWinRate: number | null;
  /** One least-squares line through all the runs that did not diverge. */
  line: Line | null;
  /** The mean of each metric out of sample. */
  metrics: StudyMetrics;
}

/** The Sharpe ratios of one run. `portfolio` and `split` are positions in the study's lists. */
export interface Point {
  portfolio: number;
  split: number;
  inSample: number | null;
  outOfSample: number | null;
  diverged: boolean;
}

export interface StrategyResult extends Summary {
  strategy: string;
  /** Whether training looked at the test blocks, so that the figures are not truly out of sample. */
  leaking: boolean;
  /** Set if one forecast, such as `expectedReturns`, served for all dates. It was not tested for look-ahead. */
  hasGivenForecasts?: true;
  bySize: (Summary & { size: number })[];
  points: Point[];
  /** One a portfolio. */
  slopes: (number | null)[];
}

/** How the candidate with the best in-sample Sharpe ratio fared out of sample. */
export interface Overfitting {
  /** The probability of backtest overfitting: how often it fell below the median. Missing for one candidate. */
  pbo: number | null;
  /** How often its Sharpe ratio was negative. */
  probabilityOfLoss: number | null;
  /** The least-squares line of its out-of-sample Sharpe ratio on its in-sample one. */
  degradation: Line | null;
  /** One a split: ln(k / (K + 1 - k)) for its rank k among the K candidates, 1 being the worst. */
  logits: number[];
}

export interface StudyResult extends Overfitting {
  /** One a strategy, `equal` first. */
  results: StrategyResult[];
  /** The findings in plain sentences. */
  conclusions: string[];
  portfolios: { assets: string[] }[];
  /** Such as `BC-AD`: trained on blocks B and C, tested on A and D. */
  splits: string[];
  /** The first and last day of each block, and how many of its months were scored. */
  blocks: { from: string; to: string; months: number }[];
  /** How many assets the portfolios were drawn from, and the names of the others. */
  assetsUsed: number;
  assetsLeftOut: string[];
  /** How the eligible assets changed from month to month. */
  census: Census;
  periodsPerYear: number;
  /** What each trade was charged, as a share of its value. */
  cost: number | CostOptions;
  warnings: Warning[];
}
