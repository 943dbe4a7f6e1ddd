/** From a broker's holdings to current weights, and from new weights to orders. The command and the playground share it. */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import {
  ROUNDED_TERMS,
  type Shares,
  type SharesOptions,
  unpricedWarning,
  wholeShares,
  worthOf,
} from "../portfolios/shares.ts";
import { checkLimit, isByAsset, resolveByAsset } from "../problem/by-asset.ts";
import type { Terms } from "../problem/terms.ts";
import { readKeyed } from "./keyed.ts";
import type { Quotes } from "./prepare.ts";
import type { CsvTable, Decimal } from "./types.ts";

/** The result of `wholeShares`, with the prices that it was given. */
export interface Orders extends Omit<Shares, "warnings"> {
  warnings?: Warning[];
  prices: ArrayLike<number>;
  /** Of the last row. */
  date?: string;
  /** Of each price, since an asset may not have traded on the last row. */
  dates?: readonly (string | undefined)[];
  /** The shares of each holding that has no live price. */
  leftAlone?: Readonly<Record<string, number>>;
}

const spellingOf = (name: string): string => name.toUpperCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Reads a file such as `ticker,shares`. It may hold what the data lacks, such as a money fund, but not an asset
 * of the data under another spelling, which would be bought a second time.
 */
export function readHoldings(
  text: string,
  { assets, droppedAssets = [] }: CsvTable,
  decimal?: Decimal,
): Map<string, number> {
  const { shares } = readKeyed(text, ["shares"], { decimal, required: true });
  const holdings = new Map(Object.entries(shares).filter(([, count]) => count !== 0));
  const known = new Set([...assets, ...droppedAssets]);
  const unknown = [...holdings.keys()].filter((name) => !known.has(name));
  const bySpelling = new Map(assets.map((asset) => [spellingOf(asset), asset]));
  for (const name of unknown) {
    // An exchange's code may stand before or after the ticker: NYSE:IBM, IBM.N, IBM US Equity.
    const twin =
      bySpelling.get(spellingOf(name)) ?? bySpelling.get(spellingOf(name.replace(/^\w+:|[. ].*$/g, "")));
    if (twin !== undefined && !holdings.has(twin))
      throw new CrossfolioError(
        "unknown-asset",
        `the data has no ${name}, but has ${twin}: spell them alike, or take the row out`,
      );
  }
  if (unknown.length === 0 || unknown.length < holdings.size) return holdings;
  throw new CrossfolioError(
    "unknown-asset",
    `the data has no ${listNames(unknown)}; it has ${listNames(assets)}`,
  );
}

/** Cash and shares, at each asset's own last price. What has no live price is no part of it. */
export class Account {
  /** The weights held now, by name. */
  readonly current: Record<string, number>;
  /** Of the holdings alone. */
  readonly worth: number;
  readonly #cash: number;
  readonly #shares: Float64Array;
  readonly #target: CsvTable;
  readonly #quotes: Quotes;
  readonly #leftAlone: [asset: string, shares: number][];

  constructor(
    target: CsvTable,
    quotes: Quotes,
    cash: number,
    holdings: ReadonlyMap<string, number> = new Map(),
  ) {
    const { assets } = target;
    const { prices } = quotes;
    const priced = new Set(assets.filter((_, i) => !Number.isNaN(prices[i])));
    this.#shares = Float64Array.from(assets, (asset) => holdings.get(asset) ?? 0);
    const total = worthOf(this.#shares, prices, cash);
    const weights = assets.map((asset, i): [string, number] => [
      asset,
      (this.#shares[i] * prices[i]) / total,
    ]);
    this.current = Object.fromEntries(weights.filter(([, weight]) => weight));
    this.worth = total - cash;
    this.#cash = cash;
    this.#target = target;
    this.#quotes = quotes;
    this.#leftAlone = [...holdings].filter(([asset]) => !priced.has(asset));
  }

  /** The warning on holdings without a live price, if there are any. */
  get unpriced(): Warning[] {
    return this.#leftAlone.length === 0 ? [] : [unpricedWarning(this.#leftAlone)];
  }

  /** @param terms - Those under which the weights were chosen. */
  order(
    weights: Float64Array,
    terms: Terms = {},
    trading: Pick<SharesOptions, "minTrade" | "lotSize"> = {},
  ): Orders {
    const { assets, dates } = this.#target;
    const { prices } = this.#quotes;
    const options = { ...this.#limitsFor(weights, terms), ...trading, holdings: this.#shares, assets };
    const { warnings, ...orders } = wholeShares(weights, prices, this.#cash, options);
    const isAllPriced = this.#leftAlone.length === 0;
    return {
      ...orders,
      warnings: [...warnings.filter(({ code }) => code !== "unpriced"), ...this.unpriced],
      prices,
      date: dates?.at(-1),
      dates: dates && this.#quotes.dates,
      leftAlone: isAllPriced ? undefined : Object.fromEntries(this.#leftAlone),
    };
  }

  /** An asset that is not eligible gets no weight whatever its lower bound, and its sale is exempt from the turnover. */
  #limitsFor(weights: Float64Array, terms: Terms): SharesOptions {
    const { assets } = this.#target;
    const limits: SharesOptions = Object.fromEntries(ROUNDED_TERMS.map((name) => [name, terms[name]]));
    if (terms.bounds) {
      const [low, high] = terms.bounds;
      const lows = isByAsset(low)
        ? resolveByAsset("bounds", low, { count: assets.length, assets }, 0, checkLimit)
        : low;
      limits.bounds = [
        weights.map((weight, i) => Math.min(weight, typeof lows === "number" ? lows : lows[i])),
        high,
      ];
    }
    if (terms.maxTurnover !== undefined) {
      const held = resolveByAsset("current", this.current, { count: assets.length, assets });
      const turnover = weights.reduce((total, weight, i) => total + Math.abs(weight - held[i]), 0);
      limits.maxTurnover = Math.max(terms.maxTurnover, turnover);
    }
    return limits;
  }
}
