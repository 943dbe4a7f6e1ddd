import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { dataPath } from "../support/data.ts";
import { expectClose } from "../support/expect.ts";
import { csv, scratch } from "./command.ts";

const { succeeds, json, fails, write } = scratch();
const dualListed = [dataPath("ah/financial_h.csv"), "--source", dataPath("ah/financial_a.csv")];
const sp500 = dataPath("us/sp500_prices.csv.gz");

/** From pandas: assets, returns, and the flag that the file needs, if any. */
const FILES = {
  "exports/german_semicolon_sap.csv": [1, 294, "--column", "Schlusskurs"],
  "exports/investing_french_cac40_monthly.csv": [1, 411, "--column", "Dernier"],
  "exports/investing_sp500_weekly.csv": [1, 271],
  "exports/long_date_ticker_close.csv": [6, 248],
  "exports/nasdaq_aapl.csv": [1, 2517],
  "exports/stooq_aapl.csv": [1, 999],
  "exports/stooq_polish_wig20.csv": [1, 1339, "--column", "Zamkniecie"],
  "exports/wide_late_ipos.csv": [20, 895],
  "exports/yahoo_msft.csv": [1, 999],
  "exports/yfinance_mixed_calendars.csv": [6, 262],
  "exports/yfinance_three_header_rows.csv": [3, 716],
  "exports/yfinance_timestamps.csv": [5, 79],
  "french/49_Industry_Portfolios.csv.gz": [49, 678, "--input", "percent"],
  "french/F-F_Research_Data_Factors.csv": [3, 1194, "--input", "percent"],
  "french/F-F_Research_Data_Factors_daily.csv.gz": [3, 26171, "--input", "percent"],
};
const saved = ["exports", "french"].flatMap((folder) =>
  readdirSync(dataPath(folder)).map((name) => `${folder}/${name}`),
);

test.each(saved)("%s is read, or the message names the flag that settles it", (path) => {
  const [count, periods, ...flags] = FILES[path];
  if (flags.length > 0) fails(["optimize", dataPath(path)], 1, new RegExp(`error: .*${flags[0]}`));
  const result = json(["optimize", dataPath(path), ...flags]);
  expect([result.assets.length, result.periods]).toEqual([count, periods]);
  expect(json(["check", dataPath(path), ...flags]).agree).toBe(true);
});

test("the column read, a French file's first table and its RF are all said", () => {
  expect(succeeds(["optimize", dataPath("exports/yahoo_msft.csv")]).stderr).toMatch(
    /\(yahoo_msft\).*Adj Close/,
  );
  const { warnings } = json([
    "optimize",
    dataPath("french/F-F_Research_Data_Factors.csv"),
    "--input",
    "percent",
  ]);
  expect(warnings.map(({ code }) => code)).toEqual(["risk-free-column", "first-table"]);
});

test("dual-listed shares: the comparison, the values of NumPy, and both implementations agreeing", () => {
  expect(succeeds(["backtest", ...dualListed, "--periods", "117"]).stdout).toMatch(
    /\ntransfer +0\.\d{4}[\s\S]*\nequal /,
  );
  const { results } = json([
    "backtest",
    ...dualListed,
    "--periods",
    "63",
    "--strategy",
    "transfer,max-sharpe",
  ]);
  expectClose(
    results.map(({ ssr }) => ssr),
    [0.149810068, 0.149728005, 0.057528746],
    1e-5,
  );
  expect(json(["optimize", ...dualListed]).objective).toBeCloseTo(0.046355981067, 8);
  expect(succeeds(["check", ...dualListed]).stdout).toMatch(/reference agree\.\n$/);
});

test("caps on stocks and on a sector give Clarabel's optimum", () => {
  const limits = [
    "--max-weight",
    "5%",
    "--groups",
    dataPath("us/sp500_sectors.csv"),
    "--group-max",
    "Health Care=10%",
  ];
  expect(json(["optimize", sp500, ...limits]).sharpe).toBeCloseTo(0.0911017426157, 8);
});

test("French's RF serves as a file of rates", () => {
  const rates = [
    "--risk-free-file",
    dataPath("french/F-F_Research_Data_Factors_daily.csv.gz"),
    "--risk-free-unit",
    "period-percent",
  ];
  const { stderr } = succeeds(["backtest", dataPath("sectors/retail.csv"), "--periods", "100", ...rates]);
  expect(stderr).toMatch(/RF, 1\.\d\d% a year/);
});

test("a study of 357 stocks finds the least volatility and the worst Sharpe ratio where the paper does", () => {
  const { results } = json(["study", sp500, "--to", "2021"]);
  const lowest = (figure) => results.toSorted((a, b) => a[figure] - b[figure])[0].strategy;
  expect([lowest("outOfSampleVolatility"), lowest("outOfSampleSharpe")]).toEqual([
    "min-variance",
    "mean-variance-short",
  ]);
});

test("a share that costs a tenth of the account is not bought past a 5% cap", () => {
  const flags = "--from 2021 --max-weight 5% --strategy min-variance --estimator ledoit-wolf --cash 10000";
  const { assets, weights, orders } = json(["optimize", sp500, ...flags.split(" ")]);
  const dear = assets.indexOf("ORLY");
  expect([weights[dear] > 0.02, orders.prices[dear], orders.shares[dear]]).toEqual([true, 1084.2, 0]);
  expect(Math.max(...orders.weights)).toBeLessThanOrEqual(0.05);
});

test("a broker's account is rebalanced under sector caps, costs, a turnover limit and 30 names", () => {
  const earlier = json([
    "optimize",
    sp500,
    ..."--from 2019 --to 2023-06 --strategy min-variance --max-weight 3% --cash 1e6".split(" "),
  ]);
  const held = earlier.assets
    .map((asset, i) => [asset, earlier.orders.shares[i]])
    .filter(([, shares]) => shares > 0);
  expect(held.length).toBeGreaterThan(35);
  write("broker.csv", csv([["Symbol", "Quantity"], ...held, ["SPAXX", 812.4]]));
  const terms =
    "--from 2019 --holdings broker.csv --strategy mean-variance --group-max 25% --trading-cost 10bp --horizon 63 --max-turnover 40% --max-assets 30";
  const line = [sp500, "--groups", dataPath("us/sp500_sectors.csv"), ...terms.split(" ")];

  const { orders, groups, turnover, binding } = json(["optimize", ...line]);
  expect(orders.shares.filter(Boolean).length).toBeLessThanOrEqual(30);
  expect(Math.max(...groups.map(({ achieved }) => achieved))).toBeLessThanOrEqual(0.25);
  expect(turnover).toBeCloseTo(0.4, 9);
  expect(binding.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["group", "turnover"]));
  expect(succeeds(["optimize", ...line]).stdout).toMatch(/sell \d+[\s\S]*buy \d+[\s\S]*Limit that binds/);
  expect(
    json(["check", ...line])
      .checks.slice(-2)
      .map(({ verdict }) => verdict),
  ).toEqual(["proved", "proved"]);
});
