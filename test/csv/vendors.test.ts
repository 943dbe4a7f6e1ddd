/** Files that were once misread, each with others of its kind. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { join, readKeyed, readReturns, readTable, toReturns } from "../../bindings/csv/index.ts";
import { monthEnds, weekdays } from "../support/dates.ts";
import { expectClose, expectError } from "../support/expect.ts";

const sample = (name) => readFileSync(`test/csv/files/${name}`, "utf8");
/** Lines are parted by " / ", to keep a file on one line. */
const linesOf = (lines) => lines.replaceAll(" / ", "\n");
const read = (lines, options?) => readTable(linesOf(lines), options);
const dated = (header, rows, dates = weekdays(rows.length)) =>
  [header, ...rows.map((cells, row) => `${dates[row]},${cells}`)].join("\n");
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

describe("labels that differ by digits", () => {
  test.each([
    ["close_600000,close_000002", ["600000", "000002"]],
    ["7203.Close,6758.Close", ["7203", "6758"]],
    ["7203.Close,AAPL.Adj Close", ["7203", "AAPL"]],
    ["0700 Adj Close,9988 Adj Close", ["0700", "9988"]],
    ["Close,Close.1", ["Close", "Close.1"]],
    ["Adj Close,Adj Close (2)", ["Adj Close", "Adj Close (2)"]],
    ["Close (7203),Close (6758)", ["7203", "6758"]],
    ["Price 1,Price 2", ["Price 1", "Price 2"]],
    ["NAV_001,NAV_002", ["NAV_001", "NAV_002"]],
    ["PX_LAST,PX_LAST.1", ["PX_LAST", "PX_LAST.1"]],
  ])("%s are two assets", (labels, assets) => {
    const table = read(dated(`Date,${labels}`, ["100,50", "101,51"]), { name: "x.csv" });
    expect([table.assets, [...table.values]]).toEqual([assets, [100, 50, 101, 51]]);
  });

  test.each([
    ["7203.Open,7203.Close,6758.Open,6758.Close", [2, 4]],
    ["Open,Close,Open.1,Close.1", [2, 4]],
    ["1. open,2. high,4. close,5. adjusted close", [4]],
  ])("%s give the closes", (labels, values) =>
    expect([...read(dated(`Date,${labels}`, ["1,2,3,4"])).values]).toEqual(values),
  );

  test.each(["Close,Close_y", "AAPL.Close,Close"])("%s may be one asset or two", (labels) =>
    expectError(() => read(dated(`Date,${labels}`, ["1,2"])), "ambiguous-column"),
  );

  test("a long file with two closes asks for one", () =>
    expectError(() => read(dated("date,ticker,close,close.1", ["A,1,2"])), "ambiguous-column"));
});

test.each([
  sample("time-as-asset.csv"),
  "Date,Hour,Price / 2024-03-18,10h00,1.5 / 2024-03-18,14h00,1.6",
  "Date,When,A,B / 2024-03-18,9:30 AM,1.5,2 / 2024-03-18,4:00 PM,1.6,2",
  "Date,Session,Close / 2024-03-18,AM,1.5 / 2024-03-18,PM,1.6",
  "<TICKER>,<DATE>,<TIME>,<CLOSE> / A,20240318,100000,1.5 / A,20240318,110000,1.6",
  "DATE,TIME,CLOSE / 2024-03-18,1000,1.5 / 2024-03-18,1400,1.6",
  "Datetime,A / 2024-03-18 10:00,1.5 / 2024-03-18 11:00,1.6",
  "timestamp,A / 1710756000,1.5 / 1710759600,1.6",
])("intraday data is refused: %#", (lines) =>
  expectError(() => read(lines), "intraday", /2024-03-1.*intraday/),
);

test("one time a day is no asset and no fault", () =>
  expect(read(dated("Date,Time,A,B", ["16:00,1,2", "13:00,3,4"]))).toMatchObject({
    assets: ["A", "B"],
    warnings: [],
  }));

