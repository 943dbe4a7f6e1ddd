import { expect, test, vi } from "vitest";
import { maxRatio, maxSharpe, meanVariance, minRisk, minVariance } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { core } from "../../bindings/wasm/core.ts";
import golden from "../golden/mandates.json" with { type: "json" };
import { expectError } from "../support/expect.ts";
import { KINDS, OPTIMIZERS } from "../support/mandates.ts";
import { cook, dot, plainMeans, plainVariance } from "../support/problems.ts";
import { attempt } from "../support/proofs.ts";

const { verify } = reference;
const { rows } = golden.simulated.data;
const convex = golden.simulated.cases.filter(({ call, name }) => call in KINDS && !name.includes("few"));
const { options: rebalance } = convex.find(({ name }) => name === "rebalance");

test.each(convex)(
  "$name: the optimum of slightly other data meets the limits, but is not proved",
  ({ call, options }) => {
    const other = rows.map((row, t) => row.map((value, i) => value + 2e-4 * Math.sin(t * t + 7 * i)));
    const near = OPTIMIZERS[call](other, {
      ...options,
      maxTrackingError: options.maxTrackingError && 0.98 * options.maxTrackingError,
    });
    const { infeasibility, gap, isProved } = verify(near, rows, { kind: KINDS[call], ...options });
    expect(infeasibility).toBeLessThan(1e-9);
    expect(gap).toBeGreaterThan(1e-5);
    expect(isProved).toBe(false);
  },
);

test("the gap is no less than what the optimum gains", () => {
  const market = { mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] };
  // A volatility of 0.1118 where 0.0894 is possible, on the scale 0.5 · 0.2 + 0.5 · 0.1.
  const { gap } = verify({ weights: [0.5, 0.5] }, market, { kind: "min-variance" });
  expect(gap * 0.15).toBeGreaterThanOrEqual(Math.sqrt(0.0125) - Math.sqrt(0.008));
  expect(gap).toBeLessThan(0.5);
});

test("wrong shadow prices prove nothing", () => {
  const { weights, binding } = meanVariance(rows, rebalance);
  const verdictOf = (prices) =>
    verify({ weights, binding: prices }, rows, { kind: "mean-variance", ...rebalance }).isProved;
  const scaled = (factor) => binding.map((own) => ({ ...own, shadowPrice: factor * own.shadowPrice }));
  expect([1, 1.01, 0, -1, Number.NaN].map((factor) => verdictOf(scaled(factor)))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});

test("huge prices that cancel prove nothing", () => {
  const market = { mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] };
  const options = { kind: "min-variance", groups: [{ assets: [0, 1], min: 1, max: 1 }] };
  const binding = ["max", "min"].map((side) => ({ kind: "group", index: 0, side, shadowPrice: 1e30 }));
  expect(verify({ weights: [0.5, 0.5], binding }, market, options).isProved).toBe(false);
});

const marketOf = (seed, trouble, bounds) =>
  cook({ seed, assets: 6, rowsPerAsset: 4, trouble, bounds, groups: "none" });

test.each(["max-sharpe", "max-ratio"])("%s of near twins is proved on a leverage of thousands", (kind) => {
  const risk = kind === "max-ratio" ? { risk: "semivariance" } : {};
  let levered = 0;
  for (let seed = 0; seed < 300; seed++) {
    const { rows, limits } = marketOf(seed, "nearTwins", "free");
    const answer = attempt(
      () => (kind === "max-ratio" ? maxRatio : maxSharpe)(rows, { ...limits, ...risk }),
      "unbounded",
    );
    if (!answer || answer.warnings.length > 0 || Math.max(...answer.weights) < 1e3) continue;
    expect(verify(answer, rows, { kind, ...limits, ...risk }).isProved, `seed ${seed}`).toBe(true);
    levered++;
  }
  expect(levered).toBeGreaterThan(10);
});

test.each(["nearTwins", "treasuryBills", "badlyScaled"])(
  "%s: a step away from the optimum is not proved, if it loses more than the threshold",
  (trouble) => {
    let spoiled = 0;
    for (let seed = 0; seed < 100; seed++) {
      const { rows, limits } = marketOf(seed, trouble, "short");
      const means = plainMeans(rows);
      const volatilityOf = (weights) => Math.sqrt(plainVariance(rows, weights));
      const sharpeOf = (weights) => dot(means, weights) / volatilityOf(weights);
      const best = maxSharpe(rows, limits);
      for (const step of [1e-8, 1e-6, 1e-4, 1e-2, 1]) {
        const weights = best.weights.map((weight) => (1 - step) * weight + step / 6);
        const size = dot(means.map(Math.abs), weights.map(Math.abs)) / volatilityOf(weights);
        if (sharpeOf(best.weights) - sharpeOf(weights) < 2e-7 * size) continue;
        const { isProved } = verify({ ...best, weights }, rows, { kind: "max-sharpe", ...limits });
        expect(isProved, `seed ${seed}, step ${step}`).toBe(false);
        spoiled++;
      }
    }
    expect(spoiled).toBeGreaterThan(100);
  },
);

test.each(["cvar", "cdar", "mad", "semivariance"])(
  "%s beside T-bills is proved, but not a step away",
  (risk) => {
    for (let seed = 0; seed < 30; seed++) {
      const { rows } = marketOf(seed, "treasuryBills", "simplex");
      const best = minRisk(rows, { risk });
      const weights = best.weights.map((weight) => 0.9 * weight + 0.1 / 6);
      const verdicts = [best, { ...best, weights }].map((own) =>
        verify(own, rows, { kind: "min-risk", risk }),
      );
      expect(
        verdicts.map(({ isProved }) => isProved),
        `seed ${seed}`,
      ).toEqual([true, false]);
    }
  },
);

test.each([
  { bounds: [0, 0.1] },
  { budget: 0.9 },
  { groups: [{ assets: [0, 1, 2], min: 0.9 }] },
  { exposures: [{ loadings: rows[0].map(() => 1e-9), max: 0.9e-9 }] },
  { maxLeverage: 0.9 },
  { current: rebalance.current, maxTurnover: 0.1 },
  { minMean: 0.001 },
  { benchmark: rebalance.current, maxTrackingError: 1e-4 },
  { maxAssets: 2 },
  { minPosition: 0.2 },
])("an answer that breaks %j is infeasible", (terms) => {
  expect(verify(minVariance(rows), rows, { kind: "min-variance", ...terms }).infeasibility).toBeGreaterThan(
    1e-3,
  );
});

test("it runs no WebAssembly, and the reference has no second solver for new terms", () => {
  const answer = maxSharpe(rows, { bounds: [-Infinity, Infinity], maxLeverage: 2 });
  const run = vi.spyOn(core, "run");
  expect(
    verify(answer, rows, { kind: "max-sharpe", bounds: [-Infinity, Infinity], maxLeverage: 2 }).isProved,
  ).toBe(true);
  expect(run).not.toHaveBeenCalled();
  expectError(() => reference.maxSharpe(rows, { maxLeverage: 2 }), "no-reference", /maxLeverage.*verify/);
});
