/** A portfolio's weights, and the orders that reach them. */
import { counted } from "../csv/wording.ts";
import { listNames } from "../data/errors.ts";
import { decimalsOf, fixed, money, percent } from "./format.ts";
import type { Orders, PortfolioOutcome } from "./outcome.ts";
import { type Columns, gridOf, present, type Section } from "./view.ts";

/** With more assets than this, those that are neither held nor traded are only counted. */
const LONGEST_FULL_LIST = 20;
/** Prices that were adjusted for dividends have as many decimals as a double. */
const MOST_PRICE_DECIMALS = 4;
/** So have shares, where any fraction may be traded. */
const MOST_SHARE_DECIMALS = 6;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

const startsFromHoldings = ({ shares, trades }: Orders): boolean =>
  shares.some((count, i) => count !== trades[i]);

/** For a column of prices. */
export function priceFormat(prices: readonly number[]): (price: number) => string {
  const isPenny = prices.some((price) => price > 0 && price < 0.01);
  const decimals = decimalsOf(prices, isPenny ? undefined : MOST_PRICE_DECIMALS);
  return (price) => fixed(price, decimals);
}

/** For a column of signed shares. */
export function tradeFormat(trades: readonly number[]): (trade: number) => string {
  const isTiny = trades.some((trade) => trade !== 0 && Math.abs(trade) < 0.001);
  const decimals = decimalsOf(trades, isTiny ? undefined : MOST_SHARE_DECIMALS);
  return (trade) => (trade === 0 ? "" : `${trade > 0 ? "buy" : "sell"} ${fixed(Math.abs(trade), decimals)}`);
}

/** @param values - Of each trade, negative for a sale. */
export function describeTrades(values: readonly number[]): string {
  const side = (noun: string, sign: number): string => {
    const own = values.filter((value) => Math.sign(value) === sign);
    return own.length > 0 ? `${counted(own.length, noun)} for ${money(sign * sum(own))}` : "";
  };
  return present([side("purchase", 1), side("sale", -1)]).join(" and ") || "no trades";
}

function orderColumns(orders: Orders, shown: readonly number[]): Columns<number> {
  const { prices, shares, trades, weights } = orders;
  const column = (values: ArrayLike<number>): number[] => shown.map((i) => values[i]);
  const [priceOf, tradeOf] = [priceFormat(column(prices)), tradeFormat(column(trades))];
  const shareDecimals = decimalsOf(column(shares));
  return {
    Achieved: (i) => percent(weights[i]),
    Price: (i) => priceOf(prices[i]),
    Shares: (i) => fixed(shares[i], shareDecimals),
    Value: (i) => money(shares[i] && shares[i] * prices[i]),
    Trade: startsFromHoldings(orders) && ((i) => tradeOf(trades[i])),
  };
}

function describeOrders({ trades, prices, cash, cost, date, currency }: Orders): string {
  const sides = describeTrades(Array.from(trades, (count, i) => count && count * prices[i]));
  const unit = currency === undefined ? "" : `, in ${currency}`;
  return `At the prices of ${date ?? "the last row"}${unit}: ${sides}${cost ? `, which cost ${money(cost)}` : ""}, and ${money(cash)} is left in cash.`;
}

function describeOlderPrices({ trades, date, dates }: Orders, assets: readonly string[]): string | undefined {
  const older = assets.flatMap((asset, i) =>
    trades[i] && dates && dates[i] !== date ? `${asset} (${dates[i]})` : [],
  );
  return older.length > 0 ? `Traded at an older price: ${listNames(older)}.` : undefined;
}

function describeSides(weights: Float64Array): string | undefined {
  const [long, short] = [1, -1].map((sign) => [...weights].filter((weight) => Math.sign(weight) === sign));
  if (short.length === 0) return undefined;
  const side = (own: number[]): string => `${percent(Math.abs(sum(own)))} in ${counted(own.length, "asset")}`;
  return `Long ${side(long)}, and short ${side(short)}.`;
}

export function holdingsSection({ assets, portfolio: { weights }, orders }: PortfolioOutcome): Section {
  const isTraded = (i: number): number => Number(Boolean(orders?.trades[i]));
  const shown = [...assets.keys()]
    .filter((i) => assets.length <= LONGEST_FULL_LIST || weights[i] || orders?.trades[i] || orders?.shares[i])
    .sort((a, b) => weights[b] - weights[a] || isTraded(b) - isTraded(a));
  const hidden = assets.length - shown.length;
  return {
    title: orders ? "Holdings and orders" : "Holdings",
    grid: gridOf(shown, {
      Asset: (i) => assets[i],
      Weight: (i) => percent(weights[i]),
      ...(orders && orderColumns(orders, shown)),
    }),
    bars: shown.map((i) => weights[i]),
    notes: [
      hidden && `Not held: ${counted(hidden, "other asset")}.`,
      describeSides(weights),
      orders && describeOrders(orders),
      orders && describeOlderPrices(orders, assets),
    ],
  };
}
