/** The view of one portfolio, and of the frontier beside it. */

import { counted } from "../csv/wording.ts";
import { rowCount } from "../data/table.ts";
import type { Performance, Portfolio } from "../portfolios/types.ts";
import type { Scheme } from "../transfer/types.ts";
import { datasetTable, proofNote } from "./datasets.ts";
import { factorsSection } from "./factors.ts";
import { fixed, percent } from "./format.ts";
import { groupsSection, UNGROUPED } from "./groups.ts";
import { holdingsSections } from "./holdings.ts";
import { bindingSection, missedSection } from "./limits.ts";
import { ACTIVE_NOTE, exposuresSection, mandateSection } from "./mandate.ts";
import {
  type Assessment,
  assess,
  type Figures,
  groupWeights,
  orderedFigures,
  type PortfolioOutcome,
  periodsPerYearOf,
  ungroupedWeights,
} from "./outcome.ts";
import { outlookSection, pooledSection } from "./outlook.ts";
import { riskLabel, riskOf, riskSection, showRatio, showRisk } from "./risk.ts";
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

/** A figure's label, and how it is shown yearly and per period. */
export const MEASURES: Record<
  keyof Performance,
  { label: string; show(value: number, isYearly: boolean): string }
> = {
  mean: { label: "Mean return", show: (value, isYearly) => percent(value, isYearly ? 2 : 4) },
  volatility: { label: "Volatility", show: (value, isYearly) => percent(value, isYearly ? 2 : 4) },
  sharpe: { label: "Sharpe ratio", show: (value, isYearly) => fixed(value, isYearly ? 2 : 4) },
};
const KEYS = Object.keys(MEASURES) as (keyof Performance)[];

const heldIn = ({ weights }: Pick<Portfolio, "weights">): number => weights.filter(Boolean).length;

/** What the optimizer's own figures are, and so those of its frontier. */
export const basisOf = ({ inSample, forecast }: Assessment): string =>
  forecast ? (inSample ? "forecast" : "as estimated") : "in sample";

export const unitOf = ({ yearly }: Pick<Portfolio, "yearly">): string => (yearly ? "yearly" : "per period");

function groupWeightsSection(outcome: PortfolioOutcome): Optional<Section> {
  const groups = groupWeights(outcome)?.map((group, index) => ({
    ...group,
    name: group.name ?? `group ${index}`,
  }));
  return (
    groups?.length &&
    groupsSection(
      groups,
      { name: UNGROUPED, ...ungroupedWeights(outcome) },
      {
        Weight: ({ weight }) => weight,
        Achieved: ({ achieved }) => achieved,
        Active: ({ activeWeight }) => activeWeight,
      },
      "Weight",
      groups.some(({ active }) => active) && ACTIVE_NOTE,
    )
  );
}

function datasetsSection({ portfolio, datasets, options }: PortfolioOutcome): Optional<Section> {
  const { datasetWeights, block, objective = 0, scoredBy, optimalityGap = Infinity } = portfolio;
  const isAveraged = [(options as Scheme | undefined)?.folds].flat().length > 1;
  const blocks = `validation blocks of ${isAveraged ? "each length" : `${block} rows`}`;
  return (
    datasetWeights && {
      title: "Dataset weights",
      ...datasetTable("Weight", datasetWeights, datasets),
      notes: [
        scoredBy === "variance"
          ? `Volatility over ${blocks}: ${percent(Math.sqrt(objective), 4)} per period.`
          : `Mean Sharpe ratio over ${blocks}: ${fixed(objective, 4)} per period.`,
        proofNote(optimalityGap, isAveraged ? "those of each length, whose mean these are" : "these"),
      ],
    }
  );
}

export function figuresSection(title: string, figures: Figures, note: string): Section {
  const { yearly } = figures;
  const grid = gridOf(KEYS, {
    [title]: (key) => MEASURES[key].label,
    "Per period": (key) => MEASURES[key].show(figures[key], false),
    Yearly: yearly && ((key) => MEASURES[key].show(yearly[key], true)),
  });
  return { title, grid, notes: [note] };
}

