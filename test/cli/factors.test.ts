import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { selectColumns, sliceRows } from "../../bindings/data/table.ts";
import {
  analyze,
  blackLitterman,
  efficientFrontier,
  factorModel,
  maxSharpe,
  minVariance,
} from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { ASSETS, csv, priceRows, scratch } from "./command.ts";

const prices = priceRows(ASSETS, 300, 1);
const returns = readReturns(csv(prices));
const percents = readReturns(csv(priceRows(["Mkt-RF", "SMB", "Mom"], 280, 2)));
percents.values = percents.values.map((value) => Math.round(1e4 * value) / 100);
const factors = { ...percents, values: percents.values.map((value) => value / 100) };
const linesOf = (table, dateOf = String) =>
  table.dates.map((date, row) => [dateOf(date), ...sliceRows(table, row, row + 1).values]);

/** Laid out as Kenneth French's files are. */
function french(columns, hasRate) {
  const table = selectColumns(percents, columns);
  const lines = linesOf(table, (date) => date.replaceAll("-", "")).map((line) =>
    hasRate ? [...line, 0.01] : line,
  );
  const header = ["", ...table.assets, ...(hasRate ? ["RF"] : [])];
  return `This file was made for a test.\r\n\r\n${[header, ...lines].map((line) => line.join(",   ")).join("\r\n")}\r\n\r\nCopyright 2024\r\n`;
}

const { json, succeeds, fails, read } = scratch({
  "prices.csv": csv(prices),
  "delisted.csv": csv(prices.map((row, at) => (at > 250 ? row.with(1, "") : row))),
  "french.csv": french([0, 1], true),
  "momentum.csv": french([2], false),
  "fractions.csv": csv([["Date", ...factors.assets], ...linesOf(factors)]),
  "percent.csv": csv([["Date", "X", "Y", "Z"], ...linesOf(percents)]),
  "twice.csv": csv([["Date", "X", "Y"], ...linesOf(selectColumns(factors, [0, 0]))]),
  "monthly.csv": "Date,X\n2020-01-31,0.01\n2020-02-29,-0.02\n2020-03-31,0.03\n2020-04-30,0.01\n",
  "mine.csv": "asset,weight\nA,60%\nC,40%\n",
  "caps.csv": "Ticker,Market cap\nA,5\nB,4\nC,3\nD,2\nE,1\n",
});
const model = factorModel(returns, factors);

test.each(["french.csv --factors momentum.csv", "fractions.csv", "percent.csv --factor-input percent"])(
  "--factors %s gives the library's portfolio and frontier",
  (files) => {
    const result = json(`optimize prices.csv --strategy min-variance --frontier 3 --factors ${files}`);
    const { weights } = minVariance(model);
    expectClose(result.weights, weights, 1e-9);
    expectClose(result.frontier[1].weights, efficientFrontier(model, { points: 3 })[1].weights, 1e-9);
    expect(result.warnings).toEqual([]);
    const { factors: parts, specificShare } = result.factorRisk;
    const exposureTo = (j) =>
      weights.reduce((total, weight, i) => total + weight * model.loadings[3 * i + j], 0);
    expectClose(
      parts.map(({ exposure }) => exposure),
      [0, 1, 2].map(exposureTo),
      1e-9,
    );
    const specific = weights.reduce((total, weight, i) => total + weight ** 2 * model.specificVariance[i], 0);
    expect(specificShare).toBeCloseTo(specific / result.volatility ** 2, 9);
  },
);

test("exposures go by a factor's name, among the assets that can be held, and are shown", () => {
  const line =
    "optimize delisted.csv --factors french.csv --strategy min-variance-short --exposure-min smb=0.5";
  const held = factorModel(selectColumns(returns, [1, 2, 3, 4]), selectColumns(factors, [0, 1]));
  const { weights } = minVariance(held, {
    bounds: [-Infinity, Infinity],
    exposures: [{ loadings: "SMB", min: 0.5 }],
  });
  expectClose(json(line).weights, [0, ...weights], 1e-9);
  const { stdout, stderr } = succeeds(`${line} --report page.html`);
  expect(stdout).toMatch(/^SMB +0\.500 /m);
  expect(stderr).toMatch(/2 factors \(Mkt-RF, SMB\).* in percent/);
  expect(stderr).toMatch(/fitted on the \d+ of \d+ rows that have factors/);
  expect(read("page.html")).toContain("Share of variance");
});

test("analyze splits the variance of given weights by factor", () => {
  const line = "analyze prices.csv --weights mine.csv --factors fractions.csv";
  const exposures = factors.assets.map((loadings) => ({ loadings }));
  const expected = analyze({ A: 0.6, C: 0.4 }, model, { exposures }).exposures;
  expectClose(
    json(line).factorRisk.factors.map(({ exposure }) => exposure),
    expected.map(({ level }) => level),
  );
  expect(succeeds(`${line} --report held.html`).stdout).toMatch(/^Specific /m);
  expect(read("held.html")).toContain("Share of variance");
});

test("views build on the factor model", () => {
  const posterior = blackLitterman(model, { marketWeights: [5, 4, 3, 2, 1] });
  const exposures = [{ loadings: model.loadings.filter((_, at) => at % 3 === 0), max: -0.5 }];
  const line =
    "optimize prices.csv --factors fractions.csv --market-weights caps.csv --min-weight -50 --max-weight 50";
  const expected = maxSharpe(posterior, { bounds: [-50, 50], exposures });
  expectClose(json(`${line} --exposure-max Mkt-RF=-0.5`).weights, expected.weights, 1e-8);
});

test.each([
  ["--factors percent.csv", 1, /percent\.csv: .*--factor-input percent/],
  ["--factors twice.csv", 1, /twice\.csv: .*Y is a mix of X.*collinear-factors/],
  ["--factors monthly.csv", 1, /daily but the factors are monthly/],
  ["--factors french.csv --exposure-max RF=1", 1, /named RF; there are Mkt-RF, SMB/],
  ["--factors french.csv --estimator oas", 2, /cannot be used with/],
  ["--factors french.csv --strategy equal", 2, /--factors has no meaning for equal/],
  ["--factor-input percent", 2, /without --factors/],
])("%s is refused", (flags, status, message) => void fails(`optimize prices.csv ${flags}`, status, message));
