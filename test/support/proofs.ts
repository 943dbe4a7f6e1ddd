/** The solver's properties, each a check of one seeded problem. */
import { ok } from "node:assert/strict";
import * as product from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { drawProblem } from "../risks/problems.ts";
import {
  bestExchange,
  cook,
  dot,
  infeasibility,
  plainMeans,
  plainMoments,
  plainRisks,
  plainVariance,
} from "./problems.ts";
import { cookMandate } from "./terms.ts";

export const CALLS = {
  "max-sharpe": product.maxSharpe,
  "max-mean": product.maxMean,
  "mean-variance": product.meanVariance,
  "min-variance": product.minVariance,
  "min-tracking-error": product.minTrackingError,
  "min-risk": product.minRisk,
  "max-ratio": product.maxRatio,
};

const LEAST_VARIANCE = ["min-variance", "min-tracking-error", "target-mean"];
const LEAST_RISK = { "max-sharpe": "min-variance", "max-ratio": "min-risk" };

export function solve(input, { kind, ...options }) {
  if (kind in CALLS) return CALLS[kind](input, options);
  const { riskFree, ...terms } = options;
  return product.allocate(input, { strategy: { kind, ...terms }, riskFree });
}

/** An answer that meets every limit and is not known to be beaten, but that `verify` cannot prove. */
export class Unproved extends Error {}

const isAmong = (error, codes) =>
  error instanceof product.CrossfolioError && ["all-constant", ...codes].includes(error.code);

/** The result, or `undefined` after an error that the problem has earned. */
export function attempt(call, ...earned) {
  try {
    return call();
  } catch (error) {
    if (!isAmong(error, earned)) throw error;
  }
}

const below = (value, most, name) => ok(value < most, `${name} is ${value}, not under ${most}`);
const warns = ({ warnings }, code) => warnings.some((warning) => warning.code === code);

function checkNumbers({ weights, mean, volatility, sharpe }) {
  const isClean = (value) => !Number.isNaN(value) && !Object.is(value, -0);
  ok([...weights, mean, volatility, sharpe].every(isClean), "a NaN or a -0");
}

function checkFeasible(portfolio, limits) {
  checkNumbers(portfolio);
  below(infeasibility(portfolio.weights, limits), 1e-11, "the infeasibility");
}

function checkWithinLimits(portfolio, input, options) {
  checkNumbers(portfolio);
  below(verify({ weights: portfolio.weights }, input, options).infeasibility, 1e-9, "the infeasibility");
}

/** The solver's own residual, and the reference's bound on what any other portfolio could gain. */
export function checkProved(portfolio, input, options) {
  const verdict = verify(portfolio, input, options);
  checkNumbers(portfolio);
  below(verdict.infeasibility, 1e-9, "the infeasibility");
  if (warns(portfolio, "local-search"))
    return ok(portfolio.residual === Infinity, "a residual without a proof");
  if (warns(portfolio, "unproved")) throw new Unproved("it says so itself");
  if (options.kind in CALLS) below(portfolio.residual, 1e-10, "the residual");
  if (!warns(portfolio, "no-positive-mean") && !(verdict.gap <= 1e-7))
    throw new Unproved(`the duality gap is ${verdict.gap}`);
}

/** Whether no mix is free of risk, and no leverage is free of limit. */
const isWellPosed = ({ trouble, rowsPerAsset, bounds }) =>
  ["none", "allHeld"].includes(trouble) && rowsPerAsset > 1 && bounds !== "free";

export function mayBeUnbounded(kind, market) {
  // In few rows, some mix may gain without a loss in its tail.
  if (kind === "max-ratio") return true;
  if (kind === "max-sharpe" || kind === "max-diversification") return !isWellPosed(market);
  return market.bounds === "free";
}

/**
 * A least variance is finite, so it counts as unbounded only if it needs weights of half a million: the rows must
 * show it still falling there. Or else the leverage drowns a tracking limit in rounding, and then the widest bounds
 * that have an answer must hold it back.
 */
function checkNeedsLeverage(input, rows, options) {
  const within = (most) => solve(input, { ...options, bounds: [-most, most] });
  if (options.maxTrackingError !== undefined) {
    const answers = [4.99e5, 1e5, 1e4, 1e3, 100].map((most) => attempt(() => within(most), "unbounded"));
    const isHeld = ({ kind, shadowPrice }) => kind === "bound" && shadowPrice > 0;
    return ok(answers.find(Boolean)?.binding.some(isHeld), "unbounded, though no bound holds it back");
  }
  const benchmark = options.kind === "min-tracking-error" ? options.benchmark : [];
  const [near, far] = [4.5e5, 4.99e5].map((most) => {
    const active = within(most).weights.map((weight, i) => weight - (benchmark[i] ?? 0));
    return Math.sqrt(plainVariance(rows, active));
  });
  const rounding = 1e-9 * (near + Math.max(...plainRisks(rows)));
  ok(far < near - rounding, `unbounded, though more leverage takes a risk of ${near} to ${far}`);
}

