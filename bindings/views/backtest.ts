/** The view of backtests over the same periods, beside 1/N. */
import type { RebalanceSpec } from "../account/strategy.ts";
import { relativePerformance } from "../backtest/benchmarks.ts";
import type { BacktestOptions } from "../backtest/types.ts";
import { counted } from "../csv/wording.ts";
import { listNames, type Warning } from "../data/errors.ts";
import { partsOf, phrase, worded } from "../data/message.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { ComparedBacktest } from "../study/setting.ts";
import { FEWEST_TO_JUDGE, findingsOf, isPlainEqual, TOO_FEW } from "../study/verdict.ts";
import {
  attributionSection,
  costsSection,
  type Entry,
  forecastSection,
  missCount,
  missesSection,
  moneySection,
  taxSection,
} from "./backtest-details.ts";
import { datasetTable, proofNote } from "./datasets.ts";
import { describeEligibility } from "./eligibility.ts";
import { fixed, percent, signed } from "./format.ts";
import { describeTax } from "./policy.ts";
import { describeGrid, describeOptions, describeStrategies, sentence, spanOf } from "./settings.ts";
import { EQUAL, gridOf, mergeWarnings, type Optional, present, type Section, type View } from "./view.ts";
import { warningsByStrategy } from "./warnings.ts";

export interface BacktestOutcome {
  /** Strategies on the same periods. The first one's benchmark is shown as 1/N. */
  results: readonly ComparedBacktest[];
  /** The names of the target's assets. Default: those of the weights, if these were kept. */
  assets?: readonly string[];
  /** What they shared of the options of `backtest` or `compare`. Without them, nothing is said of costs or rebalancing. */
  options?: Partial<BacktestOptions> & { grid?: object };
  /** The strategies as they were given, so that their limits and estimators can be listed. */
  strategies?: readonly { kind: string; name?: string }[];
  /** Names for the dataset weights of `transfer`, the target's first. Default: they are numbered. */
  datasets?: readonly string[];
  /** Beside the backtests' own, such as those of reading the files. */
  warnings?: readonly Warning[];
}

/** More curves than this cannot be told apart. */
const MOST_CHARTED = 8;

const BENCHMARK = "benchmark";

/** Those whose growth and holdings are drawn: the strategies with the highest Sharpe ratios. */
export const chartedOf = (results: readonly ComparedBacktest[]): ComparedBacktest[] =>
  results
    .filter((result) => !isPlainEqual(result))
    .sort((a, b) => b.metrics.sharpe - a.metrics.sharpe)
    .slice(0, MOST_CHARTED);

/** The strategies in the order given, each under a name of its own, then the benchmark if there is one, and 1/N. */
export function entriesOf({ results }: BacktestOutcome): Entry[] {
  const uses = new Map<string, number>();
  const rivals = results
    .filter((result) => !isPlainEqual(result))
    .map((result) => {
      const use = (uses.get(result.strategy) ?? 0) + 1;
      uses.set(result.strategy, use);
      return { name: use > 1 ? `${result.strategy} (${use})` : result.strategy, track: result, result };
    });
  const own = results[0].tracking?.benchmark;
  return [
    ...rivals,
    ...(own ? [{ name: BENCHMARK, track: own }] : []),
    { name: EQUAL, track: results[0].benchmark },
  ];
}

const canJudge = ({ results }: BacktestOutcome): boolean => results[0].returns.length >= FEWEST_TO_JUDGE;

function rankingSection(outcome: BacktestOutcome, entries: readonly Entry[]): Section {
  const [first] = outcome.results;
  const isYearly = entries.every(({ track }) => track.metrics.yearly);
  const hasMisses = outcome.results.some(({ missed }) => missed.length > 0);
  return {
    title: "Out of sample",
    grid: gridOf(entries, {
      Strategy: ({ name }) => name,
      SSR: ({ track }) => fixed(track.metrics.sharpe, 4),
      "Gap to 1/N": ({ result }) => (result ? signed(result.gap.sharpe, 4) : ""),
      "Std. error": canJudge(outcome) && (({ result }) => (result ? fixed(result.gap.standardError, 4) : "")),
      "95% margin": canJudge(outcome) && (({ result }) => (result ? fixed(result.gap.margin, 4) : "")),
      "Yearly growth": isYearly && (({ track }) => percent(track.metrics.yearly?.growth)),
      Drawdown: ({ track }) => percent(track.metrics.maxDrawdown),
      Turnover: ({ track }) => percent(track.turnover),
      Missed: hasMisses && (({ result }) => (result ? String(missCount(result.missed)) : "")),
    }),
    notes: [
      "Ranked by SSR, the Sharpe ratio out of sample. It, its gap and the turnover are per period.",
      hasMisses && "Missed counts the decisions at which a limit gave way.",
      outcome.results.some(({ benchmark }) => benchmark.metrics.sharpe !== first.benchmark.metrics.sharpe) &&
        `Each gap is to a 1/N with the same assets and rebalancing. The one shown goes with ${first.strategy}.`,
    ],
  };
}

