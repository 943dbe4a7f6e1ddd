/** A mandate's terms from one decision to the next, and benchmarks. */
import { describe, expect, test } from "vitest";
import { allocate, backtest, meanVariance, metrics, transfer } from "../../bindings/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { blanked, randomRows, tableOf, weekdays } from "../support/problems.ts";

const rows = randomRows(300, 5, 1);
const source = randomRows(300, 5, 2);
const timing = { periods: 100, window: 120, rebalanceEvery: 10 };
const distance = (a, b) => a.reduce((total, value, i) => total + Math.abs(value - b[i]), 0);

/** The weights before and after each decision but the first. */
function tradesOf({ weights: { values }, returns }, data = rows) {
  const at = (period) => Array.from(values.subarray(5 * period, 5 * period + 5));
  return Array.from({ length: 9 }, (_, k) => {
    const period = 10 * (k + 1);
    const before = at(period - 1).map(
      (weight, i) => (weight * (1 + (data[199 + period][i] || 0))) / (1 + returns[period - 1]),
    );
    return { row: 200 + period, before, after: at(period) };
  });
}

describe("trading", () => {
  test("the first purchase is free, and each later decision starts from the drifted weights", () => {
    const terms = { riskAversion: 5, tradingCost: 0.002, maxTurnover: 0.3 };
    const result = backtest(rows, { strategy: { kind: "mean-variance", ...terms }, ...timing });
    expectClose(
      result.weights.values.subarray(0, 5),
      meanVariance(rows.slice(80, 200), { riskAversion: 5 }).weights,
      1e-10,
    );
    for (const { row, before, after } of tradesOf(result))
      expectClose(
        after,
        meanVariance(rows.slice(row - 120, row), { ...terms, current: before, horizon: 10 }).weights,
        1e-9,
      );
  });

  test("a calendar's rebalancing interval is the horizon", () => {
    const run = (horizon) =>
      backtest(tableOf(rows, weekdays(300)), {
        ...timing,
        rebalanceEvery: "month",
        strategy: { kind: "max-sharpe", tradingCost: 0.003, horizon },
      }).returns;
    expect(run(undefined)).toEqual(run(21));
    expect(run(undefined)).not.toEqual(run(200));
  });

  test.each(["random", "max-sharpe", "hrp", "transfer", "transfer-equal", "transfer-penalty", "pool"])(
    "%s keeps to a turnover limit",
    (kind) => {
      const largest = (maxTurnover) =>
        Math.max(
          ...tradesOf(backtest(rows, { strategy: { kind, maxTurnover }, sources: [source], ...timing })).map(
            ({ before, after }) => distance(before, after),
          ),
        );
      expect(largest(undefined)).toBeGreaterThan(0.03);
      expect(largest(0.02)).toBeLessThan(0.02 + 1e-9);
    },
  );

  test("transfer validates without costs, and only its final fits weigh them", () => {
    const current = [0.2, 0.2, 0.2, 0.2, 0.2];
    const costly = transfer(rows, [source], { current, tradingCost: 0.4, horizon: 1 });
    expectClose(costly.datasetWeights, transfer(rows, [source]).datasetWeights, 1e-9);
    expectClose(transfer(rows, [source], { current, maxTurnover: 0 }).weights, current, 1e-12);
    expect(distance(costly.weights, current)).toBeLessThan(1e-9);
  });

  test("selling an asset that has left is exempt, and its proceeds are invested even past the limit", () => {
    const ending = blanked(rows, [0, 235, 300]);
    const result = backtest(ending, { strategy: { kind: "min-variance", maxTurnover: 0.05 }, ...timing });
    for (const { row, before, after } of tradesOf(result, ending)) {
      const others = distance(before.slice(1), after.slice(1));
      if (row === 250) expectClose([after[0], others], [0, before[0]], 1e-8);
      else expect(others).toBeLessThan(0.05 + 1e-9);
    }
  });

  test("reinvesting those proceeds leaves the limit's own room for drift past a cap", () => {
    const ending = blanked(rows, [0, 235, 300]);
    // The second asset soars just before the sale, so it must be cut back to its cap.
    ending[249] = ending[249].map((value, i) => (i === 1 ? 0.5 : value));
    const run = (maxTurnover) =>
      backtest(ending, { strategy: { kind: "equal", bounds: [0, 0.26], maxTurnover, relax: [] }, ...timing });
    const { before, after } = tradesOf(run(0.1), ending).find(({ row }) => row === 250);

    expect(before[1]).toBeGreaterThan(0.26);
    expect(Math.max(...after)).toBeLessThanOrEqual(0.26);
    expect(distance(before.slice(1), after.slice(1))).toBeLessThan(before[0] + 0.1 + 1e-8);
    expectError(() => run(0.001), "infeasible", /includes [\d.]+% to reinvest after forced sales/);
  });

  test("what a budget leaves over earns the risk-free rate", () => {
    const [part, whole] = [0.4, 1].map((budget) =>
      backtest(rows, { strategy: { kind: "min-variance", budget }, periods: 20, riskFree: 2e-4 }),
    );
    expectClose(
      part.returns,
      whole.returns.map((value) => 0.4 * value + 0.6 * 2e-4),
    );
    expect(allocate(rows, { strategy: { kind: "equal", budget: 0.5 }, riskFree: 2e-4 }).mean).toBeCloseTo(
      0.5 * allocate(rows, { strategy: "equal" }).mean + 1e-4,
      15,
    );
  });

  test("cash does not change which dataset transfer trusts", () => {
    const excess = (data) => data.map((row) => row.map((value) => value - 3e-4));
    const half = transfer(rows, [source], { budget: 0.5, riskFree: 3e-4 });
    expect(half.objective).toBeCloseTo(transfer(excess(rows), [excess(source)]).objective, 9);
  });

  test("a term that has no meaning is refused", () => {
    const run = (strategy) => () => backtest(rows, { strategy, sources: [source], ...timing });
    expectError(run({ kind: "max-sharpe", current: [1, 0, 0, 0, 0] }), "option", /current/);
    expectError(run({ kind: "hrp", tradingCost: 0.001 }), "option", /tradingCost/);
    expectError(run({ kind: "transfer", maxAssets: 2 }), "option", /maxAssets/);
    expectError(
      run({ kind: "transfer", tradingCost: 0.001, candidates: ["equal"] }),
      "option",
      /equal has no option "tradingCost"/,
    );
    expectError(run("min-tracking-error"), "option", /benchmark/);
  });
});

