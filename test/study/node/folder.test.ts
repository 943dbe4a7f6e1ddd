import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { rasCscv } from "../../../bindings/study/index.ts";
import { studyFolder } from "../../../bindings/study/node/index.ts";
import { runLocally } from "../../../bindings/study/pool.ts";
import golden from "../../golden/study.json";
import { expectFigures, expectRefusal } from "../expect.ts";
import { market } from "../market.ts";
import { programCommand, scratchFolder, start } from "./processes.ts";

const universe = market(12, 900);
const network = { kind: "ff-nn-sc-i", width: 16, epochs: 10, stopOn: "never" };
const options = { sizes: [3, 5], portfolios: 3, strategies: ["min-variance", network], workers: 0 };
const TOTAL = 6 * (2 + 6);
const unbroken = await rasCscv(universe, options);

/** Runs a study in a folder, and counts the jobs that were computed and those that were not. */
async function runIn(folder, changes = {}, data = universe) {
  const counts = { computed: 0, resumed: 0 };
  const runner = studyFolder(folder, (assignment) => {
    counts.computed += assignment.jobs.length;
    return runLocally(assignment);
  });
  const onProgress = ({ resumed }) => Object.assign(counts, { resumed });
  const result = await rasCscv(data, { ...options, ...changes, runner, onProgress });
  return { result, ...counts };
}

const contentsOf = (folder) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);

test("a finished study is read back without any work, however its options are spelt", async () => {
  const folder = join(scratchFolder(), "new", "study");
  expect(await runIn(folder)).toEqual({ result: unbroken, computed: TOTAL, resumed: 0 });
  const respelt = {
    workers: 2,
    seed: 1,
    strategies: ["equal", { kind: "min-variance" }, { seed: 1, ...network }],
  };
  expect(await runIn(folder, respelt)).toEqual({ result: unbroken, computed: 0, resumed: TOTAL });
});

test("after kill -9, again and again, only unfinished jobs run", async () => {
  const folder = scratchFolder();
  const slow = { strategies: [{ ...network, epochs: 150 }] };
  let reported = 0;
  for (const jobs of [0, 3, 10]) {
    const child = start(programCommand({ folder, options: { ...options, ...slow, workers: 1 } }));
    reported = Number(await child.until((line) => Number(line) >= jobs));
    await child.kill();
  }
  const { result, computed, resumed } = await runIn(folder, slow);
  expect(result).toEqual(await rasCscv(universe, { ...options, ...slow }));
  expect(resumed).toBeGreaterThanOrEqual(reported);
  expect(computed).toBe(6 * 7 - resumed);
  expect(computed).toBeGreaterThan(0);
});

test.each([
  ["a write that lacks its last byte", (log) => log.slice(0, -1)],
  ["a write torn in its checksum", (log) => log.slice(0, log.lastIndexOf("\n") + 9)],
  ["a write that ends in zeros", (log) => log.slice(0, -40).padEnd(log.length, "\0")],
  [
    "a changed digit",
    (log) => log.replace(/(\n.*\n.*?0\.00)(\d)/, (_, head, digit) => head + ((+digit + 1) % 10)),
  ],
])("%s costs one job", async (_, damage) => {
  const folder = scratchFolder();
  const log = join(folder, "jobs.log");
  await runIn(folder);
  writeFileSync(log, damage(readFileSync(log, "utf8")));
  expect(await runIn(folder)).toEqual({ result: unbroken, computed: 1, resumed: TOTAL - 1 });
  expect((await runIn(folder)).computed).toBe(0);
});

test.each([0, 20])(
  "a disk that is full after %i blocks stops the study, which then resumes",
  async (blocks) => {
    const folder = scratchFolder();
    // A limit on file size cuts a write short and fails the next, just as a full disk does.
    const limited = ["-c", `ulimit -f ${blocks} && exec "$@"`, "sh", ...programCommand({ folder, options })];
    const { status, stdout, stderr } = spawnSync("sh", limited, {
      encoding: "utf8",
      env: { ...process.env, TSX_DISABLE_CACHE: "1" },
    });
    expect(stderr).toMatch(/^folder-write cannot write to .*run the study again/);
    expect(status).toBe(1);
    const reported = Number(stdout.trim().split("\n").at(-1));
    expect(reported > 0).toBe(blocks > 0);
    expect(await runIn(folder)).toEqual({ result: unbroken, computed: TOTAL - reported, resumed: reported });
  },
);

