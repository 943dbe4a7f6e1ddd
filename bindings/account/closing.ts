/** A withdrawal of everything. It leaves no worth that weights could be shares of, so nothing is searched for. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control, type Message, phrase, showSum } from "../data/message.ts";
import { tradeCost } from "../orders/assess.ts";
import type { FoundOrders, OrderProblem } from "../orders/types.ts";
import { entryOf } from "../problem/problem.ts";
import { worthOf } from "./problem.ts";
import type { Rebalanced } from "./types.ts";

export type Chosen = Omit<FoundOrders, "nodes" | "parts" | "broken"> & Pick<Rebalanced, "asHeld">;

/** Statements round an account's value to the cent. */
const CENT = 0.01;

const totalOf = (values: Float64Array): number => values.reduce((total, value) => total + value, 0);

const overLots = ({ sales }: OrderProblem, figure: "charges" | "gains"): number =>
  sales ? totalOf(sales[figure].map((each, place) => each * sales.shares[place])) : 0;

/** The first limit on trades that selling everything would break. Limits on weights have nothing left to limit. */
function conflictOf(order: OrderProblem): Message | undefined {
  const { held, maxTrades, sales, problem } = order;
  const count = held.filter(Boolean).length;
  const gain = overLots(order, "gains");
  const { tradeBounds } = problem;
  const isFrozen = (shares: number, i: number): boolean =>
    tradeBounds !== undefined &&
    shares !== 0 &&
    shares * entryOf(shares > 0 ? tradeBounds.low : tradeBounds.high, i) >= 0;
  if (count > maxTrades) return phrase`takes ${count} trades, but ${control("maxTrades")} is ${maxTrades}`;
  if (sales && gain > sales.maxGain)
    return phrase`realizes ${showSum(gain)}, but ${control("maxGain")} is ${sales.maxGain}`;
  if (held.some(isFrozen) && !problem.relax.includes("tradeBounds"))
    return phrase`sells what ${control("tradeBounds")} forbids to sell`;
}

/**
 * The sale of all holdings, if a withdrawal leaves no more than that sale costs.
 * @throws CrossfolioError `infeasible` if it is more than the account has.
 */
export function sellEverything(order: OrderProblem): Chosen | undefined {
  const { held, minCash } = order;
  const worth = worthOf(order);
  if (worth < -CENT) {
    const fault = `the cash of ${showSum(order.cash)} and the holdings total ${showSum(worth)}`;
    throw new CrossfolioError("infeasible", `${fault}: withdraw no more than the account is worth`);
  }
  if (order.cash >= 0 && worth > 0) return undefined;
  const trades = held.map((shares) => 0 - shares);
  const costs = trades.map((shares, column) => tradeCost(order, column, shares));
  const cash = worth - totalOf(costs);
  if (cash > CENT) return undefined;

  const conflict = conflictOf(order);
  if (conflict) throw new CrossfolioError("infeasible", phrase`to withdraw everything ${conflict}`);
  const isShort = cash < minCash - CENT;
  const message = `everything is sold, and after costs the cash is still ${showSum(minCash - cash)} short`;
  const warnings: Warning[] = isShort ? [{ code: "limit-missed", message }] : [];
  return {
    trades,
    costs,
    cash,
    weights: new Float64Array(held.length),
    trackingError: 0,
    loss: totalOf(costs) + overLots(order, "charges"),
    gap: 0,
    binding: [],
    missed: isShort ? [{ kind: "cash", name: "minCash", side: "min", limit: minCash, level: cash }] : [],
    warnings,
  };
}
