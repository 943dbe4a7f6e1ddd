import type { Warning } from "../data/errors.ts";
import type { Terms } from "../problem/terms.ts";
import type { EstimatorName } from "../wasm/estimators.ts";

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
  /** The weight, from 0 to 1, that `ledoit-wolf` or `oas` gave to the scaled identity matrix. */
  shrinkage?: number;
}

export type { EstimatorName };

/**
 * How to estimate the covariance; the mean is always the plain average. With `halfLife`, in periods, older rows
 * count for less. Only `exponential` has one by default, of 60.
 */
export type Estimator =
  | EstimatorName
  | { kind: EstimatorName; halfLife?: undefined }
  | { kind: Exclude<EstimatorName, "sample">; halfLife?: number };

export interface PortfolioOptions extends Terms {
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
