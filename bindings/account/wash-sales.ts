/**
 * Matches shares that are sold at a loss with those that replace them, as IRS Publication 550 has it. Only earlier
 * purchases can: orders never buy what they, or a recent trade, sell at a loss.
 */
import { dateOfDay, dayNumber } from "../data/dates.ts";
import { tidy } from "../orders/lots.ts";
import type { ClosedLot, TaxLot, Trade } from "./types.ts";
import { purchaseOf, type Window } from "./window.ts";

/** A lot as the orders leave it: the shares that are kept as they were, and those that have replaced others. */
export interface Remains {
  shares: number;
  replacements: TaxLot[];
}

/** The closing of part of the lot at a position of the account's list. */
export interface Closing {
  at: number;
  part: ClosedLot;
}

/** Recent shares, in one of the account's lots or else in another account. */
interface Purchase {
  date: string;
  at?: number;
  stock: { shares: number };
}

const byDate = (a: { date?: string }, b: { date?: string }): number =>
  a.date === b.date ? 0 : (a.date as string) < (b.date as string) ? -1 : 1;

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** For each trade, the shares that it bought for another account. One that these lots account for must not count twice. */
export function heldElsewhere(lots: readonly TaxLot[], trades: readonly Trade[], window: Window): number[] {
  const keyOf = ({ asset }: TaxLot | Trade, date?: string): string => `${date} ${window.nameOf(asset)}`;
  const own = new Map<string, number>();
  for (const lot of trades.length > 0 ? lots : []) {
    if (!window.has(purchaseOf(lot))) continue;
    const key = keyOf(lot, purchaseOf(lot));
    own.set(key, (own.get(key) ?? 0) + lot.shares);
  }
  return trades.map((trade) => {
    if (trade.shares <= 0) return 0;
    const key = keyOf(trade, trade.date);
    const shares = Math.min(trade.shares, own.get(key) ?? 0);
    own.set(key, (own.get(key) ?? 0) - shares);
    return trade.replaceable ?? tidy(trade.shares - shares, trade.shares);
  });
}

/** The shares take on the loss, and the time for which those that were sold had been held. */
function replacementOf(lot: TaxLot, shares: number, sold: ClosedLot, today: string): TaxLot {
  const daysHeld = dayNumber(today) - dayNumber(sold.date as string);
  return {
    ...lot,
    shares,
    // A holding that the model lacks need have no cost.
    ...(lot.cost !== undefined && { cost: lot.cost - (sold.gain as number) / sold.shares }),
    date: dateOfDay(dayNumber(lot.date as string) - daysHeld),
    purchased: lot.date,
  };
}

/**
 * Marks what each closing has `disallowed`, and moves it into the lots that remain. The oldest shares that are sold
 * meet the earliest that were bought. No share replaces twice, and no lot replaces a part of itself.
 * @param trades - Those within the window.
 * @param remainsOf - Gives a lot's entry, which is changed in place.
 * @returns What is left of `heldElsewhere`.
 */
export function washLosses(
  lots: readonly TaxLot[],
  trades: readonly Trade[],
  closings: readonly Closing[],
  remainsOf: (at: number) => Remains,
  window: Window,
  today: string,
): number[] {
  const elsewhere = heldElsewhere(lots, trades, window).map((shares) => ({ shares }));
  const purchases = new Map<string, Purchase[]>();
  lots.forEach(({ asset, date, purchased }, at) => {
    if (purchased === undefined && window.has(date))
      append(purchases, window.familyOf(asset), { date: date as string, at, stock: remainsOf(at) });
  });
  trades.forEach(({ asset, date }, at) => {
    append(purchases, window.familyOf(asset), { date, stock: elsewhere[at] });
  });
  // The earliest comes last, where it is dropped once it is used up.
  for (const list of purchases.values()) list.sort(byDate).reverse();

  const losses = closings.filter(({ part }) => (part.gain as number) < 0);
  for (const { at, part } of losses.sort((a, b) => byDate(a.part, b.part))) {
    const open = purchases.get(window.familyOf(lots[at].asset)) ?? [];
    let unmatched = part.shares;
    for (let next = open.length - 1; next >= 0 && unmatched > 0; next--) {
      const { stock, at: buyer } = open[next];
      if (buyer === at) continue;
      const shares = Math.max(0, Math.min(unmatched, stock.shares));
      unmatched = tidy(unmatched - shares, part.shares);
      stock.shares = tidy(stock.shares - shares, Math.abs(stock.shares));
      if (stock.shares <= 0) open.splice(next, 1);
      if (buyer !== undefined && shares > 0)
        remainsOf(buyer).replacements.push(replacementOf(lots[buyer], shares, part, today));
    }
    if (unmatched < part.shares) part.disallowed = -(part.gain as number) * (1 - unmatched / part.shares);
  }
  return elsewhere.map(({ shares }) => shares);
}
