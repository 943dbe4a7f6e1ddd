import { describe, expect, test } from "vitest";
import {
  allocate,
  efficientFrontier,
  maxSharpe,
  meanVariance,
  minTrackingError,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import golden from "../golden/mandates.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { expectGolden, figuresOf, KINDS, meritOf, OPTIMIZERS } from "../support/mandates.ts";
import { tableOf, weekdays } from "../support/problems.ts";

const { rows } = golden.simulated.data;
const cases = golden.simulated.cases.filter(({ call }) => call in KINDS);
const optionsOf = (wanted) => cases.find(({ name }) => name === wanted).options;
const { current } = optionsOf("costs");
const { exposures } = optionsOf("exposures");
const equal = rows[0].map(() => 1 / 14);
const index = rows.map((row, t) => row.reduce((total, value) => total + value) / 14 + 0.002 * Math.sin(t));

describe("against Clarabel, HiGHS and SCIP", () => {
  test.each(cases)("$name", (own) => expectGolden(rows, own));
});

describe("a rebalance under costs", () => {
  const options = { ...optionsOf("rebalance"), maxTurnover: undefined };

  test("run again from its own answer, trades exactly nothing", () => {
    const { weights, turnover } = meanVariance(rows, options);
    expect(turnover).toBeGreaterThan(0.5);
    const again = meanVariance(rows, { ...options, current: weights });
    expect(again).toMatchObject({ weights, turnover: 0, cost: 0 });
  });

  test("leaves a weight that is not worth trading exactly as it is", () => {
    const { weights } = meanVariance(rows, {
      riskAversion: 5,
      current: equal,
      tradingCost: 0.005,
      horizon: 21,
    });
    const gaps = Array.from(weights, (weight) => Math.abs(weight - 1 / 14));
    expect(gaps.filter((gap) => gap === 0).length).toBeGreaterThan(2);
    expect(gaps.filter((gap) => gap > 0 && gap < 1e-6)).toEqual([]);
  });
});

test.each([
  { kind: "equal", maxTurnover: 0.5 },
  { kind: "risk-parity", maxTurnover: 0.5 },
  { kind: "transfer", tradingCost: 0.002, horizon: 21 },
])("$kind reports its trades, and a mean net of their cost", (own) => {
  const strategy = { ...own, current };
  const portfolio = allocate(rows, { strategy, sources: [rows.slice(40)] });
  for (const [name, value] of Object.entries(figuresOf(rows, portfolio.weights, strategy)))
    expect(portfolio[name], name).toBeCloseTo(value, 12);
});

test("values by asset are lists, records or maps", () => {
  const table = tableOf(rows);
  const entries = (values) => values.map((value, i) => [table.assets[i], value]).reverse();
  const terms = (form) => ({
    current: form(current),
    tradingCost: form(optionsOf("costs by asset").tradingCost),
    horizon: 21,
    expectedReturns: form(optionsOf("own forecasts").expectedReturns),
    benchmark: form(equal),
    exposures: exposures.map((own) => ({ ...own, loadings: form(own.loadings) })),
  });
  const expected = maxSharpe(table, terms(Array.from));
  expect(
    maxSharpe(
      table,
      terms((values) => Object.fromEntries(entries(values))),
    ),
  ).toEqual(expected);
  expect(
    maxSharpe(
      table,
      terms((values) => new Map(entries(values))),
    ),
  ).toEqual(expected);
});

describe("a benchmark series", () => {
  test("that is a mix of the assets gives what its weights give", () => {
    const returns = rows.map((row) => row.reduce((total, value) => total + value) / 14);
    const options = { riskAversion: 2, maxTrackingError: 0.002, bounds: [0, 0.15] };
    const [byWeights, bySeries] = [equal, { returns }].map((benchmark) =>
      meanVariance(rows, { ...options, benchmark }),
    );
    expectClose(bySeries.weights, byWeights.weights, 1e-9);
    expect(bySeries.binding).toEqual(
      byWeights.binding.map((own) => ({ ...own, shadowPrice: expect.closeTo(own.shadowPrice, 8) })),
    );
  });

  test("is followed as closely as the assets allow", () => {
    const options = { benchmark: { returns: index } };
    const { weights, trackingError, yearly } = minTrackingError(tableOf(rows, weekdays(240)), options);
    expect(weights).toHaveLength(14);
    expect(trackingError).toBeCloseTo(figuresOf(rows, weights, options).trackingError, 14);
    expect(trackingError).toBeLessThan(figuresOf(rows, equal, options).trackingError);
    expect(yearly.trackingError).toBeCloseTo(trackingError * Math.sqrt(252), 14);
  });

  test("that never moves makes the tracking error the volatility", () => {
    const tracker = minTrackingError(rows, { benchmark: { returns: rows.map(() => 0) } });
    expectClose(tracker.weights, minVariance(rows).weights, 1e-12);
    expect(tracker.warnings).toEqual([]);
  });
});

test("the frontier takes the terms, and reports their figures", () => {
  for (const maxTrackingError of [undefined, 0.006]) {
    const options = {
      current,
      tradingCost: 0.002,
      horizon: 21,
      maxTurnover: 0.8,
      benchmark: equal,
      maxTrackingError,
    };
    for (const point of efficientFrontier(rows, { ...options, points: 4 }).slice(0, -1)) {
      const figures = figuresOf(rows, point.weights, options);
      for (const [name, value] of Object.entries(figures)) expect(point[name], name).toBeCloseTo(value, 12);
      expect(point.volatility).toBeCloseTo(
        minVariance(rows, { ...options, minMean: point.mean - 1e-15 }).volatility,
        9,
      );
    }
  }
});

describe("shadow prices are the slopes of the objective", () => {
  const trading = { current, tradingCost: 0.002, horizon: 21 };
  const groups = [
    { assets: [0, 4, 8, 12], min: 0.43 },
    { name: "Odd", assets: [1, 3, 5, 7], max: 0.1 },
  ];
  const MANDATES = [
    { ...trading, maxTurnover: 1.02, bounds: [0.005, 0.22], groups, minMean: 0.0001 },
    { exposures, bounds: [-0.1, 0.3], maxLeverage: 1.3, budget: [0.9, 0.95], riskFree: 0.0001 },
    { maxTrackingError: 0.003, minMean: 0.0005, bounds: [0, 0.16] },
    { exposures: [{ name: "size", loadings: exposures[1].loadings.map((own) => 1e9 * own), min: 3e8 }] },
  ];
  const CALLS = Object.entries({
    maxSharpe: {},
    minVariance: {},
    meanVariance: { riskAversion: 5 },
    minTrackingError: {},
    "target-mean": { mean: 0.00052 },
    "target-volatility": { volatility: 0.0098 },
  });

  /** The options with that limit moved by `room`. */
  function relax(options, { kind, name, index: at, side }, room) {
    const step = side === "max" ? room : -room;
    const moved = (list, place, change) => list.map((own, i) => (i === place ? change(own) : own));
    const sideOf = (pair, change) => moved(pair, Number(side === "max"), change);
    const wider = (own) => ({ ...own, [side]: own[side] + step });
    if (kind === "group" || kind === "exposure")
      return { ...options, [`${kind}s`]: moved(options[`${kind}s`], at, wider) };
    if (kind === "budget") return { ...options, budget: sideOf(options.budget, (own) => own + step) };
    if (kind !== "bound") return { ...options, [name]: options[name] + step };
    const column = Number(name.slice(1));
    return {
      ...options,
      bounds: sideOf(options.bounds, (all) => equal.map((_, i) => all + (i === column ? step : 0))),
    };
  }

  function solve(call, options) {
    if (call in KINDS) {
      const portfolio = OPTIMIZERS[call](rows, options);
      return { ...portfolio, merit: meritOf(call, figuresOf(rows, portfolio.weights, options), options) };
    }
    const { riskFree, ...own } = options;
    const portfolio = allocate(rows, { strategy: { kind: call, ...own }, riskFree });
    return { ...portfolio, merit: call === "target-mean" ? -portfolio.volatility : portfolio.mean };
  }

  test.each(CALLS)("%s", (call, own) => {
    const kinds = new Set();
    for (const mandate of MANDATES) {
      const options = { ...mandate, ...own, benchmark: equal };
      const { binding, warnings, weights } = solve(call, options);
      if (warnings.length > 0) continue;
      expect(verify({ weights, binding }, rows, { kind: KINDS[call] ?? call, ...options }).isProved).toBe(
        true,
      );
      for (const limit of binding) {
        const room = 1e-6 * (limit.kind === "bound" ? 0.1 : Math.abs(limit.limit));
        const [wider, narrower] = [room, -room].map((step) => solve(call, relax(options, limit, step)).merit);
        const slope = (wider - narrower) / (2 * room);
        expect(Math.abs(limit.shadowPrice - slope), `${limit.name}: ${slope}`).toBeLessThanOrEqual(
          1e-3 * slope + 1e-14 / room,
        );
        if (slope > 0) kinds.add(limit.kind);
      }
    }
    expect(kinds.size).toBeGreaterThanOrEqual(3);
  });

  test("only limits that are reached are listed", () => {
    expect(maxSharpe(rows).binding).toEqual([]);
    const { binding } = minVariance(rows, {
      groups: [{ assets: [0], max: 0.99 }, groups[1]],
      current,
      maxTurnover: 2,
    });
    expect(binding).toEqual([
      { kind: "group", name: "Odd", index: 1, side: "max", limit: 0.1, shadowPrice: expect.any(Number) },
    ]);
  });
});

describe("a conflict names its limits, and the least that would do", () => {
  const two = { mean: [0.01, 0.02], covariance: [0.04, 0, 0, 0.01], assets: ["A", "B"] };
  const loose = { name: "Loose", assets: ["B"], max: 0.99 };

  test.each([
    [
      { current: [0.77, 0.23], bounds: [0, 0.6], maxTurnover: 0.2, groups: [loose] },
      /of the option maxTurnover \(at most 20%\): it takes turnover of at least 34%$/,
    ],
    [
      { current: [1, 0], maxTurnover: 0.5, groups: [{ name: "Old", assets: ["A"], max: 0.6 }, loose] },
      /Old \(at most 0.6\), the option maxTurnover.*at least 80%, or a max for Old of at least 75%$/,
    ],
    [
      { minMean: 0.03, bounds: [0, 0.6], riskFree: 0.005, periodsPerYear: 12 },
      /a mean of at most 0.016 a period or 19.2% a year$/,
    ],
    [{ bounds: [[-1, 1.2], 2], maxLeverage: 1.3 }, /leverage of at least 140%$/],
    [
      { benchmark: [1, 0], bounds: [0, 0.6], maxTrackingError: 0.01 },
      /a tracking error of at least 0.08945 a period$/,
    ],
    [{ exposures: [{ name: "beta", loadings: [1, 2], max: 0.5 }] }, /a max for beta of at least 1$/],
    [{ bounds: [0, 0.6], maxAssets: 1 }, /at least 2 assets/],
    [{ budget: 2.5 }, /upper bounds total 2/],
  ])("%j", (options, message) => {
    expectError(() => minVariance(two, options), "infeasible", message);
  });

  test("a ratio cannot come nearer a benchmark by holding cash", () => {
    const withCash = { mean: [0.01, 0.001], covariance: [0.04, 0, 0, 0] };
    const options = { benchmark: [0.5, 0.5], maxTrackingError: 0.05 };
    expectError(
      () => maxSharpe(withCash, options),
      "infeasible",
      /a tracking error of at least 0.1 a period/,
    );
  });
});

test.each([
  [() => maxSharpe(rows, { maxTurnover: 0.1 }), /maxTurnover.*without.*current/],
  [() => maxSharpe(rows, { tradingCost: 0.001, horizon: 5 }), /tradingCost.*without.*current/],
  [() => maxSharpe(rows, { current, tradingCost: 0.001 }), /without.*horizon/],
  [() => maxSharpe(rows, { current, horizon: 5 }), /horizon.*without.*tradingCost/],
  [() => maxSharpe(rows, { maxTrackingError: 0.01 }), /without.*benchmark/],
  [() => maxSharpe(rows, { maxNodes: 10 }), /without.*maxAssets/],
  [
    () => minVariance(rows, { current, tradingCost: 0.001, horizon: 5 }),
    /does not weigh the mean.*maxTurnover/,
  ],
  [() => minTrackingError(rows, {}), /needs.*benchmark/],
  [() => minTrackingError(moments(rows), { benchmark: { returns: index } }), /against moments/],
  [() => minTrackingError(rows, { benchmark: { returns: index.slice(1) } }), /each of the 240 rows/],
  [() => minTrackingError(rows, { benchmark: { returns: index.with(7, Number.NaN) } }), /at row 7/],
  [() => maxSharpe(tableOf(rows), { expectedReturns: { A0: 0.1 } }), /lacks A1/],
  [() => maxSharpe(rows, { current: current.with(2, Number.NaN) }), /current of #2/],
  [() => maxSharpe(rows, { current, tradingCost: -0.001, horizon: 5 }), /zero or more/],
  [() => maxSharpe(rows, { budget: [1] }), /\[low, high\]/],
  [() => maxSharpe(rows, { exposures: [{ loadings: equal }] }), /limits nothing/],
  [() => efficientFrontier(rows, { benchmark: equal, maxTrackingError: 0.01 }), /no corners/],
  [() => moments(rows, { budget: 1 }), /no option "budget"/],
])("a term without a meaning, or malformed, is refused: %#", (call, message) => {
  expectError(call, "option", message);
});

test("among portfolios without any tracking error, the best is chosen", () => {
  // The first two assets have the same risk, so the second's higher mean takes the whole weight of the first.
  const twins = {
    mean: [0.01, 0.02, 0.015],
    covariance: [
      [0.04, 0.04, 0],
      [0.04, 0.04, 0],
      [0, 0, 0.02],
    ],
  };
  const exact = { benchmark: [0.5, 0, 0.5], maxTrackingError: 0 };
  expectClose(maxSharpe(twins, exact).weights, [0, 0.5, 0.5], 1e-12);
  expectClose(meanVariance(twins, { ...exact, riskAversion: 2 }).weights, [0, 0.5, 0.5], 1e-12);
  expect(maxSharpe(twins, exact).binding).toMatchObject([
    { kind: "tracking-error", shadowPrice: Number.NaN },
  ]);
});
