import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { computeBatch } from "../../bindings/study/compute.ts";
import { rasCscv } from "../../bindings/study/index.ts";
import { market } from "./market.ts";

const universe = market(12, 900);
const options = {
  sizes: [3, 6],
  portfolios: 4,
  strategies: [
    "random",
    "min-variance",
    { kind: "transfer", window: 100 },
    { kind: "lstm-nn-i", width: 4, epochs: 2 },
  ],
};

test("results are bit-identical for any number of workers and any order of work", async () => {
  const expected = await rasCscv(universe, { ...options, workers: 0 });
  for (const workers of [1, 3]) expect(await rasCscv(universe, { ...options, workers })).toEqual(expected);
  const backwardsAndTwice = async ({ study, jobs, record }) => {
    for (const job of [...jobs.toReversed(), jobs[0]]) record(computeBatch(study, [job]));
  };
  expect(await rasCscv(universe, { ...options, runner: backwardsAndTwice })).toEqual(expected);
});

test.runIf(process.platform === "linux")("CPU affinity sets the default number of threads", () => {
  const script = `import { cscv } from "crossfolio/study";
    const returns = Array.from({ length: 900 }, (_, t) => [Math.sin(t) / 99, Math.cos(t) / 99]);
    await cscv(returns, { runner: ({ workers }) => { console.log(workers); process.exit(); } });`;
  const [, core] = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(\d+)/);
  const command = ["-c", core, process.execPath, "--input-type=module", "--eval", script];
  expect(execFileSync("taskset", command, { encoding: "utf8" })).toBe("1\n");
});

test("progress rises from nothing to all, with an estimate of the time left", async () => {
  const steps = [];
  await rasCscv(universe, { ...options, workers: 2, onProgress: (step) => steps.push(step) });
  const total = 8 * (4 + 6);
  expect(steps[0]).toEqual({ done: 0, total, resumed: 0, secondsLeft: null });
  expect(steps.at(-1)).toEqual({ done: total, total, resumed: 0, secondsLeft: 0 });
  expect(
    steps.slice(1, -1).every(({ done, secondsLeft }, i) => done > steps[i].done && secondsLeft > 0),
  ).toBe(true);
});

test("a signal stops workers in the middle of trainings that would take hours", async () => {
  const strategies = [{ kind: "lstm-nn-sc-i", epochs: 100_000 }];
  const stopped = rasCscv(universe, { ...options, strategies, workers: 2, signal: AbortSignal.timeout(400) });
  await expect(stopped).rejects.toMatchObject({ name: "TimeoutError" });
});

test.each([0, 2])("with %i workers, an abort or a failing callback ends the study", async (workers) => {
  const controller = new AbortController();
  const onProgress = ({ done }) => done > 0 && controller.abort("enough");
  await expect(
    rasCscv(universe, { ...options, workers, onProgress, signal: controller.signal }),
  ).rejects.toBe("enough");
  const fail = ({ done }) => expect(done).toBe(0);
  await expect(rasCscv(universe, { ...options, workers, onProgress: fail })).rejects.toThrow(
    /expected \d+ to be/,
  );
});

test("the built package starts its workers from a module given on the command line, and lets Node exit", () => {
  const script = `import { cscv } from "crossfolio/study";
    const rows = Array.from({ length: 500 }, (_, t) => [Math.sin(t) / 99, Math.sin(t * t) / 99]);
    console.log((await cscv(rows, { workers: 1 })).results.length);`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script]).toString()).toBe("6\n");
});

test("the built package bundles for browsers without settings", async () => {
  const stdin = { contents: 'export * from "crossfolio/study";', resolveDir: "." };
  const { metafile } = await build({
    stdin,
    bundle: true,
    format: "esm",
    write: false,
    metafile: true,
    logLevel: "error",
  });
  expect(Object.values(metafile.outputs).flatMap(({ imports }) => imports)).toEqual([]);
});

test("a study counts the months in which transfer's mix is not proved", async () => {
  const warningsWith = async (maxNodes) => {
    const strategies = [{ kind: "transfer", window: 100, maxNodes }];
    const { warnings } = await rasCscv(universe, { sizes: [3], portfolios: 2, strategies, workers: 1 });
    return warnings.filter(({ code }) => code === "unproved").map(({ message }) => message);
  };
  expect(await warningsWith(1)).toEqual([
    expect.stringMatching(/proof in \d+ of its portfolios' \d+ months/),
  ]);
  expect(await warningsWith(1e6)).toEqual([]);
});
