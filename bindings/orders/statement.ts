/** The problem of orders as a loss and limits, which the search can drop, price or widen one by one. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Shape } from "../data/table.ts";
import type { Problem } from "../problem/problem.ts";
import type { CheckedRisk } from "../problem/risk.ts";
import { resolveProblem, TERMS, type Terms } from "../problem/terms.ts";
import { type Fence, fencesOf, type Gauge, gaugesOf } from "./gauges.ts";
import { type Loss, lossOf } from "./loss.ts";
import type { SplitRisk } from "./risk.ts";
import { Footing } from "./totals.ts";
import type { OrderProblem } from "./types.ts";

/** For each limit on a risk of scenarios, the linear limits that stand in for it so far. */
export type Cuts = Map<CheckedRisk, Float64Array[]>;

export interface Statement extends Pick<OrderProblem, "lotSize" | "minTrade"> {
  footing: Footing;
  loss: Loss;
  gauges: readonly Gauge[];
  fences: readonly Fence[];
  /** A fence that may be passed, and what each unit of weight past it costs. */
  softFence?: { fence: Fence; price: number };
  minPosition: number;
  /** They hold for any limits, so every search of the problem adds to the same ones. */
  cuts: Cuts;
}

/** Checks terms short of any holdings. Whether `tradeBounds` conflicts with the others is left to each search. */
export function resolveOrderTerms(given: Terms, shape: Shape): Problem {
  const terms = { ...given, current: new Float64Array(shape.columns) };
  const problem = resolveProblem({ ...terms, tradeBounds: undefined }, shape);
  if (terms.tradeBounds !== undefined)
    TERMS.tradeBounds.resolve(terms.tradeBounds, problem, { terms, shape, interval: undefined });
  return problem;
}

export function stateOrders(risk: SplitRisk, order: OrderProblem): Statement {
  const { benchmark, maxRisk, minPosition } = order.problem;
  if (benchmark && !("weights" in benchmark))
    throw new CrossfolioError(
      "option",
      phrase`orders need ${control("benchmark")} as weights, not as a series of returns`,
    );
  if (maxRisk.length > 0 && !risk.returns)
    throw new CrossfolioError(
      "option",
      phrase`${control("maxRisk")} needs scenarios: give the model as returns`,
    );
  const footing = new Footing(risk, order);
  const { lotSize, minTrade } = order;
  return {
    footing,
    loss: lossOf(footing),
    gauges: gaugesOf(footing),
    fences: fencesOf(footing),
    lotSize,
    minTrade,
    minPosition,
    cuts: new Map(),
  };
}
