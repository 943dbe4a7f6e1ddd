/** What the rule on wash sales looks back on: the purchases and losses of the last 30 days, by identical assets. */
import { dateOfDay, dayNumber } from "../data/dates.ts";
import { CrossfolioError } from "../data/errors.ts";
import type { Member } from "../problem/by-asset.ts";
import type { Quoted } from "./market.ts";
import type { Account, TaxLot, Trade } from "./types.ts";

const WASH_SALE_DAYS = 30;

export const firstRecentDate = (today: string): string => dateOfDay(dayNumber(today) - WASH_SALE_DAYS);

export const purchaseOf = (lot: TaxLot): string | undefined => lot.purchased ?? lot.date;

export class Window {
  /** The earliest day within it. */
  readonly first: string;
  /** The columns of each set of identical assets of which the model has several. */
  readonly families: readonly (readonly number[])[];
  readonly nameOf: (asset: Member) => string;
  /** Leads from an asset toward the one that stands for its family. */
  readonly #heads = new Map<string, string>();
  readonly #bought = new Set<string>();
  readonly #soldAtLoss = new Set<string>();

  constructor(
    { lots, trades = [] }: Account,
    { assets, date }: Quoted,
    identical: readonly (readonly Member[])[],
    columnOf: (asset: Member) => number,
  ) {
    this.first = firstRecentDate(date as string);
    this.nameOf = (asset) => assets[columnOf(asset)] ?? String(asset);
    for (const members of identical) for (const member of members) this.#join(members[0], member);
    const families = new Map<string, number[]>();
    for (const asset of this.#heads.keys()) {
      const family = this.familyOf(asset);
      if (!families.has(family)) families.set(family, []);
      if (columnOf(asset) in assets) families.get(family)?.push(columnOf(asset));
    }
    this.families = [...families.values()].filter((columns) => columns.length > 1);

    for (const lot of lots)
      if (lot.shares > 0 && this.has(purchaseOf(lot))) this.#bought.add(this.familyOf(lot.asset));
    for (const trade of trades) if (this.has(trade.date)) this.#note(trade);
  }

  has(date: string | undefined): boolean {
    return date !== undefined && date >= this.first;
  }

  /** The same name for identical assets. */
  familyOf(asset: Member): string {
    let name = this.nameOf(asset);
    for (let head = this.#heads.get(name); head !== undefined && head !== name; head = this.#heads.get(name))
      name = head;
    return name;
  }

  get hasPurchases(): boolean {
    return this.#bought.size > 0;
  }

  wasBought(asset: Member): boolean {
    return this.hasPurchases && this.#bought.has(this.familyOf(asset));
  }

  wasSoldAtLoss(asset: Member): boolean {
    return this.#soldAtLoss.size > 0 && this.#soldAtLoss.has(this.familyOf(asset));
  }

  #join(first: Member, other: Member): void {
    const head = this.familyOf(first);
    this.#heads.set(this.familyOf(other), head).set(head, head);
  }

  #note({ asset, date, shares, gain, hasLoss }: Trade): void {
    if (shares > 0) this.#bought.add(this.familyOf(asset));
    if (shares >= 0) return;
    if (gain === undefined) {
      const fix = "give its gain, as an asset that was sold at a loss must not be bought";
      throw new CrossfolioError("lot", `the sale of ${asset} on ${date} may have been at a loss: ${fix}`);
    }
    if (gain < 0 || hasLoss) this.#soldAtLoss.add(this.familyOf(asset));
  }
}