describe("headers of three rows", () => {
  const ROWS = ["100,7,50,8", "101,7,51,8"];
  test.each([
    ",AAA,,BBB, / ,Last Price,Volume,Last Price,Volume / Dates,PX_LAST,PX_VOLUME,PX_LAST,PX_VOLUME",
    ",AAA,AAA,BBB,BBB / ,Dernier,Volume,Dernier,Volume / Dates,PX_LAST,PX_VOLUME,PX_LAST,PX_VOLUME",
    "Start Date,1/1/2018,,, / End Date,,,, / ,AAA,,BBB, / ,Last Price,Bid,Last Price,Bid / Dates,PX_LAST,PX_BID,PX_LAST,PX_BID",
    "Security,AAA,,BBB, / Start,1/1/2018,,1/1/2018, / End,,,, / Period,D,,D, / Currency,USD,,USD, / Date,PX_LAST,PX_BID,PX_LAST,PX_BID",
    ",AAA,,BBB, / ,USD,,EUR, / Date,Close,Volume,Close,Volume",
  ])("%s", (header) =>
    expect(read(dated(header, ROWS))).toMatchObject({
      assets: ["AAA", "BBB"],
      values: Float64Array.of(100, 50, 101, 51),
    }),
  );

  test("with dates of each ticker's own, or another field for each", () => {
    const text = ",AAA Index,,,BBB Index / Dates,PX_LAST,,Dates,PX_LAST / 2024-01-02,1,,2024-01-02,2";
    expect(read(text).assets).toEqual(["AAA Index", "BBB Index"]);
    expect(read(dated(",AAA,BBB / Dates,PX_LAST,FUND_NET_ASSET_VAL", ["1,2"])).assets).toEqual([
      "AAA",
      "BBB",
    ]);
  });

  test("a title of tickers' shape names no assets", () =>
    expect(read(dated("AAPL,US,NASDAQ / Date,Open,High,Close", ["1,2,3"])).values).toEqual(
      Float64Array.of(3),
    ));

  test("with one field, or one that is asked for", () => {
    expect(readTable(sample("bloomberg-header.csv")).assets).toEqual(["AAA US Equity", "BBB US Equity"]);
    const text = dated(",AAA,,BBB, / ,Index,Yield,Index,Yield / Dates,TOT_RET,YLD,TOT_RET,YLD", ROWS);
    expectError(() => read(text), "ambiguous-column", /TOT_RET, YLD/);
    expect(read(text, { column: "TOT_RET" })).toMatchObject({
      assets: ["AAA", "BBB"],
      values: Float64Array.of(100, 50, 101, 51),
    });
  });
});

describe("research databases", () => {
  test("the kind of input chooses between prices and returns", () => {
    expect(readReturns(sample("crsp.csv"), { input: "returns" })).toMatchObject({
      column: "RET",
      assets: ["90001", "90002"],
    });
    expect(readReturns(sample("crsp.csv"))).toMatchObject({ column: "RET", input: "returns" });
    expect(readReturns(sample("crsp.csv"), { input: "prices" }).column).toBe("PRC");
    const text = dated("DlyCalDt,Ticker,DlyRet,DlyRetx,DlyClose,DlyPrc", ["A,0.01,0.005,9,9"]);
    expect(read(text, { input: "returns" }).column).toBe("DlyRet");
    expect(read(dated("Date,Close,Return", ["9,1.5"]), { input: "percent" }).column).toBe("Return");
  });

  test.each(["C", "B", ".B", "-66.0", "-99"])("%s is a missing return", (code) => {
    const rows = [...Array(8).fill(`1,10,${code}`), "1,10,0.01"];
    const { values } = read(dated("date,PERMNO,PRC,RET", rows), { input: "returns" });
    expect([...values]).toEqual([...Array(8).fill(Number.NaN), 0.01]);
  });

  test("a letter among prices is still a fault", () => {
    expect(
      read(dated("Date,X,Y", ["C,0.1", "0.2,B"]), { input: "returns" }).values.filter(Number.isNaN),
    ).toHaveLength(2);
    expectError(() => read(dated("Date,X", [10, 11, "C"])), "number", /line 4/);
  });
});

test.each([
  "0.24 Dividend",
  "0.24 Dividend,,,",
  "4:1 Stock Splits",
  "$0.24 Dividend,$0.24 Dividend,$0.24 Dividend,$0.24 Dividend",
])("a web page's table is read, with footnotes in its header and a row %j", (event) => {
  const header =
    "Date,Open,Close Close price adjusted for splits.,Adj Close Adjusted close price adjusted for splits and dividend and/or capital gain distributions.,Volume";
  const rows = [
    `"Feb 13, 2024",${event}`,
    '"Feb 12, 2024",9,12,11,"1,000,000"',
    `"Feb 9, 2024",${event}`,
    '"Feb 9, 2024",9,12,10,"1,200"',
  ];
  const returns = readReturns([header, ...rows].join("\n"), { name: "AAPL.csv" });
  expect(returns).toMatchObject({ assets: ["AAPL"], dates: ["2024-02-12"], warnings: [] });
  expectClose(returns.values, [0.1]);
});

