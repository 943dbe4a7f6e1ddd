/** The pages that the commands write, as a reader sees them on a screen, a phone and paper. */
import { inflateSync } from "node:zlib";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { figuresReport } from "../../bindings/report/index.ts";
import { csv, MARKETS, priceRows, scratch, UNIVERSE, weekday } from "../cli/command.ts";
import { launchChromium } from "../package/chromium.ts";
import { brokenWords, cardOf, cardsOf, columnOf, expectAgreement, spills } from "./reading.ts";

const FUND = "Vanguard Global Aggregate Bond Index Fund EUR Hedged";
const CHINESE = "易方达沪深三百交易型开放式指数发起式证券投资基金联接基金";
const LONG_NAMES = [`${FUND} Acc`, `${FUND} Dist`, `${CHINESE}甲`, `${CHINESE}乙`];
const WIDE = Array.from({ length: 300 }, (_, i) => `S${i}`);
/** A4 less the page's margins, in CSS pixels. */
const PAPER = { width: 703, height: 1030 };

const split = priceRows(["A", "B"], 60, 5).map((row, at) => (at > 30 ? row.with(1, row[1] / 2) : row));
const { succeeds, read } = scratch({
  ...MARKETS,
  "wide.csv": csv(priceRows(WIDE, 500, 4)),
  "names.csv": csv(priceRows(LONG_NAMES, 200, 6)),
  "late.csv": csv(UNIVERSE.map((row, at) => (at > 0 && at < 300 ? row.with(1, "") : row))),
  "split.csv": csv(split),
  "universe.csv": csv(UNIVERSE),
  "weights.csv": "asset,weight\nA,30%\nB,20%\nC,20%\nD,20%\nE,10%\n",
  "views.csv": "view,return,confidence\nA - B,2%,80%\n",
  "loadings.csv": "asset,beta,size\nA,1.2,30\nB,0.8,2\nC,1.1,15\nD,0.9,7\nE,0.7,1\n",
  "factors.csv": csv([
    ["Date", "Market"],
    ...Array.from({ length: 400 }, (_, day) => [weekday(day), 0.01 * Math.sin(day)]),
  ]),
  "held.csv": "asset,shares\nE,400\nB,3\n",
});
const browser = await launchChromium();
afterAll(() => browser.close());
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

const LINES = {
  rebalance:
    "optimize target.csv --holdings held.csv --cash 5000 --window 120 --groups sectors.csv --group-max 50% --max-weight 30% --strategy min-variance",
  forecast: "optimize target.csv --source source.csv --estimator exponential --risk-free 3%",
  mandate:
    "optimize target.csv --strategy mean-variance --holdings held.csv --trading-cost 10bp --horizon 21 --max-turnover 150% --max-assets 3 --benchmark weights.csv --max-tracking-error 30%",
  outlook: "optimize target.csv --market-weights weights.csv --views views.csv --frontier 4",
  benchmark: "backtest target.csv --periods 100 --strategy hrp --benchmark weights.csv",
  exposures:
    "optimize target.csv --exposures loadings.csv --exposure-max beta=0.95 --exposure-min size=1 --cash 9000",
  factors: "optimize target.csv --factors factors.csv --strategy min-variance",
  many: "optimize wide.csv --strategy hrp",
  short: "optimize wide.csv --strategy min-variance-short",
  frontier: "optimize wide.csv --frontier 3",
  tail: "optimize target.csv --strategy max-ratio --risk cdar --max-weight 30% --frontier 3",
  analysis: "analyze target.csv --holdings held.csv --cash 5000 --groups sectors.csv --benchmark weights.csv",
  late: "backtest late.csv --periods 100 --strategy hrp,min-variance",
  warned: "optimize split.csv",
  names: "optimize names.csv --strategy hrp --cash 10000",
  backtest: "backtest target.csv --source source.csv --periods 200 --cost 10bp",
  grid: "backtest target.csv --periods 100 --strategy hrp,min-variance --window 60,120,250 --estimator sample,oas",
  days: "backtest names.csv --periods 4 --strategy hrp",
  wide: "backtest wide.csv --strategy max-sharpe,hrp --periods 200 --window 250 --rebalance month",
  study:
    "study universe.csv --sizes 3,5 --portfolios 4 --strategy min-variance,ff-nn-i --width 8 --cost 10bp --workers 0",
};
const runs = new Map();

async function open(name, options = {}) {
  if (!runs.has(name)) runs.set(name, succeeds(`${LINES[name]} --report ${name}.html`));
  const page = await browser.newPage(options);
  await page.setContent(read(`${name}.html`));
  return page;
}

