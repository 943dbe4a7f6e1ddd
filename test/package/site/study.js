import { rebalanceAll } from "crossfolio/account";
import { deflatedSharpe, rasCscv } from "crossfolio/study";
import { exactly, market } from "./scenario.js";

export async function study(workers) {
  const strategies = ["random", "min-variance", { kind: "ff-nn-sc-i", width: 4, epochs: 2 }];
  const result = await rasCscv(market(12, 1500, 7), { strategies, sizes: [3, 5], portfolios: 3, workers });
  const deflated = Array.from({ length: 30 }, (_, i) => deflatedSharpe(market(2 + i, 100, 8 + i)));
  const accounts = Array.from({ length: 40 }, (_, i) => ({
    cash: 500 * (i - 3),
    lots: [{ asset: i % 4, shares: 30, cost: 5 + i, date: "2020-01-02" }],
  }));
  const prices = { model: market(4, 100, 9), prices: [10, 20, 30, 40], date: "2099-01-01" };
  const policy = { benchmark: [0.1, 0.2, 0.3, 0.4], horizon: 252, tax: { shortRate: 0.4, longRate: 0.2 } };
  const orders = await rebalanceAll(accounts, prices, policy, { workers });
  return exactly({ ...result, deflated, orders: orders.map((own) => own.code ?? own) });
}
