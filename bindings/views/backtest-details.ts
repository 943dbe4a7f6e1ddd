/** What lies behind a backtest's returns: its costs, its money, its forecasts of risk, and the limits that gave way. */

import type { CostsPaid, Track } from "../backtest/types.ts";
import { counted } from "../csv/wording.ts";
import { COST_NAMES, type CostName } from "../decisions/charges.ts";
import type { DatedMiss } from "../decisions/missed.ts";
import type { ComparedBacktest } from "../study/setting.ts";
import { money, percent } from "./format.ts";
import { limitLabel, showLevel } from "./limits.ts";
import { gridOf, type Optional, type Section } from "./view.ts";

/** A row of the ranking. 1/N and the benchmark have a track, but no backtest against 1/N. */
export interface Entry {
  name: string;
  track: Track;
  result?: ComparedBacktest;
}

/** Periods a year, if known. */
type Year = number | undefined;

const rate = (perPeriod: number | undefined, scale: Year): string =>
  perPeriod === undefined ? "" : scale ? percent(perPeriod * scale) : percent(perPeriod, 4);

const span = (year: Year): string => (year ? "yearly" : "per period");

const COST_LABELS: Record<CostName | "ticketFee", string> = {
  tradingCost: "Trading",
  buyCost: "Purchases",
  sellCost: "Sales",
  impact: "Impact",
  borrowCost: "Borrow fees",
  marginRate: "Margin",
  ticketFee: "Ticket fees",
};

export function costsSection(entries: readonly Entry[], year: Year): Optional<Section> {
  const charged = [...COST_NAMES, "ticketFee" as const].filter((name) =>
    entries.some(({ track }) => track.costs[name] > 0),
  );
  const columnOf =
    (name: keyof CostsPaid) =>
    ({ track }: Entry) =>
      rate(track.costs[name], year);
  return (
    charged.length && {
      title: "Costs",
      grid: gridOf(entries, {
        [`Costs, ${span(year)}`]: ({ name }) => name,
        ...Object.fromEntries(charged.map((name) => [COST_LABELS[name], columnOf(name)])),
        Total: charged.length > 1 && columnOf("total"),
      }),
    }
  );
}

export function moneySection(all: readonly Entry[], year: Year): Optional<Section> {
  const entries = all.filter(({ track }) => track.values);
  const isTaxed = entries.some(({ result }) => result?.afterTax);
  const afterTax = (lots: "held" | "sold") =>
    isTaxed && (({ result }: Entry) => (result?.afterTax ? money(result.afterTax[lots]) : ""));
  return (
    entries.length && {
      title: "In money",
      grid: gridOf(entries, {
        "In money": ({ name }) => name,
        "Last value": ({ track }) => money(track.values?.at(-1)),
        "After tax, held": afterTax("held"),
        "After tax, sold": afterTax("sold"),
        [`Money-weighted return, ${span(year)}`]: ({ track: { moneyWeighted } }) =>
          moneyWeighted?.yearly ? percent(moneyWeighted.yearly.return) : percent(moneyWeighted?.return, 4),
      }),
      notes: [
        "That return counts when money came and went. All other figures are time-weighted.",
        isTaxed &&
          "Each year's tax left the account in the next. Returns are before tax, and only a policy with tax pays any.",
      ],
    }
  );
}

export function taxSection({ name, result }: Entry): Optional<Section> {
  return (
    result?.taxes && {
      title: `Gains and tax of ${name}`,
      grid: gridOf(result.taxes, {
        [`Gains and tax of ${name}`]: ({ year }) => String(year),
        "Short-term gain": ({ shortGain }) => money(shortGain),
        "Long-term gain": ({ longGain }) => money(longGain),
        "Disallowed loss":
          result.taxes.some(({ disallowed }) => disallowed > 0) && (({ disallowed }) => money(disallowed)),
        Tax: ({ due }) => money(due),
      }),
      notes: [
        result.taxes.some(({ due }) => due < 0) &&
          "A negative tax is a credit, which takes gains elsewhere to set it against.",
      ],
    }
  );
}