describe.each(Object.keys(LINES))("%s", (name) => {
  test("the page says all that the terminal says", async () => {
    const page = await open(name);
    const { stdout, stderr } = runs.get(name);
    await expectAgreement(page, stdout);
    const text = await page.innerText("body");
    for (const line of stderr.split("\n").filter((said) => !said.includes("jobs")))
      expect(text).toContain(line.replace(/^warning: (.*) \[.*\]$/, "Warning: $1"));
    expect(await page.locator(".warnings li").count()).toBe(stderr.match(/^warning: /gm)?.length ?? 0);
  });

  test("a column has one number of decimals", async () => {
    for (const { rows } of await cardsOf(await open(name))) {
      for (const heading of rows[0]?.slice(1) ?? []) {
        const uncounted = rows.filter(([name]) => name !== "Assets held");
        const figures = columnOf({ rows: uncounted }, heading).filter((cell) => /\d/.test(cell));
        const decimals = new Set(figures.map((cell) => /\.(\d+)/.exec(cell)?.[1].length));
        expect(decimals.size, `${heading}: ${figures}`).toBeLessThan(2);
      }
    }
  });

  test("nothing is cut off on paper, and nothing spills on a phone", async () => {
    const page = await open(name, { viewport: { width: 390, height: 800 } });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
    expect(await spills(page, "td:first-child span, .legend li, svg text, .newspaper table")).toEqual([]);
    expect(await brokenWords(page)).toEqual([]);
    await page.setViewportSize(PAPER);
    await page.emulateMedia({ media: "print" });
    expect(await spills(page, ".scroller, table, td, th, .legend li, svg text")).toEqual([]);
    expect(await page.locator("details").count()).toBe(0);
  });
});

test("a rebalance shows its orders, groups, limits and the rows that were used", async () => {
  const page = await open("rebalance", { viewport: { width: 390, height: 800 } });
  const header = await page.innerText("header");
  expect(header).toContain(`120 periods, ${weekday(280)} to ${weekday(399)}`);
  expect(header).toContain("at most 30%");
  expect(header).not.toContain("399");
  expect(columnOf(await cardOf(page, "Groups"), "Most")).toEqual(["50.00%", "50.00%", "50.00%"]);
  expect(await page.innerText("tr:has(.sell)")).toMatch(/^E\s.*sell \d+$/s);
  expect(await spills(page, ".sell")).toEqual([]);
});

test("every holding is shown, with the long and short totals", async () => {
  expect(columnOf(await cardOf(await open("many"), "Holdings"), "Asset").sort()).toEqual(WIDE.toSorted());
  const { text } = await cardOf(await open("short"), "Holdings");
  const [long, short] = /Long ([\d.]+)%.* short ([\d.]+)%/.exec(text).slice(1).map(Number);
  expect(short).toBeGreaterThan(10);
  expect(long - short).toBeCloseTo(100, 1);
});

test("the portfolio and the three points lie on the frontier's curve", async () => {
  const page = await open("frontier");
  const isOnCurve = await page.$$eval(".chart circle", (dots) => {
    const curve = document.querySelector(".chart [aria-label=line] path");
    return dots.map(({ cx, cy }) => curve.isPointInStroke(new DOMPoint(cx.baseVal.value, cy.baseVal.value)));
  });
  expect(isOnCurve).toEqual([true, true, true, true]);
  expect(await page.locator(".chart [aria-label=text] text").allTextContents()).toEqual(["1", "2", "3"]);
});

test("a backtest is ranked and judged, but four days are not", async () => {
  const page = await open("backtest");
  const ratios = columnOf(await cardOf(page, "Out of sample"), "SSR").map(Number);
  expect(ratios).toEqual(ratios.toSorted((a, b) => b - a));
  expect((await cardOf(page, "Verdict")).text).toContain("deflated Sharpe ratio");
  expect((await cardOf(page, "Growth")).text).toContain("a cost of 0.1%");
  const brief = await open("days");
  expect((await cardOf(brief, "Verdict")).text).toContain("too few");
  expect(await brief.innerText("main")).not.toMatch(/±|error/);
  expect((await cardOf(brief, "Growth")).text).toContain("with no costs");
});

test("the verdict stands above the warnings, and a file goes by its name", async () => {
  const { stderr } = succeeds("backtest ./split.csv --periods 20 --strategy hrp --report paths.html");
  expect(stderr).toContain("./split.csv");
  expect(read("paths.html")).toMatch(/>Verdict<.*>Warning: <\/strong>split\.csv.*Target split\.csv/s);
});

test("growth starts at 1", async () => {
  const chart = (await open("days")).locator(".card:has(h2:text-is('Growth')) .chart");
  const one = Number(await chart.locator("[aria-label=rule] line").getAttribute("y1"));
  const starts = await chart
    .locator("[aria-label=line] path")
    .evaluateAll((paths) => paths.map((path) => path.getPointAtLength(0).y));
  expect(starts).toEqual([expect.closeTo(one, 1), expect.closeTo(one, 1)]);
});

