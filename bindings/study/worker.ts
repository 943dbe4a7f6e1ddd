/** The program of a worker thread. The build bundles it into a string, which `pool.ts` starts. */
import workerpool from "workerpool";
import { computeBatch } from "./compute.ts";
import type { Job, Outcome, Study } from "./jobs.ts";

let current: Study;

workerpool.worker({
  /** The study comes with its first batch only. */
  compute(batch: readonly Job[], study?: Study): Outcome[] {
    current = study ?? current;
    return computeBatch(current, batch);
  },
});
