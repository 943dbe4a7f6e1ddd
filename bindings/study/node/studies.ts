/** A study on the queue. Its jobs are numbers that point into its data. */
import { type Assignment, batchesOf, type Job, jobKey, type Study } from "../jobs.ts";
import { COMPUTE } from "../routines.ts";
import { splitCount } from "../splits.ts";
import { checkJob, packStudy, parseOutcomes, unpackStudy } from "./wire.ts";
import type { Service, Workload } from "./workload.ts";

export function studyWorkload({ study, jobs: all, record }: Assignment): Workload {
  const pending = new Map(all.map((job) => [jobKey(job), job]));
  return {
    kind: "study",
    packed: packStudy(study),
    batchesAtOnce: 1000,
    plan: () =>
      batchesOf(study, [...pending.values()]).map((jobs) => ({
        key: JSON.stringify(jobs),
        jobs: () => jobs,
        isDone: () => !jobs.some((job) => pending.has(jobKey(job))),
      })),
    record(reports, resumed) {
      const outcomes = reports.flatMap(parseOutcomes).filter(([job]) => pending.delete(jobKey(job)));
      if (outcomes.length > 0) record(outcomes, resumed);
    },
  };
}

export const STUDY_SERVICE: Service<Study, Job> = {
  checkJob,
  unpack: unpackStudy,
  checkJobs({ portfolios, strategies, blocks }, jobs) {
    const counts = [portfolios.length, strategies.length, splitCount(blocks.length)];
    const stray = jobs.find((job) => job.some((position, i) => position >= counts[i]));
    if (stray) throw new Error(`it has no job ${stray}`);
  },
  routine: COMPUTE,
};
