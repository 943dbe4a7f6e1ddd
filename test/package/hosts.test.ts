/** The built package, bundled for hosts other than browsers. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ROOT, run, scratchFolder } from "./install.ts";
import { study } from "./site/study.js";

const workerd = createRequire(import.meta.url)("workerd");
const folder = scratchFolder();
const expected = await study(0);

async function bundle(name, contents, options) {
  const stdin = { contents, resolveDir: join(ROOT, "test/package/site") };
  const settings = { stdin, bundle: true, format: "esm", outfile: join(folder, name) };
  await build({ ...settings, logLevel: "error", ...options });
}

test.each([
  ["esm", "mjs"],
  ["cjs", "cjs"],
])("every entry loads in an %s bundle for Node, and a study runs on threads", async (format, extension) => {
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const entries = Object.keys(exports).filter((path) => exports[path].types);
  const program = `${entries.map((entry, i) => `export * as entry${i} from "crossfolio${entry.slice(1)}";`).join("")}
    import { cscv } from "crossfolio/study";
    import { studyFolder } from "crossfolio/study/node";
    import { market } from "./scenario.js";
    import { study } from "./study.js";
    cscv(market(3, 1500, 1), { runner: studyFolder("${format}") })
      .then(() => Promise.all([study(0), study(2)]))
      .then((results) => process.stdout.write(JSON.stringify(results)));`;
  await bundle(`node.${extension}`, program, { format, platform: "node", external: ["bullmq", "ioredis"] });
  expect(JSON.parse(run(folder, process.execPath, `node.${extension}`))).toEqual([expected, expected]);
});

// At current dates workerd imitates Node, down to `process`.
test.each([workerd.compatibilityDate, "2024-01-01"])(
  "orders and a study give Node's bits on workerd of %s",
  async (date) => {
    const program = `import { init, wholeShares } from "crossfolio";
    import { init as initOrders } from "crossfolio/account";
    import { init as initNetworks } from "crossfolio/network";
    import core from "core.wasm";
    import network from "network.wasm";
    import orders from "orders.wasm";
    import { study } from "./study.js";
    export default {
      async test() {
        const codeOf = (workers) => study(workers).catch(({ code }) => code);
        const blocked = await codeOf(0);
        init(core);
        initNetworks(network);
        initOrders(orders);
        const { shares } = wholeShares([0.5, 0.5], [50, 25], 100);
        console.log(JSON.stringify([blocked, shares, await study(0), await study(), await codeOf(2)]));
      },
    };`;
    await bundle("worker.js", program, { conditions: ["workerd", "worker"], external: ["*.wasm"] });
    const modules = ["core.wasm", "network.wasm", "orders.wasm"].map((name) => {
      cpSync(join(ROOT, "dist", name), join(folder, name));
      return `(name = "${name}", wasm = embed "${name}")`;
    });
    const worker = `modules = [(name = "worker.js", esModule = embed "worker.js"), ${modules}], compatibilityDate = "${date}"`;
    const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "main", worker = (${worker}))]);`;
    writeFileSync(join(folder, "config.capnp"), config);
    const output = run(folder, workerd.default, "test", "config.capnp");
    expect(JSON.parse(output)).toEqual(["wasm-blocked", [1, 2], expected, expected, "worker-failed"]);
  },
);
