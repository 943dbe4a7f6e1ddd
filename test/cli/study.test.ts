import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { rasCscv } from "../../bindings/study/index.ts";
import { csv, MARKETS, scratch, UNIVERSE } from "./command.ts";

const { succeeds, json, fails, read, write, start } = scratch({ ...MARKETS, "universe.csv": csv(UNIVERSE) });
const small = "--sizes 3,4 --portfolios 3";

test("the result is the library's, with its default strategies", async () => {
  const expected = await rasCscv(readReturns(csv(UNIVERSE)), {
    sizes: [3, 4],
    portfolios: 3,
    seed: 7,
    workers: 0,
  });
  expect(json(`study universe.csv ${small} --seed 7 --workers 2`)).toEqual(
    JSON.parse(JSON.stringify(expected)),
  );
});

test("an asset that lists late is left out and counted, and the output ends in sentences", () => {
  write("late.csv", csv(UNIVERSE.map((row, at) => (at > 0 && at < 299 ? row.with(1, "") : row))));
  const { stdout, stderr } = succeeds(`study late.csv ${small} --report page.html`);
  expect(stderr).toMatch(/899 daily returns[\s\S]*36\/36 jobs/);
  expect(stdout).toMatch(/11 assets \(1 more left out[\s\S]*Diverged[\s\S]*3 assets +4 assets[\s\S]*\.\n$/);
  expect(read("page.html")).toContain("<svg");
});

test("stopping on the test set is marked, and leaves alone a network that never stops", () => {
  const networks =
    "--strategy ff-nn-sc-i,lstm-nn-sc-i --width 4 --network-window 5 --epochs 1 --stop-on test";
  const { stdout, stderr } = succeeds(`study universe.csv --sizes 3 --portfolios 1 ${networks}`);
  expect(stdout).toContain("ff-nn-sc-i (leaking)");
  expect(stdout).not.toContain("lstm-nn-sc-i (leaking)");
  expect(stderr).toContain("[leaking]");
});

test("limits and the transfer family work in a study", () => {
  const flags =
    "--strategy transfer,hrp --window 60 --source-count 2 --groups sectors.csv --group-max 0.6 --format csv";
  const { stdout } = succeeds(`study universe.csv ${small} ${flags}`);
  expect(stdout).toMatch(/^strategy,size,.*outOfSampleSharpe.*,distanceFromEqual,turnover\r?\n/);
  expect(stdout.match(/^[\w-]+(?=,all,)/gm)).toEqual(["equal", "transfer", "hrp"]);
});

test("a folder resumes its own study and refuses another", () => {
  const line = `study universe.csv ${small} --out kept --report kept/page.html`;
  const [first, second] = [succeeds(line), succeeds(line)];
  expect(second.stdout).toBe(first.stdout);
  expect(second.stderr).toContain("36 from an earlier run");
  fails(`${line} --seed 2`, 1, /\[folder-mismatch\]/);
});

test("an impossible size is refused before work starts", () => {
  expect(fails("study universe.csv --sizes 13", 1, /\[too-few-assets\]/).stderr).not.toContain("jobs");
});

test("Ctrl-C stops a long study", async () => {
  const { child, ended, until } = start(
    "study universe.csv --sizes 5 --strategy lstm-nn-sc-i --workers 1 --out long",
  );
  await until(/jobs/).finally(() => child.kill("SIGINT"));
  expect(await ended).toMatchObject({
    status: 130,
    stdout: "",
    stderr: expect.stringContaining("same command resumes"),
  });
});
