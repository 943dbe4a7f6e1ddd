/** Runs every example of the manual, on the built package and on simulated files. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { readReturns } from "../bindings/csv/index.ts";
import { csv, MARKETS, priceRows, scratch } from "./cli/command.ts";

const PAGES = [
  "README.md",
  ...readdirSync("docs").flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : [])),
];
const universe = csv(
  priceRows(
    Array.from({ length: 30 }, (_, i) => `S${i}`),
    1500,
    3,
  ),
);

const { cwd, succeeds } = scratch({
  ...MARKETS,
  "universe.csv": universe,
  "broker.csv": "Symbol,Quantity\nA,300\nC,200\nD,120\nE,40\n",
  "factors.csv": csv([
    ["Date", "Mkt-RF"],
    ...readReturns(MARKETS["target.csv"]).dates.map((date, row) => [date, (((7 * row) % 11) - 5) / 500]),
  ]),
  "caps.csv": "Ticker,Market cap\nA,500\nB,400\nC,300\nD,200\nE,100\n",
  "views.csv": "view,return,confidence\nA,8%,\nB - C,2%,80%\n",
});
mkdirSync(join(cwd, "node_modules"));
symlinkSync(resolve("."), join(cwd, "node_modules/crossfolio"), "junction");

describe.each(PAGES)("%s", (page) => {
  const text = readFileSync(page, "utf8");
  const blocksOf = (language) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);
  // Commands with a queue need Redis, and have tests of their own.
  const commands = blocksOf("sh").flatMap((block) =>
    [...block.matchAll(/^(?:npx )?crossfolio (?!.*--queue)([^#\n]*)/gm)].map(([, line]) => line),
  );

  test.each(blocksOf("js").map((code, index) => [index + 1, code]))("example %d", (_, input) => {
    const { status, stderr } = spawnSync(process.execPath, ["--input-type=module"], {
      cwd,
      input,
      encoding: "utf8",
    });
    expect(status, stderr).toBe(0);
  });

  test.each(commands)("crossfolio %s", (line) => {
    expect(succeeds(line).stdout).not.toBe("");
  });

  test("links lead to files", () => {
    const targets = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    );
    expect(targets.filter((target) => !existsSync(target))).toEqual([]);
  });
});
