import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DUTCH, FUNDS } from "../csv/exports.ts";
import { workbookOf } from "../csv/workbooks.ts";
import { csv, scratch } from "./command.ts";

/** In prices.csv the last prices are 50 for OAK, 20 for ELM and 80 for FIR. */
const FILES = Object.fromEntries(
  readdirSync("test/cli/files").map((name) => [name, readFileSync(`test/cli/files/${name}`, "utf8")]),
);
const dates = FILES["prices.csv"].match(/^\d{4}-\d\d-\d\d/gm);
const { json, succeeds, fails, write } = scratch({
  ...FILES,
  "dutch.csv": DUTCH,
  "latin.csv": Buffer.from("Société,Ticker,Quantité\nChêne,OAK,100\nOrme,ELM,100", "latin1"),
  "book.xlsx": await workbookOf({
    Old: [
      ["asset", "shares"],
      ["OAK", 1],
    ],
    Now: [
      ["asset", "shares"],
      ["OAK", 100],
      ["ELM", 100],
    ],
  }),
});
const equal = "optimize prices.csv --strategy equal";
const heldOf = ({ shares, trades }) => shares.map((count, i) => count - trades[i]);
const worthOf = ({ shares, prices, cash }) =>
  shares.reduce((total, count, i) => total + count * prices[i], cash);

describe("holdings", () => {
  test.each([
    ["short-side.csv", [200, -100, 50], 12_000],
    ["cash-row.csv", [100, 100, 0], 7280],
    ["cash-row.csv --cash 20", [100, 100, 0], 7300],
    ["repeated-symbol.csv", [100, 100, 0], 7000],
    ["lots-total-cost.csv", [100, 100, 0], 7000],
    ["lots.csv", [100, 100, 0], 7300],
    ["sections.csv", [100, 100, 0], 7000],
    ["dutch.csv --map shares=Aantal", [100, 100, 0], 7300],
    ["dutch.csv --column dutch.csv:Aantal", [100, 100, 0], 7300],
    ["dutch.csv --map shares=Aantal --map name=Symbool/ISIN --bounds caps.csv", [100, 100, 0], 7300],
    ["latin.csv --encoding latin.csv:windows-1252", [100, 100, 0], 7000],
    ["book.xlsx --sheet book.xlsx:Now", [100, 100, 0], 7000],
  ])("%s", (line, held, worth) => {
    write("caps.csv", "asset,max\nOAK,50%");
    const { orders } = json(`${equal} --holdings ${line}`);
    expect(heldOf(orders)).toEqual(held);
    expect(worthOf(orders)).toBeCloseTo(worth, 9);
  });

  test("a line says what counts as cash", () =>
    expect(succeeds(`${equal} --holdings cash-row.csv`).stderr).toMatch(
      "CORE**, Pending activity counted as cash, 280.00 in all",
    ));

  test.each([
    ["value-as-shares.csv", 1, /"Current value" holds money/],
    ["dutch.csv", 1, /Aantal.*--map shares=LABEL/],
    ["dutch.csv --map Aantal", 2, /ROLE=LABEL/],
    ["dutch.csv --map weight=Aantal", 2, /--map weight has no meaning.*shares/],
    ["dutch.csv --map shares=Aantal --map shares=Slotkoers", 2, /both Aantal and Slotkoers/],
    ["holdings.csv --sheet holdings.csv:Now", 2, /holdings.csv: --sheet has no meaning/],
    ["holdings.csv --sheet other.xlsx:Now", 2, /names none of the files/],
    ["holdings.csv --encoding gbk --encoding utf-8", 2, /given before/],
  ])("%s is refused", (line, status, message) => void fails(`${equal} --holdings ${line}`, status, message));
});

test("a unit in a label holds", () => {
  write("costs.csv", "Ticker,cost\nOAK,5bp\nELM,10bp\nFIR,8bp");
  const run = (file) =>
    json(
      `optimize prices.csv --strategy mean-variance --holdings holdings.csv --horizon 63 --trading-cost ${file}`,
    );
  expect(run("unit-in-label.csv").cost).toBeGreaterThan(0);
  expect(run("unit-in-label.csv").cost).toBeCloseTo(run("costs.csv").cost, 15);
});

describe("a fund's holdings", () => {
  const tracking = "optimize prices.csv --strategy min-tracking-error --benchmark";

  test.each([
    ["fund-weights.csv", [0.5, 0.3, 0.2], []],
    ["name-column.csv", [0.5, 0.3, 0.2], []],
    ["fund-cash-line.csv", [50 / 99.9, 30 / 99.9, 19.9 / 99.9], [/cash: Dollars, with 0.1%/]],
    ["sections-fund.csv", [0.5, 0.3, 0.2], [/cash/, /YEW, with 1.5%/]],
  ])("%s is a benchmark", (file, expected, messages) => {
    write("sections-fund.csv", FUNDS.vanguard.replace("BRK.B", "FIR"));
    const { weights, warnings } = json(`${tracking} ${file}`);
    expect(weights).toEqual(expected.map((weight) => expect.closeTo(weight, 9)));
    expect(warnings.map(({ message }) => message)).toEqual(messages.map((one) => expect.stringMatching(one)));
  });

  test("give groups by the column that has the data's names", () => {
    const { groups } = json(`${equal} --groups name-column.csv --group-max 60%`);
    expect(groups.map(({ name, weight }) => [name, weight])).toEqual([
      ["Energy", expect.closeTo(0.6, 9)],
      ["Utilities", expect.closeTo(0.4, 9)],
    ]);
  });

  test("a history is one column, which can be named", () => {
    write("index.csv", FILES["prices.csv"].replace("OAK,ELM,FIR", "X,Y,Z"));
    fails(`${tracking} index.csv`, 1, /--column index.csv:NAME/);
    expect(json(`${tracking} index.csv --column index.csv:Y`).weights[1]).toBeCloseTo(1, 6);
  });
});

