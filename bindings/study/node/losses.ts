/**
 * Redis evicts keys one by one, and BullMQ keeps a job in two: a hash, and its id in the list of waiting or of active
 * jobs. BullMQ itself takes a job whose hash exists to be queued.
 */
import type { QueueBase } from "bullmq";
import type { Redis } from "ioredis";

/** Both lists have their oldest jobs at the end, where the search starts. */
const IS_LISTED_SCRIPT = `
  return redis.call("LPOS", KEYS[1], ARGV[1], "RANK", -1) or redis.call("LPOS", KEYS[2], ARGV[1], "RANK", -1)`;

/** The lists are read only if one of the hashes exists, so a new study does not pay for this. */
const CLEAR_SCRIPT = `
  if redis.call("EXISTS", unpack(KEYS, 3)) == 0 then return end
  local isListed = {}
  for list = 1, 2 do
    for _, id in ipairs(redis.call("LRANGE", KEYS[list], 0, -1)) do isListed[id] = true end
  end
  for at, id in ipairs(ARGV) do
    if not isListed[id] then redis.call("DEL", KEYS[2 + at]) end
  end`;

const listsOf = (queue: QueueBase): string[] => [queue.toKey("active"), queue.toKey("wait")];

/** Whether a worker has the job, or will come to it. */
export const isQueued = async (redis: Redis, queue: QueueBase, id: string): Promise<boolean> =>
  (await redis.eval(IS_LISTED_SCRIPT, 2, ...listsOf(queue), id)) !== null;

/** Removes those of the jobs that are in neither list, so that BullMQ takes them again. */
export function clearOrphans(redis: Redis, queue: QueueBase, ids: readonly string[]): Promise<unknown> {
  const keys = [...listsOf(queue), ...ids.map((id) => queue.toKey(id))];
  return redis.eval(CLEAR_SCRIPT, keys.length, ...keys, ...ids);
}
