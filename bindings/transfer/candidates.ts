/** What transfer mixes: each dataset's own fit, and any further strategies. */
import type { Span } from "../data/table.ts";
import type { FitLog, FitStep } from "../decisions/fit-log.ts";
import { type Excerpt, excerptFor, type Spell } from "../decisions/spell.ts";
import { datasetName } from "./datasets.ts";
import type { Source } from "./sources.ts";

/** @param expected - The rows that the step is likely to be asked to fit. */
export type Opener = (expected: readonly Span[]) => FitStep;

export interface Candidate {
  log: FitLog;
  labels: Excerpt;
  /** Its own rows that go with a window of the target, or with a fold. */
  rowsFor(window: Span, isFold?: boolean): Span;
  open: Opener;
  /** For a fold that is too short for `open`, in the order in which to try them. */
  fallbacks: readonly Opener[];
}

/** Makes the step that fits one dataset. */
export type DatasetFitter = (excerpt: Excerpt, expected: readonly Span[], dataset: string) => FitStep;

export const onTarget = (
  spell: Spell,
  name: string,
  open: Opener,
  fallbacks: readonly Opener[] = [],
): Candidate => ({
  log: spell.logOf(name),
  labels: spell.target,
  rowsFor: (window) => window,
  open,
  fallbacks,
});

/** The target, and then each source. */
export function datasetCandidates(
  spell: Spell,
  sources: readonly Source[],
  fitter: DatasetFitter,
  ...fallbacks: DatasetFitter[]
): Candidate[] {
  const { windows, columns, target } = spell;
  const openers = (excerpt: Excerpt, name: string): Pick<Candidate, "open" | "fallbacks"> => {
    const opener =
      (own: DatasetFitter): Opener =>
      (expected) =>
        own(excerpt, expected, name);
    return { open: opener(fitter), fallbacks: fallbacks.map(opener) };
  };
  const { open, fallbacks: others } = openers(target, datasetName(0));
  const own = onTarget(spell, datasetName(0), open, others);
  const borrowed = sources.map((source, index): Candidate => {
    const name = datasetName(index + 1);
    const { start } = source.rowsFor(windows[0]);
    const { end } = source.rowsFor(windows[windows.length - 1], true);
    const excerpt = excerptFor(source.market.table, { start, end: Math.max(start, end) }, columns);
    return {
      log: spell.logOf(name),
      labels: excerpt,
      rowsFor: (window, isFold) => source.rowsFor(window, isFold),
      ...openers(excerpt, name),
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
