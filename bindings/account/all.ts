import { checkInteger, checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { pauser } from "../pool/pause.ts";
import { CONTROLS, type Controls, checkCallback, checkControls, progressMeter } from "../pool/progress.ts";
import { MAX_WORKERS } from "../pool/routine.ts";
import { deriveMarket } from "./derive.ts";
import { type AccountRunner, type Assignment, attempt, parseResult, REBALANCE, toJob } from "./jobs.ts";
import { checkPolicy, POLICY_OPTIONS } from "./policy.ts";
import { rebalanceOn } from "./rebalance.ts";
import type { Account, Market, Policy, Rebalanced } from "./types.ts";

export interface RebalanceAllOptions extends Controls {
  /** Worker threads. Default: one a core. With 0, the calling thread does the work. */
  workers?: number;
  /** In place of threads: `redisQueue(url)` of `crossfolio/study/node` hands the accounts to other machines. */
  runner?: AccountRunner;
}

const MAX_ACCOUNTS = 1_000_000;

/** A batch is some tens of milliseconds of work, so that messages cost little and threads end together. */
const BATCH_ACCOUNTS = 16;
const BATCH_LOTS_AND_ASSETS = 10_000;

function batchesOf(accounts: readonly Account[], assets: number): number[][] {
  const batches: number[][] = [];
  let room = 0;
  for (let position = 0; position < accounts.length; position++) {
    const size = Math.max(
      assets + (accounts[position]?.lots?.length || 0),
      BATCH_LOTS_AND_ASSETS / BATCH_ACCOUNTS,
    );
    if (!(size <= room)) {
      batches.push([]);
      room = BATCH_LOTS_AND_ASSETS;
    }
    batches[batches.length - 1].push(position);
    room -= size;
  }
  return batches;
}

function checkCall(accounts: readonly Account[], options: RebalanceAllOptions): void {
  checkOptions("rebalanceAll", options, ["workers", "runner", ...CONTROLS]);
  checkControls(options);
  const { workers, runner } = options;
  if (workers !== undefined) checkInteger("workers", workers, 0, MAX_WORKERS);
  checkCallback("runner", runner);
  if (runner && workers !== undefined)
    throw new CrossfolioError(
      "option",
      "workers has no meaning with a runner: give it to each of its workers",
    );
  if (!Array.isArray(accounts)) throw invalidOption("accounts", "a list", accounts);
  if (accounts.length > MAX_ACCOUNTS)
    throw new CrossfolioError(
      "too-large",
      `${accounts.length} accounts exceed the limit of ${MAX_ACCOUNTS}: rebalance them in parts`,
    );
}

/** Says whether there were threads to do the work. The pool loads only if it is needed. */
async function runOnThreads(assignment: Assignment, wanted: number | undefined): Promise<boolean> {
  const { desk, batches, jobsOf, record, signal } = assignment;
  // One batch is done sooner than a thread starts.
  if (wanted === 0 || (wanted === undefined && batches.length < 2)) return false;
  const { coreCount, runTasks } = await import("../pool/threads.ts");
  const workers = Math.min(wanted ?? coreCount(), batches.length);
  if (workers === 0) return false;
  function* tasks() {
    for (const positions of batches) yield jobsOf(positions);
  }
  await runTasks(REBALANCE, desk, tasks(), { workers, signal, record });
  return true;
}

/**
 * Rebalances many accounts on one market, in worker threads or on other machines. The results are those of `rebalance`,
 * bit for bit, for any number of workers.
 * @param accounts - Each may carry a `policy` of its own, whose fields override those of `policy`.
 * @returns For each account in order, its result or the error that it met.
 * @throws CrossfolioError for a fault in the market or the options, or in a policy that no account overrides.
 * @example
 * const model = { assets: ["OAK", "ELM"], mean: [0, 0], covariance: [[0.04, 0.01], [0.01, 0.09]] };
 * const accounts = [{ cash: 5000, lots: [] }, { cash: -1, lots: [] }];
 * const results = await rebalanceAll(accounts, { model, prices: [50, 25] }, { benchmark: [0.5, 0.5], horizon: 1 });
 * results.map((result) => (result instanceof CrossfolioError ? result.code : result.trades)); // [[50, 100], "infeasible"]
 */
export async function rebalanceAll(
  accounts: readonly Account[],
  market: Market,
  policy: Partial<Policy>,
  options: RebalanceAllOptions = {},
): Promise<(Rebalanced | CrossfolioError)[]> {
  checkCall(accounts, options);
  checkOptions("the policy", policy, POLICY_OPTIONS);
  const desk = { market: deriveMarket(market), policy: policy as Policy };
  if (accounts.every((account) => account?.policy === undefined)) checkPolicy(desk.policy, desk.market);

  const results = new Array<Rebalanced | CrossfolioError>(accounts.length);
  const advance = progressMeter(accounts.length, options);
  const finish = (position: number, result: Rebalanced | CrossfolioError, resumed?: boolean): void => {
    if (position in results) return;
    results[position] = result;
    advance(1, resumed);
  };
  const assignment: Assignment = {
    desk,
    batches: batchesOf(accounts, desk.market.assets.length),
    signal: options.signal,
    isDone: (position) => position in results,
    jobsOf: (positions) =>
      positions.flatMap((position) => {
        const job = attempt(() => toJob(position, accounts[position], desk));
        if (!(job instanceof CrossfolioError)) return [job];
        finish(position, job);
        return [];
      }),
    record(outcomes, resumed) {
      for (const [position, text] of outcomes)
        finish(position, parseResult(text, accounts[position].policy), resumed);
    },
  };

  if (options.runner) await options.runner(assignment);
  else if (!(await runOnThreads(assignment, options.workers))) {
    const pause = pauser(options.signal);
    for (const [position, account] of accounts.entries()) {
      finish(
        position,
        attempt(() => rebalanceOn(account, desk.market, desk.policy)),
      );
      await pause();
    }
  }
  return results;
}
