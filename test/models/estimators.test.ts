import { describe, expect, test } from "vitest";
import { backtest, minVariance, moments } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { rasCscv } from "../../bindings/study/index.ts";
import { market } from "../study/market.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { expectNear, factorRows, golden, TWINS } from "./support.ts";

const NONLINEAR = { estimator: "nonlinear" };
const withHalfLife = (kind, halfLife = 20) => ({ estimator: { kind, halfLife } });

function expectAgreement(rows, options = NONLINEAR, share = 1e-10) {
  expectNear(moments(rows, options).covariance, reference.moments(rows, options).covariance, share);
}

describe.each(TWINS)("%s", (_, library) => {
  const covarianceOf = (rows, options = NONLINEAR) => library.moments(rows, options).covariance;

  test("gives NumPy's values", () => {
    expectNear(covarianceOf(golden.rows), golden.nonlinear);
    expectNear(covarianceOf(golden.rows.slice(0, 6)), golden.nonlinearFirst6Rows);
    expectNear(covarianceOf(golden.rows, withHalfLife("nonlinear")), golden.nonlinearHalfLife20);
    expectNear(covarianceOf(golden.rows, withHalfLife("ledoit-wolf")), golden.ledoitWolfHalfLife20);
    expectNear(covarianceOf(golden.rows, withHalfLife("oas")), golden.oasHalfLife20);
    // This half-life leaves fewer effective rows than assets.
    expectNear(covarianceOf(golden.rows, withHalfLife("nonlinear", 3)), golden.nonlinearHalfLife3);
  });

  test.each(["ledoit-wolf", "oas", "nonlinear", "exponential"])(
    "ignores rows without weight under %s",
    (kind) => {
      for (const n of [4, 12, 100]) {
        const recent = factorRows(160, n);
        const old = factorRows(200, n, 2).map((row) => row.map((value) => 0.1 + 5 * value));
        const options = withHalfLife(kind, 4);
        expectNear(covarianceOf([...old, ...recent], options), covarianceOf(recent, options), 1e-8);
      }
    },
  );

  test.each(["ledoit-wolf", "oas", "nonlinear"])("leaves the mean plain under a half-life of %s", (kind) => {
    expectNear(library.moments(golden.rows, withHalfLife(kind)).mean, moments(golden.rows).mean, 1e-14);
    expectNear(
      covarianceOf(golden.rows, withHalfLife(kind, 1e14)),
      covarianceOf(golden.rows, { estimator: kind }),
    );
  });

  test.each([60, 9, 6])("on %i rows, gives a constant asset no risk and no say", (count) => {
    const rows = golden.rows.slice(0, count);
    const wider = covarianceOf(rows.map((row) => row.toSpliced(1, 0, 0.0001)));
    const isConstants = (at) => at % 10 === 1 || Math.floor(at / 10) === 1;
    expectNear(
      wider.filter((_, at) => !isConstants(at)),
      covarianceOf(rows),
    );
    expect(wider.filter((_, at) => isConstants(at)).some(Boolean)).toBe(false);
  });

  test.each([60, 12])("on %i rows, takes each asset listed twice as one", (count) => {
    const rows = golden.rows.slice(0, count);
    const single = covarianceOf(rows);
    const doubled = covarianceOf(rows.map((row) => [...row, ...row]));
    expectNear(
      doubled,
      doubled.map((_, at) => single[9 * (Math.floor(at / 18) % 9) + (at % 9)]),
    );
  });

  test("gives every mix a variance where repeated rows hide some", () => {
    const rows = [...golden.rows.slice(0, 5), ...Array(20).fill(Array(9).fill(0))];
    const { volatility } = library.minVariance(rows, { ...NONLINEAR, bounds: [-Infinity, Infinity] });
    expect(volatility).toBeGreaterThan(1e-4);
  });

  test("refuses what is not finite, and leaves constants alone", () => {
    for (const count of [3, 60]) {
      for (const value of [Number.NaN, Infinity, 1e200]) {
        const rows = golden.rows.slice(0, count).with(1, golden.rows[1].with(4, value));
        expectError(() => covarianceOf(rows), "not-finite");
        expectError(() => covarianceOf(rows, withHalfLife("nonlinear")), "not-finite");
      }
    }
    expect([
      ...covarianceOf([
        [1, 2],
        [1, 2],
        [1, 2],
      ]),
    ]).toEqual([0, 0, 0, 0]);
  });
});

