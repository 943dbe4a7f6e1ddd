/** A first purchase, and a fit that only validates, are free of the terms on trading. */
import type { Problem } from "./problem.ts";

export const weighsTrades = ({ costs, maxTurnover }: Problem): boolean =>
  costs !== undefined || maxTurnover < Infinity;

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
