/** The rows and assets behind today's portfolio, for what is shown beside it, such as its frontier. */
import type { Warning } from "../data/errors.ts";
import { type Returns, rowCount, sliceRows, type Table } from "../data/table.ts";
import { excerptOf, widen } from "../decisions/market.ts";
import type { Choice } from "../decisions/protocol.ts";
import { excerptFor, termsCutter } from "../decisions/spell.ts";
import { problemAround, scopeOf, termsAround } from "../decisions/unpriced.ts";
import type { ReturnsOrModel } from "../portfolios/types.ts";
import { resolveProblem, type Terms } from "../problem/terms.ts";
import { type AllocateOptions, prepareToday } from "./today.ts";

export interface FittedRows {
  /** The decision's window, with all of the target's assets. A missing return is 0. */
  rows: Table;
  /** The columns that may get a weight. */
  eligible: ArrayLike<number>;
  /** The same, with only the eligible assets. */
  eligibleRows(): Table;
  /** On the assets that were left out. */
  warnings: readonly Warning[];
  /** Runs an optimizer on the eligible assets, with the options cut to them. Its weights come back for all assets. */
  solve<Options extends Terms, Result extends Choice>(
    options: Options,
    optimize: (input: ReturnsOrModel, options: Options) => Result[],
  ): Result[];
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
    solve(given, optimize) {
      const rows = excerptOf(table, window, eligible);
      const cut = termsCutter(given, table)(excerptFor(table, window, eligible));
      const { columns, frozen } = scopeOf(decision, run.target, given);
      const kept = new Map([...frozen].map(([i, weight]) => [eligible.indexOf(columns[i]), weight]));
      kept.delete(-1);
      // Exposures stay as they are, since they may name factors that only the caller knows.
      const { bounds, groups, budget } = cut;
      const shape = { rows: rowCount(rows), columns: eligible.length, assets: rows.assets };
      const around = (): typeof cut => ({
        ...termsAround(
          { ...cut, exposures: undefined },
          problemAround(resolveProblem({ bounds, groups, budget }, shape), kept),
        ),
        exposures: cut.exposures,
      });
      return optimize(rows, kept.size > 0 ? around() : cut).map((result) => ({
        ...result,
        weights: widen(result.weights, eligible, new Float64Array(table.assets.length)),
      }));
    },
  };
}