describe("units", () => {
  test("an asset with a short history does not make returns prices", () => {
    expect(
      readReturns(sample("short-asset.csv"), { input: "returns", missing: "drop-assets" }).assets,
    ).toEqual(["AAA", "BBB"]);
    const rows = Array.from({ length: 20 }, (_, row) => [
      Math.sin(row) / 50,
      Math.cos(row) / 50,
      row > 16 ? 0.4 : "",
    ]);
    expect(readReturns(dated("Date,A,B,C", rows), { input: "returns", missing: "keep" }).assets).toHaveLength(
      3,
    );
  });

  test.each([
    [["1.01,0.99", "0.98,1.02", "1.015,1.001", "1.002,0.97"]],
    [
      Array.from(
        { length: 300 },
        (_, row) => `${1 + Math.sin(row * row) / 90},${1.001 + Math.cos(row * row) / 50}`,
      ),
    ],
  ])("gross returns are no prices: %#", (rows) => {
    const text = dated("Date,A,B", rows);
    expectError(() => readReturns(text), "input", /input: "gross" or "prices"/);
    expectError(() => readReturns(text, { input: "returns" }), "input", /input: "gross"/);
    expectClose(
      readReturns(text, { input: "gross" }).values,
      readTable(text).values.map((value) => value - 1),
    );
    expect(readReturns(text, { input: "prices" }).dates).toHaveLength(rows.length - 1);
  });

  test("an exchange rate near parity and a pegged coin are prices", () => {
    for (const priceAt of [
      (row) => 1 + Math.sin(row / 9 + 1) / 30,
      (row) => 1 + Math.sin(row * row + 1) / 5000,
    ]) {
      expect(
        readReturns(
          dated(
            "Date,A",
            Array.from({ length: 60 }, (_, row) => priceAt(row)),
          ),
        ).input,
      ).toBe("prices");
    }
  });

  test.each([[[100, 101, -102, 103]], [[5, 5.1, -5.2, 5.3]], [[0.5, 0.51, 0.52, -0.5, 0.53]], [[2, 0, 2.1]]])(
    "the one bad price of %j is named",
    (prices) => expectError(() => readReturns(dated("Date,A", prices)), "price", /A is [-0].* at 2018-01-0/),
  );

  test.each([
    [["0.01,0.0001", "0.02,0.0001", "0.005,0.0002"], "returns", ["A"]],
    [["1.2,0.41", "2.5,0.40"], "percent", ["A"]],
    [["100,0.04", "101,0.04"], undefined, ["A"]],
    [["0.01,0.02", "-0.02,-0.01"], "returns", ["A", "RF"]],
    [["3000,20.1", "3100,20.1"], undefined, ["A", "RF"]],
  ])("RF in %j as %s leaves %j", (rows, input, assets) =>
    expect(read(dated("Date,A,RF", rows), { input }).assets).toEqual(assets),
  );

  test("RF that gains on its few rows as a stock would is ambiguous", () =>
    expectError(
      () => read(dated("Date,A,RF", ["0.01,0.02", "-0.02,0.004", "0.01,0.01"]), { input: "returns" }),
      "ambiguous-column",
      /RF/,
    ));
});

