/** `crossfolio backtest`: strategies out of sample, beside 1/N. */
import { backtest } from "../../backtest/backtest.ts";
import type { Backtest } from "../../backtest/types.ts";
import type { Strategy } from "../../strategies/types.ts";
import { readBenchmark } from "../benchmark.ts";
import { writeFile } from "../files.ts";
import type { Flags } from "../flags.ts";
import { backtestFormats, weightRecords } from "../formats/backtest.ts";
import { datasetsOf } from "../formats/datasets.ts";
import { readMarkets, sourcesFor } from "../markets.ts";
import { printerFor, toCsv } from "../output.ts";
import { readRates } from "../rates.ts";
import {
  BENCHMARK,
  checkFlags,
  checkTrainingWindow,
  chooseKinds,
  isNetworkSpec,
  type Kind,
  readSpecs,
  type Spec,
} from "../strategies.ts";
import { about, Log, usageError } from "../terminal.ts";

function usualKinds({ source = [] }: Flags): Kind[] {
  if (source.length === 0) return ["max-sharpe"];
  return [
    "transfer",
    "transfer-equal",
    ...(source.length === 1 ? ["transfer-penalty" as const] : []),
    "pool",
    "max-sharpe",
  ];
}

async function strategyOf(spec: Spec, { retrainEvery }: Flags): Promise<Strategy> {
  if (!isNetworkSpec(spec)) return spec;
  return (await import("../../network/strategy.ts")).networkStrategy(spec, { retrainEvery });
}

export async function run(flags: Flags, files: string[]): Promise<void> {
  const print = printerFor(flags);
  const log = new Log();
  const kinds = chooseKinds(flags, usualKinds(flags)).filter((kind) => kind !== BENCHMARK);
  // The benchmark is the whole backtest's, which hands it to the strategies that follow one.
  const { benchmark: benchmarkFile, ...own } = flags;
  checkFlags(kinds, own, log);
  checkTrainingWindow(kinds, flags);

  const markets = await readMarkets(files, flags, log);
  const { target, periodsPerYear } = markets;
  const { window, lag, cost, sameDaySources, rebalance: rebalanceEvery } = flags;
  if (sameDaySources && !target.dates)
    throw usageError("--same-day-sources has no meaning for rows without dates");
  const specs: Spec[] = [...(await readSpecs(kinds, own, markets, log)), { kind: BENCHMARK }];
  const strategies = await Promise.all(specs.map((spec) => strategyOf(spec, flags)));
  const riskFree = await readRates(flags, markets, log);
  const terms = {
    periods: flags.periods as number,
    window,
    lag,
    cost,
    rebalanceEvery,
    riskFree,
    benchmark:
      benchmarkFile === undefined
        ? undefined
        : await readBenchmark(benchmarkFile as string, { flags, markets, log }),
    sameDaySources,
    periodsPerYear,
  };

  const results = specs.map(({ kind }, at): Backtest => {
    const result = about(kind, () =>
      backtest(target, { ...terms, strategy: strategies[at], ...sourcesFor(kind, markets) }),
    );
    log.warn(result.warnings, kind);
    return result;
  });

  const outcome = {
    results,
    options: terms,
    strategies: specs,
    datasets: datasetsOf(flags),
    warnings: log.warnings,
  };
  await print(backtestFormats(outcome));
  if (flags.saveWeights !== undefined)
    await writeFile(flags.saveWeights, await toCsv(weightRecords(results)));
  if (flags.report === undefined) return;
  const { backtestReport } = await import("../../report/index.ts");
  await writeFile(flags.report, backtestReport({ ...outcome, footnotes: log.notes }));
}
