import { describe, expect, test } from "vitest";
import { maxSharpe, minRisk, minVariance } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { CALLS, riskOf } from "./definitions.ts";
import { drawProblem, RISKS, SHAPES, scenarios } from "./problems.ts";

const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);

function attempt(call) {
  try {
    return { portfolio: call() };
  } catch (error) {
    return { code: error.code ?? error };
  }
}

describe("under any terms, the answer is proved, or there is none", () => {
  test.each(Object.keys(SHAPES))("%s", (shape) => {
    const tried = seeds(shape.startsWith("more") ? 20 : 100);
    const proved = tried.filter((seed) => {
      const { rows, call, options } = drawProblem(seed, shape);
      const { portfolio, code } = attempt(() => CALLS[call](rows, options));
      const { risk, ...terms } = options;
      // Whether limits conflict does not depend on the risk.
      const twin = attempt(() => (call === "min-risk" ? minVariance : maxSharpe)(rows, terms));
      expect(code === "infeasible", `seed ${seed}`).toBe(twin.code === "infeasible");
      if (!portfolio) {
        expect(code, `seed ${seed}`).toMatch(/^(infeasible|unbounded)$/);
        return false;
      }
      const { infeasibility, isProved } = verify(portfolio, rows, { kind: call, ...options });
      expect(infeasibility, `seed ${seed}`).toBeLessThanOrEqual(1e-9);
      expect(portfolio.risk, `seed ${seed}`).toBeCloseTo(riskOf(rows, portfolio.weights, options), 10);
      if (portfolio.warnings.some(({ code }) => code === "no-positive-mean")) return false;
      expect([isProved, portfolio.residual < 1e-10], `seed ${seed}`).toEqual([true, true]);
      return true;
    });
    expect(proved.length).toBeGreaterThan(tried.length / 4);
  });
});

test.each([399, 3372])("a multiplier that is only rounding names no limit that is absent: %d", (seed) => {
  const { rows, call, options } = drawProblem(seed, "near twins");
  const portfolio = CALLS[call](rows, options);
  expect(portfolio.binding.filter(({ limit }) => !Number.isFinite(limit))).toEqual([]);
  expect(verify(portfolio, rows, { kind: call, ...options }).isProved).toBe(true);
});

test("a tail of under one row is the worst row, whatever the level", () => {
  for (const seed of seeds(10)) {
    const rows = scenarios(seed, 30, 6);
    const answers = [0.97, 0.999, 1 - 1e-12].map((level) => minRisk(rows, { risk: { kind: "cvar", level } }));
    const losses = rows.map(
      (row) => -row.reduce((total, value, i) => total + value * answers[0].weights[i], 0),
    );
    for (const { risk } of answers) expect(risk).toBeCloseTo(Math.max(...losses), 14);
  }
});

test.each(["cvar", "mad", "semivariance"])(
  "%s ignores the order of scenarios, and repeating them all",
  (risk) => {
    for (const seed of seeds(4)) {
      const rows = scenarios(seed, 150, 8);
      const repeated = seeds(20).flatMap(() => rows.toReversed());
      expect(minRisk(repeated, { risk }).risk).toBeCloseTo(minRisk(rows, { risk }).risk, 13);
    }
  },
);

test.each(RISKS)("with at most 3 assets, %s is the best of all choices", (risk) => {
  for (const seed of seeds(3)) {
    const rows = scenarios(seed, 80, 7);
    const choices = seeds(2 ** 7)
      .map((mask) => seeds(7).map((i) => (mask >> i) & 1))
      .filter((caps) => caps.filter(Boolean).length === 3);
    for (const [kind, lossOf] of [
      ["min-risk", (portfolio) => portfolio.risk],
      ["max-ratio", (portfolio) => -portfolio.ratio],
    ]) {
      const best = Math.min(...choices.map((caps) => lossOf(CALLS[kind](rows, { risk, bounds: [0, caps] }))));
      const found = CALLS[kind](rows, { risk, maxAssets: 3 });
      expect(lossOf(found)).toBeCloseTo(best, 10);
      expect(found.optimalityGap).toBe(0);
      expect(verify(found, rows, { kind, risk, maxAssets: 3 }).isProved).toBe(true);
    }
  }
});
