/** Seeded mandates that mix every term, each made so that one known portfolio meets it. */
import fc from "fast-check";
import { Random } from "../../bindings/data/random.ts";
import { cook, dot, plainMeans, plainRisks, plainVariance, recipes } from "./problems.ts";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const distance = (x, y) => sum(x.map((value, i) => Math.abs(value - y[i])));

export function someWeights(n, random) {
  const share = [0.2, 0.6, 1][random.below(3)];
  const sizes = Array.from({ length: n }, () => (random.uniform() < share ? random.uniform() : 0));
  sizes[random.below(n)] += 0.1;
  return sizes.map((size) => size / sum(sizes));
}

/** A limit on the volatility that these weights meet. It is never 0, under which an answer has no prices. */
const riskOver = (rows, weights, pick) =>
  Math.sqrt(plainVariance(rows, weights)) + (Math.max(...plainRisks(rows)) || 0.01) * pick([1e-3, 0.02, 0.2]);

/** A net mean that the known weights reach. */
function meanUnder({ known, rows, pick, options }) {
  const { expectedReturns = plainMeans(rows), riskFree, tradingCost = 0, horizon = 1, held } = options;
  const cost = sum(known.map((w, i) => (tradingCost[i] ?? tradingCost) * Math.abs(w - held[i]))) / horizon;
  return dot(known, expectedReturns) + (1 - sum(known)) * riskFree - cost - pick([1e-15, 1e-4]);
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
  tracking({ known, rows, pick, options }) {
    const active = known.map((weight, i) => weight - options.index[i]);
    return { benchmark: options.index, maxTrackingError: riskOver(rows, active, pick) };
  },
  minMean: (context) => ({ minMean: meanUnder(context) }),
};

/** At 0.999 the tail is under one row, and at 0.5 and 0.9 it is often a whole number of them. */
export function someRisk({ pick }) {
  const kind = pick(["cvar", "cdar", "mad", "semivariance"]);
  return { risk: kind.startsWith("c") ? { kind, level: pick([0.5, 0.9, 0.95, 0.999]) } : kind };
}

/** The options that each objective needs. */
const OBJECTIVES = {
  "max-sharpe": () => ({}),
  "mean-variance": ({ pick }) => ({ riskAversion: pick([0.1, 5, 1e3]) }),
  "min-variance": () => ({}),
  "min-tracking-error": ({ options }) => ({ benchmark: options.index }),
  "min-risk": someRisk,
  "max-ratio": someRisk,
  "target-mean": (context) => ({ mean: meanUnder(context) }),
  "target-volatility": ({ known, rows, pick }) => ({ volatility: riskOver(rows, known, pick) }),
};

export const mandateRecipes = fc.record({
  market: recipes,
  kind: fc.constantFrom(...Object.keys(OBJECTIVES)),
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
  const context = { n, known, random, pick, options, rows };
  // Costs enter only through the mean.
  const hasMean = !kind.startsWith("min-") || terms.includes("minMean");
  for (const term of terms) if (hasMean || term !== "costs") Object.assign(options, TERMS[term](context));
  Object.assign(options, OBJECTIVES[kind](context));
  const { held, index, ...strategy } = options;
  return { rows, options: strategy };
}
