/** What a mandate comes to once it is checked: plain numbers by column, which all other code passes along whole. */

/** Infinite where there is no limit. */
export interface Range {
  min: number;
  max: number;
}

/** Limits coefficientsᵀw. A group's coefficients are 0 or 1. */
export interface Row extends Range {
  kind: "group" | "exposure";
  name: string;
  coefficients: Float64Array;
}

/** One number for all assets, or one for each. */
export type Column = number | Float64Array;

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
  low: Column;
  high: Column;
  /** On Σw. */
  budget: Range;
  /** The groups, then the exposures. */
  rows: readonly Row[];
  /** On Σ|w|. */
  maxLeverage: number;
  /** Absent in a backtest, where each decision brings its own. */
  current: Float64Array | undefined;
  /** What trading each asset takes from the mean: its rate, spread over `horizon`. */
  costs: Float64Array | undefined;
  horizon: number;
  /** On Σ|w - current|. */
  maxTurnover: number;
  expectedReturns: Float64Array | undefined;
  /** On the mean with cash, net of costs. */
  minMean: number;
  /** Weights by column, or a return for each row. */
  benchmark: { weights: Float64Array } | { returns: Float64Array } | undefined;
  maxTrackingError: number;
  maxAssets: number;
  /** 0 if any size will do. */
  minPosition: number;
  maxNodes: number | undefined;
}

const FULLY_INVESTED: Range = { min: 1, max: 1 };
const NO_TERMS: readonly string[] = [];
const NO_ROWS: readonly Row[] = [];

/** Long only and fully invested, and nothing more. */
export function plainProblem(count: number, assets?: readonly string[]): Problem {
  return {
    count,
    assets,
    terms: NO_TERMS,
    periodsPerYear: undefined,
    low: 0,
    high: 1,
    budget: FULLY_INVESTED,
    rows: NO_ROWS,
    maxLeverage: Infinity,
    current: undefined,
    costs: undefined,
    horizon: 1,
    maxTurnover: Infinity,
    expectedReturns: undefined,
    minMean: -Infinity,
    benchmark: undefined,
    maxTrackingError: Infinity,
    maxAssets: Infinity,
    minPosition: 0,
    maxNodes: undefined,
  };
}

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

/** The problem with some assets held at the weight nearest 0 that their bounds allow. */
export function pinned(problem: Problem, columns: readonly number[]): Problem {
  const [low, high] = [problem.low, problem.high].map((side) =>
    new Float64Array(problem.count).map((_, i) => entryOf(side, i)),
  );
  for (const i of columns) low[i] = high[i] = Math.min(Math.max(0, low[i]), high[i]);
  return { ...problem, low, high };
}

/** Rounding can leave a mix of portfolios a last digit past a bound that each of them meets. In place. */
export function clampToBounds(weights: Float64Array, { count, low, high }: Problem): Float64Array {
  for (let at = 0; at < weights.length; at++) {
    weights[at] = Math.min(Math.max(weights[at], entryOf(low, at % count)), entryOf(high, at % count));
  }
  return weights;
}
