import { expect, onTestFinished, test } from "vitest";
import { PASSWORD, startRedis } from "../study/node/redis.ts";
import { csv, scratch, UNIVERSE } from "./command.ts";

const { json, fails, start } = scratch({
  "universe.csv": csv(UNIVERSE),
  "index.csv": "asset,weight\nA,60%\nB,40%\n",
  "clients.csv": "account,asset,shares\nAnn,A,100\nBo,C,70\n",
});
const study = "study universe.csv --sizes 3,4 --portfolios 3";

test("a study waits for a worker, matches the local run, and nobody prints the password", async () => {
  const queue = `--queue ${(await startRedis()).url}`;

  const submitter = start(`${study} ${queue} --json`);
  onTestFinished(() => void submitter.child.kill());
  await submitter.until(/\[no-workers\]/);
  const worker = start(`worker ${queue} --workers 1`);
  onTestFinished(() => void worker.child.kill());
  const submitted = await submitter.ended;
  worker.child.kill("SIGINT");
  const served = await worker.ended;

  expect(JSON.parse(submitted.stdout)).toEqual(json(study));
  expect(served).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/ready[\s\S]*Stopped after 36 jobs/),
  });
  const refused = fails(`worker ${queue.replace(PASSWORD, `${PASSWORD}-not`)}`, 1, /\[queue-unreachable\]/);
  expect(submitted.stderr + served.stderr + refused.stderr).not.toContain(PASSWORD);
});

test("accounts on a queue get the orders of the local run", async () => {
  const queue = `--queue ${(await startRedis()).url}`;
  const worker = start(`worker ${queue} --workers 1`);
  onTestFinished(() => void worker.child.kill());
  const line = "rebalance universe.csv --holdings clients.csv --benchmark index.csv --by-account";
  expect(json(`${line} ${queue}`)).toEqual(json(line));
});