/** Within finite bounds, a ratio is unbounded only if some portfolio gains with next to no risk. */
function checkUnbounded(input, rows, { kind, ...terms }) {
  if (!(kind in LEAST_RISK) || terms.bounds?.[1] === Infinity) return;
  const minMean = Math.max(terms.minMean ?? -Infinity, (terms.riskFree ?? 0) + 1e-10);
  const {
    weights,
    volatility,
    risk = volatility,
  } = solve(input, { ...terms, minMean, kind: LEAST_RISK[kind] });
  const gross = dot(weights.map(Math.abs), plainRisks(rows));
  ok(risk <= 1e-5 * gross + 1e-12, `unbounded, though a gain takes a risk of ${risk}`);
}

/** The answer, or `undefined` after an error that the problem has earned. */
function solveOrFail(input, rows, options, earned, hasNearTwins) {
  try {
    return solve(input, options);
  } catch (error) {
    if (!isAmong(error, earned)) throw error;
    if (error.code !== "unbounded") return;
    if (LEAST_VARIANCE.includes(options.kind)) checkNeedsLeverage(input, rows, options);
    // What near twins gain without risk may be less than any `minMean` can ask for.
    else if (!hasNearTwins) checkUnbounded(input, rows, options);
  }
}

export function checkOptimum({ market, kind, riskAversion, fromMoments }) {
  const { rows, limits } = cook(market);
  const moments = plainMoments(rows);
  const input = fromMoments ? moments : rows;
  const options = { ...limits, kind, ...(kind === "mean-variance" && { riskAversion }) };
  const earned = [mayBeUnbounded(kind, market) && "unbounded"];
  const portfolio = solveOrFail(input, rows, options, earned, market.trouble === "nearTwins");
  if (!portfolio) return;
  checkFeasible(portfolio, limits);
  checkProved(portfolio, input, options);
  if (warns(portfolio, "no-positive-mean")) return below(portfolio.mean, 1e-12, "the mean");
  const tolerances = {
    "max-sharpe": portfolio.volatility ** 2 / portfolio.mean,
    "mean-variance": 1 / riskAversion,
  };
  below(bestExchange(portfolio.weights, moments, tolerances[kind] ?? 0, limits), 1e-9, "the best exchange");
}

/** `allocate` takes returns that are mostly 0 for a stale price, and does not hold the asset. */
export const looksStale = ({ trouble }) => trouble === "tied" || trouble === "someConstant";

/** A price that never moves is left out, which a tracking limit may not allow. */
const mayConflict = ({ market, terms }) => looksStale(market) && terms.includes("tracking");

/** Nor may a target be within reach without it, and then the answer is the frontier's nearer end. */
function endReached(portfolio, rows, { kind }) {
  if (!warns(portfolio, kind === "target-mean" ? "above-frontier" : "below-frontier")) return;
  if (!rows[0].some((_, i) => rows.every((row) => row[i] === 0))) return;
  return kind === "target-mean" ? { mean: portfolio.mean - 1e-15 } : { volatility: portfolio.volatility };
}

export function checkMandate(recipe) {
  const { rows, options } = cookMandate(recipe);
  const input = recipe.kind in CALLS || !looksStale(recipe.market) ? rows : plainMoments(rows);
  const earned = [
    mayBeUnbounded(recipe.kind, recipe.market) && "unbounded",
    mayConflict(recipe) && "infeasible",
  ];
  const portfolio = solveOrFail(input, rows, options, earned, recipe.market.trouble === "nearTwins");
  if (!portfolio) return;
  const end = endReached(portfolio, rows, options);
  if (end) checkWithinLimits(portfolio, input, { ...options, ...end });
  else checkProved(portfolio, input, options);
}

/** These limits may conflict, but whether they do cannot depend on the risk. */
export function checkScenarios({ seed, shape }) {
  const { rows, call: kind, options } = drawProblem(seed, shape);
  const { risk, ...terms } = options;
  const twin = { ...terms, kind: kind === "min-risk" ? "min-variance" : "max-sharpe" };
  const conflicts = !attempt(() => attempt(() => solve(rows, twin), "unbounded") ?? true, "infeasible");
  const isOpen = kind === "max-ratio" || terms.bounds?.[1] === Infinity;
  const earned = [conflicts ? "infeasible" : isOpen && "unbounded"];
  const portfolio = solveOrFail(rows, rows, { kind, ...options }, earned, shape === "near twins");
  if (!portfolio) return;
  ok(!conflicts, "limits that can be met conflict under the variance");
  checkProved(portfolio, rows, { kind, ...options });
}

