/** The properties of costs, doubts, active limits and limits that give way, each a check of one seeded problem. */
import { deepStrictEqual, ok } from "node:assert/strict";
import { efficientFrontier } from "../../bindings/index.ts";
import { dot, plainMeans, plainMoments, plainRisks } from "../support/problems.ts";
import {
  attempt,
  CALLS,
  checkProved,
  looksStale,
  mayBeUnbounded,
  selections,
  solve,
} from "../support/proofs.ts";
import { deviationOf, excessOf, limitsAt, objectiveOf, senseOf } from "./definitions.ts";
import { cookMix } from "./mixes.ts";

/** The sample covariance, with a factor for each row. */
function plainFactors(rows) {
  const mean = plainMeans(rows);
  return {
    mean,
    loadings: mean.map((own, i) => rows.map((row) => (row[i] - own) / Math.sqrt(rows.length - 1))),
    factorCovariance: rows.map((_, t) => rows.map((_, u) => Number(t === u))),
    specificVariance: mean.map(() => 0),
  };
}

const INPUTS = { rows: (rows) => rows, moments: plainMoments, factors: plainFactors };

/** From no holdings, impact makes a ratio rise for as long as the positions shrink. */
const mayVanish = ({ kind, impact, current, budget }) =>
  kind === "max-sharpe" && impact && budget === 0 && !current.some(Boolean);

/** A price that never moves is left out, which a limit may not allow. */
const earnedBy = ({ mandate: { market } }, { relax, ...options }) => [
  (mayBeUnbounded(options.kind, market) || mayVanish(options) || relax?.includes("bounds")) && "unbounded",
  looksStale(market) && "infeasible",
];

/** Rounding in the objective's terms, were nothing to cancel. */
function blurOf(rows, { weights, objective }, { riskAversion = 0 }) {
  const gross = dot(
    weights.map((weight) => Math.abs(weight) + 1),
    plainRisks(rows),
  );
  return 1e-6 * (Math.abs(objective) + gross + riskAversion * gross ** 2) + 1e-12;
}

function checkReport(rows, portfolio, options) {
  const { weights, objective, missed = [], warnings } = portfolio;
  const isRatio = ["max-sharpe", "max-ratio", "max-diversification"].includes(options.kind);
  const own = objectiveOf(rows, weights, options);
  if (!isRatio || Math.abs(own) < 1e3)
    ok(
      Math.abs(objective - own) <= blurOf(rows, portfolio, options),
      `the objective is ${own}, not ${objective}`,
    );
  const size = ({ loadings }) => (loadings ? Math.max(...loadings.map(Math.abs)) : 1);
  const leverage =
    dot(
      weights.map(Math.abs),
      weights.map(() => 1),
    ) + 1;
  const passed = limitsAt(rows, weights, options).filter(
    (limit) => excessOf(limit) > 1e-6 * size(limit) * leverage,
  );
  ok(passed.length <= missed.length, `${passed.length} limits gave way, but ${missed.length} are listed`);
  const isRelaxed = passed.some(({ price }) => price === undefined);
  ok(!isRelaxed || warnings.some(({ code }) => code === "relaxed"), "no warning of what was relaxed");
}

export function checkMix(recipe) {
  const { rows, options, input: form } = cookMix(recipe);
  // `allocate` leaves out prices that look stale, which `verify` does not know. Moments hide them.
  const looksStaleToAllocate =
    !(options.kind in CALLS) && form === "rows" && looksStale(recipe.mandate.market);
  if (looksStaleToAllocate && options.maxRisk) return;
  const input = INPUTS[looksStaleToAllocate ? "moments" : form](rows);
  const portfolio = attempt(() => solve(input, options), ...earnedBy(recipe, options));
  if (
    !portfolio ||
    portfolio.warnings.some(({ code }) => code.endsWith("-frontier") && looksStale(recipe.mandate.market))
  )
    return;
  checkProved(portfolio, input, options);
  checkReport(rows, portfolio, options);
  if (recipe.relaxes !== "idly") return;
  const firm = attempt(() => solve(input, { ...options, relax: undefined }), ...earnedBy(recipe, options));
  if (firm) deepStrictEqual(portfolio.weights, firm.weights, "relax changed an answer that could be met");
}

/** No point of the frontier has more utility than the mean-variance optimum, and the one at its volatility has as much. */
export function checkMixedFrontier({ mandate, ...recipe }) {
  const own = { ...recipe, mandate: { ...mandate, kind: "mean-variance" }, seeksMean: false };
  const {
    rows,
    options,
    input: form,
  } = cookMix({ ...own, added: own.added.filter((term) => term !== "active") });
  const { kind, riskAversion, ...terms } = options;
  const pricesRisk = terms.soft?.maxVolatility ?? terms.soft?.maxTrackingError ?? terms.maxRisk?.[0].price;
  if (pricesRisk !== undefined || mandate.market.bounds === "free") return;
  const input = INPUTS[form](rows);
  const optimum = attempt(() => solve(input, options), ...earnedBy(own, options));
  if (!optimum || optimum.warnings.some(({ code }) => code === "relaxed")) return;
  const mean = objectiveOf(rows, optimum.weights, { ...options, kind: "max-mean" });
  const points = [{ means: [mean] }, { points: 3 }].flatMap((targets) =>
    efficientFrontier(input, { ...terms, ...targets }),
  );
  const lacks = points.map(({ weights }) => optimum.objective - objectiveOf(rows, weights, options));
  const blur = blurOf(rows, optimum, options) / 10;
  ok(lacks[0] <= blur, `the frontier lacks ${lacks[0]}`);
  ok(Math.min(...lacks) >= -blur, `the frontier beats the optimum by ${-Math.min(...lacks)}`);
  const deviations = points.slice(1).map(({ weights }) => deviationOf(rows, weights, terms));
  ok(deviations[0] <= Math.min(...deviations) + blur, "the frontier does not start at its least risk");
}

/** Branch and bound finds what trying every selection finds. */
export function checkMixedHoldings({ maxAssets, minPosition, ...recipe }) {
  const { rows, options } = cookMix({ ...recipe, relaxes: "no" });
  const few = { ...options, maxAssets, minPosition };
  const meritOf = (portfolio) => (portfolio ? senseOf(options.kind) * portfolio.objective : -Infinity);
  const [lows, highs] = (options.bounds ?? [0, 1]).map((bound) => rows[0].map((_, i) => bound[i] ?? bound));
  let best = -Infinity;
  for (const bounds of selections(lows, highs, maxAssets, minPosition))
    best = Math.max(best, meritOf(attempt(() => solve(rows, { ...options, bounds }), "infeasible")));
  const portfolio = attempt(() => solve(rows, few), "infeasible");
  if (!portfolio) return ok(best === -Infinity, `no answer, where one reaches ${best}`);
  checkProved(portfolio, rows, few);
  if (portfolio.warnings.some(({ code }) => code === "local-search"))
    return ok(best < 1e-9, `no positive ratio, where one is ${best}`);
  ok(
    Math.abs(meritOf(portfolio) - best) <= 1e-7 * Math.abs(best) + 1e-9,
    `${meritOf(portfolio)} is not the best, ${best}`,
  );
}
