import { describe, expect, test } from "vitest";
import { allocate, backtest, efficientFrontier, maxRatio, minRisk, moments } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { rasCscv } from "../../bindings/study/index.ts";
import golden from "../golden/mandates.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { tableOf, weekdays } from "../support/problems.ts";
import { CALLS, expectGoldenRisk, riskOf } from "./definitions.ts";
import { RISKS, scenarios } from "./problems.ts";

const { verify } = reference;
const { rows } = golden.simulated.data;
const equal = rows[0].map(() => 1 / 14);

describe("against HiGHS, Clarabel and SCIP", () => {
  test.each(golden.simulated.cases.filter(({ options }) => options.risk))("$name", (own) =>
    expectGoldenRisk(rows, own),
  );
});

describe.each([...RISKS, "evar", "worst", "max-drawdown"])("%s", (risk) => {
  test("a false certificate proves nothing", () => {
    const options = { kind: "min-risk", risk };
    const best = minRisk(rows, { risk });
    const capped = minRisk(rows, { risk, bounds: [0, 0.1] });
    for (const claim of [
      { ...best, weights: equal },
      { ...capped, binding: [] },
      { ...best, scenarioWeights: undefined },
      { ...best, scenarioWeights: best.scenarioWeights.map((weight) => 1.01 * weight) },
      { ...best, scenarioWeights: best.scenarioWeights.map(() => 0) },
    ])
      expect(verify(claim, rows, options).isProved).toBe(false);
  });

  test.each(Object.keys(CALLS))("the shadow prices of %s are the slopes of its objective", (kind) => {
    const meritOf = (portfolio) => (kind === "min-risk" ? -portfolio.risk : portfolio.ratio);
    for (const [name, limit, terms] of [
      ["maxTurnover", 0.31, { current: equal }],
      ["maxTrackingError", 0.001, { benchmark: equal }],
      ["maxLeverage", 1.01, { bounds: [-1, 1] }],
    ]) {
      const solve = (room) => CALLS[kind](rows, { risk, ...terms, [name]: limit * (1 + room) });
      const slope = (meritOf(solve(1e-6)) - meritOf(solve(-1e-6))) / (2e-6 * limit);
      expect(slope).toBeGreaterThan(0);
      expect(solve(0).binding.find((one) => one.name === name).shadowPrice / slope).toBeCloseTo(1, 3);
    }
  });

  test("a benchmark series that is a mix of the assets gives what its weights give", () => {
    const returns = rows.map((row) => row.reduce((total, value) => total + value) / 14);
    const [byWeights, bySeries] = [equal, { returns }].map((benchmark) => ({
      risk,
      benchmark,
      maxTrackingError: 0.001,
    }));
    const answer = minRisk(rows, bySeries);
    expectClose(answer.weights, minRisk(rows, byWeights).weights, 1e-8);
    expect(verify(answer, rows, { kind: "min-risk", ...bySeries }).isProved).toBe(true);
    expectClose(minRisk(rows, { ...byWeights, maxTrackingError: 0 }).weights, equal, 1e-6);
  });

  test.each([
    {},
    { bounds: [0, 0.2], riskFree: 0.0001, current: equal, tradingCost: 0.002, horizon: 21 },
    { benchmark: equal, maxTrackingError: 0.002 },
    { maxAssets: 2 },
  ])("the frontier runs from the least risk to the highest mean: %#", (terms) => {
    const points = efficientFrontier(rows, { ...terms, risk, points: 5 });
    const solve = (minMean) => minRisk(rows, { ...terms, risk, minMean }).risk;
    expect(points[0].risk).toBeCloseTo(solve(-1), 12);
    expect(points[4].mean).toBeCloseTo(efficientFrontier(rows, { ...terms, points: 2 })[1].mean, 11);
    for (const point of points.slice(1, -1)) {
      expect(point.risk).toBeCloseTo(riskOf(rows, point.weights, { ...terms, risk }), 12);
      expect(point.risk).toBeCloseTo(solve(point.mean - 1e-16), 10);
    }
    expectError(
      () => efficientFrontier(rows, { ...terms, risk, means: [0.01] }),
      "unreachable",
      /highest mean/,
    );
  });

  test("a ratio that leaves the scale open takes the largest", () => {
    const { weights } = maxRatio(rows, { risk });
    const open = maxRatio(rows, { risk, budget: [0, 1.5], bounds: [0, 2] });
    expectClose(
      open.weights,
      weights.map((weight) => 1.5 * weight),
      1e-9,
    );
  });

  test("where nothing beats the risk-free rate, the least bad asset is found and proved", () => {
    const options = { risk, riskFree: 0.005 };
    const ratios = equal.map((_, i) => {
      const alone = equal.map((_, j) => Number(i === j));
      return (moments(rows).mean[i] - options.riskFree) / riskOf(rows, alone, options);
    });
    const { ratio, residual, warnings } = maxRatio(rows, options);
    expect(ratio).toBeCloseTo(Math.max(...ratios), 12);
    expect([residual, warnings.map(({ code }) => code)]).toEqual([0, ["no-positive-mean"]]);
    const capped = maxRatio(rows, { ...options, bounds: [0, 0.3] });
    expect([capped.residual, capped.warnings.at(-1).code]).toEqual([Infinity, "local-search"]);
  });

  test.each(Object.keys(CALLS))("each refit of a backtest of %s is the optimum of its window", (kind) => {
    const strategy = { kind, risk, bounds: [0, 0.4] };
    const { returns } = backtest(rows, { strategy, periods: 30, window: 200 });
    for (const period of [0, 1, 17, 29]) {
      const { weights } = allocate(rows.slice(10 + period, 210 + period), { strategy });
      const earned = rows[210 + period].reduce((total, value, i) => total + value * weights[i], 0);
      expect(returns[period]).toBeCloseTo(earned, 10);
    }
  });
});

