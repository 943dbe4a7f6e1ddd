/** Asks an allocator for one decision, and deals with limits that a halt or a forced sale puts out of reach. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { phrase } from "../data/message.ts";
import { rowName } from "../data/table.ts";
import { hasPrices } from "../portfolios/rules.ts";
import { infeasible, ROUNDING } from "../problem/definition.ts";
import { type Problem, totalOf } from "../problem/problem.ts";
import { sumOf } from "./cut-terms.ts";
import type { Market } from "./market.ts";
import { hasHardLimit, missedBy } from "./missed.ts";
import type { Decision, Run } from "./protocol.ts";
import { problemAround } from "./unpriced.ts";
import type { Allocation, Allocator, Task } from "./workspace.ts";

export const isConflict = (error: unknown): error is CrossfolioError =>
  error instanceof CrossfolioError && error.code === "infeasible";

export const isStall = (error: unknown): error is CrossfolioError =>
  error instanceof CrossfolioError && error.code === "no-convergence";

/** The error, with the decision at which it came up. */
export function placedError(
  cause: CrossfolioError,
  { table, unpriced }: Market,
  { window, eligible }: Decision,
): CrossfolioError {
  const { assets, dates } = table;
  const halted = unpriced(window).map((column) => assets[column]);
  const halts = halted.length > 0 ? `, and ${listNames(halted)} cannot trade without a price` : "";
  const count = `${eligible.length} of ${assets.length} assets are eligible${halts}`;
  const last = rowName(dates, window.end - 1);
  const isDated = new RegExp(`(after|up to) ${last}\\b`).test(cause.message);
  const place = `${isDated ? "" : `deciding after ${last}, `}when ${count}`;
  return new CrossfolioError(cause.code, phrase`${cause.parts} (${place})`, { cause });
}

/** The choice, or else the conflict among the limits. */
function attempt(allocator: Allocator, task: Task): Allocation | CrossfolioError {
  try {
    return allocator(task);
  } catch (error) {
    if (isConflict(error)) return error;
    throw error;
  }
}

/** Drifted weights may miss their budget by this much, with nothing sold. */
const SUM_ROUNDING = 1e-12;

/**
 * The least turnover that brings what is left of the holdings back within the budget, with room for rounding.
 * A limit with a price needs none, as it is never in the way.
 */
function turnoverToReinvest(
  holdings: Float64Array | undefined,
  { budget, maxTurnover, soft }: Problem,
): number {
  if (!holdings || maxTurnover === Infinity || soft.maxTurnover < Infinity) return 0;
  const total = sumOf(holdings);
  return (1 + SUM_ROUNDING) * Math.max(0, budget.min - total, total - budget.max);
}

/**
 * Buying with the proceeds of a forced sale counts towards the limit on turnover, unless the other limits then cannot be
 * met: it comes on top of the limit in that case.
 */
function reinvest(allocator: Allocator, task: Task, proceeds: number): Allocation | CrossfolioError {
  const { problem } = task;
  const within = { ...problem, maxTurnover: Math.max(problem.maxTurnover, proceeds), relax: [] };
  const first = attempt(allocator, { ...task, problem: within });
  if (!isConflict(first)) return first;
  const last = attempt(allocator, {
    ...task,
    problem: { ...problem, maxTurnover: problem.maxTurnover + proceeds },
  });
  if (!isConflict(last)) return last;
  const share = `${(100 * proceeds).toPrecision(4)}%`;
  const message = phrase`${last.parts}; turnover here includes ${share} to reinvest after forced sales`;
  return new CrossfolioError(last.code, message, { cause: last });
}

/** The side of the bounds that comes nearest the budget, if that is out of their reach. */
function boundsNearBudget(problem: Problem): Float64Array | undefined {
  const { count, low, high, budget } = problem;
  if (totalOf(high, count) < budget.min - ROUNDING) return high as Float64Array;
  if (totalOf(low, count) > budget.max + ROUNDING) return low as Float64Array;
}

/**
 * Where no weights meet the limits around the frozen ones, a run goes on, since a halt is no fault of the mandate: cash
 * makes up the budget if that is all, and otherwise nothing is rebalanced.
 * @throws CrossfolioError `infeasible` in its place, for a single decision on today's portfolio.
 */
function solveAround(
  isToday: boolean,
  task: Task,
  solve: (task: Task) => Allocation | CrossfolioError,
): Allocation {
  const { frozen, holdings } = task;
  const problem = problemAround(task.problem, frozen);
  const standing = (): Float64Array => holdings?.slice() ?? new Float64Array(problem.count);
  const nearest = boundsNearBudget(problem);
  if (nearest && isToday) throw infeasible("no weights within their bounds meet the budget");
  if (frozen.size === problem.count && !isToday) return { weights: standing() };
  if (nearest) {
    const isAllowed =
      missedBy(nearest, problem, holdings).length <= 1 && nearest.filter(Boolean).length <= problem.maxAssets;
    return isAllowed ? { weights: nearest.slice() } : { weights: standing(), missesLimits: "halt" };
  }
  const choice = solve({ ...task, problem });
  if (isConflict(choice) && isToday) throw choice;
  if (isConflict(choice)) return { weights: standing(), missesLimits: "halt" };
  // Rounding must not trade either.
  for (const [i, weight] of frozen) choice.weights[i] = weight;
  return choice;
}

/**
 * @param task - Its problem does not hold the frozen weights yet.
 * @param mayHaveCash - Whether assets were sold, or could not be bought, since the last decision.
 */
export function solveTask(
  { interval }: Run,
  allocator: Allocator,
  task: Task,
  mayHaveCash: boolean,
): Allocation {
  const { problem, frozen, holdings } = task;
  const needed = mayHaveCash ? turnoverToReinvest(holdings, problem) : 0;
  const proceeds = needed > SUM_ROUNDING ? needed : 0;
  if (frozen.size === 0 && proceeds === 0) {
    const choice = allocator(task);
    const isClear = (choice.meetsLimits || problem.relax.length === 0) && !hasPrices(problem);
    return isClear ? choice : withMisses(choice, problem, task);
  }
  const solve = (own: Task): Allocation | CrossfolioError =>
    proceeds > 0 ? reinvest(allocator, own, proceeds) : attempt(allocator, own);
  const choice = frozen.size > 0 ? solveAround(interval === undefined, task, solve) : solve(task);
  if (isConflict(choice)) throw choice;
  return withMisses(
    choice,
    proceeds > 0 ? { ...problem, maxTurnover: problem.maxTurnover + proceeds } : problem,
    task,
  );
}

function withMisses(choice: Allocation, mandate: Problem, { frozen, holdings }: Task): Allocation {
  const onFigures = choice.missed?.filter(({ kind }) => FIGURES.includes(kind)) ?? [];
  const missed = [...missedBy(choice.weights, mandate, holdings), ...onFigures];
  if (missed.length === 0) return choice;
  if (!hasHardLimit(missed, mandate, holdings)) return { ...choice, missed };
  return { ...choice, missed, missesLimits: frozen.size > 0 ? "halt" : "conflict" };
}

/** Only the solver can tell whether these were missed. */
const FIGURES: readonly string[] = ["mean", "volatility", "tracking-error", "risk", "holdings"];
