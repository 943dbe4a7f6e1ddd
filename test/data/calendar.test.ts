import { expect, test } from "vitest";
import { join, readTable, toReturns } from "../../bindings/csv/index.ts";
import { evenFrequencyOf } from "../../bindings/data/calendar.ts";
import { dayNumber } from "../../bindings/data/dates.ts";
import {
  allocate,
  backtest,
  efficientFrontier,
  maxSharpe,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import { datesEvery, monthEnds, weekdays } from "../support/dates.ts";
import { expectError } from "../support/expect.ts";

const tableOn = (dates) => ({
  values: Float64Array.from({ length: 2 * dates.length }, (_, at) => 0.002 + 0.01 * Math.sin(at * at)),
  assets: ["A", "B"],
  dates,
});

test("day numbers are those of Date, over four centuries", () => {
  for (let day = -80_000; day < 70_000; day += 13) {
    expect(dayNumber(new Date(day * 86_400_000).toISOString().slice(0, 10))).toBe(day);
  }
});

test.each([
  "2021-02-31",
  "2021-02-29",
  "2100-02-29",
  "2021-04-31",
  "2021-13-01",
  "2021-00-10",
  "2021-2-3",
  "20x1-01-01",
  20210203,
])("the date %j is refused on any row", (date) => {
  const table = tableOn(["2017-01-02", date, ...datesEvery(1, 50).map((day) => day.replace("2018", "2101"))]);
  expectError(() => maxSharpe(table), "date", /row 1/);
});

test("dates that change after a call are checked again", () => {
  const table = tableOn(weekdays(60));
  maxSharpe(table);
  table.dates[3] = "2018-01-32";
  expectError(() => maxSharpe(table), "date", /2018-01-32/);
});

test.each([
  ["weekdays", weekdays(300), "daily", 252],
  ["a closure of two weeks", weekdays(60).toSpliced(50, 9), "daily", 252],
  ["every day", datesEvery(1, 40), "daily", 365],
  ["weeks", datesEvery(7, 30), "weekly", 52],
  ["months, one skipped", monthEnds(12).toSpliced(4, 1), "monthly", 12],
  ["two month ends", ["2023-01-31", "2023-02-28"], "monthly", 12],
  ["every three days", datesEvery(3, 40), "3-day", 121.75],
  ["every other weekday", weekdays(201).filter((_, row) => row % 2 === 0), "3-day", 365.25 / 2.8],
  ["every four weeks", datesEvery(28, 20), "28-day", 365.25 / 28],
  ["every two months", monthEnds(20, 2), "2-month", 6],
  ["every two years", monthEnds(5, 24), "24-month", 0.5],
])("%s", (_, dates, name, periodsPerYear) =>
  expect(evenFrequencyOf(dates)).toEqual({ name, periodsPerYear }),
);

test.each([
  [
    "months, then days",
    [...monthEnds(24), ...weekdays(100)],
    /up to 2017-12-31.*from: "2017-12-31".*frequency/,
  ],
  ["months, then a few days", [...monthEnds(24), ...weekdays(5)], /up to 2017-12-31/],
  ["days, then weeks", weekdays(200).filter((_, row) => row < 150 || row % 5 === 4), /up to 2018-07-27/],
  ["days, then every other day", weekdays(200).filter((_, row) => row < 150 || row % 2), /every 2 days/],
  ["a hole", weekdays(200).toSpliced(50, 15), /between 2018-03-09 and 2018-04-02/],
])("%s are refused, unless the periods a year are given", (_, dates, message) => {
  expectError(() => maxSharpe(tableOn(dates)), "frequency", message);
  expect(maxSharpe(tableOn(dates), { periodsPerYear: 252 }).yearly).toBeDefined();
});

const fileOf = (cellsOn) =>
  readTable(["Date,A,B", ...weekdays(30).map((date, row) => `${date},${cellsOn(row)}`)].join("\n"));

test.each([
  maxSharpe,
  minVariance,
  moments,
  efficientFrontier,
  (table) => allocate(table, { strategy: "equal" }),
  (table) => backtest(table, { strategy: "equal", periods: 5 }),
])("a file's prices are no returns at entrance %#", (entrance) => {
  const prices = fileOf((row) => [100 + (row % 7), 0.9 + (row % 3) / 100]);
  for (const table of [prices, join([prices]), structuredClone(prices)]) {
    expectError(() => entrance(table), "input", /A is never below 100.*toReturns/);
  }
  expect(entrance(toReturns(prices))).toBeDefined();
  expect(entrance(fileOf((row) => [2 + 3 * Math.sin(row), Math.cos(row)]))).toBeDefined();
  expect(entrance({ values: prices.values, assets: prices.assets })).toBeDefined();
});

test("yearly growth goes by the dates, however many rows they have", () => {
  const dates = ["2019-12-31", "2020-12-31", "2021-01-04", "2022-06-30", "2023-12-31"];
  const table = { values: Float64Array.of(0.5, 0.1, 0, 0.21, 0.1), assets: ["A"], dates };
  const { metrics } = backtest(table, { strategy: "equal", periods: 4, periodsPerYear: 252 });
  expect(metrics.yearly?.growth).toBeCloseTo(0.1, 12);
});
