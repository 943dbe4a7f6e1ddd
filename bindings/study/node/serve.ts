/** A worker: takes jobs from the queue and computes them in threads, which leaves this one free to renew locks. */
import { once } from "node:events";
import type { Worker } from "bullmq";
import { checkInteger } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { untilAborted } from "../../pool/pause.ts";
import { checkCallback, checkControls } from "../../pool/progress.ts";
import { MAX_WORKERS } from "../../pool/routine.ts";
import { coreCount, Threads } from "../../pool/threads.ts";
import release from "../generated/release.ts";
import { ACCOUNTS_SERVICE } from "./accounts.ts";
import type { QueueOptions } from "./options.ts";
import {
  expireQueue,
  HEARTBEAT_SECONDS,
  isMessage,
  KEEP_SECONDS,
  type Message,
  PREFIX,
  QUEUE_NAME,
  serverSeconds,
  studyKeys,
  WORKERS_KEY,
} from "./protocol.ts";
import {
  type Connection,
  checkQueue,
  codedRefusal,
  connect,
  describeRefusal,
  disconnect,
  isRefusal,
  transfer,
} from "./redis.ts";
import { STUDY_SERVICE } from "./studies.ts";
import { fingerprintOf } from "./wire.ts";
import type { Service } from "./workload.ts";

export interface ServeOptions extends QueueOptions {
  /** Threads. Default: one a core. */
  workers?: number;
  /** Ends the service. Jobs in hand go back to the queue. */
  signal?: AbortSignal;
  /** Called once the worker is connected. `address` has no password. */
  onReady?: (worker: { address: string; release: string; workers: number }) => void;
  /** Called with the number of jobs that this worker has finished so far. */
  onProgress?: (progress: { done: number }) => void;
}

/** The jobs of a dead worker return to the queue within about a lock and two checks. */
const STALLING = { lockDuration: 10_000, stalledInterval: 2500, maxStalledCount: 100 };
const WORKLOADS_KEPT = 4;

/** By the name of a job. */
const SERVICES = new Map<string, Service>([
  ["study", STUDY_SERVICE],
  ["accounts", ACCOUNTS_SERVICE],
]);

/** Adds a report only while its study exists, so that a late one leaves nothing behind. */
const REPORT_SCRIPT = `
  if redis.call("EXPIRE", KEYS[1], ARGV[1]) == 0 then return end
  redis.call("XADD", KEYS[2], "*", ARGV[2], ARGV[3])
  redis.call("EXPIRE", KEYS[2], ARGV[1])`;

async function download(
  connection: Connection,
  fingerprint: string,
  service: Service,
): Promise<object | undefined> {
  const [description, ...values] = await transfer(connection, (link) =>
    link.lrangeBuffer(studyKeys(fingerprint).data, 0, -1),
  );
  if (!description) return undefined;
  const packed = { description: description.toString(), values };
  if (fingerprintOf(packed) !== fingerprint) throw new Error("its data in Redis is damaged");
  return service.unpack(packed);
}

/** Downloads the data of each workload once. Gives `undefined` for one that has ended or was withdrawn. */
function dataCache(
  connection: Connection,
): (fingerprint: string, service: Service) => Promise<object | undefined> {
  const kept = new Map<string, Promise<object | undefined>>();
  return async (fingerprint, service) => {
    const isLive = await connection.redis.exists(studyKeys(fingerprint).data);
    const pending = isLive
      ? (kept.get(fingerprint) ?? download(connection, fingerprint, service))
      : undefined;
    // A Map keeps the order of insertion, so the least recently used comes first.
    kept.delete(fingerprint);
    if (pending) kept.set(fingerprint, pending);
    if (kept.size > WORKLOADS_KEPT) kept.delete([...kept.keys()][0]);
    let data: object | undefined;
    try {
      data = await pending;
      return data;
    } finally {
      if (!data) kept.delete(fingerprint);
    }
  };
}

