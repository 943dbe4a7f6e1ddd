/** The lots of an account in a backtest, at prices that follow the returns. */
import type { Table } from "../data/table.ts";
import { openBook } from "./book.ts";
import { type Settled, settle } from "./ledger.ts";
import type { Rules } from "./policy.ts";
import type { Account } from "./types.ts";

/** A return of -100% would leave no price to count shares by. */
const LEAST_GROWTH = 1e-12;

export class SimulatedMarket {
  /** At the close before the present row. */
  readonly prices: Float64Array;
  readonly #table: Table;
  readonly #columns: ReadonlyMap<unknown, number>;
  #row: number;

  /** @param prices - At the close before `row`. */
  constructor(table: Table, row: number, prices: Float64Array) {
    this.prices = prices;
    this.#table = table;
    this.#columns = new Map(table.assets.map((asset, column) => [String(asset), column]));
    this.#row = row;
  }

  /** That of the prices. */
  get date(): string | undefined {
    return this.#table.dates?.[this.#row - 1];
  }

  moveTo(row: number): void {
    const { prices } = this;
    for (; this.#row < row; this.#row++)
      for (let i = 0, at = this.#row * prices.length; i < prices.length; i++)
        prices[i] *= Math.max(LEAST_GROWTH, 1 + this.#table.values[at + i]);
  }

  /** Each asset's holding as a share of some money. */
  weightsOf({ lots }: Account, worth: number): Float64Array {
    const shares = new Float64Array(this.prices.length);
    for (const lot of lots) shares[this.#columns.get(lot.asset) as number] += lot.shares;
    return shares.map((count, i) => (count * this.prices[i]) / worth);
  }

  /** Closes every position in some assets, at no cost. */
  sell(account: Account, columns: readonly number[], rules: Pick<Rules, "tax" | "identical">): Settled {
    const assets = columns.map((column) => String(this.#table.assets[column]));
    const prices = Float64Array.from(columns, (column) => this.prices[column]);
    const shape = { rows: 0, columns: columns.length, assets };
    const book = openBook(account, { shape, assets, prices, date: this.date, warnings: [] }, rules);
    const trades = book.held.map((shares) => 0 - shares);
    const cash = book.held.reduce((sum, shares, i) => sum + shares * prices[i], account.cash);
    return settle(book, { trades, costs: new Float64Array(columns.length), cash });
  }
}
