/** WebAssembly against the reference. Each test's name holds the size, which is also its seed. */
import { describe, expect, test } from "vitest";
import * as product from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { STRATEGY_NAMES } from "../../bindings/strategies/table.ts";
import { expectClose } from "../support/expect.ts";
import { Problems } from "./problems.ts";

const SMALL = [1, 2, 3, 5, 7, 13];
const SIZES = [...SMALL, 49, 67];

/** The reference has no bound on transfer's mix, and so no nodes to run out of. */
const codesOf = ({ warnings = [] }) => warnings.map(({ code }) => code).filter((code) => code !== "unproved");

function attempt(call) {
  try {
    return call();
  } catch (error) {
    if (!error.code) throw error;
    return { error: error.code };
  }
}

/** Both must fail with one code, or give the same fields and warnings, and pass `compare`. */
function expectAgreement(name, args, compare) {
  const [ours, theirs] = [product, reference].map((library) => attempt(() => library[name](...args)));
  expect(ours.error).toBe(theirs.error);
  const { iterations, ...shared } = ours;
  expect(Object.keys(shared).sort()).toEqual(Object.keys(theirs).sort());
  expect(codesOf(ours)).toEqual(codesOf(theirs));
  if (!ours.error) compare(ours, theirs);
}

function forSeeds(n, count, check) {
  const problems = new Problems(n);
  for (let round = 0; round < count; round++) check(problems);
}

/** Under limits, two local searches for the least bad vertex need not meet. */
const isSearched = ({ warnings }) => warnings.some(({ code }) => code === "local-search");

test.each(SIZES)("moments of %i assets", (n) => {
  forSeeds(n, 15, (problems) => {
    const rows = problems.table(problems.pick([3, 5, 127, 131, 259]), n);
    expectAgreement("moments", [rows, { estimator: problems.fitting(n).estimator }], (ours, theirs) => {
      expectClose(ours.mean, theirs.mean, 1e-16);
      expectClose(ours.covariance, theirs.covariance, 1e-16);
      expectClose([ours.shrinkage ?? -1], [theirs.shrinkage ?? -1]);
    });
  });
});

describe.each([
  ["maxSharpe", {}, ({ sharpe }) => sharpe],
  ["minVariance", {}, ({ volatility }) => 1e4 * volatility ** 2],
  ["meanVariance", { riskAversion: 20 }, ({ mean, volatility }) => mean - 10 * volatility ** 2],
])("%s", (name, own, objectiveOf) => {
  const optionsOf = (problems, n) => ({
    ...own,
    ...problems.fitting(n),
    riskFree: problems.pick([0, 0.004]),
  });

  test.each(SIZES)("%i assets, from returns and from moments", (n) => {
    forSeeds(n, 15, (problems) => {
      const rows = problems.table(2 * n + 5 + problems.below(100), n);
      const { estimator, ...options } = optionsOf(problems, n);
      const compare = (ours, theirs) => {
        if (isSearched(ours)) return expect(ours.residual).toBe(Infinity);
        expect(ours.residual).toBeLessThan(1e-10);
        if (!isSearched(theirs)) expect(theirs.residual).toBeLessThan(1e-10);
        expectClose([...ours.weights, ours.sharpe], [...theirs.weights, theirs.sharpe], 1e-8);
      };
      expectAgreement(name, [rows, { ...options, estimator }], compare);
      expectAgreement(name, [reference.moments(rows, { estimator }), options], compare);
    });
  });

  test.each(SIZES)("%i assets on too few rows reach the same objective", (n) => {
    forSeeds(n, 10, (problems) => {
      const args = [problems.table(2 + problems.below(n), n), optionsOf(problems, n)];
      expectAgreement(name, args, (ours, theirs) => {
        if (!isSearched(ours)) expect(objectiveOf(ours)).toBeCloseTo(objectiveOf(theirs), 7);
      });
    });
  });
});

