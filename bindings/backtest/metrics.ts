import { yearsSpanned } from "../data/calendar.ts";
import { checkOptions, invalidOption } from "../data/checks.ts";
import { expm1, log } from "../data/elementary.ts";
import { isConstant } from "../data/rates.ts";
import { type Table, toTable } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { ratioOf, yearlyOf } from "../portfolios/outcome.ts";
import type { Performance } from "../portfolios/types.ts";
import { excessOver, type RiskFree, resolveRiskFree } from "./risk-free.ts";
import { errorOfMean, type SamplingError } from "./sampling-error.ts";

/** Of simple returns, per period. Standard deviations divide by n - 1. */
export interface Metrics extends Performance {
  /** The root mean square of the shortfall below the risk-free rate, over all periods. */
  downsideDeviation: number;
  /** The mean excess return over `downsideDeviation`. */
  sortino: number;
  /** The deepest fall from a peak, from 0 to 1. The starting capital is a peak. */
  maxDrawdown: number;
  /** Compounded over all periods. */
  totalReturn: number;
  /** Means scale with the periods a year, and ratios and volatility with its root. `growth` is compounded, over the time that the dates span. */
  yearly?: Performance & { sortino: number; growth: number };
}

/** Sums are taken about the first value, so that constant returns have a deviation of exactly 0. */
export function meanAndDeviation(values: Float64Array): { mean: number; deviation: number } {
  const count = values.length;
  let offset = 0;
  for (let t = 0; t < count; t++) offset += values[t] - values[0];
  const mean = values[0] + offset / count;
  let squares = 0;
  for (let t = 0; t < count; t++) squares += (values[t] - mean) * (values[t] - mean);
  const variance = squares / (count - 1);
  return { mean, deviation: isConstant(mean, variance) ? 0 : Math.sqrt(variance) };
}

/** The rate a year at which the last `periods` rows compound to this logarithm, over the time that any dates span. */
export const yearlyGrowth = (
  logarithm: number,
  periods: number,
  periodsPerYear: number,
  dates?: readonly string[],
): number =>
  expm1(
    dates ? logarithm / yearsSpanned(dates, dates.length - periods) : (logarithm * periodsPerYear) / periods,
  );

/** @param dates - Of a table whose last rows these returns are. */
export function measure(
  returns: Float64Array,
  excess: Float64Array,
  periodsPerYear: number | undefined,
  dates?: readonly string[],
): Metrics {
  const own = meanAndDeviation(returns);
  const over = meanAndDeviation(excess);
  let shortfalls = 0;
  let wealth = 1;
  let belowPeak = 1;
  let lowest = 1;
  for (let t = 0; t < returns.length; t++) {
    if (excess[t] < 0) shortfalls += excess[t] * excess[t];
    // Capital that is lost stays lost, whatever follows.
    const factor = Math.max(0, 1 + returns[t]);
    wealth = factor === 0 ? 0 : wealth * factor;
    belowPeak = Math.min(1, belowPeak * factor);
    lowest = Math.min(lowest, belowPeak);
  }
  const downsideDeviation = Math.sqrt(shortfalls / returns.length);
  const result: Metrics = {
    mean: own.mean,
    volatility: own.deviation,
    sharpe: ratioOf(over.mean, over.deviation),
    downsideDeviation,
    sortino: ratioOf(over.mean, downsideDeviation),
    maxDrawdown: 1 - lowest,
    totalReturn: wealth - 1,
  };
  if (periodsPerYear === undefined) return result;
  result.yearly = {
    ...yearlyOf(result, periodsPerYear),
    sortino: result.sortino * Math.sqrt(periodsPerYear),
    growth: yearlyGrowth(log(wealth), returns.length, periodsPerYear, dates),
  };
  return result;
}

/**
 * The usual measures of one series of simple returns.
 * @param returns - At least two numbers, or a table of one asset, whose dates give `periodsPerYear`.
 * @param options.riskFree - Per period. Default 0.
 * @example metrics([-0.2, 0.1]).maxDrawdown; // 0.2
 */
export function metrics(
  returns: ArrayLike<number> | Table,
  options: { periodsPerYear?: number; riskFree?: RiskFree } = {},
): Metrics {
  checkOptions("metrics", options, ["periodsPerYear", "riskFree"]);
  const series = returns as ArrayLike<number>;
  const table = toTable(typeof series?.length === "number" ? asColumn(series) : (returns as Table));
  if (table.assets.length !== 1) throw invalidOption("the assets of returns", "a single one", table.assets);
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, table.dates);
  const excess = excessOver(table.values, resolveRiskFree(options.riskFree, table, periodsPerYear), 0);
  return measure(table.values, excess, periodsPerYear, table.dates);
}

function asColumn(series: ArrayLike<number>): Table {
  const values = new Float64Array(series.length);
  for (let t = 0; t < values.length; t++) {
    if (typeof series[t] !== "number") throw invalidOption(`row ${t} of returns`, "a number", series[t]);
    values[t] = series[t];
  }
  return { values, assets: ["#0"] };
}

/** The Sharpe ratio of one series less that of another over the same periods, per period. */
export interface SharpeGap extends SamplingError {
  sharpe: number;
}

/** By the delta method, the gap errs as the mean of each period's influence on it does. */
export function sharpeGap(excess: Float64Array, benchmarkExcess: Float64Array): SharpeGap {
  const influence = new Float64Array(excess.length);
  const addInfluence = (series: Float64Array, sign: number): number => {
    const { mean, deviation } = meanAndDeviation(series);
    const sharpe = ratioOf(mean, deviation);
    // A flat series, such as cash, has no sampling error.
    if (deviation === 0) return sharpe;
    for (let t = 0; t < series.length; t++) {
      const score = (series[t] - mean) / deviation;
      influence[t] += sign * (score - (sharpe / 2) * score * score);
    }
    return sharpe;
  };
  const sharpe = addInfluence(excess, 1) - addInfluence(benchmarkExcess, -1);
  const { mean } = meanAndDeviation(influence);
  for (let t = 0; t < influence.length; t++) influence[t] -= mean;
  return { sharpe, ...errorOfMean(influence) };
}
