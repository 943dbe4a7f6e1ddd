import { expect, onTestFinished, test } from "vitest";
import { rebalanceAll } from "../../bindings/account/index.ts";
import release from "../../bindings/study/generated/release.ts";
import { redisQueue } from "../../bindings/study/node/index.ts";
import { eventually, local, serve, submit } from "../study/node/parties.ts";
import { programCommand, start } from "../study/node/processes.ts";
import { startRedis } from "../study/node/redis.ts";
import { accounts, expected, market, policy } from "./book.ts";

const run = (url, own = accounts, options = {}) =>
  rebalanceAll(own, market, policy, { runner: redisQueue(url, { onWarning() {} }), ...options });
const ownKeys = async (client) => (await client.keys("*")).filter((key) => /:study:|:job-/.test(key));
const repeated = (list, times) => Array(times).fill(list).flat();

test("accounts get the local results, the market is sent once, and nothing is left behind", async () => {
  const { url, client } = await startRedis();
  const monitor = await client.monitor();
  onTestFinished(() => monitor.disconnect());
  const commands = [];
  monitor.on("monitor", (_, [name, key]) => commands.push(`${name} ${key}`));
  serve(url, { workers: 2 });
  expect(await run(url)).toStrictEqual(expected);
  expect(commands.filter((command) => /^(rpush|lrange) .*:data$/.test(command))).toHaveLength(2);
  await eventually(async () => expect(await ownKeys(client)).toEqual([]));
});

test("other accounts on the same market, and a study, share the workers but not their results", async () => {
  const { url } = await startRedis();
  serve(url);
  serve(url);
  const results = await Promise.all([run(url), run(url, accounts.toReversed()), submit(url).result]);
  expect(results).toEqual([expected, expected.toReversed(), local]);
});

test("the accounts of a worker that is killed go to another", async () => {
  const { url, client } = await startRedis();
  const doomed = start(programCommand({ queue: url, serve: true }));
  const results = run(url, repeated(accounts, 10));
  await doomed.until((line) => Number(line) > 0);
  await doomed.kill();
  expect(await client.llen(`crossfolio:${release}:active`)).toBeGreaterThan(0);
  serve(url);
  expect(await results).toEqual(repeated(expected, 10));
});

test("clients' data is dated while it waits, and withdrawn by an abort", async () => {
  const { url, client } = await startRedis();
  const controller = new AbortController();
  const results = run(url, accounts, { signal: controller.signal });
  await eventually(async () => expect(await client.keys("*:job-*")).toHaveLength(7));
  for (const key of await client.keys("*")) expect(await client.ttl(key), key).not.toBe(-1);
  controller.abort();
  await expect(results).rejects.toMatchObject({ name: "AbortError" });
  expect(await ownKeys(client)).toEqual([]);
});

test("a run that was stopped takes up its results", async () => {
  const { url } = await startRedis();
  serve(url);
  const controller = new AbortController();
  const stop = ({ done }) => done > 100 && controller.abort();
  const many = repeated(accounts, 10);
  await expect(run(url, many, { signal: controller.signal, onProgress: stop })).rejects.toThrow(/abort/);
  let last = {};
  const results = await run(url, many, { onProgress: (progress) => (last = progress) });
  expect([results, last.resumed > 0]).toEqual([repeated(expected, 10), true]);
});
