/** Costs, doubts and limits that give way as the manual defines them, from the weights alone. */
import { expect } from "vitest";
import {
  maxMean,
  maxRatio,
  maxSharpe,
  meanVariance,
  minRisk,
  minTrackingError,
  minVariance,
} from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { riskOf } from "../risks/definitions.ts";
import { dot, plainMeans, plainRisks, plainVariance } from "../support/problems.ts";

export const CALLS = { maxMean, maxRatio, maxSharpe, meanVariance, minRisk, minTrackingError, minVariance };

export const kindOf = (call) => call.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export const sum = (values) => Array.from(values).reduce((total, value) => total + value, 0);
const at = (values, i) => values?.[i] ?? (typeof values === "number" ? values : 0);
const less = (weights, origin) => Array.from(weights, (weight, i) => weight - at(origin, i));
const positive = (value) => Math.max(0, value);
export const excessOf = ({ level, min = -Infinity, max = Infinity }) =>
  positive(Math.max(min - level, level - max));

export function costOf(weights, { current, tradingCost, buyCost, sellCost, impact }) {
  const costs = less(weights, current).map((trade, i) => {
    const rate = at(tradingCost, i) + at(trade > 0 ? buyCost : sellCost, i);
    return rate * Math.abs(trade) + at(impact, i) * Math.abs(trade) ** 1.5;
  });
  return sum(costs);
}

export function netMeanOf(rows, weights, options) {
  const {
    expectedReturns = plainMeans(rows),
    riskFree = 0,
    horizon = 1,
    borrowCost,
    marginRate = 0,
  } = options;
  const cash = 1 - sum(weights);
  const carry =
    sum(weights.map((weight, i) => at(borrowCost, i) * positive(-weight))) + marginRate * positive(-cash);
  return dot(weights, expectedReturns) + cash * riskFree - costOf(weights, options) / horizon - carry;
}

export function deviationOf(rows, x, { varianceUncertainty = 0, ridge = 0 } = {}) {
  const spread = varianceUncertainty && dot(x.map(Math.abs), plainRisks(rows));
  return Math.sqrt(plainVariance(rows, x) + varianceUncertainty * spread ** 2 + ridge * dot(x, x));
}

/** Each limit as `{ term, level, min, max, price }`. */
export function limitsAt(rows, weights, options) {
  const { bounds = [0, 1], budget = 1, current, benchmark, soft = {}, varianceUncertainty } = options;
  const [active, trades] = [less(weights, benchmark), less(weights, current)];
  const each = (term, sides, levels) =>
    sides ? levels.map((level, i) => ({ term, level, min: at(sides[0], i), max: at(sides[1], i) })) : [];
  const linear = (term, levelOf) =>
    (options[term] ?? []).map((own) => ({
      ...own,
      term,
      level: levelOf(own, own.active ? active : weights),
    }));
  const levels = {
    maxLeverage: () => sum(weights.map(Math.abs)),
    maxTurnover: () => sum(trades.map(Math.abs)),
    maxVolatility: () => deviationOf(rows, weights, { varianceUncertainty }),
    maxTrackingError: () => deviationOf(rows, active),
  };
  return [
    ...each("bounds", bounds, Array.from(weights)),
    ...each("activeBounds", options.activeBounds, active),
    ...each("tradeBounds", options.tradeBounds, trades),
    { term: "budget", level: sum(weights), min: at(budget, 0), max: at(budget, 1) },
    ...linear("groups", ({ assets }, x) => sum(assets.map((i) => x[i]))),
    ...linear("exposures", ({ loadings }, x) => dot(loadings, x)),
    { term: "minMean", level: netMeanOf(rows, weights, options), min: options.minMean },
    ...Object.keys(levels)
      .filter((term) => options[term] !== undefined)
      .map((term) => ({ term, level: levels[term](), max: options[term], price: soft[term] })),
    ...(options.maxRisk ?? []).map((own) => ({
      ...own,
      term: "maxRisk",
      level: riskOf(rows, weights, { risk: own.risk, riskFree: options.riskFree }),
    })),
  ];
}

export function objectiveOf(rows, weights, options) {
  const { kind, riskFree = 0, riskAversion, meanUncertainty, benchmark } = options;
  const penalties = limitsAt(rows, weights, options).map((limit) => (limit.price ?? 0) * excessOf(limit));
  const doubts = weights.map((weight, i) => at(meanUncertainty, i) * Math.abs(weight));
  const mean = netMeanOf(rows, weights, options) - sum(penalties) - sum(doubts);
  const isActive = options.active || kind === "min-tracking-error";
  const deviation = deviationOf(rows, isActive ? less(weights, benchmark) : weights, options);
  if (kind === "max-mean" || kind === "target-volatility") return mean;
  if (kind === "mean-variance") return mean - (riskAversion / 2) * deviation ** 2;
  if (kind === "max-diversification") return dot(weights, plainRisks(rows)) / deviation;
  const risk = kind === "min-risk" || kind === "max-ratio" ? riskOf(rows, weights, options) : deviation;
  return kind.startsWith("max-") ? (mean - riskFree) / risk : risk;
}

/** 1 if more of the objective is better, and else -1. */
export const senseOf = (kind) => (kind.startsWith("min-") || kind === "target-mean" ? -1 : 1);

/** A golden case is no worse than Clarabel's, meets its hard limits, reports true figures, and is proved. */
export function expectGolden(rows, { call, options, objective }) {
  const portfolio = CALLS[call](rows, options);
  const { weights } = portfolio;
  const own = { ...options, kind: kindOf(call) };
  const reached = objectiveOf(rows, weights, own);
  expect(senseOf(own.kind) * (objective - reached)).toBeLessThanOrEqual(2e-6 * Math.abs(objective));
  const passed = limitsAt(rows, weights, options).filter((limit) => excessOf(limit) > 1e-9);
  expect(passed.filter(({ price, term }) => price === undefined && !options.relax?.includes(term))).toEqual(
    [],
  );
  const levels = (limits) => limits.map(({ level }) => level).sort((a, b) => a - b);
  expect(levels(portfolio.missed ?? [])).toEqual(levels(passed).map((level) => expect.closeTo(level, 11)));
  expect(portfolio.objective).toBeCloseTo(reached, 11);
  expect(portfolio.mean).toBeCloseTo(netMeanOf(rows, weights, options), 12);
  expect(portfolio.volatility).toBeCloseTo(deviationOf(rows, weights), 12);
  if (options.current) expect(portfolio.cost).toBeCloseTo(costOf(weights, options), 12);
  expect(portfolio.residual).toBeLessThan(1e-10);
  expect(verify(portfolio, rows, own)).toMatchObject({ isProved: true });
  return { portfolio, passed };
}
