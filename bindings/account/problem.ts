/** An account under a policy, as the search for orders sees it. */
import type { Ban, OrderProblem } from "../orders/types.ts";
import { type Book, openBook } from "./book.ts";
import { checkAccount } from "./checks.ts";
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
  return caseUnder(account, market, checkPolicy(policyOf(account, policy), market));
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
