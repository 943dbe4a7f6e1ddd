/** Seeded mandates that add costs, doubts, active limits and limits that give way to those of `cookMandate`. */
import fc from "fast-check";
import { Random } from "../../bindings/data/random.ts";
import { riskOf } from "../risks/definitions.ts";
import { dot, plainRisks } from "../support/problems.ts";
import { cookMandate, mandateRecipes, someRisk, someWeights } from "../support/terms.ts";
import { deviationOf, netMeanOf } from "./definitions.ts";

const WEIGHS_MEAN = ["max-sharpe", "mean-variance", "max-mean", "max-ratio", "target-volatility"];
const WEIGHS_VARIANCE = ["max-sharpe", "mean-variance", "min-variance", "min-tracking-error", "target-mean"];
const SOFT = ["maxTurnover", "maxLeverage", "maxVolatility", "maxTrackingError"];

const weighsMean = ({ options }) => WEIGHS_MEAN.includes(options.kind);
const chargesMean = ({ options }) => !options.kind.startsWith("min-") || options.minMean !== undefined;

/** One rate, or some that differ and may be 0. */
const rates = ({ n, random, pick }, size) =>
  pick([size, Array.from({ length: n }, () => pick([0, size, 3 * size * random.uniform()]))]);

const trading = ({ held, options, pick }) => ({ current: held, horizon: options.horizon ?? pick([1, 21]) });

/** Sides around the known weights less some origin, some of which leave no room. */
function sidesAround({ known, pick }, origin) {
  const room = () => pick([0, 0.01, 0.2, 0.2, Infinity]);
  return [-1, 1].map((sign) => known.map((weight, i) => weight - origin[i] + sign * room()));
}

/** Each adds to the options, so that the known weights stay feasible. It gives nothing where it would be refused. */
const TERMS = {
  buyAndSell: (own) =>
    chargesMean(own) && {
      ...trading(own),
      buyCost: rates(own, 0.005),
      sellCost: own.pick([undefined, rates(own, 0.001)]),
    },
  impact: (own) => chargesMean(own) && { ...trading(own), impact: rates(own, own.pick([1e-5, 0.003, 0.3])) },
  borrow: (own) => chargesMean(own) && { borrowCost: rates(own, 5e-4) },
  margin: (own) => chargesMean(own) && { marginRate: own.pick([1e-5, 5e-4, 0.01]) },
  tradeBounds: (own) => ({ current: own.held, tradeBounds: sidesAround(own, own.held) }),
  activeBounds: (own) => ({ benchmark: own.index, activeBounds: sidesAround(own, own.index) }),
  activeRows({ options, index }) {
    const counted = (row, level) => ({
      ...row,
      active: true,
      min: row.min && row.min - level,
      max: row.max - level,
    });
    const share = ({ assets }) => assets.reduce((total, i) => total + index[i], 0);
    const active = (row, level) => (row.min === 0 ? row : counted(row, level));
    return {
      benchmark: index,
      groups: options.groups?.map((group) => active(group, share(group))),
      exposures: options.exposures?.map((exposure) => active(exposure, dot(exposure.loadings, index))),
    };
  },
  active: ({ options, index }) => options.kind === "mean-variance" && { active: true, benchmark: index },
  meanUncertainty: (own) => weighsMean(own) && { meanUncertainty: rates(own, 3e-4) },
  ridge: ({ options, risk, pick }) =>
    WEIGHS_VARIANCE.includes(options.kind) && { ridge: risk ** 2 * pick([1e-6, 0.1, 10]) },
  varianceUncertainty: ({ options, terms, pick }) =>
    (WEIGHS_VARIANCE.includes(options.kind) || terms.includes("maxVolatility")) &&
    options.kind !== "target-volatility" && { varianceUncertainty: pick([1e-4, 0.02, 1]) },
  maxVolatility: ({ rows, known, options: { varianceUncertainty }, risk, pick }) => ({
    maxVolatility: deviationOf(rows, known, { varianceUncertainty }) + risk * pick([1e-3, 0.02, 0.2]),
  }),
  maxRisk: (own) =>
    own.input === "rows" && {
      maxRisk: Array.from({ length: 1 + own.random.below(3) }, () => {
        const { risk } = someRisk(own);
        const level = riskOf(own.rows, own.known, { risk, riskFree: own.options.riskFree });
        return { risk, max: level + own.risk * own.pick([1e-3, 0.02, 0.2]) };
      }),
    },
};

/** Moves one side of a limit past the known weights, or leaves it. */
function tightened(limit, { pick }, size) {
  const shift = size * pick([0, 0.05, 0.3]);
  return { ...limit, min: limit.min === undefined ? undefined : limit.min - shift, max: limit.max - shift };
}

const unitOf = ({ loadings }) => (loadings ? Math.max(...loadings.map(Math.abs)) || 1 : 1);

