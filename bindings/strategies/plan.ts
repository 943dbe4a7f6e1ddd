/** One way to ask any kind of strategy for its decisions. */
import { CrossfolioError, describe } from "../data/errors.ts";
import type { Plan, Planner, Schedule } from "../data/schedule.ts";
import { rowName, sliceRows } from "../data/table.ts";
import { checkStrategy, planBuiltIn } from "./table.ts";
import type { AnySpec, Strategy, WeightFunction } from "./types.ts";

/** Allows for weights that were rounded to six places or so. */
const SUM_TOLERANCE = 1e-4;

const isPlanner = (strategy: Strategy): strategy is Planner =>
  typeof (strategy as Planner)?.plan === "function";

/** The checked spec of a built-in strategy, or `undefined` for a function or a planner. */
export function specOf(strategy: Strategy): AnySpec | undefined {
  return typeof strategy === "function" || isPlanner(strategy) ? undefined : checkStrategy(strategy);
}

export function nameOf(strategy: Strategy): string {
  if (typeof strategy === "string") return strategy;
  return typeof strategy === "function" ? "custom" : (strategy.name ?? (strategy as AnySpec).kind);
}

/** @param builtIn - Decides for built-in strategies. The reference passes its own. */
export function planWeights(strategy: Strategy, schedule: Schedule, builtIn = planBuiltIn): Plan {
  if (typeof strategy === "function") return planByFunction(strategy, schedule);
  return isPlanner(strategy) ? strategy.plan(schedule) : builtIn(checkStrategy(strategy), schedule);
}

function planByFunction(choose: WeightFunction, { target, windows }: Schedule): Plan {
  const n = target.assets.length;
  const weights = new Float64Array(windows.length * n);
  windows.forEach(({ start, end }, k) => {
    const past = sliceRows(target, start, end);
    // A copy, as a view's buffer would show the future, and a change to it would alter the score.
    const chosen = choose({ ...past, values: past.values.slice(), assets: [...past.assets] });
    const refuse = (fault: string): CrossfolioError =>
      new CrossfolioError("weights", `the strategy's weights for ${rowName(target.dates, end)} ${fault}`);
    if (chosen?.length !== n) throw refuse(`must be ${n} numbers, got ${describe(chosen)}`);
    let total = 0;
    for (let i = 0; i < n; i++) {
      if (!Number.isFinite(chosen[i])) throw refuse(`have ${describe(chosen[i])} for ${target.assets[i]}`);
      weights[k * n + i] = chosen[i];
      total += chosen[i];
    }
    if (Math.abs(total - 1) > SUM_TOLERANCE)
      throw refuse(`total ${total}, not 1: to hold cash, give it a column`);
  });
  return { weights, warnings: [] };
}
