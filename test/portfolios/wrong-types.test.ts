import { expect, test } from "vitest";
import * as library from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { factorRows } from "../models/support.ts";
import { expectError } from "../support/expect.ts";

const rows = () => factorRows(30, 2);
const assets = () => ["A", "B"];
const table = () => ({ values: Float64Array.from(rows().flat()), assets: assets() });
const moments = () => ({ mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01], assets: assets() });
const model = () => ({
  mean: [0.1, 0.05],
  loadings: [[1], [0.5]],
  factorCovariance: [0.02],
  specificVariance: [0.01, 0.02],
  assets: assets(),
  factors: ["F"],
});
const limits = () => ({
  groups: [{ name: "group", assets: ["A"], min: 0, max: 0.8 }],
  exposures: [{ name: "beta", loadings: [1, 2], max: 9 }],
});
const terms = () => ({
  ...limits(),
  bounds: [0, { A: 0.9 }],
  budget: [1, 1],
  current: { A: 1 },
  tradingCost: 0.001,
  horizon: 9,
  expectedReturns: [0.01, 0.02],
  benchmark: [0.5, 0.5],
  maxTrackingError: 1,
  maxAssets: 2,
});

/** A function, and arguments that it accepts. */
const CALLS = {
  maxSharpe: () => [table(), { ...terms(), estimator: { kind: "oas", halfLife: 9 }, assumeValid: true }],
  minVariance: () => [model(), limits()],
  minRisk: () => [rows(), { risk: { kind: "cvar", level: 0.9 } }],
  efficientFrontier: () => [moments(), { volatilities: [0.15] }],
  analyze: () => [[0.5, 0.5], table(), limits()],
  checkMoments: () => [moments()],
  blackLitterman: () => [moments(), { marketWeights: { A: 1 }, views: [{ weights: { A: 1 }, mean: 0.1 }] }],
  wholeShares: () => [[0.5, 0.5], [1, 2], 100, { assets: assets(), holdings: { A: 3 }, ...limits() }],
  allocate: () => [moments(), { strategy: { kind: "hrp", name: "own" }, sources: [] }],
  backtest: () => [
    table(),
    { strategy: { kind: "min-tracking-error", benchmark: { A: 1 }, ...limits() }, periods: 3 },
  ],
  transfer: () => [table(), [table()], { candidates: [{ kind: "equal", name: "own" }] }],
  verify: () => [
    {
      weights: [0.5, 0.5],
      binding: [{ kind: "group", index: 0, side: "max", shadowPrice: 1 }],
      scenarioWeights: Array(30).fill(1 / 30),
    },
    table(),
    { kind: "min-risk", ...limits() },
  ],
};
const WRONG = [
  null,
  undefined,
  {},
  Object.create(null),
  [],
  [null],
  "x",
  1n,
  Symbol(),
  () => 1,
  true,
  { length: 2 },
];

function* pathsIn(value, path = []) {
  if (path.length > 0) yield path;
  if (typeof value !== "object" || ArrayBuffer.isView(value)) return;
  const keys = Object.keys(value).slice(0, Array.isArray(value) && path.length > 0 ? 2 : undefined);
  for (const key of keys) yield* pathsIn(value[key], [...path, key]);
}

test.each(Object.keys(CALLS))("%s throws only coded errors, whatever type stands anywhere", (name) => {
  const call = { ...library, verify }[name];
  call(...CALLS[name]());
  const raw = [];
  for (const path of pathsIn(CALLS[name]())) {
    for (const wrong of WRONG) {
      const given = CALLS[name]();
      path.slice(0, -1).reduce((part, key) => part[key], given)[path.at(-1)] = wrong;
      try {
        call(...given);
      } catch (error) {
        if (!(error instanceof library.CrossfolioError)) raw.push(`${path.join(".")}: ${error}`);
      }
    }
  }
  expect(raw).toEqual([]);
});

test.each([{}, Object.create(null), ["x"]])("the name of a group or an exposure is text", (name) => {
  for (const terms of [
    { groups: [{ name, assets: [0], max: 0.5 }] },
    { exposures: [{ name, loadings: [1, 0], max: 0.5 }] },
  ])
    expectError(() => library.minVariance(rows(), terms), "option", /the name of \w+ 0 must be text/);
});
