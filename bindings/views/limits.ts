/** The limits that bind, and those that gave way. */
import type { Miss } from "../decisions/protocol.ts";
import type { Binding, Missed } from "../portfolios/types.ts";
import { decimalsOf, fixed, money, percent } from "./format.ts";
import { type PortfolioOutcome, periodsPerYearOf } from "./outcome.ts";
import { gridOf, type Optional, type Section } from "./view.ts";

/** How a figure becomes yearly: means add up, and deviations grow with the root. */
type Growth = "mean" | "deviation" | "none";

const toYearly = (growth: Growth, year = 1): number =>
  growth === "mean" ? year : growth === "deviation" ? Math.sqrt(year) : 1;

/** Of a limit on weights, or on orders. */
type Kind = Miss["kind"];

const GROWTH_OF_LIMITS: Partial<Record<Kind, Growth>> = {
  mean: "mean",
  volatility: "deviation",
  "tracking-error": "deviation",
};

const LABELS: Partial<Record<Kind, string>> = {
  budget: "Budget",
  leverage: "Leverage",
  turnover: "Turnover",
  mean: "Mean return",
  volatility: "Volatility",
  "tracking-error": "Tracking error",
  holdings: "Assets held",
  assets: "Assets held",
  cash: "Cash",
  gain: "Realized gain",
  trades: "Trades",
};

const QUALIFIERS: Partial<Record<Kind, string>> = {
  "active-bound": "Active weight of ",
  "trade-bound": "Trade in ",
  position: "Position in ",
  risk: "Risk: ",
};

export const limitLabel = ({ kind, name }: Pick<Miss, "kind" | "name">): string =>
  LABELS[kind] ?? `${QUALIFIERS[kind] ?? ""}${name}`;

const scaleOf = (kind: Kind, year: number | undefined): number =>
  toYearly(GROWTH_OF_LIMITS[kind] ?? "none", year);

/** A limit or a level, which is yearly if it grows with time and the year is known. */
export function showLevel(kind: Kind, level: number, year: number | undefined): string {
  if (kind === "holdings" || kind === "assets" || kind === "trades") return String(level);
  if (kind === "cash" || kind === "gain") return money(level);
  if (kind === "exposure") return fixed(level, Math.max(2, decimalsOf([Number(level.toPrecision(6))], 12)));
  const isSmall = kind === "risk" || (!year && GROWTH_OF_LIMITS[kind]);
  return percent(level * scaleOf(kind, year), isSmall ? 4 : 2);
}

export function missedSection(
  missed: readonly Missed[] | undefined,
  year: number | undefined,
): Optional<Section> {
  const growing = missed?.some(({ kind }) => GROWTH_OF_LIMITS[kind]);
  return (
    missed?.length && {
      title: "Limits that gave way",
      grid: gridOf(missed, {
        "Limit that gave way": limitLabel,
        Asked: ({ kind, limit, level }) =>
          `${level > limit ? "most" : "least"} ${showLevel(kind, limit, year)}`,
        Reached: ({ kind, level }) => showLevel(kind, level, year),
      }),
      notes: [growing && `Means, volatilities and tracking errors are ${year ? "yearly" : "per period"}.`],
    }
  );
}

/** By the start of a strategy's kind. */
const OBJECTIVES: [kind: string, gains: string, growth: Growth][] = [
  ["max-sharpe", "Sharpe ratio would rise", "deviation"],
  ["mean-variance", "utility would rise", "mean"],
  ["max-mean", "mean return would rise", "mean"],
  ["target-volatility", "mean return would rise", "mean"],
  ["target-mean", "volatility would fall", "deviation"],
  ["min-variance", "volatility would fall", "deviation"],
  ["min-tracking-error", "tracking error would fall", "deviation"],
  ["min-risk", "risk would fall", "none"],
  ["max-diversification", "diversification ratio would rise", "none"],
  ["max-ratio", "ratio would rise", "none"],
];

/** Bounds past this many are only counted. */
const MOST_BOUNDS = 10;
const POINT = 0.01;

type Reached = Pick<Binding, "name" | "side" | "limit" | "shadowPrice"> & { kind: Kind };

/** A count of assets and a least position have no price at the margin, so the optimizers do not list them. */
function reachedCounts({ assets, portfolio: { weights }, options = {} }: PortfolioOutcome): Reached[] {
  const { maxAssets, minPosition } = options;
  const shadowPrice = Number.NaN;
  const isFull = weights.filter(Boolean).length === maxAssets && maxAssets < weights.length;
  const smallest = assets.filter(
    (_, i) => minPosition && Math.abs(Math.abs(weights[i]) / minPosition - 1) < 1e-9,
  );
  return [
    ...(isFull
      ? [{ kind: "holdings", name: "maxAssets", side: "max", limit: maxAssets, shadowPrice } as const]
      : []),
    ...smallest.map(
      (name) => ({ kind: "position", name, side: "min", limit: minPosition as number, shadowPrice }) as const,
    ),
  ];
}

export function bindingSection(outcome: PortfolioOutcome): Optional<Section> {
  const { portfolio, strategy, options } = outcome;
  const counts = reachedCounts(outcome);
  if (!portfolio.binding?.length && counts.length === 0) return undefined;
  const kind = String(Reflect.get(options ?? {}, "kind") ?? strategy);
  const objective = OBJECTIVES.find(([start]) => kind.startsWith(start));
  const year = objective && periodsPerYearOf(outcome);
  const [, gains = "objective would gain", growth = "none"] = objective ?? [];
  const isRatio = !objective || gains.includes("ratio");

  const worthOf = (limit: Reached): number =>
    (POINT * limit.shadowPrice * toYearly(growth, year)) / scaleOf(limit.kind, year);
  const sorted = [...counts, ...(portfolio.binding ?? []).toSorted((a, b) => worthOf(b) - worthOf(a) || 0)];
  const hidden = new Set(sorted.filter(({ kind }) => /bound|position/.test(kind)).slice(MOST_BOUNDS));
  return {
    title: "Limits that bind",
    grid: gridOf(
      sorted.filter((limit) => !hidden.has(limit)),
      {
        "Limit that binds": limitLabel,
        At: ({ kind, side, limit }) => `${side === "max" ? "most" : "least"} ${showLevel(kind, limit, year)}`,
        "Gain from 0.01 more": (limit) => (isRatio ? fixed(worthOf(limit), 4) : percent(worthOf(limit), 4)),
      },
    ),
    notes: [
      hidden.size && `The bounds of ${hidden.size} more assets bind too.`,
      `With 0.01 more room in a limit, the ${year && growth !== "none" ? "yearly " : ""}${gains} by about that much${year ? "" : " per period"}.`,
      counts.length &&
        "A count or a least position has no such figure: loosen it and solve again to see what it costs.",
    ],
  };
}
