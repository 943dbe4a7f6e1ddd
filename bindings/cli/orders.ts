/** The account that `--cash` and `--holdings` describe. */
import { Account, describeCash, type Orders } from "../csv/account.ts";
import { readHoldings } from "../csv/holdings.ts";
import { counted } from "../csv/wording.ts";
import { listNames, type Warning } from "../data/errors.ts";
import type { Terms } from "../problem/terms.ts";
import type { Basis } from "../strategies/orders.ts";
import { optionsOf } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";
import { money } from "../views/format.ts";
import { listedAssets, type Reading, recordOptions } from "./by-asset.ts";
import { labelOf, readFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import { usageError } from "./terminal.ts";

export interface Desk {
  /** The weights that `--holdings` amounts to. */
  current: Terms["current"];
  /** On holdings that are no part of those weights, for want of a price. Orders repeat them. */
  unpriced: readonly Warning[];
  /** Of the holdings and the cash. */
  capital: number;
  order(weights: Float64Array, basis: Basis): Orders;
}

/** The account's worth stands for `--capital`. */
export const withCapital = (flags: Flags, desk: Desk | undefined): Flags =>
  flags.volumes === undefined ? flags : { ...flags, capital: flags.capital ?? desk?.capital };

/** `--holdings` sets the current weights of a strategy that takes them. Any other needs it only for its orders. */
export function withHoldings(spec: AnySpec, desk: Desk | undefined): AnySpec {
  const current = desk?.current;
  return current && optionsOf(spec.kind).includes("current") ? { ...spec, current } : spec;
}

export async function readAccount(reading: Reading): Promise<Desk | undefined> {
  const { flags, markets, log } = reading;
  const { cash, holdings: path, minTrade, lotSize: lots } = flags;
  if (cash === undefined && path === undefined) {
    if ((minTrade ?? lots) === undefined) return undefined;
    throw usageError("--min-trade and --lot-size are for orders: add --cash or --holdings");
  }
  const { target, quotes } = markets;
  if (!quotes) throw usageError("--cash and --holdings need prices, but the target holds returns");
  const holdings =
    path === undefined
      ? undefined
      : await readFile(path, flags, (file) => readHoldings(file.text, recordOptions(file, markets)));
  const account = new Account(target, quotes(), cash ?? 0, holdings);
  if (holdings) {
    const held = Object.keys(account.current);
    const label = labelOf(path as string);
    log.note(
      `Holdings ${label}: ${counted(held.length, "asset")} (${listNames(held)}), worth ${money(account.worth)}`,
    );
    for (const line of describeCash(holdings)) log.note(`Holdings ${label}: ${line}`);
    log.warn(holdings.warnings, label);
  }
  const lotSize =
    typeof lots === "string"
      ? await readFile(lots, flags, (file) => listedAssets(file, "lot", reading))
      : lots;
  return {
    current: holdings && account.current,
    unpriced: account.unpriced,
    capital: account.total,
    order(weights, basis) {
      const orders = account.order(weights, basis, { minTrade, lotSize });
      log.warn(orders.warnings ?? []);
      return orders;
    },
  };
}
