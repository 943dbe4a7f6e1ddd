/** The objectives and limits of a mandate as its definition states them, judged from the weights alone. */
import { expect } from "vitest";
import { maxSharpe, meanVariance, minTrackingError, minVariance } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";

export const OPTIMIZERS = { maxSharpe, minVariance, meanVariance, minTrackingError };
export const KINDS = {
  maxSharpe: "max-sharpe",
  minVariance: "min-variance",
  meanVariance: "mean-variance",
  minTrackingError: "min-tracking-error",
};

const sum = (values) => Array.from(values).reduce((total, value) => total + value, 0);
const entry = (values, i) => (typeof values === "number" ? values : values[i]);

function deviation(series) {
  const mean = sum(series) / series.length;
  return Math.sqrt(sum(series.map((value) => (value - mean) ** 2)) / (series.length - 1));
}

export function figuresOf(rows, weights, options) {
  const { riskFree = 0, current, tradingCost = 0, horizon = 1, expectedReturns, benchmark } = options;
  const seriesOf = (own) => rows.map((row) => row.reduce((total, value, i) => total + value * own[i], 0));
  const series = seriesOf(weights);
  const traded = weights.map((weight, i) => (current ? Math.abs(weight - current[i]) : 0));
  const cost = sum(traded.map((size, i) => size * entry(tradingCost, i)));
  const gross = expectedReturns
    ? sum(weights.map((weight, i) => weight * expectedReturns[i]))
    : sum(series) / rows.length;
  const followed = benchmark && (benchmark.returns ?? seriesOf(benchmark));
  return {
    mean: gross + (1 - sum(weights)) * riskFree - cost / horizon,
    volatility: deviation(series),
    ...(current && { turnover: sum(traded), cost }),
    ...(followed && { trackingError: deviation(series.map((value, t) => value - followed[t])) }),
  };
}

/** Higher is better. */
export function meritOf(call, { mean, volatility, trackingError }, { riskFree = 0, riskAversion }) {
  if (call === "maxSharpe") return (mean - riskFree) / volatility;
  if (call === "meanVariance") return mean - (riskAversion / 2) * volatility ** 2;
  return call === "minVariance" ? -volatility : -trackingError;
}

export function violationOf(weights, figures, options) {
  const { bounds = [0, 1], budget = 1, groups = [], exposures = [] } = options;
  const outside = (level, { min = -Infinity, max = Infinity }) => Math.max(min - level, level - max);
  const held = weights.filter((weight) => weight !== 0).map(Math.abs);
  return Math.max(
    ...weights.map((weight, i) => outside(weight, { min: entry(bounds[0], i), max: entry(bounds[1], i) })),
    outside(sum(weights), { min: entry(budget, 0), max: entry(budget, 1) }),
    ...groups.map((group) => outside(sum(group.assets.map((i) => weights[i])), group)),
    ...exposures.map((own) => outside(sum(weights.map((weight, i) => weight * own.loadings[i])), own)),
    outside(sum(held), { max: options.maxLeverage }),
    outside(figures.turnover ?? 0, { max: options.maxTurnover }),
    outside(figures.trackingError ?? 0, { max: options.maxTrackingError }),
    outside(figures.mean, { min: options.minMean }),
    outside(held.length, { max: options.maxAssets }),
    outside(Math.min(1, ...held), { min: options.minPosition }),
  );
}

/** A golden case is no worse than the other solver's, meets every limit, reports true figures, and is proved. */
export function expectGolden(rows, { call, options, objective }) {
  const portfolio = OPTIMIZERS[call](rows, options);
  const figures = figuresOf(rows, portfolio.weights, options);
  const best = call.startsWith("min") ? -objective : objective;
  expect(meritOf(call, figures, options)).toBeGreaterThanOrEqual(best - 1e-6 * Math.abs(best));
  expect(violationOf(portfolio.weights, figures, options)).toBeLessThanOrEqual(1e-9);
  for (const [name, value] of Object.entries(figures)) expect(portfolio[name], name).toBeCloseTo(value, 12);
  expect(portfolio.residual).toBeLessThan(1e-10);
  expect(verify(portfolio, rows, { kind: KINDS[call], ...options })).toMatchObject({ isProved: true });
}
