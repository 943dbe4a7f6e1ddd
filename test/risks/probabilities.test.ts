import { describe, expect, test } from "vitest";
import {
  allocate,
  analyze,
  backtest,
  efficientFrontier,
  entropyPooling,
  maxRatio,
  maxSharpe,
  minRisk,
  minTrackingError,
  moments,
} from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import golden from "../golden/risks.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { dot } from "../support/problems.ts";
import { riskOf } from "./definitions.ts";
import { scenarios } from "./problems.ts";

const rows = scenarios(7, 120, 6);
const counts = rows.map((_, t) => (t * t) % 5);
const repeat = (own, times) => own.flatMap((row, t) => Array(times[t]).fill(row));
const repeated = repeat(rows, counts);
const equal = rows[0].map(() => 1 / 6);

test.each(["cvar", "mad", "semivariance", "evar", "worst"])(
  "probabilities are repeated rows, to %s",
  (risk) => {
    const options = { risk, probabilities: counts };
    expect(minRisk(rows, options).risk).toBeCloseTo(minRisk(repeated, { risk }).risk, 12);
    expect(maxRatio(rows, options).ratio).toBeCloseTo(maxRatio(repeated, { risk }).ratio, 10);
    expect(analyze(equal, rows, { probabilities: counts })[risk]).toBeCloseTo(
      riskOf(repeated, equal, { risk }),
      12,
    );
    const ends = [
      efficientFrontier(rows, { ...options, points: 3 }),
      efficientFrontier(repeated, { risk, points: 3 }),
    ];
    expect(ends[0][1].risk).toBeCloseTo(ends[1][1].risk, 10);
    expect(verify(minRisk(rows, { risk }), rows, { kind: "min-risk", ...options }).isProved).toBe(false);
  },
);

test.each(["cvar", "mad", "worst"])("so they are where samples place a band, to %s", (risk) => {
  const many = scenarios(2, 9000, 4);
  const probabilities = many.map((_, t) => t % 3);
  expect(minRisk(many, { risk, probabilities }).risk).toBeCloseTo(
    minRisk(repeat(many, probabilities), { risk }).risk,
    12,
  );
});

test("the covariance divides by 1 less the sum of their squares", () => {
  const { mean, covariance } = moments(repeated);
  const factor = (1 - 1 / repeated.length) / (1 - dot(counts, counts) / repeated.length ** 2);
  const expected = maxSharpe({ mean, covariance: covariance.map((value) => factor * value) });
  const found = maxSharpe(rows, { probabilities: counts });
  expectClose(
    [...found.weights, found.mean, found.volatility],
    [...expected.weights, expected.mean, expected.volatility],
    1e-12,
  );
});

test.each(["sample", "ledoit-wolf", "nonlinear"])(
  "the %s estimator weighs a benchmark's returns too",
  (estimator) => {
    const options = { estimator, probabilities: counts, benchmark: { returns: scenarios(7, 120, 1).flat() } };
    expect(
      verify(minTrackingError(rows, options), rows, { kind: "min-tracking-error", ...options }).isProved,
    ).toBe(true);
  },
);

test.each([{ halfLife: 20 }, { estimator: { kind: "exponential", halfLife: 20 } }])(
  "a half-life gives a strategy such weights: %#",
  (own) => {
    const strategy = { kind: "max-ratio", ...own };
    const window = rows.slice(-101, -1);
    const { weights } = maxRatio(window, { probabilities: window.map((_, t) => 2 ** (t / 20)) });
    expectClose(
      backtest(rows, { strategy, periods: 4, window: 100 }).weights.values.slice(-6),
      weights,
      1e-10,
    );
    expectClose(allocate(window, { strategy }).weights, weights, 1e-10);
  },
);

test("analyze leaves out the drawdowns", () => {
  expect(analyze(equal, rows)["max-drawdown"]).toBeCloseTo(riskOf(rows, equal, { risk: "max-drawdown" }), 13);
  expect(analyze(equal, rows, { probabilities: counts })).not.toHaveProperty("cdar");
});

