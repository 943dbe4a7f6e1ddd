/** What a job does, wherever it runs: choose weights for every month, and tally their returns. */
import { CrossfolioError } from "../data/errors.ts";
import { DAYS_IN_MONTH } from "../data/months.ts";
import type { NetworkSpec } from "../data/networks.ts";
import { deriveSeed } from "../data/random.ts";
import type { Span, Table } from "../data/table.ts";
import type { Market } from "../decisions/market.ts";
import type { Decision, Policy, Run } from "../decisions/protocol.ts";
import { isConflict } from "../decisions/solve.ts";
import { frozenAt, scaleAround } from "../decisions/unpriced.ts";
import { fitOnMonths } from "../network/fit.ts";
import { coreEngine } from "../strategies/core-engine.ts";
import { builtInPolicy, checkSourceCount } from "../strategies/policies.ts";
import { optionsOf, takesFactors } from "../strategies/table.ts";
import { Source, sharedMarket } from "../transfer/sources.ts";
import { MonthlyAccount } from "./account.ts";
import {
  type Draw,
  isTrained,
  type Job,
  needsSources,
  type Outcome,
  type RollingStrategy,
  type Study,
} from "./jobs.ts";
import { drawnMarket, givenMarket, withoutHistory } from "./markets.ts";
import { type MonthlyWeights, tallyBlocks } from "./score.ts";
import { splitOf } from "./splits.ts";
import { restrictSpec } from "./terms.ts";
import { rowsOf } from "./universe.ts";

/** A study that need not have its portfolios yet. */
export type Setting = Omit<Study, "portfolios">;

/** Errors that say a window has no solution, rather than that the input is at fault. */
const DIVERGENCE_CODES = ["unbounded", "no-convergence", "all-constant", "collinear-factors"];

export const scoredMonths = ({ blocks }: Pick<Study, "blocks">): Span[] =>
  blocks.flatMap(({ months }) => months);

export const windowsBefore = (months: readonly Span[], rows: number): Span[] =>
  months.map(({ start }) => ({ start: start - rows, end: start }));

export function computeBatch(study: Study, batch: readonly Job[]): Outcome[] {
  const months = scoredMonths(study);
  // One table serves the whole batch: fresh memory costs more than filling it.
  const widest = Math.max(...batch.map(([portfolio]) => study.portfolios[portfolio].assets.length));
  const room = new Float64Array(rowsOf(study.universe) * widest);
  let target: Market;
  return batch.map((job, index) => {
    const [portfolio, strategyIndex, split] = job;
    const draw = study.portfolios[portfolio];
    const strategy = study.strategies[strategyIndex];
    if (index === 0 || portfolio !== batch[index - 1][0]) target = drawnMarket(study, draw.assets, room);
    const monthly = isTrained(strategy)
      ? trainedWeights(study, strategy as NetworkSpec & { window: number }, draw, target, split)
      : rollingWeights(study, strategy, draw, target, months);
    return [job, monthly && tallyBlocks(target.table, study.blocks, monthly)];
  });
}

/**
 * Asks a policy before each month. Its holdings are the last month's weights, as that month's prices left them.
 * @param options.isExcused - Whether a decision that cannot meet its limits keeps the eligible holdings, and is no error.
 */
