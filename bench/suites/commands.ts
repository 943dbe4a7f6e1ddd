/** Each command as a whole process, from start to exit, on files of 1,260 daily prices. There are no peers. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { formatMs, measure } from "../harness.ts";
import { simulatedPrices } from "../markets.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const SIZES = [5, 50, 500, 5000];

/** Each command, and the fewest and the most assets that it runs on here. */
const COMMANDS: [string, number, number][] = [
  ["demo", 5, 5],
  ["optimize TARGET", 5, 5000],
  ["optimize TARGET --source SOURCE", 5, 5000],
  ["optimize TARGET --report report.html", 5, 5000],
  ["optimize TARGET --max-assets 4", 5, 5000],
  ["backtest TARGET --periods 250", 5, 5000],
  ["check TARGET", 5, 500],
  ["study TARGET", 50, 5000],
];

const cwd = mkdtempSync(join(tmpdir(), "crossfolio-bench-"));
try {
  for (const assets of SIZES) {
    writeFileSync(join(cwd, `TARGET${assets}.csv`), simulatedPrices(assets, 1260));
    writeFileSync(join(cwd, `SOURCE${assets}.csv`), simulatedPrices(assets, 1260, 2));
  }
  console.log(`| Command | ${SIZES.join(" assets | ")} assets |`);
  for (const [command, fewest, most] of COMMANDS) {
    const cells: string[] = [];
    for (const assets of SIZES) {
      const words = command.replace(/TARGET|SOURCE/g, `$&${assets}.csv`).split(" ");
      const run = (): unknown => execFileSync(process.execPath, [MAIN, ...words], { cwd, stdio: "ignore" });
      cells.push(assets < fewest || assets > most ? "" : formatMs((await measure(run, 60)).ms));
    }
    console.log(`| ${command} | ${cells.join(" | ")} |`);
  }
} finally {
  rmSync(cwd, { recursive: true });
}
