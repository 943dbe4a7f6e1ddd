/** From a broker's holdings to current weights, and from new weights to orders. The command and the playground share it. */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase, showSum } from "../data/message.ts";
import { type Shares, type SharesOptions, unpricedWarning, worthOf } from "../orders/shares.ts";
import { type Basis, ordersFor } from "../strategies/orders.ts";
import { describeMix } from "./currencies.ts";
import type { Quotes } from "./prepare.ts";
import type { CsvTable, Holdings } from "./types.ts";

/** The result of `wholeShares`, with the prices that it was given. */
export interface Orders
  extends Omit<Shares, "warnings" | "cost" | "turnover">,
    Partial<Pick<Shares, "warnings" | "cost" | "turnover">> {
  /** Of the weights that they achieve, per period. */
  trackingError?: number;
  prices: ArrayLike<number>;
  /** Of the prices and the cash, where a file states it. */
  currency?: string;
  /** Of the last row. */
  date?: string;
  /** Of each price, since an asset may not have traded on the last row. */
  dates?: readonly (string | undefined)[];
  /** The shares of each holding that has no live price. */
  leftAlone?: Readonly<Record<string, number>>;
}

/** What an account needs of a file of holdings. It is plain data, which can pass between threads. */
export type Held = Pick<Holdings, "shares" | "cash" | "currency" | "quotes">;

/** The line on rows of cash, if the file has any. */
export const describeCash = ({ cash, cashNames }: Holdings): string[] =>
  cashNames.length === 0 ? [] : [`${listNames(cashNames)} counted as cash, ${showSum(cash)} in all`];

/** A price this near to the broker's is in the broker's currency. One that is further off may have been converted. */
const SAME_PRICE = 0.03;

/** The one currency of the prices and the cash, if any is stated. */
export function currencyOf(
  { assets, currencies }: CsvTable,
  prices: Float64Array,
  held?: Held,
): string | undefined {
  const byAsset = new Map(currencies);
  const stated = assets.flatMap((asset, i) => {
    const quote = held?.quotes.get(asset);
    const isSame = quote && Math.abs(prices[i] / quote.price - 1) <= SAME_PRICE;
    const currency = byAsset.get(asset) ?? (isSame ? quote.currency : undefined);
    return currency && !Number.isNaN(prices[i]) ? [[asset, currency] as const] : [];
  });
  const mix = describeMix([...stated, ["the cash", held?.cash ? held.currency : undefined]]);
  if (!mix) return stated[0]?.[1];
  const fix = phrase`convert the prices to one currency, or give rates with ${control("fx")}`;
  throw new CrossfolioError("currency", phrase`the account would be in ${mix}: ${fix}`);
}

/** Cash and shares, at each asset's own last price. What has no live price is no part of it. */
export class Account {
  /** The weights held now, by name. */
  readonly current: Record<string, number>;
  /** Of the holdings alone. */
  readonly worth: number;
  /** With the cash. */
  readonly total: number;
  readonly #cash: number;
  readonly #currency: string | undefined;
  readonly #shares: Float64Array;
  readonly #target: CsvTable;
  readonly #quotes: Quotes;
  readonly #leftAlone: [asset: string, shares: number][];

  /** @param newCash - Beside that among the holdings. */
  constructor(target: CsvTable, quotes: Quotes, newCash: number, held?: Held) {
    const { assets } = target;
    const { prices } = quotes;
    const cash = newCash + (held?.cash ?? 0);
    const holdings = new Map(Object.entries(held?.shares ?? {}).filter(([, count]) => count !== 0));
    const priced = new Set(assets.filter((_, i) => !Number.isNaN(prices[i])));
    this.#currency = currencyOf(target, prices, held);
    this.#shares = Float64Array.from(assets, (asset) => holdings.get(asset) ?? 0);
    const total = worthOf(this.#shares, prices, cash);
    const weights = assets.map((asset, i): [string, number] => [
      asset,
      (this.#shares[i] * prices[i]) / total,
    ]);
    this.current = Object.fromEntries(weights.filter(([, weight]) => weight));
    this.worth = total - cash;
    this.total = total;
    this.#cash = cash;
    this.#target = target;
    this.#quotes = quotes;
    this.#leftAlone = [...holdings].filter(([asset]) => !priced.has(asset));
  }

  /** The warning on holdings without a live price, if there are any. */
  get unpriced(): Warning[] {
    return this.#leftAlone.length === 0 ? [] : [unpricedWarning(this.#leftAlone)];
  }

  order(
    weights: Float64Array,
    basis: Basis,
    trading: Pick<SharesOptions, "minTrade" | "lotSize"> = {},
  ): Orders {
    const { assets, dates } = this.#target;
    const { prices } = this.#quotes;
    const options = { ...trading, holdings: this.#shares, assets };
    const { warnings, ...orders } = ordersFor(weights, prices, this.#cash, options, basis);
    const isAllPriced = this.#leftAlone.length === 0;
    return {
      ...orders,
      warnings: [...warnings.filter(({ code }) => code !== "unpriced"), ...this.unpriced],
      prices,
      currency: this.#currency,
      date: dates?.at(-1),
      dates: dates && this.#quotes.dates,
      leftAlone: isAllPriced ? undefined : Object.fromEntries(this.#leftAlone),
    };
  }
}