test.each([...SMALL, 49])("Algorithm 1 on %i assets", (n) => {
  forSeeds(n, n > 13 ? 3 : 15, (problems) => {
    const { target, sources } = problems.markets(n, 1 + problems.below(4));
    const args = [target, sources, { ...problems.transferOptions(n), riskFree: problems.pick([0, 0.0002]) }];
    expectAgreement("transfer", args, (ours, theirs) => {
      expect([ours.block, ours.pairing]).toEqual([theirs.block, theirs.pairing]);
      expectClose([ours.objective], [theirs.objective], 1e-9);
      expectClose(ours.datasetWeights, theirs.datasetWeights, 1e-5);
      expectClose([...ours.weights, ours.sharpe], [...theirs.weights, theirs.sharpe], 1e-5);
      const w = ours.datasetWeights.map(() => problems.uniform());
      const [a, b] = [product, reference].map((library) => library.forwardValidation(...args)(w));
      expectClose([a.value, ...a.gradient], [b.value, ...b.gradient], 1e-9);
    });
  });
});

describe.each(STRATEGY_NAMES.filter((kind) => !/^target-|fixed|tracking|min-risk|max-ratio/.test(kind)))(
  "backtests of %s",
  (kind) => {
    test.each(SMALL)("%i assets", (n) => {
      const tolerance = kind === "transfer" || kind === "transfer-penalty" ? 1e-5 : 1e-8;
      forSeeds(n, 5, (problems) => {
        expectAgreement("backtest", problems.backtest(kind, n), (ours, theirs) => {
          expectClose(ours.weights.values, theirs.weights.values, tolerance);
          expectClose(ours.datasetWeights?.values ?? [], theirs.datasetWeights?.values ?? [], tolerance);
        });
      });
    });
  },
);

describe("both refuse", () => {
  const rows = new Problems(1).table(40, 3, false);
  const given = (...covariance) => [{ mean: [0.1, 0.1, 0.1], covariance }];
  const apart = [0, 1].map((asset) => ({ assets: [asset], min: 0.6 }));
  const opposed = [0.01, -0.02, 0.03].map((value) => [0.01 + value, 0.01 - value]);
  const twoSources = { strategy: "transfer-penalty", sources: [rows, rows], periods: 1 };

  test.each([
    ["not-finite", "moments", [[[0.01], [Number.NaN]]]],
    ["not-finite", "minVariance", [[[1e200], [-1e200]]]],
    ["not-finite", "maxSharpe", given(1, Number.NaN, 0, 0, 1, 0, 0, 0, 1)],
    ["not-symmetric", "maxSharpe", given(1, 0.5, 0, 0.4, 1, 0, 0, 0, 1)],
    ["not-positive-semidefinite", "maxSharpe", given(1, 0, 0, 0, -1, 0, 0, 0, 1)],
    ["not-positive-semidefinite", "maxSharpe", given(1, 2, 0, 2, 1, 0, 0, 0, 1)],
    ["not-positive-semidefinite", "minVariance", given(1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1)],
    ["all-constant", "maxSharpe", [[[0.01], [0.01]]]],
    ["infeasible", "minVariance", [rows, { groups: apart }]],
    ["unbounded", "maxSharpe", [opposed]],
    ["unbounded", "maxSharpe", [opposed, { bounds: [0, 0.8] }]],
    ["unbounded", "maxSharpe", [rows, { bounds: [-Infinity, Infinity], riskFree: 0.1 }]],
    ["unbounded", "backtest", [[...opposed, [0, 0]], { strategy: "risk-parity", periods: 1 }]],
    ["option", "meanVariance", [rows, { riskAversion: 0 }]],
    ["block", "transfer", [rows, [rows], { block: 2 }]],
    ["sources", "forwardValidation", [rows, []]],
    ["sources", "backtest", [rows, twoSources]],
    ["too-short", "backtest", [rows, { strategy: "max-sharpe", periods: 39 }]],
  ])("%s in %s (%#)", (code, name, args) => {
    for (const library of [product, reference])
      expect(attempt(() => library[name](...args)).error).toBe(code);
  });
});