/** The frontier passes through each mean-variance optimum. */
export function checkFrontier(recipe) {
  const { rows, options } = cookMandate({ ...recipe, kind: "mean-variance" });
  const { kind, riskAversion, ...terms } = options;
  const isFree = recipe.market.bounds === "free";
  const optimum = attempt(
    () => solve(rows, options),
    isFree && "unbounded",
    mayConflict(recipe) && "infeasible",
  );
  const trace = (targets) =>
    attempt(() => product.efficientFrontier(rows, { ...terms, ...targets }), isFree && "unbounded");
  const [point] = (optimum && trace({ means: [optimum.mean] })) ?? [];
  if (!point) return;
  const utility = ({ weights, mean }) => mean - (riskAversion / 2) * plainVariance(rows, weights);
  const sizes = optimum.weights.map(Math.abs);
  const risks = plainRisks(rows);
  // All cash has no size of its own, so it is judged as if it held the least risky asset.
  const size =
    riskAversion * (dot(sizes, risks) || Math.min(...risks)) ** 2 +
    dot(sizes, (terms.expectedReturns ?? plainMeans(rows)).map(Math.abs)) +
    Math.abs(optimum.mean);
  // At high leverage in near twins, a tracking variance has only a few digits, and so has the mean that it allows.
  const tracking = optimum.binding.find(({ kind }) => kind === "tracking-error");
  const blur = tracking ? (tracking.shadowPrice * 4e-15 * dot(sizes, risks) ** 2) / tracking.limit : 0;
  ok(
    utility(optimum) - utility(point) <= 1e-8 * size + blur,
    `the frontier lacks ${(utility(optimum) - utility(point)) / size}`,
  );
  const others = isFree ? [] : trace(terms.maxTrackingError === undefined ? {} : { points: 3 });
  for (const portfolio of [point, ...others.slice(-4)]) checkWithinLimits(portfolio, rows, options);
}

export function checkProjection({ market, kind }) {
  const { rows, limits } = cook(market);
  const sources = [cook({ ...market, seed: market.seed + 7 }).rows];
  const portfolio = attempt(
    () => product.allocate(rows, { strategy: { kind, ...limits }, sources }),
    !isWellPosed(market) && "unbounded",
  );
  if (portfolio) checkFeasible(portfolio, limits);
}

export const LOSSES = {
  "max-sharpe": ({ sharpe }) => -sharpe,
  "mean-variance": ({ mean, volatility }, { riskAversion }) => (riskAversion / 2) * volatility ** 2 - mean,
  "min-variance": ({ volatility }) => volatility,
  "min-tracking-error": ({ trackingError }) => trackingError,
  "min-risk": ({ risk }) => risk,
};

/** The bounds of every way to hold at most `maxAssets`, each long or short by at least `minPosition`. */
export function* selections(lows, highs, maxAssets, minPosition, low = [], high = []) {
  const i = low.length;
  if (i === lows.length) return yield [low, high];
  const sides =
    minPosition > 0
      ? [
          [minPosition, Infinity],
          [-Infinity, -minPosition],
        ]
      : [[-Infinity, Infinity]];
  for (const [least, most] of [[0, 0], ...(maxAssets > 0 ? sides : [])]) {
    const [from, to] = [Math.max(least, lows[i]), Math.min(most, highs[i])];
    const left = maxAssets - Number(least !== most);
    if (from <= to) yield* selections(lows, highs, left, minPosition, [...low, from], [...high, to]);
  }
}

/** Branch and bound finds what trying every selection finds. */
export function checkFewHoldings({ maxAssets, minPosition, ...recipe }) {
  const { rows, options } = cookMandate(recipe);
  const few = { ...options, maxAssets, minPosition };
  const lossOf = (own) => {
    const portfolio = attempt(() => solve(rows, own), "infeasible");
    return { portfolio, loss: portfolio ? LOSSES[own.kind](portfolio, own) : Infinity };
  };
  const [lows, highs] = (options.bounds ?? [0, 1]).map((bound) => rows[0].map((_, i) => bound[i] ?? bound));
  let best = Infinity;
  for (const bounds of selections(lows, highs, maxAssets, minPosition))
    best = Math.min(best, lossOf({ ...options, bounds }).loss);
  const { portfolio, loss } = lossOf(few);
  if (!portfolio) return ok(best === Infinity, `no answer, where one has a loss of ${best}`);
  checkProved(portfolio, rows, few);
  if (warns(portfolio, "local-search")) return ok(best > -1e-9, `no positive ratio, where one is ${-best}`);
  ok(portfolio.optimalityGap === 0, `a gap of ${portfolio.optimalityGap}`);
  below(Math.abs(loss - best), 1e-8 * Math.abs(best) + 1e-9, "the distance from the best selection");
}
