/** Every risk in every role, on rows with or without probabilities, under any mix of terms. */
import { ok } from "node:assert/strict";
import fc from "fast-check";
import { Random } from "../../bindings/data/random.ts";
import { dot, plainMeans, plainRisks } from "../support/problems.ts";
import { attempt, checkProved, looksStale, solve } from "../support/proofs.ts";
import { cookMandate, mandateRecipes } from "../support/terms.ts";
import { riskOf } from "./definitions.ts";

const KINDS = ["evar", "evar", "evar", "worst", "max-drawdown", "cvar", "cdar", "mad", "semivariance"];

export const roleRecipes = fc.record({
  base: mandateRecipes,
  role: fc.constantFrom("objective", "limit", "parity", "parity of variance"),
  kind: fc.constantFrom(...KINDS),
  isWeighed: fc.boolean(),
});

/** Equal weights meet the mandate, unless probabilities move a limit on the volatility or the tracking error. */
export function cookRole({ base: mandate, role, kind, isWeighed }) {
  const isParity = role.startsWith("parity");
  const seeksRatio = role === "objective" && !mandate.kind.startsWith("min-");
  const { rows, options } = cookMandate({
    ...mandate,
    kind: role === "limit" ? mandate.kind : seeksRatio ? "max-ratio" : "min-risk",
    budget: isParity && mandate.budget === "neutral" ? "full" : mandate.budget,
  });
  const random = new Random(mandate.market.seed ^ 0x401e);
  const pick = (choices) => choices[random.below(choices.length)];
  const risk = ["evar", "cvar", "cdar"].includes(kind)
    ? { kind, level: pick([0.5, 0.8, 0.95, 0.999]) }
    : kind;
  const ordered = [kind, role === "limit" && options.risk?.kind];
  if (isWeighed && !ordered.includes("cdar") && !ordered.includes("max-drawdown")) {
    options.probabilities = rows.map((_, t) => (t < 2 ? 1 : pick([0, 1e-6, 1, 5 * random.uniform()])));
    if (options.minMean ?? options.mean) options.expectedReturns ??= plainMeans(rows);
  }
  if (role !== "limit") options.risk = role === "parity of variance" ? undefined : risk;
  if (role === "limit" || random.below(4) === 0) {
    const known = rows[0].map(() => (options.budget === 0 ? 0 : 1 / rows[0].length));
    const room = (Math.max(...plainRisks(rows)) || 0.01) * pick([1e-3, 0.02, 0.2]);
    options.maxRisk = [{ risk, max: riskOf(rows, known, { ...options, risk }) + room }];
  }
  if (isParity) options.kind = "risk-parity";
  if (isParity && pick([true, false])) options.riskBudgets = rows[0].map(() => pick([1e-3, 1, 1, 4]));
  return { rows, options };
}

export function checkRole(recipe) {
  const { rows, options } = cookRole(recipe);
  const { kind, probabilities, maxTrackingError, risk } = options;
  const { market } = recipe.base;
  // `allocate` leaves out stale prices, and a target may lie off the frontier that probabilities make.
  if ((kind === "risk-parity" || kind.startsWith("target-")) && looksStale(market)) return;
  if (probabilities && kind === "target-volatility") return;
  const isRatio = ["max-sharpe", "max-ratio", "risk-parity"].includes(kind);
  const portfolio = attempt(
    () => solve(rows, options),
    (isRatio || market.bounds === "free") && "unbounded",
    (looksStale(market) || (probabilities && maxTrackingError !== undefined)) && "infeasible",
  );
  if (!portfolio) return;
  checkProved(portfolio, rows, options);
  if (kind === "risk-parity") ok(portfolio.residual < 1e-10, `the residual is ${portfolio.residual}`);
  if (!risk) return;
  const own = riskOf(rows, portfolio.weights, options);
  const gross = dot(portfolio.weights.map(Math.abs), plainRisks(rows));
  ok(Math.abs(portfolio.risk - own) <= 1e-8 * gross + 1e-12, `the risk is ${own}, not ${portfolio.risk}`);
}
