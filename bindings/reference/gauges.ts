/** Each limit as some weights meet it: how far it is passed, and its part of the Lagrangian. */
import type { Binding } from "../portfolios/types.ts";
import { type BoundTerm, edgeOf } from "../problem/bounds.ts";
import {
  type AnyLimit,
  allLimitsOf,
  excessOf,
  isOnWeights,
  type Limit,
  levelOf,
  missWeightsOf,
  unitOf,
} from "../problem/limits.ts";
import { benchmarkWeights, type LimitTerm } from "../problem/problem.ts";
import { sum, vector } from "./algebra.ts";
import {
  deviationOf,
  type Figure,
  netGainOf,
  type Objective,
  type Setting,
  scenarioRiskOf,
  sizeOfGain,
} from "./figures.ts";
import type { Part } from "./lagrangian.ts";

/** Weights, and the prices that are to prove them. */
export interface Claim {
  weights: Float64Array;
  binding: readonly Binding[];
}

export interface Gauge {
  /** A target has none. */
  term: LimitTerm | undefined;
  /** What the objective's mean loses for each unit of excess. Infinite for a hard limit. */
  penalty: number;
  excess: number;
  /** What an excess is a share of. */
  size: number;
  /** How often it counts in its term's total miss. */
  weight: number;
  /** Whether the claim has it among the limits that bind. */
  isListed: boolean;
  /** At the price that is claimed. Any prices give a bound, so one that is not known is 0. */
  part: Part;
}

type Form = Pick<Limit, "coefficients" | "kinks" | "min" | "max">;

/** A limit on the weights alone. A positive price is that of its max. */
export function rowPart(limit: Form, weights: Float64Array): Omit<Part, "price"> {
  const { coefficients = new Float64Array(weights.length), kinks, min, max } = limit;
  const level = levelOf(limit, weights);
  return {
    slopes: coefficients.map((coefficient) => -coefficient),
    kinks: kinks && [{ at: kinks, rates: 1 }],
    // Huge prices that cancel would otherwise round the objective's slope away.
    rounding: coefficients.map((coefficient) => -Number.EPSILON * (kinks ? 1 : Math.abs(coefficient))),
    room: { below: level - min, above: max - level },
  };
}

type Named = Pick<AnyLimit, "kind" | "name"> & Partial<Pick<AnyLimit, "index" | "term" | "price">>;

/** Targets share their kinds with `minMean` and `maxVolatility`, and differ in name. */
const isEntryOf = (limit: Named, { kind, name, index = 0 }: Binding): boolean =>
  kind === limit.kind &&
  index === (limit.index ?? 0) &&
  ((kind !== "mean" && kind !== "volatility") || (name === kind) === (limit.name === kind));

/** A gauge for each limit of `allLimitsOf`, and for the objective's target. */
export function gaugesOf(setting: Setting, { weights, binding }: Claim, objective?: Objective): Gauge[] {
  const { problem, model, riskFree } = setting;
  const entryFor = (limit: Named): Binding | undefined => binding.find((entry) => isEntryOf(limit, entry));
  const weightOf = missWeightsOf(problem);
  const gauge = (limit: Named, excess: number, size: number, part: Part): Gauge => {
    const { term, price: penalty = Infinity } = limit;
    return {
      term,
      penalty,
      excess,
      size,
      weight: weightOf(limit),
      isListed: entryFor(limit) !== undefined,
      part,
    };
  };
  const onFigure = (limit: Named, { gross, tangent, slack }: Figure, room: number): Gauge =>
    gauge(limit, Math.max(0, -room), gross, {
      ...tangent,
      price: entryFor(limit)?.shadowPrice || 0,
      isMean: limit.kind === "mean",
      room: { below: Infinity, above: room + slack },
    });
  const onMean = (limit: Named, least: number): Gauge => {
    const gain = netGainOf(setting, weights);
    return onFigure(
      limit,
      { ...gain, gross: sizeOfGain(gain) + Math.abs(riskFree) },
      gain.value + riskFree - least,
    );
  };
  const onRisk = (limit: Named, risk: Figure, most: number): Gauge =>
    onFigure(limit, risk, Math.abs(most - risk.value) <= (risk.blur ?? 0) ? 0 : most - risk.value);
  const volatility = (): Figure =>
    deviationOf(model, weights, { varianceUncertainty: problem.varianceUncertainty });

  const gauges = allLimitsOf(problem).map((limit) => {
    if (isOnWeights(limit)) {
      const { side, shadowPrice } = entryFor(limit) ?? {};
      const price = (side === "min" ? -1 : 1) * (shadowPrice ?? 0) || 0;
      const excess = excessOf(limit, levelOf(limit, weights));
      return gauge(limit, excess, unitOf(limit), { ...rowPart(limit, weights), price });
    }
    const { kind, risk, min, max } = limit;
    if (risk)
      return onRisk(limit, scenarioRiskOf(setting, risk, weights, entryFor(limit)?.scenarioWeights), max);
    if (kind === "mean") return onMean(limit, min);
    if (kind === "volatility") return onRisk(limit, volatility(), max);
    return onRisk(limit, deviationOf(model, weights, { centre: benchmarkWeights(problem) }), max);
  });
  if (objective?.kind === "target-mean") gauges.push(onMean({ kind: "mean", name: "mean" }, objective.mean));
  if (objective?.kind === "target-volatility")
    gauges.push(onRisk({ kind: "volatility", name: "volatility" }, volatility(), objective.volatility));
  return gauges;
}

/** How far each weight lies outside a term's bounds. */
export const excessesOf = (term: BoundTerm, weights: Float64Array): Float64Array =>
  weights.map((weight, i) => excessOf({ min: edgeOf(term, "low", i), max: edgeOf(term, "high", i) }, weight));

/** Bounds that may be passed, as one limit of 0 on their total excess. Its price is the highest that is claimed. */
export function boundsGauge(term: BoundTerm, { weights, binding }: Claim): Gauge {
  const n = weights.length;
  const [low, high] = (["low", "high"] as const).map((side) => vector(n, (i) => edgeOf(term, side, i)));
  // Past a bound, max(0, d) is (d + |d|) / 2.
  const halves = (edges: Float64Array): Float64Array =>
    edges.map((edge) => Number(Number.isFinite(edge)) / 2);
  const [below, above] = [halves(low), halves(high)];
  const kinks = [low, high].map((edges) => ({
    at: edges.map((edge) => (Number.isFinite(edge) ? edge : 0)),
    rates: halves(edges),
  }));
  const excess = sum(excessesOf(term, weights));
  const price = binding.reduce(
    (most, one) => Math.max(most, (one.kind === term.kind && one.shadowPrice) || 0),
    0,
  );
  const part = {
    price,
    slopes: below.map((half, i) => half - above[i]),
    kinks,
    rounding: new Float64Array(n).fill(-Number.EPSILON),
    room: { below: Infinity, above: -excess },
  };
  return { term: term.term, penalty: Infinity, excess, size: 1, weight: 1, isListed: true, part };
}
