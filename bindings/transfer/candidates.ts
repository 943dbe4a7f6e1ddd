/** What transfer mixes: each dataset's own fit, and any further strategies. */
import type { Span } from "../data/table.ts";
import { Excerpt } from "../decisions/excerpt.ts";
import type { FitLog } from "../decisions/fit-log.ts";
import type { Conditions, Fitter, Workspace } from "../decisions/workspace.ts";
import { datasetName } from "./datasets.ts";
import type { Source } from "./sources.ts";

/** The target or a source, within a workspace. */
export interface Dataset {
  log: FitLog;
  excerpt: Excerpt;
  /** Its own rows that go with a window of the target, or with a fold. */
  rowsFor(window: Span, isFold?: boolean): Span;
}

export interface Candidate extends Dataset {
  fitter: Fitter;
  /** For a fold that is too short for `fitter`, in the order in which to try them. */
  fallbacks(): Fitter[];
}

export const targetAs = ({ logOf, target }: Workspace, name: string): Dataset => ({
  log: logOf(name),
  excerpt: target,
  rowsFor: (window) => window,
});

/** The target, and then each source. */
export function datasetsOf(workspace: Workspace, sources: readonly Source[]): Dataset[] {
  const { windows, columns, logOf } = workspace;
  const own = targetAs(workspace, datasetName(0));
  const borrowed = sources.map((source, index): Dataset => {
    const { start } = source.rowsFor(windows[0]);
    const { end } = source.rowsFor(windows[windows.length - 1], true);
    return {
      log: logOf(datasetName(index + 1)),
      excerpt: new Excerpt(source.market.table, { start, end: Math.max(start, end) }, columns),
      rowsFor: (window, isFold) => source.rowsFor(window, isFold),
    };
  });
  return [own, ...borrowed];
}

/** A candidate's weights for a decision's own window, which will be held. */
export function finalWeights(
  { log, excerpt, rowsFor, fitter }: Candidate,
  { rateOver }: Workspace,
  window: Span,
  conditions: Conditions,
): Float64Array {
  const rows = rowsFor(window);
  return log.accept(fitter.fit(rows, rateOver(window), conditions), rows, excerpt).weights;
}
