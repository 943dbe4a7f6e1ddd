/** The rows and assets behind today's portfolio, for what is shown beside it, such as its frontier. */
import type { Warning } from "../data/errors.ts";
import { type Returns, rowCount, sliceRows, type Table } from "../data/table.ts";
import { TermCutter } from "../decisions/cut-terms.ts";
import { excerptOf, widen } from "../decisions/market.ts";
import type { Choice } from "../decisions/protocol.ts";
import { type Frozen, problemAround } from "../decisions/unpriced.ts";
import type { Estimator, PortfolioOptions, ReturnsOrModel } from "../portfolios/types.ts";
import type { Sides } from "../problem/problem.ts";
import { resolveProblem, type Terms } from "../problem/terms.ts";
import { scopeOf } from "./scope.ts";
import { estimatorOf } from "./spec.ts";
import { type AllocateOptions, prepareToday } from "./today.ts";
import type { AnySpec } from "./types.ts";

export interface FittedRows {
  /** The decision's window, with all of the target's assets. A missing return is 0. */
  rows: Table;
  /** The columns that may get a weight. */
  eligible: ArrayLike<number>;
  /** Those of them that have no price on the last row, and so cannot be traded. */
  unpriced: readonly number[];
  /** The window, with only the eligible assets. */
  eligibleRows(): Table;
  /** On the assets that were left out. */
  warnings: readonly Warning[];
  /** Runs an optimizer on the eligible assets, with the options cut to them. Its weights come back for all assets. */
  solve<Options extends Terms, Result extends Choice>(
    options: Options,
    optimize: (input: ReturnsOrModel, options: Options) => Result[],
  ): Result[];
}

/** The options with which an optimizer weighs so many rows as the strategy does. */
export function weighingOf(
  spec: AnySpec,
  rows: number,
): Pick<PortfolioOptions, "estimator" | "meanEstimator" | "probabilities"> {
  const { meanEstimator } = spec;
  const { kind, decay, probabilities } = estimatorOf(spec);
  if (!probabilities) return { estimator: spec.estimator, meanEstimator, probabilities: spec.probabilities };
  const shares = new Float64Array(rows).fill(1);
  for (let t = rows - 2; t >= 0; t--) shares[t] = decay * shares[t + 1];
  return {
    estimator: spec.halfLife ? spec.estimator : kind === "exponential" ? undefined : (kind as Estimator),
    meanEstimator,
    probabilities: shares,
  };
}

/** Takes what `allocate` takes. */
export function fittedRows(target: Returns, options: AllocateOptions): FittedRows {
  const { run, decision, warnings } = prepareToday(target, options);
  const { table } = run.target;
  const { window, eligible } = decision;
  return {
    rows: sliceRows(table, window.start, window.end),
    warnings,
    eligibleRows: () => excerptOf(table, window, eligible),
    eligible,
    unpriced: run.target.unpriced(window),
    solve(given, optimize) {
      const rows = excerptOf(table, window, eligible);
      const cut = new TermCutter(table, eligible, window).cut(given);
      const { columns, frozen } = scopeOf({ kind: "equal", current: given.current }, run.target, decision);
      const kept = new Map([...frozen].map(([i, weight]) => [eligible.indexOf(columns[i]), weight]));
      kept.delete(-1);
      return optimize(rows, kept.size > 0 ? termsAround(cut, kept, rows) : cut).map((result) => ({
        ...result,
        weights: widen(result.weights, eligible, new Float64Array(table.assets.length)),
      }));
    },
  };
}

/** The terms that hold some weights as a decision does. Exposures stay, since they may name factors that only the caller knows. */
function termsAround<Options extends Terms>(terms: Options, frozen: Frozen, table: Table): Options {
  const { bounds, activeBounds, tradeBounds, groups, budget, benchmark, current } = terms;
  const shape = { rows: rowCount(table), columns: table.assets.length, assets: table.assets };
  const own = { bounds, activeBounds, tradeBounds, groups, budget, benchmark, current };
  const problem = problemAround(resolveProblem(own, shape), frozen);
  const pairOf = (sides: Sides | undefined) => sides && [sides.low, sides.high];
  return {
    ...terms,
    bounds: pairOf(problem),
    activeBounds: pairOf(problem.activeBounds),
    tradeBounds: pairOf(problem.tradeBounds),
    groups: groups?.map((group, at) => ({ ...group, min: problem.rows[at].min, max: problem.rows[at].max })),
  };
}
