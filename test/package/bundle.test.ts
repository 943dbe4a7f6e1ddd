import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { pack } from "../../bindings/wasm/packing.ts";
import { ROOT } from "./install.ts";

const MODULES = ["core", "network", "orders"];

const bundle = (contents, options) =>
  build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    format: "esm",
    write: false,
    logLevel: "error",
    ...options,
  });

test("optimizer, transfer and backtest bundle to under 170 kB gzipped", async () => {
  const names = "maxSharpe, minVariance, meanVariance, transfer, backtest";
  const { outputFiles } = await bundle(`export { ${names} } from "crossfolio";`, { minify: true });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(170_000);
});

test.each([
  ["*", ["core", "orders"]],
  ["{ init, minVariance, backtest }", ["core"]],
])("a bundle of %s from the main entry has only the WebAssembly of %s", async (names, modules) => {
  const [{ text }] = (await bundle(`export ${names} from "crossfolio";`)).outputFiles;
  const isEmbedded = (name) =>
    text.includes(
      pack(readFileSync(join(ROOT, `dist/${name}.wasm`)))
        .alphabet.slice(0, 40)
        .join(", "),
    );
  expect(MODULES.filter(isEmbedded)).toEqual(modules);
});

test("the oldest browsers are stated alike everywhere, and can compile the kernels on the main thread", () => {
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  const oldest = JSON.parse(read("package.json")).browserslist.join(", ").replaceAll(">= ", "");
  for (const path of ["README.md", "docs/embedding.md", "bindings/wasm/boundary.ts"])
    expect(read(path), path).toContain(oldest);
  // Chrome's limit on synchronous compiling, which was 4 kB before version 115.
  for (const name of MODULES) expect(read(`dist/${name}.wasm`).length).toBeLessThan(8e6);
});
