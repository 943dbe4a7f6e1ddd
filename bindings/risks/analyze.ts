import { CrossfolioError } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { loadModel } from "../portfolios/load.ts";
import { addTermFigures, ratioOf, toPortfolio } from "../portfolios/outcome.ts";
import type { Portfolio, PortfolioOptions, ReturnsOrModel } from "../portfolios/types.ts";
import { type ByAsset, checkLimit, resolveByAsset } from "../problem/by-asset.ts";
import { checkNotPercentages } from "../problem/percentages.ts";
import { benchmarkWeights, type Row } from "../problem/problem.ts";
import { checkLevel, isDrawdown, RISK_NAMES, type RiskName } from "../problem/risk.ts";
import { withSeriesColumn } from "../problem/series.ts";
import type { Exposure, Group } from "../problem/terms.ts";
import { core } from "../wasm/core.ts";
import { measureRisks } from "../wasm/risks.ts";

const SHARED = [
  "riskFree",
  "estimator",
  "probabilities",
  "assumeValid",
  "periodsPerYear",
  "groups",
  "exposures",
  "benchmark",
  "expectedReturns",
] as const;

/**
 * Groups and exposures need no `min` or `max` here. Those that they have come back beside their levels, and an
 * `active` one with the benchmark's level added, so that the two compare.
 */
export interface AnalyzeOptions extends Pick<PortfolioOptions, (typeof SHARED)[number]> {
  /** Of the value at risk, CVaR, CDaR and EVaR. Default 0.95. */
  level?: number;
}

type Limits = Pick<Group, "min" | "max"> & { name: string };

/** The totals of some assets. */
interface Part {
  weight: number;
  riskContribution: number;
  /** With `benchmark`. */
  activeRiskContribution?: number;
}

/** The risks, as `Risk` defines them, and `valueAtRisk` are there only for returns, and drawdowns only without `probabilities`. Figures are per period. */
export interface Analysis extends Portfolio, Partial<Record<RiskName, number>> {
  /** Each asset's share of the variance, wᵢ(Σw)ᵢ / wᵀΣw. They sum to 1, or are all 0 where there is no variance. */
  riskContributions: Float64Array;
  /** With a `benchmark` of weights: the weights less those. */
  activeWeights?: Float64Array;
  /**
   * With `benchmark`: each asset's share of the variance against it, as above for the active weights. Against a series,
   * it is that of the asset's returns less the series, and what the shares lack of 1 is that of cash.
   */
  activeRiskContributions?: Float64Array;
  /** (Σ|w|)² / Σw²: as many equal holdings would be as concentrated. */
  effectiveHoldings: number;
  /** The least loss in the tail that `cvar` averages. */
  valueAtRisk?: number;
  level?: number;
  groups?: (Limits & Part)[];
  /** With `groups`: the assets that are in none. */
  ungrouped?: Part;
  exposures?: (Limits & { level: number })[];
  /** With `benchmark`: the covariance with it, over its variance. */
  beta?: number;
  /** With `benchmark`: the mean over its mean, for each unit of tracking error. */
  informationRatio?: number;
  yearly?: Portfolio["yearly"] & { informationRatio?: number };
}

/** Over the entries of `x`. A benchmark series may make `y` longer. */
const dot = (x: Float64Array, y: Float64Array): number =>
  x.reduce((total, value, i) => total + value * y[i], 0);
const sum = (x: Float64Array): number => x.reduce((total, value) => total + value, 0);

/** No term says how leveraged the weights may be, so only a sum past twice this budget is taken for percentages. */
const ANY_BOOK = { low: -Infinity, high: Infinity, budget: { min: 0, max: 20 } };

/** A limit that the weights break is a finding here, and no error. */
const unlimited = <Given extends Group | Exposure>(list: readonly Given[] | undefined): typeof list =>
  Array.isArray(list) ? list.map((given) => ({ ...given, min: -Infinity, max: undefined })) : list;

/**
 * Judges any weights: their mean and volatility, where their risk comes from, their tail, and how they follow a
 * benchmark. What they leave over is cash, and earns `riskFree`.
 * @param weights - By asset. A record's missing assets are 0.
 * @param input - Simple returns per period, their moments, or a factor model. Not modified.
 * @throws CrossfolioError for bad data, or weights of assets that it lacks.
 * @example analyze([0.5, 0.5], { mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }).riskContributions; // [0.8, 0.2]
 */
