/** Builds the package. Name steps to run only those: `tsx build.ts core worker`. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { pack } from "./bindings/wasm/packing.ts";
import { licencesOf } from "./licences.ts";

const ENTRIES = [
  "index",
  "account/index",
  "reference/index",
  "csv/index",
  "study/index",
  "study/node/index",
  "pool/hosts/node",
  "study/generated/workerpool",
  "network/index",
  "report/index",
];
const COMMAND = "cli/main";
/** The command never shows a stack trace, so it is minified. Its packages `require` Node's modules. */
const COMMAND_OPTIONS: BuildOptions = {
  minify: true,
  platform: "node",
  banner: {
    js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
  },
};
const WORKER_FILES = "bindings/study/generated/files.json";
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
/** The oldest hosts, as esbuild names them. `lib` in tsconfig.json is the newest that they all have. */
const TARGET = [`node${manifest.engines.node}`, ...manifest.browserslist].map((host: string) =>
  host.toLowerCase().replace(/\s*>=\s*/, ""),
);

/**
 * Turns these packages' `require` of Node's modules into imports. Left as dependencies, they would crash in a
 * user's ES module bundle, which has no `require`.
 */
const importBuiltins: Plugin = {
  name: "import-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z_]+$/ }, ({ path, importer }) => {
      const isMeant = isBuiltin(path) && /node_modules.(workerpool|write-file-atomic)\b/.test(importer);
      return isMeant ? { path, namespace: "builtin" } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `export * from "node:${path}";`,
    }));
  },
};

/** workerpool carries a worker of its own as text, which we never start. */
const withoutDefaultWorker: Plugin = {
  name: "without-default-worker",
  setup: (bundler) => bundler.onLoad({ filter: /embeddedWorker\.js$/ }, () => ({ contents: "" })),
};

/**
 * Each set of entries that shares code gets a chunk, and each chunk delays the start by half a millisecond. This lets
 * the entries of a trial build, lazy ones too, reach the `common` modules, whose code then stays in one chunk.
 */
function keepTogether(common: readonly string[], { outputs }: Metafile): Plugin {
  const imports = common.map((name) => `import ${JSON.stringify(resolve(`bindings/${name}.ts`))};`).join("");
  const entries = Object.values(outputs).flatMap(({ entryPoint }) =>
    entryPoint && !/hosts|generated/.test(entryPoint) ? resolve(entryPoint) : [],
  );
  return {
    name: "keep-together",
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        entries.includes(path) ? { contents: readFileSync(path, "utf8") + imports, loader: "ts" } : undefined,
      ),
  };
}

const digestOf = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex").slice(0, 8);

function writeStringModule(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `export default ${JSON.stringify(text)} as string;\n`);
}

/** The files of other packages whose code is left in a bundle after tree shaking. */
function foreignFilesIn({ outputs }: Metafile): string[] {
  return Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([path, { bytesInOutput }]) => bytesInOutput > 0 && path.includes("node_modules/"))
    .map(([path]) => path);
}

/** Loops that the optimizer would copy into each of their many callers: a fifth of the module, for next to no speed. */
const NOT_INLINED = Object.entries({
  "vector/": "absoluteDot absoluteSum addScaled areEqual copy fill largestMagnitude scale sum",
  "arrays/": "range zeros",
  "Matrix#": "clearColumns multiply",
  "Panels#": "shape",
  "Sparse#": "gather",
  "Ranking#": "next rank sink",
  "Root#": "begin bisect next",
  "Row#": "sumCurves",
  "Limits#": "clamp tighten violation withOwnBounds",
  "Problem#": "addLimitPulls get:addedCurvature get:penalty leastRisk roomToScale typicalTolerance",
}).flatMap(([owner, names]) => names.split(" ").map((name) => `assembly/*/${owner}${name}`));

const keepLoopsApart = {
  afterCompile(module: binaryen.Module): void {
    for (const name of NOT_INLINED) {
      binaryen.setPassArgument("no-inline", name);
      module.runPasses(["no-inline"]);
    }
  },
} as asc.Transform;

