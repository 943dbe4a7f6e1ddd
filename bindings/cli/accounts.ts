/** The accounts that `--holdings`, `--cash` and `--trades` describe. */
import type { Account, TaxLot, Trade } from "../account/types.ts";
import { currencyOf, describeCash } from "../csv/account.ts";
import { describeMix } from "../csv/currencies.ts";
import { readHoldings } from "../csv/holdings.ts";
import { readTrades } from "../csv/trades.ts";
import type { Holdings, ListedTrade, Lot } from "../csv/types.ts";
import { counted } from "../csv/wording.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { type Reading, recordOptions } from "./by-asset.ts";
import { labelOf, readFile } from "./files.ts";
import { about, textOf, usageError } from "./terminal.ts";

/** With `--by-account` each has a name, and without it there is one. */
export interface Accounts {
  accounts: Account[];
  currency: string | undefined;
}

const UNNAMED = "(no name)";

/** Costs in another currency are converted at the rate of their day. Only tax needs them, or any date. */
function lotsOf(holdings: Holdings, currency: string | undefined, { flags, markets, log }: Reading): Lot[] {
  const { exchange, foreign, target } = markets;
  const [assets, unstated] = [new Set(target.assets), new Set<string>()];
  const convert = ({ asset, cost = 0, date }: Lot, stated: string | undefined): number => {
    if (!assets.has(asset)) return cost;
    if (exchange && stated) return cost * exchange.rateOf(stated)(date);
    if (foreign?.has(asset)) unstated.add(asset);
    const mix = describeMix([
      [`the cost of ${asset}`, stated],
      ["the prices", currency],
    ]);
    if (mix) throw new CrossfolioError("currency", `gains would be in ${mix}: give rates with --fx`);
    return cost;
  };
  try {
    const lots = holdings.lots(convert);
    const message = `the costs of ${listNames([...unstated])} state no currency, and are taken to be in the account's`;
    if (unstated.size > 0) log.warn([{ code: "mixed-currencies", message }]);
    return lots;
  } catch (error) {
    if (!(error instanceof CrossfolioError) || flags.shortRate !== undefined) throw error;
    log.note(`Gains are not shown, as the lots could not be read: ${textOf(error)}`);
    return holdings.positions();
  }
}

function groupBy<Item extends { account?: string }>(
  items: readonly Item[],
): Map<string, Omit<Item, "account">[]> {
  const groups = new Map<string, Omit<Item, "account">[]>();
  for (const { account = "", ...item } of items)
    if (!groups.get(account)?.push(item)) groups.set(account, [item]);
  return groups;
}

/** Trades without an account are those of a household, to which all accounts belong. */
function split(lots: Lot[], cash: Map<string, number>, trades: ListedTrade[], { log }: Reading): Account[] {
  const [lotsBy, tradesBy] = [groupBy(lots), groupBy(trades)];
  const names = new Set(cash.keys());
  if (names.size === 1 && names.has(""))
    throw usageError(
      "--by-account needs a column of accounts in the holdings: name it with --map account=LABEL",
    );
  const strangers = [...tradesBy.keys()].filter((name) => name !== "" && !names.has(name));
  const message = `the trades of ${listNames(strangers)} are not used, as the holdings have no such account`;
  if (strangers.length > 0) log.warn([{ code: "left-out", message }]);
  const shared = tradesBy.get("") ?? [];
  return Array.from(names, (name) => ({
    name: name || UNNAMED,
    cash: cash.get(name) ?? 0,
    lots: lotsBy.get(name) ?? [],
    trades: name !== "" && tradesBy.has(name) ? [...(tradesBy.get(name) as Trade[]), ...shared] : shared,
  }));
}

function merge(
  lots: Lot[],
  cash: Map<string, number>,
  trades: ListedTrade[],
  { flags, log }: Reading,
): Account {
  const names = [...cash.keys()].filter(Boolean);
  const message = `the accounts ${listNames(names)} are rebalanced as one: --by-account takes each by itself`;
  if (names.length > 1) log.warn([{ code: "merged-accounts", message }]);
  return {
    cash: [...cash.values()].reduce((total, sum) => total + sum, flags.cash ?? 0),
    lots: lots as TaxLot[],
    trades,
  };
}

/** @param prices - Of all the target's assets. */
export async function readAccounts(prices: Float64Array, reading: Reading): Promise<Accounts> {
  const { flags, markets, log } = reading;
  const read = <Result>(path: string, parse: (text: string, options: object) => Result): Promise<Result> =>
    readFile(path, flags, (file) =>
      parse(file.text, { ...recordOptions(file, markets), dateOrder: file.dateOrder }),
    );
  const { holdings: path } = flags;
  const holdings = path === undefined ? undefined : await read(path, readHoldings);
  const currency = currencyOf(markets.target, prices, holdings);
  const label = labelOf(path ?? "");
  const lots = holdings ? about(label, () => lotsOf(holdings, currency, reading)) : [];
  if (holdings) {
    const assets = counted(Object.keys(holdings.shares).length, "asset");
    for (const line of [`${counted(lots.length, "lot")} of ${assets}`, ...describeCash(holdings)])
      log.note(`Holdings ${label}: ${line}`);
    log.warn(holdings.warnings, label);
  }
  const trades = flags.trades === undefined ? [] : await read(flags.trades, readTrades);
  if (flags.trades !== undefined) {
    const known = new Set([...markets.target.assets, ...(flags.identical ?? []).flat()]);
    const others = [...new Set(trades.flatMap(({ asset }) => (known.has(asset) ? [] : asset)))];
    const remark = others.length > 0 ? `, some in assets that the prices lack (${listNames(others)})` : "";
    log.note(`Trades ${labelOf(flags.trades)}: ${counted(trades.length, "trade")}${remark}`);
  }
  const parts = [lots, holdings?.cashByAccount() ?? new Map(), trades, reading] as const;
  return { accounts: flags.byAccount ? split(...parts) : [merge(...parts)], currency };
}
