/** An account's orders as the rows of a CSV file, with every digit. */
import type { Order, Rebalanced } from "../account/types.ts";
import type { Cell } from "../csv/write.ts";
import { gainOf } from "./rebalance.ts";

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

export const orderHeader = (byLot: boolean): string[] => (byLot ? LOT_HEADER : ORDER_HEADER);

export const orderRecords = ({ orders }: Rebalanced, byLot: boolean): Cell[][] =>
  byLot
    ? orders.flatMap(lotRecords)
    : orders.map((order) => [
        ...tradeCells(order),
        gainOf(order, "short") ?? "",
        gainOf(order, "long") ?? "",
      ]);
