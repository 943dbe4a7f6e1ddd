/** Algorithm 1: fit every candidate on every fold, weigh them by forward validation, and mix their final fits. */
import { checkSize } from "../data/checks.ts";
import type { Warning } from "../data/errors.ts";
import { type Plan, type Planner, ratesOver, type Schedule, type Window } from "../data/schedule.ts";
import { type Fitting, fitWindows } from "../portfolios/fitter.ts";
import { clampToBounds } from "../problem/problem.ts";
import type { Doubles, Ints } from "../wasm/boundary.ts";
import { type BlocksHandle, type CoreJob, core } from "../wasm/core.ts";
import { datasetName } from "./datasets.ts";
import { type Blocks, blocksOf, foldsOf, sourceFolds } from "./folds.ts";

export interface Validation {
  /** The max-Sharpe fit that each dataset gets. */
  fitting: Fitting;
  block: number | undefined;
  /** Further strategies, fitted on the target. */
  rivals: readonly Planner[];
}

export interface TransferPlan extends Plan {
  datasetWeights: NonNullable<Plan["datasetWeights"]>;
  /** Of the last decision: the value of (8), the block length, and each candidate's final fit. */
  objective: number;
  block: number;
  allocations: Float64Array[];
}

/** Every candidate's fits. Each decision has one row of `fits` and one rate for each block, and one for its final fit. */
interface Candidates {
  names: string[];
  blocks: Blocks[];
  allocations: Float64Array;
  /** Folds x candidates: the row of `allocations` that holds each fit. */
  fits: Int32Array;
  blockRates: Float64Array;
  warnings: Warning[];
}

/** Orders windows so that running moments only move forward, and drops repeats: refits share most of their folds. */
function distinct(windows: readonly Window[], rates: Float64Array): { order: number[]; places: Int32Array } {
  const sorted = [...windows.keys()].sort(
    (a, b) =>
      windows[a].start - windows[b].start ||
      windows[a].end - windows[b].end ||
      Number(windows[a].isFold) - Number(windows[b].isFold) ||
      a - b,
  );
  const order: number[] = [];
  const places = new Int32Array(windows.length);
  let last = -1;
  for (const k of sorted) {
    const isRepeat =
      last >= 0 &&
      windows[k].start === windows[last].start &&
      windows[k].end === windows[last].end &&
      rates[k] === rates[last];
    if (!isRepeat) {
      order.push(k);
      last = k;
    }
    places[k] = order.length - 1;
  }
  return { order, places };
}

function fitCandidates(schedule: Schedule, { fitting, block, rivals }: Validation): Candidates {
  const datasets = [schedule.target, ...schedule.sources];
  const names = [...datasets.map((_, index) => datasetName(index)), ...rivals.map(({ name }) => name)];
  const n = schedule.target.assets.length;
  const blocks = schedule.windows.map((window) => blocksOf(schedule, window, block, names.length));
  checkSize(n, names.length * blocks.reduce((folds, { count }) => folds + count + 1, 0));
  const folds = foldsOf(schedule, blocks);
  const rates = ratesOver(schedule.riskFree, folds);
  const fits = new Int32Array(folds.length * names.length);
  let stored = 0;
  const plans = names.map((name, c) => {
    const windows = c > 0 && c < datasets.length ? sourceFolds(schedule, datasets[c], folds) : folds;
    const { order, places } = distinct(windows, rates);
    for (let k = 0; k < places.length; k++) fits[k * names.length + c] = stored + places[k];
    stored += order.length;
    checkSize(n, stored * n);
    const chosen = order.map((k) => windows[k]);
    if (c >= datasets.length)
      return rivals[c - datasets.length].plan({ ...schedule, sources: [], windows: chosen });
    return fitWindows(datasets[c], chosen, new Float64Array(order.map((k) => rates[k])), fitting, name);
  });
  const allocations = new Float64Array(stored * n);
  let at = 0;
  for (const { weights } of plans) {
    allocations.set(weights, at);
    at += weights.length;
  }
  // A fold's block runs up to the end of the next fold; a final fit has no block, and its rate goes unused.
  const spans = folds.map((fold, k) => (fold.isFold ? { start: fold.end, end: folds[k + 1].end } : fold));
  const warnings = plans.flatMap((plan) => plan.warnings);
  return { names, blocks, allocations, fits, blockRates: ratesOver(schedule.riskFree, spans), warnings };
}

function loadCandidates(
  job: CoreJob,
  { target }: Schedule,
  candidates: Candidates,
): { blocks: BlocksHandle; decisions: Ints; fits: Ints; rates: Doubles } {
  const longest = candidates.blocks.reduce((most, { length }) => Math.max(most, length), 0);
  const [rows, allocations] = [
    job.put(Float64Array, target.values),
    job.put(Float64Array, candidates.allocations),
  ];
  return {
    blocks: job.kernels.validationBlocks(
      rows,
      target.assets.length,
      allocations,
      candidates.names.length,
      longest,
    ),
    decisions: job.put(
      Int32Array,
      candidates.blocks.flatMap(({ end, length, count }) => [end, length, count]),
    ),
    fits: job.put(Int32Array, candidates.fits),
    rates: job.put(Float64Array, candidates.blockRates),
  };
}

export function planTransfer(schedule: Schedule, validation: Validation): TransferPlan {
  const candidates = fitCandidates(schedule, validation);
  const { names, warnings } = candidates;
  const n = schedule.target.assets.length;
  const count = schedule.windows.length;
  return core.run((job) => {
    const { blocks, decisions, fits, rates } = loadCandidates(job, schedule, candidates);
    const [weights, mixes, objectives] = [n, names.length, 1].map((width) =>
      job.reserve(Float64Array, count * width),
    );
    job.kernels.mixDatasets(weights, mixes, objectives, blocks, decisions, count, fits, rates);
    return {
      weights: clampToBounds(job.take(weights, count * n), validation.fitting.problem),
      datasetWeights: { values: job.take(mixes, count * names.length), assets: names },
      objective: job.read(objectives, count - 1),
      block: candidates.blocks[count - 1].length,
      allocations: Array.from(candidates.fits.subarray(-names.length), (row) =>
        candidates.allocations.slice(row * n, (row + 1) * n),
      ),
      warnings,
    };
  });
}

/** The objective (8) of a schedule's only decision, for checked dataset weights. */
export function objectiveOf(
  schedule: Schedule,
  validation: Validation,
): (w: Float64Array) => { value: number; gradient: Float64Array } {
  const candidates = fitCandidates(schedule, validation);
  const width = candidates.names.length;
  const [{ count }] = candidates.blocks;
  const moments = core.run((job) => {
    const { blocks, decisions, fits, rates } = loadCandidates(job, schedule, candidates);
    const length = job.kernels.blockMomentsLength(width, count);
    const out = job.reserve(Float64Array, length);
    job.kernels.measureBlocks(out, blocks, decisions, fits, rates);
    return job.take(out, length);
  });
  return (w) =>
    core.run((job) => {
      const [gradient, spare] = [job.reserve(Float64Array, width), job.reserve(Float64Array, 4 * width)];
      const value = job.kernels.evaluateBlocks(
        gradient,
        job.put(Float64Array, w),
        job.put(Float64Array, moments),
        count,
        width,
        spare,
      );
      return { value, gradient: job.take(gradient, width) };
    });
}
