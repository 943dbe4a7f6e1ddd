/** Runs every example of the manual, on the built package and on simulated files. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { readReturns } from "../bindings/csv/index.ts";
import { csv, MARKETS, priceRows, scratch } from "./cli/command.ts";
import { pack, run } from "./package/install.ts";
import { blocksOf, commandsOf, headingsOf, linksOf } from "./support/manual.ts";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync("docs").flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : [])),
];
const universe = csv(
  priceRows(
    Array.from({ length: 30 }, (_, i) => `S${i}`),
    1500,
    3,
  ),
);

/** A module that an example loads names its file in its first line. */
const modules = PAGES.flatMap((page) => blocksOf(page, "mjs")).map((code) => [
  /^\/\/ (.*)/.exec(code)[1],
  code,
]);

const { cwd, succeeds, write } = scratch({
  ...Object.fromEntries(modules),
  ...MARKETS,
  "universe.csv": universe,
  "broker.csv": "Symbol,Quantity\nA,300\nC,200\nD,120\nE,40\n",
  "prices.csv": csv(priceRows([..."ABCDEF"], 1300, 4)),
  "holdings.csv": "Symbol,Quantity\nA,100\nB,100\nC,100\nD,100\nE,100\n",
  "factors.csv": csv([
    ["Date", "Mkt-RF"],
    ...readReturns(MARKETS["target.csv"]).dates.map((date, row) => [date, (((7 * row) % 11) - 5) / 500]),
  ]),
  "index.csv": "asset,weight\nA,30%\nB,30%\nC,20%\nD,20%\n",
  "lots.csv": "account,asset,shares,cost,date\nAnn,A,100,90,2018-02-15\nBo,B,50,500,2019-03-15\n",
  "caps.csv": "Ticker,Market cap\nA,500\nB,400\nC,300\nD,200\nE,100\n",
  "views.csv": "view,return,confidence\nA,8%,\nB - C,2%,80%\n",
});
mkdirSync(join(cwd, "node_modules"));
symlinkSync(resolve("."), join(cwd, "node_modules/crossfolio"), "junction");

describe.each(PAGES)("%s", (page) => {
  test.each(blocksOf(page, "js").map((code, index) => [index + 1, code]))("example %d", (_, code) => {
    write("example.mjs", code);
    const { status, stderr } = spawnSync(process.execPath, ["example.mjs"], { cwd, encoding: "utf8" });
    expect(status, stderr).toBe(0);
  });

  test.each(commandsOf(page))("crossfolio %s", (line) => {
    expect(succeeds(line).stdout).not.toBe("");
  });

  test("links lead to files and headings", () => {
    const isBroken = ({ file, heading }) =>
      !existsSync(file) || (heading !== undefined && !headingsOf(file).includes(heading));
    expect(linksOf(page).filter(isBroken)).toEqual([]);
  });
});

test("the README lists every page", () => {
  const listed = [...readFileSync("README.md", "utf8").matchAll(/^\| \[.*?\]\((.*?)\)/gm)].map(
    ([, page]) => page,
  );
  expect(listed.sort()).toEqual(PAGES.filter((page) => page.startsWith("docs/")).sort());
});

test("the manual explains every code", () => {
  const page = readFileSync("docs/errors.md", "utf8");
  const codes = readFileSync("bindings/data/codes.ts", "utf8").match(/(?<=")[a-z-]+(?=")/g);
  expect(codes.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});

test("the package holds every file that the manual links to", () => {
  const packed = run(cwd, "tar", "-tzf", pack(cwd)).split(/\r?\n/);
  const files = PAGES.flatMap((page) => [page, ...linksOf(page).map(({ file }) => file)]);
  expect(files.filter((file) => !packed.includes(`package/${file}`))).toEqual([]);
});

test("the lock file, the changelog and the command have the package's version", () => {
  const [manifest, lock] = ["package.json", "package-lock.json"].map((file) =>
    JSON.parse(readFileSync(file, "utf8")),
  );
  const newest = readFileSync("CHANGELOG.md", "utf8").match(/^## (\d.*)/m)[1];
  const versions = [lock.version, lock.packages[""].version, newest, succeeds("--version").stdout.trim()];
  expect(new Set(versions)).toEqual(new Set([manifest.version]));
});
