/** Runs tasks on this machine: in worker threads under Node, and in web workers in a browser. */
import workerpool, { coreCount } from "#workerpool";
import { CrossfolioError } from "../data/errors.ts";
import source from "./generated/worker.ts";
import { pauser, untilAborted } from "./pause.ts";
import type { Routine } from "./routine.ts";

export { coreCount };

/** Each thread is a pool of one, as only then can we know which data it already holds. */
interface Thread {
  pool: ReturnType<typeof workerpool.pool>;
  data?: object;
}

/** Threads that start when first needed, and are sent the data only when they lack it. */
export class Threads {
  readonly #script: string;
  readonly #all: Thread[];
  readonly #idle: Thread[];
  readonly #waiting: ((thread: Thread) => void)[] = [];
  #isClosed = false;

  constructor(count: number) {
    if (coreCount() === 0)
      throw new CrossfolioError("worker-failed", "this host has no threads: use workers: 0");
    const isNode = workerpool.platform === "node";
    this.#script = isNode ? source : URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    // Flags of the parent, such as --input-type, would change how the script is read.
    const options = {
      maxWorkers: 1,
      workerTerminateTimeout: 1,
      workerThreadOpts: { eval: true, execArgv: [] },
    };
    this.#all = Array.from({ length: count }, () => ({ pool: workerpool.pool(this.#script, options) }));
    this.#idle = [...this.#all];
  }

  async run<Data extends object, Task, Result>(
    { name }: Routine<Data, Task, Result>,
    data: Data,
    task: Task,
  ): Promise<Result> {
    const thread = this.#idle.pop() ?? (await new Promise<Thread>((resolve) => this.#waiting.push(resolve)));
    try {
      if (this.#isClosed) throw new Error("the threads were stopped");
      const result = thread.pool.exec(name, thread.data === data ? [task] : [task, data]);
      thread.data = data;
      return await result;
    } catch (error) {
      thread.data = undefined;
      throw revive(error as CrossfolioError);
    } finally {
      const next = this.#waiting.shift();
      if (next) next(thread);
      else this.#idle.push(thread);
    }
  }

  /** Stops the threads in mid-job. What they were computing rejects. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#all.map(({ pool }) => pool.terminate(true)));
    if (this.#script !== source) URL.revokeObjectURL(this.#script);
  }
}

/** An error loses its class between threads. */
function revive({ name, code, message, parts }: CrossfolioError): CrossfolioError {
  if (name === "CrossfolioError") return new CrossfolioError(code, parts);
  const remedy = "use fewer workers if memory ran out, or workers: 0 where threads are forbidden";
  // After its first line, workerpool's message quotes the whole script.
  return new CrossfolioError("worker-failed", `a worker failed (${message.split("\n", 1)}): ${remedy}`);
}

/** Performs every task, and records each result as it comes. Tasks are drawn only as threads come free. */
export async function runTasks<Data extends object, Task, Result>(
  routine: Routine<Data, Task, Result>,
  data: Data,
  tasks: IterableIterator<Task>,
  { workers, signal, record }: { workers: number; signal?: AbortSignal; record(result: Result): void },
): Promise<void> {
  signal?.throwIfAborted();
  if (workers === 0) {
    const pause = pauser(signal);
    for (const task of tasks) {
      record(routine.perform(data, task));
      await pause();
    }
    return;
  }

  const threads = new Threads(workers);
  const feed = async (): Promise<void> => {
    for (const task of tasks) record(await threads.run(routine, data, task));
  };
  try {
    // With two feeders a thread, the next task leaves before the last one is recorded.
    await untilAborted(signal, Promise.all(Array.from({ length: 2 * workers }, feed)));
  } finally {
    await threads.close();
  }
}