test("a folder of other data or options is refused, and left as it is", async () => {
  const folder = scratchFolder();
  const limited = (low) => ({ strategies: [{ kind: "min-variance", bounds: [low, Infinity] }] });
  await runIn(folder, limited(-Infinity));
  const before = contentsOf(folder);
  const nudged = { ...universe, values: universe.values.with(77, universe.values[77] + 1e-15) };
  await expectRefusal(runIn(folder, limited(-Infinity), nudged), "folder-mismatch", /other data/);
  for (const change of [
    limited(0),
    { seed: 2 },
    { cost: 0.001 },
    { portfolios: 2 },
    { window: 40 },
    { blocks: 2 },
  ]) {
    await expectRefusal(
      runIn(folder, { ...limited(-Infinity), ...change }),
      "folder-mismatch",
      /other options/,
    );
  }
  expect(contentsOf(folder)).toEqual(before);
});

test("a folder that is damaged, from the future, or no folder is refused", async () => {
  const folder = scratchFolder();
  const manifest = join(folder, "study.json");
  await runIn(folder);
  await expectRefusal(runIn(manifest), "folder-write");
  await expectRefusal(runIn(folder, { strategies: [() => [1, 0, 0]] }), "option", /function/);
  writeFileSync(manifest, '{ "format": "crossfolio-study", "version": 3 }');
  await expectRefusal(runIn(folder), "folder-version", /later release/);
  writeFileSync(manifest, "my notes");
  await expectRefusal(runIn(folder), "folder-damaged");
  expect(readFileSync(manifest, "utf8")).toBe("my notes");
  rmSync(manifest);
  await expectRefusal(runIn(folder), "folder-damaged", /no study.json/);
});

test("a half-finished folder of format 1 resumes, and gains its turnover", async () => {
  const folder = scratchFolder();
  cpSync(new URL("fixtures/format-1", import.meta.url), folder, { recursive: true });
  const strategies = ["min-variance", "min-variance-short"];
  const { result, computed } = await runIn(folder, { strategies }, market(12, 1110));
  expect(computed).toBe(9);
  expectFigures(result, golden.study, 8);
  expectFigures(result, await rasCscv(market(12, 1110), { ...options, strategies }), 10);
  const migrated = contentsOf(folder);
  expect(JSON.parse(readFileSync(join(folder, "study.json"), "utf8")).version).toBe(2);
  expect(await runIn(folder, { strategies }, market(12, 1110))).toEqual({ result, computed: 0, resumed: 18 });
  expect(contentsOf(folder)).toEqual(migrated);
});

describe("a folder of version 0.2.0, in which a stock traded without a price", () => {
  const whole = market(6, 900);
  // S0 ends at row 410, three rows before a month.
  const ending = {
    ...whole,
    values: whole.values.map((value, at) => (at % 6 === 0 && at >= 6 * 410 ? Number.NaN : value)),
  };
  const changes = { sizes: [3], portfolios: 4, strategies: ["min-variance"] };
  const fixture = new URL("fixtures/format-2/", import.meta.url);
  const copy = () => {
    const folder = scratchFolder();
    cpSync(fixture, folder, { recursive: true });
    return folder;
  };
  const sharpesOf = ({ results }) => results.map(({ outOfSampleSharpe }) => outOfSampleSharpe);
  /** As that version gave them. */
  const STORED = [0.44511439698235217, 0.17825623104307264];

  test("opens as it was finished, and says so", async () => {
    const folder = copy();
    const { result, computed } = await runIn(folder, changes, ending);
    expect([computed, sharpesOf(result)]).toEqual([0, STORED]);
    expect(result.warnings).toMatchObject([{ code: "outdated" }]);
    expect(contentsOf(folder)).toEqual(contentsOf(fileURLToPath(fixture)));
  });

  test("computes again, if it was not finished, the jobs that the rule changes", async () => {
    const folder = copy();
    const log = join(folder, "jobs.log");
    const lines = readFileSync(log, "utf8");
    writeFileSync(log, lines.slice(0, lines.lastIndexOf("\n")));
    const fresh = await rasCscv(ending, { ...options, ...changes });
    expect(sharpesOf(fresh)).not.toEqual(STORED);
    const { result, resumed } = await runIn(folder, changes, ending);
    // The stored turnover was summed in another order.
    expectFigures(result, fresh, 12);
    expect(resumed).toBeGreaterThan(0);
    expect(await runIn(folder, changes, ending)).toEqual({ result, computed: 0, resumed: 8 });
  });
});

test("a network of format 1 is not trained again, and so has no turnover", async () => {
  const folder = scratchFolder();
  const withoutTurnover = ([job, tallies]) => [job, tallies.map((tally) => tally.slice(0, 3))];
  const asFormat1 = (assignment) =>
    runLocally({ ...assignment, record: (outcomes) => assignment.record(outcomes.map(withoutTurnover)) });
  await rasCscv(universe, { ...options, runner: studyFolder(folder, asFormat1) });
  const { result, computed } = await runIn(folder);
  expect([computed, result.results[1]]).toEqual([0, unbroken.results[1]]);
  expect(result.results[2]).toMatchObject({ turnover: null, points: unbroken.results[2].points });
});
