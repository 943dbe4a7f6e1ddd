/** A portfolio's weights, and the orders that reach them. */
import { counted } from "../csv/wording.ts";
import { listNames } from "../data/errors.ts";
import { isTable } from "../data/table.ts";
import { openTo, resolveByAsset } from "../problem/by-asset.ts";
import { decimalsOf, fixed, money, percent, signedPercent } from "./format.ts";
import type { Orders, PortfolioOutcome } from "./outcome.ts";
import { type Columns, gridOf, present, type Section } from "./view.ts";

/** With more assets than this, those that are neither held nor traded are only counted. */
const LONGEST_FULL_LIST = 20;
/** A smaller change of weight is rounding. */
const UNCHANGED = 1e-9;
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

function orderColumns(orders: Orders, shown: readonly number[], hasTrades: boolean): Columns<number> {
  const { prices, shares, trades, weights } = orders;
  const column = (values: ArrayLike<number>): number[] => shown.map((i) => values[i]);
  const [priceOf, tradeOf] = [priceFormat(column(prices)), tradeFormat(column(trades))];
  const shareDecimals = decimalsOf(column(shares));
  return {
    Achieved: (i) => percent(weights[i]),
    Price: (i) => priceOf(prices[i]),
    Shares: (i) => fixed(shares[i], shareDecimals),
    Value: (i) => money(shares[i] && shares[i] * prices[i]),
    Trade: hasTrades && ((i) => tradeOf(trades[i])),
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

/** The weights before any trade. Where there are orders, those say what changes. */
function currentOf({ assets, options, orders }: PortfolioOutcome): Float64Array | undefined {
  const current = options?.current;
  if (current === undefined || orders || isTable(current)) return undefined;
  return resolveByAsset("current", current, openTo({ count: assets.length, assets }));
}

/** A long list of holdings would scatter the trades, which then come first, in a table of their own. */
export function holdingsSections(outcome: PortfolioOutcome): Section[] {
  const { assets, orders } = outcome;
  const { weights } = outcome.portfolio;
  const current = currentOf(outcome);
  const changeOf = (i: number): number =>
    current && Math.abs(weights[i] - current[i]) > UNCHANGED ? weights[i] - current[i] : 0;
  const isTrading = orders ? startsFromHoldings(orders) : current !== undefined;
  const tradeOf = (i: number): number =>
    orders ? orders.trades[i] && orders.trades[i] * orders.prices[i] : changeOf(i);
  const shown = [...assets.keys()]
    .filter((i) => assets.length <= LONGEST_FULL_LIST || weights[i] || tradeOf(i) || orders?.shares[i])
    .sort((a, b) => weights[b] - weights[a] || Number(tradeOf(b) !== 0) - Number(tradeOf(a) !== 0));
  const tableOf = (title: string, heading: string, rows: readonly number[]): Section => {
    const hasTrades = isTrading && (rows === shown || rows.some(tradeOf));
    return {
      title,
      grid: gridOf(rows, {
        [heading]: (i) => assets[i],
        Before: hasTrades && current && ((i) => percent(current[i])),
        Weight: (i) => percent(weights[i]),
        Change: hasTrades && current && ((i) => (changeOf(i) ? signedPercent(changeOf(i)) : "")),
        ...(orders && orderColumns(orders, rows, hasTrades)),
      }),
      bars: { label: "Weight", shares: rows.map((i) => weights[i]) },
    };
  };
  const hidden = assets.length - shown.length;
  const ofHoldings = [hidden && `Not held: ${counted(hidden, "other asset")}.`, describeSides(weights)];
  const ofOrders = orders ? [describeOrders(orders), describeOlderPrices(orders, assets)] : [];
  const title = orders ? "Holdings and orders" : "Holdings";
  const isLong = isTrading && shown.length > LONGEST_FULL_LIST;
  const traded = isLong ? shown.filter(tradeOf).sort((a, b) => tradeOf(a) - tradeOf(b)) : [];
  if (traded.length === 0 || traded.length === shown.length)
    return [
      { ...tableOf(title, "Asset", traded.length > 0 ? traded : shown), notes: [...ofHoldings, ...ofOrders] },
    ];
  const kept = shown.filter((i) => !tradeOf(i));
  return [
    {
      ...tableOf("Trades", "Traded", traded),
      bars: undefined,
      notes: [...ofOrders, orders && "Shares and values are those after the trades."],
    },
    { ...tableOf("Holdings that are not traded", "Not traded", kept), notes: ofHoldings },
  ];
}
