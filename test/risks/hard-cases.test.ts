/** Problems on which a solver can fail or stall. The ratios are Clarabel's, or found by enumeration. */

import { expect, test } from "vitest";
import { maxRatio, maxSharpe, minRisk } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectError } from "../support/expect.ts";
import { market } from "../support/one-factor-market.ts";
import { checkMix } from "../terms/proofs.ts";

const CALLS = { "max-ratio": maxRatio, "max-sharpe": maxSharpe, "min-risk": minRisk };
const LONG_SHORT = { risk: "cdar", bounds: [-1, 1], maxLeverage: 2 };
const equal = (n) => Array(n).fill(1 / n);
const holdingsOf = ({ weights }) => weights.filter((weight) => weight !== 0).length;

function proved(kind, rows, options) {
  const answer = CALLS[kind](rows, options);
  expect(verify(answer, rows, { kind, ...options })).toMatchObject({ isProved: true });
  return answer;
}

test.each([
  ["cdar", 2064, 5, 0.003125, 0.0117524],
  ["cvar", 249, 8, 0.005, 0.0629191],
  ["mad", 984, 5, 0.005, 0.166924],
])("the best ratio to %s under a tracking limit", (risk, seed, n, maxTrackingError, ratio) => {
  const answer = proved("max-ratio", market(seed, n, 60), { risk, benchmark: equal(n), maxTrackingError });
  expect(answer.ratio / ratio).toBeCloseTo(1, 5);
});

test("a least position bounds a ratio whose relaxation has no bound", () => {
  const answer = proved("max-ratio", market(3, 3, 252), {
    riskFree: 0.0001,
    budget: [0, 1],
    minPosition: 0.1,
  });
  expect(answer.ratio / 0.0375972).toBeCloseTo(1, 5);
});

test("a T-bill and 99 stocks that hedge its drawdowns take few steps", () => {
  const answer = proved("max-ratio", market(1, 100, 756, true), LONG_SHORT);
  expect(answer.ratio).toBeCloseTo(2.97712, 5);
  expect(answer.iterations).toBeLessThan(12_000);
});

test("with 199 stocks no drawdown is left, and the error names the mix", () => {
  expectError(() => maxRatio(market(1, 200, 756, true), LONG_SHORT), "unbounded", /a mix of .* more beats/);
});

test("2,000 long and short positions hedge the semivariance away", () => {
  const rows = market(1, 2000, 1260);
  const answer = proved("min-risk", rows, { risk: "semivariance", bounds: [-0.01, 0.01] });
  const returns = rows.map((row) => row.reduce((total, value, i) => total + value * answer.weights[i], 0));
  expect(Math.min(...returns)).toBeGreaterThanOrEqual(0);
  expect(answer.risk).toBe(0);
  expect(answer.iterations).toBeLessThan(100);
});

test("within tighter bounds they leave a little of it", () => {
  const answer = proved("min-risk", market(1, 400, 252), { risk: "semivariance", bounds: [-0.008, 0.008] });
  expect(answer.risk).toBeGreaterThan(0);
  expect(answer.iterations).toBeLessThan(100);
});

test.each([
  ["max-sharpe", 357, { benchmark: equal(357), maxTrackingError: 0.03 / 16, maxAssets: 60 }, 150_000],
  ["min-risk", 60, { risk: "cdar", maxAssets: 20, bounds: [-0.1, 0.1] }, 250_000],
])("a default search for %s ends with its work, however dear its nodes", (kind, n, options, mostSteps) => {
  const answer = proved(kind, market(1, n, 1260), options);
  expect(holdingsOf(answer)).toBeLessThanOrEqual(options.maxAssets);
  expect(answer.optimalityGap).toBeGreaterThan(0);
  expect(answer.iterations).toBeLessThan(mostSteps);
});

test.each([
  [
    "a ratio with a ridge under a limit on CVaR",
    {
      mandate: {
        market: {
          seed: 169673339,
          assets: 11,
          rowsPerAsset: 1.5,
          trouble: "treasuryBills",
          bounds: "free",
          groups: "none",
        },
        kind: "max-sharpe",
        budget: "neutral",
        terms: ["minMean"],
      },
      seeksMean: false,
      added: ["buyAndSell", "active", "meanUncertainty", "ridge", "maxRisk"],
      isSoft: true,
      relaxes: "no",
      input: "rows",
    },
  ],
  [
    "equal means with impact under a limit on CVaR",
    {
      mandate: {
        market: {
          seed: 1432412507,
          assets: 7,
          rowsPerAsset: 1,
          trouble: "equalMeans",
          bounds: "simplex",
          groups: "none",
        },
        kind: "max-sharpe",
        budget: "range",
        terms: [],
      },
      seeksMean: true,
      added: ["impact", "activeRows", "maxRisk"],
      isSoft: false,
      relaxes: "no",
      input: "rows",
    },
  ],
  [
    "a limit on CDaR with a tiny multiplier",
    {
      mandate: {
        market: {
          seed: 1924425591,
          assets: 11,
          rowsPerAsset: 4,
          trouble: "allNegative",
          bounds: "cap",
          groups: "overlapping",
        },
        kind: "min-risk",
        budget: "neutral",
        terms: ["leverage", "exposures", "tracking"],
      },
      seeksMean: false,
      added: ["buyAndSell", "activeRows", "maxRisk"],
      isSoft: true,
      relaxes: "in earnest",
      input: "rows",
    },
  ],
])("%s is proved", (_, recipe) => expect(() => checkMix(recipe)).not.toThrow());
