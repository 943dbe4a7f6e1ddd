import { resolve } from "node:path";
import { expect, test } from "vitest";
import { csv, priceRows, scratch } from "./command.ts";

const sample = (name) => resolve("test/csv/files", name);
const [header, ...rows] = priceRows(["A", "B"], 130, 1);
const { json, fails } = scratch({
  "daily.csv": csv([header, ...rows]),
  "weekly.csv": csv([
    ["Date", "C"],
    ...rows.filter((_, day) => day % 5 === 4).map(([date, a, b]) => [date, a * b]),
  ]),
  "rates.csv": csv([["Date", "Rate"], ...rows.map(([date]) => [date, 0.0001])]),
});
const growthOf = (line) => json(`backtest ${line} --strategy equal`).results[0].metrics.yearly.growth;

test("monthly rows and then daily ones are refused, and each remedy gives their growth of 10%", () => {
  const path = sample("yearly-scale.csv");
  fails(`backtest ${path} --periods 40`, 1, /--from 2023-12-31.*--frequency monthly.*--periods-per-year/);
  for (const flags of ["--periods 22 --frequency monthly", "--periods 42 --periods-per-year 252"]) {
    expect(Math.abs(growthOf(`${path} ${flags}`) - 0.1)).toBeLessThan(0.02);
  }
});

test("rows lost to a suspension do not speed up growth", () =>
  expect(Math.abs(growthOf(`${sample("lost-rows-yearly.csv")} --periods 78`) - 0.1)).toBeLessThan(0.03));

test("files of two frequencies are joined once they are resampled", () => {
  fails("optimize daily.csv weekly.csv", 1, /daily.*weekly.*--frequency weekly/);
  expect(json("optimize daily.csv weekly.csv --frequency weekly")).toMatchObject({
    assets: ["A", "B", "C"],
    periods: 25,
  });
});

test("daily rates are compounded into the weeks of resampled prices", () => {
  const ssrWith = (flags) =>
    json(`backtest daily.csv --frequency weekly --periods 10 --strategy equal ${flags}`).results[0].ssr;
  expect(ssrWith("--risk-free-file rates.csv --risk-free-unit period")).toBeCloseTo(
    ssrWith(`--risk-free ${52 * (1.0001 ** 5 - 1)}`),
    10,
  );
});