export function analyze(weights: ByAsset, input: ReturnsOrModel, options: AnalyzeOptions = {}): Analysis {
  const free = options && {
    ...options,
    groups: unlimited(options.groups),
    exposures: unlimited(options.exposures),
  };
  const setting = checkSetting("analyze", input, free, [...SHARED, "level"]);
  const { problem, shape, riskFree, periodsPerYear } = setting;
  const level = checkLevel(options.level);
  if (options.level !== undefined && shape.rows === 0)
    throw new CrossfolioError("option", "level needs returns: a mean and a covariance have no tail");
  const own = resolveByAsset("weights", weights, problem);
  checkNotPercentages("the portfolio", own, { ...problem, ...ANY_BOOK });
  const { count, benchmark } = withSeriesColumn(problem);
  const held = new Float64Array(count);
  held.set(own);
  const kinds = RISK_NAMES.filter((kind) => !(setting.estimator.probabilities && isDrawdown(kind)));

  return core.run((job) => {
    const model = loadModel(job, input, setting, false);
    const assess = (x: Float64Array): { mean: number; variance: number } => {
      const { mean, variance } = model.assess(x);
      const forecast = problem.expectedReturns && !x[problem.count] ? dot(problem.expectedReturns, x) : mean;
      return { mean: forecast + (1 - sum(x)) * riskFree, variance };
    };
    const { mean, variance } = assess(held);
    const covariances = model.multiply(held);
    const riskContributions = own.map(
      (weight, i) => weight && variance && (weight * covariances[i]) / variance,
    );
    const analysis: Analysis = {
      ...toPortfolio(own, mean, variance, setting, []),
      riskContributions: listed(riskContributions),
      effectiveHoldings: ratioOf(sum(own.map(Math.abs)) ** 2, dot(own, own)),
      ...(shape.rows > 0 && { level, ...measureRisks(job, model, held, riskFree, level, kinds) }),
    };

    const active =
      benchmark && "weights" in benchmark
        ? held.map((weight, i) => weight - benchmark.weights[i])
        : undefined;
    const trackingVariance = active ? model.assess(active).variance : 0;
    if (active) {
      const moves = model.multiply(active);
      const ofSeries = count > own.length ? moves[own.length] : 0;
      const shares = own.map(
        (_, i) => active[i] && trackingVariance && (active[i] * (moves[i] - ofSeries)) / trackingVariance,
      );
      analysis.activeRiskContributions = listed(shares);
      if (count === own.length) analysis.activeWeights = listed(active);
    }

    const levels = <Figures>(
      kind: Row["kind"],
      figures: (row: Float64Array) => Figures,
    ): (Limits & Figures)[] =>
      problem.rows
        .filter((row) => row.kind === kind)
        .map(({ name, coefficients, isActive }, at) => {
          const given: Pick<Limits, "min" | "max"> = options[`${kind}s`]?.[at] ?? {};
          const offset = isActive ? dot(coefficients, benchmarkWeights(problem) as Float64Array) : 0;
          const moved = (side: "min" | "max"): number | undefined =>
            given[side] === undefined
              ? undefined
              : checkLimit(`the ${side} of ${name}`, given[side]) + offset;
          return { name, ...figures(coefficients), min: moved("min"), max: moved("max") };
        });
    const partOf = (members: Float64Array): Part => ({
      weight: dot(members, own),
      riskContribution: dot(members, riskContributions),
      ...(analysis.activeRiskContributions && {
        activeRiskContribution: dot(members, analysis.activeRiskContributions),
      }),
    });
    if (options.groups) {
      const groups = problem.rows.filter(({ kind }) => kind === "group");
      analysis.groups = levels("group", partOf);
      analysis.ungrouped = partOf(
        own.map((_, i) => Number(groups.every(({ coefficients }) => !coefficients[i]))),
      );
    }
    if (options.exposures) analysis.exposures = levels("exposure", (row) => ({ level: dot(row, own) }));

    if (!benchmark || !("weights" in benchmark)) return analysis;
    const followed = assess(benchmark.weights);
    addTermFigures(analysis, problem, { trackingVariance, optimalityGap: 0 });
    analysis.beta = dot(benchmark.weights, covariances) / followed.variance;
    analysis.informationRatio = ratioOf(mean - followed.mean, Math.sqrt(trackingVariance));
    if (analysis.yearly && periodsPerYear)
      analysis.yearly.informationRatio = analysis.informationRatio * Math.sqrt(periodsPerYear);
    return analysis;
  }, setting.checked);
}
