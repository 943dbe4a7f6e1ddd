import { expect, test } from "vitest";
import { analyze, moments } from "../../bindings/index.ts";
import golden from "../golden/mandates.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { figuresOf } from "../support/mandates.ts";
import { tableOf, weekdays } from "../support/problems.ts";
import { riskOf } from "./definitions.ts";
import { RISKS } from "./problems.ts";

const { rows } = golden.simulated.data;
const weights = rows[0].map((_, i) => [0.5, -0.2, 0, 0.3, 0.25][i] ?? 0);
const equal = rows[0].map(() => 1 / 14);
const seriesOf = (own) => rows.map((row) => row.reduce((total, value, i) => total + value * own[i], 0));

test("the figures of two independent assets, worked out on paper", () => {
  const market = { mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01], assets: ["A", "B"] };
  const analysis = analyze({ A: 0.6, B: 0.2 }, market, {
    riskFree: 0.02,
    benchmark: { B: 1 },
    groups: [{ name: "Bold", assets: ["A"], max: 0.5 }],
    exposures: [{ loadings: { A: 2, B: -1 } }],
  });
  const near = (value) => expect.closeTo(value, 12);
  expectClose(analysis.riskContributions, [36 / 37, 1 / 37], 1e-15);
  expect(analysis).toMatchObject({
    mean: near(0.074),
    volatility: near(Math.sqrt(0.0148)),
    effectiveHoldings: near(1.6),
    groups: [{ name: "Bold", weight: 0.6, riskContribution: near(36 / 37), max: 0.5 }],
    exposures: [{ name: "exposure 0", level: near(1) }],
    trackingError: near(Math.sqrt(0.0208)),
    beta: near(0.2),
    informationRatio: near(0.024 / Math.sqrt(0.0208)),
  });
  expect(analysis.cvar).toBeUndefined();
});

test.each([0.95, 0.9, 0.987, 0.9999])(
  "the risks at %d are those of their definitions, with cash",
  (level) => {
    const riskFree = 0.0001;
    const analysis = analyze(weights, rows, { riskFree, level });
    for (const kind of RISKS)
      expect(analysis[kind], kind).toBeCloseTo(
        riskOf(rows, weights, { risk: { kind, level }, riskFree }),
        13,
      );
    const tail = { 0.95: 12, 0.9: 24, 0.987: 4, 0.9999: 1 }[level];
    expect(analysis.valueAtRisk).toBeCloseTo(
      -seriesOf(weights).sort((a, b) => a - b)[tail - 1] - 0.15 * riskFree,
      15,
    );
    for (const [name, value] of Object.entries(figuresOf(rows, weights, { riskFree })))
      expect(analysis[name], name).toBeCloseTo(value, 14);
  },
);

test("moments, a benchmark's weights and its series all give the same figures", () => {
  const table = tableOf(rows, weekdays(240));
  const expected = analyze(weights, table, { benchmark: equal });
  expect(expected.yearly.informationRatio).toBeCloseTo(expected.informationRatio * Math.sqrt(252), 12);
  for (const other of [
    analyze(weights, moments(table), { benchmark: equal }),
    analyze(weights, table, { benchmark: { returns: seriesOf(equal) } }),
  ]) {
    expectClose(other.riskContributions, expected.riskContributions, 1e-13);
    for (const name of ["mean", "volatility", "trackingError", "beta", "informationRatio"])
      expect(other[name], name).toBeCloseTo(expected[name], 12);
  }
});

test("a factor model gives what its covariance gives", () => {
  const model = {
    mean: [0.1, 0.05],
    loadings: [[1], [0.5]],
    factorCovariance: [[0.04]],
    specificVariance: [0.01, 0.02],
    factors: ["market"],
  };
  const dense = { mean: model.mean, covariance: [0.05, 0.02, 0.02, 0.03] };
  const analysis = analyze([0.7, 0.3], model, { exposures: [{ loadings: "market" }] });
  expectClose(analysis.riskContributions, analyze([0.7, 0.3], dense).riskContributions, 1e-15);
  expect(analysis.exposures).toMatchObject([{ name: "market", level: expect.closeTo(0.85, 15) }]);
});

test("cash alone has no risk to share", () => {
  const analysis = analyze({}, tableOf(rows), { riskFree: 0.0001 });
  expect(analysis).toMatchObject({
    mean: 0.0001,
    volatility: 0,
    effectiveHoldings: 0,
    cvar: -0.0001,
    cdar: 0,
  });
  expect(analysis.riskContributions).toEqual(new Float64Array(14));
});

test.each([
  [() => analyze({ Z: 1 }, tableOf(rows)), "unknown-asset", /Z.*in weights/],
  [() => analyze([1], rows), "option", /each of the 14 assets/],
  [() => analyze(weights, rows, { bounds: [0, 1] }), "option", /no option "bounds"/],
  [() => analyze(weights, moments(rows), { level: 0.9 }), "option", /needs returns/],
])("bad input is refused: %#", (call, code, message) => expectError(call, code, message));
