/** What `rebalance` prints. */
import type { Order, Rebalanced } from "../../account/types.ts";
import type { Cell } from "../../csv/write.ts";
import { type AccountsOutcome, accountsView, isRebalanced } from "../../views/accounts.ts";
import { gainOf, type RebalanceOutcome, rebalanceView } from "../../views/rebalance.ts";
import { type Formats, paragraphsOf } from "../output.ts";

const TRADE = ["asset", "side", "shares", "price", "value", "cost"];
const ORDER_HEADER = [...TRADE, "shortGain", "longGain"];
const LOT_HEADER = [...TRADE, "lot", "lotDate", "lotCost", "gain", "term", "disallowed"];

/** Signed shares, with their part of the order's value and cost. */
function tradeCells({ asset, price, cost, shares: all }: Order, shares = all): Cell[] {
  return [asset, all > 0 ? "buy" : "sell", shares, price, shares * price, (cost * shares) / all];
}

/** A row for each lot that is closed, and one for the shares that open a new lot. */
function lotRecords(order: Order): Cell[][] {
  const { shares: all, lots = [] } = order;
  const closed = lots.map(({ shares, id, date, cost, gain, term, disallowed }) => [
    ...tradeCells(order, Math.sign(all) * shares),
    ...[id, date, cost, gain, term, disallowed].map((cell) => cell ?? ""),
  ]);
  const opened = lots.reduce((rest, { shares }) => rest - Math.sign(all) * shares, all);
  const blanks = LOT_HEADER.slice(TRADE.length).fill("");
  return Math.abs(opened) > 1e-9 * Math.abs(all)
    ? [...closed, [...tradeCells(order, opened), ...blanks]]
    : closed;
}

const recordsOf = ({ orders }: Rebalanced, byLot: boolean): Cell[][] =>
  byLot
    ? orders.flatMap(lotRecords)
    : orders.map((order) => [
        ...tradeCells(order),
        gainOf(order, "short") ?? "",
        gainOf(order, "long") ?? "",
      ]);

export function rebalanceFormats(outcome: RebalanceOutcome, byLot: boolean): Formats {
  const { assets, date, currency, result, explanation, warnings } = outcome;
  return {
    table: () => paragraphsOf(rebalanceView(outcome, byLot)),
    csv: () => [byLot ? LOT_HEADER : ORDER_HEADER, ...recordsOf(result, byLot)],
    json: () => ({ date, currency, assets, ...result, explanation, warnings }),
  };
}

export function accountsFormats(
  outcome: AccountsOutcome,
  assets: readonly string[],
  byLot: boolean,
): Formats {
  const { names, results, date, currency, warnings } = outcome;
  return {
    table: () => paragraphsOf(accountsView(outcome)),
    csv: () => [
      ["account", ...(byLot ? LOT_HEADER : ORDER_HEADER)],
      ...results.flatMap((own, at) =>
        isRebalanced(own) ? recordsOf(own, byLot).map((cells) => [names[at], ...cells]) : [],
      ),
    ],
    json: () => ({
      date,
      currency,
      assets,
      accounts: results.map((own, at) => ({
        name: names[at],
        ...(isRebalanced(own) ? own : { error: own }),
      })),
      warnings,
    }),
  };
}
