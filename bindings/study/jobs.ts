/** A study as plain data, the jobs that it consists of, and the interface of whatever runs them. */
import type { Warning } from "../data/errors.ts";
import { isNetwork, type NetworkSpec } from "../data/networks.ts";
import type { Span, Table } from "../data/table.ts";
import type { CostOptions } from "../decisions/charges.ts";
import type { Factors } from "../decisions/factors.ts";
import { usesSources } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";
import type { Spread } from "./statistics.ts";

/** The kind of a strategy that is the user's own function, which stays on the calling thread. */
export const OWN_FIT = "own";

type Checked<Spec> = Spec & { name: string; window: number };

/** A built-in strategy, fitted to the window before each month. Its limits name assets of the universe. */
export type RollingStrategy = Checked<AnySpec>;
export type TrainedStrategy = Checked<NetworkSpec | { kind: typeof OWN_FIT }>;
export type StudiedStrategy = RollingStrategy | TrainedStrategy;

/** The assets that portfolios are drawn from, with NaN in their gaps. One column follows another, so a draw reads memory in order. */
export interface Universe {
  columns: Float64Array;
  assets: readonly string[];
  dates?: readonly string[];
}

/** One portfolio, as columns of the universe. */
export interface Draw {
  assets: readonly number[];
  sources: readonly (readonly number[])[];
  seed: number;
}

export interface Block extends Span {
  /** The months that are scored. */
  months: readonly Span[];
}

/** Everything that the outcome of a job depends on. */
export interface Study {
  universe: Universe;
  /** The user's own sources, which stand in for drawn ones. */
  sources: readonly Table[];
  sameDaySources: boolean;
  /** Absent where every asset is held in every month, which is then not checked. */
  checksEligibility?: boolean;
  /** A rate on the value of each month's trades, or costs that name assets of the universe. Absent if it is 0. */
  cost?: number | CostOptions;
  /** For each strategy that can take a factor model, and has no estimator. */
  factors?: Factors;
  /** The usual number of rows in a month. Absent for daily rows. */
  rowsInMonth?: number;
  strategies: readonly StudiedStrategy[];
  portfolios: readonly Draw[];
  blocks: readonly Block[];
}

/** Positions in the study's lists. A strategy that is not trained has one job, at split 0, for all splits. */
export type Job = readonly [portfolio: number, strategy: number, split: number];

/**
 * What the metrics need of one block: its log returns, the negative ones, each month's Σ|w - 1/N|, and the sum of
 * its trades, which folders of format 1 lack. `unmet` counts the months whose limits could not be met, and
 * `unproved` those whose search ended before its proof. `missed` names the limits that gave way. Counts of 0 are
 * left off the end.
 */
export type Tally = readonly [
  returns: Spread,
  losses: Spread,
  distances: Spread,
  traded?: number,
  unmet?: number,
  unproved?: number,
  missed?: readonly string[],
];

/** One tally a block, or `null` if the job diverged. */
export type Outcome = readonly [job: Job, tallies: readonly Tally[] | null];

export interface Assignment {
  study: Study;
  jobs: readonly Job[];
  /** Threads to use on this machine. */
  workers: number;
  signal?: AbortSignal;
  /** Takes outcomes in any order, and counts a repeat once. `resumed` marks those of an earlier run. */
  record(outcomes: readonly Outcome[], resumed?: boolean): void;
  /** Adds to the warnings of the study's result. */
  warn?(warning: Warning): void;
}

/** Resolves when it has recorded an outcome for every job. */
export type Runner = (assignment: Assignment) => Promise<void>;

/** Whether a strategy learns from the training blocks, rather than from each month's window alone. */
export const isTrained = (strategy: StudiedStrategy): strategy is TrainedStrategy =>
  strategy.kind === OWN_FIT || isNetwork(strategy.kind);

export const needsSources = (strategy: StudiedStrategy): boolean =>
  !isTrained(strategy) && usesSources(strategy.kind);

export const jobKey = (job: Job): string => job.join("-");

/** Some tens of milliseconds of work, in units of one asset under one classical strategy. */
const BATCH_COST = 500;
const TRANSFER_COST = 50;

/** Packs small jobs together, so that messages cost little. Each training travels alone. */
export function batchesOf({ strategies, portfolios }: Study, jobs: readonly Job[]): Job[][] {
  const costs = strategies.map((strategy) => {
    if (isTrained(strategy)) return Infinity;
    return needsSources(strategy) ? TRANSFER_COST : 1;
  });
  const batches: Job[][] = [];
  let room = 0;
  for (const job of jobs) {
    const cost = costs[job[1]] * portfolios[job[0]].assets.length;
    if (cost > room) {
      batches.push([]);
      room = BATCH_COST;
    }
    batches[batches.length - 1].push(job);
    room -= cost;
  }
  return batches;
}