describe("dates", () => {
  const datesOf = (cells, options?, label = "Date") =>
    read([`${label},B`, ...cells.map((cell) => `${cell},2.5`)].join("\n"), options).dates;

  test("a month's name between two short numbers", () => {
    const yearFirst = ["24-Mar-15", "24-Mar-18", "24-Mar-19"];
    expectError(() => datesOf(yearFirst), "ambiguous-dates", /dateOrder: "dmy" or "ymd"/);
    expect(datesOf(yearFirst, { dateOrder: "ymd" })[1]).toBe("2024-03-18");
    expect(datesOf(["15-Mar-24", "18-Mar-24"])[1]).toBe("2024-03-18");
    expect(datesOf(["01-Nov-23", "01-Dec-23", "01-Jan-24", "01-Feb-24"])[2]).toBe("2024-01-01");
    expect(datesOf(["31-Dec-21", "31-Dec-22"])[1]).toBe("2022-12-31");
    expect(datesOf(["99-Dec-30", "00-Jan-03"])).toEqual(["1999-12-30", "2000-01-03"]);
  });

  test("six digits are months only if they go from month to month", () => {
    expect(datesOf([202311, 202312, 202401], {}, "Monat")?.[2]).toBe("2024-01-31");
    expect(datesOf([202403, 202517, 201990, 203155], {}, "Berkshire")).toBeUndefined();
    expectError(() => datesOf([202403, 201511, 203002], {}, "Berkshire"), "ambiguous-dates", /202403/);
    expectError(() => datesOf([1.5e9, 1.51e9, 1.49e9], {}, "AAA"), "ambiguous-dates");
    expectError(() => datesOf([202403, 202404, 202405], {}, "BRK"), "ambiguous-dates", /date or a price/);
  });

  test("rows without a price do not set the frequency", () => {
    const joined = join(["blank-rows.csv", "blank-rows-partner.csv"].map((name) => readTable(sample(name))));
    expect(toReturns(joined)).toMatchObject({ dates: { length: 7 }, warnings: [] });
  });

  test.each([
    [[...monthEnds(6), "2018-01-05"], ["2018-01-05"]],
    [
      [...monthEnds(6), "2018-01-18", "2018-01-19"],
      ["2018-01-18", "2018-01-19"],
    ],
    [["2017-07-27", ...monthEnds(6)], ["2017-07-27"]],
    [["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01", "2024-04-29"], ["2024-04-29"]],
    [["2024-03-01", "2024-03-08", "2024-03-15", "2024-03-22", "2024-03-25"], ["2024-03-25"]],
    [["2024-03-01", "2024-03-08", "2024-03-15", "2024-03-22", "2024-03-28"], []],
  ])("of %j, %j close only part of a period", (dates, partial) => {
    const returns = readReturns(
      dated(
        "Date,A",
        dates.map((_, row) => 100 + row),
        dates,
      ),
    );
    expect(returns.dates).toEqual(dates.filter((date) => !partial.includes(date)).slice(1));
    expect(codesOf(returns)).toEqual(partial.length > 0 ? ["partial-period"] : []);
  });
});

test.each([
  [3 / 2, true],
  [5 / 2, true],
  [4 / 3, true],
  [7 / 2, true],
  [2 / 5, true],
  [1.15, false],
])("a price divided by %d is suspect: %s", (ratio, isSuspect) => {
  const prices = Array.from({ length: 30 }, (_, row) => (100 + Math.sin(row)) / (row < 9 ? 1 : ratio));
  expect(codesOf(readReturns(dated("Date,A", prices)))).toEqual(isSuspect ? ["suspect-split"] : []);
});

test("a fall by a third amid a crash is no split", () => {
  expect(codesOf(readReturns(sample("split.csv")))).toEqual(["suspect-split"]);
  expect(codesOf(readReturns(dated("Date,A", [100, 90, 99, 66, 75, 68])))).toEqual([]);
});

describe("slips", () => {
  test.each(["", "-", "n/a"])("the share count %j is named", (cell) =>
    expectError(
      () => readKeyed(`asset,shares\nA,1\nB,${cell}`, ["shares"], { required: true }),
      "number",
      /B on line 3/,
    ),
  );

  test.each(["ALDER", "alder", "Al der", "Alder."])("%j among Alder is named", (name) => {
    const rows = weekdays(4).flatMap((date, row) => [
      `${date},${row === 2 ? name : "Alder"},10`,
      `${date},Birch,20`,
    ]);
    expectError(
      () => readTable(["date,name,close", ...rows].join("\n")),
      "duplicate-asset",
      /line 6 names .* "Alder"/,
    );
  });

  test("names that differ in case and share a date are two assets", () =>
    expect(read("date,ticker,close / 2024-01-02,BCpA,1 / 2024-01-02,BCPA,2").assets).toHaveLength(2));

  test.each([" ", "  \n", "\t", " \r\n ", "\u00a0"])("%j after the last quote is nothing", (end) =>
    expect([...readTable(`"Date","A"\n"2024-01-02","1.5"${end}`).values]).toEqual([1.5]),
  );
});
