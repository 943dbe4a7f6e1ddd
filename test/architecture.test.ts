/** Holds the code to the tables of folders in docs/architecture.md. */
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";

const PAGE = readFileSync("docs/architecture.md", "utf8");

describe.each(["assembly", "bindings"])("%s", (root) => {
  const table = PAGE.split("\n\n").find((block) => block.startsWith(`| \`${root}/\``));
  const order = table
    .split("\n")
    .slice(2)
    .flatMap((row) => row.split("|")[1].match(/\w+/g));
  const rankOf = (path) => order.indexOf(path.split("/")[0]);

  test("the table lists every folder", () => {
    const folders = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    expect(order.toSorted()).toEqual(folders.map(({ name }) => name).sort());
  });

  test("a folder imports from those below it only the files that the page names", () => {
    const files = readdirSync(root, { recursive: true })
      .map((file) => file.replaceAll("\\", "/"))
      .filter((file) => /\/.*\.ts$/.test(file) && !file.includes("generated"));
    const fromBelow = files.flatMap((file) =>
      [...readFileSync(`${root}/${file}`, "utf8").matchAll(/ from "(\.[^"]*?)(?:\.ts)?";/g)]
        .map(([, path]) => posix.join(posix.dirname(file), `${path}.ts`))
        .filter((imported) => rankOf(imported) > rankOf(file)),
    );
    const exceptions = PAGE.split("\n\n").find((block) => block.includes("out of that order"));
    const named = [...exceptions.matchAll(new RegExp(`\`${root}/(.*?)\``, "g"))].map(([, path]) => path);
    expect(new Set(fromBelow)).toEqual(new Set(named));
  });
});
