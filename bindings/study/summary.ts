/** From the outcomes of a study's jobs to the statistics of the paper's Table 2. */

import type { NetworkSpec } from "../data/networks.ts";
import { pauser } from "../pool/pause.ts";
import { hasGivenForecasts } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";
import { isTrained, type Job, type Outcome, type Study } from "./jobs.ts";
import { overfittingOf, select } from "./overfitting.ts";
import { metricsOf } from "./score.ts";
import type { Split } from "./splits.ts";
import { type Figure, fitLine, meanOf, medianOf, TIE } from "./statistics.ts";
import type { Line, Overfitting, Point, StrategyResult, StudyMetrics, Summary } from "./types.ts";

/** Leaving a diverged run out would flatter its strategy. */
const DIVERGED_SHARPE = -1;

/** One strategy on one portfolio. Each list has one entry a split. */
interface Trial {
  points: Point[];
  /** Out of sample; `null` where the run diverged. */
  metrics: (StudyMetrics | null)[];
  slope: Figure;
}

function lineThrough(points: readonly Point[]): Line | null {
  const sound = points.filter(({ diverged }) => !diverged);
  return fitLine(
    sound.map(({ inSample }) => inSample),
    sound.map(({ outOfSample }) => outOfSample),
  );
}

function toTrial(
  portfolio: number,
  tallies: readonly Outcome[1][],
  splits: readonly Split[],
  perYear: number,
): Trial {
  const metrics = tallies.map((blocks, split) => blocks && metricsOf(blocks, splits[split].test, perYear));
  const points = tallies.map((blocks, split) => ({
    portfolio,
    split,
    inSample: blocks ? metricsOf(blocks, splits[split].training, perYear).sharpe : DIVERGED_SHARPE,
    outOfSample: blocks ? (metrics[split]?.sharpe ?? null) : DIVERGED_SHARPE,
    diverged: !blocks,
  }));
  return { points, metrics, slope: lineThrough(points)?.slope ?? null };
}

const gapsBetween = (own: readonly Figure[], benchmark: readonly Figure[]): Figure[] =>
  own.map((figure, i) => (figure === null || benchmark[i] === null ? null : figure - benchmark[i]));

/** A tie is no win, and nor is a missing figure. */
const winRateOf = (gaps: readonly Figure[]): Figure => meanOf(gaps.map((gap) => +((gap ?? 0) > TIE)));

function joined<Item>(trials: readonly Trial[], part: (trial: Trial) => readonly Item[]): Item[] {
  const items: Item[] = [];
  for (const trial of trials) for (const item of part(trial)) items.push(item);
  return items;
}

const pointsOf = (trials: readonly Trial[]): Point[] => joined(trials, ({ points }) => points);
const slopesOf = (trials: readonly Trial[]): Figure[] => trials.map(({ slope }) => slope);
const scoresOf = (points: readonly Point[]): Figure[] => points.map(({ outOfSample }) => outOfSample);

function summarise(trials: readonly Trial[], benchmark: readonly Trial[]): Summary {
  const points = pointsOf(trials);
  const scores = scoresOf(points);
  const gaps = gapsBetween(scores, scoresOf(pointsOf(benchmark)));
  const slopes = slopesOf(trials);
  const sound = joined(trials, ({ metrics }) => metrics).filter((metrics) => metrics !== null);
  const meanMetric = (name: keyof StudyMetrics): Figure => meanOf(sound.map((metrics) => metrics[name]));
  const metrics = {
    mean: meanMetric("mean"),
    volatility: meanMetric("volatility"),
    sharpe: meanOf(scores),
    downsideDeviation: meanMetric("downsideDeviation"),
    sortino: meanMetric("sortino"),
    certaintyEquivalent: meanMetric("certaintyEquivalent"),
    distanceFromEqual: meanMetric("distanceFromEqual"),
    turnover: sound.some(({ turnover }) => turnover === null) ? null : meanMetric("turnover"),
  };
  return {
    runs: points.length,
    diverged: points.length - sound.length,
    inSampleSharpe: meanOf(points.map(({ inSample }) => inSample)),
    outOfSampleSharpe: metrics.sharpe,
    outOfSampleVolatility: metrics.volatility,
    turnover: metrics.turnover,
    medianOutOfSampleSharpe: medianOf(scores),
    sharpeGap: meanOf(gaps),
    winRate: winRateOf(gaps),
    meanSlope: meanOf(slopes),
    medianSlope: medianOf(slopes),
    slopeWinRate: winRateOf(gapsBetween(slopes, slopesOf(benchmark))),
    line: lineThrough(points),
    metrics,
  };
}

/** Pools the splits of all portfolios. A missing Sharpe ratio ranks as 0. */
function overfittingAmong(results: readonly StrategyResult[]): Overfitting {
  if (results.length < 2) return overfittingOf([]);
  const inSample = new Float64Array(results.length);
  const outOfSample = new Float64Array(results.length);
  const selections = results[0].points.map((_, run) => {
    results.forEach(({ points }, strategy) => {
      inSample[strategy] = points[run].inSample ?? 0;
      outOfSample[strategy] = points[run].outOfSample ?? 0;
    });
    return select(inSample, outOfSample);
  });
  return overfittingOf(selections);
}

export async function summariseStudy(
  { strategies, portfolios }: Study,
  splits: readonly Split[],
  talliesOf: (job: Job) => Outcome[1],
  periodsPerYear: number,
  signal: AbortSignal | undefined,
): Promise<Overfitting & { results: StrategyResult[] }> {
  const pause = pauser(signal);
  const sizes = [...new Set(portfolios.map(({ assets }) => assets.length))];
  const ofSize = (trials: readonly Trial[], size: number): Trial[] =>
    trials.filter((_, portfolio) => portfolios[portfolio].assets.length === size);

  const results: StrategyResult[] = [];
  const benchmark: Trial[] = [];
  for (const [index, strategy] of strategies.entries()) {
    const trials = index === 0 ? benchmark : [];
    for (const portfolio of portfolios.keys()) {
      const tallies = isTrained(strategy)
        ? splits.map((_, split) => talliesOf([portfolio, index, split]))
        : new Array(splits.length).fill(talliesOf([portfolio, index, 0]));
      trials.push(toTrial(portfolio, tallies, splits, periodsPerYear));
      await pause();
    }
    results.push({
      strategy: strategy.name,
      leaking: (strategy as NetworkSpec).stopOn === "test",
      ...(hasGivenForecasts(strategy as AnySpec) && { hasGivenForecasts: true }),
      ...summarise(trials, benchmark),
      bySize: sizes.map((size) => ({ size, ...summarise(ofSize(trials, size), ofSize(benchmark, size)) })),
      points: pointsOf(trials),
      slopes: slopesOf(trials),
    });
  }
  return { results, ...overfittingAmong(results) };
}