/** Each makes a term tighter than the known weights meet. */
const TIGHTER = {
  groups: (groups, own) => groups.map((group) => tightened(group, own, 1)),
  exposures: (exposures, own) => exposures.map((exposure) => tightened(exposure, own, unitOf(exposure))),
  maxRisk: (limits, own) =>
    limits.map(({ max, ...limit }) => ({
      ...limit,
      max: Math.max(Math.min(max, 0), tightened({ max }, own, own.risk).max),
    })),
  ...Object.fromEntries(SOFT.map((term) => [term, (most, { pick }) => most * pick([0.1, 0.7, 1])])),
  minMean: (least, { pick }) => least + pick([1e-4, 0.01]),
  budget: (_, { pick }) => pick([0.5, [1.5, 2]]),
  ...Object.fromEntries(
    ["bounds", "activeBounds", "tradeBounds"].map((term) => [
      term,
      (_, { n, pick }) =>
        term === "bounds" ? [0, pick([0.5, 1.5]) / n] : [-pick([0, 0.02]), pick([0, 0.02])],
    ]),
  ),
};

/** Puts a price on some limits, and tightens those. */
function soften(own) {
  const { options, pick } = own;
  for (const term of ["groups", "exposures", "maxRisk"]) {
    const price = (limit) =>
      term === "maxRisk" ? pick([0, 0.01, 1]) : pick([0, 1e-4, 0.01]) / unitOf(limit);
    if (options[term] && pick([true, true, false]))
      options[term] = TIGHTER[term](options[term], own).map((limit) => ({ ...limit, price: price(limit) }));
  }
  for (const term of SOFT.filter((name) => options[name] !== undefined && pick([true, true, false]))) {
    if (term === "maxVolatility" && options.kind === "target-volatility") continue;
    options.soft = { ...options.soft, [term]: pick([1e-4, 0.01, 1]) };
    options[term] = TIGHTER[term](options[term], own);
  }
}

/** Lists some limits in any order. Where they `mayConflict`, it tightens those. */
function relax(own, mayConflict) {
  const { options, random, pick } = own;
  const given = Object.keys(TIGHTER).filter(
    (term) => options[term] !== undefined && pick([true, true, false]),
  );
  const keys = new Map(given.map((term) => [term, random.uniform()]));
  options.relax = given.sort((a, b) => keys.get(a) - keys.get(b));
  // A curved limit at its least miss leaves a sliver, in which a second least miss has too few digits to be proved.
  const isCurved = ["maxVolatility", "maxTrackingError", "maxRisk", "impact"].some((term) => options[term]);
  if (isCurved && mayConflict) options.relax = given.slice(0, 1);
  for (const term of mayConflict ? options.relax : []) options[term] = TIGHTER[term](options[term], own);
}

export const mixRecipes = fc.record({
  mandate: mandateRecipes,
  seeksMean: fc.constantFrom(false, false, false, true),
  added: fc.noBias(fc.subarray(Object.keys(TERMS), { maxLength: 7 })),
  isSoft: fc.boolean(),
  relaxes: fc.constantFrom("no", "no", "idly", "in earnest"),
  input: fc.constantFrom("rows", "rows", "moments", "factors"),
});

/** Gives the rows, and a strategy with its terms and its `riskFree`. The known weights meet it unless it relaxes in earnest. */
export function cookMix({ mandate, seeksMean, added, isSoft, relaxes, input, kind }) {
  const { rows, options } = cookMandate(seeksMean ? { ...mandate, kind: "max-sharpe" } : mandate);
  if (seeksMean) options.kind = "max-mean";
  const [n, random] = [rows[0].length, new Random(mandate.market.seed ^ 0x7e55)];
  const known = Array(n).fill(options.budget === 0 ? 0 : 1 / n);
  const own = {
    rows,
    n,
    known,
    options,
    random,
    pick: (choices) => choices[random.below(choices.length)],
    terms: added,
    input: options.risk ? "rows" : input,
    held: options.current ?? someWeights(n, random),
    index: options.benchmark ?? someWeights(n, random),
    risk: Math.max(...plainRisks(rows)) || 0.01,
  };
  const before = netMeanOf(rows, known, options);
  for (const term of Object.keys(TERMS)) if (added.includes(term)) Object.assign(options, TERMS[term](own));
  const costs = before - netMeanOf(rows, known, options);
  for (const target of ["minMean", "mean"])
    if (costs > 0 && options[target] !== undefined) options[target] -= costs + 1e-15;
  if (isSoft && weighsMean(own)) soften(own);
  if (relaxes !== "no" && !options.kind.startsWith("target-")) relax(own, relaxes === "in earnest");
  return { rows, options: { ...options, kind: kind ?? options.kind }, input: own.input };
}

/** It takes the terms that `min-variance` takes. */
export const diversifiedRecipes = mixRecipes.map((recipe) => ({
  ...recipe,
  mandate: { ...recipe.mandate, kind: "min-variance" },
  seeksMean: false,
  kind: "max-diversification",
}));

/** Few enough assets to try every selection. */
export const smallMixRecipes = fc
  .tuple(
    mixRecipes,
    fc.record({ assets: fc.integer({ min: 2, max: 6 }), trouble: fc.constantFrom("none", "allHeld") }),
    fc.constantFrom("max-sharpe", "mean-variance", "min-variance", "min-tracking-error", "min-risk"),
    fc.record({ maxAssets: fc.integer({ min: 1, max: 4 }), minPosition: fc.constantFrom(0, 0, 0.1) }),
  )
  .map(([recipe, size, kind, few]) => {
    const { market } = recipe.mandate;
    const bounds = market.bounds === "free" ? "short" : market.bounds;
    const mandate = { ...recipe.mandate, kind, market: { ...market, ...size, rowsPerAsset: 4, bounds } };
    return { ...recipe, ...few, mandate, input: "rows" };
  });
