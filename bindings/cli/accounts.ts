/** The accounts that `--holdings`, `--cash` and `--trades` describe. */
import type { Account, Trade } from "../account/types.ts";
import { currencyOf, describeCash } from "../csv/account.ts";
import { readHoldings } from "../csv/holdings.ts";
import { lotsOf, mergeAccounts } from "../csv/rebalancing.ts";
import { readTrades } from "../csv/trades.ts";
import type { ListedTrade, Lot } from "../csv/types.ts";
import { counted } from "../csv/wording.ts";
import { listNames } from "../data/errors.ts";
import { type Reading, recordOptions } from "./by-asset.ts";
import { labelOf, readFile } from "./files.ts";
import { about, usageError } from "./terminal.ts";

/** With `--by-account` each has a name, and without it there is one. */
export interface Accounts {
  accounts: Account[];
  currency: string | undefined;
}

const UNNAMED = "(no name)";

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
  const { target, exchange, foreign } = markets;
  const pricing = { assets: target.assets, currency, exchange, foreign };
  const { lots = [], warnings = [] } = holdings
    ? about(label, () => lotsOf(holdings, pricing, flags.shortRate !== undefined))
    : {};
  if (holdings) {
    const assets = counted(Object.keys(holdings.shares).length, "asset");
    for (const line of [`${counted(lots.length, "lot")} of ${assets}`, ...describeCash(holdings)])
      log.note(`Holdings ${label}: ${line}`);
    log.warn([...holdings.warnings, ...warnings], label);
  }
  const trades = flags.trades === undefined ? [] : await read(flags.trades, readTrades);
  if (flags.trades !== undefined) {
    const known = new Set([...markets.target.assets, ...(flags.identical ?? []).flat()]);
    const others = [...new Set(trades.flatMap(({ asset }) => (known.has(asset) ? [] : asset)))];
    const remark = others.length > 0 ? `, some in assets that the prices lack (${listNames(others)})` : "";
    log.note(`Trades ${labelOf(flags.trades)}: ${counted(trades.length, "trade")}${remark}`);
  }
  const cash = holdings?.cashByAccount() ?? new Map();
  if (flags.byAccount) return { accounts: split(lots, cash, trades, reading), currency };
  const merged = mergeAccounts(lots, cash, flags.cash ?? 0);
  log.warn(merged.warnings);
  return { accounts: [{ ...merged.account, trades }], currency };
}
