/** Direct indexing with and without tax in its objective, from each January. Usage: harvesting.ts PRICES.csv [YEARS] */
import { readFileSync } from "node:fs";
import { backtest } from "crossfolio";
import { rebalanceStrategy } from "crossfolio/account";
import { readReturns } from "crossfolio/csv";

const [text, years] = [readFileSync(process.argv[2], "utf8"), Number(process.argv[3] ?? 10)];
const [start, end] = [0, -1].map((at) => Number(readReturns(text).dates?.at(at)?.slice(0, 4)));
const policy = { tax: { shortRate: 0.408, longRate: 0.238 }, minTrade: 100, lotSize: 0, maxNodes: 10 };
const terms = { window: 250, rebalanceEvery: "month", capital: 1e6, cost: 0.0005 } as const;
const runs: number[][] = [];

for (let year = start + 2; year + years <= end; year++) {
  const returns = readReturns(text, { from: `${year - 2}`, to: `${year + years - 1}` });
  const { values, assets, dates = [] } = returns;
  const [n, periods] = [assets.length, dates.filter((date) => date >= `${year}`).length];
  // The index starts in equal parts, and never trades.
  const held = values.map(() => 1);
  for (let at = held.length - periods * n; at < held.length; at++) held[at] = held[at - n] * (1 + values[at]);
  const totals = dates.map((_, row) => held.subarray(row * n, (row + 1) * n).reduce((a, b) => a + b));
  const benchmark = { assets, dates, values: held.map((worth, at) => worth / totals[Math.floor(at / n)]) };
  const [aware, blind] = [true, false].map((weighsTax) => {
    const strategy = rebalanceStrategy({ ...policy, benchmark, weighsTax });
    const { tracking, taxes = [], afterTax, metrics } = backtest(returns, { strategy, periods, ...terms });
    const [error, tax] = [tracking?.yearly?.trackingError ?? 0, taxes.reduce((sum, { due }) => sum + due, 0)];
    return { error, tax: tax / 1e6, pretax: 1 + metrics.totalReturn, held: 0, sold: 0, ...afterTax };
  });
  const gain = (value: "pretax" | "held" | "sold"): number => aware[value] / blind[value] - 1;
  runs.push([aware.error, blind.error, aware.tax, blind.tax, gain("pretax"), gain("held"), gain("sold")]);
}

console.log(`The least, the median and the most of ${runs.length} starts`);
const names = ["Tracking error", "Tax paid"].flatMap((name) => [`${name}, harvesting`, `${name}, without`]);
for (const [k, name] of [...names, "Gain before tax", "Gain, held", "Gain, sold"].entries()) {
  const sorted = runs.map((run) => 100 * run[k]).sort((a, b) => a - b);
  console.log(`${name}: ${[0, runs.length >> 1, -1].map((at) => sorted.at(at)?.toFixed(2)).join("%, ")}%`);
}
