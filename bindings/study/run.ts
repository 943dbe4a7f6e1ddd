/** Lists the jobs of a study, has them run, and gathers their outcomes. */
import type { Warning } from "../data/errors.ts";
import { pauser, untilAborted } from "../pool/pause.ts";
import { progressMeter } from "../pool/progress.ts";
import { type Assignment, isTrained, type Job, jobKey, type Outcome, type Study } from "./jobs.ts";
import { computeOwn } from "./own.ts";
import { runLocally } from "./pool.ts";
import { splitCount } from "./splits.ts";
import type { FitFunction, StudyOptions } from "./types.ts";

function jobsOf({ portfolios, strategies, blocks }: Study): Job[] {
  const counts = strategies.map((strategy) => (isTrained(strategy) ? splitCount(blocks.length) : 1));
  const jobs: Job[] = [];
  for (let portfolio = 0; portfolio < portfolios.length; portfolio++) {
    counts.forEach((count, strategy) => {
      for (let split = 0; split < count; split++) jobs.push([portfolio, strategy, split]);
    });
  }
  return jobs;
}

/** Returns a look-up of each job's tallies, which owes nothing to the order in which they arrived, and the runner's warnings. */
export async function runStudy(
  study: Study,
  fits: ReadonlyMap<number, FitFunction>,
  options: StudyOptions & { workers: number },
): Promise<{ talliesOf(job: Job): Outcome[1]; warnings: Warning[] }> {
  const { runner = runLocally, workers, signal } = options;
  const jobs = jobsOf(study);
  const finished = new Map<string, Outcome[1]>();
  const advance = progressMeter(jobs.length, options);
  const record: Assignment["record"] = (outcomes, resumed) => {
    const before = finished.size;
    for (const [job, tallies] of outcomes) finished.set(jobKey(job), tallies);
    if (finished.size > before) advance(finished.size - before, resumed);
  };

  const pause = pauser(signal);
  const runOwn = async (chosen: readonly Job[]): Promise<void> => {
    for (const job of chosen) {
      const fit = fits.get(job[1]);
      if (!fit || finished.has(jobKey(job))) continue;
      await pause();
      record([await untilAborted(signal, computeOwn(study, job, fit))]);
    }
  };

  // One job of each fit function comes first, so that a fault in it shows before hours of other work.
  await runOwn([...fits.keys()].map((strategy) => [0, strategy, 0]));
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => void warnings.push(warning);
  await runner({
    study,
    jobs: jobs.filter(([, strategy]) => !fits.has(strategy)),
    workers,
    signal,
    record,
    warn,
  });
  await runOwn(jobs);

  const talliesOf = (job: Job): Outcome[1] => {
    const tallies = finished.get(jobKey(job));
    if (tallies === undefined)
      throw new Error(`the runner returned without the outcome of job ${jobKey(job)}`);
    return tallies;
  };
  return { talliesOf, warnings };
}
