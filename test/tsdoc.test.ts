/** Runs the `@example`s of the source on the built package, and checks the values that their comments state. */
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { scratch } from "./cli/command.ts";

const { cwd, write } = scratch();
mkdirSync(join(cwd, "node_modules"));
symlinkSync(resolve("."), join(cwd, "node_modules/crossfolio"), "junction");

/** The main entry is last, so that its functions outrank the reference's. */
const ENTRIES = Object.entries(manifest.exports)
  .flatMap(([path, target]) => (typeof target === "string" ? [] : `crossfolio${path.slice(1)}`))
  .reverse();

const documented = readdirSync("bindings", { recursive: true })
  .filter((file) => file.endsWith(".ts") && !file.includes("generated"))
  .flatMap((file) =>
    Array.from(
      readFileSync(join("bindings", file), "utf8").matchAll(
        /\/\*\*((?:(?!\*\/).)*)\*\/\nexport (?:async )?(?:function|class|const) (\w+)/gs,
      ),
      ([, comment, name]) => ({ name, comment, isReference: file.startsWith("reference") }),
    ),
  );

/** A last line such as `f(1); // [0.2, 1/3]` states a value. */
function toTest(code) {
  const [, setup, expression, value] = /^(.*\n)?([^\n]*); \/\/ ([^\n]*)$/s.exec(code) ?? [];
  return /^(?:[-\d[{"]|true|false)/.test(value) ? `${setup ?? ""}return [${expression}, ${value}];` : code;
}

/** Runs in the child, where numbers are compared to twelve places. */
const RUNNER = `
const AsyncFunction = (async () => {}).constructor;
const plain = (_, value) => ArrayBuffer.isView(value) ? [...value] : typeof value === "number" ? value.toFixed(12) : value;
const modules = await Promise.all(entries.map((entry) => import(entry)));
const exported = Object.assign({}, ...modules);
const twin = { ...exported, ...(await import("crossfolio/reference")) };
const outcomes = [];
for (const { name, code, isReference } of examples.filter(({ name }) => name in exported)) {
  const scope = isReference ? twin : exported;
  try {
    const run = new AsyncFunction(...Object.keys(scope), "{" + code + "\\n}");
    // An example with a queue needs its server, so it is only compiled.
    const [actual, stated] = (!code.includes("redis://") && (await run(...Object.values(scope)))) || [];
    outcomes.push({ name, actual, stated });
  } catch (error) {
    outcomes.push({ name, error: String(error) });
  }
}
console.log(JSON.stringify({ outcomes, functions: Object.keys(exported).filter((name) => typeof exported[name] === "function") }, plain));
`;

const examples = documented.flatMap(({ name, comment, isReference }) =>
  comment
    .replace(/^ *\* ?/gm, "")
    .split(/(?=^ *@\w)/m)
    .filter((tag) => tag.trimStart().startsWith("@example"))
    .map((tag) => ({ name, isReference, code: toTest(tag.replace("@example", "").trim()) })),
);
write("run.mjs", `const [entries, examples] = ${JSON.stringify([ENTRIES, examples])};${RUNNER}`);
const { stdout } = await promisify(execFile)(process.execPath, ["run.mjs"], { cwd });
const { outcomes, functions } = JSON.parse(stdout);

test.each(outcomes)("$name", ({ error, actual, stated }) => {
  expect(error).toBeUndefined();
  expect(actual).toEqual(stated);
});

test("every public function has an example", () => {
  const shown = new Set(["CrossfolioError", ...outcomes.map(({ name }) => name)]);
  expect(functions.filter((name) => !shown.has(name))).toEqual([]);
});
