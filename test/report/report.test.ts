import { parseHTML } from "linkedom";
import { describe, expect, test } from "vitest";
import { backtest, maxSharpe } from "../../bindings/index.ts";
import { backtestReport, figuresReport, optimizeReport, studyReport } from "../../bindings/report/index.ts";
import { cscv } from "../../bindings/study/index.ts";
import { market } from "../package/site/scenario.js";
import { expectError } from "../support/expect.ts";
import { MARKUP, PAGES, result, study } from "./pages.ts";

const select = (html, selector) => [...parseHTML(html).document.querySelectorAll(selector)];
const texts = (html, selector) => select(html, selector).map((node) => node.textContent);
const numbers = (html, selector, name) =>
  select(html, selector).map((node) => Number(node.getAttribute(name)));

describe.each(Object.entries(PAGES))("the %s page", (_, html) => {
  test("keeps markup as text", () => {
    expect(select(html, "img, b, script")).toEqual([]);
    expect(texts(html, ".notes li")).toEqual([MARKUP]);
    expect(html.match(/<\/title><img/)).toBeNull();
  });

  test("has charts, and no figure is missing", () => {
    expect(select(html, "svg").length).toBeGreaterThan(0);
    expect(html).not.toMatch(/NaN|undefined|Infinity/);
  });
});

test("bars are as long as the weights", () => {
  const portfolio = maxSharpe({ mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] });
  const html = optimizeReport({ strategy: "max-sharpe", assets: ["A", "B"], portfolio });
  expect(select(html, ".drawn i").map((bar) => bar.getAttribute("style"))).toEqual([
    "width:100%",
    "width:50%",
  ]);
  expect(texts(html, "td").slice(0, 6)).toEqual(["B", "66.67%", "", "A", "33.33%", ""]);
  expect(texts(html, "th[colspan]")).toEqual(["Weight"]);
});

test("a study draws each run, each line and each slope", () => {
  expect(select(PAGES.study, "circle")).toHaveLength(2 * 8 * 6);
  expect(texts(PAGES.study, ".findings li").slice(1, 1 + study.conclusions.length)).toEqual(
    study.conclusions,
  );
  expect(texts(PAGES.study, "h2").filter((title) => title.endsWith("slopes"))).toHaveLength(1);
});

test("a box spans the quartiles", () => {
  const [start, end] = ["x1", "x2"].map((name) => numbers(PAGES.figures, "[aria-label=rule] line", name)[0]);
  expect(numbers(PAGES.figures, "[aria-label=bar] rect", "width")[0]).toBeCloseTo((end - start) / 2);
  expect(texts(PAGES.figures, "td")).toEqual([MARKUP, "1.235"]);
});

test("backtests and studies stay small for thousands of assets, periods or splits", async () => {
  const wide = market(3000, 60, 1);
  const long = market(30, 20_000, 2);
  const pages = [
    backtestReport({ results: [backtest(wide, { strategy: "random", periods: 50 })] }),
    backtestReport({ results: [backtest(long, { strategy: "random", periods: 19_000 })] }),
    studyReport({
      study: await cscv(market(3, 4000, 3), { strategies: ["random"], blocks: 14, workers: 0 }),
    }),
  ];
  for (const html of pages) expect(html.length).toBeLessThan(100_000);
});

test("ruin, flat returns and a single rebalance still draw", () => {
  const ruined = backtest(
    [0, 0, 0.1, -0.9, 0.1].map((r) => [r, 0]),
    { strategy: () => [2, -1], periods: 3 },
  );
  const flat = backtest(Array(5).fill([0, 0]), { strategy: "random", periods: 3, periodsPerYear: 12 });
  const [target, source] = [1, 2].map((seed) => market(3, 100, seed));
  const once = backtest(target, { strategy: "transfer", sources: [source], periods: 5, rebalanceEvery: 9 });
  for (const result of [ruined, flat, once])
    expect(backtestReport({ results: [result] })).not.toMatch(/NaN|Infinity/);
  expect(texts(backtestReport({ results: [ruined] }), ".warnings li").join()).toMatch(/lost all its capital/);
});

test("a warning names its strategy, unless it concerns all", () => {
  const [shared, own] = ["shared", "own"].map((message) => ({ code: "ruin", message }));
  const results = [
    { ...result, strategy: "first", warnings: [shared, own] },
    { ...result, warnings: [shared] },
  ];
  expect(texts(backtestReport({ results }), ".warnings li")).toEqual([
    "Warning: shared",
    "Warning: first: own",
  ]);
});

test("rows may be arrays, and make the figures in sample", () => {
  const returns = [[0.1], [-0.1], [0.3]];
  const html = optimizeReport({ strategy: "x", assets: ["A"], portfolio: maxSharpe(returns), returns });
  expect(texts(html, ".headline div")[1]).toBe("Volatility, per period, in sample20.0000%");
});

test("bad input is refused by name", () => {
  const portfolio = maxSharpe(market(3, 50, 1));
  expectError(
    () => optimizeReport({ strategy: "x", assets: ["A"], portfolio }),
    "option",
    /assets must be 3 names/,
  );
  const given = { strategy: "x", assets: ["A", "B", "C"], portfolio };
  const faults = {
    returns: [[0], [1]],
    frontier: [{}],
    curve: 3,
    orders: { shares: [1] },
    options: "x",
    warnings: ["x"],
  };
  for (const [name, value] of Object.entries(faults))
    expectError(() => optimizeReport({ ...given, [name]: value }), "option", new RegExp(name));
  expectError(() => backtestReport({ results: [] }), "option", /results/);
  expectError(() => studyReport({ study: Promise.resolve(study) }), "option", /awaited/);
  expectError(() => studyReport({ study, notes: "one" }), "option", /notes/);
  expectError(() => figuresReport({ title: "x", figures: [{ title: "y", series: [] }] }), "option", /series/);
});
