import type { Warning } from "../data/errors.ts";

/** Expected returns and their covariance, per period. */
export interface Moments {
  mean: ArrayLike<number>;
  /** Assets x assets: row-major, or one array a row. */
  covariance: ArrayLike<number> | readonly ArrayLike<number>[];
  assets?: readonly string[];
}

export interface EstimatedMoments extends Moments {
  mean: Float64Array;
  covariance: Float64Array;
  /** The weight, from 0 to 1, that a shrinkage estimator gave to the scaled identity matrix. */
  shrinkage?: number;
}

export type EstimatorName = "sample" | "ledoit-wolf" | "oas" | "exponential";

/** How to estimate the covariance; the mean is always the plain average. `halfLife` is in periods (default 60). */
export type Estimator =
  EstimatorName | { kind: EstimatorName; halfLife?: undefined } | { kind: "exponential"; halfLife?: number };

/** One number for all assets, one number an asset, or a record by name (others keep the default). */
export type Bound =
  number | ArrayLike<number> | Readonly<Record<string, number>> | ReadonlyMap<string, number>;

/** A limit on the total weight of some assets, such as a sector. Groups may overlap. */
export interface Group {
  name?: string;
  /** Names, or column numbers counted from 0. */
  assets: readonly (string | number)[];
  min?: number;
  max?: number;
}

export interface LimitOptions {
  /** The least and the most weight of each asset. Default `[0, 1]`; negative and infinite bounds allow short sales. */
  bounds?: readonly [low: Bound, high: Bound];
  groups?: readonly Group[];
}

export interface PortfolioOptions extends LimitOptions {
  /** Per period, like the returns. Default 0. */
  riskFree?: number;
  /** Default `"sample"`. For returns only. */
  estimator?: Estimator;
  /** Skips the check that a given covariance matrix is finite, symmetric and positive semidefinite. */
  assumeValid?: boolean;
  /** Adds a `yearly` block to the result. Default: found from the dates, if there are any. */
  periodsPerYear?: number;
}

/** Per period, unless it stands in a `yearly` block. */
export interface Performance {
  mean: number;
  volatility: number;
  /** (mean - riskFree) / volatility. */
  sharpe: number;
}

export interface Portfolio extends Performance {
  /** In the order of the input's assets. They sum to 1. */
  weights: Float64Array;
  yearly?: Performance;
  warnings: Warning[];
}

export interface OptimalPortfolio extends Portfolio {
  /** The largest violation of the optimality (KKT) conditions, free of scale. Always under 1e-10. */
  residual: number;
}