test("many scenarios are solved exactly, in any order", () => {
  const many = scenarios(1, 40_000, 5);
  const sorted = many.toSorted((a, b) => a[0] - b[0]);
  for (const risk of ["cvar", "mad"]) {
    const [first, second] = [many, sorted].map((own) => minRisk(own, { risk }));
    expect(verify(first, many, { kind: "min-risk", risk }).isProved).toBe(true);
    expect(second.risk).toBeCloseTo(first.risk, 13);
  }
});

test("a study takes them, and risk budgets, as it takes any strategy", async () => {
  const universe = tableOf(scenarios(2, 700, 10), weekdays(700));
  const riskBudgets = universe.assets.map((_, i) => 1 + i);
  const strategies = [
    { kind: "min-risk", risk: "mad" },
    { kind: "risk-parity", riskBudgets },
    { kind: "risk-parity", name: "plain" },
  ];
  const { results } = await rasCscv(universe, { sizes: [4], portfolios: 3, strategies, workers: 0 });
  const scores = results.map(({ outOfSampleSharpe }) => outOfSampleSharpe);
  expect(new Set(scores.filter(Number.isFinite)).size).toBe(results.length);
});

describe("risk budgets", () => {
  const table = tableOf(rows);
  const { covariance } = moments(rows);
  const sharesOf = (weights) => {
    const parts = weights.map(
      (weight, i) => weight * weights.reduce((total, other, j) => total + other * covariance[14 * i + j], 0),
    );
    return parts.map((part) => part / parts.reduce((total, other) => total + other));
  };

  test.each([[equal.map((_, i) => i)], [equal.map((_, i) => 10 ** -(i / 2))]])(
    "are the shares of the variance: %#",
    (riskBudgets) => {
      const total = riskBudgets.reduce((sum, budget) => sum + budget);
      const strategy = { kind: "risk-parity", riskBudgets };
      for (const input of [rows, moments(rows)]) {
        const { weights } = allocate(input, { strategy });
        expectClose(
          sharesOf(weights),
          riskBudgets.map((budget) => budget / total),
          1e-11,
        );
        expect(weights[0] === 0).toBe(riskBudgets[0] === 0);
      }
      const [own, plain] = [backtest, reference.backtest].map(
        (run) => run(rows, { strategy, periods: 3 }).returns,
      );
      expectClose(own, plain, 1e-11);
    },
  );

  test("of an asset that is not listed yet go to the others", () => {
    const late = rows.map((row, t) => (t < 230 ? row.with(0, Number.NaN) : row));
    const riskBudgets = equal.map((_, i) => 1 + i);
    const { weights } = allocate(late, { strategy: { kind: "risk-parity", riskBudgets, window: 240 } });
    expectClose(
      sharesOf(weights),
      riskBudgets.map((budget, i) => i && budget / 104),
      1e-11,
    );
  });

  test.each([
    [{ A0: 1 }, /lacks A1/],
    [equal.map(() => 0), /are 0 for every/],
    [equal.with(3, -1), /A3.*zero or more/],
  ])("are refused: %#", (riskBudgets, message) => {
    expectError(() => allocate(table, { strategy: { kind: "risk-parity", riskBudgets } }), "option", message);
  });
});

test.each([
  [() => minRisk(rows, { risk: "var" }), "option", /one of cvar, cdar, mad, semivariance/],
  [() => minRisk(rows, { risk: { kind: "cvar", level: 95 } }), "option", /between 0 and 1/],
  [() => minRisk(rows, { risk: { kind: "mad", level: 0.9 } }), "option", /no option "level"/],
  [() => minRisk(moments(rows)), "option", /needs returns/],
  [() => allocate(moments(rows), { strategy: "min-risk" }), "option", /needs returns/],
  [() => efficientFrontier(moments(rows), { risk: "mad", points: 3 }), "option", /needs returns/],
  [() => efficientFrontier(rows, { risk: "mad", volatilities: [0.01] }), "option", /points or means/],
  [
    () => minRisk(rows, { current: equal, tradingCost: 0.001, horizon: 5 }),
    "option",
    /does not weigh the mean/,
  ],
  [() => minRisk(rows, { minMean: 0.1 }), "infeasible", /a mean of at most/],
  [
    () =>
      maxRatio(rows, {
        benchmark: equal,
        bounds: [0.05, equal.map((_, i) => (i ? 1 : 0.05))],
        maxTrackingError: 0,
      }),
    "infeasible",
    /tracking error of at least/,
  ],
  [
    () =>
      maxRatio([
        [0.01, -0.01],
        [0.02, 0.03],
      ]),
    "unbounded",
    /without any of this risk/,
  ],
  [() => maxRatio(rows, { budget: [0, 1], riskFree: 0.0001 }), "unbounded", /fixed budget/],
  [() => minRisk(rows.slice(0, 5), { bounds: [-Infinity, Infinity] }), "unbounded", /finite bounds/],
])("a call without an answer says why: %#", (call, code, message) => expectError(call, code, message));

test("a backtest refuses an estimator that would change no weight", () => {
  const strategy = { kind: "min-risk", estimator: "oas" };
  expectError(() => backtest(rows, { strategy, periods: 2 }), "option", /estimator.*maxTrackingError/);
});