describe("prices for orders", () => {
  test("two currencies are refused, and weights alone get a warning", () => {
    fails(
      "optimize currency.csv --strategy equal --cash 10000",
      1,
      /USD \(OAK\) and GBp \(ELM\.L\).*\[currency\]/,
    );
    expect(json("optimize currency.csv --strategy equal").warnings).toMatchObject([
      { code: "mixed-currencies" },
    ]);
  });

  test("so is cash in another currency than the prices", () => {
    write("dollars.csv", FILES["prices.csv"].replace(/,(?=\d)/g, ",$"));
    fails("optimize dollars.csv --holdings dutch.csv --map shares=Aantal", 1, /EUR \(the cash\)/);
  });

  test("and holdings in two, unless the prices have been converted", () => {
    const held = (price) => `Symbol,Currency,Quantity,Price\nOAK,USD,1,50\nELM,EUR,1,${price}`;
    write("two.csv", held(20));
    fails(`${equal} --holdings two.csv`, 1, /USD \(OAK\) and EUR \(ELM\)/);
    write("two.csv", held(18.5));
    expect(succeeds(`${equal} --holdings two.csv`).stdout).toMatch("2024-06-28, in USD:");
  });

  test.each(["", "--column adj_close"])(
    "shares are bought at the close, not the adjusted one %s",
    (flags) => {
      write("stock.csv", FILES["adjusted-price.csv"].replace("Adj Close", flags ? "adj_close" : "$&"));
      const { orders } = json(`optimize stock.csv --strategy equal --cash 9000 ${flags}`);
      expect(orders).toMatchObject({ shares: [180], prices: [50] });
    },
  );

  test("also in joined files, and beside a column of returns", () => {
    write("other.csv", FILES["adjusted-price.csv"].replace("Adj Close", "Spare"));
    expect(json("optimize adjusted-price.csv other.csv --strategy equal --cash 9000").orders.prices).toEqual([
      50, 50,
    ]);
    const last = Number(
      FILES["crsp-split.csv"]
        .match(/^10001.*/gm)
        .at(-1)
        .split(",")[5],
    );
    expect(json("optimize crsp-split.csv --strategy equal --cash 9000").orders.prices[0]).toBe(last);
  });
});

describe("factors", () => {
  const factors = "optimize monthly.csv --strategy min-variance --factors";

  test("a yearly table below a single factor is passed over", () =>
    expect(succeeds(`${factors} yearly-table.csv`).stderr).toMatch("1 factor (Mom), 24 monthly returns"));

  test("columns can be picked", () => {
    const line = `${factors} factor-choice.csv --column factor-choice.csv:USA --column factor-choice.csv:JPN`;
    expect(succeeds(line).stdout).toMatch(/^USA .*\nJPN /m);
    expect(succeeds(line).stdout).not.toMatch("AUS");
  });
});

test.each(["--input returns", ""])("a delisting return counts %s", (flags) => {
  const { results } = json(`backtest crsp-dlret.csv --strategy equal --periods 100 ${flags}`);
  const growth = results[0].returns.reduce((total, value) => total * (1 + value), 1);
  expect(growth - 1).toBeCloseTo(-0.3052, 4);
});

test("RET is read in place of PRC", () =>
  expect(succeeds("optimize crsp-split.csv").stderr).toMatch("from returns in column RET"));

test.each([
  ["Rate", "4.50%", "yearly-percent"],
  ["Rate", "4.5%", "yearly"],
  ["Rate (%)", "4.5", "yearly-percent"],
  ["Rate (%)", "4.5%", "yearly"],
])("a rate under %j of %j, as %s, is 4.5 percent", (label, cell, unit) => {
  write("rates.csv", csv([["Date", label], ...dates.map((date) => [date, cell])]));
  const line = "backtest prices.csv --periods 10 --risk-free-file rates.csv --risk-free-unit";
  expect(succeeds(`${line} ${unit}`).stderr).toMatch("4.50% a year");
  if (!cell.includes("%")) fails(`${line} yearly`, 1, /is in percent/);
});

test("analyze ends its rows where a held asset does", () => {
  const lines = FILES["prices.csv"].trim().split("\n");
  write("ended.csv", lines.map((line, at) => (at > 25 ? line.replace(/[^,]*$/, "") : line)).join("\n"));
  write("shorter.csv", lines.slice(0, 26).join("\n"));
  write("index.csv", lines.map((line) => line.split(",", 2)).join("\n"));
  const [ended, shorter] = ["ended.csv", "shorter.csv"].map((file) =>
    json(`analyze ${file} --weights fund-cash-line.csv --benchmark index.csv`),
  );
  expect(ended).toEqual({
    ...shorter,
    warnings: [...shorter.warnings, expect.objectContaining({ code: "early-end" })],
  });
});
