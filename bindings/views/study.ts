/** The view of a study. */
import { counted } from "../csv/wording.ts";
import type { Warning } from "../data/errors.ts";
import type { StrategyResult, StudyResult } from "../study/types.ts";
import { describeEligibility } from "./eligibility.ts";
import { fixed, percent, signed } from "./format.ts";
import { describeOptions, describeStrategies, sentence } from "./settings.ts";
import { EQUAL, gridOf, mergeWarnings, type Optional, present, type Section, type View } from "./view.ts";

export interface StudyOutcome {
  study: StudyResult;
  /** Options of the study that its result does not show, such as `window` and `seed`. */
  options?: object;
  /** The strategies as they were given, so that their limits and estimators can be listed. */
  strategies?: readonly { kind: string; name?: string }[];
  /** Beside the study's own, such as those of reading the files. */
  warnings?: readonly Warning[];
}

/** A loss of yearly Sharpe ratio, from in sample to out of sample, that is worth a word. */
const TELLING_LOSS = 0.1;
/** The share of runs that counts as most. Runs are not independent, so this is no test of significance. */
const MOST = 2 / 3;

export const labelOf = ({ strategy, leaking }: StrategyResult): string =>
  `${strategy === "equal" ? EQUAL : strategy}${leaking ? " (leaking)" : ""}`;

/** How a strategy stands to 1/N, in a word or two. */
export function standingOf(result: StrategyResult, equal: StrategyResult): keyof typeof STANDINGS | "" {
  const { inSampleSharpe, outOfSampleSharpe, sharpeGap, winRate } = result;
  if (result === equal) return "";
  if (inSampleSharpe === null || outOfSampleSharpe === null || sharpeGap === null || winRate === null)
    return "not comparable";
  const loss = inSampleSharpe - outOfSampleSharpe;
  const isAhead = sharpeGap > 0 && winRate >= MOST;
  if (!isAhead && loss >= TELLING_LOSS && sharpeGap + loss > 0) return "overfitted";
  if (isAhead) return result.leaking || result.hasGivenForecasts ? "unproved" : "mostly ahead";
  return sharpeGap < 0 && winRate <= 1 - MOST ? "mostly behind" : "no clear lead";
}

/** Each standing, as the opening of a list of strategies. */
const STANDINGS = {
  overfitted: "Overfitted, with a lead in sample that did not last",
  "mostly ahead": "Mostly ahead of 1/N",
  unproved: "Ahead of 1/N, but perhaps by hindsight",
  "no clear lead": "With no clear lead over 1/N",
  "mostly behind": "Mostly behind 1/N",
  "not comparable": "Not comparable with 1/N",
};

const summarize = ({ results }: StudyResult): string =>
  present(
    Object.entries(STANDINGS).map(([standing, opening]) => {
      const names = results.filter((result) => standingOf(result, results[0]) === standing).map(labelOf);
      return names.length && `${opening}: ${names.join(", ")}.`;
    }),
  ).join(" ");

const sharpeSection = ({ results }: StudyResult): Section => ({
  title: "Sharpe ratios",
  grid: gridOf(results, {
    "Sharpe ratio": labelOf,
    Verdict: (result) => standingOf(result, results[0]),
    "In sample": ({ inSampleSharpe }) => fixed(inSampleSharpe, 3),
    "Out of sample": ({ outOfSampleSharpe }) => fixed(outOfSampleSharpe, 3),
    "Gap to 1/N": ({ sharpeGap }, row) => (row === 0 ? "" : signed(sharpeGap, 3)),
    "Beat 1/N": ({ winRate }, row) => (row === 0 ? "" : percent(winRate, 0)),
    Diverged: ({ diverged }) => String(diverged),
  }),
  notes: [
    "Only networks and fit functions learn from the training blocks. For other strategies each block is as often " +
      "in sample as out, so the two means are equal: that is no evidence against overfitting.",
    "The verdict is on Sharpe ratios, not returns. Mostly means in at least two runs of three. A strategy is overfitted if it led 1/N in sample, lost " +
      `${TELLING_LOSS} or more out of sample, and is not mostly ahead there.`,
  ],
});

const metricsSection = ({ results }: StudyResult): Section => ({
  title: "Return and risk",
  grid: gridOf(results, {
    "Out of sample": labelOf,
    Mean: ({ metrics }) => percent(metrics.mean),
    Volatility: ({ metrics }) => percent(metrics.volatility),
    Downside: ({ metrics }) => percent(metrics.downsideDeviation),
    Sortino: ({ metrics }) => fixed(metrics.sortino, 3),
    "Certainty equivalent": ({ metrics }) => percent(metrics.certaintyEquivalent),
    "Distance from 1/N": ({ metrics }) => fixed(metrics.distanceFromEqual, 3),
    Turnover: ({ turnover }) => percent(turnover, 0),
  }),
});

const slopesSection = ({ results }: StudyResult): Section => ({
  title: "Slopes",
  grid: gridOf(results, {
    Strategy: labelOf,
    "Mean slope": ({ meanSlope }) => fixed(meanSlope, 2),
    "Median slope": ({ medianSlope }) => fixed(medianSlope, 2),
  }),
  notes: [
    "A slope is that of a portfolio's Sharpe ratio out of sample on its ratio in sample. Even 1/N's is near -1, " +
      "as the good years in one half are missing from the other.",
  ],
});

function sizesSection({ results }: StudyResult): Optional<Section> {
  const columns = results[0].bySize.map(({ size }, at) => [
    `${size} assets`,
    ({ bySize }: StrategyResult, row: number) =>
      fixed(bySize[at].outOfSampleSharpe, 3) + (row === 0 ? "" : ` (${percent(bySize[at].winRate, 0)})`),
  ]);
  return (
    columns.length > 1 && {
      title: "By size of portfolio",
      grid: gridOf(results, { "Out-of-sample Sharpe (beat 1/N)": labelOf, ...Object.fromEntries(columns) }),
    }
  );
}

const SECTIONS: ((study: StudyResult) => Optional<Section>)[] = [
  sharpeSection,
  metricsSection,
  slopesSection,
  sizesSection,
];

function describeDesign({ portfolios, splits, blocks, assetsUsed, assetsLeftOut }: StudyResult): string {
  const leftOut = assetsLeftOut.length > 0 ? ` (${assetsLeftOut.length} more left out)` : "";
  return (
    `${counted(portfolios.length, "portfolio")} drawn from ${assetsUsed} assets${leftOut}, each in ${splits.length} ` +
    `splits of ${blocks[0].from} to ${blocks.at(-1)?.to}. Figures are yearly means over these runs.`
  );
}

export function studyView({ study, options = {}, strategies = [], warnings }: StudyOutcome): View {
  return {
    title: "Study: which strategies beat 1/N?",
    settings: present([
      describeDesign(study),
      study.census && describeEligibility(study.census),
      sentence(describeOptions({ ...options, cost: study.cost }, study.periodsPerYear)),
      ...describeStrategies(strategies, options, study.periodsPerYear),
    ]),
    headline: {
      "Probability of overfitting": percent(study.pbo, 0),
      Portfolios: String(study.portfolios.length),
      "Splits of each": String(study.splits.length),
      "Assets drawn from": String(study.assetsUsed),
    },
    sections: present(SECTIONS.map((section) => section(study))),
    verdict: present([summarize(study), ...study.conclusions]),
    warnings: mergeWarnings(warnings, study.warnings),
  };
}
