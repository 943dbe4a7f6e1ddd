/** A problem's limits on the whole portfolio, in one order, for code that solves, measures or names them. */

import { benchmarkWeights, type LimitTerm, type Problem, type Range } from "./problem.ts";
import type { CheckedRisk } from "./risk.ts";

/** `min` and `max` limit the level of the weights themselves. */
interface Listed extends Range {
  /** Its place in `allLimitsOf`, and among a solution's multipliers. */
  id: number;
  term: LimitTerm;
  /** That of the group, the exposure or the risk, or else that of the option. */
  name: string;
  /** Its place in `groups`, `exposures` or `maxRisk`. */
  index: number | undefined;
  /** What the objective's mean loses for each unit past it. Infinite for a hard limit. */
  price: number;
  /** The benchmark's level, if the limit is active, and else 0. Users see the level less this. */
  offset: number;
  /** The sides as they were given, which is without `offset`. */
  stated: Range;
}

/** Limits Σ coefficientsᵢ·wᵢ, or else Σ|wᵢ - kinksᵢ|. */
export interface Limit extends Listed {
  kind: "budget" | "group" | "exposure" | "leverage" | "turnover";
  coefficients?: Float64Array;
  kinks?: Float64Array;
}

/** Limits a figure that takes the data to measure. */
export interface FigureLimit extends Listed {
  kind: "mean" | "volatility" | "tracking-error" | "risk";
  risk?: CheckedRisk;
}

export type AnyLimit = Limit | FigureLimit;

export const isOnWeights = (limit: AnyLimit): limit is Limit => "coefficients" in limit || "kinks" in limit;

/** The limit that one option sets. */
function listed<Kind>(id: number, kind: Kind, term: LimitTerm, stated: Range, price = Infinity) {
  return {
    id,
    kind,
    term,
    name: term,
    index: undefined,
    price,
    offset: 0,
    stated,
    min: stated.min,
    max: stated.max,
  };
}

const atMost = (max: number): Range => ({ min: -Infinity, max });

/** The limits on the weights alone: the budget, groups, exposures, and leverage and turnover if they are limited. */
export function limitsOf(problem: Problem): Limit[] {
  const { count, budget, rows, maxLeverage, current, maxTurnover, soft } = problem;
  const benchmark = benchmarkWeights(problem);
  const limits: Limit[] = [listed(0, "budget" as const, "budget", budget)];
  limits[0].coefficients = new Float64Array(count).fill(1);
  for (const row of rows) {
    const { kind, name, index, price, coefficients } = row;
    const offset = row.isActive && benchmark ? levelOf(row, benchmark) : 0;
    const term = kind === "group" ? "groups" : "exposures";
    const [min, max] = [row.min + offset, row.max + offset];
    limits.push({
      id: limits.length,
      kind,
      term,
      name,
      index,
      price,
      offset,
      stated: row,
      min,
      max,
      coefficients,
    });
  }
  const addKinked = (kind: Limit["kind"], term: "maxLeverage" | "maxTurnover", kinks: Float64Array): void => {
    const limit: Limit = listed(limits.length, kind, term, atMost(problem[term]), soft[term]);
    limit.kinks = kinks;
    limits.push(limit);
  };
  if (maxLeverage < Infinity) addKinked("leverage", "maxLeverage", new Float64Array(count));
  if (current && maxTurnover < Infinity) addKinked("turnover", "maxTurnover", current);
  return limits;
}

/** Those of `limitsOf`, and then the mean, the volatility, the tracking error and each risk, if they are limited. */
export function allLimitsOf(problem: Problem): AnyLimit[] {
  const { minMean, maxVolatility, maxTrackingError, maxRisk, soft } = problem;
  const limits: AnyLimit[] = limitsOf(problem);
  const next = (kind: FigureLimit["kind"], term: LimitTerm, range: Range, price?: number): FigureLimit =>
    listed(limits.length, kind, term, range, price);
  if (minMean > -Infinity) limits.push(next("mean", "minMean", { min: minMean, max: Infinity }));
  if (maxVolatility < Infinity)
    limits.push(next("volatility", "maxVolatility", atMost(maxVolatility), soft.maxVolatility));
  if (maxTrackingError < Infinity)
    limits.push(next("tracking-error", "maxTrackingError", atMost(maxTrackingError), soft.maxTrackingError));
  for (const { name, index, risk, max, price } of maxRisk)
    limits.push({ ...next("risk", "maxRisk", atMost(max), price), name, index, risk });
  return limits;
}

type Form = Pick<Limit, "coefficients" | "kinks">;

/** What one asset adds to a limit's level at that weight. */
export const partOf = ({ coefficients, kinks }: Form, column: number, weight: number): number =>
  kinks ? Math.abs(weight - kinks[column]) : weight * (coefficients as Float64Array)[column];

export function levelOf({ coefficients, kinks }: Form, weights: Float64Array): number {
  let level = 0;
  if (kinks) for (let i = 0; i < weights.length; i++) level += Math.abs(weights[i] - kinks[i]);
  else if (coefficients) for (let i = 0; i < weights.length; i++) level += weights[i] * coefficients[i];
  return level;
}

/** How far a level lies outside a range. */
export const excessOf = ({ min, max }: Range, level: number): number => Math.max(0, min - level, level - max);

/** The most that a whole unit of weight can move the level. Tolerances are shares of it. */
export function unitOf({ kind, coefficients }: Pick<Limit, "kind" | "coefficients">): number {
  let unit = 0;
  if (kind === "exposure" && coefficients)
    for (let i = 0; i < coefficients.length; i++) unit = Math.max(unit, Math.abs(coefficients[i]));
  return unit || 1;
}

/** In a total miss, an exposure in units this much smaller than another's would be lost to rounding. */
const LEAST_UNIT = 1e-4;

/** The largest unit among the hard limits of a term. */
export const missUnitOf = ({ rows }: Problem, term: LimitTerm): number =>
  rows.reduce(
    (most, row) =>
      term === "exposures" && row.kind === "exposure" && row.price === Infinity
        ? Math.max(most, unitOf(row))
        : most,
    0,
  ) || 1;

/** How often a limit's miss counts in its term's total: once, unless it is an exposure in far smaller units than another. */
export function missWeightsOf(
  problem: Problem,
): (limit: Pick<Limit, "coefficients"> & { kind: string }) => number {
  const largest = missUnitOf(problem, "exposures");
  return ({ kind, coefficients }) =>
    kind === "exposure" ? Math.max(1, (LEAST_UNIT * largest) / unitOf({ kind, coefficients })) : 1;
}
