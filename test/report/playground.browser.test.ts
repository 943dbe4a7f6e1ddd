import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { build, createServer } from "vite";
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { ASSETS, csv, MARKETS, priceRows, scratch } from "../cli/command.ts";
import { launchChromium, serve } from "../package/chromium.ts";
import { launchFirefox } from "../package/firefox.ts";
import { ROOT } from "../package/install.ts";
import { cardOf, columnOf, expectAgreement } from "./reading.ts";

const withGap = (rows, column) =>
  csv(rows.map((row, at) => (at > 50 && at < 55 ? row.with(column, "") : row)));
const ticker = (seed) => csv(priceRows(["Close"], 100, seed));
const FILES = {
  ...MARKETS,
  "held.csv": "asset,shares\nA,40\nE,300\n",
  "lots.csv": `Symbol,Acquired,Quantity,Total cost,Value
A,02/15/2018,60,"$5,400.00",
A,03/15/2019,40,"$16,000.00",
B,05/15/2018,50,"$2,500.00",
Cash,,,,$700.00`,
  "index.csv": "Ticker,Weight (%)\nA,10\nB,15\nC,20\nD,25\nE,30\n",
  "late.csv": csv(priceRows(ASSETS, 200, 1).map((row, at) => (at > 0 && at < 175 ? row.with(5, "") : row))),
  "gap-a.csv": withGap(priceRows(ASSETS, 200, 1), 1),
  "gap-z.csv": withGap(priceRows([..."VWXYZ"], 200, 2), 5),
  "workbook.xlsx": readFileSync("test/csv/files/workbook.xlsx"),
  "encoding.csv": readFileSync("test/csv/files/encoding.csv"),
  "pairs.csv": "asset,source\nAAA,Z\nBBB,V\n",
  "AAA.csv": ticker(1),
  "BBB.csv": ticker(2),
  "CCC.csv": ticker(3),
  "TARGET.CSV.GZ": gzipSync(MARKETS["target.csv"]),
  "cut.csv.gz": gzipSync(MARKETS["target.csv"]).subarray(0, 500),
  "<i>.csv": "Date,<b>,B\n2024-01-02,0.01,-0.02\n2024-01-03,-0.01,0.03\n2024-01-04,0.02,0.01\n",
  "wide.csv": csv(
    priceRows(
      Array.from({ length: 300 }, (_, i) => `S${i}`),
      1500,
      4,
    ),
  ),
};
const { succeeds, fails, cwd, write } = scratch(FILES);

const config = { root: join(ROOT, "examples/playground"), logLevel: "error" };
const outDir = join(cwd, "site");
const { output } = await build({ ...config, build: { outDir } });
const { url, close } = await serve(outDir);
const browser = await launchChromium();
afterAll(() => Promise.all([browser.close(), close()]));

let page: Page;
let errors: string[];
const settled = () => page.waitForSelector("main[aria-busy=false]");
const orders = () => cardOf(page, "Holdings and orders");
const figures = async (heading) =>
  columnOf(await orders(), heading).map((cell) => Number.parseFloat(cell.replaceAll(",", "")));
const announced = () => page.getByRole("alert").textContent();

async function drop(role, ...names) {
  await page.setInputFiles(
    `#${role}`,
    names.map((name) => join(cwd, name)),
  );
  await settled();
}

async function change(name, value, scope = "#settings") {
  const control = page.locator(`${scope} [name=${name}]`);
  await control.evaluate((field) => field.closest("details")?.setAttribute("open", ""));
  const isChoice = await control.evaluate((field) => field.tagName === "SELECT");
  await (isChoice ? control.selectOption(value) : control.fill(String(value)));
  await settled();
}

async function save(button) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(`#save-${button}`)]);
  return readFileSync(await download.path(), "utf8");
}

/** Drops a file on an element, at a point that is some pixels under the middle of another. */
async function dropStray(name, onto, under = onto) {
  const isLeftToBrowser = await page.evaluate(
    ([text, name, onto, under]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      const { left, width, bottom } = document.querySelector(under).getBoundingClientRect();
      const fields = {
        dataTransfer,
        bubbles: true,
        cancelable: true,
        clientX: left + width / 2,
        clientY: bottom + 8,
      };
      return ["dragover", "drop"].map((type) =>
        document.querySelector(onto).dispatchEvent(new DragEvent(type, fields)),
      );
    },
    [FILES[name], name, onto, under],
  );
  await settled();
  expect(isLeftToBrowser).toEqual([false, false]);
}

