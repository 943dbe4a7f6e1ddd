/**
 * An asset without a price does not trade: its drifted weight stands, and the rest of the portfolio is chosen around
 * it. A trade at its last price would earn, or escape, the jump with which it reopens.
 */
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { levelOf } from "../problem/limits.ts";
import {
  benchmarkWeights,
  type Column,
  entryOf,
  type Problem,
  type Row,
  type Sides,
} from "../problem/problem.ts";
import { allPriced, type Market } from "./market.ts";
import type { Decide, Decision } from "./protocol.ts";

/** The weights that cannot change, by position among the weights of a decision. */
export type Frozen = ReadonlyMap<number, number>;

export const NONE_FROZEN: Frozen = new Map();

/** @param holdings - Without them nothing is held, so nothing of these assets can be bought. */
export const frozenAt = (unpriced: readonly number[], holdings: Float64Array | undefined): Frozen =>
  unpriced.length === 0 ? NONE_FROZEN : new Map(unpriced.map((column) => [column, holdings?.[column] ?? 0]));

const heldAt = (
  { holdings }: Decision,
  { table: { assets } }: Market,
  current?: ByAsset,
): Float64Array | undefined =>
  holdings ?? (current && resolveByAsset("current", current, { count: assets.length, assets }));

/** What stays as a strategy chose it: Σw, or for a network Σ|w|. */
export type Total = "net" | "gross";

/**
 * For a strategy that knows no limits: puts the frozen weights in place, and scales the others to keep the total.
 * Only long positions make up a net one, as scaling a long-short book could lever it without end. Where no weight can
 * make it up, cash does.
 */
export function scaleAround(weights: Float64Array, frozen: Frozen, total: Total = "net"): Float64Array {
  if (frozen.size === 0) return weights;
  const isGross = total === "gross";
  let spare = 0;
  for (const [i, held] of frozen) {
    spare += isGross ? Math.abs(weights[i]) - Math.abs(held) : weights[i] - held;
    weights[i] = 0;
  }
  let size = 0;
  for (let i = 0; i < weights.length; i++) if (isGross || weights[i] > 0) size += Math.abs(weights[i]);
  const scale = size > 0 ? Math.max(0, (size + spare) / size) : 1;
  for (let i = 0; i < weights.length; i++) if (isGross || weights[i] > 0) weights[i] *= scale;
  for (const [i, held] of frozen) weights[i] = held;
  return weights;
}

/** The market as it would be if every live asset always had a price. */
export const asIfPriced = (market: Market): Market => ({ ...market, unpriced: allPriced });

/**
 * Applies `scaleAround` to a copy of each decision.
 * @param options.current - The weights held now, for a single decision on today's portfolio.
 */
export const decideAround = (
  market: Market,
  decide: Decide,
  { total, current }: { total?: Total; current?: ByAsset } = {},
): Decide => {
  let room: Float64Array | undefined;
  return (decision) => {
    const choice = decide(decision);
    const unpriced = market.unpriced(decision.window);
    if (unpriced.length === 0) return choice;
    const frozen = frozenAt(unpriced, heldAt(decision, market, current));
    room ??= new Float64Array(choice.weights.length);
    room.set(choice.weights);
    return { weights: scaleAround(room, frozen, total) };
  };
};

/** The problem in which some weights are given, whatever its bounds say of them. */
export function withFixedWeights(problem: Problem, fixed: Frozen): Problem {
  const { count, activeBounds, tradeBounds } = problem;
  const replaced = (side: Column, entry: (weight: number) => number): Float64Array => {
    const values = typeof side === "number" ? new Float64Array(count).fill(side) : side.slice();
    for (const [i, weight] of fixed) values[i] = entry(weight);
    return values;
  };
  const lifted = ({ low, high }: Sides): Sides => ({
    low: replaced(low, () => -Infinity),
    high: replaced(high, () => Infinity),
  });
  return {
    ...problem,
    low: replaced(problem.low, (weight) => weight),
    high: replaced(problem.high, (weight) => weight),
    activeBounds: activeBounds && lifted(activeBounds),
    tradeBounds: tradeBounds && lifted(tradeBounds),
  };
}

/** Moves a hard limit that the bounds keep out of reach to the nearest level that they allow. */
function withinReach(row: Row, problem: Problem): Row {
  if (row.price < Infinity) return row;
  const { coefficients } = row;
  const benchmark = benchmarkWeights(problem);
  let least = row.isActive && benchmark ? -levelOf(row, benchmark) : 0;
  let most = least;
  for (let i = 0; i < coefficients.length; i++) {
    if (coefficients[i] === 0) continue;
    least += coefficients[i] * entryOf(coefficients[i] > 0 ? problem.low : problem.high, i);
    most += coefficients[i] * entryOf(coefficients[i] > 0 ? problem.high : problem.low, i);
  }
  return row.min <= most && row.max >= least
    ? row
    : { ...row, min: Math.min(row.min, most), max: Math.max(row.max, least) };
}

/** For a strategy that knows limits: the problem in which the frozen weights are their assets' bounds. */
export function problemAround(problem: Problem, frozen: Frozen): Problem {
  const around = withFixedWeights(problem, frozen);
  around.rows = problem.rows.map((row) => withinReach(row, around));
  return around;
}
