/** After the first decision, limits give way and a stalled solve is passed over. */
import { describe, expect, test } from "vitest";
import { runBacktest } from "../../bindings/backtest/backtest.ts";
import { backtest } from "../../bindings/index.ts";
import { coreEngine } from "../../bindings/strategies/core-engine.ts";
import { compare } from "../../bindings/study/index.ts";
import { backtestView } from "../../bindings/views/backtest.ts";
import { Status } from "../../bindings/wasm/status.ts";
import { expectError } from "../support/expect.ts";
import { factorMarket, rowOf, tableOf } from "./markets.ts";

const [ROWS, CHANGE] = [120, 100];
const { returns, assets } = factorMarket(4, ROWS);
const timing = { periods: 40, window: 60, rebalanceEvery: 10 };

describe.each(["min-variance", "mean-variance", "min-risk", "hrp", "equal"])("under %s", (kind) => {
  // The floor of the first asset jumps, which takes more than a decision's turnover.
  const floor = tableOf(assets, ROWS, (row, i) => (i === 0 && row >= CHANGE ? 0.9 : 0));
  const high = tableOf(assets, ROWS, (row) => (row >= CHANGE ? 1 : 0.3));
  const strategy = { kind, bounds: [floor, high], maxTurnover: 0.2 };

  test("turnover gives way by the least that meets the bounds, and is listed with its date", () => {
    const { missed, warnings, weights, dates } = backtest(returns, { strategy, ...timing });
    const [held, earned] = [rowOf(weights, 29), rowOf(returns, 109)];
    const drifted =
      (held[0] * (1 + earned[0])) / held.reduce((sum, weight, i) => sum + weight * (1 + earned[i]), 0);
    const level = expect.closeTo(2 * (0.9 - drifted), 8);
    expect(missed).toEqual([
      { period: 30, date: dates[30], kind: "turnover", name: "maxTurnover", limit: 0.2, level },
    ]);
    expect(warnings.filter(({ code }) => code === "limit-missed")).toHaveLength(1);
  });

  test("an empty relax gives the error, and so does a first decision", () => {
    const run = (own) => () => backtest(returns, { strategy: { ...strategy, ...own }, ...timing });
    expectError(run({ relax: [] }), "infeasible", /deciding after 2018-06-01/);
    expectError(run({ groups: [{ assets: [0], min: 0.5 }] }), "infeasible");
  });
});

test("a limit on risk gives way too, and a grid's table counts it for each setting", async () => {
  const rough = tableOf(assets, ROWS, (row, i) => rowOf(returns, row)[i] * (row >= CHANGE ? 10 : 1));
  const options = { strategies: ["max-mean"], grid: { maxVolatility: [0.015, 1] }, ...timing, workers: 0 };
  const { results } = await compare(rough, options);
  const [tight, loose] = results.toSorted((a, b) => a.strategy.localeCompare(b.strategy));
  expect([tight.missed.map(({ period, kind }) => [period, kind]), loose.missed]).toEqual([
    [[30, "volatility"]],
    [],
  ]);
  expect(tight.missed[0].level).toBeGreaterThan(0.015);
  expect(JSON.stringify(backtestView({ results }))).toMatch(/Missed.*maxVolatility=0.015: Volatility/);
});

describe("a solve that stalls", () => {
  /** The core, but for the first fits of one window. */
  function stalling(times) {
    const spoil = (fitter) => ({
      ...fitter,
      fit(rows, ...rest) {
        const fit = fitter.fit(rows, ...rest);
        return rows.end === CHANGE && times-- > 0 ? { ...fit, status: Status.noConvergence } : fit;
      },
    });
    const spoilAll = (solvers) => ({ ...solvers, fitter: (...given) => spoil(solvers.fitter(...given)) });
    return {
      ...coreEngine,
      run: (work) => coreEngine.run((solversFor) => work((own) => spoilAll(solversFor(own)))),
    };
  }
  const run = (times, own) =>
    runBacktest(returns, { strategy: { kind: "min-variance", ...own }, ...timing }, stalling(times));

  test("is tried again from cold", () => {
    const { warnings, turnover } = run(1);
    expect([warnings, turnover]).toEqual([[], expect.closeTo(run(0).turnover, 12)]);
  });

  test("then leaves the holdings as they are, and says when", () => {
    const { warnings, returns: own, dates } = run(2);
    const held = backtest(returns, { strategy: "min-variance", ...timing, periods: 30, rebalanceEvery: 20 });
    expect(own[25]).toBeCloseTo(held.returns[15], 12);
    expect(warnings).toEqual([
      { code: "not-rebalanced", message: expect.stringMatching(`1 of 4.*${dates[20]}`) },
    ]);
    expectError(() => run(2, { relax: [] }), "no-convergence");
  });
});
