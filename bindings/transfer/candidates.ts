/** What transfer mixes: each dataset's max-Sharpe fit, and any further strategies. */
import type { Span } from "../data/table.ts";
import type { FitLog, FitStep, Labels } from "../decisions/fit-log.ts";
import { type Excerpt, excerptFor, type Spell } from "../decisions/spell.ts";
import { datasetName } from "./datasets.ts";
import type { Source } from "./sources.ts";

export interface Candidate {
  log: FitLog;
  labels: Labels;
  /** Its own rows that go with a window of the target, or with a fold. */
  rowsFor(window: Span, isFold?: boolean): Span;
  /** @param expected - The rows that it is likely to be asked to fit. */
  open(expected: readonly Span[]): FitStep;
}

/** Makes the step that fits one dataset. */
export type DatasetFitter = (excerpt: Excerpt, expected: readonly Span[], dataset: string) => FitStep;

export const onTarget = (spell: Spell, name: string, open: Candidate["open"]): Candidate => ({
  log: spell.logOf(name),
  labels: spell.target,
  rowsFor: (window) => window,
  open,
});

/** The target, and then each source. */
export function datasetCandidates(
  spell: Spell,
  sources: readonly Source[],
  fitter: DatasetFitter,
): Candidate[] {
  const { windows, columns, target } = spell;
  const own = onTarget(spell, datasetName(0), (expected) => fitter(target, expected, datasetName(0)));
  const borrowed = sources.map((source, index): Candidate => {
    const name = datasetName(index + 1);
    const { start } = source.rowsFor(windows[0]);
    const { end } = source.rowsFor(windows[windows.length - 1], true);
    const excerpt = excerptFor(source.market.table, { start, end: Math.max(start, end) }, columns);
    return {
      log: spell.logOf(name),
      labels: excerpt,
      rowsFor: (window, isFold) => source.rowsFor(window, isFold),
      open: (expected) => fitter(excerpt, expected, name),
    };
  });
  return [own, ...borrowed];
}

/** Fits a candidate for each decision of a spell, without folds. Gives its weights. */
export function finalFitter(
  spell: Spell,
  { log, labels, rowsFor, open }: Candidate,
): (window: Span, holdings?: Float64Array) => Float64Array {
  const step = open(spell.windows.map((window) => rowsFor(window)));
  return (window, holdings) => {
    const rows = rowsFor(window);
    return log.accept(step(rows, spell.rateOver(window), holdings), rows, labels).weights;
  };
}
