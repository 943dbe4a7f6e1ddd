/** The queue against the local pool, and what a job costs Redis. Starts `redis-server` on loopback. */
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Redis } from "ioredis";
import { type Runner, rasCscv, type StudyResult } from "../../dist/study/index.js";
import { redisQueue } from "../../dist/study/node/index.js";
import { formatMs, reportRatio } from "../harness.ts";
import { factorMarket } from "../markets.ts";

const universe = factorMarket(357, 5535);
/** The paper's mix: about two LSTMs to one feed-forward network. */
const options = {
  strategies: ["ff-nn-sc-iii", "lstm-nn-iii", "lstm-nn-sc-iv"],
  portfolios: 3,
  workers: 2,
} as const;
const TRAININGS = 3 * options.portfolios * 6 * options.strategies.length;
const children: ChildProcess[] = [];

async function start(command: string, args: string[], readyText: string): Promise<void> {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => text.includes(readyText) && resolve(undefined));
    child.on("exit", () => reject(new Error(`${command} ended too soon`)));
  });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function timed(runner?: Runner): Promise<{ ms: number; result: StudyResult }> {
  const began = performance.now();
  const result = await rasCscv(universe, { ...options, runner });
  return { ms: performance.now() - began, result };
}

async function cpuMs(redis: Redis): Promise<number> {
  const seconds = [...(await redis.info("cpu")).matchAll(/^used_cpu_(?:sys|user):([\d.]+)/gm)];
  return 1000 * seconds.reduce((sum, [, value]) => sum + Number(value), 0);
}

/** What one more job costs Redis, from thousands of trainings that take no time on data that takes no room. */
async function redisMsPerJob(url: string): Promise<number> {
  const tiny = {
    strategies: [{ kind: "ff-nn-sc-i", width: 1, epochs: 1 }],
    sizes: [2],
    portfolios: 1000,
  } as const;
  const redis = new Redis(url);
  const before = await cpuMs(redis);
  const { results } = await rasCscv(factorMarket(10, 500), { ...tiny, runner: redisQueue(url) });
  const spent = (await cpuMs(redis)) - before;
  redis.disconnect();
  // Each portfolio's 1/N is a job too.
  return spent / (results[1].runs + tiny.portfolios);
}

async function compare(folder: string): Promise<void> {
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  await start(
    "redis-server",
    ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--appendonly", "yes"],
    "Ready to accept",
  );
  const worker = `import { serveQueue } from "crossfolio/study/node";
    await serveQueue("${url}", { workers: 1, onReady: () => console.log("ready") });`;
  for (let i = 0; i < 2; i++) await start(process.execPath, ["--input-type=module", "-e", worker], "ready");

  const local = await timed();
  const queued = await timed(redisQueue(url));
  if (!isDeepStrictEqual(local.result, queued.result))
    throw new Error("the queue and the local pool disagree");

  const times = `local ${formatMs(local.ms)}; queue ${formatMs(queued.ms)}`;
  reportRatio(
    `Two queue workers against two local ones, ${TRAININGS} trainings`,
    local.ms / queued.ms,
    0.9,
    times,
  );
  const jobMs = (2 * local.ms) / TRAININGS;
  const redisMs = await redisMsPerJob(url);
  const capacity = `one Redis core can feed about ${Math.round(jobMs / redisMs)} worker threads`;
  console.log(`A training takes ${formatMs(jobMs)} and costs Redis ${formatMs(redisMs)}: ${capacity}`);
}

if (spawnSync("redis-server", ["--version"]).error) {
  console.log("(left out: install redis-server)");
} else {
  const folder = mkdtempSync(join(tmpdir(), "crossfolio-"));
  try {
    await compare(folder);
  } finally {
    for (const child of children.reverse()) child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