export function forecastSection(all: readonly Entry[], year: Year): Optional<Section> {
  const entries = all.flatMap(({ name, result }) => (result?.risk ? { name, ...result.risk } : []));
  const root = year && Math.sqrt(year);
  const tracks = entries.some(({ trackingError }) => trackingError);
  return (
    entries.length && {
      title: "Forecast and realized risk",
      grid: gridOf(entries, {
        [`Risk, ${span(year)}`]: ({ name }) => name,
        "Forecast volatility": ({ volatility }) => rate(volatility.forecast, root),
        "Realized volatility": ({ volatility }) => rate(volatility.realized, root),
        "Forecast tracking": tracks && (({ trackingError }) => rate(trackingError?.forecast, root)),
        "Realized tracking": tracks && (({ trackingError }) => rate(trackingError?.realized, root)),
      }),
      notes: ["A forecast is that of the strategy's own risk model, for the weights that it chose."],
    }
  );
}

/** The number of decisions at which some limit gave way. */
export const missCount = (missed: readonly DatedMiss[]): number =>
  new Set(missed.map(({ period }) => period)).size;

/** Past this many limits of one strategy, those missed least often are only counted. */
const MOST_LIMITS = 5;

/** For each limit, its misses, the largest first. The limit missed most often comes first. */
function byLimit(missed: readonly DatedMiss[]): DatedMiss[][] {
  const limits = new Map<string, DatedMiss[]>();
  for (const miss of missed) {
    const own = limits.get(limitLabel(miss)) ?? [];
    own.push(miss);
    limits.set(limitLabel(miss), own);
  }
  const excessOf = ({ level, limit }: DatedMiss): number => Math.abs(level - limit);
  return [...limits.values()]
    .map((own) => own.sort((a, b) => excessOf(b) - excessOf(a)))
    .sort((a, b) => b.length - a.length);
}

export function missesSection(entries: readonly Entry[], year: Year): Optional<Section> {
  const limits = entries.map(({ result }) => byLimit(result?.missed ?? []));
  const rows = entries.flatMap(({ name }, at) =>
    limits[at].slice(0, MOST_LIMITS).map((own) => ({ name, count: own.length, worst: own[0] })),
  );
  const hidden = limits.flat().length - rows.length;
  return (
    rows.length && {
      title: "Limits that gave way",
      grid: gridOf(rows, {
        "Limit that gave way": ({ name, worst }) => `${name}: ${limitLabel(worst)}`,
        Decisions: ({ count }) => String(count),
        Asked: ({ worst: { kind, limit, level } }) =>
          `${level > limit ? "most" : "least"} ${showLevel(kind, limit, year)}`,
        Furthest: ({ worst }) => showLevel(worst.kind, worst.level, year),
        When: ({ worst }) => worst.date ?? `period ${worst.period + 1}`,
      }),
      notes: [hidden && `${counted(hidden, "more limit")} gave way less often.`],
    }
  );
}

/** Of those that added most, and as many of those that took most. */
const MOST_ASSETS = 5;

/** By group where the strategy has groups, and else by asset. */
export function attributionSection(
  { name, result }: Entry,
  assets: readonly string[] | undefined,
  year: Year,
): Optional<Section> {
  const { attribution, activeReturn } = result?.tracking ?? {};
  if (!attribution || (!assets && attribution.groups.length === 0)) return undefined;
  const byAsset = Array.from(attribution.assets, (own, i) => ({
    name: assets?.[i] ?? "",
    activeReturn: own,
  }));
  const parts = (attribution.groups.length > 0 ? attribution.groups : byAsset).toSorted(
    (a, b) => b.activeReturn - a.activeReturn,
  );
  if (attribution.groups.length === 0 && parts.length > 2 * MOST_ASSETS + 1) {
    const others = parts.splice(MOST_ASSETS, parts.length - 2 * MOST_ASSETS);
    const total = others.reduce((sum, own) => sum + own.activeReturn, 0);
    parts.push({ name: counted(others.length, "other asset"), activeReturn: total });
  }
  const rows = [
    ...parts,
    { name: "Cash", activeReturn: attribution.cash },
    { name: "Costs", activeReturn: attribution.costs },
    { name: "Total", activeReturn },
  ];
  return {
    title: `Active return of ${name}`,
    grid: gridOf(rows, {
      [`Active return of ${name}`]: (row) => row.name,
      [year ? "Yearly" : "Per period"]: (row) => rate(row.activeReturn, year),
    }),
  };
}