describe("the eigensolver agrees with Jacobi's method", () => {
  test.each([1, 2, 3, 4, 5, 7, 8, 13, 49, 50, 51, 101])("on %i assets and any number of rows", (n) => {
    for (const count of new Set([2, 3, n >> 1, n - 1, n, n + 1, n + 2, 3 * n]))
      if (count >= 2) expectAgreement(factorRows(count, n, n), NONLINEAR, 1e-8);
  });

  test.each([1, 5, 30])("under a half-life of %i", (halfLife) => {
    for (const count of [2, 3, 30, 200])
      expectAgreement(factorRows(count, 60), withHalfLife("nonlinear", halfLife), 1e-8);
  });

  test("past the depth of one product", () => expectAgreement(factorRows(600, 270)));

  /** Orthogonal columns of ±1 with mean 0. */
  const hadamard = (t, i) =>
    [...(t & (i + 1)).toString(2)].filter((bit) => bit === "1").length % 2 ? 1 : -1;
  const shapes = {
    "equal eigenvalues": (t, i) => hadamard(t, i),
    "one eigenvalue above equal ones": (t, i) => hadamard(t, i) + hadamard(t, 99),
    "clusters a few roundings apart": (t, i) => hadamard(t, i) * (1 + (i % 3) + 1e-15 * i) + hadamard(t, 99),
    "pairs that nearly coincide": (t, i) =>
      hadamard(t, i) * Math.sqrt(1 + Math.abs(i - 30)) + hadamard(t, i + 1),
    "unrelated blocks": (t, i) => hadamard(t, i) + hadamard(t, 70 + (i >> 3)),
    "volatilities from 1 to 1e-4": (t, i) => (hadamard(t, i) + hadamard(t, 99)) * 10 ** (-i / 15),
    "one asset repeated": (t) => hadamard(t, 0),
    "tiny units": (t, i) => 1e-100 * (hadamard(t, i) + hadamard(t, i + 1)),
  };
  test.each(Object.keys(shapes))("on %s", (name) => {
    expectAgreement(
      Array.from({ length: 128 }, (_, t) => Array.from({ length: 61 }, (_, i) => shapes[name](t, i))),
    );
  });
});

const ESTIMATORS = [
  "nonlinear",
  ...["nonlinear", "ledoit-wolf", "oas"].map((kind) => ({ kind, halfLife: 30 })),
];

describe.each(ESTIMATORS)("the estimator %j", (estimator) => {
  test.each([
    [8, 40],
    [70, 40],
    [70, 90],
    [70, undefined],
  ])("fits %i assets on a window of %s as a single call does", (n, window) => {
    const rows = factorRows(120, n);
    const periods = window ? 30 : 100;
    const { weights } = backtest(rows, { strategy: { kind: "min-variance", estimator }, periods, window });
    for (const period of [0, 1, 29, periods - 1]) {
      const end = rows.length - periods + period;
      const seen = rows.slice(window ? end - window : 0, end);
      expectClose(
        weights.values.subarray(period * n, (period + 1) * n),
        minVariance(seen, { estimator }).weights,
        1e-8,
      );
    }
  });

  test("optimizes on the covariance that `moments` gives", () => {
    const rows = factorRows(40, 70);
    expectClose(
      minVariance(rows, { estimator }).weights,
      minVariance(reference.moments(rows, { estimator })).weights,
      1e-8,
    );
  });

  test("runs in a study, alike on threads", async () => {
    const strategies = [{ kind: "min-variance", estimator, name: "shrunk" }, "min-variance"];
    const study = (workers) => rasCscv(market(12, 900), { sizes: [5], portfolios: 2, strategies, workers });
    const result = await study(0);
    expect(await study(1)).toEqual(result);
    expect(
      new Set(result.results.map(({ outOfSampleSharpe }) => JSON.stringify(outOfSampleSharpe))).size,
    ).toBe(3);
  });
});
