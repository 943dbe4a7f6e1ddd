import { invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import type { Judgement } from "../orders/assess.ts";
import { nextTrade, tidy } from "../orders/lots.ts";
import { stateOrders } from "../orders/statement.ts";
import { stepperOf } from "../orders/steps.ts";
import type { LimitLevel } from "../orders/types.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { sellEverything } from "./closing.ts";
import { deriveMarket } from "./derive.ts";
import { washesOf } from "./identical.ts";
import { caseOf } from "./problem.ts";
import type { Account, Explanation, Market, Policy, Rebalanced, Step } from "./types.ts";

const keyOf = ({ kind, name, index, side }: LimitLevel): string => [kind, name, index, side].join();

/** A limit that the orders had to miss already forbids only what misses it by more. */
function limitAgainst(before: Judgement, after: Judgement): string | undefined {
  const misses = new Map(before.broken.map((own) => [keyOf(own), Math.abs(own.level - own.limit)]));
  const worse = after.broken.filter(
    (own) => Math.abs(own.level - own.limit) > (misses.get(keyOf(own)) ?? -1),
  );
  // Cash stops most purchases, but only until something else is sold.
  const limit = worse.find(({ kind }) => kind !== "cash") ?? worse.at(0);
  return limit?.kind === "bound" ? "bounds" : limit?.name;
}

/**
 * Says why each trade is what it is: what the next larger and the next smaller one would change in risk, cost and tax,
 * with all others as they are, and which limit forbids it.
 * @param result - Of `rebalance` with the same arguments. Only its `trades` are read.
 * @returns One entry an asset, in the order of the model.
 * @example
 * const model = { assets: ["OAK", "ELM"], mean: [0, 0], covariance: [[0.04, 0.01], [0.01, 0.09]] };
 * const given = [{ cash: 5000, lots: [] }, { model, prices: [50, 25] }, { benchmark: [0.5, 0.5], horizon: 1 }];
 * explain(...given, rebalance(...given))[0].more.limit; // "minCash"
 */
export function explain(
  account: Account,
  market: Market,
  policy: Policy,
  result: Pick<Rebalanced, "trades">,
): Explanation[] {
  const derived = deriveMarket(market);
  const { book, order } = caseOf(account, derived, policy);
  if (result?.trades === undefined) throw invalidOption("result", "that of rebalance", result);
  if (sellEverything(order))
    throw new CrossfolioError("empty", "the account is left with nothing, so no other trades are possible");
  const trades = resolveByAsset("trades", result.trades, order.problem);
  const judgeAt = stepperOf(stateOrders(derived.risk, order), trades);
  const families = new Map(
    book.window?.families.flatMap((family) => family.map((column) => [column, [family]])),
  );

  const stepOf = (column: number, side: -1 | 1): Step => {
    const trade = trades[column];
    const next = nextTrade(order, column, trade, side);
    const [before, after] = [judgeAt(column, trade), judgeAt(column, next)];
    trades[column] = next;
    const washes = washesOf(book, trades, families.get(column) ?? []).length > 0;
    trades[column] = trade;
    const change = (part: keyof Judgement["parts"]): number => after.parts[part] - before.parts[part];
    const [risk, cost, tax] = [change("risk") + change("holding"), change("costs"), change("charges")];
    const limit = washes ? `wash sale of ${derived.assets[column]}` : limitAgainst(before, after);
    const shares = tidy(next - trade, Math.abs(next) + Math.abs(trade));
    return { shares, risk, cost, tax, loss: risk + cost + tax, ...(limit && { limit }) };
  };
  return derived.assets.map((asset, column) => ({
    asset,
    trade: trades[column],
    more: stepOf(column, 1),
    less: stepOf(column, -1),
  }));
}
