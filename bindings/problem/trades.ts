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

/**
 * Gives the function that picks what solves a problem from the weights held, or without them what solves it free of
 * costs and turnover. Each is made when it is first needed.
 */
export function byHoldings<Tool extends { mandate: { hold(current: Float64Array): void } }>(
  problem: Problem,
  make: (problem: Problem) => Tool,
): (current: Float64Array | undefined) => Tool {
  const trades = weighsTrades(problem);
  let free: Tool | undefined;
  let trading: Tool | undefined;
  return (current) => {
    if (!(trades && current)) {
      free ??= make(trades ? tradingFreely(problem) : problem);
      return free;
    }
    trading ??= make(problem);
    trading.mandate.hold(current);
    return trading;
  };
}
