/** What the terms of a mandate came to: exposures, trading, tracking, and the limits that bind. */
import { counted } from "../csv/wording.ts";
import type { Binding } from "../portfolios/types.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { namedLoadings } from "./factors.ts";
import { basisPoints, decimalsOf, fixed, formatFor, percent } from "./format.ts";
import { type PortfolioOutcome, periodsPerYearOf } from "./outcome.ts";
import { gridOf, type Optional, present, type Section } from "./view.ts";

interface Level {
  name: string;
  level: number;
  achieved?: number;
  min?: number;
  max?: number;
}

export function exposureLevels(outcome: PortfolioOutcome): Level[] | undefined {
  const { assets, portfolio, options, orders } = outcome;
  return options?.exposures?.map(({ loadings, ...limits }, index) => {
    const isFactor = typeof loadings === "string";
    const values = isFactor
      ? namedLoadings(loadings, outcome)
      : resolveByAsset("loadings", loadings, { count: assets.length, assets });
    const levelOf = (weights: Float64Array): number => {
      const terms = values.map((loading, i) => loading * weights[i]);
      const level = terms.reduce((total, term) => total + term, 0);
      // What is left of terms that cancel is rounding, and would show as 1.4e-17.
      return Math.abs(level) > 1e-12 * terms.reduce((size, term) => size + Math.abs(term), 0) ? level : 0;
    };
    return {
      ...limits,
      name: limits.name ?? (isFactor ? loadings : `exposure ${index}`),
      level: levelOf(portfolio.weights),
      ...(orders && { achieved: levelOf(orders.weights) }),
    };
  });
}

/** Loadings come in any unit. */
export const exposureFormat = (levels: readonly Level[] = []): ReturnType<typeof formatFor> =>
  formatFor(levels.flatMap(({ level, min, max }) => [level, min, max]));

export function exposuresSection(outcome: PortfolioOutcome): Optional<Section> {
  const levels = exposureLevels(outcome);
  const figure = exposureFormat(levels);
  return (
    levels?.length && {
      title: "Exposures",
      grid: gridOf(levels, {
        Exposure: ({ name }) => name,
        Level: ({ level }) => figure(level),
        Achieved: outcome.orders && (({ achieved }) => figure(achieved)),
        Least: ({ min }) => figure(min),
        Most: ({ max }) => figure(max),
      }),
    }
  );
}

export function mandateSection({ portfolio, options = {} }: PortfolioOutcome): Optional<Section> {
  const { weights, turnover, cost, trackingError, optimalityGap, yearly } = portfolio;
  const total = (size: (weight: number) => number): number =>
    weights.reduce((sum, weight) => sum + size(weight), 0);
  const rows = present<[label: string, shown: string]>([
    options.budget !== undefined && ["Cash", percent(1 - total(Number))],
    options.maxLeverage !== undefined && ["Leverage", percent(total(Math.abs))],
    turnover !== undefined && ["Turnover", percent(turnover)],
    options.tradingCost !== undefined && cost !== undefined && ["Trading cost, once", basisPoints(cost)],
    trackingError !== undefined &&
      (yearly?.trackingError === undefined
        ? ["Tracking error, per period", basisPoints(trackingError)]
        : ["Tracking error, yearly", percent(yearly.trackingError)]),
  ]);
  const search =
    optimalityGap === 0
      ? "No other choice of assets does better: that is proved."
      : `The search stopped before a proof: another choice of assets may do ${optimalityGap === Infinity ? "" : `up to ${percent(optimalityGap)} `}better.`;
  const held =
    optimalityGap !== undefined && `It holds ${counted(weights.filter(Boolean).length, "asset")}. ${search}`;
  return (
    (rows.length || held) && {
      title: "Mandate",
      grid: rows.length > 0 ? [["Mandate", "Result"], ...rows] : undefined,
      notes: [held],
    }
  );
}

/** How a figure becomes yearly: means add up, and deviations grow with the root. */
type Growth = "mean" | "deviation" | "none";

const toYearly = (growth: Growth, year = 1): number =>
  growth === "mean" ? year : growth === "deviation" ? Math.sqrt(year) : 1;

const GROWTH_OF_LIMITS: Partial<Record<Binding["kind"], Growth>> = {
  mean: "mean",
  volatility: "deviation",
  "tracking-error": "deviation",
};

const LABELS: Partial<Record<Binding["kind"], string>> = {
  budget: "Budget",
  leverage: "Leverage",
  turnover: "Turnover",
  mean: "Mean return",
  volatility: "Volatility",
  "tracking-error": "Tracking error",
};

/** By the start of a strategy's kind. */
const OBJECTIVES: [kind: string, gains: string, growth: Growth][] = [
  ["max-sharpe", "Sharpe ratio would rise", "deviation"],
  ["mean-variance", "utility would rise", "mean"],
  ["target-volatility", "mean return would rise", "mean"],
  ["target-mean", "volatility would fall", "deviation"],
  ["min-variance", "volatility would fall", "deviation"],
  ["min-tracking-error", "tracking error would fall", "deviation"],
  ["min-risk", "risk would fall", "none"],
  ["max-ratio", "ratio would rise", "none"],
];

/** Bounds past this many are only counted. */
const MOST_BOUNDS = 10;
const POINT = 0.01;

export function bindingSection(outcome: PortfolioOutcome): Optional<Section> {
  const { portfolio, strategy, options } = outcome;
  if (!portfolio.binding?.length) return undefined;
  const kind = String(Reflect.get(options ?? {}, "kind") ?? strategy);
  const objective = OBJECTIVES.find(([start]) => kind.startsWith(start));
  const year = objective && periodsPerYearOf(outcome);
  const [, gains = "objective would gain", growth = "none"] = objective ?? [];
  const isRatio = !objective || objective[0].startsWith("max-");

  const scaleOf = ({ kind }: Binding): number => toYearly(GROWTH_OF_LIMITS[kind] ?? "none", year);
  const worthOf = (limit: Binding): number =>
    (POINT * limit.shadowPrice * toYearly(growth, year)) / scaleOf(limit);
  const sorted = portfolio.binding.toSorted((a, b) => worthOf(b) - worthOf(a) || 0);
  const hidden = new Set(sorted.filter(({ kind }) => kind === "bound").slice(MOST_BOUNDS));
  return {
    title: "Limits that bind",
    grid: gridOf(
      sorted.filter((limit) => !hidden.has(limit)),
      {
        "Limit that binds": ({ kind, name }) => LABELS[kind] ?? name,
        At: (limit) => {
          const value = limit.limit * scaleOf(limit);
          const decimals = year || !GROWTH_OF_LIMITS[limit.kind] ? 2 : 4;
          return `${limit.side === "max" ? "most" : "least"} ${limit.kind === "exposure" ? fixed(value, Math.max(2, decimalsOf([value], 12))) : percent(value, decimals)}`;
        },
        "Worth of a point": (limit) => (isRatio ? fixed(worthOf(limit), 4) : percent(worthOf(limit), 4)),
      },
    ),
    notes: [
      hidden.size && `The bounds of ${hidden.size} more assets bind, and are worth less.`,
      `With 0.01 more room in a limit, the ${year && growth !== "none" ? "yearly " : ""}${gains} by about that much${year ? "" : " per period"}.`,
    ],
  };
}