test.each([
  [() => minRisk(rows, { probabilities: counts.with(3, -1) }), /probabilities\[3\]/],
  [() => minRisk(rows, { probabilities: counts.with(3, "1") }), /probabilities\[3\]/],
  [() => minRisk(rows, { probabilities: [1, 2] }), /each of the 120 rows/],
  [() => minRisk(rows, { probabilities: counts.map(() => 0) }), /at least 2 rows/],
  [() => minRisk(rows, { probabilities: counts, risk: "max-drawdown" }), /in their order/],
  [() => maxSharpe(rows, { probabilities: counts, maxRisk: [{ risk: "cdar", max: 1 }] }), /in their order/],
  [() => maxSharpe(rows, { probabilities: counts, estimator: "exponential" }), /give one/],
  [() => maxSharpe(moments(rows), { probabilities: counts }), /need returns/],
  [
    () => backtest(rows, { strategy: { kind: "min-risk", probabilities: counts }, periods: 2 }),
    /use halfLife/,
  ],
  [
    () => backtest(rows, { strategy: { kind: "min-risk", risk: "cdar", halfLife: 9 }, periods: 2 }),
    /in their order/,
  ],
  [() => allocate(rows, { strategy: { kind: "risk-parity", halfLife: 9 } }), /give it to the estimator/],
])("is refused: %#", (call, message) => expectError(call, "option", message));

describe("entropy pooling", () => {
  const on = (i, view) => ({ weights: equal.map((_, j) => Number(i === j)), ...view });
  const pool = (...views) => entropyPooling(rows, { views });
  const meanOf = ({ probabilities }, i) =>
    dot(
      probabilities,
      rows.map((row) => row[i]),
    );

  test("matches SciPy", () => {
    const { rows: own, views, probabilities: expected } = golden.pooling;
    const { probabilities, effectiveRows } = entropyPooling(own, { views });
    expectClose(
      probabilities.map((value, t) => value / expected[t]),
      expected.map(() => 1),
      1e-6,
    );
    expect(effectiveRows).toBeCloseTo(Math.exp(-dot(expected, expected.map(Math.log))), 4);
  });

  test("views that hold already, or repeat each other, change nothing", () => {
    expect(pool(on(0, { min: -1, max: 1 })).effectiveRows).toBeCloseTo(120, 10);
    const view = on(1, { mean: 0.004 });
    expectClose(pool(view, view, on(1, { min: 0.002 })).probabilities, pool(view).probabilities, 1e-12);
  });

  test("any views that some probabilities meet are met, with no less entropy", () => {
    for (let seed = 0; seed < 40; seed++) {
      const shares = scenarios(seed, 120, 1).map(([value]) => Math.exp((1 + seed) * 5 * value));
      const known = {
        probabilities: shares.map(
          (share) =>
            share /
            dot(
              shares,
              shares.map(() => 1),
            ),
        ),
      };
      const sides = equal.map((_, i) => ["mean", "min", "max"][(seed + i * i) % 3]);
      const found = pool(...sides.map((side, i) => on(i, { [side]: meanOf(known, i) })));
      for (const [i, side] of sides.entries()) {
        const excess = meanOf(found, i) - meanOf(known, i);
        expect({ mean: Math.abs(excess), min: -excess, max: excess }[side]).toBeLessThan(1e-12);
      }
      expect(Math.log(found.effectiveRows)).toBeGreaterThan(
        -dot(known.probabilities, known.probabilities.map(Math.log)),
      );
    }
  });

  test("a view at the best row gives that all the weight", () => {
    expect(pool(on(0, { mean: Math.max(...rows.map(([first]) => first)) })).effectiveRows).toBeCloseTo(1, 6);
  });

  test.each([
    [
      [on(0, { mean: 0 }), on(2, { min: 0.9 })],
      "contradictory-views",
      /#2 \(number 2\) cannot hold on any mix/,
    ],
    [[on(1, { min: 0.002 }), on(1, { max: 0.001 })], "contradictory-views", /number 2.*earlier views/],
    [[on(1, {})], "option", /needs a mean/],
    [[on(1, { mean: 0, max: 1 })], "option", /needs a mean/],
    [[on(1, { mean: 0, confidence: 0.5 })], "option", /confidence/],
  ])("refuses: %#", (views, code, message) => expectError(() => pool(...views), code, message));
});
