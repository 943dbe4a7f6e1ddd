/** The risks as the manual defines them, from the weights alone. */
import { expect } from "vitest";
import { allocate, maxRatio, minRisk } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { figuresOf, violationOf } from "../support/mandates.ts";
import { dot, plainVariance } from "../support/problems.ts";

export const CALLS = { "min-risk": minRisk, "max-ratio": maxRatio };

/** By Rockafellar and Uryasev's formula, at the loss on the tail's edge. */
function tailMean(losses, level, p, meanOf) {
  let left = 1 - level;
  const order = [...losses.keys()].sort((a, b) => losses[b] - losses[a]);
  const last = order.find((t) => {
    left -= p[t];
    return left < 0;
  });
  const edge = losses[last ?? order.at(-1)];
  return edge + meanOf(losses.map((loss) => Math.max(0, loss - edge))) / (1 - level);
}

/** By ternary search over ln s. */
function entropicValue(losses, worst, level, meanOf) {
  const at = (power, s = Math.exp(power)) =>
    s * Math.log(meanOf(losses.map((loss) => Math.exp(Math.min(0, loss - worst) / s))) / (1 - level));
  let [low, high] = [-45, 10];
  while (high - low > 1e-8) {
    const third = (high - low) / 3;
    if (at(low + third) < at(high - third)) high -= third;
    else low += third;
  }
  return worst + at(low);
}

export function riskOf(rows, weights, { risk = "cvar", riskFree = 0, probabilities = rows.map(() => 1) }) {
  const { kind = risk, level = 0.95 } = risk;
  const whole = probabilities.reduce((total, value) => total + value);
  const p = probabilities.map((value) => value / whole);
  const meanOf = (values) => values.reduce((total, value, t) => total + p[t] * value, 0);
  const returns = rows.map((row) =>
    row.reduce((total, value, i) => total + weights[i] * (value - riskFree), riskFree),
  );
  if (kind === "semivariance")
    return Math.sqrt(meanOf(returns.map((value) => Math.min(0, value - riskFree) ** 2)));
  const mean = meanOf(returns);
  if (kind === "mad") return meanOf(returns.map((value) => Math.abs(value - mean)));
  let [wealth, peak] = [0, 0];
  const losses = returns.map((value) => {
    wealth += value;
    peak = Math.max(peak, wealth);
    return kind === "cdar" || kind === "max-drawdown" ? peak - wealth : -value;
  });
  const worst = Math.max(...losses.filter((_, t) => p[t] > 0));
  if (kind === "worst" || kind === "max-drawdown") return worst;
  return kind === "evar" ? entropicValue(losses, worst, level, meanOf) : tailMean(losses, level, p, meanOf);
}

/** What risk parity makes highest. */
export function parityOf(rows, weights, options) {
  const budgets = options.riskBudgets ?? rows[0].map(() => 1);
  const whole = budgets.reduce((total, budget) => total + budget);
  const mean = budgets.reduce((product, budget, i) => product * weights[i] ** (budget / whole), 1);
  return mean / (options.risk ? riskOf(rows, weights, options) : Math.sqrt(plainVariance(rows, weights)));
}

/** A golden case that may be of risk parity or have probabilities is no worse than Clarabel's, and is proved. */
export function expectGoldenObjective(rows, { call, options, objective }) {
  const kind = { minRisk: "min-risk", maxRatio: "max-ratio", riskParity: "risk-parity" }[call];
  const portfolio = CALLS[kind]?.(rows, options) ?? allocate(rows, { strategy: { kind, ...options } });
  const { weights } = portfolio;
  const { probabilities = rows.map(() => 1) } = options;
  const mean =
    dot(
      probabilities,
      rows.map((row) => dot(row, weights)),
    ) / probabilities.reduce((total, value) => total + value);
  const reached =
    kind === "risk-parity"
      ? parityOf(rows, weights, options)
      : kind === "min-risk"
        ? riskOf(rows, weights, options)
        : mean / riskOf(rows, weights, options);
  expect(kind === "min-risk" ? reached / objective : objective / reached).toBeLessThan(1 + 1e-7);
  expect(portfolio.objective / reached).toBeCloseTo(1, 11);
  expect(portfolio.mean).toBeCloseTo(mean, 14);
  expect(violationOf(weights, figuresOf(rows, weights, options), options)).toBeLessThanOrEqual(1e-9);
  expect(portfolio.residual).toBeLessThan(1e-10);
  expect(verify(portfolio, rows, { kind, ...options })).toMatchObject({ isProved: true });
}

/** A golden case is no worse than the other solver's, meets every limit, reports true figures, and is proved. */
export function expectGoldenRisk(rows, { call, options, objective }) {
  const kind = call === "minRisk" ? "min-risk" : "max-ratio";
  const portfolio = CALLS[kind](rows, options);
  const figures = figuresOf(rows, portfolio.weights, options);
  const risk = riskOf(rows, portfolio.weights, options);
  const ratio = (figures.mean - (options.riskFree ?? 0)) / risk;
  expect(kind === "min-risk" ? risk / objective : objective / ratio).toBeLessThanOrEqual(1 + 1e-9);
  expect(violationOf(portfolio.weights, figures, options)).toBeLessThanOrEqual(1e-9);
  for (const [name, value] of Object.entries({ ...figures, risk, ratio }))
    expect(portfolio[name], name).toBeCloseTo(value, 12);
  expect(portfolio.weights.filter((weight) => weight > 0 && weight < 1e-9)).toHaveLength(0);
  expect(portfolio.residual).toBeLessThan(1e-10);
  expect(verify(portfolio, rows, { kind, ...options })).toMatchObject({ isProved: true });
}