const listedFiles = (role) => page.locator(`#${role}-files b`).allTextContents();
const withheld = (panel) =>
  page.$$eval(`${panel} [id^=save]`, (buttons) => buttons.map(({ ariaDisabled }) => ariaDisabled));
const REBALANCE = "rebalance target.csv --holdings lots.csv --benchmark index.csv --by-lot";
const RATES = "--short-rate 40.8% --long-rate 23.8%";

/** The message that describes the one control that is marked invalid, and that control's name. */
async function faultAtControl() {
  const control = page.locator("[aria-invalid=true]");
  const message = await page.innerText(`#${await control.getAttribute("aria-describedby")}`);
  expect(await control.isVisible()).toBe(true);
  expect(await announced()).toBe(message);
  return [await control.getAttribute("name"), message];
}

beforeEach(async () => {
  page = await browser.newPage();
  page.setDefaultTimeout(20_000);
  errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  await settled();
});
afterEach(async () => {
  await page.close();
  expect(errors).toEqual([]);
});

describe("the demo", () => {
  test("is called simulated, and every strategy works on it", async () => {
    expect(await page.innerText("#read")).toContain("simulated");
    for (const strategy of await page.locator("[name=strategy] option").allTextContents()) {
      await change("strategy", strategy);
      expect(await page.locator(".fault").allTextContents(), strategy).toEqual([]);
      expect(await page.innerText("main")).toContain(`Holdings of ${strategy}`);
    }
  });

  test("has orders that follow the cap and the turnover limit", async () => {
    await change("cap", 12);
    expect(Math.max(...(await figures("Achieved")))).toBeLessThanOrEqual(12);
    await change("cap", 100);
    await change("maxTurnover", 0);
    expect((await orders()).text).toContain("no trades");
    await change("maxTurnover", 20);
    const [prices, values] = [await figures("Price"), await figures("Value")];
    const trades = columnOf(await orders(), "Trade").map((trade) => Number(trade.replace(/\D/g, "")));
    const sum = (numbers) => numbers.reduce((total, value) => total + value);
    expect(sum(trades.map((count, i) => count * prices[i])) / sum(values)).toBeCloseTo(0.2, 2);
  });

  test("has orders that follow the number of names", async () => {
    await change("maxAssets", 3);
    expect((await figures("Shares")).filter(Boolean)).toHaveLength(3);
    expect((await cardOf(page, "Efficient frontier")).text).toContain("holdings of any number");
    await change("cap", 30);
    expect(await faultAtControl()).toEqual([
      "cap",
      expect.stringMatching(/on 3 assets.*34%.*“Number of names”/),
    ]);
  });

  test("has orders that follow the choice of risk", async () => {
    await change("strategy", "min-variance");
    const seen = new Set([String(await figures("Shares"))]);
    const labels = {
      cvar: "CVaR",
      cdar: "CDaR",
      mad: "Mean absolute deviation",
      semivariance: "Downside deviation",
    };
    for (const [risk, label] of Object.entries(labels)) {
      await change("risk", risk);
      for (const title of ["Risk", "Efficient frontier"])
        expect((await cardOf(page, title)).text).toContain(label);
      expect(await page.innerText("#backtest")).toContain("Holdings of min-risk");
      seen.add(String(await figures("Shares")));
    }
    expect(seen.size).toBe(5);
  });

  test("charges a cost only if one is set, and says which", async () => {
    const growth = async () =>
      Number.parseFloat(
        (await cardOf(page, "Return and risk")).rows.find(([name]) => name === "max-sharpe")[1],
      );
    const free = await growth();
    expect((await cardOf(page, "Growth")).text).toContain("with no costs");
    await change("cost", 50);
    expect((await cardOf(page, "Growth")).text).toContain("with a cost of 0.5% of each trade");
    expect(await growth()).toBeLessThan(free);
  });

  test("fits a phone", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  });
});

