/** Follows a taxed account through time: each call's `account` is the next one's input. */
import type { Table } from "crossfolio";
import { type Account, type Market, type Policy, type Rebalanced, rebalance } from "crossfolio/account";
import { DATE_OPTIONS, loadReturns } from "./shared/files.ts";
import { runScript } from "./shared/script.ts";
import { fixed, mean } from "./shared/statistics.ts";

const FIRST_PRICE = 50;
const TAX = { shortRate: 0.408, longRate: 0.238 };

/** A market every `step` rows, whose model is the `window` rows up to its day. Prices compound the returns. */
function marketsOf({ values, assets, dates }: Table, window: number, step: number): Market[] {
  const count = assets.length;
  const markets: Market[] = [];
  let prices = assets.map(() => FIRST_PRICE);
  for (let end = 1; end * count <= values.length; end++) {
    prices = prices.map((price, i) => price * (1 + values[(end - 1) * count + i]));
    if (end < window || (end - window) % step !== 0) continue;
    const rows = values.subarray((end - window) * count, end * count);
    markets.push({ prices, model: { values: rows, assets, dates: dates?.slice(end - window, end) } });
  }
  return markets;
}

function follow(cash: number, markets: readonly Market[], policy: Policy): Rebalanced[] {
  let account: Account = { cash, lots: [] };
  return markets.map((market) => {
    const result = rebalance(account, market, policy);
    account = result.account;
    return result;
  });
}

const trackingOf = (result: Rebalanced): number => 100 * (result.yearly ?? result).trackingError;

await runScript({
  title: "Tax against tracking error",
  files: ["PRICES"],
  options: {
    ...DATE_OPTIONS,
    cash: ["100000", "what the account starts with"],
    window: ["504", "the rows of each model"],
    step: ["21", "rows from one rebalance to the next"],
    aversions: ["10,100,1000", "the risk aversions to compare"],
  },
  *run(input) {
    const returns = loadReturns(input, input.files[0]);
    const rows = returns.values.length / returns.assets.length;
    const markets = marketsOf(returns, Math.min(rows, input.integer("window", 2)), input.integer("step", 1));
    const benchmark = returns.assets.map(() => 1 / returns.assets.length);
    const runs = input.integers("aversions", 1).map((riskAversion) => {
      const policy = { benchmark, riskAversion, tradingCost: 0.0005, minTrade: 25, tax: TAX };
      return { name: String(riskAversion), results: follow(input.integer("cash", 1), markets, policy) };
    });
    yield {
      title: `${markets.length} rebalances toward equal weights, in whole shares`,
      caption:
        "The tracking error is the model's. A negative tax is a credit, and the tax on gains that are still unrealized is left out.",
      xLabel: "Yearly tracking error in percent, by risk aversion",
      boxes: runs.map(({ name, results }) => ({ name, samples: results.map(trackingOf) })),
      table: {
        columns: ["Risk aversion", "Tracking error", "Orders", "Tax", "Worst gap"],
        rows: runs.map(({ name, results }) => [
          name,
          `${fixed(mean(results.map(trackingOf)), 2)}%`,
          results.reduce((count, { orders }) => count + orders.length, 0),
          fixed(
            results.reduce((due, { tax }) => due + tax.due, 0),
            0,
          ),
          `${fixed(Math.max(...results.map(({ gap, worth }) => (1e4 * gap) / worth)), 2)} bp`,
        ]),
      },
    };
  },
});
