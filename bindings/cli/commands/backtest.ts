/** `crossfolio backtest`: strategies out of sample, or a grid of their settings, beside 1/N. */
import { EQUAL_BESIDE_FITS } from "../../backtest/benchmarks.ts";
import { fitsNothing } from "../../strategies/table.ts";
import { backtestsOf, sharedCopy } from "../../study/backtests.ts";
import type { Setting } from "../../study/grid.ts";
import { type ComparedBacktest, checkFactorsUsed, type Ground } from "../../study/setting.ts";
import { chartedOf } from "../../views/backtest.ts";
import { warningsByStrategy } from "../../views/warnings.ts";
import { readBenchmark } from "../benchmark.ts";
import { readCharges, withoutCharges } from "../charges.ts";
import { readFlowsFile, readUniverse } from "../dated.ts";
import type { Flags } from "../flags.ts";
import { backtestFormats, weightLines } from "../formats/backtest.ts";
import { datasetsOf } from "../formats/datasets.ts";
import { interruption } from "../interrupt.ts";
import { takeLists } from "../lists.ts";
import { LongFile } from "../long-file.ts";
import { readMarkets } from "../markets.ts";
import { printerFor } from "../output.ts";
import { givenPolicyFlag } from "../policy-strategy.ts";
import { readRates } from "../rates.ts";
import { writeReport } from "../report.ts";
import { gridOf, readSettings, sharedSpecs } from "../settings.ts";
import {
  BENCHMARK,
  checkFlags,
  checkTrainingWindow,
  chooseKinds,
  type Kind,
  REBALANCE,
} from "../strategies.ts";
import { Log, say, usageError } from "../terminal.ts";

function usualKinds(flags: Flags): (Kind | typeof REBALANCE)[] {
  const { source = [] } = flags;
  if (givenPolicyFlag(flags)) return [REBALANCE];
  if (source.length === 0) return ["max-sharpe"];
  return [
    "transfer",
    "transfer-equal",
    ...(source.length === 1 ? ["transfer-penalty" as const] : []),
    "pool",
    "max-sharpe",
  ];
}

/** Keeps only the weights that a report draws. Gives nothing if the user stopped it. */
async function runAll(
  ground: Ground,
  settings: readonly Setting[],
  { workers, report }: Flags,
  file: LongFile | undefined,
): Promise<ComparedBacktest[] | undefined> {
  // Work on this thread would freeze a bar, and would keep Ctrl-C waiting if that were caught.
  const bar = workers === 0 ? undefined : (await import("../progress.ts")).progressBar();
  const signal = bar && interruption();
  const data = bar ? { ...ground, returns: sharedCopy(ground.returns) } : ground;
  const results: ComparedBacktest[] = [];
  try {
    for await (const result of backtestsOf(data, settings, { workers, signal, onProgress: bar?.update })) {
      file?.append(await weightLines(result, results.length === 0));
      results.push(result);
      if (!ground.keepWeights) continue;
      const charted = report === undefined ? [] : chartedOf(results);
      for (const own of results) if (!charted.includes(own)) own.weights = undefined;
    }
    return results;
  } catch (error) {
    if (!signal?.aborted) throw error;
    process.exitCode = signal.reason;
  } finally {
    bar?.stop();
  }
  say("Stopped.");
}

export async function run(given: Flags, files: string[]): Promise<void> {
  const { flags, lists } = takeLists(given);
  const print = printerFor(flags);
  const log = new Log();
  const kinds = chooseKinds(flags, usualKinds(flags), REBALANCE).filter((kind) => kind !== BENCHMARK);
  const stray = !kinds.includes(REBALANCE) && givenPolicyFlag(flags);
  if (stray)
    throw usageError(`${stray} has no meaning for ${kinds.join(", ") || "1/N"}: it is for ${REBALANCE}`);
  // The benchmark is the whole backtest's, which hands it to the strategies that follow one.
  const { benchmark: benchmarkFile, ...others } = flags;
  // Only with --volumes is the capital part of a term.
  const own = flags.volumes === undefined ? { ...others, capital: undefined } : others;
  checkFlags(kinds, withoutCharges(own), log);
  checkTrainingWindow(kinds, flags);

  const markets = await readMarkets(files, flags, log);
  const { target, sources, pairs, factors, periodsPerYear } = markets;
  const {
    window,
    lag,
    band,
    capital,
    sameDaySources,
    rebalance: rebalanceEvery,
    saveWeights,
    report,
  } = flags;
  if (sameDaySources && !target.dates)
    throw usageError("--same-day-sources has no meaning for rows without dates");
  const reading = { flags: own, markets, log, isRunning: true };
  const settings = await readSettings(kinds, lists, reading);
  checkFactorsUsed(settings, factors);
  const terms = {
    periods: flags.periods as number,
    window,
    lag,
    cost: await readCharges(
      reading,
      lists.map(([key]) => key),
    ),
    rebalanceEvery,
    band,
    universe: await readUniverse(reading),
    factors,
    capital,
    flows: await readFlowsFile(reading),
    riskFree: await readRates(flags, markets, log),
    benchmark:
      benchmarkFile === undefined ? undefined : await readBenchmark(benchmarkFile as string, reading),
    sameDaySources,
    periodsPerYear,
  };

  const file = saveWeights === undefined ? undefined : new LongFile(saveWeights);
  const results = await runAll(
    {
      returns: target,
      options: { ...terms, sources, pairs, periodsPerYear: flags.periodsPerYear },
      keepWeights: (saveWeights ?? report) !== undefined,
    },
    // The last is the 1/N that the table shows, which has the assets of the first.
    [
      ...settings,
      {
        name: BENCHMARK,
        strategy: kinds.length === 0 || fitsNothing(kinds[0]) ? { kind: BENCHMARK } : EQUAL_BESIDE_FITS,
      },
    ],
    // A few backtests are over before threads would have started. An interrupted file must be cleared away, though.
    { ...flags, workers: flags.workers ?? (lists.length > 0 || file ? undefined : 0) },
    file,
  );
  if (!results) return;
  for (const { warning, subject } of warningsByStrategy(results)) log.warn([warning], subject);

  const outcome = {
    results,
    assets: target.assets,
    options: { ...terms, grid: gridOf(lists) },
    strategies: sharedSpecs(settings),
    datasets: datasetsOf(flags),
    warnings: log.warnings,
  };
  await print(backtestFormats(outcome, target.assets));
  file?.finish();
  if (report === undefined) return;
  await writeReport(
    report,
    log,
    ({ backtestReport }, words) => backtestReport({ ...outcome, ...words }),
    outcome.datasets,
  );
}
