import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";

const folder = mkdtempSync(join(tmpdir(), "crossfolio-examples-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Writes 2,400 weekdays of prices, or of returns in percent. */
function simulate(name, assets, seed, inPercent = false) {
  const random = new Random(seed);
  const prices = Array(assets).fill(100);
  const lines = [["Date", ...prices.map((_, asset) => `${name}${asset}`)]];
  for (let day = 0; day < 2400; day++) {
    const date = new Date(Date.UTC(2018, 0, 1 + day + 2 * Math.floor(day / 5))).toISOString().slice(0, 10);
    const draws = prices.map(() => random.normal());
    for (const [asset, draw] of draws.entries()) prices[asset] *= 1.0005 + 0.01 * draw;
    lines.push([date, ...(inPercent ? draws : prices).map((value) => value.toFixed(4))]);
  }
  const path = join(folder, `${name}.csv`);
  writeFileSync(path, lines.join("\n"));
  return path;
}

const [east, west, universe] = [simulate("east", 5, 1), simulate("west", 5, 2), simulate("all", 12, 3)];
const factors = simulate("factors", 3, 4, true);
const [wide, sectors] = [simulate("wide", 30, 5), join(folder, "sectors.csv")];
writeFileSync(sectors, "Ticker,Sector\nwide0,Oil\nwide1,Oil\nwide2,Oil\n");
const study = [universe, "--sizes", "3", "--portfolios", "2", "--workers", "0"];

const run = (script, ...args) =>
  new Promise((resolve) => {
    execFile(
      process.execPath,
      ["--import", "tsx", `examples/${script}.ts`, ...args],
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

/** For each script, arguments for a tiny run and what its output must hold. */
const SCRIPTS = {
  accounts: [[east, "--step", "400"], /5 rebalances.*1000 .* bp/s],
  estimators: [[universe], /Long only.*nonlinear, half-life 252.*With short sales/s],
  strategies: [[universe], /hrp, ward.*bayes-stein less that on sample means.*evar.*risk-parity, cvar/s],
  "transfer-example-1": [["--rows", "30,60", "--replications", "5"], /The optimum is 2\.94901/],
  "transfer-selection": [["--rows", "300", "--replications", "3"], /The optimum is 0\.2949/],
  "transfer-simulation-1": [
    ["--rows", "300", "--rho", "2", "--replications", "2"],
    /0\.638.*0\.0591.*Figure 7/s,
  ],
  "transfer-simulation-2": [[east, factors, "--rho", "1,2", "--replications", "2"], /2399 periods.*east4/s],
  "transfer-applications": [[east, west, "--periods", "10"], /transfer-penalty.*west.*dataset weights/s],
  "transfer-extensions": [
    [wide, sectors, "--draws", "2", "--short-draws", "2", "--sizes", "5"],
    /folds: \[3, 5.*5 x 120/s,
  ],
  "transfer-study": [study, /transfer \+ candidates/],
  "overfitting-table-2": [
    [...study, "--networks", "ff-nn-sc-iv"],
    /mean-variance-short.*leaks.*ff-nn-sc-iv/s,
  ],
  "overfitting-holdout": [study, /AB-CD \(the holdout\).*of 2 portfolios/s],
};

describe.concurrent("the example scripts", () => {
  test("are all run here", () => {
    const scripts = readdirSync("examples").filter((name) => name.endsWith(".ts"));
    expect(scripts.map((name) => name.slice(0, -3)).sort()).toEqual(Object.keys(SCRIPTS).sort());
  });

  test.each(Object.entries(SCRIPTS))(
    "%s prints its tables and draws them",
    async (script, [args, output]) => {
      const report = join(folder, `${script}.html`);
      const { status, stdout, stderr } = await run(script, ...args, "--report", report);
      expect(status, stderr).toBe(0);
      expect(stdout).toMatch(output);
      expect(stdout).not.toMatch(/NaN|undefined/);
      expect(readFileSync(report, "utf8")).toContain("<svg");
    },
  );

  test.each([
    ["momentum", [wide, sectors, factors], /Forecast volatility: \d.*Sharpe ratio: -?\d/s],
    ["harvesting", [east, "5"], /of 3 starts.*Tracking error, harvesting: \d.*Gain, sold: -?\d/s],
  ])("backtests/%s prints its figures, in under 40 lines", async (script, args, output) => {
    const { stdout, stderr } = await run(`backtests/${script}`, ...args);
    expect(stdout, stderr).toMatch(output);
    expect(readFileSync(`examples/backtests/${script}.ts`, "utf8").trim().split("\n").length).toBeLessThan(
      40,
    );
  });

  test.each([
    [["transfer-selection", "--rows", "many"], 2, /--rows takes whole numbers/],
    [["transfer-selection", "--row", "300"], 2, /--row/],
    [["transfer-applications", east], 2, /expected PRICES PRICES\.\.\./],
    [["transfer-applications", "--report", east, west, universe], 2, /ends in \.html/],
    [["transfer-simulation-2", universe, factors], 1, /5 stocks and 3 factors, got 12 and 3/],
    [["transfer-study", "absent.csv"], 1, /absent\.csv: ENOENT/],
  ])("refuse bad input without a stack trace (%#)", async (args, code, message) => {
    const { status, stderr } = await run(...args);
    expect(status).toBe(code);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
