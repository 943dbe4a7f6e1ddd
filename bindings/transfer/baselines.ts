/** The paper's other ways to borrow from sources. */
import { rowCount, type Span, type Table } from "../data/table.ts";
import type { Spell, SpellStep } from "../decisions/spell.ts";
import { clampToBounds } from "../problem/problem.ts";
import {
  type Candidate,
  type DatasetFitter,
  datasetCandidates,
  finalFitter,
  onTarget,
} from "./candidates.ts";
import { datasetName } from "./datasets.ts";
import type { Source } from "./sources.ts";

/** The plain mean of all datasets' allocations. */
export function equalTransfer(spell: Spell, datasets: readonly Candidate[]): SpellStep {
  const fitters = datasets.map((dataset) => finalFitter(spell, dataset));
  const weights = new Float64Array(spell.columns.length);
  return (window, holdings) => {
    weights.fill(0);
    for (const fitDataset of fitters) {
      const own = fitDataset(window, holdings);
      for (let i = 0; i < weights.length; i++) weights[i] += own[i];
    }
    for (let i = 0; i < weights.length; i++) weights[i] /= fitters.length;
    return { weights: clampToBounds(weights, spell.problem) };
  };
}

/** @param fitNear - Makes the fitter of the Sharpe ratio, less a penalty on the distance to `anchor` at each fit. */
export function penaltyTransfer(
  spell: Spell,
  source: Source,
  fitter: DatasetFitter,
  fitNear: (anchor: Float64Array) => DatasetFitter,
): SpellStep {
  const anchor = new Float64Array(spell.columns.length);
  const [, borrowed] = datasetCandidates(spell, [source], fitter);
  const own = onTarget(spell, datasetName(0), (expected) =>
    fitNear(anchor)(spell.target, expected, datasetName(0)),
  );
  const [fitSource, fitTarget] = [borrowed, own].map((dataset) => finalFitter(spell, dataset));
  return (window, holdings) => {
    anchor.set(fitSource(window));
    return { weights: fitTarget(window, holdings) };
  };
}

const POOL = "the pool";

/** One fit on the rows of all datasets. They are stacked in order of time, so that each window is one run of rows. */
export function pooled(spell: Spell, sources: readonly Source[], fitter: DatasetFitter): SpellStep {
  const { windows, target } = spell;
  const firsts = sources.map((source) => source.rowsFor(windows[0]).start);
  const rowsFor = (window: Span): Span => {
    let [start, end] = [window.start - target.firstRow, window.end - target.firstRow];
    sources.forEach((source, index) => {
      const rows = source.rowsFor(window);
      start += rows.start - firsts[index];
      end += Math.max(rows.start, rows.end) - firsts[index];
    });
    return { start, end };
  };
  const step = fitter(
    { ...target, table: stack(spell, sources, firsts), firstRow: 0 },
    windows.map(rowsFor),
    POOL,
  );
  const log = spell.logOf(POOL);
  return (window, holdings) => {
    const solution = step(rowsFor(window), spell.rateOver(window), holdings);
    return { weights: log.accept(solution, window, target).weights };
  };
}

/** Each source row comes where it becomes known: of rows with one date, the target's first. */
function stack(
  { run, target, columns }: Spell,
  sources: readonly Source[],
  firsts: readonly number[],
): Table {
  const end = target.firstRow + rowCount(target.table);
  const next = [...firsts];
  const counts = sources.map((source, index) => Math.max(0, source.knownAt(end - 1, true) - firsts[index]));
  const values = new Float64Array(
    columns.length * counts.reduce((total, count) => total + count, end - target.firstRow),
  );
  let at = 0;
  const append = (table: Table, row: number): void => {
    const from = row * table.assets.length;
    for (let i = 0; i < columns.length; i++) values[at++] = table.values[from + columns[i]];
  };
  const timeOf = (index: number): string | number => {
    const { table } = sources[index].market;
    return table.dates?.[next[index]] ?? next[index] - rowCount(table);
  };
  const appendKnown = (row: number, isClosed: boolean): void => {
    for (;;) {
      let earliest = -1;
      for (let index = 0; index < sources.length; index++) {
        const isKnown = next[index] < sources[index].knownAt(row, isClosed);
        if (isKnown && (earliest < 0 || timeOf(index) < timeOf(earliest))) earliest = index;
      }
      if (earliest < 0) return;
      append(sources[earliest].market.table, next[earliest]++);
    }
  };
  for (let row = target.firstRow; row < end; row++) {
    appendKnown(row, false);
    append(run.target.table, row);
    appendKnown(row, true);
  }
  return { values, assets: target.assets };
}
