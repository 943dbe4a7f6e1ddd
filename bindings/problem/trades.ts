/** What trades come to, and which fits weigh them: a first purchase, and a fit that only validates, do not. */
import { chargesTrades, costOfTrades, holdingCosts } from "./costs.ts";
import type { Problem } from "./problem.ts";

export const weighsTrades = ({ costs, maxTurnover, tradeBounds }: Problem): boolean =>
  chargesTrades(costs) || maxTurnover < Infinity || tradeBounds !== undefined;

/** The problem in which trades cost nothing and have no limits. */
export const tradingFreely = (problem: Problem): Problem => ({
  ...problem,
  current: undefined,
  costs: holdingCosts(problem.costs),
  maxTurnover: Infinity,
  tradeBounds: undefined,
});

/** `cost` is paid once, and is a share of the portfolio. */
export function tradesOf(
  { costs }: Problem,
  from: Float64Array,
  to: Float64Array,
): { turnover: number; cost: number } {
  let turnover = 0;
  for (let i = 0; i < to.length; i++) turnover += Math.abs(to[i] - from[i]);
  return { turnover, cost: costs ? costOfTrades(costs, from, to) : 0 };
}