function returnsSection(_: BacktestOutcome, entries: readonly Entry[]): Section {
  const isYearly = entries.every(({ track }) => track.metrics.yearly);
  const rate = ({ track: { metrics } }: Entry, key: "mean" | "volatility"): string =>
    isYearly ? percent(metrics.yearly?.[key]) : percent(metrics[key], 4);
  const label = (measure: string): string => `${measure}, ${isYearly ? "yearly" : "per period"}`;
  return {
    title: "Return and risk",
    grid: gridOf(entries, {
      Strategy: ({ name }) => name,
      "Total return": ({ track }) => percent(track.metrics.totalReturn),
      [label("Mean")]: (entry) => rate(entry, "mean"),
      [label("Volatility")]: (entry) => rate(entry, "volatility"),
      "Yearly Sharpe": isYearly && (({ track }) => fixed(track.metrics.yearly?.sharpe, 2)),
    }),
  };
}

function trackingSection(
  { results, options }: BacktestOutcome,
  entries: readonly Entry[],
): Optional<Section> {
  const [{ tracking, dates }] = results;
  if (!tracking) return undefined;
  const year = checkPeriodsPerYear(options?.periodsPerYear, dates);
  const rows = entries
    .filter(({ track }) => track !== tracking.benchmark)
    .map(({ name, track }) => {
      const figures = relativePerformance(track.returns, tracking.benchmark.returns, year);
      return { name, ...(figures.yearly ?? figures) };
    });
  const digits = year ? 2 : 4;
  return {
    title: "Against the benchmark",
    grid: gridOf(rows, {
      Strategy: ({ name }) => name,
      "Active return": ({ activeReturn }) => percent(activeReturn, digits),
      "Tracking error": ({ trackingError }) => percent(trackingError, digits),
      "Information ratio": ({ informationRatio }) => fixed(informationRatio, digits),
    }),
    notes: [
      `The mean of the return less the benchmark's, its standard deviation, and their ratio, all ${year ? "yearly" : "per period"}.`,
    ],
  };
}

const datasetSections = ({ datasets }: BacktestOutcome, entries: readonly Entry[]): Optional<Section>[] =>
  entries
    .filter(({ result }) => result?.meanDatasetWeights)
    .slice(0, MOST_CHARTED)
    .map(
      ({ name, result }) =>
        result?.meanDatasetWeights && {
          title: `Mean dataset weights of ${name}`,
          ...datasetTable(`Mean weight in ${name}`, result.meanDatasetWeights, datasets),
          notes: [proofNote(result.optimalityGap ?? Infinity, "those of each rebalance")],
        },
    );

const yearOf = ({ results, options }: BacktestOutcome): number | undefined =>
  checkPeriodsPerYear(options?.periodsPerYear, results[0].dates);

/** Of a few strategies at most: those with the highest Sharpe ratios. */
const MOST_ATTRIBUTED = 3;

const attributionSections = (outcome: BacktestOutcome, entries: readonly Entry[]): Optional<Section>[] =>
  entries
    .filter(({ result }) => result)
    .slice(0, MOST_ATTRIBUTED)
    .map((entry) =>
      attributionSection(entry, outcome.assets ?? entry.result?.weights?.assets, yearOf(outcome)),
    );

