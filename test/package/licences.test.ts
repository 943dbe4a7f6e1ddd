import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { licencesOf } from "../../licences.ts";
import { ROOT, scratchFolder } from "./install.ts";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const shipped = read("dist/THIRD-PARTY-LICENSES.txt");
const folder = scratchFolder();

test("every package in the bundles is listed, with every copyright in its bundled files", () => {
  const scripts = readdirSync(join(ROOT, "dist"), { recursive: true }).filter((name) => name.endsWith(".js"));
  // esbuild names each file above its code, unless it minifies.
  const files = new Set(
    scripts.flatMap((name) => read("dist", name).match(/(?<=^\/\/ )node_modules\/.*/gm) ?? []),
  );
  expect(files.size).toBeGreaterThan(100);
  for (const file of files) {
    const [, name] = file.match(/^.*node_modules\/((?:@[^/]+\/)?[^/]+)/);
    const notices = read(file).match(/Copyright (?:\(c\) )?\d{4}.*\w/gi) ?? [];
    expect(
      [`\n${name} `, ...notices].filter((text) => !shipped.includes(text)),
      file,
    ).toEqual([]);
  }
});

test("so are those of the command, the worker and the WebAssembly, and terms that are only in a README", () => {
  for (const name of ["commander", "workerpool", "assemblyscript", "@assemblyscript/loader"])
    expect(shipped).toContain(`\n${name} `);
  expect(shipped).toMatch(/imurmurhash .*\n\nCopyright \(c\) 2013 Gary Court, Jens Taylor\n\nPermission is/);
});

/** The licences of a package with these files, of which the scripts are bundled. */
function licencesOfPackage(name, files) {
  const manifest = JSON.stringify({ name, version: "1.0.0", devDependencies: { parser: "1" } });
  const paths = Object.entries({ "package.json": manifest, ...files }).map(([path, text]) => {
    const file = join(folder, "node_modules", name, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  });
  return licencesOf(paths.filter((path) => path.endsWith(".js")));
}

test("the terms of copied code are taken from its folder and from its comments", () => {
  const text = licencesOfPackage("whole", {
    LICENSE: "Own terms",
    "vendor/LICENSE.txt": "The copy's terms",
    "vendor/a.js": "",
    "b.js": "// Copyright 2020 The Sort Project\n// Its terms\nsort();",
  });
  for (const terms of ["Own terms", "The copy's terms", "Copyright 2020 The Sort Project\nIts terms"])
    expect(text).toContain(`whole 1.0.0\n\n${terms}\n`);
});

test.each([
  ["bare", { "a.js": "" }, /ships no licence/],
  ["vendors", { LICENSE: "Terms", "lib/vendor/a.js": "" }, /vendor seems to be copied/],
  ["inlines", { LICENSE: "Terms", "lib/parser/a.js": "" }, /parser seems to be copied/],
  ["explains", { LICENSE: "Terms", "sax/a.js": "", "sax/README.md": "A fork" }, /sax seems to be copied/],
  ["credits", { LICENSE: "Terms", "a.js": "// Taken from https://example.com/sort\n" }, /credits other code/],
])("the build stops at code whose terms are missing: %s", (name, files, message) =>
  expect(() => licencesOfPackage(name, files)).toThrow(message),
);
