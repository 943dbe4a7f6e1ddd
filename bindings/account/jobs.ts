/** Accounts as jobs for other threads and machines. They travel as JSON, which is quicker than a structured clone. */
import type { ErrorCode } from "../data/codes.ts";
import { CrossfolioError } from "../data/errors.ts";
import type { Message } from "../data/message.ts";
import { fromText, toText } from "../pool/text.ts";
import { checkAccount } from "./checks.ts";
import type { Derived } from "./derive.ts";
import { checkPolicy, plainPolicy, policyOf } from "./policy.ts";
import { rebalanceOn } from "./rebalance.ts";
import type { Account, Policy, Rebalanced } from "./types.ts";

/** What all accounts share, which each thread is sent once. */
export interface Desk {
  market: Derived;
  policy: Policy;
}

/** The policy is the account's own, or blank. */
export type Job = readonly [position: number, account: string, policy: string];
export type Outcome = readonly [position: number, result: string];

export interface Assignment {
  desk: Desk;
  /** The positions of the accounts that travel together. */
  batches: readonly (readonly number[])[];
  /** Writes their jobs. An account that fails its checks gets its error at once, and has none. */
  jobsOf(positions: readonly number[]): Job[];
  isDone(position: number): boolean;
  /** Takes outcomes in any order, and counts a repeat once. `resumed` marks those of an earlier run. */
  record(outcomes: readonly Outcome[], resumed?: boolean): void;
  signal?: AbortSignal;
}

/** Resolves when every account is done. `redisQueue` of `crossfolio/study/node` is one. */
export type AccountRunner = (assignment: Assignment) => Promise<void>;

/** Even a fault of ours in one account stops no other. */
export function attempt<Result>(work: () => Result): Result | CrossfolioError {
  try {
    return work();
  } catch (error) {
    if (error instanceof CrossfolioError) return error;
    return new CrossfolioError("worker-failed", `the account could not be rebalanced (${error})`);
  }
}

/** Checks come first, as JSON would turn a NaN into null, and drop a function. */
export function toJob(position: number, account: Account, { market, policy }: Desk): Job {
  const text = JSON.stringify({ ...checkAccount(account), policy: undefined });
  if (account.policy === undefined) return [position, text, ""];
  checkPolicy(policyOf(account, policy), market);
  return [position, text, toText(plainPolicy(account.policy))];
}

function perform({ market, policy }: Desk, [, text, own]: Job): Rebalanced {
  const account: Account = JSON.parse(text);
  if (own !== "") account.policy = fromText(own);
  const result = rebalanceOn(account, market, policy);
  return { ...result, account: { ...result.account, policy: undefined } };
}

export const REBALANCE = {
  name: "rebalance",
  perform: (desk: Desk, jobs: readonly Job[]): Outcome[] =>
    jobs.map((job) => [job[0], JSON.stringify(attempt(() => perform(desk, job)))]),
};

/** @param policy - The account's own, which does not travel back. */
export function parseResult(text: string, policy: Account["policy"]): Rebalanced | CrossfolioError {
  const result: Rebalanced | { code: ErrorCode; parts: Message } = JSON.parse(text);
  if ("code" in result) return new CrossfolioError(result.code, result.parts);
  if (policy !== undefined) result.account.policy = plainPolicy(policy);
  return result;
}
