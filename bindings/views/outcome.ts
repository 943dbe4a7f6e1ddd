/** What the view of a portfolio is made from, and the figures that follow from it. */

import { measure } from "../backtest/metrics.ts";
import type { Orders } from "../csv/account.ts";
import type { Warning } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { FactorModel, Performance, Portfolio } from "../portfolios/types.ts";
import { type ByAsset, NO_COLUMN, resolveByAsset } from "../problem/by-asset.ts";
import type { Group } from "../problem/terms.ts";
import type { RiskOptions } from "../risks/optimize.ts";
import type { Allocation } from "../strategies/allocate.ts";
import type { Outlook, PooledViews } from "./outlook.ts";

export type { Orders };

export interface PortfolioOutcome {
  strategy: string;
  /** In the order of the portfolio's weights. */
  assets: readonly string[];
  portfolio: Allocation;
  /** The rows that it was fitted on. Without them, no figure is called in sample. */
  returns?: Table;
  /** What the optimizer or the strategy was given: limits, the estimator, the risk-free rate. */
  options?: RiskOptions;
  /** From `efficientFrontier`, on the same rows. */
  frontier?: readonly Portfolio[];
  orders?: Orders;
  /** If the means were those of `blackLitterman`. */
  outlook?: Outlook;
  /** If the rows had the probabilities of `entropyPooling`. */
  pooled?: PooledViews;
  /** If the risk was a factor model's. With names, it may leave out assets that have no weight. */
  model?: FactorModel;
  /** Names for the dataset weights of `transfer`, the target's first. Default: they are numbered. */
  datasets?: readonly string[];
  /** Beside the portfolio's own, such as those of reading its files. */
  warnings?: readonly Warning[];
}

export type Figures = Pick<Portfolio, keyof Performance | "yearly">;

export interface Assessment {
  /** What the weights gave on the rows that they were fitted on. */
  inSample?: Figures;
  /** What the optimizer's model expects of them, unless that model is the sample itself. */
  forecast?: Figures;
}

/** Sums in another order differ by far less, and any other estimator by far more. */
const SAME_FIGURE = 1e-7;

export const periodsPerYearOf = ({ options, returns }: PortfolioOutcome): number | undefined =>
  checkPeriodsPerYear(options?.periodsPerYear, returns?.dates);

function figuresOf({ mean, volatility, sharpe, yearly }: Figures): Figures {
  return { mean, volatility, sharpe, ...(yearly && { yearly: figuresOf(yearly) }) };
}

/** What is not invested earns the risk-free rate, and a missing return counts as 0. */
function returnsOf(weights: Float64Array, rows: Table, riskFree: number): Float64Array {
  const held = [...weights.keys()].filter((i) => weights[i] !== 0);
  const interest = riskFree * held.reduce((cash, i) => cash - weights[i], 1);
  return new Float64Array(rowCount(rows)).map((_, row) => {
    let total = interest;
    for (const i of held) total += weights[i] * (rows.values[row * weights.length + i] || 0);
    return total;
  });
}

function sampleFigures(weights: Float64Array, returns: Table, outcome: PortfolioOutcome): Figures {
  const riskFree = outcome.options?.riskFree ?? 0;
  const series = returnsOf(weights, returns, riskFree);
  const excess = series.map((value) => value - riskFree);
  return figuresOf(measure(series, excess, periodsPerYearOf(outcome)));
}

/** What the weights that the orders achieve gave on the rows. */
export function orderedFigures(outcome: PortfolioOutcome): Figures | undefined {
  const { orders, returns } = outcome;
  return orders?.weights && returns && sampleFigures(Float64Array.from(orders.weights), returns, outcome);
}

/** Tells a forecast by its figures and not by the options, so that no new kind of model can pass for the sample. */
export function assess(outcome: PortfolioOutcome): Assessment {
  const { portfolio, returns } = outcome;
  const modelled = figuresOf(portfolio);
  if (!returns) return { forecast: modelled };
  const inSample = sampleFigures(portfolio.weights, returns, outcome);
  const gap = Math.hypot(inSample.mean - modelled.mean, inSample.volatility - modelled.volatility);
  const isSample = gap <= SAME_FIGURE * Math.hypot(inSample.mean, inSample.volatility);
  return isSample ? { inSample: modelled } : { inSample, forecast: modelled };
}

/** The benchmark's weights, from which active limits count. */
export function activeBaseOf({ assets, options }: PortfolioOutcome): Float64Array {
  return resolveByAsset("benchmark", options?.benchmark as ByAsset, { count: assets.length, assets });
}

/** `activeWeight` is the weight less the benchmark's, for a group with an active limit. */
interface GroupWeights {
  weight: number;
  activeWeight?: number;
  achieved?: number;
}

/** Each group's columns. */
function membersOf({ assets, options }: PortfolioOutcome): Set<number>[] {
  const columnOf = new Map<string | number, number>(assets.map((asset, column) => [asset, column]));
  const columnFor = (member: string | number): number =>
    columnOf.get(member) ?? (typeof member === "number" ? member : NO_COLUMN);
  return (options?.groups ?? []).map((group) => new Set(group.assets.map(columnFor)));
}

function weightsIn(columns: Iterable<number>, outcome: PortfolioOutcome, isActive = false): GroupWeights {
  const { portfolio, orders } = outcome;
  const totalOf = (weights: Float64Array): number =>
    [...columns].reduce((sum, i) => sum + (weights[i] ?? 0), 0);
  return {
    weight: totalOf(portfolio.weights),
    ...(isActive && { activeWeight: totalOf(portfolio.weights) - totalOf(activeBaseOf(outcome)) }),
    ...(orders && { achieved: totalOf(orders.weights) }),
  };
}

export function groupWeights(
  outcome: PortfolioOutcome,
): (Omit<Group, "assets"> & GroupWeights)[] | undefined {
  const members = membersOf(outcome);
  return outcome.options?.groups?.map(({ assets: _, ...limits }, at) => ({
    ...limits,
    ...weightsIn(members[at], outcome, limits.active),
  }));
}

export function ungroupedWeights(outcome: PortfolioOutcome): GroupWeights {
  const grouped = new Set(membersOf(outcome).flatMap((columns) => [...columns]));
  return weightsIn(
    [...outcome.assets.keys()].filter((i) => !grouped.has(i)),
    outcome,
  );
}
