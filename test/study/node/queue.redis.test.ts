import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import { Queue } from "bullmq";
import { expect, onTestFinished, test } from "vitest";
import release from "../../../bindings/study/generated/release.ts";
import { rasCscv } from "../../../bindings/study/index.ts";
import { redisQueue, serveQueue, studyFolder } from "../../../bindings/study/node/index.ts";
import { expectRefusal } from "../expect.ts";
import { eventually, local, options, serve, submit, universe } from "./parties.ts";
import { programCommand, scratchFolder, start } from "./processes.ts";
import { PASSWORD, startRedis } from "./redis.ts";

const studyKeys = async (client) => (await client.keys("*")).filter((key) => /:study:|:job-/.test(key));

test("studies share a server and its workers, which download each once, and leave nothing behind", async () => {
  const { url, client } = await startRedis();
  const workers = [serve(url), serve(url, { workers: 2 })];
  const other = { seed: 2, strategies: [{ kind: "min-variance", bounds: [-Infinity, { S1: 0.2 }] }] };
  const folder = scratchFolder();
  const monitor = await client.monitor();
  onTestFinished(() => monitor.disconnect());
  const commands = [];
  monitor.on("monitor", (_, [name, key]) => commands.push(`${name} ${key}`));

  const results = await Promise.all([
    submit(url).result,
    submit(url, { ...other, runner: studyFolder(folder, redisQueue(url)) }).result,
  ]);
  expect(results).toEqual([local, await rasCscv(universe, { ...options, ...other })]);
  expect(workers.every(({ done }) => done > 0)).toBe(true);
  // The second study is a single batch, which only one worker sees.
  expect(commands.filter((command) => /^lrange .*:data$/.test(command))).toHaveLength(3);
  await eventually(async () => expect(await studyKeys(client)).toEqual([]));
  for (const name of readdirSync(folder))
    expect(readFileSync(join(folder, name), "utf8")).not.toContain(PASSWORD);
});

test("the same study, submitted twice at once, ends twice", async () => {
  const { url } = await startRedis();
  serve(url);
  expect(await Promise.all([submit(url).result, submit(url).result])).toEqual([local, local]);
});

test("the jobs of a worker killed in mid-job go to another", async () => {
  const { url, client } = await startRedis();
  const doomed = start(programCommand({ queue: url, serve: true }));
  const study = submit(url);
  await doomed.until((line) => Number(line) >= 5);
  await doomed.kill();
  expect(await client.llen(`crossfolio:${release}:active`)).toBeGreaterThan(0);
  serve(url);
  expect(await study.result).toEqual(local);
});

test("a job that outlasts its lock is not taken for stalled", async () => {
  const { url, client } = await startRedis();
  serve(url);
  const strategies = [{ kind: "lstm-nn-sc-i", epochs: 100_000 }];
  const controller = new AbortController();
  const study = submit(url, { strategies, signal: controller.signal });
  await setTimeout(16_000);
  const active = await new Queue(release, { connection: client, prefix: "crossfolio" }).getActive();
  expect(active.map(({ attemptsStarted }) => attemptsStarted)).toEqual([1, 1]);
  expect(study.warnings).toEqual([]);
  controller.abort();
  await expect(study.result).rejects.toMatchObject({ name: "AbortError" });
});

test("a worker that is stopped hands its jobs back at once", async () => {
  const { url, client } = await startRedis();
  const first = serve(url);
  const study = submit(url);
  await eventually(() => expect(first.done).toBeGreaterThan(2));
  await first.stop();
  expect(await client.llen(`crossfolio:${release}:active`)).toBe(0);
  serve(url);
  expect(await study.result).toEqual(local);
});

test("a submitter that is killed and restarted takes up what was done meanwhile", async () => {
  const { url } = await startRedis();
  const worker = serve(url);
  const doomed = start(programCommand({ queue: url, options }));
  await doomed.until((line) => Number(line) >= 5);
  await doomed.kill();
  await eventually(() => expect(worker.done).toBeGreaterThanOrEqual(15));
  const study = submit(url);
  expect(await study.result).toEqual(local);
  expect(study.resumed).toBeGreaterThanOrEqual(15);
  expect(worker.done).toBeLessThan(study.total + 4);
});

