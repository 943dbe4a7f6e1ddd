/** The view of weights that somebody holds already. */
import { counted } from "../csv/wording.ts";
import type { Warning } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { FactorModel } from "../portfolios/types.ts";
import { RISK_NAMES } from "../problem/risk.ts";
import type { Analysis, AnalyzeOptions } from "../risks/analyze.ts";
import { factorsSection } from "./factors.ts";
import { fixed, givenPercent, percent } from "./format.ts";
import { exposureFormat } from "./mandate.ts";
import { figuresSection, MEASURES, unitOf } from "./portfolio.ts";
import { explainRisk, riskLabel, showRisk } from "./risk.ts";
import { describeOptions, sentence, spanOf } from "./settings.ts";
import {
  type Columns,
  gridOf,
  mergeWarnings,
  type Optional,
  present,
  type Section,
  type View,
} from "./view.ts";

export interface AnalysisOutcome {
  /** In the order of the weights. */
  assets: readonly string[];
  analysis: Analysis;
  /** The rows that were analysed. */
  returns?: Table;
  /** What `analyze` was given. */
  options?: AnalyzeOptions;
  /** To split the variance by. With names, it may leave out assets that have no weight. */
  model?: FactorModel;
  /** Beside the analysis's own, such as those of reading its files. */
  warnings?: readonly Warning[];
}

function holdingsSection({ assets, analysis }: AnalysisOutcome): Section {
  const { weights, riskContributions, effectiveHoldings } = analysis;
  const held = [...weights.keys()]
    .filter((i) => weights[i])
    .sort((a, b) => riskContributions[b] - riskContributions[a]);
  const cash = percent(weights.reduce((left, weight) => left - weight, 1));
  return {
    title: "Holdings",
    grid: gridOf(held, {
      Asset: (i) => assets[i],
      Weight: (i) => percent(weights[i]),
      "Share of risk": (i) => percent(riskContributions[i]),
    }),
    bars: held.map((i) => weights[i]),
    notes: [
      `${counted(held.length, "holding")}, as concentrated as ${fixed(effectiveHoldings, 1)} equal ones.`,
      cash !== percent(0) && `Cash: ${cash}.`,
      "A share of risk is a share of the variance.",
    ],
  };
}

function limitColumns<Item extends { min?: number; max?: number }>(
  items: readonly Item[],
  show: (limit: number | undefined) => string,
): Columns<Item> {
  const has = (side: "min" | "max"): boolean => items.some((item) => item[side] !== undefined);
  return { Least: has("min") && (({ min }) => show(min)), Most: has("max") && (({ max }) => show(max)) };
}

const groupsSection = ({ analysis: { groups } }: AnalysisOutcome): Optional<Section> =>
  groups?.length && {
    title: "Groups",
    grid: gridOf(groups, {
      Group: ({ name }) => name,
      Weight: ({ weight }) => percent(weight),
      "Share of risk": ({ riskContribution }) => percent(riskContribution),
      ...limitColumns(groups, percent),
    }),
    bars: groups.map(({ weight }) => weight),
  };

function exposuresSection({ analysis: { exposures } }: AnalysisOutcome): Optional<Section> {
  const figure = exposureFormat(exposures);
  return (
    exposures?.length && {
      title: "Exposures",
      grid: gridOf(exposures, {
        Exposure: ({ name }) => name,
        Level: ({ level }) => figure(level),
        ...limitColumns(exposures, figure),
      }),
    }
  );
}

function performanceSection({ analysis, returns, options = {} }: AnalysisOutcome): Section {
  const isSample = returns && !options.expectedReturns && (options.estimator ?? "sample") === "sample";
  return isSample
    ? figuresSection(
        "On these rows",
        analysis,
        "What these weights would have given, restored every period without costs.",
      )
    : figuresSection("As estimated", analysis, "What the model expects of these weights.");
}

function tailSection({ analysis }: AnalysisOutcome): Optional<Section> {
  const { level, valueAtRisk } = analysis;
  if (level === undefined) return undefined;
  const risks = RISK_NAMES.filter((kind) => kind in analysis).map((kind) => ({ kind, level }));
  return {
    title: "Risk",
    grid: [
      ["Risk", "On these rows"],
      [`Value at risk at ${givenPercent(level)}`, showRisk(valueAtRisk)],
      ...risks.map((risk) => [riskLabel(risk), showRisk(analysis[risk.kind])]),
    ],
    notes: [
      ...risks.map(explainRisk),
      "The value at risk is the least loss that CVaR counts. None of these is yearly.",
    ],
  };
}

function benchmarkSection({ analysis }: AnalysisOutcome): Optional<Section> {
  const { trackingError, informationRatio, beta, yearly } = analysis;
  const rows = [
    ["Tracking error", percent(trackingError, 4), percent(yearly?.trackingError)],
    ["Information ratio", fixed(informationRatio, 4), fixed(yearly?.informationRatio, 2)],
    ["Beta", fixed(beta, 4), fixed(beta, 2)],
  ];
  return (
    beta !== undefined && {
      title: "Against the benchmark",
      grid: gridOf(rows, {
        "Against the benchmark": (row) => row[0],
        "Per period": (row) => row[1],
        Yearly: yearly && ((row) => row[2]),
      }),
    }
  );
}

const SECTIONS = [
  holdingsSection,
  groupsSection,
  (outcome: AnalysisOutcome) => factorsSection(outcome, outcome.analysis.weights),
  exposuresSection,
  performanceSection,
  tailSection,
  benchmarkSection,
];

export function analysisView(outcome: AnalysisOutcome): View {
  const { analysis, returns, options = {} } = outcome;
  const { level, cvar, yearly } = analysis;
  // The tables tell of these, and they limit nothing.
  const settings = { ...options, groups: undefined, exposures: undefined, level: undefined };
  const measures = Object.entries(MEASURES).map(([key, { label, show }]) => [
    `${label}, ${unitOf(analysis)}`,
    show((yearly ?? analysis)[key as keyof typeof MEASURES], yearly !== undefined),
  ]);
  return {
    title: "Analysis of a portfolio",
    settings: present([
      returns && `Given weights, on ${counted(rowCount(returns), "period")}${spanOf(returns.dates)}.`,
      sentence(describeOptions(settings, checkPeriodsPerYear(options.periodsPerYear, returns?.dates))),
    ]),
    headline: {
      ...Object.fromEntries(measures),
      ...(level && { [riskLabel({ kind: "cvar", level })]: showRisk(cvar) }),
    },
    sections: present(SECTIONS.map((section) => section(outcome))),
    verdict: [],
    warnings: mergeWarnings(outcome.warnings, analysis.warnings),
  };
}
