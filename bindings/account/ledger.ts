/** Books trades: the lots that they close, the gains that they realize, and the account that is left. */
import { tidy } from "../orders/lots.ts";
import { type Book, taxOn, termFinder } from "./book.ts";
import { plainPolicy } from "./policy.ts";
import type { ClosedLot, Order, Realized, Rebalanced, TaxLot, Trade } from "./types.ts";
import { type Closing, heldElsewhere, type Remains, washLosses } from "./wash-sales.ts";
import { firstRecentDate } from "./window.ts";

export type Settled = Pick<Rebalanced, "orders" | "account" | "tax" | "cash" | "costs">;

/** What is left of a trade, or of a lot, is rounding below this share of the position. */
export const DUST = 1e-12;

/** Without the fields that are `undefined`, which JSON would drop. */
function closedPart(lot: TaxLot, shares: number, price: number, term: ClosedLot["term"]): ClosedLot {
  const part: ClosedLot = { shares };
  if (lot.id !== undefined) part.id = lot.id;
  if (lot.date !== undefined) part.date = lot.date;
  if (lot.cost !== undefined) {
    part.cost = lot.cost;
    part.gain = shares * (lot.shares > 0 ? price - lot.cost : lot.cost - price);
  }
  if (term) part.term = term;
  return part;
}

/** The lots that a trade closes, and the signed shares that it then opens. */
function closeLots(book: Book, column: number, trade: number): { closings: Closing[]; opened: number } {
  const { account, market, held, queue, starts } = book;
  const closings: Closing[] = [];
  if (trade * held[column] >= 0) return { closings, opened: trade };
  const termOf = market.date === undefined ? undefined : termFinder(market.date);
  const size = Math.abs(held[column]);
  let rest = Math.abs(trade);
  for (let place = starts[column]; place < starts[column + 1] && rest > DUST * size; place++) {
    const lot = account.lots[queue[place]];
    const whole = Math.abs(lot.shares);
    const shares = rest >= whole - DUST * size ? whole : tidy(rest, size);
    // A short sale is short-term however long it was open.
    const term = lot.shares < 0 ? "short" : lot.date === undefined ? undefined : termOf?.(lot.date);
    closings.push({ at: queue[place], part: closedPart(lot, shares, market.prices[column], term) });
    rest -= shares;
  }
  const beyond = Math.abs(trade) > size * (1 + DUST);
  return { closings, opened: beyond ? tidy(held[column] + trade, Math.abs(trade)) : 0 };
}

function realize(closings: readonly Closing[], tax: Book["tax"]): Realized {
  const realized = { shortGain: 0, longGain: 0, disallowed: 0, due: 0 };
  for (const { part } of closings) {
    const { gain, term, disallowed = 0 } = part;
    if (gain === undefined || term === undefined) continue;
    realized[term === "long" ? "longGain" : "shortGain"] += gain + disallowed;
    realized.disallowed += disallowed;
    if (tax) realized.due += taxOn(gain + disallowed, term, tax);
  }
  return realized;
}

/** An order as the next rebalance must know it. */
function recordOf({ asset, shares, lots = [] }: Order, date: string): Trade {
  const gains = lots.map(({ gain }) => gain ?? Number.NaN);
  const gain = gains.reduce((total, own) => total + own, 0);
  const record: Trade = { asset, date, shares };
  if (gains.length > 0 && !Number.isNaN(gain)) record.gain = gain;
  else if (shares < 0 && gains.length === 0) record.gain = 0;
  if (!(gain < 0) && gains.some((own) => own < 0)) record.hasLoss = true;
  return record;
}

function lotsAfter(lots: readonly TaxLot[], remains: readonly (Remains | undefined)[]): TaxLot[] {
  const kept: TaxLot[] = [];
  lots.forEach((lot, at) => {
    const shares = remains[at]?.shares ?? lot.shares;
    if (remains[at]) for (const replacement of remains[at].replacements) kept.push(replacement);
    if (shares !== 0) kept.push(shares === lot.shares ? lot : { ...lot, shares });
  });
  return kept;
}

/** Signed shares and what they cost, by column, and the cash that they leave. */
export interface Fills {
  trades: ArrayLike<number>;
  costs: ArrayLike<number>;
  cash: number;
}

export function settle(book: Book, { trades, costs, cash: left }: Fills): Settled {
  const { account, market, window } = book;
  const { date, prices } = market;
  const remains = new Array<Remains | undefined>(account.lots.length);
  const remainsOf = (at: number): Remains => {
    remains[at] ??= { shares: account.lots[at].shares, replacements: [] };
    return remains[at];
  };

  const orders: Order[] = [];
  const closed: Closing[] = [];
  const bought: TaxLot[] = [];
  market.assets.forEach((asset, column) => {
    const [shares, price] = [trades[column], prices[column]];
    if (shares === 0) return;
    const order: Order = { asset, shares, price, value: shares * price, cost: costs[column] };
    const { closings, opened } = closeLots(book, column, shares);
    for (const closing of closings) {
      const rest = remainsOf(closing.at);
      rest.shares = tidy(rest.shares + Math.sign(shares) * closing.part.shares, Math.abs(rest.shares));
      closed.push(closing);
    }
    if (closings.length > 0) order.lots = closings.map(({ part }) => part);
    if (opened !== 0) bought.push({ asset, shares: opened, cost: price, ...(date && { date }) });
    orders.push(order);
  });

  const first = date === undefined ? "" : firstRecentDate(date);
  let recent = (account.trades ?? []).filter((trade) => trade.date >= first);
  const elsewhere =
    window?.hasPurchases && washLosses(account.lots, recent, closed, remainsOf, window, date as string);
  const kept = lotsAfter(account.lots, remains);
  if (window && elsewhere) {
    // A purchase whose shares were sold, or have replaced others, would otherwise count again.
    const assumed = heldElsewhere(kept, recent, window);
    recent = recent.map((trade, at) =>
      elsewhere[at] === assumed[at] ? trade : { ...trade, replaceable: elsewhere[at] },
    );
  }
  const records = date === undefined ? [] : orders.map((order) => recordOf(order, date));
  const cash = left + 0;
  return {
    orders,
    account: {
      ...account,
      ...(account.policy && { policy: plainPolicy(account.policy) }),
      cash,
      lots: kept.concat(bought),
      trades: recent.concat(records),
    },
    cash,
    costs: orders.reduce((paid, { cost }) => paid + cost, 0),
    tax: realize(closed, book.tax),
  };
}