/** Compiles kernels and embeds them as text, so that no bundler can lose a `.wasm` file. */
async function compileKernels(name: string, entry: string): Promise<void> {
  const binary = `bindings/wasm/generated/${name}.wasm`;
  const { error } = await asc.main([entry, "--outFile", binary], {
    stderr: process.stderr,
    transforms: [keepLoopsApart],
  });
  if (error) throw error;
  const code = readFileSync(binary);
  const stamp = `${name} ${digestOf(code)}`;
  // An empty custom section, by whose name `init` knows the module: id 0, its size, and the name with its length.
  writeFileSync(
    binary,
    Buffer.concat([code, Buffer.of(0, stamp.length + 1, stamp.length), Buffer.from(stamp)]),
  );
  const embedded = { ...pack(readFileSync(binary)), stamp };
  writeFileSync(`bindings/wasm/generated/${name}.ts`, `export default ${JSON.stringify(embedded)};\n`);
}

/** workerpool's own build names a source map in a string. Vite would look for that file, and print an error. */
const withoutMapName = (code: string): string =>
  code.replaceAll("//# sourceMappingURL=worker.min.js.map", "");

/** The study worker travels as source text, for the same reason. */
async function bundleWorker(): Promise<void> {
  const options = { bundle: true, minify: true, write: false, metafile: true, target: TARGET } as const;
  const worker = await build({
    ...options,
    entryPoints: ["bindings/study/worker.ts"],
    platform: "node",
    format: "iife",
  });
  const source = withoutMapName(worker.outputFiles[0].text);
  writeStringModule("bindings/pool/generated/worker.ts", source);
  // Machines that share a study must compute alike, which the version number alone does not ensure.
  writeStringModule("bindings/study/generated/release.ts", `${manifest.version}+${digestOf(source)}`);

  // What "#workerpool" means outside Node: a copy whose calls for Node's modules no bundler will follow.
  const pool = await build({
    ...options,
    entryPoints: ["bindings/pool/hosts/web.ts"],
    format: "esm",
    define: { require: "undefined", process: "undefined" },
  });
  writeFileSync(
    "bindings/study/generated/workerpool.ts",
    `// @ts-nocheck\n${withoutMapName(pool.outputFiles[0].text)}`,
  );
  writeFileSync(
    WORKER_FILES,
    JSON.stringify([worker, pool].flatMap(({ metafile }) => foreignFilesIn(metafile))),
  );
}

/** Returns the files of other packages that went in. */
async function bundleEntries(
  entries: readonly string[],
  common: readonly string[],
  options: BuildOptions = {},
): Promise<string[]> {
  const plugins = [importBuiltins, withoutDefaultWorker];
  const settings = {
    entryPoints: entries.map((entry) => `bindings/${entry}.ts`),
    outbase: "bindings",
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    target: TARGET,
    logOverride: { "ignored-bare-import": "silent" },
    alias: { workerpool: "workerpool/src/index.js" },
    // write-file-atomic hashes it into the names of temporary files.
    define: { __filename: '"crossfolio"' },
    external: ["node:*", "#workerpool", ...Object.keys(manifest.peerDependencies)],
    ...options,
    metafile: true,
  } satisfies BuildOptions;
  const trial = await build({ ...settings, plugins, write: false });
  const { metafile } = await build({
    ...settings,
    plugins: [...plugins, keepTogether(common, trial.metafile)],
  });
  return foreignFilesIn(metafile);
}

async function bundlePackage(): Promise<void> {
  rmSync("dist", { recursive: true, force: true });
  // The command is built apart, so that the library loads none of it.
  const bundled = [
    ...(await bundleEntries(ENTRIES, ["index"])),
    ...(await bundleEntries([COMMAND], ["cli/program", "cli/commands/optimize"], COMMAND_OPTIONS)),
  ];
  // The compiler's standard library is part of the WebAssembly.
  const embedded = [
    "node_modules/assemblyscript/std/assembly/math.ts",
    ...JSON.parse(readFileSync(WORKER_FILES, "utf8")),
  ];
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licencesOf([...bundled, ...embedded]));
  for (const name of ["core", "network", "orders"])
    copyFileSync(`bindings/wasm/generated/${name}.wasm`, `dist/${name}.wasm`);
  chmodSync(manifest.bin.crossfolio, 0o755);
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "bindings"], { stdio: "inherit" });
}

const steps: Record<string, () => Promise<void>> = {
  core: () => compileKernels("core", "assembly/index.ts"),
  network: () => compileKernels("network", "assembly/network/index.ts"),
  orders: () => compileKernels("orders", "assembly/orders/index.ts"),
  worker: bundleWorker,
  package: bundlePackage,
};
const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(steps)) await steps[name]();
