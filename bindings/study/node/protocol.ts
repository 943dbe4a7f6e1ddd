/** What submitters and workers agree on in Redis. */
import type { QueueBase } from "bullmq";
import type { Redis } from "ioredis";
import { checkChoice, checkText, fieldsOf, invalidOption, listOf } from "../../data/checks.ts";
import release from "../generated/release.ts";
import type { Service } from "./workload.ts";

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

/** What BullMQ carries. `study` is the fingerprint of the data that the jobs share. */
export interface Message {
  release: string;
  study: string;
  jobs: readonly unknown[];
}

export function isMessage(value: unknown, { checkJob }: Service): value is Message {
  const checkMessage = fieldsOf({
    release: (name, own) => checkChoice(name, own, [release]),
    study: checkFingerprint,
    jobs: listOf(checkJob, 1),
  });
  try {
    return Boolean(checkMessage("a message", value));
  } catch {
    return false;
  }
}

/** The server's clock is the one that all machines share. */
export const serverSeconds = async (redis: Redis): Promise<number> => Number((await redis.time())[0]);

/** The keys that BullMQ makes for a queue like ours, apart from its jobs and those that it lets expire. */
const QUEUE_KEYS = ["wait", "active", "stalled", "failed", "marker", "meta", "id", "events"];
const EXPIRE_SCRIPT = `for _, key in ipairs(KEYS) do redis.call("EXPIRE", key, ARGV[1]) end`;

/** BullMQ keeps a queue and its waiting jobs for ever, so whoever may have made one of their keys dates it. */
export function expireQueue(
  redis: Redis,
  queue: QueueBase,
  jobIds: readonly string[] = [],
): Promise<unknown> {
  const keys = [...QUEUE_KEYS, ...jobIds].map((name) => queue.toKey(name));
  return redis.eval(EXPIRE_SCRIPT, keys.length, ...keys, KEEP_SECONDS);
}
