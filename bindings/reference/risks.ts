/**
 * Each risk of scenarios by its definition, and by its dual: it is the most of -Σ qₜ·rₜ over a set of weights q.
 * Any weights of that set so give a linear bound from below, for every portfolio.
 */
import type { CheckedRisk, RiskName } from "../problem/risk.ts";
import { dot, largest, sum } from "./algebra.ts";
import { ROUNDING } from "./lagrangian.ts";

const positive = (value: number): number => Math.max(0, value);

/** The rows' probabilities p, and the share of them that a tail holds. */
interface Tail {
  p: Float64Array;
  share: number;
}

function meanOfWorst(losses: Float64Array, { p, share }: Tail): number {
  let [left, total] = [share, 0];
  for (const t of [...losses.keys()].sort((a, b) => losses[b] - losses[a])) {
    const counted = Math.min(p[t], left);
    total += (counted / share) * losses[t];
    left -= counted;
  }
  return total;
}

const lossesOf = (returns: Float64Array): Float64Array => returns.map((value) => -value);

/** A tail that is thinner than any row. */
const ofWorstRow = (definition: Definition): Definition => ({
  ...definition,
  value: (returns, { p }) => definition.value(returns, { p, share: 1e-300 }),
  violation: (weights, { p }) => definition.violation(weights, { p, share: 1e-300 }),
});

/** The function of s is convex, so golden sections of ln s close in on its least value. */
function entropicValue(returns: Float64Array, { p, share }: Tail): number {
  const worst = meanOfWorst(lossesOf(returns), { p, share: 1e-300 });
  const range = largest(returns);
  const at = (s: number): number =>
    s *
    Math.log(
      dot(
        p,
        returns.map((value) => Math.exp(Math.min(0, -value - worst) / s)),
      ) / share,
    );
  let [low, high] = [-40, 20];
  let least = 0;
  for (let step = 0; step < 60 && range > 0; step++) {
    const inner = [0.382, 0.618].map((part) => low + part * (high - low));
    const [left, right] = inner.map((power) => at(range * Math.exp(power)));
    least = Math.min(least, left, right);
    if (left < right) high = inner[1];
    else low = inner[0];
  }
  return worst + least;
}

const outsideSimplex = (weights: Float64Array): number =>
  Math.abs(sum(weights) - 1) + sum(weights.map((weight) => positive(-weight)));

interface Definition {
  /** Whether it is a risk of the returns less the risk-free rate. */
  isOfExcess?: boolean;
  /** Whether its weights are the losses over the risk, which magnifies their rounding. */
  isCurved?: boolean;
  /** No returns have less of it. */
  least: number;
  value(returns: Float64Array, tail: Tail): number;
  /** How far weights lie outside the set, in all. */
  violation(weights: Float64Array, tail: Tail): number;
}

const cvar: Definition = {
  least: -Infinity,
  value: (returns, tail) => meanOfWorst(lossesOf(returns), tail),
  violation: (weights, { p, share }) =>
    outsideSimplex(weights) + sum(weights.map((weight, t) => positive(weight - p[t] / share))),
};

const cdar: Definition = {
  least: 0,
  value(returns, tail) {
    let drawdown = 0;
    const drawdowns = returns.map((value) => {
      drawdown = positive(drawdown - value);
      return drawdown;
    });
    return meanOfWorst(drawdowns, tail);
  },
  // The weights are a stack of intervals, and the loss over one is at most the drawdown where it ends.
  violation(weights, { p, share }) {
    const endings = weights.map((weight, t) => positive(weight - (weights[t + 1] ?? 0)));
    const outside = weights.map((weight, t) => positive(-weight) + positive(endings[t] - p[t] / share));
    return positive(sum(endings) - 1) + sum(outside);
  },
};

const DEFINITIONS: Record<RiskName, Definition> = {
  cvar,
  cdar,
  worst: ofWorstRow(cvar),
  "max-drawdown": ofWorstRow(cdar),
  evar: {
    least: -Infinity,
    value: entropicValue,
    // Mixing in this much of p would bring the relative entropy within its limit.
    violation(weights, { p, share }) {
      const entropy = sum(weights.map((weight, t) => (weight > 0 ? weight * Math.log(weight / p[t]) : 0)));
      return outsideSimplex(weights) + 2 * positive(entropy / -Math.log(share) - 1);
    },
  },
  mad: {
    least: 0,
    value(returns, { p }) {
      const mean = dot(p, returns);
      return dot(
        p,
        returns.map((value) => Math.abs(value - mean)),
      );
    },
    // The weights are p times numbers that lie within 2 of each other.
    violation(weights, { p }) {
      const least = weights.reduce((low, weight, t) => (p[t] > 0 ? Math.min(low, weight / p[t]) : low), 0);
      return (
        Math.abs(sum(weights)) +
        sum(
          weights.map((weight, t) => positive(weight - (least + 2) * p[t]) + positive(least * p[t] - weight)),
        )
      );
    },
  },
  semivariance: {
    isOfExcess: true,
    isCurved: true,
    least: 0,
    value: (returns, { p }) =>
      Math.sqrt(
        dot(
          p,
          returns.map((value) => positive(-value) ** 2),
        ),
      ),
    violation: (weights, { p }) =>
      positive(Math.sqrt(sum(weights.map((weight, t) => weight && weight ** 2 / p[t]))) - 1) +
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

/** @param values - A row of returns for each probability in `p`. Further weights, as of a benchmark series, have none. */
export function supportOf(
  { kind, level }: CheckedRisk,
  values: Float64Array,
  p: Float64Array,
  weights: Float64Array,
  riskFree: number,
  scenarioWeights: Float64Array | undefined,
): Support {
  const { isOfExcess, isCurved, least, value: riskOf, violation } = DEFINITIONS[kind];
  const [columns, tail] = [values.length / p.length, { p, share: 1 - level }];
  const returns = new Float64Array(p.length).fill(isOfExcess ? 0 : riskFree);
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
  const value = riskOf(returns, tail);
  const outside = scenarioWeights ? violation(scenarioWeights, tail) : Infinity;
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