/** Each gets the entries in ranked order. */
const SECTIONS: ((
  outcome: BacktestOutcome,
  entries: readonly Entry[],
) => Optional<Section> | Optional<Section>[])[] = [
  rankingSection,
  returnsSection,
  trackingSection,
  attributionSections,
  ...[costsSection, moneySection, forecastSection, missesSection].map(
    (section) => (outcome: BacktestOutcome, entries: readonly Entry[]) => section(entries, yearOf(outcome)),
  ),
  (_, entries) =>
    entries
      .filter(({ result }) => result?.taxes)
      .slice(0, MOST_ATTRIBUTED)
      .map(taxSection),
  datasetSections,
];

function judgeGaps(entries: readonly Entry[]): Optional<string> {
  const clear = entries.map(({ name, result }) => {
    const isClear = result && Math.abs(result.gap.sharpe) > result.gap.margin;
    const doubt = result?.hasGivenForecasts ? ", on forecasts not tested for look-ahead" : "";
    return isClear && `${name} (${result.gap.sharpe > 0 ? `above${doubt}` : "below"})`;
  });
  const sides = listNames(present(clear));
  const caveat =
    entries.length > 2 ? " Each is tested alone, and among many tries chance gives some such gaps." : "";
  if (sides) return `Apart from 1/N in Sharpe ratio at 95% confidence in these periods: ${sides}.${caveat}`;
  return entries.length > 1 && "No gap to 1/N exceeds its 95% margin, so chance could explain them all.";
}

function judgeLead({ options }: BacktestOutcome, entries: readonly Entry[]): string[] {
  const tried = present(entries.map(({ name, result }) => result && { ...result, strategy: name }));
  return tried.length > 0 ? findingsOf(tried, options && (options.cost ?? 0)).findings : [];
}

/** A warning that does not concern all the strategies says which it does. */
const warningsOf = (results: readonly ComparedBacktest[]): Warning[] =>
  warningsByStrategy(results).map(({ warning, subject, isOfAll }) =>
    isOfAll ? warning : { code: warning.code, ...worded(phrase`${subject}: ${partsOf(warning)}`) },
  );

/** Such as "no costs", if the options are known. */
export const describeCost = (outcome: BacktestOutcome): string | undefined =>
  outcome.options && describeOptions({ cost: outcome.options.cost ?? 0 }, yearOf(outcome));

/** Under a grid, a default may not be what any setting had, so only options that were given are named. */
function describeRebalancing(
  { name, tax, weighsTax, identical: _, ...options }: RebalanceSpec,
  year: number | undefined,
): Optional<string> {
  const phrases = present([
    describeOptions(options, year),
    tax && describeTax(tax),
    weighsTax === false && "orders that take no account of it",
  ]);
  return phrases.length && `For ${name ?? options.kind}: ${phrases.join(", ")}.`;
}

function settingsOf({
  results: [{ returns, dates, census }],
  options,
  strategies = [],
}: BacktestOutcome): string[] {
  const year = checkPeriodsPerYear(options?.periodsPerYear, dates);
  const { rebalanceEvery = 1, window = Infinity, cost = 0, grid = {}, ...others } = options ?? {};
  const shared = Object.entries({ rebalanceEvery, window, cost, ...others }).filter(
    ([option]) => !(option in grid),
  );
  return present([
    `${counted(returns.length, "period")} out of sample${spanOf(dates)}.`,
    options && sentence(describeOptions(Object.fromEntries(shared), year)),
    describeGrid(grid),
    describeEligibility(census),
    ...describeStrategies(
      strategies.filter(({ kind }) => kind !== "rebalance"),
      { window },
      year,
    ),
    ...strategies
      .filter(({ kind }) => kind === "rebalance")
      .map((spec) => describeRebalancing(spec as RebalanceSpec, year)),
  ]);
}

export function backtestView(outcome: BacktestOutcome): View {
  const ranked = entriesOf(outcome).sort((a, b) => b.track.metrics.sharpe - a.track.metrics.sharpe);
  const tried = ranked.filter(({ track }) => track !== outcome.results[0].tracking?.benchmark);
  return {
    title: "Backtest against 1/N",
    settings: settingsOf(outcome),
    headline: {},
    sections: present(SECTIONS.flatMap((section) => section(outcome, ranked))),
    verdict: canJudge(outcome)
      ? present(judgeLead(outcome, entriesOf(outcome)).toSpliced(1, 0, judgeGaps(tried) || ""))
      : [TOO_FEW],
    warnings: mergeWarnings(outcome.warnings, warningsOf(outcome.results)),
  };
}
