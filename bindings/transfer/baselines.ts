/** The paper's other ways to borrow from sources. */
import { CrossfolioError } from "../data/errors.ts";
import { type Plan, ratesOver, type Schedule } from "../data/schedule.ts";
import { rowCount, type Span, type Table } from "../data/table.ts";
import { Fitter, type Fitting, fitWindows } from "../portfolios/fitter.ts";
import { clampToBounds } from "../problem/problem.ts";
import { core } from "../wasm/core.ts";
import { datasetName } from "./datasets.ts";
import { sourceWindow } from "./folds.ts";

/** The rows of a dataset that each decision may use. Dataset 0 is the target. */
function windowsOf({ target, sources, windows, sameDaySources }: Schedule, index: number): readonly Span[] {
  return index === 0
    ? windows
    : windows.map((window) => sourceWindow(target, sources[index - 1], window, sameDaySources));
}

function fitDataset(schedule: Schedule, index: number, fitting: Fitting): Plan {
  const table = index === 0 ? schedule.target : schedule.sources[index - 1];
  const rates = ratesOver(schedule.riskFree, schedule.windows);
  return fitWindows(table, windowsOf(schedule, index), rates, fitting, datasetName(index));
}

/** The plain mean of all datasets' allocations. */
export function planEqualTransfer(schedule: Schedule, fitting: Fitting): Plan {
  const plans = [schedule.target, ...schedule.sources].map((_, index) =>
    fitDataset(schedule, index, fitting),
  );
  const weights = plans[0].weights.map(
    (_, at) => plans.reduce((total, plan) => total + plan.weights[at], 0) / plans.length,
  );
  return {
    weights: clampToBounds(weights, fitting.problem),
    warnings: plans.flatMap((plan) => plan.warnings),
  };
}

/** The target's Sharpe ratio, less `penalty` times the squared distance to the one source's allocation. */
export function planPenaltyTransfer(schedule: Schedule, fitting: Fitting, penalty: number): Plan {
  if (schedule.sources.length !== 1) {
    throw new CrossfolioError(
      "sources",
      `transfer-penalty takes exactly one source, got ${schedule.sources.length}`,
    );
  }
  const { target, sources, windows } = schedule;
  const [sourceWindows, rates] = [windowsOf(schedule, 1), ratesOver(schedule.riskFree, windows)];
  const weights = new Float64Array(windows.length * target.assets.length);
  return core.run((job) => {
    const source = new Fitter(job, sources[0], fitting, sourceWindows, datasetName(1));
    const rule = { kind: "transfer-penalty", penalty, anchor: source.solution.weights } as const;
    const own = new Fitter(job, target, { ...fitting, rule }, windows, datasetName(0));
    windows.forEach((window, k) => {
      source.fit(sourceWindows[k], rates[k]);
      weights.set(own.fit(window, rates[k]), k * target.assets.length);
    });
    return { weights, warnings: [...own.warnings(), ...source.warnings()] };
  });
}

/** One fit on the rows of all datasets. They are stacked in order of time, so that each window stays one run of rows. */
export function planPool(schedule: Schedule, fitting: Fitting): Plan {
  const datasets = [schedule.target, ...schedule.sources];
  const spans = datasets.map((_, index) => windowsOf(schedule, index));
  const windows = schedule.windows.map((_, k) => ({
    start: spans.reduce((rows, own) => rows + own[k].start, 0),
    end: spans.reduce((rows, own) => rows + own[k].end, 0),
  }));
  return fitWindows(
    interleave(datasets),
    windows,
    ratesOver(schedule.riskFree, schedule.windows),
    fitting,
    "the pool",
  );
}

/** Of rows with one date the target's comes first, as the sources' may not be known yet. */
function interleave(datasets: readonly Table[]): Table {
  const { assets } = datasets[0];
  const n = assets.length;
  const counts = datasets.map(rowCount);
  const next = datasets.map(() => 0);
  const timeOf = (index: number): string | number =>
    datasets[index].dates?.[next[index]] ?? next[index] - counts[index];
  const values = new Float64Array(n * counts.reduce((total, count) => total + count));
  const dates: string[] = [];
  for (let at = 0; at < values.length; at += n) {
    let earliest = -1;
    for (let index = 0; index < datasets.length; index++) {
      if (next[index] < counts[index] && (earliest < 0 || timeOf(index) < timeOf(earliest))) earliest = index;
    }
    const { values: own, dates: ownDates } = datasets[earliest];
    const row = next[earliest]++;
    for (let i = 0; i < n; i++) values[at + i] = own[row * n + i];
    if (ownDates) dates.push(ownDates[row]);
  }
  return dates.length > 0 ? { values, assets, dates } : { values, assets };
}