export function followMonths(
  study: Setting,
  draw: Draw,
  policy: Policy,
  target: Market,
  months: readonly Span[],
  window: number,
  { isExcused, factors }: Pick<Run, "factors"> & { isExcused?(decision: Decision): boolean } = {},
): MonthlyWeights {
  const { assets } = target.table;
  const windows = windowsBefore(months, window);
  const run = {
    target,
    rows: months.map(({ start }) => start),
    windows,
    riskFree: 0,
    interval: study.rowsInMonth ?? DAYS_IN_MONTH,
    factors,
  };
  const weights = new Float64Array(months.length * assets.length);
  const account = new MonthlyAccount(study, draw.assets, months);
  const eligible: (readonly number[])[] = [];
  const unmet = new Map<number, string[]>();
  const unproved = new Set<number>();
  policy.follow(run, (decide) => {
    const held = account.weights;
    let holdings: Float64Array | undefined;
    for (let month = 0; month < windows.length; month++) {
      eligible.push(target.eligible(windows[month]));
      const decision = { index: month, window: windows[month], eligible: eligible[month], holdings };
      const at = month * held.length;
      try {
        const { weights: chosen, missesLimits, missed, optimalityGap } = decide(decision);
        if (missesLimits || missed?.length) unmet.set(month, missed?.map(({ name }) => name) ?? []);
        if (optimalityGap) unproved.add(month);
        for (let i = 0; i < held.length; i++) weights[at + i] = chosen[i];
        if (eligible[month].length > 0) holdings = held;
      } catch (error) {
        if (!isConflict(error) || !isExcused?.(decision)) throw error;
        for (const i of [...eligible[month], ...target.unpriced(windows[month])]) weights[at + i] = held[i];
        unmet.set(month, []);
      }
      account.pass(weights, month);
    }
  });
  return { weights, eligible, unmet, unproved, account };
}

function sourcesFor(study: Setting, { kind }: RollingStrategy, draw: Draw, target: Table): Source[] {
  const drawn = draw.sources.slice(0, kind === "transfer-penalty" ? 1 : undefined);
  const markets = [
    ...study.sources.map((source) => givenMarket(study, source)),
    ...drawn.map((assets) => drawnMarket(study, assets)),
  ];
  checkSourceCount({ kind }, markets.length);
  return markets.map((market) => new Source(target, market, study.sameDaySources));
}

/** Fits a strategy to the window before each month. Returns `null` if some window has no solution. */
export function rollingWeights(
  study: Setting,
  strategy: RollingStrategy,
  draw: Draw,
  target: Market,
  months: readonly Span[],
): MonthlyWeights | null {
  const { window, ...options } = strategy;
  const { assets } = target.table;
  const spec = restrictSpec(options, assets);
  if (optionsOf(spec.kind).includes("seed")) spec.seed = deriveSeed(draw.seed, spec.seed ?? 1);
  const sources = needsSources(strategy) ? sourcesFor(study, strategy, draw, target.table) : [];
  const market = sources.length > 0 ? sharedMarket(target, sources) : target;
  // Limits that suit a whole portfolio may be too tight for what is left of it. A month's prices may also take its
  // weights further from them than the turnover allows it to return.
  const isExcused = ({ eligible, holdings }: Decision): boolean =>
    eligible.length < assets.length || (holdings !== undefined && spec.maxTurnover !== undefined);
  try {
    const policy = builtInPolicy(spec, sources, coreEngine);
    return followMonths(study, draw, policy, market, months, window, {
      isExcused,
      factors: takesFactors(spec) ? study.factors : undefined,
    });
  } catch (error) {
    if (error instanceof CrossfolioError && DIVERGENCE_CODES.includes(error.code)) return null;
    throw error;
  }
}

/** A network always sees all the assets of its portfolio. Its weight on one that has ended stays in cash. */
function trainedWeights(
  study: Study,
  network: NetworkSpec & { window: number },
  draw: Draw,
  target: Market,
  split: number,
): MonthlyWeights | null {
  const { training, test } = splitOf(study.blocks.length, split);
  const monthsIn = (block: number): readonly Span[] => study.blocks[block].months;
  const sides = {
    training: training.map(monthsIn),
    test: test.flatMap(monthsIn),
    seed: deriveSeed(draw.seed, split),
  };
  const months = scoredMonths(study);
  const { weights, diverged } = fitOnMonths(network, target.table, sides, months);
  if (diverged) return null;
  const windows = windowsBefore(months, network.window);
  const { covers, unpriced } = withoutHistory(target);
  const width = draw.assets.length;
  const account = new MonthlyAccount(study, draw.assets, months);
  windows.forEach((window, month) => {
    const chosen = weights.subarray(month * width, (month + 1) * width);
    for (let i = 0; i < width; i++) if (!covers(i, window)) chosen[i] = 0;
    scaleAround(chosen, frozenAt(unpriced(window), account.weights), "gross");
    account.pass(weights, month);
  });
  return { weights, eligible: windows.map(target.eligible), account };
}