describe("results", () => {
  test("are the command's, on the page and in the saved files, and nothing is sent anywhere", async () => {
    const requests = [];
    page.on("request", (request) => requests.push(request));
    await drop("target", "target.csv");
    await drop("holdings", "held.csv");
    for (const [name, value] of Object.entries({ cap: 40, cash: 500, maxTurnover: 110, cost: 10 }))
      await change(name, value);
    const terms = "target.csv --max-weight 40% --max-turnover 110%";
    const optimize = `optimize ${terms} --holdings held.csv --cash 500`;
    expect(await save("weights")).toBe(succeeds(`${optimize} --format csv`).stdout);
    const saved = await browser.newPage();
    const lines = {
      portfolio: optimize,
      backtest: `backtest ${terms} --periods 133 --rebalance 21 --cost 10bp`,
    };
    for (const [panel, line] of Object.entries(lines)) {
      await saved.setContent(await save(panel));
      for (const shown of [page, saved]) await expectAgreement(shown, succeeds(line).stdout);
      expect(await saved.locator(".chart").count()).toBeGreaterThan(0);
    }
    await saved.close();
    expect(requests.filter((request) => request.postData() || !request.url().includes(url))).toEqual([]);
  });

  test("are dimmed and cannot be saved while stale, also if a race follows at once", async () => {
    const state = await page.evaluate(() => {
      const cap = document.querySelector("[name=cap]");
      cap.value = 10;
      cap.dispatchEvent(new Event("input", { bubbles: true }));
      document.querySelector("#race").click();
      const all = (selector, name) => Array.from(document.querySelectorAll(selector), (node) => node[name]);
      return [...all(".panels .panel", "ariaBusy"), ...all(".panels [id^=save]", "ariaDisabled")];
    });
    expect(state).toEqual(Array(5).fill("true"));
    await settled();
    expect(Math.max(...(await figures("Weight")))).toBe(10);
    await page.waitForSelector("#verdict table");
    await change("cap", 20);
    expect(await page.innerText("#verdict")).toBe("");
  });

  test("cannot be saved once a setting is mistyped, whatever is changed next", async () => {
    await change("rebalanceEvery", 0);
    await change("cap", 10);
    expect(await withheld(".panels")).toEqual(["true", "true", "true"]);
  });

  test("match the controls after Back", async () => {
    await change("strategy", "hrp");
    await change("cap", 7);
    await page.goto("about:blank");
    await page.goBack();
    await settled();
    const [strategy, cap] = await Promise.all(
      ["strategy", "cap"].map((name) => page.inputValue(`[name=${name}]`)),
    );
    const settings = await page.innerText("#portfolio .settings");
    expect(settings).toContain(`${strategy}, on`);
    expect(/at most (\d+)%/.exec(settings)?.[1] ?? "100").toBe(cap);
  });

  test("show no rounding error as turnover, for one asset", async () => {
    await drop("target", "AAA.csv");
    expect(columnOf(await cardOf(page, "Out of sample"), "Turnover")).toEqual(["0.00%", "0.00%"]);
  });
});

