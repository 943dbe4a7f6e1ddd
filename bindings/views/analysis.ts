/** The view of weights that somebody holds already. */
import { counted } from "../csv/wording.ts";
import type { Warning } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { FactorModel } from "../portfolios/types.ts";
import { RISK_NAMES } from "../problem/risk.ts";
import type { Analysis, AnalyzeOptions } from "../risks/analyze.ts";
import { factorsSection } from "./factors.ts";
import { fixed, givenPercent, percent, signedPercent } from "./format.ts";
import { groupsSection, limitColumns, UNGROUPED } from "./groups.ts";
import { exposureFormat } from "./mandate.ts";
import { figuresSection, MEASURES, unitOf } from "./portfolio.ts";
import { explainRisk, riskLabel, showRisk } from "./risk.ts";
import { describeOptions, sentence, spanOf } from "./settings.ts";
import { gridOf, mergeWarnings, type Optional, present, type Section, type View } from "./view.ts";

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

const RISK = "Share of risk";
const ACTIVE_RISK = "Share of active risk";
/** Assets past this many share one row. */
const MOST_ACTIVE = 15;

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
      [RISK]: (i) => percent(riskContributions[i]),
    }),
    bars: { label: RISK, shares: held.map((i) => riskContributions[i]) },
    notes: [
      `${counted(held.length, "holding")}, as concentrated as ${fixed(effectiveHoldings, 1)} equal ones.`,
      cash !== percent(0) && `Cash: ${cash}.`,
      "A share of risk is a share of the variance.",
    ],
  };
}

function groupRiskSection({ analysis: { groups, ungrouped } }: AnalysisOutcome): Optional<Section> {
  return (
    groups?.length &&
    groupsSection(
      groups,
      ungrouped && { name: UNGROUPED, ...ungrouped },
      {
        Weight: ({ weight }) => weight,
        [RISK]: ({ riskContribution }) => riskContribution,
        [ACTIVE_RISK]: ({ activeRiskContribution }) => activeRiskContribution,
      },
      RISK,
    )
  );
}

/** A benchmark's assets that are not held add to it too, and may be hundreds. */
function activeRiskSection({ assets, analysis }: AnalysisOutcome): Optional<Section> {
  const { activeRiskContributions: shares, activeWeights, weights } = analysis;
  if (!shares?.some(Boolean)) return undefined;
  const bySize = [...shares.keys()]
    .filter((i) => shares[i])
    .sort((a, b) => Math.abs(shares[b]) - Math.abs(shares[a]));
  const others = bySize.length > MOST_ACTIVE + 1 ? bySize.splice(MOST_ACTIVE) : [];
  const rowOf = (name: string, columns: readonly number[]) => ({
    name,
    weight: columns.reduce((total, i) => total + (activeWeights ?? weights)[i], 0),
    share: columns.reduce((total, i) => total + shares[i], 0),
  });
  const rows = bySize.sort((a, b) => shares[b] - shares[a]).map((i) => rowOf(assets[i], [i]));
  if (others.length > 0) rows.push(rowOf(counted(others.length, "other"), others));
  const ofCash = percent(shares.reduce((left, share) => left - share, 1));
  return {
    title: "Active risk",
    grid: gridOf(rows, {
      "Active risk": ({ name }) => name,
      [activeWeights ? "Active weight" : "Weight"]: ({ weight }) =>
        (activeWeights ? signedPercent : percent)(weight),
      [ACTIVE_RISK]: ({ share }) => percent(share),
    }),
    bars: { label: ACTIVE_RISK, shares: rows.map(({ share }) => share) },
    notes: [
      "Active risk is the variance of the return less the benchmark's. A negative share lowers it.",
      ofCash !== percent(0) && `That of cash is ${ofCash}.`,
    ],
  };
}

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
  groupRiskSection,
  activeRiskSection,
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
