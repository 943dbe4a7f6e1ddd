/** What the queue needs to know of a kind of work: a study, or accounts to rebalance. */
import type { Check } from "../../data/checks.ts";
import type { Routine } from "../../pool/routine.ts";
import type { Packed } from "./wire.ts";

/** Jobs that travel together, as what BullMQ calls one job. */
export interface Batch {
  /** Differs between the batches of a workload, and is the same for the same jobs. */
  key: string;
  /** Written only when they are sent, as all of them may not fit in memory. */
  jobs(): readonly unknown[];
  isDone(): boolean;
}

/** The side that submits. */
export interface Workload {
  /** The name of its `Service`. */
  kind: string;
  /** What its jobs share. Equal for two workloads only if all their outcomes are. */
  packed: Packed;
  /** How many batches, or reports on them, one round trip may hold. */
  batchesAtOnce: number;
  /** Cuts the jobs that are not done into batches. */
  plan(): Batch[];
  /** Takes lists of outcomes, each as JSON. They may repeat. */
  record(reports: readonly string[], resumed: boolean): void;
}

/** The side that computes. */
export interface Service<Data extends object = object, Job = unknown> {
  checkJob: Check<Job>;
  unpack(packed: Packed): Data;
  /** Refuses jobs that point past their data. */
  checkJobs?(data: Data, jobs: readonly Job[]): void;
  routine: Routine<Data, readonly Job[], unknown>;
}
