/** Servers and networks that do not behave. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { rasCscv } from "../../../bindings/study/index.ts";
import { redisQueue, serveQueue } from "../../../bindings/study/node/index.ts";
import { scratch } from "../../cli/command.ts";
import { expectRefusal } from "../expect.ts";
import { market } from "../market.ts";
import { eventually, local, options, serve, submit, universe } from "./parties.ts";
import { programCommand, scratchFolder, start } from "./processes.ts";
import { PASSWORD, relay, startRedis } from "./redis.ts";

const command = scratch();
const quick = { strategies: ["min-variance"] };
const quickResult = await rasCscv(universe, { ...options, ...quick });

function startWorker(url) {
  const worker = command.start(`worker --queue ${url} --workers 1`);
  onTestFinished(() => void worker.child.kill("SIGKILL"));
  return worker;
}

test.each(["rediss", "REDISS"])(
  "%s:// verifies the server, and names it on every connection",
  async (scheme) => {
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratchFolder(), name));
    const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
    const redis = await startRedis();
    const listener = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) });
    const names = [];
    listener.on("secureConnection", ({ servername }) => names.push(servername));
    const url = `${scheme}://:${PASSWORD}@localhost:${await relay(listener, "secureConnection", redis.port)}`;
    await expectRefusal(serveQueue(url), "queue-unreachable", /self-signed/);

    vi.stubEnv("NODE_EXTRA_CA_CERTS", cert);
    onTestFinished(vi.unstubAllEnvs);
    startWorker(url);
    expect(await submit(redis.url, quick).result).toEqual(quickResult);
    expect(new Set(names)).toEqual(new Set(["localhost"]));
  },
);

const FAULTS = {
  OOM: [
    ["CONFIG", "SET", "maxmemory", "1"],
    ["CONFIG", "SET", "maxmemory", "0"],
  ],
  NOREPLICAS: [
    ["CONFIG", "SET", "min-replicas-to-write", "1"],
    ["CONFIG", "SET", "min-replicas-to-write", "0"],
  ],
  NOPERM: [
    ["ACL", "SETUSER", "default", "-evalsha", "-eval"],
    ["ACL", "SETUSER", "default", "+@all"],
  ],
};

test.each(Object.keys(FAULTS))("a worker pauses on %s, says so once, and then goes on", async (reason) => {
  const { url, client } = await startRedis();
  const [fault, repair] = FAULTS[reason];
  const worker = startWorker(url);
  const study = submit(url);
  await eventually(() => expect(study.done).toBeGreaterThan(2));
  await client.call(...fault);
  await client.config("RESETSTAT");
  await worker.until(new RegExp(`refused a command \\(${reason}.*\\[queue-refused\\]`));
  await setTimeout(1000);
  expect(Number((await client.info("stats")).match(/total_error_replies:(\d+)/)[1])).toBeLessThan(50);
  await client.call(...repair);
  expect(await study.result).toEqual(local);

  await client.call(...fault);
  await setTimeout(2500);
  worker.child.kill("SIGTERM");
  const { status, stderr } = await worker.ended;
  const lines = stderr.split("\n").filter((line) => line.startsWith("warning"));
  expect([status, lines]).toEqual([0, [...new Set(lines)]]);
});

test("a study that a full server holds up says why", async () => {
  const { url, client } = await startRedis();
  const controller = new AbortController();
  const study = submit(url, { signal: controller.signal });
  await eventually(async () => expect(await client.keys("*:wait")).toHaveLength(1));
  await client.call(...FAULTS.OOM[0]);
  await eventually(() =>
    expect(study.warnings).toEqual([{ code: "queue-refused", message: expect.stringContaining("OOM") }]),
  );
  controller.abort();
  await expect(study.result).rejects.toMatchObject({ name: "AbortError" });
});

test("a full server, a user without INFO or a database that is not there fails the start", async () => {
  const { url, client } = await startRedis();
  await client.acl("SETUSER", "blind", "on", `>${PASSWORD}`, "~*", "+@all", "-info");
  await client.call(...FAULTS.OOM[0]);
  for (const [queue, code, reason] of [
    [url, "queue-refused", /OOM/],
    [url.replace("//", "//blind"), "queue-refused", /NOPERM.*'info'/],
    [`${url}/99`, "queue-unreachable", /DB index/],
  ]) {
    await expectRefusal(submit(queue).result, code, reason);
    expect(command.fails(`worker --queue ${queue}`, 1, reason).stderr.trim().split("\n")).toHaveLength(1);
  }
});

test.each(["rpush", "job-", "lrange"])("a connection lost at %j is made again", async (text) => {
  const redis = await startRedis();
  let cuts = 0;
  const isCut = (chunk) => cuts < 2 && chunk.includes(text) && ++cuts;
  const url = redis.url.replace(redis.port, await relay(createServer(), "connection", redis.port, isCut));
  serve(url);
  expect(await submit(url, quick).result).toEqual(quickResult);
  expect(cuts).toBe(2);
});

test.each([
  ["proto-max-bulk-len", "1mb"],
  ["client-query-buffer-limit", "1mb"],
  ["client-output-buffer-limit", "normal 1mb 0 0"],
])("data over %s is an error that names it", async (limit, value) => {
  const { url, client } = await startRedis();
  await client.config("SET", limit, value);
  serve(url);
  const result = rasCscv(market(400, 900), { ...options, ...quick, runner: redisQueue(url) });
  await expectRefusal(result, "queue-refused", new RegExp(limit));
});

test.each([0, 1])("every key of a study that is killed expires, with %i workers", async (workers) => {
  const { url, client } = await startRedis();
  const worker = workers > 0 && serve(url);
  const doomed = start(programCommand({ queue: url, options }));
  await eventually(async () => expect(await client.keys("*:job-*")).not.toEqual([]));
  if (worker) await doomed.until((line) => Number(line) >= 3);
  await doomed.kill();
  if (worker) await worker.stop();
  const keys = await client.keys("*");
  const lives = await Promise.all(keys.map((key) => client.ttl(key)));
  expect(keys.length).toBeGreaterThan(5);
  expect(keys.filter((_, i) => lives[i] === -1)).toEqual([]);
});
