/** A solver whose problem changes between fits must answer as a new one does. */
import { expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { Excerpt } from "../../bindings/decisions/excerpt.ts";
import { checkEstimator } from "../../bindings/portfolios/estimators.ts";
import { RollingFitter } from "../../bindings/portfolios/fitter.ts";
import { resolveProblem } from "../../bindings/problem/terms.ts";
import { core } from "../../bindings/wasm/core.ts";
import { RowStore } from "../../bindings/wasm/row-store.ts";

const cvar = { kind: "cvar", level: 0.9 };
const RULES = [
  { kind: "max-sharpe" },
  { kind: "min-variance" },
  { kind: "min-tracking-error" },
  { kind: "mean-variance", riskAversion: 20 },
  { kind: "target-mean", mean: 0.001 },
  { kind: "target-volatility", volatility: 0.006 },
  { kind: "min-risk", risk: cvar },
  { kind: "min-risk", risk: { kind: "semivariance" } },
  { kind: "max-ratio", risk: cvar },
  { kind: "risk-parity" },
  { kind: "max-diversification" },
  { kind: "hrp", linkage: "single" },
  { kind: "nco", linkage: "ward" },
];
const [WINDOW, FITS] = [400, 5];

function termsFor(random, n, extra) {
  const draw = (low, high) => Float64Array.from({ length: n }, () => low + (high - low) * random.uniform());
  return {
    bounds: [draw(-1 / n, 0), draw(3 / n, 5 / n)],
    groups: [{ assets: [random.below(n), random.below(n)], max: (2 + random.uniform()) / n }],
    exposures: [{ loadings: draw(-1, 1), min: -0.2, max: 0.2 }],
    expectedReturns: draw(0, 0.002),
    benchmark: draw(0.5 / n, 1.5 / n),
    ...(extra === "trading" && { tradingCost: draw(0, 0.001), maxTurnover: 0.8 + random.uniform() / 4 }),
    ...(extra === "tracking" && { maxTrackingError: 0.006 + random.uniform() / 1000 }),
    ...(extra === "holdings" && { maxAssets: 6 }),
  };
}

const CASES = RULES.flatMap((rule) =>
  [
    [8, "none"],
    [60, "none"],
    [8, "trading"],
    [60, "trading"],
    ...(["risk-parity", "hrp", "nco"].includes(rule.kind)
      ? []
      : [
          [8, "tracking"],
          [8, "holdings"],
        ]),
  ].map(([n, extra]) => [rule, n, extra]),
);

test.each(CASES)("%j on %i assets, with further terms: %s", (rule, n, extra) => {
  const random = new Random(n);
  const assets = Array.from({ length: n }, (_, i) => `A${i}`);
  const values = Float64Array.from({ length: (WINDOW + FITS) * n }, () => (random.uniform() - 0.48) / 25);
  const holdings = new Float64Array(n).fill(1 / n);
  const rows = Excerpt.ofAll({ values, assets });
  const fitterIn = (job) => new RollingFitter(job, new RowStore(job), rows, rule, checkEstimator(), []);
  core.run((job) => {
    const kept = fitterIn(job);
    for (let start = 0; start < FITS; start++) {
      const problem = resolveProblem(termsFor(random, n, extra), { rows: 0, columns: n, assets }, 1);
      const [warm, cold] = [kept, fitterIn(job)].map((own) =>
        own.fit(start, start + WINDOW, 0, problem, holdings),
      );
      expect(warm.status).toBe(cold.status);
      expect(Math.max(...warm.weights.map((weight, i) => Math.abs(weight - cold.weights[i])))).toBeLessThan(
        1e-7,
      );
    }
  });
});
