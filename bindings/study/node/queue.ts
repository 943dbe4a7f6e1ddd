/** Runs the jobs of a study on BullMQ, for workers on any machine. */
import type { Queue } from "bullmq";
import { checkText, fieldsOf } from "../../data/checks.ts";
import type { ErrorCode } from "../../data/codes.ts";
import { CrossfolioError } from "../../data/errors.ts";
import release from "../generated/release.ts";
import { type Assignment, batchesOf, type Job, jobKey, type Runner } from "../jobs.ts";
import { untilAborted } from "../pause.ts";
import type { QueueOptions } from "./options.ts";
import {
  type Connection,
  checkQueue,
  connect,
  disconnect,
  HEARTBEAT_SECONDS,
  KEEP_SECONDS,
  type Message,
  PREFIX,
  QUEUE_NAME,
  serverSeconds,
  studyKeys,
  WORKERS_KEY,
} from "./redis.ts";
import { fingerprintOf, type PackedStudy, packStudy, parseOutcomes, sha256 } from "./wire.ts";

/** After this long without a report, the study looks for the cause. */
const QUIET_MS = 2000;
/** A read holds up the connection, and so an abort, for at most this long. */
const POLL_MS = 200;
const MISSED_HEARTBEATS = 3;
/** Commands sent, or reports read, in one round trip. */
const CHUNK = 1000;
/** A worker that is stopped hands its jobs back, which uses up an attempt. */
const JOB_OPTIONS = { attempts: 100, removeOnComplete: true, removeOnFail: true };

const checkFailure = fieldsOf({ code: checkText, message: checkText });

/** One study on the queue. Each step is safe to repeat, so any crash is mended by doing it again. */
class Submission {
  readonly #connection: Connection;
  readonly #queue: Queue<Message>;
  readonly #assignment: Assignment;
  readonly #packed: PackedStudy;
  readonly #fingerprint: string;
  readonly #keys: ReturnType<typeof studyKeys>;
  readonly #pending: Map<string, Job>;
  /** The batches that this run has queued, by their BullMQ id. */
  readonly #queued = new Map<string, readonly Job[]>();
  #lastReport = "0";
  #quietSince = performance.now();
  #hadWorkers = true;
  #isOver = false;