test("among hundreds of assets, holdings are named row by row, and a colour is one strategy", async () => {
  const page = await open("wide");
  for (const name of ["max-sharpe", "hrp"]) {
    expect(
      columnOf(await cardOf(page, `Holdings of ${name}`), "Asset").filter((asset) => WIDE.includes(asset)),
    ).toHaveLength(24);
    const keys = await page.$$eval(`.legend li:has(:text-is('${name}')) i`, (all) =>
      all.map((key) => getComputedStyle(key).color),
    );
    expect(await page.locator(".scale").first().innerText()).toMatch(/0% to \d+%/);
    const strip = page.locator(`.card:has(h2:text-is('Holdings of ${name}')) svg`).first();
    const fill = await strip.evaluate((svg) => getComputedStyle(svg).fill);
    expect(keys).toEqual([fill, fill]);
  }
});

test("a study judges each strategy, and draws 1/N's line over 1/N's own dots", async () => {
  const page = await open("study", { viewport: { width: 390, height: 800 } });
  expect(await spills(page, "th:text-is('Verdict')")).toEqual([]);
  const ratios = await cardOf(page, "Sharpe ratios");
  expect(columnOf(ratios, "Verdict").map(Boolean)).toEqual([false, true, true]);
  expect(ratios.text).toContain("the two means are equal");
  expect((await cardOf(page, "How to read the charts")).text).toContain("overfitted");
  const chart = page.locator(".card:has(h2:text-is('ff-nn-i: in and out of sample')) .chart");
  const xs = await chart
    .locator("[fill*=grey] circle")
    .evaluateAll((dots) => dots.map(({ cx }) => cx.baseVal.value));
  const { x, width } = await chart.locator("[stroke*=grey] path").evaluate((path) => {
    const box = path.getBBox();
    return { x: box.x, width: box.width };
  });
  expect(xs).toHaveLength(8 * 6);
  expect([x, x + width]).toEqual([Math.min(...xs), Math.max(...xs)].map((end) => expect.closeTo(end, 0)));
});

test("dots show in the dark theme", async () => {
  const page = await open("study", { colorScheme: "dark" });
  const contrasts = await page.$$eval(".chart [aria-label=dot] circle:first-child", (dots) => {
    const channels = (colour) => colour.match(/\d+/g).map((level) => level / 255);
    const luminance = (rgb) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, share, i) => sum + share * rgb[i] ** 2.2, 0.05);
    return dots.map((dot) => {
      const { fill, fillOpacity } = getComputedStyle(dot);
      const card = channels(getComputedStyle(dot.closest(".card")).backgroundColor);
      return (
        luminance(channels(fill).map((own, i) => card[i] + fillOpacity * (own - card[i]))) / luminance(card)
      );
    });
  });
  expect(contrasts).toHaveLength(4);
  // What WCAG asks of graphics.
  expect(Math.min(...contrasts)).toBeGreaterThan(3);
});

test("a warning looks like one, also on paper", async () => {
  const page = await open("warned");
  await page.emulateMedia({ media: "print" });
  expect(await page.innerText(".warnings")).toMatch(/^Warning: .*split/);
  expect(await page.$eval(".warnings", (box) => getComputedStyle(box).borderLeftWidth)).toBe("6px");
});

test("long names can be told apart on a phone", async () => {
  const viewport = { width: 390, height: 800 };
  const page = await open("names", { viewport });
  expect(columnOf(await cardOf(page, "Holdings and orders"), "Asset").sort()).toEqual(LONG_NAMES.toSorted());
  const boxes = LONG_NAMES.map((name) => ({ name, samples: [1, 2, 3] }));
  await page.setContent(figuresReport({ title: "Boxes", figures: [{ title: "Funds", boxes }] }));
  expect(new Set(await page.locator("[aria-label='y-axis tick label'] text").allTextContents()).size).toBe(4);
  expect(await spills(page, "svg text")).toEqual([]);
});

test("a legend's colour is in a PDF made with default settings, from a dark screen too", async () => {
  const page = await browser.newPage({ colorScheme: "dark" });
  const points = Array.from({ length: 30 }, (_, x) => [x, x]);
  await page.setContent(
    figuresReport({ title: "A", figures: [{ title: "B", lines: [{ name: "C", points }] }] }),
  );
  const streams = (await page.pdf({ format: "A4" }))
    .toString("latin1")
    .matchAll(/stream\n(x.*?)\nendstream/gs);
  const drawing = Array.from(streams, ([, bytes]) => inflateSync(Buffer.from(bytes, "latin1"))).join();
  // #3566d6, set for a fill. The line is only stroked, so the fill is the legend's.
  expect(drawing).toMatch(/\.2078 \.4 \.8392 rg\n[^S]*?\nf\*?\n/);
});
