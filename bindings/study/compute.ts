/** What a job does, wherever it runs: choose weights for every month, and tally their returns. */
import { CrossfolioError } from "../data/errors.ts";
import { deriveSeed } from "../data/random.ts";
import type { Span, Table } from "../data/table.ts";
import type { NetworkSpec } from "../network/configurations.ts";
import { fitOnMonths } from "../network/fit.ts";
import { restrictTerms } from "../problem/restrict.ts";
import { planWeights } from "../strategies/plan.ts";
import { optionsOf } from "../strategies/table.ts";
import type { AnySpec, StrategySpec } from "../strategies/types.ts";
import {
  type Draw,
  isTrained,
  type Job,
  needsSources,
  type Outcome,
  type RollingStrategy,
  type Study,
} from "./jobs.ts";
import { tallyBlocks } from "./score.ts";
import { splitOf } from "./splits.ts";
import { rowsOf, tableOf } from "./universe.ts";

/** Errors that say a window has no solution, rather than that the input is at fault. */
const DIVERGENCE_CODES = ["unbounded", "no-convergence", "all-constant"];

export const scoredMonths = ({ blocks }: Pick<Study, "blocks">): Span[] =>
  blocks.flatMap(({ months }) => months);

export const windowsBefore = (months: readonly Span[], rows: number): Span[] =>
  months.map(({ start }) => ({ start: start - rows, end: start }));

export function computeBatch(study: Study, batch: readonly Job[]): Outcome[] {
  const months = scoredMonths(study);
  // One table serves the whole batch: fresh memory costs more than filling it.
  const widest = Math.max(...batch.map(([portfolio]) => study.portfolios[portfolio].assets.length));
  const room = new Float64Array(rowsOf(study.universe) * widest);
  let target: Table;
  return batch.map((job, index) => {
    const [portfolio, strategyIndex, split] = job;
    const draw = study.portfolios[portfolio];
    const strategy = study.strategies[strategyIndex];
    if (index === 0 || portfolio !== batch[index - 1][0]) target = tableOf(study.universe, draw.assets, room);
    const weights = isTrained(strategy)
      ? trainedWeights(study, strategy as NetworkSpec, draw, target, split)
      : rollingWeights(study, strategy, draw, target, months);
    return [job, weights && tallyBlocks(target, study.blocks, weights)];
  });
}

/** Fits a strategy to the window before each month. Returns `null` if some window has no solution. */
export function rollingWeights(
  study: Pick<Study, "universe" | "sources" | "sameDaySources">,
  strategy: RollingStrategy,
  draw: Draw,
  target: Table,
  months: readonly Span[],
): Float64Array | null {
  const { window, ...options } = strategy;
  const spec: AnySpec = restrictTerms(options, target.assets);
  if (optionsOf(spec.kind).includes("seed")) spec.seed = deriveSeed(draw.seed, spec.seed ?? 1);
  const drawn = draw.sources.slice(0, spec.kind === "transfer-penalty" ? 1 : undefined);
  const sources = needsSources(strategy)
    ? [...study.sources, ...drawn.map((assets) => tableOf(study.universe, assets))]
    : [];
  const windows = windowsBefore(months, window);
  try {
    return planWeights(spec as StrategySpec, {
      target,
      sources,
      windows,
      riskFree: 0,
      sameDaySources: study.sameDaySources,
    }).weights;
  } catch (error) {
    if (error instanceof CrossfolioError && DIVERGENCE_CODES.includes(error.code)) return null;
    throw error;
  }
}

function trainedWeights(
  study: Study,
  network: NetworkSpec,
  draw: Draw,
  target: Table,
  split: number,
): Float64Array | null {
  const { training, test } = splitOf(study.blocks.length, split);
  const monthsIn = (block: number): readonly Span[] => study.blocks[block].months;
  const sides = {
    training: training.map(monthsIn),
    test: test.flatMap(monthsIn),
    seed: deriveSeed(draw.seed, split),
  };
  const { weights, diverged } = fitOnMonths(network, target, sides, scoredMonths(study));
  return diverged ? null : weights;
}
