/** Format 1 recorded no turnover. Its outcomes stand as they are, and get theirs where that needs no training. */
import { type Assignment, isTrained, jobKey, type Outcome, type Tally } from "../jobs.ts";
import { runLocally } from "../pool.ts";

/** Computes the turnover that `saved` lacks on this machine, and hands the completed outcomes to `record`. */
export async function addTurnover(
  saved: ReadonlyMap<string, Outcome>,
  assignment: Assignment,
): Promise<void> {
  const { study, record } = assignment;
  const jobs = assignment.jobs.filter((job) => {
    const tallies = saved.get(jobKey(job))?.[1];
    return tallies && tallies[0][3] === undefined && !isTrained(study.strategies[job[1]]);
  });
  if (jobs.length === 0) return;
  const completed = ([job, fresh]: Outcome): Outcome[] => {
    const [, old] = saved.get(jobKey(job)) as Outcome;
    return old && fresh
      ? [
          [
            job,
            old.map(
              ([returns, losses, distances], block): Tally => [returns, losses, distances, fresh[block][3]],
            ),
          ],
        ]
      : [];
  };
  await runLocally({ ...assignment, jobs, record: (outcomes) => record(outcomes.flatMap(completed), true) });
}
