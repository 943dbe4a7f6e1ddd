/** What trades come to, and which fits weigh them: a first purchase, and a fit that only validates, do not. */
import type { Problem } from "./problem.ts";

export const weighsTrades = ({ costs, maxTurnover }: Problem): boolean =>
  costs !== undefined || maxTurnover < Infinity;

/** `cost` is paid once, and is a share of the portfolio. */
export function tradesOf(
  { costs, horizon }: Problem,
  from: Float64Array,
  to: Float64Array,
): { turnover: number; cost: number } {
  let [turnover, cost] = [0, 0];
  for (let i = 0; i < to.length; i++) {
    const traded = Math.abs(to[i] - from[i]);
    turnover += traded;
    if (costs) cost += costs[i] * traded;
  }
  return { turnover, cost: cost * horizon };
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
      free ??= make(
        trades ? { ...problem, current: undefined, costs: undefined, maxTurnover: Infinity } : problem,
      );
      return free;
    }
    trading ??= make(problem);
    trading.mandate.hold(current);
    return trading;
  };
}
