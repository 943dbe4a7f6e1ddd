import type { Data, Job, Reply, TaskName, Tasks } from "./messages.ts";

/** Stale work gets this long to end by itself, which is cheaper than a new worker. */
const PATIENCE_MS = 500;
const FAILED = { message: ["The worker failed. Change a setting to try again, or reload the page."] };

type Input<Name extends TaskName> = Parameters<Tasks[Name]>[0];

/** A worker for one task. Of the requests that come while it is busy, it takes only the last. */
export class Lane<Name extends TaskName> {
  readonly #task: Name;
  readonly #onReply: (reply: Reply<Name>, input: Input<Name>) => void;
  #worker: Worker | undefined;
  /** What the worker holds, and need not be sent again. */
  #data: Data | undefined;
  #running: Job | undefined;
  #waiting: Job | undefined;
  #deadline: number | undefined;

  constructor(task: Name, onReply: (reply: Reply<Name>, input: Input<Name>) => void) {
    this.#task = task;
    this.#onReply = onReply;
  }

  ask(input: Input<Name>, data?: Data): void {
    this.#waiting = { task: this.#task, input, data };
    if (this.#running) this.#deadline ??= window.setTimeout(() => this.#restart(), PATIENCE_MS);
    else this.#sendNext();
  }

  stop(): void {
    this.#waiting = undefined;
    if (this.#running) this.#restart();
  }

  #sendNext(): void {
    clearTimeout(this.#deadline);
    const job = this.#waiting;
    this.#running = job;
    this.#waiting = this.#deadline = undefined;
    if (!job) return;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ ...job, data: job.data === this.#data ? undefined : job.data });
    this.#data = job.data;
  }

  #receive(reply: Reply<Name>): void {
    const job = this.#running;
    if (!reply.isPartial) this.#sendNext();
    if (job) this.#onReply(reply, job.input as Input<Name>);
  }

  /** A synchronous call cannot be interrupted, except by ending its thread. */
  #end(): void {
    this.#worker?.terminate();
    this.#worker = this.#data = undefined;
  }

  #restart(): void {
    this.#end();
    this.#sendNext();
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => this.#receive(data);
    worker.onerror = worker.onmessageerror = () => {
      this.#end();
      this.#receive({ fault: FAILED });
    };
    return worker;
  }
}
