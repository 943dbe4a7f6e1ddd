/** What the terms of a mandate came to: exposures, trading and tracking. */
import { counted } from "../csv/wording.ts";
import { openTo, resolveByAsset } from "../problem/by-asset.ts";
import { TRADE_COST_NAMES } from "../problem/terms/costs.ts";
import type { Allocation } from "../strategies/allocate.ts";
import { namedLoadings } from "./factors.ts";
import { basisPoints, formatFor, percent } from "./format.ts";
import { activeBaseOf, type PortfolioOutcome, periodsPerYearOf } from "./outcome.ts";
import { gridOf, type Optional, present, type Section } from "./view.ts";

interface Level {
  name: string;
  level: number;
  /** Less the benchmark's, where the limit is active. */
  activeLevel?: number;
  achieved?: number;
  min?: number;
  max?: number;
}

export const ACTIVE_NOTE =
  "Where there is an active figure, which is less the benchmark's, the limits are on that.";

export function exposureLevels(outcome: PortfolioOutcome): Level[] | undefined {
  const { assets, portfolio, options, orders } = outcome;
  return options?.exposures?.map(({ loadings, ...limits }, index) => {
    const isFactor = typeof loadings === "string";
    const values = isFactor
      ? namedLoadings(loadings, outcome)
      : resolveByAsset("loadings", loadings, openTo({ count: assets.length, assets }));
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
      ...(limits.active && { activeLevel: levelOf(portfolio.weights) - levelOf(activeBaseOf(outcome)) }),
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
  const hasActive = levels?.some(({ activeLevel }) => activeLevel !== undefined);
  return (
    levels?.length && {
      title: "Exposures",
      grid: gridOf(levels, {
        Exposure: ({ name }) => name,
        Level: ({ level }) => figure(level),
        Achieved: outcome.orders && (({ achieved }) => figure(achieved)),
        Active: hasActive && (({ activeLevel }) => figure(activeLevel)),
        Least: ({ min }) => figure(min),
        Most: ({ max }) => figure(max),
      }),
      notes: [hasActive && ACTIVE_NOTE],
    }
  );
}

/** What the orders reach, in place of the figures of the weights that they aim at. */
function reachedBy(
  outcome: PortfolioOutcome,
): Pick<Allocation, "weights" | "turnover" | "cost" | "trackingError"> {
  const { portfolio, orders } = outcome;
  if (!orders) return portfolio;
  const { weights, shares, prices, cash, cost = 0, trackingError } = orders;
  const worth = shares.reduce((total, count, i) => total + (count * prices[i] || 0), cash + cost);
  const turnover = portfolio.turnover === undefined ? undefined : orders.turnover;
  return { weights, turnover, cost: orders.cost && cost / worth, trackingError };
}

export function mandateSection(outcome: PortfolioOutcome): Optional<Section> {
  const { portfolio, options = {}, orders } = outcome;
  const { weights, turnover, cost, trackingError } = reachedBy(outcome);
  const { optimalityGap } = portfolio;
  const year =
    portfolio.yearly &&
    (periodsPerYearOf(outcome) ?? (portfolio.yearly.volatility / portfolio.volatility) ** 2);
  const total = (size: (weight: number) => number): number =>
    weights.reduce((sum, weight) => sum + size(weight), 0);
  const rows = present<[label: string, shown: string]>([
    options.budget !== undefined && ["Cash", percent(1 - total(Number) - (orders ? (cost ?? 0) : 0))],
    options.maxLeverage !== undefined && ["Leverage", percent(total(Math.abs))],
    turnover !== undefined && ["Turnover", percent(turnover)],
    TRADE_COST_NAMES.some((name) => options[name] !== undefined) &&
      cost !== undefined && ["Trading cost, once", basisPoints(cost)],
    trackingError !== undefined &&
      (year === undefined
        ? ["Tracking error, per period", basisPoints(trackingError)]
        : ["Tracking error, yearly", percent(trackingError * Math.sqrt(year))]),
  ]);
  const search =
    optimalityGap === 0
      ? "No other choice of assets does better: that is proved."
      : `The search stopped before a proof: another choice of assets may do ${optimalityGap === Infinity ? "" : `up to ${percent(optimalityGap)} `}better.`;
  const held =
    optimalityGap !== undefined &&
    !portfolio.datasetWeights &&
    `It holds ${counted(weights.filter(Boolean).length, "asset")}. ${search}`;
  return (
    (rows.length || held) && {
      title: "Mandate",
      grid: rows.length > 0 ? [["Mandate", orders ? "Achieved" : "Result"], ...rows] : undefined,
      notes: [held],
    }
  );
}
