import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { assetName } from "../data/table.ts";
import { assess } from "./assess.ts";
import { attempt } from "./attempt.ts";
import { bindingOf } from "./binding.ts";
import { conflictOf } from "./conflict.ts";
import { FURTHEST } from "./program.ts";
import { attemptRelaxed } from "./relax.ts";
import type { SplitRisk } from "./risk.ts";
import { stateOrders } from "./statement.ts";
import type { Footing } from "./totals.ts";
import type { FoundOrders, LimitLevel, OrderProblem } from "./types.ts";

/** Names each limit with its level. */
export function describeMisses(misses: readonly LimitLevel[]): string {
  const shown = (value: number): number => Number(value.toPrecision(4));
  return listNames(
    misses.map(
      ({ name, side, limit, level }) =>
        `${name} (${shown(level)}, ${side === "min" ? "under" : "over"} ${shown(limit)})`,
    ),
  );
}

function checkBounded({ gross, problem }: Footing, weights: Float64Array): void {
  const column = weights.findIndex((weight) => Math.abs(weight) >= 0.99 * FURTHEST * gross);
  if (column < 0) return;
  throw new CrossfolioError(
    "unbounded",
    phrase`the loss falls without end as the position in ${assetName(problem.assets, column)} grows: limit it with ${control("bounds")} or ${control("maxLeverage")}`,
  );
}

/**
 * The orders with the least loss, and the proof of how near to it they are.
 * @throws CrossfolioError `infeasible`, naming the limits in conflict; `no-convergence` if the effort ends before any
 * orders are found; `unbounded`.
 */
export function findOrders(risk: SplitRisk, order: OrderProblem): FoundOrders {
  const stated = stateOrders(risk, order);
  const { maxNodes, relax } = order.problem;
  const strict = { ...attempt(stated, maxNodes), statement: stated };
  const { found, bound, nodes, statement } =
    strict.found || relax.length === 0 ? strict : attemptRelaxed(stated, relax, maxNodes);
  if (!found) throw conflictOf(statement, bound === Infinity);
  const assessed = assess(stated, found.trades);
  checkBounded(stated.footing, assessed.weights);
  const warnings: Warning[] = [];
  if (assessed.broken.length > 0) {
    const verdict =
      strict.bound === Infinity ? "no orders meet every limit" : "no orders were found that meet every limit";
    const words = phrase`${verdict}, so under ${control("relax")} they miss those of ${describeMisses(assessed.broken)}`;
    warnings.push({ code: "limit-missed", ...worded(words) });
  }
  return {
    ...assessed,
    trades: found.trades,
    gap: Math.max(0, assessed.loss - bound * stated.footing.worth),
    binding: bindingOf(statement, found, assessed.weights),
    warnings,
    nodes,
  };
}
