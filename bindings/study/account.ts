/** A study's account, a month at a time: it trades from where the last month's prices took its weights, to the new ones. */
import type { Span } from "../data/table.ts";
import { Account } from "../decisions/account.ts";
import { type Charges, chargesOf, costOptions, NO_CHARGES } from "../decisions/charges.ts";
import { restrictTerms } from "../problem/restrict.ts";
import type { Study } from "./jobs.ts";
import { rowsOf } from "./universe.ts";

type Setting = Pick<Study, "universe" | "blocks" | "cost">;

const knownReturns = new WeakMap<Study["blocks"], Float64Array[]>();

/** For each of these assets, its return in each scored month. A thread works it out once. */
function monthlyReturns({ universe, blocks }: Setting, assets: readonly number[]): Float64Array[] {
  const known = knownReturns.get(blocks) ?? [];
  knownReturns.set(blocks, known);
  const { columns } = universe;
  for (const asset of assets) {
    if (known[asset]) continue;
    const first = asset * rowsOf(universe);
    const returns: number[] = [];
    for (const { months } of blocks) {
      for (const { start, end } of months) {
        let factor = 1;
        for (let row = start; row < end; row++) factor *= 1 + (columns[first + row] || 0);
        returns.push(factor - 1);
      }
    }
    known[asset] = new Float64Array(returns);
  }
  return assets.map((asset) => known[asset]);
}

function chargesFor({ universe, cost }: Setting, columns: readonly number[]): Charges {
  if (!cost) return NO_CHARGES;
  const assets = columns.map((column) => universe.assets[column]);
  return chargesOf(restrictTerms(costOptions(cost), assets), assets);
}

export class MonthlyAccount {
  /** For each month, as shares of the portfolio: Σ|trade| and its cost, which the first purchase is spared. */
  readonly traded: Float64Array;
  readonly paid: Float64Array;
  /** Likewise, what short weights and borrowed cash cost on each of its rows. */
  readonly carry: Float64Array;
  readonly #account: Account;
  readonly #charges: Charges;
  readonly #months: readonly Span[];
  readonly #returns: readonly Float64Array[];
  readonly #room: Float64Array;

  constructor(study: Setting, assets: readonly number[], months: readonly Span[]) {
    const figures = new Float64Array(3 * months.length + assets.length);
    [this.traded, this.paid, this.carry] = [0, 1, 2].map((k) =>
      figures.subarray(k * months.length, (k + 1) * months.length),
    );
    this.#room = figures.subarray(3 * months.length);
    this.#account = new Account(assets.length);
    this.#charges = chargesFor(study, assets);
    this.#months = months;
    this.#returns = monthlyReturns(study, assets);
  }

  /** What the last month's weights have drifted to. */
  get weights(): Float64Array {
    return this.#account.weights;
  }

  /** Trades to a month's row of `monthly`, and holds that to the month's end. */
  pass(monthly: Float64Array, month: number): void {
    const [account, room, returns] = [this.#account, this.#room, this.#returns];
    for (let i = 0, at = month * room.length; i < room.length; i++) room[i] = monthly[at + i];
    account.trade(room, this.#charges);
    if (month > 0) {
      this.traded[month] = account.traded;
      this.paid[month] = account.paid;
    }
    for (let i = 0; i < room.length; i++) room[i] = returns[i][month];
    const { start, end } = this.#months[month];
    account.accrue(room, 0, 0, this.#charges, end - start);
    this.carry[month] = account.carry;
  }
}
