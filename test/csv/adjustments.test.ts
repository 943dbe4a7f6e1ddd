import { describe, expect, test } from "vitest";
import { join, readReturns, readTable, toReturns, writeCsv } from "../../bindings/csv/index.ts";
import { expectError } from "../support/expect.ts";

const dated = (header, rows) =>
  [header, ...rows.map((row, day) => `2024-01-${String(day + 15).padStart(2, "0")},${row}`)].join("\n");
const near = (values) => values.map((value) => (Number.isNaN(value) ? value : expect.closeTo(value, 12)));
const valuesOf = (text, options) => [...readTable(text, options).values];

describe("a delisting return", () => {
  test.each([
    ["compounds with the last return", ["1,0.1,", "1,0.1,-0.5"], [0.1, -0.45]],
    ["stands for a missing one", ["1,0.1,", "1,,-0.5"], [0.1, -0.5]],
    ["counts from the start of a halt", ["1,0.1,", "1,,", "1,,-0.5"], [0.1, -0.5, Number.NaN]],
    ["may be a code for none", ["1,0.1,S", "1,0.1,-55"], [0.1, 0.1]],
  ])("%s", (_, rows, expected) =>
    expect(valuesOf(dated("date,permno,ret,dlret", rows), { input: "returns" })).toEqual(near(expected)),
  );

  test("has the unit of the returns", () =>
    expect(valuesOf(dated("date,permno,ret,dlret", ["1,10,-50"]), { input: "percent" })).toEqual(
      near([-45]),
    ));
});

describe("a split", () => {
  test.each(["PRC,CFACPR", "prccd,ajexdi"])("is taken out of %s", (labels) =>
    expect(valuesOf(dated(`date,tic,${labels}`, ["A,125,1.25", "A,101,1"]))).toEqual([100, 101]),
  );

  test("that the file's returns do not have is refused", () => {
    const text = dated("Date,Close,Return", ["125,", "101,0.01"]);
    expectError(() => readTable(text), "ambiguous-column", /-19%.*Return is 0.01.*input: "returns"/);
    expect(valuesOf(text, { column: "Close" })).toEqual([125, 101]);
  });

  test.each(["-0.2", "-20", "-20%", "-0.2231", "0.8"])("is none if the return is %s", (stated) =>
    expect(valuesOf(dated("Date,Close,Return", ["125,", `100,${stated}`]))).toEqual([125, 100]),
  );

  test("returns that were read for prices join no prices", () => {
    const tables = [dated("date,tic,PRC,RET", ["A,9,0.1"]), dated("Date,B", ["10"])].map((text) =>
      readTable(text),
    );
    expectError(() => join(tables), "input", /of returns.*of prices/);
  });
});

describe("currencies", () => {
  const codesOf = (table) => table.warnings.map(({ code }) => code);
  const PRICES = ["10,20", "11,21"];

  test.each([
    dated("Date,A,B", ["$10,¥20", "$11,¥21"]),
    dated("Date,A,B", ["£10,20 GBp", "£11,21 GBp"]),
    dated("Date,Gold (USD),DAX in EUR", PRICES),
    dated("Date,A,B\nCurrency,USD,JPY", PRICES),
    "date,ticker,close\n2024-01-15,A,$10\n2024-01-15,B,€20\n2024-01-16,A,$11\n2024-01-16,B,€21",
  ])("are mixed in %j", (text) => expect(codesOf(readReturns(text))).toEqual(["mixed-currencies"]));

  test.each([dated("Date,A,B", ["$10,20 USD", "$11,21 USD"]), dated("Date,USD,EUR", PRICES)])(
    "are not in %j",
    (text) => expect(codesOf(readReturns(text))).toEqual([]),
  );

  test("are kept by a join", () => {
    const tables = ["USD", "EUR"].map((code) =>
      readTable(dated("Date,Close,Currency", [`10,${code}`, `11,${code}`]), { name: `in-${code}.csv` }),
    );
    expect(toReturns(join(tables)).warnings[0].message).toMatch("USD (in-USD) and EUR (in-EUR)");
  });
});

test("a label in percent is not overruled", () =>
  expectError(() => readTable(dated("Date,A (%)", ["0.1"]), { input: "returns" }), "input", /"percent"/));

describe("long runs of one character, which a careless pattern would take minutes over", () => {
  test("in a label", () =>
    expect(readTable(dated(`Date,A${" ".repeat(1e6)}B`, ["10"])).values).toHaveLength(1));

  test("in a cell to write", () => expect(writeCsv([[`-${"1".repeat(1e6)}x`]])).toMatch(/^"'-1/));

  test("of blank lines, which still count", () => {
    const blank = "\n".repeat(5e6);
    const text = `${blank}Date,A${blank}2024-01-15,10${blank}2024-01-16,`;
    expect(valuesOf(`${text}11`)).toEqual([10, 11]);
    expectError(() => readTable(`${text}11\n2024-01-17,1x1`), "number", /line 15000002/);
  });
});
