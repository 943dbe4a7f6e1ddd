import { describe, expect, test } from "vitest";
import {
  allocate,
  backtest,
  blackLitterman,
  checkMoments,
  efficientFrontier,
  factorModel,
  maxSharpe,
  meanVariance,
  minRisk,
  minTrackingError,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { cscv } from "../../bindings/study/index.ts";
import { factorRows } from "../models/support.ts";
import { market as datedMarket } from "../study/market.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { tableOf } from "../support/problems.ts";

const stocks = factorRows(120, 3);
const market = stocks.map((row) => [row[2]]);
const withThird = (rate) => stocks.map((row) => row.with(2, rate));
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const MODEL = [0.55, 0.35, 0.1];

const FORMS = {
  rows: (rows) => rows,
  "a table": (rows) => tableOf(rows),
  moments: (rows) => moments(rows),
  "shrunk moments": (rows) => moments(rows, { estimator: "ledoit-wolf" }),
  "checked moments": (rows) => checkMoments(moments(rows, { estimator: { kind: "oas", halfLife: 30 } })),
  "a factor model": (rows) => factorModel(rows, market),
};

describe.each(Object.entries(FORMS))("as %s", (_, formOf) => {
  const idle = formOf(withThird(0));
  const isProved = (answer, options) => reference.verify(answer, idle, options).isProved;

  test("returns of 0 get no weight", () => {
    const answers = [
      minVariance(idle),
      reference.minVariance(idle),
      meanVariance(idle, { riskAversion: 50 }),
      efficientFrontier(idle)[0],
    ];
    for (const answer of answers)
      expect([answer.weights[2], codesOf(answer)]).toEqual([0, ["constant-asset"]]);
    expect(isProved(answers[0], { kind: "min-variance" })).toBe(true);
    const posterior = blackLitterman(idle, { marketWeights: [1, 1, 0], riskFree: 1e-4 });
    expect(minVariance(posterior).weights[2]).toBe(0);
  });

  test("a constant rate is cash", () => {
    const cash = formOf(withThird(1e-4));
    for (const solve of [minVariance, reference.minVariance]) expectClose(solve(cash).weights, [0, 0, 1]);
    expect(maxSharpe(cash).weights[2]).toBe(0);
  });

  test("an account on its model keeps its money fund", () => {
    const terms = { benchmark: MODEL, current: MODEL };
    const answer = minTrackingError(idle, terms);
    expectClose([answer.turnover, answer.trackingError], [0, 0]);
    expect(codesOf(answer)).toEqual([]);
    expect(isProved(answer, { kind: "min-tracking-error", ...terms })).toBe(true);
    expect(isProved({ weights: [0.6, 0.4, 0] }, { kind: "min-tracking-error", ...terms })).toBe(false);
    expectClose(
      minTrackingError(idle, { benchmark: MODEL, bounds: [0, [0.2, 0.2, 1]] }).weights,
      [0.2, 0.2, 0.6],
    );
  });

  test.each([{ current: MODEL }, { benchmark: MODEL }, { benchmark: MODEL, current: [0.95, 0, 0.05] }])(
    "the least variance holds no more of it than %j",
    (terms) => {
      const answer = minVariance(idle, terms);
      expect(answer.weights[2]).toBe(0.1);
      expect(answer.binding).toMatchObject([{ kind: "bound", side: "max", limit: 0.1 }]);
      expect(isProved(answer, { kind: "min-variance", ...terms })).toBe(true);
      expectClose(efficientFrontier(idle, { ...terms, points: 2 })[0].weights, answer.weights, 1e-9);
    },
  );

  test("limits that need more of it get the least that does", () => {
    const terms = { current: MODEL, bounds: [0, [0.4, 0.4, 1]] };
    const answer = minVariance(idle, terms);
    expectClose(answer.weights, [0.4, 0.4, 0.2]);
    expect(isProved(answer, { kind: "min-variance", ...terms })).toBe(true);
    expectError(() => minVariance(idle, { ...terms, maxTurnover: 0.01 }), "infeasible");
  });
});

test("a risk of scenarios may hold it too", () => {
  expect(minRisk(withThird(0), { current: MODEL }).weights[2]).toBe(0.1);
});

describe("strategies", () => {
  const fund = withThird(0);

  test("today's portfolio keeps a money fund that its terms hold", () => {
    const strategy = { kind: "min-tracking-error", benchmark: MODEL, current: MODEL };
    const answer = allocate(fund, { strategy });
    expectClose([...answer.weights, answer.turnover], [...MODEL, 0]);
    expect(codesOf(answer)).toEqual([]);
    expect(allocate(fund, { strategy: { kind: "min-variance", current: MODEL } }).weights[2]).toBe(0.1);
    for (const kind of ["equal", "max-sharpe"])
      expect(allocate(fund, { strategy: { kind, current: MODEL, maxTurnover: 2 } }).weights[2]).toBe(0);
  });

  test.each(["sample", "ledoit-wolf"])(
    "a backtest with %s follows a benchmark that holds one, and 1/N leaves it out",
    (estimator) => {
      const options = { benchmark: MODEL, periods: 30, window: 40 };
      const result = backtest(fund, { strategy: { kind: "min-tracking-error", estimator }, ...options });
      expectClose(result.weights.values, Array(30).fill(MODEL).flat(), 1e-9);
      expect(codesOf(result)).toEqual([]);
      expectClose(
        result.benchmark.returns,
        stocks.slice(-30).map(([first, second]) => (first + second) / 2),
      );
      const limited = backtest(fund, {
        strategy: { kind: "min-variance", estimator, maxTrackingError: 1 },
        ...options,
      });
      for (let period = 0; period < 30; period++) expect(limited.weights.values[3 * period + 2]).toBe(0.1);
    },
  );

  test("so does a study", async () => {
    const data = datedMarket(3, 900);
    const values = data.values.map((value, at) => (at % 3 === 2 ? 0 : value));
    const strategies = [
      { kind: "min-tracking-error", benchmark: MODEL },
      { kind: "fixed", weights: MODEL },
    ];
    const { results } = await cscv({ ...data, values }, { strategies, workers: 0 });
    const [tracking, fixed] = strategies.map(({ kind }) => results.find(({ strategy }) => strategy === kind));
    expectClose([tracking.outOfSampleVolatility], [fixed.outOfSampleVolatility], 1e-9);
  });
});

test("a backtest on a factor model gives no weight to an asset that has not listed", () => {
  const rows = stocks.map((row, t) => (t < 110 ? row.with(2, Number.NaN) : row));
  const strategy = (past) => minVariance(factorModel(past, market.slice(0, past.values.length / 3))).weights;
  const { weights } = backtest(rows, { strategy, periods: 40 });
  for (let period = 0; period < 30; period++) {
    const [first, second, third] = weights.values.subarray(3 * period, 3 * period + 3);
    expectClose([first + second, third], [1, 0]);
  }
});
