/** Many backtests, and what it means that one of them came out best. */
import { BACKTEST_OPTIONS } from "../backtest/backtest.ts";
import type { BacktestOptions } from "../backtest/types.ts";
import { checkBoolean, checkInteger, checkOptions, checkSize, listOf } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { asTable, type Returns } from "../data/table.ts";
import { CONTROLS, type Controls, checkControls } from "../pool/progress.ts";
import { MAX_WORKERS } from "../pool/routine.ts";
import { datasetName } from "../transfer/datasets.ts";
import { backtestsOf, sharedCopy } from "./backtests.ts";
import { type ComparedStrategy, type Grid, settingsOf } from "./grid.ts";
import { borrows, type ComparedBacktest, checkFactorsUsed, surelyUsesFactors } from "./setting.ts";
import { judge, type Verdict } from "./verdict.ts";

export interface CompareOptions extends Omit<BacktestOptions, "strategy">, Controls {
  strategies: readonly ComparedStrategy[];
  /** Each strategy is tried with every combination of the options here that it takes, and does not set itself. */
  grid?: Grid;
  /** Whether each result keeps its `weights`, which are periods x assets. Default false. */
  keepWeights?: boolean;
  /** Worker threads. Default: one a core. With 0, the calling thread does the work. */
  workers?: number;
}

export interface Comparison extends Verdict {
  /** One backtest a setting, the highest Sharpe ratio first. `strategy` tells the options in which it differs. */
  results: ComparedBacktest[];
}

const OPTIONS = [
  ...BACKTEST_OPTIONS.filter((option) => option !== "strategy"),
  ...["strategies", "grid", "keepWeights", "workers", ...CONTROLS],
];

/**
 * Backtests a list or a grid of strategies on the same periods, and judges the best by its lead over the benchmark,
 * allowing for the number that were tried. The result is bit-identical for any number of workers.
 * @throws CrossfolioError as `backtest` does, with the name of the first setting that failed.
 * @example
 * const returns = Array.from({ length: 600 }, () => [0, 0, 0, 0].map(() => 0.02 * (Math.random() - 0.49)));
 * const grid = { window: [60, 250], estimator: ["sample", "ledoit-wolf"] };
 * (await compare(returns, { strategies: ["min-variance", "max-sharpe"], grid, periods: 300 })).verdict;
 */
export async function compare(returns: Returns, options: CompareOptions): Promise<Comparison> {
  checkOptions("compare", options, OPTIONS);
  checkControls(options);
  const {
    strategies,
    grid,
    keepWeights = false,
    workers,
    signal,
    onProgress,
    sources = [],
    ...shared
  } = options;
  const settings = settingsOf(strategies, grid);
  checkFactorsUsed(settings, shared.factors);
  if (workers !== undefined) checkInteger("workers", workers, 0, MAX_WORKERS);
  const target = asTable(returns, datasetName(0), 1);
  const theirs = listOf((_, source) => source as Returns)("sources", sources).map((source, index) =>
    sharedCopy(asTable(source, datasetName(index + 1), 1)),
  );
  if (theirs.length > 0 && !settings.some(borrows))
    throw new CrossfolioError(
      "sources",
      "none of the strategies uses sources: add transfer, or leave them out",
    );
  const width = checkBoolean("keepWeights", keepWeights) ? target.assets.length : 1;
  checkSize(0, settings.length * checkInteger("periods", shared.periods, 1) * width);

  const ground = {
    returns: sharedCopy(target),
    options: { ...structuredClone(shared), sources: theirs },
    keepWeights,
    sharesFactors: settings.some(surelyUsesFactors),
  };
  const results: ComparedBacktest[] = [];
  for await (const result of backtestsOf(ground, settings, { workers, signal, onProgress }))
    results.push(withJson(result));
  const verdict = judge(results, shared.cost ?? 0);
  return { results: results.sort((a, b) => b.metrics.sharpe - a.metrics.sharpe), ...verdict };
}
