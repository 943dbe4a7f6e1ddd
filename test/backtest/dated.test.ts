/** Inputs that change with time. Each decision must be what the optimizer gives on its own, from the same knowledge. */
import { describe, expect, test } from "vitest";
import { CrossfolioError } from "../../bindings/data/errors.ts";
import { sliceRows } from "../../bindings/data/table.ts";
import { alwaysEligible } from "../../bindings/decisions/market.ts";
import { placedError } from "../../bindings/decisions/solve.ts";
import {
  allocate,
  analyze,
  backtest,
  factorModel,
  meanVariance,
  minTrackingError,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import { compare, cscv } from "../../bindings/study/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { factorMarket, rowOf, tableOf } from "./markets.ts";

const [ROWS, WINDOW, PERIODS] = [140, 60, 50];
const FIRST = ROWS - PERIODS;
const timing = { periods: PERIODS, window: WINDOW };
const { returns, factors, assets, random } = factorMarket(8, ROWS);
const drawn = (low, high, step) => tableOf(assets, ROWS, () => low + (high - low) * random.uniform(), step);
const windowAt = (table, t) => sliceRows(table, FIRST + t - WINDOW, FIRST + t);
const knownAt = (table, t, step) => rowOf(table, Math.floor((FIRST + t - 1) / step));

function driftedTo({ weights }, t) {
  const [held, earned] = [rowOf(weights, t - 1), rowOf(returns, FIRST + t - 1)];
  const growth = held.reduce((sum, weight, i) => sum + weight * earned[i], 1);
  return held.map((weight, i) => (weight * (1 + earned[i])) / growth);
}

const inputs = {
  expectedReturns: drawn(-0.002, 0.002, 1),
  high: drawn(0.2, 0.4, 7),
  loadings: drawn(-1, 1, 3),
  benchmark: drawn(0.1, 0.125, 20),
  tradingCost: drawn(0, 0.0005, 11),
  impact: drawn(0, 0.002, 5),
  borrowCost: drawn(0, 0.0002, 13),
};
const STEPS = {
  expectedReturns: 1,
  high: 7,
  loadings: 3,
  benchmark: 20,
  tradingCost: 11,
  impact: 5,
  borrowCost: 13,
};
const termsFrom = ({ high, loadings, ...others }) => ({
  ...others,
  bounds: [-0.2, high],
  exposures: [{ loadings, min: -0.1, max: 0.1 }],
  active: true,
  riskAversion: 20,
});
const termsAt = (t) =>
  termsFrom(
    Object.fromEntries(Object.entries(inputs).map(([name, table]) => [name, knownAt(table, t, STEPS[name])])),
  );
const strategy = { kind: "mean-variance", ...termsFrom(inputs) };

describe("tables", () => {
  test("a decision takes each table's last row on or before the last return that it sees", () => {
    const result = backtest(returns, { strategy, ...timing });
    for (let t = 1; t < PERIODS; t += 4) {
      const alone = meanVariance(windowAt(returns, t), {
        ...termsAt(t),
        current: driftedTo(result, t),
        horizon: 1,
      });
      expectClose(rowOf(result.weights, t), alone.weights, 1e-8);
    }
    expect(result.hasGivenForecasts).toBeUndefined();
  });

  test("allocate is that decision after the last row", () => {
    const own = { current: assets.map(() => 0.125), horizon: 1 };
    const { weights } = allocate(windowAt(returns, 9), { strategy: { ...strategy, ...own } });
    expect(weights).toEqual(meanVariance(windowAt(returns, 9), { ...termsAt(9), ...own }).weights);
  });

  test("new cash in current is no forced sale, and counts towards the turnover", () => {
    const own = { kind: "min-variance", current: assets.map(() => 0.1), maxTurnover: 0.1 };
    expectError(() => allocate(returns, { strategy: own }), "infeasible", /turnover of at least 20%/);
  });

  const run = (expectedReturns, options) =>
    backtest(returns, { strategy: { kind: "mean-variance", expectedReturns }, ...timing, ...options });
  const { expectedReturns: forecasts } = inputs;

  test("may lack dates, have further columns in any order, or come from JSON", () => {
    const { weights } = run(forecasts);
    const wider = tableOf(["X", ...assets.toReversed()], ROWS, (row, i) =>
      i === 0 ? 9 : rowOf(forecasts, row)[8 - i],
    );
    for (const table of [
      { ...forecasts, dates: undefined },
      wider,
      { ...forecasts, values: [...forecasts.values] },
    ])
      expect(run(table).weights).toEqual(weights);
  });

  test("a lag holds them back with the returns", () => {
    const alone = meanVariance(windowAt(returns, 3), {
      expectedReturns: knownAt(forecasts, 3, 1),
      riskAversion: 10,
    });
    expectClose(rowOf(run(forecasts, { lag: 2 }).weights, 5), alone.weights, 1e-9);
  });

  test("NaN makes an asset ineligible in a forecast, is 0 in a benchmark, and elsewhere leaves the last value", () => {
    const gapped = (table) =>
      tableOf(assets, ROWS, (row, i) => (i === 0 && row >= 100 ? Number.NaN : table(i)));
    const result = run(gapped((i) => (i === 0 ? 0.01 : 0)));
    expect([rowOf(result.weights, 10)[0], rowOf(result.weights, 11)[0], result.census.left]).toEqual([
      1, 0, 1,
    ]);
    const tracked = backtest(returns, {
      strategy: "min-tracking-error",
      benchmark: gapped(() => 0.125),
      ...timing,
    });
    expectClose(
      rowOf(tracked.weights, 11),
      minTrackingError(windowAt(returns, 11), { benchmark: assets.map((_, i) => i && 0.125) }).weights,
      1e-9,
    );
    const capped = backtest(returns, {
      strategy: {
        kind: "max-mean",
        expectedReturns: assets.map((_, i) => -i),
        bounds: [0, gapped(() => 0.3)],
      },
      ...timing,
    });
    expect(rowOf(capped.weights, 30)[0]).toBe(0.3);
  });

  test.each([
    [sliceRows(forecasts, 100, ROWS), "too-short", /expectedReturns starts at 2018-05-21.*after 2018-05-04/],
    [{ ...sliceRows(forecasts, 0, 100), dates: undefined }, "shape", /100 rows/],
    [{ ...forecasts, assets: assets.map((name) => `${name}.N`) }, "unknown-asset", /none of the assets/],
    [
      tableOf(assets, ROWS, (row) => (row === 99 ? Infinity : 0)),
      "option",
      /Infinity.*deciding after 2018-05-18/,
    ],
  ])("refuses a table that cannot serve: %#", (table, code, message) =>
    expectError(() => run(table), code, message),
  );
});

describe("a cost or a loading that has no value yet", () => {
  const late = tableOf(assets, ROWS, (row, i) => (i === 0 && row < 100 ? Number.NaN : 0.001));
  const kind = "min-variance";

  test.each([
    ["tradingCost", { strategy: "equal", cost: { tradingCost: late } }],
    ["impact", { strategy: { kind: "mean-variance", impact: late } }],
    ["exposures", { strategy: () => ({ kind, exposures: [{ loadings: late, max: 1 }] }) }],
  ])("is refused in %s, unless the asset may not be held", (name, options) => {
    const run = (universe) => backtest(returns, { ...options, ...timing, universe });
    expectError(() => run(), "too-short", new RegExp(`${name} has no value for S0 by 2018-05-04`));
    expect(rowOf(run(late).weights, 0)[0]).toBe(0);
  });

  test("is not waited for if the table lacks the asset, or a function has no forecast of it", () => {
    const tradingCost = tableOf(assets.slice(1), ROWS, () => 0.001);
    expect(
      backtest(returns, { strategy: "equal", cost: { tradingCost }, ...timing }).costs.total,
    ).toBeGreaterThan(0);
    const chosen = { kind: "mean-variance", impact: late, expectedReturns: rowOf(late, 0) };
    expect(rowOf(backtest(returns, { strategy: () => chosen, ...timing }).weights, 0)[0]).toBe(0);
  });
});

test("an error names its date once", () => {
  const cause = new CrossfolioError("too-short", "too late for a decision after 2018-05-04");
  const placed = (end) =>
    placedError(cause, alwaysEligible(returns), { window: { end }, eligible: [0] }).message;
  expect(placed(FIRST)).toMatch(/after 2018-05-04 \(when 1 of 8/);
  expect(placed(100)).toMatch(/\(deciding after 2018-05-18, when/);
});

describe("a universe", () => {
  const universe = tableOf(
    assets,
    ROWS,
    (row, i) => (i === 0 ? Number(row >= 100) : i === 1 && row >= 120 ? Number.NaN : 2),
    10,
  );

  test("admits an asset with its earlier history, for 1/N too", () => {
    const result = backtest(returns, { strategy: "min-variance", universe, ...timing });
    const without = (column) => [0, assets.map((_, i) => Number(i !== column))];
    for (const [t, bounds] of [
      [10, without(0)],
      [11, undefined],
      [31, without(1)],
    ])
      expectClose(rowOf(result.weights, t), minVariance(windowAt(returns, t), { bounds }).weights, 1e-9);
    expect(result.census).toEqual({ joined: 1, left: 1, neverHeld: 0 });
    expect(result.benchmark.returns[0]).toBeCloseTo(
      rowOf(returns, FIRST)
        .slice(1)
        .reduce((sum, own) => sum + own) / 7,
      15,
    );
  });

  test("leaves a benchmark whole, whose other members then stand in", () => {
    const benchmark = assets.map(() => 0.125);
    const { weights } = backtest(returns, { strategy: "min-tracking-error", benchmark, universe, ...timing });
    const alone = minTrackingError(windowAt(returns, 35), { benchmark, bounds: [0, { S1: 0 }] });
    expectClose(rowOf(weights, 35), alone.weights, 1e-9);
  });
});

describe("factors", () => {
  const terms = { riskAversion: 30, bounds: [-0.5, 0.5], exposures: [{ loadings: "size", min: 0, max: 0 }] };

  test("each decision fits a model on its window", () => {
    const { weights } = backtest(returns, {
      strategy: { kind: "mean-variance", ...terms },
      factors,
      ...timing,
    });
    for (const t of [0, 17, 49])
      expectClose(
        rowOf(weights, t),
        meanVariance(factorModel(windowAt(returns, t), factors), terms).weights,
        1e-12,
      );
  });

  test("are refused where they change nothing, and in a grid go to the strategies that take them", async () => {
    expectError(
      () => backtest(returns, { strategy: "equal", factors, ...timing }),
      "option",
      /factors.*no meaning for equal/,
    );
    expectError(
      () => backtest(returns, { strategy: { kind: "hrp", estimator: "oas" }, factors, ...timing }),
      "option",
      /in place of.*estimator/,
    );
    const { results } = await compare(returns, {
      strategies: ["min-risk", strategy],
      factors,
      ...timing,
      workers: 1,
    });
    const own = results.find((result) => result.strategy === "mean-variance");
    expect(own.returns).toEqual(backtest(returns, { strategy, factors, ...timing }).returns);
    await expect(compare(returns, { strategies: ["min-risk"], factors, ...timing })).rejects.toThrow(
      /none of the strategies takes/,
    );
  });

  test("are applied to what a function returns, or refused", async () => {
    const run = (chosen) => backtest(returns, { strategy: () => chosen, factors, ...timing });
    const [equal, kind] = [assets.map(() => 0.125), "min-variance"];
    expect(run({ kind }).returns).toEqual(backtest(returns, { strategy: kind, factors, ...timing }).returns);
    for (const chosen of [equal, { kind: "min-risk" }, { kind, model: moments(returns) }])
      expectError(() => run(chosen), "option", /no strategy that takes.*factors/);
    expectError(() => run({ kind, estimator: "oas" }), "option", /factors.*in place of.*estimator/);
    const beside = (other) =>
      compare(returns, { strategies: [() => equal, other], factors, ...timing, workers: 0 });
    expect((await beside(kind)).results.map((own) => own.strategy)).toContain(kind);
    await expect(beside("min-risk")).rejects.toThrow(/no strategy that takes/);
  });

  test("a study takes them, and each kind of cost", async () => {
    const market = factorMarket(4, 520);
    const study = (options) =>
      cscv(market.returns, {
        strategies: [{ kind: "fixed", weights: [1.5, 0.2, -0.5, 0], budget: 1.2 }, "min-variance"],
        workers: 0,
        ...options,
      });
    const [plain, modelled, carried, rate, split] = await Promise.all(
      [
        {},
        { factors: market.factors },
        { cost: { borrowCost: { S2: 0.0002 }, marginRate: 0.0001 } },
        { cost: 0.01 },
        { cost: { buyCost: 0.01, sellCost: 0.01 } },
      ].map(study),
    );
    expect(modelled.results[1]).toEqual(plain.results[1]);
    expect(modelled.results[2].outOfSampleSharpe).not.toBe(plain.results[2].outOfSampleSharpe);
    expect(plain.results[1].metrics.mean - carried.results[1].metrics.mean).toBeCloseTo(252 * 0.00012, 3);
    expect(split.results[2].outOfSampleSharpe).toBeCloseTo(rate.results[2].outOfSampleSharpe, 12);
    await expect(study({ strategies: [strategy] })).rejects.toThrow(/cannot be dated in a study/);
  });
});

describe("a function that returns a strategy", () => {
  const periodOf = (date) => returns.dates.indexOf(date) + 1 - FIRST;

  test("is solved as the built-in one is", () => {
    const own = backtest(returns, {
      strategy: (_, { date }) => ({ kind: "mean-variance", ...termsAt(periodOf(date)) }),
      ...timing,
    });
    expect(own.weights).toEqual(backtest(returns, { strategy, ...timing }).weights);
  });

  test("may change its kind, its options and its rows, or give weights in between", () => {
    const choices = (t) =>
      [
        { kind: "mean-variance", riskAversion: 5 + t },
        {
          kind: "min-variance",
          groups: assets.slice(0, 1 + (t % 7)).map((_, i) => ({ assets: [i], max: 0.1 })),
        },
        { kind: "fixed", weights: { S0: 0.5, S3: -0.5 }, budget: 0 },
        assets.map(() => 0.125),
      ][t % 4];
    const { weights } = backtest(returns, { strategy: (_, { date }) => choices(periodOf(date)), ...timing });
    for (let t = 0; t < PERIODS; t++)
      expectClose(
        rowOf(weights, t),
        t % 4 === 3 ? choices(t) : allocate(windowAt(returns, t), { strategy: choices(t) }).weights,
        1e-9,
      );
  });

  test("may take a new form of problem at every decision", () => {
    const termsOf = (t) => ({
      groups: Array.from({ length: 1 + t }, (_, k) => ({ assets: [k % 8], max: 0.3 })),
    });
    const { weights } = backtest(returns, {
      strategy: (_, { date }) => ({ kind: "min-variance", ...termsOf(periodOf(date)) }),
      ...timing,
    });
    expectClose(rowOf(weights, 49), minVariance(windowAt(returns, 49), termsOf(49)).weights, 1e-9);
  });

  test("may bring a model of all the assets, and NaN for one that it has no forecast of", () => {
    for (const modelOf of [
      (past) => moments(past, { estimator: "oas" }),
      (past) => factorModel(past, factors),
    ]) {
      const expectedReturns = assets.map((_, i) => (i === 2 ? Number.NaN : 0.0001 * i));
      const { weights } = backtest(returns, {
        strategy: (past) => ({ kind: "mean-variance", model: modelOf(past), expectedReturns }),
        ...timing,
      });
      const terms = {
        expectedReturns: expectedReturns.map((mean) => mean || 0),
        bounds: [0, { S2: 0 }],
        riskAversion: 10,
      };
      expectClose(rowOf(weights, 20), meanVariance(modelOf(windowAt(returns, 20)), terms).weights, 1e-9);
    }
  });

  test.each([
    [{ kind: "transfer" }, /cannot return/],
    [{ kind: "hrp", window: 20 }, /window/],
    [{ kind: "hrp", riskAversion: 2 }, /riskAversion/],
  ])("may not return %j", (chosen, message) =>
    expectError(() => backtest(returns, { strategy: () => chosen, ...timing }), "option", message),
  );
});

test("the forecast of risk is the model's, for the weights chosen", () => {
  const benchmark = assets.map(() => 0.125);
  for (const kind of ["min-variance", "hrp"]) {
    const { risk, weights, metrics, tracking } = backtest(returns, { strategy: kind, benchmark, ...timing });
    const figures = Array.from({ length: PERIODS }, (_, t) =>
      analyze(rowOf(weights, t), windowAt(returns, t), { benchmark }),
    );
    const rootMean = (name) => Math.sqrt(figures.reduce((sum, own) => sum + own[name] ** 2, 0) / PERIODS);
    expectClose(
      [risk.volatility.forecast, risk.trackingError.forecast],
      [rootMean("volatility"), rootMean("trackingError")],
      1e-12,
    );
    expect([risk.volatility.realized, risk.yearly.trackingError.realized]).toEqual([
      metrics.volatility,
      tracking.yearly.trackingError,
    ]);
  }
  expect(backtest(returns, { strategy: "equal", ...timing }).risk).toBeUndefined();
});

describe("no later row changes an earlier decision by a bit", () => {
  const CUT = 115;
  const tables = {
    ...inputs,
    returns,
    factors,
    universe: tableOf(assets, ROWS, (row, i) => Number((row + 9 * i) % 70 > 5)),
    charged: drawn(0, 0.003, 4),
    flows: tableOf(["amount"], ROWS, () => 10 * random.normal(), 3),
  };
  const run = ({ returns: target, factors: theirs, universe, charged, flows, ...own }, hasFactors) =>
    backtest(target, {
      strategy: { kind: "mean-variance", ...termsFrom(own), maxTurnover: 0.6 },
      ...timing,
      universe,
      factors: hasFactors ? theirs : undefined,
      cost: { tradingCost: charged, impact: charged, borrowCost: charged },
      band: 0.02,
      capital: 1000,
      flows,
    });
  const earlier = ({ weights, values }) => [
    weights.values.slice(0, (CUT - FIRST + 1) * assets.length),
    values.slice(0, CUT - FIRST),
  ];

  test.each(Object.keys(tables))("of %s", (name) => {
    const { values, assets: columns, dates } = tables[name];
    const isLater = (at) => dates[Math.floor(at / columns.length)] >= returns.dates[CUT];
    const change = (value, at) =>
      at % 5 === 0 && !["factors", "returns"].includes(name) ? Number.NaN : 0.9 * value;
    const altered = {
      ...tables,
      [name]: {
        ...tables[name],
        values: values.map((value, at) => (isLater(at) ? change(value, at) : value)),
      },
    };
    for (const hasFactors of name === "factors" ? [true] : [false, true]) {
      const [first, second] = [tables, altered].map((own) => run(own, hasFactors));
      expect(earlier(second)).toEqual(earlier(first));
      expect(second.values).not.toEqual(first.values);
    }
  });
});
