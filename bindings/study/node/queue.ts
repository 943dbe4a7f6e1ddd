/** Runs the jobs of a study, or accounts, on BullMQ, for workers on any machine. */
import type { Queue, QueueOptions as Settings } from "bullmq";
import type { Redis } from "ioredis";
import type { AccountRunner, Assignment as Accounts } from "../../account/jobs.ts";
import { checkText, fieldsOf } from "../../data/checks.ts";
import type { ErrorCode } from "../../data/codes.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { untilAborted } from "../../pool/pause.ts";
import release from "../generated/release.ts";
import type { Assignment, Runner } from "../jobs.ts";
import { accountsWorkload } from "./accounts.ts";
import { clearOrphans, isQueued } from "./losses.ts";
import type { QueueOptions } from "./options.ts";
import {
  expireQueue,
  HEARTBEAT_SECONDS,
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
import { studyWorkload } from "./studies.ts";
import { fingerprintOf, sha256 } from "./wire.ts";
import type { Batch, Workload } from "./workload.ts";

/** After this long without a report, the submitter looks for the cause. */
const QUIET_MS = 2000;
/** A read holds up the connection, and so an abort, for at most this long. */
const POLL_MS = 200;
const MISSED_HEARTBEATS = 3;
/** A server that loses a workload this often before one more job is done has no room for it. */
const MOST_LOSSES = 10;
/** Commands sent in one round trip. */
const CHUNK = 1000;
/** A worker that is stopped hands its jobs back, which uses up an attempt. */
const JOB_OPTIONS = { attempts: 100, removeOnComplete: true, removeOnFail: true };

const checkFailure = fieldsOf({ code: checkText, message: checkText });

type Queued = Batch & { id: string };

/** One workload on the queue. Each step is safe to repeat, so any crash is mended by doing it again. */
class Submission {
  readonly #connection: Connection;
  readonly #queue: Queue<Message>;
  readonly #workload: Workload;
  readonly #fingerprint: string;
  readonly #keys: ReturnType<typeof studyKeys>;
  /** In the order of the queue. They are made once, so that one which is sent again keeps its id. */
  #batches: Queued[] = [];
  #losses = 0;
  #lastReport = "0";
  #quietSince = performance.now();
  #hadWorkers = true;
  #isOver = false;

  constructor(connection: Connection, workload: Workload) {
    this.#connection = connection;
    this.#workload = workload;
    this.#fingerprint = fingerprintOf(workload.packed);
    this.#keys = studyKeys(this.#fingerprint);
    this.#queue = this.#queueOn(connection.redis, { skipMetasUpdate: true });
  }

  async run(): Promise<void> {
    // Workers carry on while a submitter is away.
    while (await this.#collect(true));
    this.#batches = this.#workload.plan().map((batch) => ({
      ...batch,
      id: `job-${sha256(this.#fingerprint, batch.key).slice(0, 32)}`,
    }));
    await this.#submit();
    while (!this.#isDone() && !this.#isOver) {
      if (!(await this.#collect(false))) await this.#investigate();
    }
  }

  /** Removes the workload from Redis. If it was only interrupted, its reports stay for the next run. */
  async withdraw(keepReports: boolean): Promise<void> {
    this.#isOver = true;
    const { data, reports } = this.#keys;
    // Without its data, workers pass over whatever of it they still meet.
    await this.#connection.redis.del(keepReports ? [data] : [data, reports]);
    const ids = this.#unfinished().map(({ id }) => id);
    for (let first = 0; first < ids.length; first += CHUNK) {
      await Promise.all(ids.slice(first, first + CHUNK).map((id) => this.#queue.remove(id)));
    }
    await expireQueue(this.#connection.redis, this.#queue);
    await this.#queue.close();
  }

  /** The last batch is the last to be done, as a rule, so this seldom looks further. */
  #isDone(): boolean {
    while (this.#batches.at(-1)?.isDone()) this.#batches.pop();
    return this.#batches.length === 0;
  }

  #unfinished(): Queued[] {
    this.#batches = this.#batches.filter((batch) => !batch.isDone());
    return this.#batches;
  }

  #queueOn(connection: Redis, settings: Partial<Settings>): Queue<Message> {
    const common = { connection, prefix: PREFIX, streams: { events: { maxLen: 0 } } };
    // The connection reports its own troubles.
    return new this.#connection.bullmq.Queue<Message>(QUEUE_NAME, { ...common, ...settings }).on(
      "error",
      () => {},
    );
  }

  /** Uploads the data and queues the unfinished jobs. */
  async #submit(): Promise<void> {
    if (this.#isDone() || this.#isOver) return;
    const { data } = this.#keys;
    const { packed, batchesAtOnce } = this.#workload;
    const parts = [packed.description, ...packed.values];
    const batches = this.#unfinished();
    let first = 0;
    await transfer(this.#connection, async (link) => {
      if (!(await link.exists(data)) && !this.#isOver)
        await link
          .multi()
          .del(data)
          .rpush(data, ...parts)
          .expire(data, KEEP_SECONDS)
          .exec();
      for (; first < batches.length && !this.#isOver; first += batchesAtOnce)
        await this.#enqueue(link, batches.slice(first, first + batchesAtOnce));
    });
  }

  /** One transaction, so that no crash leaves a job without its expiry. BullMQ ignores an id that it holds. */
  async #enqueue(link: Redis, batches: readonly Queued[]): Promise<void> {
    const ids = batches.map(({ id }) => id);
    const entries = batches.map(({ id, jobs }) => {
      const data = { release, study: this.#fingerprint, jobs: jobs() };
      return { name: this.#workload.kind, data, opts: { ...JOB_OPTIONS, jobId: id } };
    });
    await link.multi({ pipeline: false });
    const queue = this.#queueOn(link, { skipVersionCheck: true });
    await clearOrphans(link, queue, ids);
    await queue.addBulk(entries);
    await expireQueue(link, queue, ids);
    const refusal = (await link.exec())?.find(([error]) => error)?.[0];
    await queue.close();
    if (refusal) throw refusal;
  }

  /** Records the next reports, waiting a little unless they are an earlier run's. Says if there were any. */
  async #collect(resumed: boolean): Promise<boolean> {
    const { redis } = this.#connection;
    const from = ["STREAMS", this.#keys.reports, this.#lastReport] as const;
    const count = this.#workload.batchesAtOnce;
    const streams = await (resumed
      ? redis.xread("COUNT", count, ...from)
      : redis.xread("COUNT", count, "BLOCK", POLL_MS, ...from));
    if (!streams || this.#isOver) return false;
    const reports = streams[0][1].flatMap(([id, [kind, text]]) => {
      this.#lastReport = id;
      if (kind === "outcomes") return text;
      if (resumed) return [];
      const { code, message } = checkFailure("a failure", JSON.parse(text));
      throw new CrossfolioError(code as ErrorCode, message);
    });
    this.#workload.record(reports, resumed);
    this.#quietSince = performance.now();
    this.#losses = 0;
    return true;
  }

  /** Puts back what Redis has lost, and says so if no worker can take the jobs. */
  async #investigate(): Promise<void> {
    if (performance.now() - this.#quietSince < QUIET_MS) return;
    this.#quietSince = performance.now();
    const { redis } = this.#connection;
    await this.#mendLosses();

    const since = (await serverSeconds(redis)) - MISSED_HEARTBEATS * HEARTBEAT_SECONDS;
    const releases = await redis.zrangebyscore(WORKERS_KEY, since, "+inf");
    const hasWorkers = releases.includes(release);
    if (this.#hadWorkers && !hasWorkers) await this.#explainSilence(releases);
    this.#hadWorkers = hasWorkers;
  }

  /** Looks only for the data and the oldest batch: any other that is lost becomes the oldest in its turn. */
  async #mendLosses(): Promise<void> {
    const { redis, address } = this.#connection;
    const [oldest] = this.#unfinished();
    if ((await redis.exists(this.#keys.data)) && (await isQueued(redis, this.#queue, oldest.id))) return;
    // The batch may have left the queue just now, by being done.
    if (await this.#collect(false)) return;
    if (++this.#losses < MOST_LOSSES) return this.#submit();
    const fault = `Redis at ${address} lost the work ${MOST_LOSSES} times before a job was done`;
    throw new CrossfolioError(
      "queue-refused",
      `${fault}: give it more memory, and maxmemory-policy noeviction`,
    );
  }

  /** Workers also fall silent when Redis takes no writes, as when it is full. */
  async #explainSilence(releases: readonly string[]): Promise<void> {
    const { redis, address, warn } = this.#connection;
    const answer = await redis.set(`${PREFIX}:probe`, "", "PX", 1).catch((error: unknown) => error);
    if (isRefusal(answer))
      return warn(
        "queue-refused",
        `${describeRefusal(address, answer)}: the work waits until that is put right`,
      );
    const others = releases.length > 0 ? ` (those of ${releases.join(", ")} refuse its jobs)` : "";
    const fault = `no worker of crossfolio ${release} is connected to ${address}${others}`;
    warn("no-workers", `${fault}: the work waits until you start one with "crossfolio worker --queue URL"`);
  }
}

/**
 * A `runner`, for a study or for `rebalanceAll`, that hands the jobs to the workers of a Redis server (see `serveQueue`), with a bit-identical
 * result. It needs the packages bullmq and ioredis.
 * @param url - `redis://[[user]:password@]host[:port][/database]`, or `rediss://` for TLS.
 * @example
 * const universe = Array.from({ length: 1260 }, () => Array.from({ length: 30 }, () => 0.02 * (Math.random() - 0.49)));
 * await rasCscv(universe, { sizes: [5], portfolios: 4, runner: studyFolder("results", redisQueue("redis://10.0.0.5")) });
 */
export function redisQueue(url: string, options: QueueOptions = {}): Runner & AccountRunner {
  const server = checkQueue("redisQueue", url, options);
  return async (assignment: Assignment | Accounts) => {
    const workload = "study" in assignment ? studyWorkload(assignment) : accountsWorkload(assignment);
    const connection = await connect(server, options);
    const submission = new Submission(connection, workload);
    let isFinished = false;
    try {
      await untilAborted(assignment.signal, submission.run());
      isFinished = true;
    } catch (error) {
      throw codedRefusal(connection.address, error);
    } finally {
      await disconnect(connection.redis, submission.withdraw(!isFinished));
    }
  };
}
