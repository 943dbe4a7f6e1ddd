/** A long-short momentum book, neutral in each sector. Usage: momentum.ts MEMBERS.csv SECTORS.csv FACTORS.csv */
import { readFileSync } from "node:fs";
import { backtest, type WeightFunction } from "crossfolio";
import { readGroups, readReturns } from "crossfolio/csv";

const [members, sectors, french] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
const returns = readReturns(members, { missing: "keep" });
const factors = readReturns(french, { input: "percent" });
const groups = readGroups(sectors, { column: "Sector" }).groups.map(({ name, assets }) => {
  return { name, assets: assets.filter((asset) => returns.assets.includes(asset)), min: 0, max: 0 };
});
const cost = { tradingCost: 0.0005, impact: 0.01, borrowCost: 0.005 / 252 };

/** Each point of log return over the past year, but for its last month, is worth 0.1 points a year. */
const strategy: WeightFunction = ({ values, assets }) => {
  const expectedReturns = new Float64Array(assets.length);
  for (let at = 0; at < values.length - 21 * assets.length; at++)
    expectedReturns[at % assets.length] += (0.1 / 252) * Math.log1p(values[at]);
  const limits = { budget: 0, bounds: [-0.02, 0.02], maxLeverage: 2 } as const;
  return { kind: "mean-variance", riskAversion: 20, expectedReturns, groups, ...limits, ...cost };
};

const timing = { window: 252, periods: 1000, rebalanceEvery: "month" } as const;
const { metrics, costs, risk, turnover, missed } = backtest(returns, { strategy, factors, cost, ...timing });
const yearly = {
  "Mean, after costs": metrics.yearly?.mean,
  "Forecast volatility": risk?.yearly?.volatility.forecast,
  "Realized volatility": risk?.yearly?.volatility.realized,
  Turnover: 252 * turnover,
  Spread: costs.yearly?.tradingCost,
  Impact: costs.yearly?.impact,
  "Borrow fees": costs.yearly?.borrowCost,
};
for (const [name, rate = 0] of Object.entries(yearly)) console.log(`${name}: ${(100 * rate).toFixed(2)}%`);
console.log(`Sharpe ratio: ${metrics.yearly?.sharpe.toFixed(2)}. Limits that gave way: ${missed.length}`);