describe("files", () => {
  test("of one ticker each are joined, and a whole target replaces the last", async () => {
    const assets = async () => columnOf(await cardOf(page, "Holdings"), "Asset").sort();
    await drop("target", "TARGET.CSV.GZ");
    expect(await assets()).toEqual(ASSETS);
    await drop("target", "AAA.csv", "BBB.csv");
    expect(await assets()).toEqual(["AAA", "BBB"]);
    await drop("target", "CCC.csv");
    expect(await assets()).toEqual(["AAA", "BBB", "CCC"]);
    await drop("target", "target.csv");
    expect([await assets(), await listedFiles("target")]).toEqual([ASSETS, ["target.csv"]]);
  });

  test("leave the strategy as it was chosen", async () => {
    await drop("target", "target.csv");
    await change("strategy", "hrp");
    await drop("sources", "source.csv");
    expect(await page.inputValue("[name=strategy]")).toBe("hrp");
    expect(await page.innerText("#read")).toContain("by position: A with V");
  });

  test("of a source are paired as the user says", async () => {
    await drop("target", "AAA.csv", "BBB.csv");
    await drop("sources", "source.csv");
    expect(await faultAtControl()).toEqual(["pairs", expect.stringContaining("“Pairs”")]);
    await change("pairs", "AAA=Z, BBB=V", "#sources-files");
    await change("strategy", "transfer");
    await expectAgreement(
      page,
      succeeds("optimize AAA.csv BBB.csv --source source.csv --pairs pairs.csv").stdout,
    );
  });

  test("that lose different assets are refused as the command refuses them", async () => {
    const refusal = /lost different assets/;
    fails("optimize gap-a.csv --source gap-z.csv --missing drop-assets", 1, refusal);
    await drop("target", "gap-a.csv");
    await drop("sources", "gap-z.csv");
    for (const role of ["target", "sources"]) await change("missing", "drop-assets", `#${role}-files`);
    expect(await faultAtControl()).toEqual(["missing", expect.stringMatching(refusal)]);
    expect(await page.locator("main table").count()).toBe(0);
  });

  test("have their own reading settings, and a message stands at the one that settles it", async () => {
    await drop("target", "<i>.csv");
    const [name, message] = await faultAtControl();
    expect([name, message]).toEqual(["input", expect.stringMatching(/<i>\.csv.*“Input: returns/)]);
    expect(message).not.toContain("--");
    await change("input", "returns", "#target-files");
    expect(columnOf(await cardOf(page, "Holdings"), "Asset")).toContain("<b>");
    await drop("sources", "source.csv");
    expect(await page.inputValue("#sources-files [name=input]")).toBe("");
  });

  test("may be workbooks, or in the encoding that the user names", async () => {
    await drop("target", "workbook.xlsx");
    await expectAgreement(page, succeeds("optimize workbook.xlsx").stdout);
    await page.click("#target-files button");
    await drop("target", "encoding.csv");
    expect(await faultAtControl()).toEqual(["encoding", expect.stringContaining("gbk")]);
    await change("encoding", "gbk", "#target-files");
    await expectAgreement(page, succeeds("optimize encoding.csv --encoding gbk").stdout);
  });

  test("may be a broker's export, with a column that the user names", async () => {
    write("dutch.csv", 'Product,Symbool,Aantal,Waarde\nCASH,,,"900,00"\nA Inc,A,10,"1000,00"');
    await drop("target", "target.csv");
    await drop("holdings", "dutch.csv");
    expect(await faultAtControl()).toEqual(["map", expect.stringContaining("Map: shares=LABEL")]);
    await change("map", "shares=Aantal", "#holdings-files");
    const { stdout } = succeeds("optimize target.csv --holdings dutch.csv --map shares=Aantal");
    await expectAgreement(page, stdout);
    expect(await page.innerText("#read")).toContain("CASH counted as cash");
  });

  test("that are cut short say so, and the focus stays near when one is removed", async () => {
    await drop("target", "cut.csv.gz");
    expect(await page.innerText("#target-files .fault")).toMatch(/cut short/);
    expect(await announced()).toMatch(/cut short/);
    await page.getByLabel("Remove cut.csv.gz").press("Enter");
    await settled();
    expect(await page.evaluate("document.activeElement.id")).toBe("target");
    expect(await page.$eval(".drop", (box) => getComputedStyle(box).outlineStyle)).toBe("solid");
    expect(await announced()).toBe("");
    expect(await page.innerText("main")).toContain("Holdings of max-sharpe");
  });

  test("keep the focus in a setting while they are read again", async () => {
    await drop("target", "target.csv");
    await page.click("#target-files summary");
    await page.locator("[name=from]").pressSequentially("2019", { delay: 100 });
    await settled();
    expect(await page.evaluate("document.activeElement.name")).toBe("from");
    expect(await page.innerText("#portfolio .settings")).toContain("2019-01-0");
  });

  test("that miss the boxes go to the nearest, or become a first target, and the page stays", async () => {
    await dropStray("target.csv", "h1");
    await dropStray("held.csv", "#data", "#holdings");
    await dropStray("source.csv", "h1");
    expect([await listedFiles("target"), await listedFiles("holdings")]).toEqual([
      ["target.csv"],
      ["held.csv"],
    ]);
  });

  test("of a source are used as the command uses them, or the page says that they are not", async () => {
    await drop("target", "target.csv");
    await drop("sources", "source.csv");
    await expectAgreement(page, succeeds("optimize target.csv --source source.csv").stdout);
    await change("strategy", "hrp");
    expect(await page.innerText("#portfolio .settings")).toContain("hrp does not use the sources");
  });

  test("with few assets do not erase the number of names", async () => {
    await change("maxAssets", 7);
    await drop("target", "target.csv");
    await page.click("#target-files button");
    await settled();
    expect(await page.inputValue("[name=maxAssets]")).toBe("7");
  });

  test("keep their settings and their neighbours when they are chosen again", async () => {
    await drop("target", "AAA.csv", "BBB.csv");
    await change("to", "2018-03", "#target-files li:first-child");
    await drop("target", "AAA.csv");
    expect(await listedFiles("target")).toEqual(["AAA.csv", "BBB.csv"]);
    expect(await page.inputValue("#target-files li:first-child [name=to]")).toBe("2018-03");
  });
});

