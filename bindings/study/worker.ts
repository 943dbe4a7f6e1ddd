/** The program of a worker thread. The build bundles it into a string, which `pool/threads.ts` starts. */
import workerpool from "workerpool";
import { REBALANCE } from "../account/jobs.ts";
import type { Routine } from "../pool/routine.ts";
import { BACKTEST, COMPUTE } from "./routines.ts";

const ROUTINES: readonly Routine<unknown, unknown, unknown>[] = [COMPUTE, BACKTEST, REBALANCE];

let current: unknown;

/** The data comes with its first task only. */
const methods = ROUTINES.map(({ name, perform }) => [
  name,
  (task: unknown, data?: unknown): unknown => {
    current = data ?? current;
    return perform(current, task);
  },
]);

workerpool.worker(Object.fromEntries(methods));
