/** The connection to Redis: how it is made, and what its losses and refusals mean. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { checkOptions } from "../../data/checks.ts";
import type { WarningCode } from "../../data/codes.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { checkCallback } from "../../pool/progress.ts";
import type { QueueOptions } from "./options.ts";
import { serverSeconds } from "./protocol.ts";
import { type Server, serverOf } from "./url.ts";

export interface Connection {
  bullmq: Pick<typeof import("bullmq"), "Queue" | "Worker" | "UnrecoverableError">;
  redis: Redis;
  /** The server's address, without its password. */
  address: string;
  warn(code: WarningCode, message: string): void;
}

const OLDEST_REDIS = "6.2";
const CONNECT_TIMEOUT_MS = 5000;
const RETRY_MS = 500;
/** How long to wait for Redis when tidying up. */
const FAREWELL_MS = 3000;
/** A warning is given again only if its cause has been away for this long. */
const EPISODE_MS = 60_000;
/** Redis hangs up on what is over its size limits, so a transfer cut off this often is not bad luck. */
const TRANSFER_ATTEMPTS = 6;

/** Checks the arguments of a queue function. */
export function checkQueue(
  owner: string,
  url: string,
  options: QueueOptions,
  more: readonly string[] = [],
): Server {
  const server = serverOf(url);
  checkOptions(owner, options, ["onWarning", ...more]);
  checkCallback("onWarning", options.onWarning);
  return server;
}

async function loadPeers(): Promise<[Connection["bullmq"], { Redis: typeof Redis }]> {
  try {
    return [await import("bullmq"), await import("ioredis")];
  } catch (cause) {
    const remedy = "npm install bullmq ioredis, and leave them out of any bundle";
    throw new CrossfolioError("queue-missing", `a queue needs two more packages: ${remedy}`, { cause });
  }
}

/** Whether Redis itself answered with this error. */
export const isRefusal = (error: unknown): error is Error => (error as Error)?.name === "ReplyError";

/** Only the text of an error is ever kept: ioredis attaches the failed command, password and all. */
function reasonOf(error: Error & { previousErrors?: Error[]; code?: string }): string {
  // A refused transaction keeps its reason among the errors of its commands.
  const text = (error.previousErrors?.[0] ?? error).message || String(error.code);
  // The place in a script tells a user nothing, and quoted arguments may be the password.
  return text.replace(/( script: \w+, on @|, with args beginning with).*/s, "");
}

export const describeRefusal = (address: string, refusal: Error): string =>
  `Redis at ${address} refused a command (${reasonOf(refusal)})`;

/** A refusal as a coded error. Any other error stays as it is. */
export function codedRefusal(address: string, error: unknown): unknown {
  if (!isRefusal(error)) return error;
  return new CrossfolioError(
    "queue-refused",
    `${describeRefusal(address, error)}: put that right and start again`,
  );
}

function warner({ onWarning }: QueueOptions): Connection["warn"] {
  const lastMet = new Map<string, number>();
  return (code, message) => {
    const now = performance.now();
    for (const [known, time] of lastMet) if (now - time > EPISODE_MS) lastMet.delete(known);
    const isRepeat = lastMet.has(message);
    lastMet.set(message, now);
    if (isRepeat) return;
    if (onWarning) onWarning({ code, message });
    else process.emitWarning(message, { code });
  };
}

/** Fails if Redis cannot be used now. A connection that is lost later is reported, and retried for ever. */
export async function connect({ address, options }: Server, queueOptions: QueueOptions): Promise<Connection> {
  const [bullmq, { Redis }] = await loadPeers();
  const redis = new Redis({
    ...options,
    lazyConnect: true,
    // The first check is ours: that of ioredis lets a user without INFO pass, whom BullMQ then fails.
    enableReadyCheck: false,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MS,
  });
  let trouble: Error | undefined;
  const note = (error: Error): void => {
    trouble ??= error;
  };
  redis.on("error", note);
  const greeting = redis.connect().then(() => redis.info("server"));
  const info = await within(CONNECT_TIMEOUT_MS, greeting.catch(note));
  if (!info || trouble) {
    redis.disconnect();
    const reason = trouble ? reasonOf(trouble) : "no answer";
    if (isRefusal(trouble) && /'info'/i.test(reason)) throw codedRefusal(address, trouble);
    const remedy = "check that it runs, and the address and password";
    throw new CrossfolioError("queue-unreachable", `cannot use Redis at ${address} (${reason}): ${remedy}`);
  }
  const version = info.match(/redis_version:([\d.]+)/)?.[1] ?? OLDEST_REDIS;
  if (version.localeCompare(OLDEST_REDIS, "en", { numeric: true }) < 0) {
    redis.disconnect();
    throw new CrossfolioError(
      "queue-refused",
      `Redis at ${address} is ${version}: use ${OLDEST_REDIS} or later`,
    );
  }
  // After a restart, commands wait until Redis has loaded its data.
  redis.options.enableReadyCheck = true;

  const warn = warner(queueOptions);
  redis.on("reconnecting", () =>
    warn("queue-disconnected", `lost Redis at ${address}: waiting for it to come back`),
  );
  return { bullmq, redis, address, warn };
}

/**
 * Moves data over a connection of its own, and starts again if that is lost. The shared connection would
 * resend half a transaction, and would resend for ever what Redis hangs up on.
 * @param work - Must be safe to repeat.
 */
export async function transfer<Result>(
  { redis, address }: Connection,
  work: (link: Redis) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 0; attempt < TRANSFER_ATTEMPTS; attempt++) {
    // This waits while Redis is away, so an outage uses up no attempts.
    await serverSeconds(redis);
    const link = redis.duplicate({ retryStrategy: null }).on("error", () => {});
    const hangUp = (): void => link.disconnect();
    redis.once("end", hangUp);
    try {
      await link.connect();
      return await work(link);
    } catch (error) {
      if (isRefusal(error) && !/Protocol error/.test(reasonOf(error))) throw error;
    } finally {
      redis.off("end", hangUp);
      hangUp();
    }
    await sleep(RETRY_MS);
  }
  const fault = `Redis at ${address} hung up on the data ${TRANSFER_ATTEMPTS} times`;
  const limits = "proto-max-bulk-len, client-query-buffer-limit, client-output-buffer-limit and maxclients";
  throw new CrossfolioError("queue-refused", `${fault}: check the network, and its limits ${limits}`);
}

/** Waits for `work`, but no longer than `ms`. Gives its result, if it had one by then. */
function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

/** Gives the last commands a moment, as they would wait for ever on a server that is gone. */
export async function disconnect(redis: Redis, lastCommands: Promise<unknown>): Promise<void> {
  await within(redis.status === "ready" ? FAREWELL_MS : 0, lastCommands);
  redis.disconnect();
}
