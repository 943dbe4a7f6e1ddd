/** `crossfolio study`: RAS-CSCV on a universe of assets. */
import type { Warning } from "../../data/errors.ts";
import { followsBenchmark } from "../../strategies/table.ts";
import { rasCscv } from "../../study/cscv.ts";
import type { Runner } from "../../study/jobs.ts";
import { CLASSICAL_STRATEGIES } from "../../study/lineup.ts";
import type { RasCscvOptions, StudyResult } from "../../study/types.ts";
import { readCharges, withoutCharges } from "../charges.ts";
import type { Flags } from "../flags.ts";
import { studyFormats } from "../formats/study.ts";
import { interruption } from "../interrupt.ts";
import { readMarkets } from "../markets.ts";
import { printerFor } from "../output.ts";
import { progressBar } from "../progress.ts";
import { writeReport } from "../report.ts";
import { BENCHMARK, checkFlags, chooseKinds, isNetworkSpec, readSpecs, type Spec } from "../strategies.ts";
import { Log, say, warnNow } from "../terminal.ts";

async function runnerOf(
  { out, queue }: Flags,
  onWarning: (warning: Warning) => void,
): Promise<Runner | undefined> {
  if (out === undefined && queue === undefined) return undefined;
  const { redisQueue, studyFolder } = await import("../../study/node/index.ts");
  const remote = queue === undefined ? undefined : redisQueue(queue, { onWarning });
  return out === undefined ? remote : studyFolder(out, remote);
}

/** `--benchmark` is for the strategies that follow it. If none does, the study refuses it. */
function benchmarkToFollowers(specs: readonly Spec[]): readonly Spec[] {
  const follows = (spec: Spec): boolean => !isNetworkSpec(spec) && followsBenchmark(spec);
  if (!specs.some(follows)) return specs;
  return specs.map((spec) =>
    follows(spec) || !("benchmark" in spec) ? spec : { ...spec, benchmark: undefined },
  );
}

/** The seed is the whole study's, which gives each strategy its own. */
export async function run({ seed, ...flags }: Flags, files: string[]): Promise<void> {
  const print = printerFor(flags);
  const log = new Log();
  const bar = progressBar();
  const kinds = chooseKinds(flags, CLASSICAL_STRATEGIES).filter((kind) => kind !== BENCHMARK);
  const { sizes, portfolios, blocks, window, sourceCount, workers, periodsPerYear } = flags;
  // The window also decides which months are scored, so it has a meaning for every strategy.
  checkFlags(kinds, { ...withoutCharges(flags), window: undefined }, log);
  if (flags.queue !== undefined && workers !== undefined)
    log.note("--workers has no effect with --queue: give it to each worker");
  const runner = await runnerOf(flags, (warning) => {
    bar.stop();
    warnNow(warning);
  });

  const markets = await readMarkets(files, flags, log, "Universe");
  const reading = { flags, markets, log, isRunning: true };
  const strategies = benchmarkToFollowers(await readSpecs(kinds, reading));
  const design: RasCscvOptions = {
    strategies,
    sizes,
    portfolios,
    blocks,
    window,
    cost: await readCharges(reading),
    factors: markets.factors,
    sourceCount,
    seed,
    missing: flags.missing === "drop-assets" ? flags.missing : "keep",
    periodsPerYear,
  };
  const signal = interruption();
  let study: StudyResult;
  try {
    study = await rasCscv(markets.target, {
      ...design,
      workers,
      runner,
      signal,
      onProgress: bar.update,
    }).finally(bar.stop);
  } catch (error) {
    if (!signal.aborted) throw error;
    const isKept = (flags.out ?? flags.queue) !== undefined;
    say(`Stopped. ${isKept ? "The same command resumes" : "With --out, a stopped study can resume"}.`);
    process.exitCode = signal.reason;
    return;
  }
  log.warn(study.warnings);

  const outcome = {
    study,
    options: { window, sourceCount, seed, factors: markets.factors },
    strategies,
    warnings: log.warnings,
  };
  await print(studyFormats(outcome));
  if (flags.report === undefined) return;
  await writeReport(flags.report, log, ({ studyReport }, words) => studyReport({ ...outcome, ...words }));
}
