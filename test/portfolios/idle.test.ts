import { describe, expect, test } from "vitest";
import {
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
import { factorRows } from "../models/support.ts";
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

test("a backtest on a factor model gives no weight to an asset that has not listed", () => {
  const rows = stocks.map((row, t) => (t < 110 ? row.with(2, Number.NaN) : row));
  const strategy = (past) => minVariance(factorModel(past, market.slice(0, past.values.length / 3))).weights;
  const { weights } = backtest(rows, { strategy, periods: 40 });
  for (let period = 0; period < 30; period++) {
    const [first, second, third] = weights.values.subarray(3 * period, 3 * period + 3);
    expectClose([first + second, third], [1, 0]);
  }
});
