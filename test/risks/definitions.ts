/** The risks as the manual defines them, from the weights alone. */
import { expect } from "vitest";
import { maxRatio, minRisk } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { figuresOf, violationOf } from "../support/mandates.ts";

export const CALLS = { "min-risk": minRisk, "max-ratio": maxRatio };

const meanOf = (values) => values.reduce((total, value) => total + value) / values.length;

/** By Rockafellar and Uryasev's formula, at the loss on the tail's edge. */
function tailMean(losses, level) {
  const edge = losses.toSorted((a, b) => b - a)[Math.floor((1 - level) * losses.length)];
  return edge + meanOf(losses.map((loss) => Math.max(0, loss - edge))) / (1 - level);
}

export function riskOf(rows, weights, { risk = "cvar", riskFree = 0 }) {
  const { kind = risk, level = 0.95 } = risk;
  const returns = rows.map((row) =>
    row.reduce((total, value, i) => total + weights[i] * (value - riskFree), riskFree),
  );
  if (kind === "semivariance")
    return Math.sqrt(meanOf(returns.map((value) => Math.min(0, value - riskFree) ** 2)));
  const mean = meanOf(returns);
  if (kind === "mad") return meanOf(returns.map((value) => Math.abs(value - mean)));
  let [wealth, peak] = [0, 0];
  const drawdowns = returns.map((value) => {
    wealth += value;
    peak = Math.max(peak, wealth);
    return peak - wealth;
  });
  return tailMean(kind === "cdar" ? drawdowns : returns.map((value) => -value), level);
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
