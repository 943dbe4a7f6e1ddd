/** Risk measured against a benchmark. */
import { checkFinite, checkNonNegative, checkOptions, invalidOption } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { type Control, control, phrase } from "../../data/message.ts";
import { rowName, type Shape } from "../../data/table.ts";
import { type ByAsset, isByAsset, isList, resolveByAsset } from "../by-asset.ts";
import { type Definitions, lacks } from "../definition.ts";
import { checkNotPercentages } from "../percentages.ts";
import { benchmarkWeights, type Problem } from "../problem.ts";
import { type Bound, checkBounds, mapSides, resolveSides } from "./bounds.ts";

/** Weights by asset (others are 0), or a series with a return for each row of the data. */
export type Benchmark = ByAsset | { returns: ArrayLike<number> };

export interface TrackingOptions {
  /** Adds `trackingError` to the result: the standard deviation of the portfolio's return less the benchmark's. */
  benchmark?: Benchmark;
  /** The most that the tracking error may be, per period. */
  maxTrackingError?: number;
  /** The least and the most of each weight less the benchmark's (others are free). It needs a benchmark of weights. */
  activeBounds?: readonly [low: Bound, high: Bound];
}

/** An asset may be called "returns", but its weight is then a number. */
export const isSeries = (benchmark: Benchmark): benchmark is { returns: ArrayLike<number> } =>
  isByAsset((benchmark as { returns?: unknown })?.returns);

function resolveSeries(benchmark: { returns: ArrayLike<number> }, { rows, dates }: Shape): Float64Array {
  checkOptions("a benchmark series", benchmark, ["returns"]);
  const { returns } = benchmark;
  if (rows === 0) {
    const remedy = "pass the assets' returns, or give the benchmark as weights";
    throw new CrossfolioError("option", `a benchmark series cannot be set against moments: ${remedy}`);
  }
  if (!isList(returns) || returns.length !== rows)
    throw invalidOption("the benchmark's returns", `one number for each of the ${rows} rows`, returns);
  return Float64Array.from(returns, (value, row) =>
    Number.isFinite(value) ? value : checkFinite(`the benchmark's return at ${rowName(dates, row)}`, value),
  );
}

/** Whether an objective's variance is that of the distance from the benchmark. */
export const isActive = ({ kind, active }: { kind: string; active?: boolean }): boolean =>
  kind === "min-tracking-error" || active === true;

/** The weights that an active limit is measured from. */
export function activeBase(limit: string | Control, problem: Problem): Float64Array {
  const weights = benchmarkWeights(problem);
  if (weights) return weights;
  const fault = problem.benchmark ? ": a series of returns does not tell them" : "";
  throw new CrossfolioError("option", phrase`${limit} needs ${control("benchmark")}, as weights${fault}`);
}

export const TRACKING: Definitions<TrackingOptions> = {
  benchmark: {
    flag: { kind: "benchmark", help: "a CSV file with asset,weight, or with the benchmark's own history" },
    resolve(benchmark, problem, { shape }) {
      problem.benchmark = isSeries(benchmark)
        ? { returns: resolveSeries(benchmark, shape) }
        : { weights: resolveByAsset("benchmark", benchmark, problem) };
    },
    check(problem) {
      const { benchmark } = problem;
      if (benchmark && "weights" in benchmark)
        checkNotPercentages(control("benchmark"), benchmark.weights, problem);
    },
    mapAssets: (benchmark, { shares }) =>
      isSeries(benchmark) || !isByAsset(benchmark) ? benchmark : shares(benchmark),
  },

  maxTrackingError: {
    flag: { kind: "yearly-volatility", help: "the most yearly volatility against the benchmark" },
    resolve(most, problem, { terms }) {
      if (terms.benchmark === undefined) throw lacks("maxTrackingError", control("benchmark"));
      problem.maxTrackingError = most === Infinity ? most : checkNonNegative("maxTrackingError", most);
    },
  },

  activeBounds: {
    flag: {
      kind: "sides",
      help: "limits on each weight less the benchmark's: such as -2%,2%, or a CSV file with asset,min,max",
    },
    resolve(sides, problem) {
      problem.activeBounds = resolveSides("activeBounds", sides, problem);
    },
    check(problem) {
      activeBase(control("activeBounds"), problem);
      checkBounds(problem);
    },
    mapAssets: mapSides,
  },
};
