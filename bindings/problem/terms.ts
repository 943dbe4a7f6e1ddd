/** The one table of a mandate's terms. Optimizers, strategies, studies and flags all read it. */
import type { Shape } from "../data/table.ts";
import type { Definition } from "./definition.ts";
import { type Problem, plainProblem } from "./problem.ts";
import { HOLDING_COSTS, type HoldingCostOptions } from "./terms/costs.ts";
import { DOUBTS, type DoubtOptions } from "./terms/doubts.ts";
import { GIVING_WAY, type GivingWayOptions } from "./terms/giving-way.ts";
import { HOLDINGS, type HoldingsOptions } from "./terms/holdings.ts";
import { LIMITS, type LimitOptions } from "./terms/limits.ts";
import { MEAN, type MeanOptions } from "./terms/mean.ts";
import { RISK_LIMITS, type RiskLimitOptions } from "./terms/risk-limits.ts";
import { TRACKING, type TrackingOptions } from "./terms/tracking.ts";
import { TRADING, type TradingOptions } from "./terms/trading.ts";

export type { ByAsset } from "./by-asset.ts";
export type { Bound } from "./terms/bounds.ts";
export type { Exposure, Group, LimitOptions } from "./terms/limits.ts";
export type { RiskLimit } from "./terms/risk-limits.ts";
export type { Benchmark } from "./terms/tracking.ts";

/** What a portfolio must meet, and what its trades cost. Terms mix freely. */
export interface Terms
  extends LimitOptions,
    TradingOptions,
    HoldingCostOptions,
    MeanOptions,
    TrackingOptions,
    RiskLimitOptions,
    HoldingsOptions,
    DoubtOptions,
    GivingWayOptions {}

export type TermName = keyof Terms;

export const TERMS: Readonly<Record<TermName, Definition<unknown, Terms>>> = {
  ...LIMITS,
  ...TRADING,
  ...HOLDING_COSTS,
  ...MEAN,
  ...TRACKING,
  ...RISK_LIMITS,
  ...HOLDINGS,
  ...DOUBTS,
  ...GIVING_WAY,
};

export const TERM_NAMES = Object.keys(TERMS) as readonly TermName[];

/** The terms that any strategy can take, since weights can be moved onto them, or mixed within them. */
export const LIMIT_NAMES = Object.keys(LIMITS) as readonly (keyof LimitOptions)[];

const IS_TERM = new Set<string>(TERM_NAMES);

export function givenTerms(options: Terms): TermName[] {
  // Looking for every term would slow the smallest solve by a tenth. An instance of a class may have getters.
  const names = Object.getPrototypeOf(options) === Object.prototype ? Object.keys(options) : TERM_NAMES;
  return (names as TermName[]).filter((name) => IS_TERM.has(name) && options[name] !== undefined);
}

/** The terms among other options. */
export const termsOf = (options: Terms): Terms =>
  Object.fromEntries(givenTerms(options).map((name) => [name, options[name]]));

/**
 * Checks the terms among `options` against the data, and refuses those that plainly conflict.
 * @param interval - In a backtest or study, the periods between decisions.
 */
export function resolveProblem(options: Terms, shape: Shape, interval?: number): Problem {
  const problem = plainProblem(shape.columns, shape.assets);
  if (shape.factors) problem.hasFactors = true;
  const given = givenTerms(options);
  problem.terms = given;
  const context = { terms: options, shape, interval };
  for (const name of given) TERMS[name].resolve(options[name], problem, context);
  for (const name of given) TERMS[name].check?.(problem);
  return problem;
}
