/** What a mandate comes to once it is checked: plain numbers by column, which all other code passes along whole. */

import type { Costs } from "./costs.ts";
import type { CheckedRisk } from "./risk.ts";

/** Infinite where there is no limit. */
export interface Range {
  min: number;
  max: number;
}

/** Limits coefficientsᵀw, or if it is active coefficientsᵀ(w - benchmark). A group's coefficients are 0 or 1. */
export interface Row extends Range {
  kind: "group" | "exposure";
  name: string;
  /** Its place in `groups` or `exposures`. */
  index: number;
  coefficients: Float64Array;
  isActive: boolean;
  /** What the objective's mean loses for each unit of excess. Infinite for a hard limit. */
  price: number;
}

/** An entry of `maxRisk`. */
export interface RiskCap extends Pick<Row, "name" | "index" | "max" | "price"> {
  risk: CheckedRisk;
}

/** The price of each limit that one number sets. */
export type Prices = Record<"maxTurnover" | "maxLeverage" | "maxVolatility" | "maxTrackingError", number>;

/** The terms that can be missed by a least amount. */
export const LIMIT_TERMS = [
  "bounds",
  "activeBounds",
  "tradeBounds",
  "groups",
  "exposures",
  "budget",
  "maxLeverage",
  "maxTurnover",
  "minMean",
  "maxVolatility",
  "maxTrackingError",
  "maxRisk",
  "maxAssets",
] as const;

export type LimitTerm = (typeof LIMIT_TERMS)[number];

/** Lets the limits of one term be missed by this much in all. The objective's mean loses `price` for each unit. */
export interface Allowance {
  term: LimitTerm;
  total: number;
  price: number;
}

/** One number for all assets, or one for each. */
export type Column = number | Float64Array;

export interface Sides {
  low: Column;
  high: Column;
}

export const entryOf = (values: Column, column: number): number =>
  typeof values === "number" ? values : values[column];

export function totalOf(values: Column, count: number): number {
  if (typeof values === "number") return values * count;
  let total = 0;
  for (let i = 0; i < count; i++) total += values[i];
  return total;
}

/** Rates are per period. A limit that was not given is infinite. */
export interface Problem {
  count: number;
  assets: readonly string[] | undefined;
  /** The names of the terms that were given. */
  terms: readonly string[];
  /** For messages, where it is known. */
  periodsPerYear: number | undefined;
  /** Whether the risk is a factor model's. */
  hasFactors?: boolean;
  /** The columns that count as cash although their returns are 0. */
  cash?: readonly number[];
  /** Of `bounds` alone. `boundsOf` joins them with the next two. */
  low: Column;
  high: Column;
  /** On w - benchmark. */
  activeBounds: Sides | undefined;
  /** On w - current. */
  tradeBounds: Sides | undefined;
  /** On Σw. */
  budget: Range;
  /** The groups, then the exposures. */
  rows: readonly Row[];
  /** On Σ|w|. */
  maxLeverage: number;
  /** Absent in a backtest, where each decision brings its own. */
  current: Float64Array | undefined;
  costs: Costs | undefined;
  /** The periods over which the mean bears the cost of trades. */
  horizon: number;
  /** On Σ|w - current|. */
  maxTurnover: number;
  expectedReturns: Float64Array | undefined;
  /** On the mean with cash, net of costs. */
  minMean: number;
  /** Weights by column, or a return for each row. */
  benchmark: { weights: Float64Array } | { returns: Float64Array } | undefined;
  maxTrackingError: number;
  /** On the volatility, with what `varianceUncertainty` adds. */
  maxVolatility: number;
  maxRisk: readonly RiskCap[];
  /** The objective's mean loses Σ thisᵢ·|wᵢ|. */
  meanUncertainty: Float64Array | undefined;
  /** The objective's variance of x, and that of `maxVolatility`, gain this · (Σ σᵢ·|xᵢ|)². */
  varianceUncertainty: number;
  /** The objective's variance of x gains this · Σ xᵢ². */
  ridge: number;
  soft: Prices;
  /** The terms that may be missed, the most willing first. It may name some that set no limit. */
  relax: readonly LimitTerm[];
  /** What `relax` has come to, for terms that limit the weights alone. */
  allowances?: readonly Allowance[];
  /** Whether the objective's mean is nothing but the prices of what is missed. */
  weighsOnlyMisses?: boolean;
  maxAssets: number;
  /** 0 if any size will do. */
  minPosition: number;
  maxNodes: number | undefined;
}

const FULLY_INVESTED: Range = { min: 1, max: 1 };
const NONE: readonly never[] = [];

export const ALL_HARD: Readonly<Prices> = {
  maxTurnover: Infinity,
  maxLeverage: Infinity,
  maxVolatility: Infinity,
  maxTrackingError: Infinity,
};

/** Long only and fully invested, and nothing more. */
export function plainProblem(count: number, assets?: readonly string[]): Problem {
  return {
    count,
    assets,
    terms: NONE,
    periodsPerYear: undefined,
    low: 0,
    high: 1,
    activeBounds: undefined,
    tradeBounds: undefined,
    budget: FULLY_INVESTED,
    rows: NONE,
    maxLeverage: Infinity,
    current: undefined,
    costs: undefined,
    horizon: 1,
    maxTurnover: Infinity,
    expectedReturns: undefined,
    minMean: -Infinity,
    benchmark: undefined,
    maxTrackingError: Infinity,
    maxVolatility: Infinity,
    maxRisk: NONE,
    meanUncertainty: undefined,
    varianceUncertainty: 0,
    ridge: 0,
    soft: ALL_HARD,
    relax: NONE,
    maxAssets: Infinity,
    minPosition: 0,
    maxNodes: undefined,
  };
}

export const benchmarkWeights = ({ benchmark }: Problem): Float64Array | undefined =>
  benchmark && "weights" in benchmark ? benchmark.weights : undefined;

/** Whether no term has changed anything, so that any long-only weights that sum to 1 will do. */
export function isPlain(problem: Problem): boolean {
  const { count, assets, terms, periodsPerYear } = problem;
  const plain = { ...plainProblem(count, assets), terms, periodsPerYear };
  return (Object.keys(plain) as (keyof Problem)[]).every((field) => problem[field] === plain[field]);
}

/** The convex problem that is left once `maxAssets` and `minPosition` have chosen the assets of these weights. */
export function onChosenAssets(problem: Problem, weights: Float64Array): Problem {
  const { low, high, maxAssets, minPosition } = problem;
  if (maxAssets === Infinity && minPosition === 0) return problem;
  const isSized = (weight: number, sign: number): boolean => minPosition > 0 && Math.sign(weight) === sign;
  return {
    ...problem,
    low: weights.map(
      (weight, i) => weight && Math.max(entryOf(low, i), isSized(weight, 1) ? minPosition : -Infinity),
    ),
    high: weights.map(
      (weight, i) => weight && Math.min(entryOf(high, i), isSized(weight, -1) ? -minPosition : Infinity),
    ),
    maxAssets: Infinity,
    minPosition: 0,
    maxNodes: undefined,
  };
}

/** Rounding can leave a mix of portfolios a last digit past a bound that each of them meets. In place. */
export function clampToBounds(weights: Float64Array, { count, low, high }: Problem): Float64Array {
  for (let at = 0; at < weights.length; at++) {
    weights[at] = Math.min(Math.max(weights[at], entryOf(low, at % count)), entryOf(high, at % count));
  }
  return weights;
}