/** Returns the function that handles one message of the queue. */
function handlerOf(
  connection: Connection,
  threads: Threads,
  { signal, onProgress }: ServeOptions,
): (job: { id?: string; name?: string; data: unknown }) => Promise<void> {
  const { bullmq, redis, warn } = connection;
  const dataOf = dataCache(connection);
  let done = 0;

  const reportOn = async (
    { study: fingerprint, jobs }: Message,
    service: Service,
  ): Promise<[kind: string, body: unknown] | undefined> => {
    try {
      const data = await dataOf(fingerprint, service);
      if (!data) return undefined;
      service.checkJobs?.(data, jobs);
      return ["outcomes", await threads.run(service.routine, data, jobs)];
    } catch (error) {
      // Neither is a fault of the work, so the job goes back to the queue.
      if (signal?.aborted || isRefusal(error)) throw error;
      const code = error instanceof CrossfolioError ? error.code : "worker-failed";
      const message = `a worker could not do its jobs: ${(error as Error).message}`;
      warn(code, message);
      return ["failure", { code, message }];
    }
  };

  return async ({ id, name, data: message }) => {
    // Only the id is left of a job that Redis has evicted. Its submitter sends it again.
    if (name === undefined) return;
    const service = SERVICES.get(name);
    if (!service || !isMessage(message, service)) {
      const refusal = `refused job ${id}, which is not one of crossfolio ${release}`;
      warn("job-refused", refusal);
      throw new bullmq.UnrecoverableError(refusal);
    }
    const [kind, body] = (await reportOn(message, service)) ?? [];
    if (!kind) return;
    const { data, reports } = studyKeys(message.study);
    await redis.eval(REPORT_SCRIPT, 2, data, reports, KEEP_SECONDS, kind, JSON.stringify(body));
    if (kind !== "outcomes") return;
    done += message.jobs.length;
    onProgress?.({ done });
  };
}

async function reportPresence({ redis }: Connection): Promise<void> {
  const now = await serverSeconds(redis);
  await redis
    .multi()
    .zadd(WORKERS_KEY, now, release)
    .expire(WORKERS_KEY, 5 * HEARTBEAT_SECONDS)
    .exec();
}

/**
 * BullMQ backs off only from a lost connection, and repeats a refused command at once. So a refusal pauses the
 * worker until a heartbeat gets through. Returns the function that ends the heartbeat.
 */
function supervise(connection: Connection, worker: Worker): () => void {
  const { redis, address, warn } = connection;
  const pauseOn = (error: unknown): void => {
    if (!isRefusal(error)) return;
    void worker.pause(true);
    warn("queue-refused", `${describeRefusal(address, error)}: the worker waits until that is put right`);
  };
  const expire = (job?: { id?: string }): Promise<unknown> =>
    expireQueue(redis, worker, job?.id ? [job.id] : []).catch(pauseOn);
  worker.on("error", pauseOn);
  worker.on("failed", (_, error) => pauseOn(error));
  worker.on("active", expire).on("failed", expire);

  const beat = async (): Promise<void> => {
    if (redis.status !== "ready") return;
    await expire();
    await reportPresence(connection);
    if (worker.isPaused() && !worker.closing) await worker.resume();
  };
  const heartbeat = setInterval(() => beat().catch(pauseOn), 1000 * HEARTBEAT_SECONDS);
  return () => clearInterval(heartbeat);
}

/**
 * Works on the studies and accounts that `redisQueue` submits to a Redis server, until the signal fires; then it resolves.
 * It needs no files: the data of each comes through Redis, once. It rejects if Redis cannot be used at the
 * start. Later it waits while Redis is away or refuses commands.
 * @example await serveQueue("redis://10.0.0.5", { signal: AbortSignal.timeout(3_600_000) });
 */
export async function serveQueue(url: string, options: ServeOptions = {}): Promise<void> {
  const server = checkQueue("serveQueue", url, options, ["workers", "signal", "onReady", "onProgress"]);
  checkControls(options);
  const { signal = new AbortController().signal, onReady } = options;
  checkCallback("onReady", onReady);
  const workers = checkInteger("workers", options.workers ?? coreCount(), 1, MAX_WORKERS);
  const connection = await connect(server, options);
  const { bullmq, redis, address } = connection;
  await untilAborted(signal, reportPresence(connection)).catch((error) => {
    if (!isRefusal(error)) return;
    redis.disconnect();
    throw codedRefusal(address, error);
  });

  const threads = new Threads(workers);
  // One job more than threads, so that none waits for Redis between two.
  const settings = { connection: redis, prefix: PREFIX, concurrency: workers + 1, ...STALLING };
  // Connecting has checked the server. Should BullMQ's own check be refused, it would never recover.
  const worker = new bullmq.Worker(QUEUE_NAME, handlerOf(connection, threads, options), {
    ...settings,
    skipVersionCheck: true,
    // An evicted job has lost its own option for this.
    removeOnComplete: { count: 0 },
  });
  const endHeartbeat = supervise(connection, worker);
  try {
    onReady?.({ address, release, workers });
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    endHeartbeat();
    const closing = Promise.all([worker.close(redis.status !== "ready"), threads.close()]);
    await disconnect(
      redis,
      closing.then(() => expireQueue(redis, worker)),
    );
  }
}
