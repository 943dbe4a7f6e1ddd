/** What the page and its workers say to each other. */
import type { Table, Warning } from "crossfolio";
import type { CsvTable } from "crossfolio/csv";
import type { Held } from "../../bindings/csv/account.ts";
import type { Quotes, Reading } from "../../bindings/csv/prepare.ts";
import type { Message } from "../../bindings/data/message.ts";
import type { TASKS } from "./worker.ts";

export const ROLES = ["target", "sources", "holdings"] as const;
export type Role = (typeof ROLES)[number];

/** A file loses its identity between threads, so it travels with a number. */
export interface Upload {
  id: number;
  file: File;
  reading: Reading;
  /** For a source: which of its columns stands for which asset, as `A=V, B=W`. */
  pairs?: string;
  /** For holdings: the column of each role, as `shares=Aantal`. */
  map?: string;
}

/** With no file at all, the demo's are used. */
export type Uploads = Record<Role, Upload[]>;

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
  notes: string[];
  warnings: Warning[];
}

/** The controls that apply to the strategy. A slider at its far end sets nothing. */
export interface Settings {
  strategy: string;
  risk?: string;
  cap?: number;
  maxTurnover?: number;
  maxAssets?: number;
  cash?: number;
  window?: number;
  block?: number;
  cost?: number;
  rebalanceEvery?: number;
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
  input: Uploads | Settings;
  /** Left out if the worker has it. */
  data?: Data;
}
