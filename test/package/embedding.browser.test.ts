import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build as esbuild } from "esbuild";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { expectClose } from "../support/expect.ts";
import { launchChromium, serve } from "./chromium.ts";
import { launchFirefox } from "./firefox.ts";
import { install, pack, ROOT, run, scratchFolder } from "./install.ts";
import { removeNewerFeatures } from "./oldest-browsers.ts";

const scratch = scratchFolder();
const project = install(join(scratch, "project"), pack(scratch));
const SITE = new URL("site", import.meta.url);
const DIST = "/node_modules/crossfolio/dist";
cpSync(SITE, project, { recursive: true });

const browser = await launchChromium();
const firefox = await launchFirefox();
const server = await serve(project);
afterAll(() => Promise.all([browser.close(), firefox.close(), server.close()]));

function inNode(module, call) {
  const code = `import { ${module} } from "./${module}.js"; process.stdout.write(await ${call});`;
  return JSON.parse(run(project, process.execPath, "--input-type=module", "--eval", code));
}
const expected = { scenario: inNode("scenario", "scenario()"), study: inNode("study", "study(0)") };

function edit(path, change) {
  writeFileSync(join(project, path), change(readFileSync(join(project, path), "utf8")));
}

/** Each makes a site in a folder of its name, with no setting that the library calls for. */
const BUILDS = {
  vite: () =>
    run(
      project,
      process.execPath,
      join(ROOT, "node_modules/vite/bin/vite.js"),
      "build",
      "--base=./",
      "--outDir=vite",
    ),
  esbuild: async () => {
    const { warnings } = await esbuild({
      absWorkingDir: project,
      entryPoints: ["main.js", "worker.js"],
      bundle: true,
      format: "esm",
      outdir: "esbuild",
    });
    expect(warnings).toEqual([]);
    cpSync(join(project, "index.html"), join(project, "esbuild/index.html"));
  },
  plain: () => {
    cpSync(SITE, join(project, "plain"), { recursive: true });
    for (const file of ["scenario.js", "study.js"])
      edit(`plain/${file}`, (text) => text.replace(/"crossfolio(\/\w+)?"/g, `"${DIST}$1/index.js"`));
    const map = JSON.stringify({ imports: { "#workerpool": `${DIST}/study/generated/workerpool.js` } });
    edit("plain/index.html", (text) =>
      text.replace("<script", `<script type="importmap">${map}</script><script`),
    );
  },
};

describe.each(Object.keys(BUILDS))("%s gives Node's bits", (name) => {
  beforeAll(async () => void (await BUILDS[name]()));

  describe.each([
    ["Chromium", browser],
    ["Firefox", firefox],
  ])("in %s", (_, own) => {
    let page: Page;
    beforeAll(async () => {
      page = await own.newPage();
      await page.goto(`${server.url}${name}/index.html`);
    });
    afterAll(() => page.close());

    test("on the main thread", async () => {
      expect(JSON.parse(await page.evaluate("scenario()"))).toEqual(expected.scenario);
    });

    test("in a worker", async () => {
      expect(JSON.parse(await page.evaluate("inWorker()"))).toEqual(expected.scenario);
    });

    test("for a study and for accounts, in two web workers each, without isolation headers", async () => {
      await page.evaluate(`window.started = 0;
        window.Worker = new Proxy(Worker, { construct: (Own, args) => (started++, new Own(...args)) }); 0`);
      expect(JSON.parse(await page.evaluate("study(2)"))).toEqual(expected.study);
      expect(await page.evaluate("[started, crossOriginIsolated]")).toEqual([4, false]);
    });
  });
});

test("nothing is used that one of the oldest browsers lacks", async () => {
  const page = await browser.newPage();
  await page.goto(`${server.url}package.json`);
  const script = `${removeNewerFeatures};
    (async () => {
      await import("/esbuild/main.js");
      const { backtest } = await import("${DIST}/index.js");
      const { backtestReport } = await import("${DIST}/report/index.js");
      backtestReport({ results: [backtest([[0, 0], [0.1, 0], [-0.1, 0.2]], { strategy: "equal", periods: 2 })] });
      return JSON.stringify([typeof Object.groupBy, typeof URL.canParse, scenario(), await study(0), await study(2)]);
    })()`;
  // Playwright's own evaluation needs some of what the script removes.
  const session = await page.context().newCDPSession(page);
  const { result } = await session.send("Runtime.evaluate", { expression: script, awaitPromise: true });
  expect(result.description).toBeUndefined();
  const [groupBy, canParse, ...results] = JSON.parse(result.value);
  expect([groupBy, canParse]).toEqual(["undefined", "undefined"]);
  expect(results.map((text) => JSON.parse(text))).toEqual([
    expected.scenario,
    expected.study,
    expected.study,
  ]);
});

