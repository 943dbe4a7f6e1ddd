import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { maxSharpe, meanVariance, minTrackingError } from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { csv, MARKETS, priceRows, scratch } from "./command.ts";

const INDEX = priceRows(["Index"], 420, 9);
const { json, succeeds, fails, read, write } = scratch({
  ...MARKETS,
  "held.csv": "Symbol,Description,Quantity\nA,A Inc,300\nB,B Corp,50\nD,D plc,120\n",
  "current.csv": "asset,weight\nA,60%\nB,30%\n",
  "weights.csv": "asset,weight\nA,0.2\nB,0.2\nC,0.2\nD,0.2\nE,0.2\n",
  "index.csv": csv(INDEX),
  "costs.csv": "asset,cost\nA,0.1%\nB,0.2%\nC,0.1%\nD,0.3%\nE,0.1%\nF,1%\n",
  "forecasts.csv": "ticker,forecast\nA,6%\nB,9%\nC,7%\nD,12%\nE,5%\n",
  "loadings.csv": "ticker,beta,size\nA,0.8,3e9\nB,1.1,1e9\nC,0.9,8e9\nD,1.4,2e9\nE,1.2,5e9\n",
});
const target = readReturns(MARKETS["target.csv"]);

test("each term's flag gives what the library gives, from yearly rates", () => {
  const flags = [
    "--strategy mean-variance --current current.csv --trading-cost costs.csv --horizon 21 --max-turnover 90%",
    "--expected-returns forecasts.csv --min-mean 6.5% --benchmark weights.csv --max-tracking-error 6%",
    "--exposures loadings.csv --exposure-max beta=1 --exposure-min size=3.5e9",
    "--min-weight=-10% --max-leverage 120% --budget 95%,100% --risk-free 2%",
  ];
  const expected = meanVariance(target, {
    riskAversion: 10,
    current: { A: 0.6, B: 0.3 },
    tradingCost: [0.001, 0.002, 0.001, 0.003, 0.001],
    horizon: 21,
    maxTurnover: 0.9,
    expectedReturns: [0.06, 0.09, 0.07, 0.12, 0.05].map((rate) => rate / 252),
    minMean: 0.065 / 252,
    benchmark: [0.2, 0.2, 0.2, 0.2, 0.2],
    maxTrackingError: 0.06 / Math.sqrt(252),
    exposures: [
      { name: "beta", loadings: [0.8, 1.1, 0.9, 1.4, 1.2], max: 1 },
      { name: "size", loadings: [3e9, 1e9, 8e9, 2e9, 5e9], min: 3.5e9 },
    ],
    bounds: [-0.1, 1],
    maxLeverage: 1.2,
    budget: [0.95, 1],
    riskFree: 0.02 / 252,
  });
  const line = `optimize target.csv ${flags.join(" ")}`;
  expect(json(line)).toMatchObject({ ...expected, weights: [...expected.weights] });
  expect(expected.binding.length).toBeGreaterThan(1);
  const shown =
    /Exposure +Level[\s\S]*Turnover[\s\S]*Trading cost[\s\S]*Tracking error, yearly[\s\S]*Limit that binds/;
  expect(succeeds(`${line} --report page.html`).stdout).toMatch(shown);
  expect(read("page.html")).toMatch(/Limit that binds/);
  const { checks } = json(`check target.csv ${flags.join(" ")}`);
  expect(checks.slice(-2).map(({ verdict }) => verdict)).toEqual(["proved", "proved"]);
});

test("--holdings sets the current weights, with new cash, and the orders keep to the turnover", () => {
  const { weights, turnover, orders } = json(
    "optimize target.csv --holdings held.csv --cash 5000 --max-turnover 30%",
  );
  const values = [300, 50, 0, 120, 0].map((count, i) => count * orders.prices[i]);
  const worth = values.reduce((total, value) => total + value, 5000);
  const current = values.map((value) => value / worth);
  expectClose(weights, maxSharpe(target, { current, maxTurnover: 0.3 }).weights);
  expect(turnover).toBeCloseTo(0.3, 12);
  const traded = orders.trades.reduce((total, count, i) => total + Math.abs(count) * orders.prices[i], 0);
  expect(traded / worth).toBeLessThanOrEqual(0.3);
});

test("run again from its own orders, a rebalance under costs orders nothing", () => {
  const line = "optimize target.csv --strategy mean-variance --trading-cost 20bp --horizon 21";
  const { assets, orders } = json(`${line} --holdings held.csv`);
  expect(orders.trades.filter(Boolean).length).toBeGreaterThan(1);
  write("after.csv", csv([["asset", "shares"], ...assets.map((asset, i) => [asset, orders.shares[i]])]));
  expect(json(`${line} --holdings after.csv --cash ${orders.cash}`).orders.trades).toEqual([0, 0, 0, 0, 0]);
});

test("a benchmark's history is cut to the target's dates, and to the window", () => {
  const returns = readReturns(csv(INDEX)).values.slice(0, 399);
  const line = "optimize target.csv --strategy min-tracking-error --benchmark index.csv";
  expectClose(json(line).weights, minTrackingError(target, { benchmark: { returns } }).weights);
  const last = { values: target.values.slice(-500), assets: target.assets };
  expectClose(
    json(`${line} --window 100`).weights,
    minTrackingError(last, { benchmark: { returns: returns.slice(-100) } }).weights,
  );
  write("short.csv", csv(INDEX.slice(0, 300)));
  fails(
    "optimize target.csv --strategy min-tracking-error --benchmark short.csv",
    1,
    /short.csv.*--from and --to/,
  );
});

test("a conflict names flags, and yearly figures", () => {
  fails(
    "optimize target.csv --current current.csv --max-weight 40% --max-turnover 10%",
    1,
    /--max-turnover \(at most 10%\): it takes turnover of at least 50%/,
  );
  fails(
    "optimize target.csv --expected-returns forecasts.csv --min-mean 20%",
    1,
    /--min-mean.*a mean of at most .* or 12% a year/,
  );
});

test.each([
  ["--max-turnover 20%", /--max-turnover has no meaning without --current/],
  ["--current current.csv --trading-cost 10bp", /without --horizon/],
  ["--current current.csv --holdings held.csv", /cannot be used with/],
  ["--strategy hrp --max-assets 3", /--max-assets has no meaning for hrp/],
  ["--exposures loadings.csv", /limits nothing alone/],
  ["--exposure-max 1", /add --exposures/],
  ["--current current.csv --max-turnover 5", /write 5%/],
])("%s is bad usage", (flags, message) => {
  fails(`optimize target.csv ${flags}`, 2, message);
});

test.each([
  ["--current", "asset,weight\nA,60\nB,40\n", /add percent signs/],
  ["--current", "asset,weight\nA,0.6\nQ,0.4\n", /the data has no Q/],
  ["--expected-returns", "asset,return\nA,6\nB,9\nC,7\nD,12\nE,5\n", /add percent signs/],
  ["--current", "asset,weight\nA,0.6\nB,\n", /line 3/],
  ["--exposure-max 1 --exposures", "asset,beta\nA,1\nB,1\nC,1\nD,\n", /beta is missing for D, E/],
  ["--exposure-max duration=5 --exposures", "asset,beta\nA,1\n", /no column of loadings is named duration/],
])("a faulty file for %s is refused", (flag, text, message) => {
  write("faulty.csv", text);
  fails(`optimize target.csv ${flag} faulty.csv`, 1, message);
});