describe("an account", () => {
  const panel = () => page.innerText("#account");
  const openFiles = async (holdings = "lots.csv") => {
    for (const [role, name] of Object.entries({ target: "target.csv", holdings, benchmark: "index.csv" }))
      await drop(role, name);
  };

  test("gets the command's orders, lots, reasons and gap, on the page and in the saved files", async () => {
    await openFiles();
    for (const [name, value] of Object.entries({ riskAversion: 4, cash: 300, ticketFee: 1, tradingCost: 5 }))
      await change(name, value, "#policy");
    const line = `${REBALANCE} ${RATES} --risk-aversion 20 --cash 300 --ticket-fee 1 --trading-cost 5bp`;
    expect(await save("orders")).toBe(succeeds(`${line} --format csv`).stdout);
    const saved = await browser.newPage();
    onTestFinished(() => saved.close());
    await saved.setContent(await save("account"));
    const { stdout } = succeeds(`${line} --explain`);
    expect(stdout).toMatch(/gap to the best[\s\S]*Lots closed[\s\S]*Reasons/);
    for (const shown of [page, saved]) await expectAgreement(shown, stdout);
    expect(await saved.locator(".chart").count()).toBe(2);
    expect(await page.locator(".panel").first().getAttribute("id")).toBe("account");
  });

  test("trades tax against tracking error along the slider", async () => {
    const figuresAt = async (place) => {
      await change("riskAversion", place, "#policy");
      const [label, sum] = (await cardOf(page, "Tax")).rows.at(-1);
      const [, , tracking] = (await cardOf(page, "Account")).rows[1];
      return [(label === "Credit" ? -1 : 1) * Number(sum.replaceAll(",", "")), Number.parseFloat(tracking)];
    };
    const [loose, close] = [await figuresAt(0), await figuresAt(11)];
    expect(loose[0]).toBeLessThan(close[0]);
    expect(loose[1]).toBeGreaterThan(close[1]);
    expect(await page.locator("#trade-off circle").count()).toBe(13);
  });

  test("without the costs of its lots is not taxed, and says so", async () => {
    await openFiles("held.csv");
    expect(await panel()).toContain("Tax is left out");
    expect(await save("orders")).toBe(succeeds(`${REBALANCE.replace("lots", "held")} --format csv`).stdout);
  });

  test("says what it lacks, withholds its orders meanwhile, and stops no portfolio", async () => {
    await drop("target", "target.csv");
    expect(await panel()).toContain("Add a benchmark");
    await drop("benchmark", "index.csv");
    expect(await faultAtControl()).toEqual(["cash", expect.stringContaining("dd holdings")]);
    await change("cash", 5000, "#policy");
    await change("longRate", "", "#policy");
    expect(await faultAtControl()).toEqual(["longRate", expect.stringContaining("both rates")]);
    await change("longRate", 200, "#policy");
    expect(await faultAtControl()).toEqual(["longRate", "“Long-term rate” must be a number from 0 to 100."]);
    expect([await withheld("#account"), await withheld("#backtest")]).toEqual([["true", "true"], ["false"]]);
  });
});

