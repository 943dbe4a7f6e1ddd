/** Holds the code to the tables of folders in docs/architecture.md. */
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";

const PAGE = readFileSync("docs/architecture.md", "utf8");

test("the solver knows no financial words", () => {
  const finance =
    /asset|portfolio|sharpe|tracking|benchmark|turnover|cash|budget|leverage|mandate|volatil|bills?\b|holding|frontier|backtest|stock|trad(e|ing)|\btax|\bfees?\b/i;
  const files = ["assembly/solver", "assembly/curves"].flatMap((folder) =>
    readdirSync(folder).map((file) => `${folder}/${file}`),
  );
  const lines = files.flatMap((file) =>
    readFileSync(file, "utf8")
      .split("\n")
      .map((line) => `${file}: ${line}`),
  );
  expect(lines.filter((line) => finance.test(line))).toEqual([]);
});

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

  const imports = new Map(
    readdirSync(root, { recursive: true })
      .map((file) => file.replaceAll("\\", "/"))
      .filter((file) => file.endsWith(".ts") && !file.includes("generated"))
      .map((file) => [
        file,
        [...readFileSync(`${root}/${file}`, "utf8").matchAll(/ from "(\.[^"]*?)(?:\.ts)?";/g)].map(
          ([, path]) => posix.join(posix.dirname(file), `${path}.ts`),
        ),
      ]),
  );

  test("a folder imports only from those above it", () => {
    const fromBelow = [...imports].flatMap(([file, own]) =>
      own
        .filter((path) => file.includes("/") && rankOf(path) > rankOf(file))
        .map((path) => `${file}: ${path}`),
    );
    expect(fromBelow).toEqual([]);
  });

  test("no import runs in a circle", () => {
    const [circles, done] = [[], new Set()];
    const visit = (file, path) => {
      if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
      else if (!done.has(file)) for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
      done.add(file);
    };
    for (const file of imports.keys()) visit(file, []);
    expect(circles).toEqual([]);
  });
});
