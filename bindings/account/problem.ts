/** An account under a policy, as the search for orders sees it. */
import type { Ban, LimitLevel, OrderProblem } from "../orders/types.ts";
import { entryOf } from "../problem/problem.ts";
import { type Book, openBook } from "./book.ts";
import { checkAccount, checkNames } from "./checks.ts";
import type { Quoted } from "./market.ts";
import { checkPolicy, policyOf, type Rules } from "./policy.ts";
import type { Account, Policy } from "./types.ts";

export interface Case {
  book: Book;
  rules: Rules;
  order: OrderProblem;
}

export const noPurchase = (column: number, { assets }: Quoted): Ban => ({
  column,
  mostSold: Infinity,
  mostBought: 0,
  name: `wash sale of ${assets[column]}`,
});

export function caseOf(given: Account, market: Quoted, policy: Policy): Case {
  const account = checkAccount(given);
  const rules = checkPolicy(policyOf(account, policy), market);
  checkNames(account, market, rules);
  return caseUnder(account, market, rules);
}

/** @param account - One that has passed `checkAccount`. */
export function caseUnder(account: Account, market: Quoted, rules: Rules): Case {
  const book = openBook(account, market, rules);
  const { held, sales, window } = book;
  const bans: Ban[] = [];
  market.assets.forEach((asset, column) => {
    if (window?.wasSoldAtLoss(asset)) bans.push(noPurchase(column, market));
  });
  return { book, rules, order: { ...rules.trading, held, cash: account.cash, sales, bans } };
}

/** The cash plus the value of the holdings that the model has. */
export const worthOf = ({ held, prices, cash }: OrderProblem): number =>
  held.reduce((worth, shares, column) => worth + shares * prices[column], cash);

/**
 * An asset that is under its lower bound, and that a wash sale keeps from being bought, stands as it is. In place.
 * @returns The bounds that are then missed.
 */
export function waiveBannedBounds({ book: { market, window }, order }: Case): LimitLevel[] {
  const { problem, held, prices } = order;
  const worth = worthOf(order);
  const missed: LimitLevel[] = [];
  const low = Float64Array.from(market.assets, (name, column) => {
    const [limit, level] = [entryOf(problem.low, column), (held[column] * prices[column]) / worth];
    if (level >= limit || !window?.wasSoldAtLoss(name)) return limit;
    missed.push({ kind: "bound", name, side: "min", limit, level });
    order.bans = [...(order.bans ?? []), { ...noPurchase(column, market), mostSold: 0 }];
    return 0;
  });
  if (missed.length > 0) order.problem = { ...problem, low };
  return missed;
}
