/** The tax on some trades, worked out lot by lot as on paper. */
import { columnFinder, UNKNOWN } from "../account/checks.ts";
import type { Quoted } from "../account/market.ts";
import type { Rules } from "../account/policy.ts";
import type { Account, Realized, TaxLot } from "../account/types.ts";
import { dayNumber } from "../data/dates.ts";
import type { Member } from "../problem/by-asset.ts";

export interface Ledger extends Realized {
  /** The tax and the net gain as the search counts them, without the losses of what was recently bought. */
  counted: { tax: number; gain: number };
  /** The disallowed losses that go into the cost of this account's own lots. */
  carried: number;
  /** What the shares that are closed had cost. */
  basis: number;
  /** The assets whose purchase makes a wash sale. */
  washed: string[];
}

interface Sale {
  lot: TaxLot;
  shares: number;
  /** Of one share. */
  gain: number;
  isLong: boolean;
}

/** Recent shares that may replace others. Those of another account have no lot. */
interface Stock {
  day: number;
  shares: number;
  lot?: TaxLot;
}

function grouped<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): (key: Key) => Item[] {
  const groups = new Map<Key, Item[]>(items.map((item) => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return (key) => groups.get(key) ?? [];
}

/** Each name with the first of those that it is identical to, directly or through others. */
function familiesOf(lists: readonly (readonly string[])[]): Map<string, string> {
  const families = new Map<string, string>();
  for (const names of lists) {
    const joined = new Set(names.map((name) => families.get(name) ?? name));
    for (const [name, family] of families) if (joined.has(family)) families.set(name, names[0]);
    for (const name of names) families.set(name, names[0]);
  }
  return families;
}

function isLongTerm({ date, shares }: TaxLot, today: string | undefined): boolean {
  if (date === undefined || today === undefined || shares < 0) return false;
  return today > `${String(Number(date.slice(0, 4)) + 1).padStart(4, "0")}${date.slice(4)}`;
}

const boughtOn = ({ purchased, date }: TaxLot): number => dayNumber(purchased ?? date ?? "0000-01-01");

/** Takes `shares` from the lots in their order. */
function take(queue: readonly Omit<Sale, "shares">[], shares: number): Sale[] {
  let rest = shares;
  return queue.flatMap((sale) => {
    const taken = Math.min(rest, Math.abs(sale.lot.shares));
    rest -= taken;
    return taken > 1e-11 * shares ? { ...sale, shares: taken } : [];
  });
}

/** The shares of each loss that are replaced, in all and in this account. It uses up `stocks`. */
function match(sale: Sale, stocks: readonly Stock[]): { all: number; own: number } {
  const replaced = { all: 0, own: 0 };
  for (const stock of stocks) {
    const shares = stock.lot === sale.lot ? 0 : Math.min(stock.shares, sale.shares - replaced.all);
    stock.shares -= shares;
    replaced.all += shares;
    if (stock.lot?.cost !== undefined) replaced.own += shares;
  }
  return replaced;
}

export function ledgerOf(account: Account, market: Quoted, rules: Rules, trades: Float64Array): Ledger {
  const { assets, prices, date: today } = market;
  const { tax } = rules;
  const columnOf = columnFinder(market);
  const nameOf = (asset: Member): string =>
    columnOf(asset) === UNKNOWN ? String(asset) : assets[columnOf(asset)];
  const families = familiesOf(rules.identical.map((members) => members.map(nameOf)));
  const familyOf = (asset: Member): string => families.get(nameOf(asset)) ?? nameOf(asset);
  const isRecent = (day: number): boolean => tax !== undefined && day >= dayNumber(today as string) - 30;
  // The same object may stand twice in a list.
  const lots = account.lots.filter(({ shares }) => shares !== 0).map((lot) => ({ ...lot }));
  const lotsOf = grouped(lots, ({ asset }) => nameOf(asset));
  const recentLotsOf = grouped(
    lots.filter((lot) => isRecent(boughtOn(lot))),
    ({ asset }) => familyOf(asset),
  );
  const recent = (account.trades ?? []).filter(({ date }) => isRecent(dayNumber(date)));
  const recentTradesOf = grouped(recent, ({ asset }) => familyOf(asset));
  const wasBought = (asset: Member): boolean =>
    [...recentLotsOf(familyOf(asset)), ...recentTradesOf(familyOf(asset))].some(({ shares }) => shares > 0);
  const taxOn = (gain: number, isLong: boolean): number =>
    tax ? (isLong ? tax.longRate : tax.shortRate) * (gain > 0 ? gain : tax.lossValue * gain) : 0;

  const counted = { tax: 0, gain: 0 };
  const sales = assets.flatMap((asset, i) => {
    const closable = lotsOf(asset).filter(({ shares }) => shares * trades[i] < 0);
    const floor = closable.length > 0 && wasBought(asset) ? 0 : -Infinity;
    const chargeOf = ({ gain, isLong }: Omit<Sale, "shares">): number => taxOn(Math.max(floor, gain), isLong);
    const queue = closable
      .map((lot) => ({
        lot,
        gain: Math.sign(lot.shares) * (prices[i] - (lot.cost ?? Number.NaN)),
        isLong: isLongTerm(lot, today),
      }))
      .sort((a, b) => boughtOn(a.lot) - boughtOn(b.lot));
    if (tax?.lotOrder === "least-tax") queue.sort((a, b) => chargeOf(a) - chargeOf(b) || a.gain - b.gain);
    const own = take(queue, Math.abs(trades[i]));
    for (const sale of tax ? own : []) {
      counted.tax += sale.shares * chargeOf(sale);
      counted.gain += sale.shares * Math.max(floor, sale.gain);
    }
    return own;
  });

  const sold = new Map(sales.map(({ lot, shares }) => [lot, shares]));
  const stocksOf = (family: string): Stock[] => {
    const listed = recentLotsOf(family).map((lot) => ({ lot, shares: lot.shares }));
    const elsewhere = recentTradesOf(family).map(({ asset, date, shares, replaceable }) => {
      let unlisted = Math.max(0, shares);
      for (const own of listed) {
        if (nameOf(own.lot.asset) !== nameOf(asset) || boughtOn(own.lot) !== dayNumber(date)) continue;
        const same = Math.min(unlisted, own.shares);
        own.shares -= same;
        unlisted -= same;
      }
      return { day: dayNumber(date), shares: shares > 0 ? (replaceable ?? unlisted) : 0 };
    });
    const kept = recentLotsOf(family)
      .filter(({ purchased, shares }) => purchased === undefined && shares > 0)
      .map((lot) => ({ lot, day: boughtOn(lot), shares: lot.shares - (sold.get(lot) ?? 0) }));
    return [...kept, ...elsewhere].sort((a, b) => a.day - b.day);
  };

  const ledger = { shortGain: 0, longGain: 0, disallowed: 0, due: 0, carried: 0, basis: 0 };
  const stocks = new Map<string, Stock[]>();
  const known = sales.filter(
    ({ gain, lot }) => !Number.isNaN(gain) && (lot.shares < 0 || (lot.date && today)),
  );
  for (const sale of known.sort((a, b) => dayNumber(a.lot.date ?? "") - dayNumber(b.lot.date ?? "") || 0)) {
    const { lot, shares, gain, isLong } = sale;
    const family = familyOf(lot.asset);
    if (gain < 0 && !stocks.has(family)) stocks.set(family, stocksOf(family));
    const replaced = match(sale, gain < 0 ? (stocks.get(family) as Stock[]) : []);
    const allowed = gain * (shares - replaced.all);
    ledger[isLong ? "longGain" : "shortGain"] += allowed;
    ledger.due += taxOn(allowed, isLong);
    ledger.disallowed -= gain * replaced.all;
    ledger.carried -= gain * replaced.own;
    ledger.basis += shares * (lot.cost as number);
  }

  const wasSoldAtLoss = (family: string): boolean =>
    stocks.has(family) ||
    recentTradesOf(family).some(({ shares, gain = 0, hasLoss }) => shares < 0 && (gain < 0 || hasLoss));
  const washed = assets.filter((asset, i) => tax && trades[i] > 0 && wasSoldAtLoss(familyOf(asset)));
  return { ...ledger, counted, washed };
}