const inSampleSection = (outcome: PortfolioOutcome, { inSample }: Assessment): Optional<Section> =>
  inSample &&
  figuresSection(
    "In sample",
    orderedFigures(outcome) ?? inSample,
    `What ${outcome.orders ? "the achieved" : "these"} weights gave on the rows that chose them, which flatters them.`,
  );

const forecastSection = (
  { portfolio, options, orders }: PortfolioOutcome,
  { inSample, forecast }: Assessment,
): Optional<Section> =>
  forecast &&
  figuresSection(
    inSample ? "Forecast" : "As estimated",
    forecast,
    `What the optimizer's model expects of ${orders ? "the weights before rounding" : "these weights"}${options?.borrowCost || options?.marginRate ? ", after costs" : portfolio.cost ? ", after trading costs" : ""}.`,
  );

function frontierSection(outcome: PortfolioOutcome, assessment: Assessment): Optional<Section> {
  const { frontier } = outcome;
  const risk = riskOf(outcome);
  if (!frontier?.length) return undefined;
  const measures = KEYS.map((key) => [
    MEASURES[key].label,
    (point: Portfolio) => MEASURES[key].show((point.yearly ?? point)[key], point.yearly !== undefined),
  ]);
  return {
    title: "Points of the frontier",
    grid: gridOf(frontier, {
      [`Frontier, ${unitOf(frontier[0])}, ${basisOf(assessment)}`]: (_, row) => String(row + 1),
      ...(Object.fromEntries(measures) as Columns<Portfolio>),
      ...(risk && {
        [riskLabel(risk)]: (point) => showRisk(point.risk),
        Ratio: (point) => showRatio(point.ratio),
      }),
      "Assets held": (point) => String(heldIn(point)),
    }),
    notes: [risk && frontier[0].yearly && "The risk and its ratio are not yearly."],
  };
}

const SECTIONS: ((outcome: PortfolioOutcome, assessment: Assessment) => Optional<Section> | Section[])[] = [
  holdingsSections,
  groupWeightsSection,
  (outcome) => factorsSection(outcome, outcome.portfolio.weights),
  exposuresSection,
  mandateSection,
  (outcome) => missedSection(outcome.portfolio.missed, periodsPerYearOf(outcome)),
  bindingSection,
  datasetsSection,
  (outcome) => outcome.outlook && outlookSection(outcome.outlook, periodsPerYearOf(outcome)),
  (outcome) => outcome.pooled && pooledSection(outcome.pooled, periodsPerYearOf(outcome)),
  riskSection,
  inSampleSection,
  forecastSection,
  frontierSection,
];

function headlineOf(outcome: PortfolioOutcome, assessment: Assessment): View["headline"] {
  const { portfolio, assets } = outcome;
  const risk = riskOf(outcome);
  const figures = orderedFigures(outcome) ?? assessment.inSample ?? portfolio;
  const basis = `${unitOf(figures)}, ${assessment.inSample ? "in sample" : "as estimated"}`;
  const measures = KEYS.map((key) => [
    `${MEASURES[key].label}, ${basis}`,
    MEASURES[key].show((figures.yearly ?? figures)[key], figures.yearly !== undefined),
  ]);
  if (risk)
    measures.push([
      `${riskLabel(risk)}, in sample${outcome.orders ? ", before rounding" : ""}`,
      showRisk(portfolio.risk),
    ]);
  return {
    ...Object.fromEntries(measures),
    [`Assets held, of ${assets.length}`]: String(heldIn(outcome.orders ?? portfolio)),
  };
}

export function portfolioView(outcome: PortfolioOutcome): View {
  const { strategy, portfolio, returns, options = {} } = outcome;
  const assessment = assess(outcome);
  return {
    title: `Portfolio: ${strategy}`,
    settings: present([
      returns && `${strategy}, on ${counted(rowCount(returns), "period")}${spanOf(returns.dates)}.`,
      sentence(describeOptions(options, periodsPerYearOf(outcome))),
    ]),
    headline: headlineOf(outcome, assessment),
    sections: present(SECTIONS.flatMap((section) => section(outcome, assessment))),
    verdict: [],
    warnings: mergeWarnings(outcome.warnings, [...portfolio.warnings, ...(outcome.orders?.warnings ?? [])]),
  };
}
