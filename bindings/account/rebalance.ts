import { listNames, type Warning } from "../data/errors.ts";
import { assessOrders } from "../orders/assess.ts";
import type { Book } from "./book.ts";
import { type Chosen, sellEverything } from "./closing.ts";
import { type Derived, deriveMarket } from "./derive.ts";
import { findWithoutWashes } from "./identical.ts";
import { settle } from "./ledger.ts";
import { type Case, caseOf, worthOf } from "./problem.ts";
import { isProved, unprovedWarning } from "./proof.ts";
import type { Account, Market, Policy, Rebalanced } from "./types.ts";

function leftAloneWarnings({ leftAlone }: Book): Warning[] {
  const holdings = listNames(Array.from(leftAlone, ([asset, shares]) => `${asset} (${shares})`));
  const message = `the model lacks ${holdings}, so those shares are left alone and not counted`;
  return leftAlone.size > 0 ? [{ code: "left-alone", message }] : [];
}

/** The best orders, or none if they gain too little, or if none are proved to be as good. */
function choose(own: Case, market: Derived, worth: number): Chosen {
  const found = findWithoutWashes(own, market);
  if (!isProved(found.gap, worth)) found.warnings = [...found.warnings, unprovedWarning(found.gap, worth)];

  const none = new Float64Array(market.assets.length);
  const asHeld = assessOrders(market.risk, own.order, none);
  const benefit = asHeld.loss - found.loss;
  const isWanted =
    asHeld.broken.length > 0 || (benefit > own.rules.minBenefit && !isProved(found.gap + benefit, worth));
  if (isWanted || found.trades.every((shares) => shares === 0)) return { ...found, asHeld };
  return { ...found, ...asHeld, asHeld, trades: none, gap: Math.max(0, found.gap + benefit), binding: [] };
}

/** JSON has no -0. */
const toList = (values: Float64Array): number[] => Array.from(values, (value) => value + 0);

/** `rebalance` on a market that has been derived. */
export const rebalanceOn = (account: Account, market: Derived, policy: Policy): Rebalanced =>
  rebalanceCase(caseOf(account, market, policy), market);

export function rebalanceCase(own: Case, market: Derived): Rebalanced {
  const worth = worthOf(own.order);
  const chosen = sellEverything(own.order) ?? choose(own, market, worth);
  const { trackingError, loss, gap, binding, missed, asHeld } = chosen;
  const year = own.order.problem.periodsPerYear;
  return {
    trades: toList(chosen.trades),
    ...settle(own.book, chosen),
    worth,
    weights: toList(chosen.weights),
    trackingError,
    ...(year && { periodsPerYear: year, yearly: { trackingError: trackingError * Math.sqrt(year) } }),
    loss,
    gap,
    ...(asHeld && { asHeld: { trackingError: asHeld.trackingError, loss: asHeld.loss } }),
    binding,
    missed,
    warnings: [...market.warnings, ...leftAloneWarnings(own.book), ...chosen.warnings],
  };
}

/**
 * The orders that bring an account nearest to a benchmark for what they cost in fees and tax, with a proof. With V the
 * account's worth and w its weights after trading, they minimise, in money and within every limit of the policy,
 * V·horizon·(riskAversion / 2·(w - b)ᵀS(w - b) - expectedReturnsᵀw) + costs + fees + tax.
 * The problem is that of Moehle, Kochenderfer, Boyd and Ang, arXiv:2008.04985.
 * @param market - Its risk is derived once for as long as its `model` is the same object with the same numbers.
 * @throws CrossfolioError `infeasible` if no orders meet the limits; `price`, `date` or `lot` for a fault in those.
 * @example
 * const model = { assets: ["OAK", "ELM"], mean: [0, 0], covariance: [[0.04, 0.01], [0.01, 0.09]] };
 * const account = { cash: 0, lots: [{ asset: "OAK", shares: 100 }] };
 * rebalance(account, { model, prices: [50, 25] }, { benchmark: [0.5, 0.5], horizon: 1 }).trades; // [-50, 100]
 */
export function rebalance(account: Account, market: Market, policy: Policy): Rebalanced {
  return rebalanceOn(account, deriveMarket(market), policy);
}
