/** What the page and its workers say to each other. */
import type { Table, Warning } from "crossfolio";
import type { CsvTable, Lot } from "crossfolio/csv";
import type { Held } from "../../bindings/csv/account.ts";
import type { Quotes, Reading } from "../../bindings/csv/prepare.ts";
import type { Message } from "../../bindings/data/message.ts";
import type { TASKS } from "./worker.ts";

export const ROLES = ["target", "sources", "holdings", "benchmark"] as const;
export type Role = (typeof ROLES)[number];

/** A file loses its identity between threads, so it travels with a number. */
export interface Upload {
  id: number;
  file: File;
  reading: Reading;
  /** For a source: which of its columns stands for which asset, as `A=V, B=W`. */
  pairs?: string;
  /** For holdings or a benchmark: the column of each role, as `shares=Aantal`. */
  map?: string;
}

/** With no file at all, the demo's are used. */
export type Uploads = Record<Role, Upload[]>;

/** What `rebalance` needs beside the prices. */
export interface Books {
  benchmark: Record<string, number>;
  lots: Lot[];
  /** Of each account in the holdings. */
  cash: Map<string, number>;
  currency: string | undefined;
  /** False for holdings that give no lot's cost and date. */
  isTaxable: boolean;
  warnings: Warning[];
}

/** What the files hold. */
export interface Data {
  target: CsvTable;
  sources: Table[];
  /** The names of the target and the sources. */
  datasets: string[];
  periodsPerYear: number | undefined;
  /** If the target holds prices. */
  quotes?: Quotes;
  holdings?: Held;
  /** If there is a benchmark. */
  books?: Books;
  notes: string[];
  warnings: Warning[];
}

/** The controls that apply to the strategy. A slider at its far end sets nothing. */
export interface Settings {
  strategy: string;
  risk?: string;
  estimator?: string;
  cap?: number;
  maxTurnover?: number;
  maxAssets?: number;
  cash?: number;
  window?: number;
  block?: number;
  cost?: number;
  rebalanceEvery?: number;
}

/** The places of the slider between tax and tracking error. */
export const RISK_AVERSIONS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];

/** The account's controls, in the units of a policy. */
export interface PolicySettings {
  riskAversion: number;
  shortRate?: number;
  longRate?: number;
  cash?: number;
  lotSize?: number;
  minTrade?: number;
  ticketFee?: number;
  tradingCost?: number;
  window?: number;
}

export interface Fault {
  /** The options that it names are controls of the page. */
  message: Message;
  /** The number of the file at fault. */
  file?: number;
}

export type Attempt<Value> = { value: Value; fault?: never } | { value?: never; fault: Fault };

export type Tasks = typeof TASKS;
export type TaskName = keyof Tasks;
export type Output<Name extends TaskName> = Awaited<ReturnType<Tasks[Name]>>;
export type Reply<Name extends TaskName> = Attempt<Output<Name>> & { isPartial?: boolean };

export interface Job {
  task: TaskName;
  input: Uploads | Settings | PolicySettings;
  /** Left out if the worker has it. */
  data?: Data;
}
