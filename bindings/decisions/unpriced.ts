/**
 * An asset without a price does not trade: its drifted weight stands, and the rest of the portfolio is chosen around
 * it. A trade at its last price would earn, or escape, the jump with which it reopens.
 */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { infeasible, ROUNDING } from "../problem/definition.ts";
import { type Limit, levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import { entryOf, type Problem, type Row, totalOf } from "../problem/problem.ts";
import type { Terms } from "../problem/terms.ts";
import { allPriced, type Market } from "./market.ts";
import type { Choice, Decide, Decision, Run } from "./protocol.ts";

/** The weights that cannot change, by position among the weights of a decision. */
export type Frozen = ReadonlyMap<number, number>;

const NONE_FROZEN: Frozen = new Map();

/** @param holdings - Without them nothing is held, so nothing of these assets can be bought. */
export const frozenAt = (unpriced: readonly number[], holdings: Float64Array | undefined): Frozen =>
  unpriced.length === 0 ? NONE_FROZEN : new Map(unpriced.map((column) => [column, holdings?.[column] ?? 0]));

const heldAt = (
  { holdings }: Decision,
  { table: { assets } }: Market,
  current?: ByAsset,
): Float64Array | undefined =>
  holdings ?? (current && resolveByAsset("current", current, { count: assets.length, assets }));

export const isSameFrozen = (first: Frozen, second: Frozen): boolean =>
  first === second ||
  (first.size === second.size && [...first].every(([i, weight]) => second.get(i) === weight));

/**
 * The columns that a strategy with limits weighs, and the frozen weights by position among them. A holding without a
 * price cannot be sold, even if it is no longer eligible.
 */
export function scopeOf(
  decision: Decision,
  market: Market,
  { current }: Terms,
): { columns: readonly number[]; frozen: Frozen } {
  const { window, eligible } = decision;
  const unpriced = market.unpriced(window);
  if (unpriced.length === 0) return { columns: eligible, frozen: NONE_FROZEN };
  const held = heldAt(decision, market, current);
  const stranded = unpriced.filter((column) => held?.[column] && !eligible.includes(column));
  const columns = stranded.length > 0 ? [...eligible, ...stranded].sort((a, b) => a - b) : eligible;
  const places = [...frozenAt(unpriced, held)].map(
    ([column, weight]) => [columns.indexOf(column), weight] as const,
  );
  return { columns, frozen: new Map(places.filter(([place]) => place >= 0)) };
}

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

/** Moves a limit that the bounds keep out of reach to the nearest level that they allow. */
function withinReach(row: Row, low: Float64Array, high: Float64Array): Row {
  let [least, most] = [0, 0];
  row.coefficients.forEach((coefficient, i) => {
    if (coefficient === 0) return;
    least += coefficient * (coefficient > 0 ? low : high)[i];
    most += coefficient * (coefficient > 0 ? high : low)[i];
  });
  return { ...row, min: Math.min(row.min, most), max: Math.max(row.max, least) };
}

/** For a strategy that knows limits: the problem in which the frozen weights are their assets' bounds. */
export function problemAround(problem: Problem, frozen: Frozen): Problem {
  const [low, high] = [problem.low, problem.high].map((side) =>
    typeof side === "number" ? new Float64Array(problem.count).fill(side) : side.slice(),
  );
  for (const [i, weight] of frozen) low[i] = high[i] = weight;
  return { ...problem, low, high, rows: problem.rows.map((row) => withinReach(row, low, high)) };
}

/** The terms that resolve to a problem from `problemAround`, for an optimizer that takes terms. */
export function termsAround<Options extends Terms>(terms: Options, { low, high, rows }: Problem): Options {
  const ranged = <Given>(list: readonly Given[] | undefined, kind: Row["kind"]): Given[] | undefined => {
    const own = rows.filter((row) => row.kind === kind);
    return list?.map((given, at) => ({ ...given, min: own[at].min, max: own[at].max }));
  };
  const [groups, exposures] = [ranged(terms.groups, "group"), ranged(terms.exposures, "exposure")];
  return { ...terms, bounds: [low, high], groups, exposures };
}

/** Solvers meet a limit far more closely, and drift misses it by far more. */
const MISS = 1e-9;

const missedLimits = (problem: Problem, weights: Float64Array): Limit[] =>
  limitsOf(problem).filter((limit) => {
    const level = levelOf(limit, weights);
    return Math.max(limit.min - level, level - limit.max) > MISS * unitOf(limit);
  });

export function meetsLimits(problem: Problem, weights: Float64Array): boolean {
  const { low, high } = problem;
  for (let i = 0; i < weights.length; i++)
    if (weights[i] < entryOf(low, i) - MISS || weights[i] > entryOf(high, i) + MISS) return false;
  return missedLimits(problem, weights).length === 0;
}

export const isConflict = (error: unknown): error is CrossfolioError =>
  error instanceof CrossfolioError && error.code === "infeasible";

/** The side of the bounds that comes nearest the budget, if that is out of their reach. */
function boundsNearBudget({ count, low, high, budget }: Problem): Float64Array | undefined {
  if (totalOf(high, count) < budget.min - ROUNDING) return high as Float64Array;
  if (totalOf(low, count) > budget.max + ROUNDING) return low as Float64Array;
}

/**
 * Solves a problem from `problemAround`. Where no weights meet its limits, a run goes on, since a halt is no fault of
 * the mandate: cash makes up the budget if that is all, and otherwise nothing is rebalanced.
 * @returns With `isStuck` for that last case, and `isSolved` if the weights came from `solve`.
 * @throws CrossfolioError `infeasible` in its place, for a single decision on today's portfolio.
 */
export function chooseAround(
  { run, problem, frozen }: { run: Run; problem: Problem; frozen: Frozen },
  held: Float64Array | undefined,
  solve: () => Choice,
): { choice: Choice; isSolved?: true; isStuck?: true } {
  const isToday = run.interval === undefined;
  const standing = (): Choice => ({ weights: held?.slice() ?? new Float64Array(problem.count) });
  const nearest = boundsNearBudget(problem);
  if (nearest && isToday) throw infeasible("no weights within their bounds meet the budget");
  if (frozen.size === problem.count && !isToday) return { choice: standing() };
  if (nearest) {
    const missed = missedLimits({ ...problem, current: held }, nearest);
    const isAllowed = missed.length <= 1 && nearest.filter(Boolean).length <= problem.maxAssets;
    return isAllowed ? { choice: { weights: nearest.slice() } } : { choice: standing(), isStuck: true };
  }
  try {
    const choice = solve();
    // Rounding must not trade either.
    for (const [i, weight] of frozen) choice.weights[i] = weight;
    return { choice, isSolved: true };
  } catch (error) {
    if (isToday || !isConflict(error)) throw error;
    return { choice: standing(), isStuck: true };
  }
}

export function missWarnings(missed: number, decisions: number): Warning[] {
  const place = decisions > 1 ? ` at ${missed} of ${decisions} decisions` : "";
  const message = `the limits were not met${place}, as an asset without a price could not be traded`;
  return missed > 0 ? [{ code: "limit-missed", message }] : [];
}