test("the controls have names, look enabled, and are the only ones that messages quote", async () => {
  for (const name of ["Cap", "Turnover limit", "Number of names", "Cost of a trade", "Risk aversion"])
    expect(await page.getByRole("slider", { name, exact: true }).count(), name).toBe(1);
  await drop("target", "target.csv");
  expect(await page.$eval("label:has([name=strategy])", (label) => getComputedStyle(label).opacity)).toBe(
    "1",
  );
  await change("window", 3);
  expect(await faultAtControl()).toEqual(["estimator", expect.stringContaining("ledoit-wolf")]);
  await change("estimator", "ledoit-wolf");
  await expectAgreement(page, succeeds("optimize target.csv --window 3 --estimator ledoit-wolf").stdout);
  await change("estimator", "");
  await change("window", 6);
  await drop("sources", "source.csv");
  expect(await announced()).toMatch(/2 datasets need .* the command's --folds/);
});

test("a setting that cannot be met is explained at its control", async () => {
  await drop("target", "target.csv");
  await change("cap", 10);
  expect(await faultAtControl()).toEqual([
    "cap",
    "A cap of 10% on 5 assets invests only 50%: raise “Cap” to at least 20%.",
  ]);
  await change("cap", 20);
  await change("window", 1);
  expect(await faultAtControl()).toEqual(["window", "“Window” must be a whole number of at least 2."]);
  await change("window", 400);
  expect(await faultAtControl()).toEqual(["window", "On 399 rows, a fit needs a “Window” of at most 399."]);
  await change("window", "");
  await change("cash", -5);
  expect(await faultAtControl()).toEqual(["cash", expect.stringContaining("must be positive")]);
  await change("cash", "");
  await drop("holdings", "held.csv");
  await change("maxTurnover", 5);
  expect(await faultAtControl()).toEqual(["maxTurnover", expect.stringMatching(/at least [\d.]+%/)]);
});

describe("the race", () => {
  test("ends by itself within seconds on wide data, and the two agree", async () => {
    await drop("target", "wide.csv");
    await page.click("#race");
    await page.waitForSelector("progress[value]");
    await page.waitForSelector("progress", { state: "hidden", timeout: 20_000 });
    expect(await page.innerText("#verdict")).toMatch(/times as fast\. They agree/);
  });

  test("passes over a part of the data that starts just after a listing", async () => {
    await drop("target", "late.csv");
    await page.click("#race");
    await page.waitForSelector("#verdict p");
    await page.waitForSelector("progress", { state: "hidden" });
    expect(await page.innerText("#verdict")).toContain("They agree");
  });

  test("stops when told to", async () => {
    const [worker] = await Promise.all([page.waitForEvent("worker"), page.click("#race")]);
    await Promise.all([worker.waitForEvent("close"), page.getByRole("button", { name: "Stop" }).click()]);
    expect(await page.isVisible("progress")).toBe(false);
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Race them");
  });
});

describe("a worker", () => {
  const sabotage = (body) =>
    Promise.all(page.workers().map((worker) => worker.evaluate(`self.onmessage = () => { ${body} }; 0`)));

  test("whose work has gone stale is ended", async () => {
    await sabotage("for (;;);");
    await page.selectOption("[name=strategy]", "pool");
    await page.selectOption("[name=strategy]", "hrp");
    await page.waitForSelector("#portfolio[aria-busy=false]");
    expect(await page.innerText("#portfolio .settings")).toContain("hrp, on");
  });

  test("that fails is reported, and replaced at the next change", async () => {
    await sabotage("throw new Error('broken')");
    await change("cap", 50);
    expect(await announced()).toContain("The worker failed");
    expect(await page.locator(".panels table").count()).toBe(0);
    await change("cap", 10);
    expect(Math.max(...(await figures("Weight")))).toBe(10);
    errors = [];
  });
});

test("Firefox reads files in workers, and downloads the command's bits", async () => {
  const folder = join(cwd, "downloads");
  mkdirSync(folder);
  const firefox = await launchFirefox(folder);
  onTestFinished(() => firefox.close());
  const tab = await firefox.newPage();
  await tab.goto(url);
  for (const [role, name] of Object.entries({
    target: "target.csv",
    holdings: "lots.csv",
    benchmark: "index.csv",
  })) {
    await (await tab.$(`#${role}`)).uploadFile(join(cwd, name));
    await tab.waitForSelector(`#${role}-files li`);
  }
  await tab.waitForSelector("main[aria-busy=false]", { timeout: 120_000 });
  const savedAs = (name) => () => existsSync(join(folder, name)) && readFileSync(join(folder, name), "utf8");
  const files = {
    orders: ["orders.csv", succeeds(`${REBALANCE} ${RATES} --format csv`).stdout],
    weights: ["weights.csv", succeeds("optimize target.csv --holdings lots.csv --format csv").stdout],
    account: ["account.html", expect.stringMatching(/<svg.*Lots closed.*<\/html>/s)],
  };
  for (const [button, [name, content]] of Object.entries(files)) {
    await tab.click(`#save-${button}`);
    await expect.poll(savedAs(name), { timeout: 20_000 }).toEqual(content);
  }
});

test("npm run playground serves the same", async () => {
  const server = await (await createServer({ ...config, server: { host: "127.0.0.1", port: 0 } })).listen();
  const built = await orders();
  await page.goto(server.resolvedUrls.local[0]);
  await settled().finally(() => server.close());
  expect(await orders()).toEqual(built);
});

test("the build bundles Plot, but no document of its own", () => {
  const modules = output.flatMap(({ moduleIds }) => moduleIds ?? []).join();
  expect(modules).toContain("@observablehq/plot");
  expect(modules).not.toContain("linkedom");
});
