import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { MARKETS, scratch } from "./command.ts";

const { cwd, succeeds, json, fails, read, start } = scratch({
  ...MARKETS,
  "plain.csv.gz": MARKETS["target.csv"],
  "cut.csv.gz": gzipSync(MARKETS["target.csv"]).subarray(0, 200),
  "empty.csv": "",
});
mkdirSync(join(cwd, "folder.html"));
symlinkSync("target.csv", join(cwd, "link.html"));

test("the demo says that it is simulated, and the weight goes to the informative datasets", () => {
  expect(succeeds("demo").stdout).toMatch(/simulated[\s\S]*source 5 +informative/);
  const { informativeWeight, results } = json("demo");
  expect(informativeWeight).toBeGreaterThan(0.97);
  expect(results[0].trueSharpe).toBeCloseTo(0.29490111337, 10);
});

test("help has examples, and the version is the package's", () => {
  expect(succeeds("backtest --help").stdout).toMatch(/--periods[\s\S]*Examples:\n +crossfolio backtest/);
  expect(succeeds("--version").stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.each([
  ["", /Usage/],
  ["optimise", /Did you mean optimize/],
  ["backtest target.csv", /--periods/],
  ["backtest target.csv --periods 1.5", /whole number/],
  ["optimize target.csv --strategy best", /no strategy "best".*max-sharpe/],
  ["optimize target.csv --risk-free 4", /4%/],
  ["optimize target.csv --max-weight 40", /40%/],
  ["optimize target.csv --json --format csv", /conflict/],
  ["optimize - --source -", /only once/],
  ["optimize target.csv --report link.html", /overwrite an input/],
  ["optimize --report source.csv target.csv", /ends in .html/],
  ["backtest target.csv --periods 9 --save-weights ./target.csv", /overwrite an input/],
])("bad usage exits with 2: %s", (line, message) => {
  fails(line, 2, message);
  expect(read("target.csv")).toBe(MARKETS["target.csv"]);
});

test.each([
  ["study target.csv --lag 1", /--lag has no meaning for study.*backtest/],
  ["optimize target.csv --block 20", /--block has no meaning for max-sharpe.*transfer/],
  ["optimize target.csv --strategy ff-nn-i --max-weight 0.5", /--max-weight has no meaning/],
  ["optimize target.csv --estimator sample --half-life 9", /--half-life has no meaning/],
  ["optimize target.csv --group-max 0.5", /add --groups/],
  ["optimize target.csv --groups sectors.csv", /add --group-max/],
  ["backtest target.csv --periods 9 --strategy equal --max-weight 0.5", /no meaning for 1\/N/],
  ["backtest target.csv --periods 9 --same-day-sources", /--same-day-sources has no meaning/],
])("a flag without a meaning is refused: %s", (line, message) => {
  fails(line, 2, message);
});

test.each([
  ["optimize none.csv", /none.csv: there is no such file/],
  ["optimize .", /folder/],
  ["optimize plain.csv.gz", /not valid gzip/],
  ["optimize cut.csv.gz", /cut short/],
  ["optimize target.csv --source empty.csv", /error: empty.csv: /],
  ["optimize target.csv --max-weight 0.1", /total 0.5.*\[infeasible\]/],
  ["study target.csv --report none/page.html", /^error: cannot write none\/page.html/],
  ["optimize target.csv --report folder.html", /^error: cannot write folder.html/],
])("bad data exits with 1: %s", (line, message) => {
  fails(line, 1, message);
});

test.each([
  "study redis://:s3cret@127.0.0.1",
  "study target.csv --queu=redis://:s3cret@127.0.0.1",
  "worker --queue :s3cret@127.0.0.1",
])("a mistyped command does not print the password: %s", async (line) => {
  const { stderr } = await start(line).ended;
  expect(stderr).toMatch(/^error/);
  expect(stderr).not.toContain("s3cret");
});

test("a closed pipe is no error, and the report is still written", async () => {
  const { child, ended } = start("optimize target.csv --report piped.html");
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: expect.not.stringContaining("error") });
  expect(existsSync(join(cwd, "piped.html"))).toBe(true);
});
