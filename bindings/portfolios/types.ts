import type { Warning } from "../data/errors.ts";
import type { Returns } from "../data/table.ts";
import type { LimitSide, Missed } from "../problem/missed.ts";
import type { LimitTerm } from "../problem/problem.ts";
import type { Terms } from "../problem/terms.ts";
import type { EstimatorName } from "../wasm/estimators.ts";

/** Row-major, or one array a row. */
export type Matrix = ArrayLike<number> | readonly ArrayLike<number>[];

/** Expected returns and their covariance, per period. */
export interface Moments {
  mean: ArrayLike<number>;
  /** Assets x assets. */
  covariance: Matrix;
  assets?: readonly string[];
}

export interface EstimatedMoments extends Moments {
  mean: Float64Array;
  covariance: Float64Array;
  /** The weight, from 0 to 1, that `ledoit-wolf` or `oas` gave to the scaled identity matrix. */
  shrinkage?: number;
}

/** Expected returns, and a covariance BFBᵀ + diag(D) that no optimizer forms. All is per period. */
export interface FactorModel {
  mean: ArrayLike<number>;
  /** B: assets x factors. */
  loadings: Matrix;
  /** F: factors x factors. It may be singular. */
  factorCovariance: Matrix;
  /** D: the variance of each asset that the factors leave over. It may be 0. */
  specificVariance: ArrayLike<number>;
  assets?: readonly string[];
  /** Their names, which may stand for `loadings` in `exposures`. */
  factors?: readonly string[];
}

export interface FittedFactorModel extends FactorModel {
  mean: Float64Array;
  loadings: Float64Array;
  factorCovariance: Float64Array;
  specificVariance: Float64Array;
}

/** What every optimizer takes. */
export type ReturnsOrModel = Returns | Moments | FactorModel;

export type { EstimatorName };

/**
 * How to estimate the covariance. With `halfLife`, in periods, older rows count for less. Only `exponential` has one
 * by default, of 60. `pca` keeps the sample's largest principal components as `factors`, and the rest of each variance.
 */
export type Estimator =
  | Exclude<EstimatorName, "pca">
  | { kind: Exclude<EstimatorName, "pca">; halfLife?: undefined }
  | { kind: Exclude<EstimatorName, "sample" | "pca">; halfLife?: number }
  | { kind: "pca"; factors: number; halfLife?: undefined };

/**
 * How to estimate the means. `bayes-stein` moves them toward m, that of the unbounded minimum-variance portfolio, by the
 * share (n + 2) / (n + 2 + rows · dᵀS⁻¹d), where d is their distance from m and S the estimated covariance (Jorion, 1986).
 */
export type MeanEstimator = "sample" | "bayes-stein";

export interface PortfolioOptions extends Terms {
  /** Per period, like the returns. Default 0. */
  riskFree?: number;
  /** Default `"sample"`. For returns only. */
  estimator?: Estimator;
  /** Default `"sample"`, the plain average. For returns only. */
  meanEstimator?: MeanEstimator;
  /** One for each row of returns, in any unit. They weigh the rows in every mean and risk. Default: all the same. */
  probabilities?: ArrayLike<number>;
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
  /** In the order of the input's assets. They sum to 1, unless `budget` says otherwise. */
  weights: Float64Array;
  /** With `current`: Σ|w - current|. */
  turnover?: number;
  /** With `current`: what the trades cost, once, as a share of the portfolio. `mean` is net of its part for a period. */
  cost?: number;
  /** With `benchmark`. */
  trackingError?: number;
  /** With `maxAssets` or `minPosition`: the proved relative distance from the best possible objective. 0 if it is the best. */
  optimalityGap?: number;
  /** With a `risk`: its value, per period. That of `semivariance` is the root. */
  risk?: number;
  /** With a `risk`: (mean - riskFree) / risk. */
  ratio?: number;
  /** With `relax` or a soft limit: the limits that gave way, which may be none. */
  missed?: Missed[];
  yearly?: Performance & { trackingError?: number };
  warnings: Warning[];
}

/** A limit that an optimum has reached, or has passed because it gave way. */
export interface Binding extends LimitSide {
  /**
   * What the objective gains from a unit more room, at the margin and per period: a ratio, utility, or less
   * volatility, tracking error or other risk. NaN if the answer has no multipliers, as where nothing beats the risk-free rate.
   */
  shadowPrice: number;
  /** For an entry of `maxRisk` with a price: how fast that risk falls as each row's return rises. `verify` reads it. */
  scenarioWeights?: Float64Array;
}

/** Why a term of `relax` could not be missed by less. `verify` reads it. */
export interface LeastMiss {
  term: LimitTerm;
  /** A portfolio that misses it by the least total, where the more willing terms are dropped. */
  weights: Float64Array;
  /** Each price is what a unit more room would take off that total. */
  binding: Binding[];
}

export type { LimitTerm, Missed };

export interface FrontierPoint extends Portfolio {
  /**
   * The largest violation of a limit or of the optimality (KKT) conditions, free of scale. It is under 1e-10,
   * or else infinite, for an answer that has no proof.
   */
  residual: number;
}

export interface OptimalPortfolio extends FrontierPoint {
  /**
   * The value that was optimized, per period, with uncertainty and the price of each excess: a ratio, utility, a mean, or a
   * volatility, tracking error or other risk.
   */
  objective: number;
  /** The solver's steps. The reference does not count its own. */
  iterations?: number;
  /** All but what holds without being asked for: weights of at least 0, and a sum of 1. */
  binding: Binding[];
  /** Where `relax` let something give way: one for each term that did. */
  leastMisses?: LeastMiss[];
  /** With a `risk`, where the answer has multipliers: how fast the risk falls as each row's return rises. `verify` reads it. */
  scenarioWeights?: Float64Array;
  /** The intensity that `ledoit-wolf` or `oas` had, within a relative 1e-5 of the one from `moments`. `verify` reads it. */
  shrinkage?: number;
}

export interface RiskPortfolio extends OptimalPortfolio {
  risk: number;
  ratio: number;
}