test.each(["yes", "no"])("a study outlives a crash of Redis, with appendonly %s", async (appendonly) => {
  const redis = await startRedis(appendonly);
  const worker = serve(redis.url);
  const study = submit(redis.url);
  await eventually(() => expect(study.done).toBeGreaterThan(5));
  await redis.kill();
  await eventually(() => expect(study.warnings).toMatchObject([{ code: "queue-disconnected" }]));
  await redis.boot();
  expect(await study.result).toEqual(local);
  expect(worker.warnings).toContain("queue-disconnected");
  expect(inspect(study.warnings)).not.toContain(PASSWORD);
});

test("a study without a worker of its release says so, and an abort withdraws it", async () => {
  const { url, client } = await startRedis();
  await client.zadd("crossfolio:workers", Date.now() / 1000 + 60, "0.0.1+0");
  const controller = new AbortController();
  const study = submit(url, { signal: controller.signal });
  await eventually(() => expect(study.warnings).toMatchObject([{ code: "no-workers" }]));
  expect(study.warnings[0].message).toMatch(/0\.0\.1\+0 refuse/);
  controller.abort();
  await expect(study.result).rejects.toMatchObject({ name: "AbortError" });
  expect(await studyKeys(client)).toEqual([]);
});

test("a worker refuses jobs of another release and jobs that are not ours, and carries on", async () => {
  const { url, client } = await startRedis();
  const worker = serve(url);
  const queue = new Queue(release, { connection: client, prefix: "crossfolio" });
  await queue.add("study", { release: "0.0.1+0", study: "0".repeat(64), jobs: [[0, 0, 0]] });
  await queue.add("study", { text: "hello" });
  expect(await submit(url).result).toEqual(local);
  expect(worker.warnings).toEqual(["job-refused", "job-refused"]);
  expect(await queue.getFailedCount()).toBe(2);
});

test("damaged data, or a server out of memory, ends the study with an error", async () => {
  const { url, client } = await startRedis();
  const study = submit(url);
  await eventually(async () => expect(await client.keys("*:data")).toHaveLength(1));
  await client.lset((await client.keys("*:data"))[0], 1, "12345678");
  serve(url);
  await expectRefusal(study.result, "worker-failed", /damaged/);
  await client.config("SET", "maxmemory", "1");
  await expectRefusal(submit(url).result, "queue-refused", /OOM/);
});

test("a wrong password or a stopped server is an error that keeps the password to itself", async () => {
  const redis = await startRedis();
  const expectUnreachable = async (url, cause) => {
    for (const attempt of [() => submit(url).result, () => serveQueue(url)]) {
      const error = await attempt().catch((thrown) => thrown);
      expect(error).toMatchObject({ code: "queue-unreachable", message: expect.stringMatching(cause) });
      expect(inspect(error, { depth: null })).not.toContain(PASSWORD);
    }
  };
  await expectUnreachable(redis.url.replace(PASSWORD, `not-${PASSWORD}`), /WRONGPASS/);
  await redis.kill();
  await expectUnreachable(redis.url, /127\.0\.0\.1:\d+.*ECONNREFUSED/);
});

test("a study and a worker can be stopped while Redis is away", async () => {
  const redis = await startRedis();
  const worker = serve(redis.url);
  const controller = new AbortController();
  const study = submit(redis.url, { signal: controller.signal });
  await eventually(() => expect(study.done).toBeGreaterThan(0));
  await redis.kill();
  await eventually(() => expect(worker.warnings).toContain("queue-disconnected"));
  controller.abort();
  await expect(study.result).rejects.toMatchObject({ name: "AbortError" });
  await worker.stop();
});

test("a package installed without bullmq says how to get it", async () => {
  const { url } = await startRedis();
  const cwd = scratchFolder();
  for (const path of ["dist", "package.json"]) {
    cpSync(path, join(cwd, path), { recursive: true });
  }
  const script = `import { serveQueue } from "crossfolio/study/node"; await serveQueue("${url}");`;
  const { stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd,
    timeout: 20_000,
  });
  expect(stderr.toString()).toMatch(/CrossfolioError: .*npm install bullmq ioredis/);
});
