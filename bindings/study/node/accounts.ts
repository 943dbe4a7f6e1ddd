/** Accounts on the queue. Their market and policy are sent once, and each account travels in its job. */
import { createHash } from "node:crypto";
import { type Assignment, type Desk, type Job, REBALANCE } from "../../account/jobs.ts";
import { checkText, listOf, tupleOf } from "../../data/checks.ts";
import { fromText, toText } from "../../pool/text.ts";
import { bytesOf, doublesOf, index } from "./wire.ts";
import type { Service, Workload } from "./workload.ts";

const checkOutcomes = listOf(tupleOf(index, checkText));

export function accountsWorkload({ desk, batches, jobsOf, isDone, record }: Assignment): Workload {
  // Other accounts on the same market must not share these reports.
  const digest = createHash("sha256");
  for (const positions of batches) digest.update(JSON.stringify(jobsOf(positions)));
  const arrays: Float64Array[] = [];
  const description = toText({ desk, accounts: digest.digest("hex") }, arrays);
  return {
    kind: "accounts",
    packed: { description, values: arrays.map(bytesOf) },
    // A batch may be a megabyte.
    batchesAtOnce: 16,
    plan: () =>
      batches.map((positions) => ({
        key: String(positions),
        jobs: () => jobsOf(positions),
        isDone: () => positions.every(isDone),
      })),
    record(reports, resumed) {
      for (const report of reports) record(checkOutcomes("outcomes", JSON.parse(report)), resumed);
    },
  };
}

export const ACCOUNTS_SERVICE: Service<Desk, Job> = {
  checkJob: tupleOf(index, checkText, checkText),
  unpack: ({ description, values }) => fromText<{ desk: Desk }>(description, values.map(doublesOf)).desk,
  routine: REBALANCE,
};
