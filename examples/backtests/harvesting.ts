/** Direct indexing with and without tax in its objective, from each January. Usage: harvesting.ts PRICES.csv [YEARS] */
import { readFileSync } from "node:fs";
import { backtest } from "crossfolio";
import { rebalanceStrategy } from "crossfolio/account";
import { readReturns } from "crossfolio/csv";

const [text, years] = [readFileSync(process.argv[2], "utf8"), Number(process.argv[3] ?? 10)];
const [start, end] = [0, -1].map((at) => Number(readReturns(text).dates?.at(at)?.slice(0, 4)));
const policy = { tax: { shortRate: 0.408, longRate: 0.238 }, minTrade: 100, lotSize: 0, maxNodes: 10 };
const terms = { window: 250, rebalanceEvery: "month", capital: 1e6, cost: 0.0005 } as const;
const runs: Record<string, number[]> = {};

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
  const add = (name: string, share: number): void => void (runs[name] = [...(runs[name] ?? []), 100 * share]);
  for (const [name, own] of Object.entries({ harvesting: aware, "without it": blind })) {
    add(`Tracking error, ${name}`, own.error);
    add(`Tax paid over the capital, ${name}`, own.tax);
  }
  for (const value of ["pretax", "held", "sold"] as const) add(`Gain, ${value}`, aware[value] / blind[value] - 1);
}
for (const [name, all] of Object.entries(runs)) {
  const spread = [0, all.length >> 1, -1].map((at) => all.toSorted((a, b) => a - b).at(at)?.toFixed(2));
  console.log(`${name}: ${spread.join("%, ")}% (least, median and most of ${all.length} starts)`);
}