describe("benchmarks", () => {
  const mix = [0.6, 0, 0.4, 0, 0];
  const series = rows.map((row) => 0.6 * row[0] + 0.4 * row[2]);

  test("fixed holds its weights, which must sum to the budget", () => {
    const run = (options) => backtest(rows, { strategy: { kind: "fixed", ...options }, periods: 50 });
    expectClose(run({ weights: mix }).returns, series.slice(-50));
    expectClose(
      run({ weights: { "#0": 0.6 }, budget: 0.6 }).returns,
      rows.slice(-50).map((row) => 0.6 * row[0]),
    );
    expectError(() => run({ weights: [60, 0, 40, 0, 0] }), "weights", /total 100/);
    expectError(() => run({}), "option", /weights/);
  });

  test("the others share the weight of an asset that has ended, but not that of a column of cash", () => {
    const held = (data) => [
      ...allocate(data, { strategy: { kind: "fixed", weights: [0.5, 0.25, 0.25, 0, 0] } }).weights,
    ];
    expect(held(blanked(rows, [0, 200, 300]))).toEqual([0, 0.5, 0.5, 0, 0]);
    expect(held(rows.map((row) => row.with(0, 0)))).toEqual([0, 0.25, 0.25, 0, 0]);
  });

  test.each([mix, { returns: series }].map((benchmark) => [benchmark]))(
    "tracking error and information ratio",
    (benchmark) => {
      const { returns, tracking } = backtest(rows, {
        strategy: "hrp",
        periods: 50,
        benchmark,
        periodsPerYear: 252,
      });
      const active = metrics(
        returns.map((value, t) => value - series[250 + t]),
        { periodsPerYear: 252 },
      );
      expectClose(tracking.benchmark.returns, series.slice(-50));
      expectClose(
        [
          tracking.activeReturn,
          tracking.trackingError,
          tracking.informationRatio,
          tracking.yearly.informationRatio,
        ],
        [active.mean, active.volatility, active.sharpe, active.yearly.sharpe],
      );
    },
  );

  test.each([mix, { returns: series }].map((benchmark) => [benchmark]))(
    "min-tracking-error follows the backtest's benchmark, window by window",
    (benchmark) => {
      const data = blanked(rows, [4, 230, 300]);
      const { weights, tracking } = backtest(data, {
        strategy: "min-tracking-error",
        periods: 100,
        window: 60,
        benchmark,
      });
      expectClose(weights.values.subarray(-5), mix, 1e-7);
      expect(tracking.trackingError).toBeLessThan(1e-8);
    },
  );

  test("a series must have the target's rows", () => {
    expectError(
      () => backtest(rows, { strategy: "equal", periods: 9, benchmark: { returns: series.slice(-9) } }),
      "option",
      /300 rows/,
    );
  });
});