  constructor(connection: Connection, assignment: Assignment) {
    this.#connection = connection;
    this.#assignment = assignment;
    this.#packed = packStudy(assignment.study);
    this.#fingerprint = fingerprintOf(this.#packed);
    this.#keys = studyKeys(this.#fingerprint);
    this.#pending = new Map(assignment.jobs.map((job) => [jobKey(job), job]));
    this.#queue = new connection.bullmq.Queue(QUEUE_NAME, {
      connection: connection.redis,
      prefix: PREFIX,
      streams: { events: { maxLen: 0 } },
    });
    // The connection reports its own troubles.
    this.#queue.on("error", () => {});
  }

  async run(): Promise<void> {
    // Workers carry on while a submitter is away.
    while (await this.#collect(true));
    await this.#submit();
    while (this.#pending.size > 0 && !this.#isOver) {
      if (!(await this.#collect(false))) await this.#investigate();
    }
  }

  /** Removes the study from Redis. If it was only interrupted, its reports stay for the next run. */
  async withdraw(keepReports: boolean): Promise<void> {
    this.#isOver = true;
    const { data, reports } = this.#keys;
    // Without its data, workers pass over whatever of the study they still meet.
    await this.#connection.redis.del(keepReports ? [data] : [data, reports]);
    const ids = [...this.#queued].filter(([, jobs]) => this.#pending.has(jobKey(jobs[0]))).map(([id]) => id);
    for (let first = 0; first < ids.length; first += CHUNK) {
      await Promise.all(ids.slice(first, first + CHUNK).map((id) => this.#queue.remove(id)));
    }
    await this.#queue.close();
  }

  /** Uploads the data and queues the unfinished jobs. BullMQ ignores an id that it already holds. */
  async #submit(): Promise<void> {
    if (this.#pending.size === 0 || this.#isOver) return;
    const { redis } = this.#connection;
    const { data } = this.#keys;
    if (!(await redis.exists(data))) {
      const parts = [this.#packed.description, ...this.#packed.values];
      await redis
        .multi()
        .del(data)
        .rpush(data, ...parts)
        .expire(data, KEEP_SECONDS)
        .exec();
    }
    const batches = batchesOf(this.#assignment.study, [...this.#pending.values()]);
    for (let first = 0; first < batches.length && !this.#isOver; first += CHUNK) {
      const entries = batches.slice(first, first + CHUNK).map((jobs) => {
        const jobId = `job-${sha256(this.#fingerprint, JSON.stringify(jobs)).slice(0, 32)}`;
        this.#queued.set(jobId, jobs);
        const data = { release, study: this.#fingerprint, jobs } as Message;
        return { name: "study", data, opts: { ...JOB_OPTIONS, jobId } };
      });
      await this.#queue.addBulk(entries);
    }
  }

  /** Records the next reports, waiting a little unless they are an earlier run's. Says if there were any. */
  async #collect(resumed: boolean): Promise<boolean> {
    const { redis } = this.#connection;
    const from = ["STREAMS", this.#keys.reports, this.#lastReport] as const;
    const streams = await (resumed
      ? redis.xread("COUNT", CHUNK, ...from)
      : redis.xread("COUNT", CHUNK, "BLOCK", POLL_MS, ...from));
    if (!streams || this.#isOver) return false;
    const outcomes = streams[0][1].flatMap(([id, [kind, text]]) => {
      this.#lastReport = id;
      if (kind === "outcomes")
        return parseOutcomes(text).filter(([job]) => this.#pending.delete(jobKey(job)));
      if (resumed) return [];
      const { code, message } = checkFailure("a failure", JSON.parse(text));
      throw new CrossfolioError(code as ErrorCode, message);
    });
    if (outcomes.length > 0) this.#assignment.record(outcomes, resumed);
    this.#quietSince = performance.now();
    return true;
  }

  /** Puts back what Redis has lost, and says so if no worker can take the jobs. */
  async #investigate(): Promise<void> {
    if (performance.now() - this.#quietSince < QUIET_MS) return;
    this.#quietSince = performance.now();
    const { redis, address, warn } = this.#connection;
    const isEmpty = (await this.#queue.getJobCountByTypes("waiting", "active")) === 0;
    if (isEmpty || !(await redis.exists(this.#keys.data))) await this.#submit();

    const since = (await serverSeconds(redis)) - MISSED_HEARTBEATS * HEARTBEAT_SECONDS;
    const releases = await redis.zrangebyscore(WORKERS_KEY, since, "+inf");
    const hasWorkers = releases.includes(release);
    if (this.#hadWorkers && !hasWorkers) {
      const others = releases.length > 0 ? ` (those of ${releases.join(", ")} refuse its jobs)` : "";
      const fault = `no worker of crossfolio ${release} is connected to ${address}${others}`;
      warn(
        "no-workers",
        `${fault}: the study waits until you start one with "crossfolio worker --queue URL"`,
      );
    }
    this.#hadWorkers = hasWorkers;
  }
}

/**
 * A `runner` that hands the jobs to the workers of a Redis server (see `serveQueue`), with a bit-identical
 * result. It needs the packages bullmq and ioredis.
 * @param url - `redis://[:password@]host[:port][/database]`, or `rediss://` for TLS.
 * @example await rasCscv(universe, { runner: studyFolder("results", redisQueue("redis://10.0.0.5")) });
 */
export function redisQueue(url: string, options: QueueOptions = {}): Runner {
  checkQueue("redisQueue", url, options);
  return async (assignment) => {
    const connection = await connect(url, options);
    const submission = new Submission(connection, assignment);
    let isFinished = false;
    try {
      await untilAborted(assignment.signal, submission.run());
      isFinished = true;
    } catch (error) {
      if ((error as Error)?.name !== "ReplyError") throw error;
      // A refused transaction keeps its reason among the errors of its commands.
      const { message } = (error as { previousErrors?: Error[] }).previousErrors?.[0] ?? (error as Error);
      const fault = `Redis at ${connection.address} refused a command (${message})`;
      throw new CrossfolioError("queue-refused", `${fault}: put that right and run the study again`);
    } finally {
      await disconnect(connection.redis, submission.withdraw(!isFinished));
    }
  };
}
