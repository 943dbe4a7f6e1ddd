import { expect, test } from "vitest";
import { readGroups, readReturns } from "../../bindings/csv/index.ts";
import { readData } from "../support/data.ts";
import { expectError } from "../support/expect.ts";

/** Computed with pandas: assets, returns, first and last date, and the mean of each return times its position. */
const EXPECTED = [
  ["exports/yahoo_msft.csv", {}, 1, 999, "2020-03-20", "2024-03-08", 0.508302685118],
  ["exports/stooq_aapl.csv", {}, 1, 999, "2022-02-09", "2026-02-03", 0.43206365809],
  [
    "exports/stooq_polish_wig20.csv",
    { column: "Zamkniecie" },
    1,
    1339,
    "2021-01-05",
    "2026-05-13",
    0.529226019431,
  ],
  [
    "exports/german_semicolon_sap.csv",
    { column: "Schlusskurs" },
    1,
    294,
    "2020-03-17",
    "2021-05-14",
    0.0348947042953,
  ],
  ["exports/investing_sp500_weekly.csv", {}, 1, 271, "2020-01-12", "2025-03-16", 0.310258568849],
  [
    "exports/investing_french_cac40_monthly.csv",
    { column: "Dernier" },
    1,
    411,
    "1987-09-30",
    "2021-11-30",
    1.02422730438,
  ],
  ["exports/nasdaq_aapl.csv", {}, 1, 2517, "2010-03-02", "2020-02-28", 1.16980757864],
  ["exports/long_date_ticker_close.csv", {}, 6, 248, "2024-11-05", "2025-10-31", 0.920060930677],
  ["exports/wide_late_ipos.csv", {}, 20, 895, "2014-09-22", "2018-04-11", 4.25965482961],
  [
    "exports/wide_late_ipos.csv",
    { missing: "drop-assets" },
    19,
    949,
    "2014-07-07",
    "2018-04-11",
    3.86571453623,
  ],
  ["exports/yfinance_three_header_rows.csv", {}, 3, 716, "2023-01-04", "2025-11-10", 1.95045031115],
  ["exports/yfinance_mixed_calendars.csv", {}, 6, 262, "2014-10-02", "2015-10-15", 0.113230917726],
  ["exports/yfinance_timestamps.csv", {}, 5, 79, "2014-09-18", "2015-01-09", -0.155212991762],
  [
    "french/F-F_Research_Data_Factors.csv",
    { input: "percent" },
    3,
    1194,
    "1926-07-31",
    "2025-12-31",
    6.34019282524,
  ],
  [
    "french/F-F_Research_Data_Factors.csv",
    { input: "percent", column: "RF" },
    1,
    1194,
    "1926-07-31",
    "2025-12-31",
    1.76735829146,
  ],
  [
    "french/F-F_Research_Data_Factors_daily.csv.gz",
    { input: "percent" },
    3,
    26171,
    "1926-07-01",
    "2026-01-30",
    6.4442090329,
  ],
  [
    "french/F-F_Research_Data_Factors_daily.csv.gz",
    { input: "percent", column: "RF" },
    1,
    26171,
    "1926-07-01",
    "2026-01-30",
    1.7985261358,
  ],
  [
    "french/49_Industry_Portfolios.csv.gz",
    { input: "percent" },
    49,
    678,
    "1969-07-31",
    "2025-12-31",
    172.446252041,
  ],
  ["us/sp500_prices.csv.gz", {}, 357, 6083, "2000-01-04", "2024-03-08", 692.835162406],
  ["us/all_prices.csv.gz", {}, 1797, 5535, "2000-01-04", "2021-12-31", 4037.22707701],
];

test.each(EXPECTED)("%s with %j", (path, options, width, rows, first, last, checksum) => {
  const { values, assets, dates } = readReturns(readData(path), options);
  expect([assets.length, dates.length, dates[0], dates.at(-1)]).toEqual([width, rows, first, last]);
  const weighted = values.reduce((sum, value, at) => sum + value * (at + 1), 0) / values.length;
  expect(weighted / checksum).toBeCloseTo(1, 9);
});

test.each([
  ["exports/german_semicolon_sap.csv", "ambiguous-column", /Schlusskurs.*option column/],
  ["exports/stooq_polish_wig20.csv", "ambiguous-column", /Zamkniecie.*option column/],
  ["exports/investing_french_cac40_monthly.csv", "ambiguous-column", /Dernier.*option column/],
  ["french/F-F_Research_Data_Factors.csv", "input", /input: "percent"/],
  ["french/F-F_Research_Data_Factors_daily.csv.gz", "input", /input: "percent"/],
  ["french/49_Industry_Portfolios.csv.gz", "input", /input: "percent"/],
])("%s names the flag that settles it", (path, code, message) => {
  expectError(() => readReturns(readData(path)), code, message);
});

test.each([
  "stooq_polish_wig20",
  "stooq_aapl",
  "yahoo_msft",
  "german_semicolon_sap",
  "investing_sp500_weekly",
])("the numbers of %s alone show it to be one asset", (name) => {
  const [header, ...rows] = readData(`exports/${name}.csv`).split("\n");
  const unknown = header.replace(/[^,;]+/g, (_, at) => `field${at}x`);
  expectError(() => readReturns([unknown, ...rows].join("\n")), "ambiguous-column");
});

test("the 357 stocks fall into 11 sectors", () => {
  const { groups } = readGroups(readData("us/sp500_sectors.csv"));
  expect([groups.length, groups.flatMap(({ assets }) => assets).length]).toEqual([11, 357]);
});
