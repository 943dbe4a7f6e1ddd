import { expect, test } from "vitest";
import { allocate, backtest, efficientFrontier, moments } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import cases from "../golden/relax.json" with { type: "json" };
import terms from "../golden/terms.json" with { type: "json" };
import { CALLS, excessOf, kindOf, limitsAt, objectiveOf, sum } from "./definitions.ts";

const { rows } = terms.simulated.data;
const named = cases.map((own) => ({ ...own, name: `${own.call}, relaxing ${own.options.relax}` }));

/** Each term is missed by as much as HiGHS or Clarabel need, and no other is missed at all. */
function expectLeastMisses({ weights, missed, warnings }, { options, misses }) {
  const limits = limitsAt(rows, weights, options);
  for (const term of new Set(limits.map((limit) => limit.term)))
    expect(sum(limits.filter((limit) => limit.term === term).map(excessOf)), term).toBeCloseTo(
      misses[term] ?? 0,
      7,
    );
  const listed = sum(missed.map(({ limit, level }) => Math.abs(level - limit)));
  expect(listed).toBeCloseTo(sum(Object.values(misses)), 7);
  expect(warnings.map(({ code }) => code)).toContain("relaxed");
}

test.each(named)("$name", (own) => {
  const options = { ...own.options, kind: kindOf(own.call) };
  const weighsRows = own.call === "minRisk" || options.maxRisk;
  // A curved limit at its least miss leaves a sliver, whose width is the root of a solver's tolerance.
  const tolerance = (options.maxVolatility ?? options.maxTrackingError) ? 2e-3 : 2e-6;
  for (const input of weighsRows ? [rows] : [rows, moments(rows)]) {
    const portfolio = CALLS[own.call](input, own.options);
    expectLeastMisses(portfolio, own);
    expect(Math.abs(objectiveOf(rows, portfolio.weights, options) / own.objective - 1)).toBeLessThan(
      tolerance,
    );
    expect(verify(portfolio, input, options)).toMatchObject({ isProved: true });
  }
});

test.each(named.slice(0, 2))(
  "the frontier, and strategies that know no limits, miss as little as $name",
  (own) => {
    for (const point of efficientFrontier(rows, { ...own.options, points: 3 })) expectLeastMisses(point, own);
    for (const kind of ["equal", "hrp"])
      expectLeastMisses(allocate(rows, { strategy: { kind, ...own.options } }), own);
  },
);

test.each([
  ["volatility", { maxVolatility: 0.002, soft: { maxVolatility: 0.01 } }],
  ["volatility", { maxVolatility: 0.002, relax: ["maxVolatility"] }],
  ["risk", { maxRisk: [{ risk: "cvar", max: 0.002, price: 0.01 }] }],
  ["mean", { minMean: 0.1, relax: ["minMean"] }],
  ["holdings", { bounds: [0, 0.3], maxAssets: 2, relax: ["maxAssets"] }],
])("a backtest lists a limit on the %s that gave way, as a single call does", (kind, limits) => {
  const strategy = { kind: "mean-variance", ...limits };
  const { missed } = backtest(rows, { strategy, periods: 30, rebalanceEvery: 10 });
  const alone = [0, 10, 20].map((period) => {
    const [own] = allocate(rows.slice(0, 210 + period), { strategy }).missed;
    return { ...own, kind, period, level: expect.closeTo(own.level, 8) };
  });
  expect(missed).toEqual(alone);
});

test("the proof of a least miss has a weight for each asset, though one is not eligible", () => {
  const stale = rows.map((row) => [0, row[0], row[1]]);
  const strategy = { kind: "min-variance", bounds: [0, 0.3], relax: ["budget"] };
  const [{ weights }] = allocate(stale, { strategy }).leastMisses;
  expect([...weights]).toEqual([0, 0.3, 0.3]);
});

test("each point of a frontier bears its own uncertainty, so a limit that it meets is not listed", () => {
  // The lowest point holds the two volatile hedges. The top holds the first asset: 0.2 · √1.02 is under the limit.
  const market = { mean: [0.1, 0.02, 0.02], covariance: [0.04, 0, 0, 0, 0.25, -0.24, 0, -0.24, 0.25] };
  const options = { varianceUncertainty: 0.02, maxVolatility: 0.205, relax: ["maxVolatility"], points: 2 };
  expect(efficientFrontier(market, options)[1]).toMatchObject({ missed: [], warnings: [] });
});