test("a page writes reports as Node does", async () => {
  const code = (main, report) => `(async () => {
    const { backtest } = await import("${main}");
    const { backtestReport } = await import("${report}");
    const returns = [[0, 0], [0.1, 0], [-0.1, 0.2], [0.3, 0.1]];
    return backtestReport({ results: [backtest(returns, { strategy: "random", periods: 2 })] });
  })()`;
  const page = await browser.newPage();
  await page.goto(`${server.url}package.json`);
  const script = `${code("crossfolio", "crossfolio/report")}.then((html) => process.stdout.write(html))`;
  const html = await page.evaluate(code(`${DIST}/index.js`, `${DIST}/report/index.js`));
  // In a browser, Plot shifts its marks by half a pixel.
  const textOf = (page) => page.replace(/<[^>]*>/g, " ");
  expect(textOf(html)).toBe(textOf(run(project, process.execPath, "--eval", script)));
});

describe("a restricted host", () => {
  beforeAll(BUILDS.esbuild);

  /** Solves a problem in a page's own script, after `prelude`. Gives the weights, or the error. */
  async function solve({ policy = "script-src 'self' 'wasm-unsafe-eval'", prelude = "" }) {
    const script = `import { init, maxSharpe } from "${DIST}/index.js";
      try {
        ${prelude};
        window.outcome = [...maxSharpe({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }).weights];
      } catch ({ code, message }) { window.outcome = { code, message }; }`;
    const html = `<meta http-equiv="Content-Security-Policy" content="${policy}"><script type="module" src="host.js"></script>`;
    writeFileSync(join(project, "host.js"), script);
    writeFileSync(join(project, "host.html"), html);
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(`${server.url}host.html`);
    await expect.poll(() => page.evaluate("window.outcome"), { timeout: 20_000 }).toBeDefined();
    return page.evaluate("window.outcome");
  }

  test("needs only 'wasm-unsafe-eval' in its policy", async () => {
    expectClose(await solve({}), [1 / 3, 2 / 3]);
  });

  test("is told so if its policy blocks WebAssembly", async () => {
    const outcome = await solve({ policy: "script-src 'self'" });
    expect(outcome).toEqual({ code: "wasm-blocked", message: expect.stringContaining("'wasm-unsafe-eval'") });
  });

  test("can pass a precompiled module if it forbids compiling", async () => {
    const prelude = `const module = await WebAssembly.compileStreaming(fetch("${DIST}/core.wasm"));
      WebAssembly.Module = new Proxy(WebAssembly.Module, { construct() { throw new Error("forbidden"); } });`;
    expect((await solve({ prelude })).code).toBe("wasm-blocked");
    expectClose(await solve({ prelude: `${prelude} init(module)` }), [1 / 3, 2 / 3]);
  });

  test("needs blob: workers for a study, and is told if it forbids them", async () => {
    const prelude = `await import("./esbuild/main.js"); await study(2)`;
    const policy = "script-src 'self' 'wasm-unsafe-eval'";
    expect(await solve({ policy, prelude })).toEqual({
      code: "worker-failed",
      message: expect.stringContaining("workers: 0"),
    });
    expectClose(await solve({ policy: `${policy}; worker-src blob:`, prelude }), [1 / 3, 2 / 3]);
  });

  test("is told what to use if it lacks SIMD", async () => {
    // Chromium cannot turn SIMD off. Its prefix becomes one that no engine knows, which is what an old one sees.
    const prelude = `const { Module, validate } = WebAssembly;
      const withoutSimd = (bytes) => bytes.map((byte) => (byte === 0xfd ? 0xff : byte));
      WebAssembly.Module = function (bytes) { return new Module(withoutSimd(bytes)); };
      WebAssembly.validate = (bytes) => validate(withoutSimd(bytes));`;
    const message = expect.stringMatching(/SIMD.*crossfolio\/reference/);
    expect(await solve({ prelude })).toEqual({ code: "wasm-unsupported", message });
  });

  test("is told what to use if it has no WebAssembly", async () => {
    const message = expect.stringContaining("crossfolio/reference");
    expect(await solve({ prelude: "delete window.WebAssembly" })).toEqual({
      code: "wasm-unsupported",
      message,
    });
  });
});
