/** Seeded mandates that mix every term, each made so that one known portfolio meets it. */
import fc from "fast-check";
import { Random } from "../../bindings/data/random.ts";
import { cook, dot, plainMoments, recipes } from "./problems.ts";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const distance = (x, y) => sum(x.map((value, i) => Math.abs(value - y[i])));

function someWeights(n, random) {
  const share = [0.2, 0.6, 1][random.below(3)];
  const sizes = Array.from({ length: n }, () => (random.uniform() < share ? random.uniform() : 0));
  sizes[random.below(n)] += 0.1;
  return sizes.map((size) => size / sum(sizes));
}

/** Each adds to the options, given weights that must stay feasible. `pick` chooses from a list. */
const TERMS = {
  costs({ n, random, pick, options }) {
    const byAsset = Array.from({ length: n }, () => pick([0, 0.001, 0.01 * random.uniform()]));
    return { tradingCost: pick([0.0005, 0.01, byAsset]), horizon: pick([1, 21]), current: options.held };
  },
  turnover: ({ known, pick, options }) => ({
    current: options.held,
    maxTurnover: distance(known, options.held) * pick([1, 1, 1.2]) + pick([0, 0.1]),
  }),
  leverage: ({ pick }) => ({ maxLeverage: pick([1, 1.6, 3]) }),
  exposures: ({ n, known, random, pick }) => ({
    exposures: Array.from({ length: 1 + random.below(3) }, () => {
      const unit = pick([1, 1, 1e-9, 1e12]);
      const loadings = Array.from(
        { length: n },
        () => unit * pick([random.normal(), 1 + random.uniform(), 0]),
      );
      const [level, room] = [dot(known, loadings), unit * pick([0, 0.01, 0.3])];
      return { loadings, min: pick([level - room, undefined]), max: level + room };
    }),
  }),
  forecasts: ({ n, random }) => ({
    expectedReturns: Array.from({ length: n }, () => 0.002 * random.normal()),
  }),
  tracking({ known, moments, pick, options }) {
    const active = known.map((weight, i) => weight - options.index[i]);
    const variance = dot(
      active,
      moments.covariance.map((row) => dot(row, active)),
    );
    const gross = Math.sqrt(Math.max(...moments.covariance.map((row, i) => row[i])));
    const maxTrackingError = Math.sqrt(Math.max(0, variance)) + gross * pick([1e-3, 0.02, 0.2]);
    return { benchmark: options.index, maxTrackingError };
  },
  minMean({ known, moments, pick, options }) {
    const { expectedReturns = moments.mean, riskFree, tradingCost = 0, horizon = 1, held } = options;
    const cost = sum(known.map((w, i) => (tradingCost[i] ?? tradingCost) * Math.abs(w - held[i]))) / horizon;
    const mean = dot(known, expectedReturns) + (1 - sum(known)) * riskFree - cost;
    return { minMean: mean - pick([1e-15, 1e-4]) };
  },
};

export const KINDS = ["max-sharpe", "mean-variance", "min-variance", "min-tracking-error"];

export const mandateRecipes = fc.record({
  market: recipes,
  kind: fc.constantFrom(...KINDS),
  budget: fc.constantFrom("full", "full", "cash", "range", "neutral"),
  terms: fc.noBias(fc.subarray(Object.keys(TERMS))),
});

/** Gives the rows, and a strategy with its terms and its `riskFree`. */
export function cookMandate({ market, kind, budget, terms }) {
  const isNeutral = budget === "neutral" && ["short", "free"].includes(market.bounds);
  const { rows, limits } = cook(isNeutral ? { ...market, groups: "none" } : market);
  const [n, random] = [market.assets, new Random(market.seed ^ 0x5eed)];
  const pick = (choices) => choices[random.below(choices.length)];
  const known = Array(n).fill(isNeutral ? 0 : 1 / n);
  const options = {
    ...limits,
    kind,
    budget: isNeutral ? 0 : { cash: [0, 1], range: [0.9, 1.2] }[budget],
    riskFree: pick([0, 2e-4]),
    held: pick([known, someWeights(n, random), someWeights(n, random).map((weight) => 0.8 * weight)]),
    index: pick([Array(n).fill(1 / n), someWeights(n, random)]),
  };
  const context = { n, known, random, pick, options, moments: plainMoments(rows) };
  // Costs enter only through the mean.
  const hasMean = kind === "max-sharpe" || kind === "mean-variance" || terms.includes("minMean");
  for (const term of terms) if (hasMean || term !== "costs") Object.assign(options, TERMS[term](context));
  if (kind === "mean-variance") options.riskAversion = pick([0.1, 5, 1e3]);
  if (kind === "min-tracking-error") options.benchmark = options.index;
  const { held, index, ...strategy } = options;
  return { rows, options: strategy };
}
