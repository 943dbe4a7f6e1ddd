import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { build, createServer } from "vite";
import { afterAll, afterEach, beforeEach, expect, test } from "vitest";
import { writeCsv } from "../../bindings/csv/index.ts";
import { maxSharpe } from "../../bindings/index.ts";
import { launchChromium } from "../package/chromium.ts";
import { ROOT } from "../package/install.ts";
import { market } from "../package/site/scenario.js";

const config = { root: join(ROOT, "examples/playground"), logLevel: "error" };
const server = await (await createServer({ ...config, server: { host: "127.0.0.1", port: 0 } })).listen();
const [url] = server.resolvedUrls.local;
const browser = await launchChromium();
afterAll(() => Promise.all([browser.close(), server.close()]));

let page: Page;
const settled = () => page.waitForSelector("main[aria-busy=false]");
const weights = () => page.locator("section:has(h2:text-is('Holdings')) td:last-child").allTextContents();

async function drop(role, name, content) {
  await page.setInputFiles(`#${role}`, { name, mimeType: "text/csv", buffer: Buffer.from(content) });
  await settled();
}

async function change(name, value) {
  const control = page.locator(`[name=${name}]`);
  await (["strategy", "input"].includes(name)
    ? control.selectOption(value, { force: true })
    : control.fill(value));
}

beforeEach(async () => {
  page = await browser.newPage();
  await page.goto(url);
  await settled();
});
afterEach(() => page.close());

test("opens on the simulated markets, and follows each control", async () => {
  expect(await page.innerText("#demo")).toContain("simulated");
  expect(await page.innerText("main")).toContain("Dataset weights of transfer");
  const scores = () => page.locator("main .wide td:not(:first-child)").allTextContents();
  for (const [name, value] of Object.entries({ block: "20", cap: "30", strategy: "min-variance" })) {
    const before = await scores();
    await change(name, value);
    await settled();
    expect(await scores()).toHaveLength(before.length);
    expect(await scores(), `after a change of ${name}`).not.toEqual(before);
  }
  expect(Math.max(...(await weights()).map(Number.parseFloat))).toBeLessThanOrEqual(30);
});

test("races the reference, and they agree", async () => {
  await page.click("#race");
  await page.waitForSelector("#verdict table");
  expect(await page.innerText("#verdict")).toMatch(/times as fast\. They agree/);
});

test("solves dropped files, and sends nothing anywhere", async () => {
  const requests = [];
  page.on("request", (request) => requests.push(request));
  const target = { ...market(3, 400, 1), assets: ["<b>", "B", "C"] };
  await drop("target", "<i>.csv", writeCsv(target));
  expect(await page.innerText("#target-files .fault")).toContain("--input returns");

  await change("input", "returns");
  await settled();
  const expected = Array.from(maxSharpe(target).weights.sort().reverse(), (weight) =>
    expect.closeTo(100 * weight, 0),
  );
  expect((await weights()).map(Number.parseFloat)).toEqual(expected);
  expect(await page.innerText("#target-files")).toContain("<i>.csv");

  await drop("sources", "other.csv.gz", gzipSync(writeCsv(market(3, 400, 2))));
  expect(await page.innerText("main")).toContain("From other.csv.gz: A0 for <b>");
  expect(requests.filter((request) => request.postData() || !request.url().startsWith(url))).toEqual([]);
});

test("shows a bad file's message beside it, and recovers when it is removed", async () => {
  await drop("target", "twice.csv", "Date,X,X\n2024-01-02,1,2\n2024-01-03,2,3\n");
  expect(await page.innerText("#target-files .fault")).toContain("X twice");
  await page.click("#target-files button");
  await settled();
  expect(await page.innerText("main")).toContain("Holdings of transfer");
});

test("ends a worker whose work has gone stale", async () => {
  const [worker] = page.workers();
  const ended = new Promise((resolve) => worker.on("close", resolve));
  await worker.evaluate("self.onmessage = () => { for (;;); }; 0");
  await change("strategy", "pool");
  await change("strategy", "hrp");
  await Promise.all([ended, settled()]);
  expect(await page.innerText("main")).toContain("Holdings of hrp");
});

test("bundles Plot, but no document of its own", async () => {
  const { output } = await build({ ...config, build: { write: false } });
  const modules = output.flatMap(({ moduleIds }) => moduleIds ?? []).join();
  expect(modules).toContain("@observablehq/plot");
  expect(modules).not.toContain("linkedom");
});
