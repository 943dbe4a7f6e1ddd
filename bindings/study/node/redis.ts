/** The connection to Redis, and what a study and its workers agree on there. */
import type { Redis } from "ioredis";
import { checkChoice, checkOptions, checkText, fieldsOf, invalidOption, listOf } from "../../data/checks.ts";
import type { WarningCode } from "../../data/codes.ts";
import { CrossfolioError } from "../../data/errors.ts";
import release from "../generated/release.ts";
import { checkCallback } from "../progress.ts";
import type { QueueOptions } from "./options.ts";
import { checkJob } from "./wire.ts";

export const PREFIX = "crossfolio";
/** Each release has a queue of its own, so that workers of another never take its jobs. */
export const QUEUE_NAME = release;
/** Releases, each scored by the second at which one of its workers last reported. */
export const WORKERS_KEY = `${PREFIX}:workers`;
export const HEARTBEAT_SECONDS = 2;
/** What an abandoned study leaves behind expires a week after its last job. */
export const KEEP_SECONDS = 7 * 86_400;

/** A list that holds the description and then the values, and a stream of what workers report. */
export const studyKeys = (fingerprint: string): { data: string; reports: string } => ({
  data: `${PREFIX}:study:${release}:${fingerprint}:data`,
  reports: `${PREFIX}:study:${release}:${fingerprint}:reports`,
});

function checkFingerprint(name: string, value: unknown): string {
  if (/^[0-9a-f]{64}$/.test(checkText(name, value))) return value as string;
  throw invalidOption(name, "a fingerprint", value);
}

const checkMessage = fieldsOf({
  release: (name, value) => checkChoice(name, value, [release]),
  study: checkFingerprint,
  jobs: listOf(checkJob, 1),
});
export type Message = ReturnType<typeof checkMessage>;

export function isMessage(value: unknown): value is Message {
  try {
    return Boolean(checkMessage("a message", value));
  } catch {
    return false;
  }
}

export interface Connection {
  bullmq: Pick<typeof import("bullmq"), "Queue" | "Worker" | "UnrecoverableError">;
  redis: Redis;
  /** The server's address, without its password. */
  address: string;
  warn(code: WarningCode, message: string): void;
}

const CONNECT_TIMEOUT_MS = 5000;
const RETRY_MS = 500;
/** How long to wait for Redis when tidying up. */
const FAREWELL_MS = 3000;

/** Checks the arguments of a queue function. The URL may hold a password, so no message repeats it. */
export function checkQueue(
  owner: string,
  url: string,
  options: QueueOptions,
  more: readonly string[] = [],
): void {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  if (!parts?.hostname || !/^rediss?:$/.test(parts.protocol)) {
    const form = "redis://[:password@]host[:port][/database], or rediss:// for TLS";
    throw new CrossfolioError(
      "option",
      `the queue must be a URL such as ${form}; percent-encode the password`,
    );
  }
  checkOptions(owner, options, ["onWarning", ...more]);
  checkCallback("onWarning", options.onWarning);
}

async function loadPeers(): Promise<[Connection["bullmq"], { Redis: typeof Redis }]> {
  try {
    return await Promise.all([import("bullmq"), import("ioredis")]);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new CrossfolioError(
      "queue-missing",
      "a queue needs two more packages: npm install bullmq ioredis",
      { cause },
    );
  }
}

/** Fails if Redis cannot be reached now. A connection that is lost later is reported, and retried for ever. */
export async function connect(url: string, { onWarning }: QueueOptions): Promise<Connection> {
  const [bullmq, { Redis }] = await loadPeers();
  const { protocol, host } = new URL(url);
  const address = `${protocol}//${host}`;
  const warn: Connection["warn"] = (code, message) =>
    onWarning ? onWarning({ code, message }) : process.emitWarning(message, { code });
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MS,
  });

  // Only the text of an error is kept: ioredis attaches the failed command, password and all.
  let trouble: string | undefined;
  redis.on("error", (error) => {
    trouble ??= error.message || (error as NodeJS.ErrnoException).code;
  });
  await within(CONNECT_TIMEOUT_MS, redis.connect());
  if (redis.status !== "ready" || trouble) {
    redis.disconnect();
    const fault = `cannot use Redis at ${address} (${trouble ?? "no answer"})`;
    throw new CrossfolioError(
      "queue-unreachable",
      `${fault}: check that it runs, and the address and password`,
    );
  }

  const reportLoss = (): void => {
    warn("queue-disconnected", `lost Redis at ${address}: waiting for it to come back`);
    redis.once("ready", () => redis.once("reconnecting", reportLoss));
  };
  redis.once("reconnecting", reportLoss);
  return { bullmq, redis, address, warn };
}

/** Waits for `work` to end, well or badly, but no longer than `ms`. */
function within(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    const end = (): void => {
      clearTimeout(timer);
      resolve();
    };
    work.then(end, end);
  });
}

/** Gives the last commands a moment, as they would wait for ever on a server that is gone. */
export async function disconnect(redis: Redis, lastCommands: Promise<unknown>): Promise<void> {
  await within(redis.status === "ready" ? FAREWELL_MS : 0, lastCommands);
  redis.disconnect();
}

/** The server's clock is the one that all machines share. */
export const serverSeconds = async (redis: Redis): Promise<number> => Number((await redis.time())[0]);
