/**
 * An asset is idle if all its returns are 0. It may be a money fund, or a stock that is suspended or not yet listed,
 * so it gets no weight unless the benchmark or the account holds it.
 */
import { boundsOf } from "./bounds.ts";
import { entryOf, type Problem, type Sides } from "./problem.ts";

const holdingsOf = ({ benchmark, current }: Problem): Float64Array[] =>
  [benchmark && "weights" in benchmark ? benchmark.weights : undefined, current].filter((own) => !!own);

const within = ({ low, high }: Sides, column: number, weight: number): number =>
  Math.min(Math.max(weight, entryOf(low, column)), entryOf(high, column));

const NO_COLUMNS: readonly number[] = [];

/** The idle assets that `benchmark` or `current` holds. */
export function heldIdle(problem: Problem, isIdle: (column: number) => boolean): readonly number[] {
  if (!problem.benchmark && !problem.current) return NO_COLUMNS;
  const [first, second = first] = holdingsOf(problem);
  const columns: number[] = [];
  for (let i = 0; first && i < problem.count; i++)
    if ((first[i] !== 0 || second[i] !== 0) && isIdle(i)) columns.push(i);
  return columns;
}

/**
 * The problem in which these assets are cash, up to the most that is held of each: otherwise the least variance
 * would be all in a suspended stock. The least tracking error has no such pull, and needs no cap.
 */
export function withIdleCash(problem: Problem, cash: readonly number[], kind: string): Problem {
  if (cash.length === 0) return problem;
  if (kind === "min-tracking-error") return { ...problem, cash };
  const [low, high] = [problem.low, problem.high].map((side) =>
    new Float64Array(problem.count).map((_, i) => entryOf(side, i)),
  );
  const bounds = boundsOf(problem);
  for (const i of cash) {
    const held = [0, ...holdingsOf(problem).map((weights) => weights[i])];
    // The terms of bounds may conflict, and then the plain ones stand.
    const allowed = held.map((weight) => within(problem, i, within(bounds, i, weight)));
    [low[i], high[i]] = [Math.min(...allowed), Math.max(...allowed)];
  }
  return { ...problem, low, high, cash };
}
