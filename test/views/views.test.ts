import { expect, test } from "vitest";
import { allocate, backtest, maxSharpe, minRisk, minVariance } from "../../bindings/index.ts";
import { backtestView } from "../../bindings/views/backtest.ts";
import { decimalsOf } from "../../bindings/views/format.ts";
import { assess } from "../../bindings/views/outcome.ts";
import { portfolioView } from "../../bindings/views/portfolio.ts";
import { describeOptions } from "../../bindings/views/settings.ts";
import { standingOf } from "../../bindings/views/study.ts";
import { market } from "../package/site/scenario.js";

const gridIn = (view, title) => view.sections.find((section) => section.title === title)?.grid;
const column = ([head, ...rows], heading) => rows.map((row) => row[head.indexOf(heading)]);

/** Wild, and then calm: the squares total 0.0804, so the deviation is √(0.0804 / 5) = 12.68%. */
const CALMING = { assets: ["A"], values: Float64Array.of(0.2, -0.2, 0.01, -0.01, 0.01, -0.01) };

test("figures called in sample are the sample's, and the model's are called a forecast", () => {
  const options = { estimator: { kind: "exponential", halfLife: 1 } };
  const portfolio = minVariance(CALMING, options);
  const view = portfolioView({ strategy: "x", assets: ["A"], portfolio, returns: CALMING, options });
  expect(gridIn(view, "In sample")[2]).toEqual(["Volatility", "12.6807%"]);
  expect(view.headline["Volatility, per period, in sample"]).toBe("12.6807%");
  expect(Number.parseFloat(gridIn(view, "Forecast")[2][1])).toBeLessThan(7);
});

test("without the rows, nothing is called in sample", () => {
  const view = portfolioView({ strategy: "x", assets: ["A"], portfolio: minVariance(CALMING) });
  expect(JSON.stringify(view)).not.toMatch(/in sample/i);
});

test.each([
  ["sample", ["inSample"]],
  ["ledoit-wolf", ["inSample", "forecast"]],
  ["oas", ["inSample", "forecast"]],
])("the %s estimator gives %j", (estimator, blocks) => {
  const returns = market(8, 60, 1);
  const options = { estimator, riskFree: 1e-4 };
  const portfolio = maxSharpe(returns, options);
  expect(Object.keys(assess({ portfolio, returns, options }))).toEqual(blocks);
});

test("a risk is named only if the options say which it is", () => {
  const returns = market(3, 60, 1);
  const outcome = { strategy: "x", assets: returns.assets, portfolio: minRisk(returns, { risk: "mad" }) };
  expect(JSON.stringify(portfolioView(outcome))).not.toContain("CVaR");
  const named = portfolioView({ ...outcome, options: { risk: "mad" } });
  expect(gridIn(named, "Risk")[1][0]).toBe("Mean absolute deviation");
});

test("every holding is listed, with the long and short totals", () => {
  const returns = market(300, 10, 1);
  const weights = returns.assets.map((_, i) => (i < 200 ? 0.01 : i < 250 ? -0.02 : 0));
  const portfolio = allocate(returns, { strategy: () => weights });
  const [{ grid, notes }] = portfolioView({ strategy: "x", assets: returns.assets, portfolio }).sections;
  expect(grid).toHaveLength(1 + 250);
  expect(notes).toContain("Not held: 50 other assets.");
  expect(notes).toContain("Long 200.00% in 200 assets, and short 100.00% in 50 assets.");
});

test("a backtest is ranked, with 1/N once, and a short one has no errors and no verdict", () => {
  const returns = [0, 0, -0.2, 0.1].map((value) => [value, 0.01]);
  const results = [() => [1, 0], "equal"].map((strategy) => backtest(returns, { strategy, periods: 2 }));
  const view = backtestView({ results });
  const ranking = gridIn(view, "Out of sample");
  expect(column(ranking, "Strategy")).toEqual(["equal (1/N)", "custom"]);
  expect(column(ranking, "Drawdown")).toEqual(["9.50%", "20.00%"]);
  expect(column(gridIn(view, "Return and risk"), "Total return")).toEqual([
    expect.stringMatching(/^-4\.5[23]%$/),
    "-12.00%",
  ]);
  expect(ranking[0]).not.toContain("Std. error");
  expect(view.verdict).toEqual(["These periods are too few to tell skill from chance."]);
});

test("two backtests of one name are both judged", () => {
  const results = [20, 40].map((window) =>
    backtest(market(3, 100, 1), { strategy: "hrp", periods: 50, window }),
  );
  const view = backtestView({ results });
  expect(column(gridIn(view, "Out of sample"), "Strategy")).toContain("hrp (2)");
  expect(view.verdict.join()).toContain("Of 2 settings");
});

test("options read as phrases, yearly where they can, and none is left out", () => {
  const options = { bounds: [0, { A: 0.1, B: 0.3 }], riskFree: 0.01, volatility: 0.05, newLimit: 3 };
  expect(describeOptions(options, 4)).toBe(
    "each weight at least 0% and at most 10% to 30% by asset, a risk-free rate of 4% a year, " +
      "a target volatility of 10% a year, new limit 3",
  );
});

test.each([
  [{ inSampleSharpe: 1.7, outOfSampleSharpe: 0.5, sharpeGap: -0.15, winRate: 0.3 }, "overfitted"],
  [{ inSampleSharpe: 0.9, outOfSampleSharpe: 0.9, sharpeGap: 0.25, winRate: 0.8 }, "mostly ahead"],
  [{ inSampleSharpe: 0.9, outOfSampleSharpe: 0.9, sharpeGap: 0.25, winRate: 0.8, leaking: true }, "unproved"],
  [{ inSampleSharpe: 0.7, outOfSampleSharpe: 0.7, sharpeGap: 0.05, winRate: 0.55 }, "no clear lead"],
  [{ inSampleSharpe: 0.2, outOfSampleSharpe: 0.2, sharpeGap: -0.45, winRate: 0.1 }, "mostly behind"],
])("a study's verdict on %j is %s", (result, verdict) => {
  expect(standingOf(result, {})).toBe(verdict);
});

test("a column takes the decimals of its finest value", () => {
  expect([[1, 20], [38.8, 5.74], [0.1 + 0.2], [1 / 3]].map((values) => decimalsOf(values, 4))).toEqual([
    0, 2, 1, 4,
  ]);
});
