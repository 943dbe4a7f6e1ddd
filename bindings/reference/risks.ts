/**
 * Each risk of scenarios by its definition, and by its dual: it is the most of -Σ qₜ·rₜ over a set of weights q.
 * Any weights of that set so give a linear bound from below, for every portfolio.
 */
import type { CheckedRisk, RiskName } from "../problem/risk.ts";
import { dot, largest, sum } from "./algebra.ts";
import { ROUNDING } from "./lagrangian.ts";

const positive = (value: number): number => Math.max(0, value);

function meanOfWorst(losses: Float64Array, level: number): number {
  const size = (1 - level) * losses.length;
  const sorted = losses.slice().sort().reverse();
  return sum(sorted.map((loss, rank) => loss * Math.min(1, positive(size - rank)))) / size;
}

interface Definition {
  /** Whether it is a risk of the returns less the risk-free rate. */
  isOfExcess?: boolean;
  /** Whether its weights are the losses over the risk, which magnifies their rounding. */
  isCurved?: boolean;
  /** No returns have less of it. */
  least: number;
  value(returns: Float64Array, level: number): number;
  /** How far weights lie outside the set, in all. `cap` is the most that one row of a tail may have. */
  violation(weights: Float64Array, cap: number): number;
}

const DEFINITIONS: Record<RiskName, Definition> = {
  cvar: {
    least: -Infinity,
    value: (returns, level) =>
      meanOfWorst(
        returns.map((value) => -value),
        level,
      ),
    violation: (weights, cap) =>
      Math.abs(sum(weights) - 1) + sum(weights.map((weight) => positive(-weight) + positive(weight - cap))),
  },
  cdar: {
    least: 0,
    value(returns, level) {
      let drawdown = 0;
      const drawdowns = returns.map((value) => {
        drawdown = positive(drawdown - value);
        return drawdown;
      });
      return meanOfWorst(drawdowns, level);
    },
    // The weights are a stack of intervals, and the loss over one is at most the drawdown where it ends.
    violation(weights, cap) {
      const endings = weights.map((weight, t) => positive(weight - (weights[t + 1] ?? 0)));
      const outside = weights.map((weight, t) => positive(-weight) + positive(endings[t] - cap));
      return positive(sum(endings) - 1) + sum(outside);
    },
  },
  mad: {
    least: 0,
    value(returns) {
      const mean = sum(returns) / returns.length;
      return sum(returns.map((value) => Math.abs(value - mean))) / returns.length;
    },
    violation(weights) {
      const least = weights.reduce((low, weight) => Math.min(low, weight));
      return (
        Math.abs(sum(weights)) + sum(weights.map((weight) => positive(weight - least - 2 / weights.length)))
      );
    },
  },
  semivariance: {
    isOfExcess: true,
    isCurved: true,
    least: 0,
    value: (returns) => Math.sqrt(sum(returns.map((value) => positive(-value) ** 2)) / returns.length),
    violation: (weights) =>
      positive(Math.sqrt(dot(weights, weights) * weights.length) - 1) +
      sum(weights.map((weight) => positive(-weight))),
  },
};

/** A risk, and the slopes of a linear function that is under it everywhere, by `slack` at these weights. */
export interface Support {
  value: number;
  gradient: Float64Array;
  /** How much of each slope may be rounding, less what weights outside the set may hide. */
  rounding: Float64Array;
  slack: number;
  /** No portfolio has less risk than this. */
  least: number;
}

/** @param values - Rows of `columns` returns. Further weights, as of a benchmark series, have none. */
export function supportOf(
  { kind, level }: CheckedRisk,
  values: Float64Array,
  columns: number,
  weights: Float64Array,
  riskFree: number,
  scenarioWeights: Float64Array | undefined,
): Support {
  const { isOfExcess, isCurved, least, value: riskOf, violation } = DEFINITIONS[kind];
  const returns = new Float64Array(values.length / columns).fill(isOfExcess ? 0 : riskFree);
  const gradient = new Float64Array(weights.length);
  const sizes = new Float64Array(weights.length);
  for (let t = 0; t < returns.length; t++) {
    for (let i = 0; i < columns; i++) {
      const excess = values[t * columns + i] - riskFree;
      returns[t] += weights[i] * excess;
      gradient[i] -= (scenarioWeights?.[t] ?? 0) * excess;
      sizes[i] = Math.max(sizes[i], Math.abs(excess));
    }
  }
  const value = riskOf(returns, level);
  const outside = scenarioWeights ? violation(scenarioWeights, 1 / ((1 - level) * returns.length)) : Infinity;
  // Weights that miss the set by more than rounding prove nothing.
  if (!scenarioWeights || !(outside <= 1e-9))
    return { value, gradient, rounding: sizes.fill(0), least, slack: Infinity };
  const magnified = isCurved && value > 0 ? dot(weights.map(Math.abs), sizes) / value : 1;
  return {
    value,
    gradient,
    rounding: sizes.map((size) => (ROUNDING * magnified - outside) * size),
    least,
    slack: positive(value + dot(scenarioWeights, returns)) + outside * largest(returns),
  };
}
