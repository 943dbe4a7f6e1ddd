/** Real markets with gaps, through the command. */
import { join } from "node:path";
import { expect, test } from "vitest";
import golden from "../golden/gaps.json";
import { readData } from "../support/data.ts";
import { csv, scratch } from "./command.ts";

const pathOf = (name) => join(process.env.CROSSFOLIO_DATA as string, name);
const rowsOf = (name) =>
  readData(name)
    .trim()
    .split("\n")
    .map((line) => line.split(","));
const [header, ...all] = rowsOf("sectors/financials.csv");
const prices = all.filter(([date]) => date >= "2017" && date < "2022");
const returns = prices
  .slice(1)
  .map(([date, ...cells], row) => [date, ...cells.map((cell, at) => cell / prices[row][at + 1] - 1)]);
const GS = header.indexOf("GS");
const withoutGs = (rows, isBlank) =>
  csv([header, ...rows.map((row) => (isBlank(row[0]) ? row.with(GS, "") : row))]);

const { json, fails, succeeds, read, write } = scratch({
  "full.csv": csv([header, ...prices]),
  "suspended.csv": withoutGs(prices, (date) => date >= "2020-02-20" && date <= "2020-11-30"),
  "crash.csv": withoutGs(returns, (date) => date >= "2020-02-20" && date <= "2020-03-23"),
  "ended.csv": withoutGs(prices, (date) => date >= "2019-07"),
  "fridays.csv": withoutGs(prices, (date) => date >= "2021-08" && new Date(date).getUTCDay() !== 5),
  "hole.csv": csv([header, ...prices.filter(([date]) => date < "2018" || date >= "2021")]),
  "cash.csv": csv([[...header, "CASH"], ...prices.map((row, day) => [...row, 100 * 1.04 ** (day / 252)])]),
  "held.csv": "asset,shares\nGS,10",
});
const equalOn = (line) => json(`backtest ${line} --strategy equal --periods 505`).results[0].metrics;

test("one suspended stock hides no crash, in prices or in returns", () => {
  expect(Math.abs(equalOn("suspended.csv").maxDrawdown - 0.47)).toBeLessThan(0.02);
  expect(equalOn("crash.csv --input returns").totalReturn).toBeCloseTo(0.460009889, 8);
  fails(
    "backtest suspended.csv --periods 505 --missing drop-rows",
    1,
    /GS has no value after 2020-02-19.*--missing keep or drop-assets/,
  );
});

test("orders take the last day's prices, and leave a stock that has ended alone", () => {
  const { stdout, stderr } = succeeds("optimize ended.csv --strategy equal --cash 10000 --holdings held.csv");
  expect(stdout).toMatch(/\nMS .* 90\.40.* buy /);
  expect(stdout).not.toMatch(/\nGS .*(buy|sell)/);
  expect(stderr).toMatch(/GS .*left alone/);
});

test("a stock that is priced on Fridays from August changes no decision before", () => {
  const [full, fridays] = ["full", "fridays"].map((name) => {
    succeeds(`backtest ${name}.csv --periods 252 --risk-free 4% --save-weights weights.csv`);
    return read("weights.csv")
      .split("\n")
      .filter((line) => /2021-0[1-7]/.test(line));
  });
  expect(full.length).toBeGreaterThan(100);
  expect(fridays).toEqual(full);
});

test("three absent years are refused", () =>
  void fails(
    "optimize hole.csv",
    1,
    /between 2017-12-29 and 2021-01-04.*--from 2021-01-04.*--periods-per-year/,
  ));

test.each(["--to 2015-10-10", "--from 2015", "--from 2015-01-03"])(
  "a coin's closed days cost no stock its place, with %s",
  (range) =>
    expect(
      json(`optimize ${pathOf("exports/yfinance_mixed_calendars.csv")} --missing drop-assets ${range}`)
        .assets,
    ).toHaveLength(6),
);

test.each(["", "--missing drop-assets"])(
  "a half-filled last row costs a study no stock, with %j",
  (flags) => {
    const [names, ...rows] = rowsOf("us/sp500_prices.csv.gz");
    const last = rows.at(-1).map((cell, at) => (at > 25 ? "" : cell));
    write("half.csv", csv([names, ...rows.slice(-400, -1), last]));
    expect(succeeds(`study half.csv --sizes 5 --portfolios 2 --workers 0 ${flags}`).stderr).toMatch(
      /357 assets/,
    );
  },
);

test("all 640 members of an index, each while it was one, give NumPy's figures", () => {
  const { periods, window, rebalanceEvery, cost } = golden.options;
  const terms = `--periods ${periods} --window ${window} --rebalance ${rebalanceEvery} --cost ${cost}`;
  const { results } = json(
    `backtest ${pathOf("us/sp500_members_prices.csv.gz")} --strategy min-variance ${terms}`,
  );
  expect(results).toHaveLength(2);
  for (const { strategy, metrics } of results) {
    expect(metrics.sharpe).toBeCloseTo(golden[strategy].sharpe, 6);
    expect(metrics.totalReturn).toBeCloseTo(golden[strategy].totalReturn, 6);
  }
});

test("a target below the stocks' risk is met with cash", () => {
  const { weights, yearly } = json("optimize cash.csv --strategy target-volatility --target-volatility 8%");
  expect(weights.at(-1)).toBeGreaterThan(0.6);
  expect(yearly.volatility).toBeCloseTo(0.08, 6);
});

test("a stock that was suspended for most of the window does not pass for riskless", () => {
  const [names, ...rows] = rowsOf("ah/energy_a.csv");
  const column = names.indexOf("601088.SS");
  const last = rows.findIndex(
    (cells, row) => row > 50 && rows.slice(row - 38, row).every((other) => other[column] === cells[column]),
  );
  const { weights } = json(
    `optimize ${pathOf("ah/energy_a.csv")} --strategy min-variance --window 50 --to ${rows[last][0]}`,
  );
  expect([last > 0, weights[column - 1]]).toEqual([true, 0]);
});
