/** A server that is short of memory drops any key. Deleting one is the same to its clients, and can be aimed. */
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import release from "../../../bindings/study/generated/release.ts";
import { rasCscv } from "../../../bindings/study/index.ts";
import { expectRefusal } from "../expect.ts";
import { eventually, local, options, serve, submit, universe } from "./parties.ts";
import { programCommand, start } from "./processes.ts";
import { startRedis } from "./redis.ts";

const WAIT = `crossfolio:${release}:wait`;
const EVICT = `for _, key in ipairs(redis.call("KEYS", ARGV[1])) do redis.call("DEL", key) end`;
const evict = (client, pattern) => client.eval(EVICT, 0, pattern);
const untilQueued = (client) => eventually(async () => expect(await client.exists(WAIT)).toBe(1));

test.each(["*:wait", "*:active", "*:job-*", "*:job-[0-7]*", "*:data", "*:reports", "*:m[ae]*", "*"])(
  "a study recovers from the loss of %s, before and during the work",
  async (pattern) => {
    const { url, client } = await startRedis();
    const study = submit(url);
    await untilQueued(client);
    await evict(client, pattern);
    const worker = serve(url);
    await eventually(() => expect(study.done).toBeGreaterThan(5));
    await evict(client, pattern);
    expect(await study.result).toEqual(local);
    expect(worker.warnings).toEqual([]);
    expect(worker.done).toBeLessThan(study.total * 1.5);
    await worker.stop();
    // Whatever is left expires.
    for (const key of await client.keys("*")) expect(await client.ttl(key), key).not.toBe(-1);
  },
);

test("the jobs of a dead worker come back although the list of them is lost", async () => {
  const { url, client } = await startRedis();
  const doomed = start(programCommand({ queue: url, serve: true }));
  const study = submit(url);
  await doomed.until((line) => Number(line) >= 5);
  await doomed.kill();
  await evict(client, "*:active");
  serve(url);
  expect(await study.result).toEqual(local);
});

test("lost jobs are sent again while another study keeps the queue from being empty", async () => {
  const { url, client } = await startRedis();
  const first = submit(url);
  await untilQueued(client);
  const ids = await client.lrange(WAIT, 0, -1);
  await client.del(WAIT);
  const other = { seed: 2, strategies: ["min-variance"] };
  const second = submit(url, other);
  await eventually(async () => expect(await client.llen(WAIT)).toBe(ids.length + 1));
  serve(url);
  expect(await first.result).toEqual(local);
  expect(await second.result).toEqual(await rasCscv(universe, { ...options, ...other }));
});

test("a server that evicts the study again and again ends it with an error", async () => {
  const { url, client } = await startRedis();
  const used = Number((await client.info("memory")).match(/used_memory:(\d+)/)[1]);
  await client.config("SET", "maxmemory-policy", "allkeys-lru");
  await client.config("SET", "maxmemory", used + 2 ** 22);
  const study = submit(url);
  let isOver = false;
  const refusal = expectRefusal(study.result, "queue-refused", /lost the work 10 times.*noeviction/);
  const ending = refusal.finally(() => (isOver = true));
  // Another program uses the server as its cache.
  for (let key = 0; !isOver; key++) {
    await client.set(`cache:${key}`, Buffer.alloc(2 ** 17));
    await setTimeout(10);
  }
  await ending;
});
