import { describe, expect, test } from "vitest";
import { join, readTable } from "../../bindings/csv/index.ts";
import { MAX_ASSETS } from "../../bindings/data/checks.ts";
import { expectError } from "../support/expect.ts";

/** Lines are parted by " / ", to keep a file on one line. */
const read = (lines, options?) => readTable(lines.replaceAll(" / ", "\n"), options);
const contentOf = ({ assets, dates, values }) => ({ assets, dates, values: [...values] });
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const CLEAN = { assets: ["A", "B"], dates: ["2024-01-02", "2024-01-15"], values: [1234.5, 2, 1240, 2.5] };
const ROWS = "2024-01-02,1234.5,2 / 2024-01-15,1240,2.5";
const barsOf = (first, second) => `2024-01-02,${first} / 2024-01-15,${second}`;

describe("layouts", () => {
  test.each([
    ["a BOM and CRLF", "\ufeffDate,A,B\r\n2024-01-02,1234.5,2\r\n2024-01-15,1240,2.5\r\n"],
    ["titles and empty rows", `Prices; daily /  / Exported,2024-02-01,by,me / Date,A,B / ,, / ${ROWS} / ,,`],
    ["a group row and a units row", `,Stocks, / Date,A,B / ,USD,EUR / ${ROWS}`],
    ["newest first", "Date,A,B / 2024-01-15,1240,2.5 / 2024-01-02,1234.5,2"],
    ["dates last, after a row number", ",A,B,Date / 0,1234.5,2,2024-01-02 / 1,1240,2.5,2024-01-15"],
    ["semicolons and decimal commas", "sep=; / Datum;A;B / 02.01.2024;1.234,5;2 / 15.01.2024;1 240,00 €;2,5"],
    ["dollars and padding", 'Date, A, B / 01/02/2024, "$1,234.50", $2 / 01/15/2024, "$1,240.00", $2.5'],
    [
      "a note and a repeated header",
      "Date,A,B / 2024-01-02,1234.5,2 / Closed, a holiday / Date,A,B / 2024-01-15,1240,2.5",
    ],
    ["notes beside the table", `Date,A,B,,, / ${barsOf("1234.5,2,,Mean,1237", "1240,2.5,split?,,")}`],
    ["a note beside the header", `Date,A,B,,Source: us / ${barsOf("1234.5,2,,", "1240,2.5,,")}`],
    ["dates under the label Ticker", `Ticker,A,B / Date,, / ${ROWS}`],
    [
      "a year and a month beside the date",
      "Date,Year,Month,A,B / 2024-01-02,2024,1,1234.5,2 / 2024-01-15,2024,1,1240,2.5",
    ],
    ["Unix time under any label", "open_time,A,B / 1704153600000,1234.5,2 / 1705276800000,1240,2.5"],
    ["one row twice", `Date,A,B / ${ROWS} / 2024-01-15,1240,2.5`],
    [
      "long",
      "date,ticker,close,volume / 2024-01-02,A,1234.5,7 / 2024-01-15,A,1240,7 / 2024-01-02,B,2,7 / 2024-01-15,B,2.5,7",
    ],
    [
      "long, in German",
      "Titel;Tag;Kurs / A;2024-01-02;1234,5 / B;2024-01-02;2 / A;2024-01-15;1240 / B;2024-01-15;2,5",
    ],
    [
      "fields over tickers",
      `Price,Close,Close,Open,Open / Ticker,A,B,A,B / Date,,,, / ${barsOf("1234.5,2,9,9", "1240,2.5,9,9")}`,
    ],
    [
      "merged tickers over fields",
      `,A,,B, / Date,Open,Close,Open,Close / ${barsOf("9,1234.5,9,2", "9,1240,9,2.5")}`,
    ],
    [
      "flattened labels",
      `Date,A.Close,A.Volume,Close_B,Volume_B / ${barsOf("1234.5,9,2,9", "1240,9,2.5,9")}`,
    ],
  ])("%s", (_, lines) => expect(contentOf(read(lines))).toEqual(CLEAN));

  test("what is left out is named", () => {
    const table = read(
      `Date,A,B,Note / ${barsOf("1234.5,2,x", "1240,2.5,y")} / Total,2474.5,4.5, / Source: us`,
    );
    expect(contentOf(table)).toEqual(CLEAN);
    expect(codesOf(table)).toEqual(["text-columns", "footer"]);
  });

  test("undated numbers keep their order, also under a title and with a gap first", () => {
    expect(contentOf(read("Returns / A,B / ,0.5 / 2001,-0.25 / 2002,1"))).toEqual({
      assets: ["A", "B"],
      values: [Number.NaN, 0.5, 2001, -0.25, 2002, 1],
    });
    expect(read("A / 3 / 1 / 2").values).toEqual(Float64Array.of(3, 1, 2));
  });

  test("dates and row numbers are known by their pace, under a label in any language", () => {
    const under = (label, cells) => read([`${label},B`, ...cells.map((cell) => `${cell},2`)].join(" / "));
    expect(under("Päivä", [45365, 45366, 45369, 45370]).dates?.[1]).toBe("2024-03-15");
    expect(under("Jahr", [2023, 2022, 2021]).dates).toEqual(["2021-12-31", "2022-12-31", "2023-12-31"]);
    expect(under("Tag", [1, 2, 3, 4, 5, 6, 7]).assets).toEqual(["B"]);
    expect(under("Nikkei", [38100, 38250, 38420]).assets).toEqual(["Nikkei", "B"]);
    expect(under("A", [2021, 2022, 2023]).assets).toEqual(["A", "B"]);
  });

  test.each(["NAN", "NA", "0700", "7203", "__proto__", "=SUM(A1)", "<b>", "LOW", "RF", "DAY"])(
    "a ticker %s stays text",
    (name) => {
      expect(read(`Date,${name},B / ${ROWS}`).assets).toEqual([name, "B"]);
      expect(read(`date,symbol,close / 2024-01-02,${name},1 / 2024-01-02,B,2`).assets).toEqual([name, "B"]);
    },
  );

  test("a French file gives its first table, without RF unless asked", () => {
    const text =
      "Notes, and more /  / ,Mkt-RF,Oil ,RF / 199001, 1.5,-99.99, 0.5 / 199002, -2, 3, 0.25 /  / Annual / ,Mkt-RF,Oil,RF / 1990, 1, 2, 3";
    const table = read(text);
    expect(contentOf(table)).toEqual({
      assets: ["Mkt-RF", "Oil"],
      dates: ["1990-01-31", "1990-02-28"],
      values: [1.5, Number.NaN, -2, 3],
    });
    expect(codesOf(table)).toEqual(["risk-free-column", "first-table"]);
    expect(read(text, { column: "RF" }).values).toEqual(Float64Array.of(0.5, 0.25));
  });
});

describe("one asset's fields", () => {
  const BARS = "2024-01-02,10,12,9,11,500 / 2024-01-03,11,13,10.5,12.5,600 / 2024-01-04,12,12.6,11,11.5,700";

  test("the adjusted close goes before the close, and the file names the asset", () => {
    const options = { name: "prices/BRK.B.csv.gz" };
    expect(read(`Date,Open,High,Low,Close,Adj Close / ${BARS}`, options)).toMatchObject({
      assets: ["BRK.B"],
      column: "Adj Close",
    });
    expect(read(`Date,Open,High,Low,Close,Volume / ${BARS}`).values).toEqual(Float64Array.of(11, 12.5, 11.5));
  });

  test.each([
    "Datum,Erster,Hoch,Tief,Schluss,Stück",
    "Päivä,Avaus,Ylin,Alin,Päätös,Vaihto",
    "日付,始値,高値,安値,終値,出来高",
  ])("%s asks for the column", (header) => {
    const text = `${header} / ${BARS}`;
    expectError(() => read(text), "ambiguous-column", /option column/);
    expect(read(text, { column: header.split(",")[4], name: "x.csv" })).toMatchObject({
      assets: ["x"],
      values: Float64Array.of(11, 12.5, 11.5),
    });
    expect(read(text, { column: "*" }).assets).toHaveLength(5);
  });
});

test.each([
  "Tarih,Kapanış,Hacim / 2024-01-02,10.5,52000 / 2024-01-03,10.6,91000 / 2024-01-04,10.4,47000",
  `Date,Bid,Ask / ${ROWS}`,
])("%j is not read as two assets", (lines) =>
  expectError(() => read(lines), "ambiguous-column", /option column/),
);

describe("dates", () => {
  test.each([
    ["2024-03-15 00:00:00+09:00", "2024-03-15"],
    ["2024-03-15T23:00:00-05:00", "2024-03-15"],
    ["3/15/24 4:00 PM", "2024-03-15"],
    ['"Friday, March 15th, 2024"', "2024-03-15"],
    ["15-Mar-99", "1999-03-15"],
    ["15. März 2024", "2024-03-15"],
    ["2024年3月15日", "2024-03-15"],
    ["Fri Mar 15 00:00:00 EST 2024", "2024-03-15"],
    ["202403151600", "2024-03-15"],
    ["45366", "2024-03-15"],
    ["1710460800", "2024-03-15"],
    ["Févr 2024", "2024-02-29"],
    ["2023-02", "2023-02-28"],
    ["2024Q3", "2024-09-30"],
    ["2024", "2024-12-31"],
  ])("%s is %s", (cell, date) => expect(read(`Date,A / ${cell},1`).dates).toEqual([date]));

  test("an order that no date settles is asked for", () => {
    const text = "Date,A / 01/02/2024,1 / 01/03/2024,2";
    expectError(() => read(text), "ambiguous-dates", /dateOrder: "dmy" or "mdy"/);
    expect(read(text, { dateOrder: "dmy" }).dates).toEqual(["2024-02-01", "2024-03-01"]);
    expectError(() => read("Date,A / 24/01/15,1 / 24/01/16,2"), "ambiguous-dates", /ymd/);
  });

  test("midnights of one date in two zones are one row", () => {
    const table = read("Date,A,B / 2024-01-02 00:00:00+09:00,1, / 2024-01-02 00:00:00-05:00,,2");
    expect(contentOf(table)).toEqual({ assets: ["A", "B"], dates: ["2024-01-02"], values: [1, 2] });
  });

  test("from and to include their whole period", () => {
    const text = "Date,A / 2023-12-29,1 / 2024-01-01,2 / 2024-01-31,3 / 2024-02-01,4";
    expect(read(text, { from: "2024", to: "2024-01" }).values).toEqual(Float64Array.of(2, 3));
    expectError(() => read(text, { from: "2025" }), "empty", /2024-02-01/);
  });
});

test("a decimal mark that no number settles is asked for", () => {
  const text = "Date;A / 2024-01-02;1.234 / 2024-01-03;1.250";
  expectError(() => read(text), "ambiguous-decimal", /decimal: /);
  expect(read(text, { decimal: "," }).values).toEqual(Float64Array.of(1234, 1250));
  expect(read(`${text} / 2024-01-04;998,5`).values).toEqual(Float64Array.of(1234, 1250, 998.5));
});

test.each([
  [`Date,X,X / ${ROWS}`, "duplicate-asset", /X twice/],
  [`Date,Close,Close / ${ROWS}`, "duplicate-asset", /Close twice/],
  [`Date,A,B / ${ROWS} / 2024-01-15,1240,3`, "duplicate-date", /B .* 2024-01-15/],
  [`Date,A,B / ${ROWS} / 2024-01-16,1,240,3`, "ragged", /line 4 \(2024-01-16\)/],
  [`Date,A,B / ${ROWS} / 2024-01-16,12`, "ragged", /line 4/],
  [`Date,A,B / ${ROWS} / 2024-01-16,Infinity,3`, "number", /A on line 4/],
  [`Date,A,B / ${ROWS} / 2024-02-30,1,3`, "date", /2024-02-30/],
  [`Date,A,B / 2024-13-01,1,3 / ${ROWS}`, "date", /2024-13-01/],
  ["Date,A / 13/01/2024,1 / 01/14/2024,2", "date", /13\/01\/2024/],
  ["Date,A / 12/30/49,1 / 12/29/50,2", "date", /four digits/],
  ["Date,A,Date,B / 2024-01-02,1,2024-01-02,2 / 2024-01-03,1,2024-01-04,2", "date", /line 3 is dated both/],
  ["Date,A / Jan 30,1 / Jan 31,2 / Feb 01,3", "date", /no year/],
  ["A,B / 1%,0.5 / 0,2%", "input", /1 number without/],
  ["Week,A / first,1 / second,2", "date", /first/],
  ["A,B / about 1.5,2.5 / 1,2 / 3,4", "number", /A on line 2/],
  [`Date,A,B / ${ROWS} / 2024-01-16,"1,3`, "csv", /line 4/],
  ["D\0a\0t\0e\0", "encoding", /UTF-8/],
  [ROWS, "header", /no header/],
  ["Ticker,2024-01-02,2024-01-03 / A,1,2", "header", /transpose/],
  ["Date,A,B", "empty", /no rows/],
  ["", "empty", /empty/],
])("%j is refused", (lines, code, message) => expectError(() => read(lines), code, message));

test("bad options are refused", () => {
  expectError(() => read(`Date,A,B / ${ROWS}`, { colum: "A" }), "option", /colum/);
  expectError(() => read(`Date,A,B / ${ROWS}`, { column: "C" }), "unknown-column", /A, B/);
  expectError(() => read(`Date,A,B / ${ROWS}`, { to: "1/2/2024" }), "option", /YYYY/);
  expectError(() => readTable(new Uint8Array(3)), "option", /text/);
});

test("a table past the limits is refused, however small its file", () => {
  const names = Array.from({ length: MAX_ASSETS + 1 }, (_, index) => `A${index}`);
  expectError(() => read(`Date,${names} / 2024-01-02,${names.map(() => 1)}`), "too-large", /assets/);
  const dayOf = (index) => new Date(Date.UTC(1990, 0, index + 1)).toISOString().slice(0, 10);
  const diagonal = names.slice(0, 9000).map((name, index) => `${dayOf(index)},${name},1`);
  expectError(() => read(`date,ticker,close / ${diagonal.join("\n")}`), "too-large", /values/);
});

describe("join", () => {
  test("keeps every date, with gaps", () => {
    const joined = join([
      read("Date,A / 2024-01-03,1 / 2024-01-04,2"),
      read("Date,B / 2024-01-02,3 / 2024-01-03,4"),
    ]);
    expect(contentOf(joined)).toEqual({
      assets: ["A", "B"],
      dates: ["2024-01-02", "2024-01-03", "2024-01-04"],
      values: [Number.NaN, 3, 1, 4, 2, Number.NaN],
    });
    expect(join([read("A / 1 / 2"), read("B / 3 / 4")]).values).toEqual(Float64Array.of(1, 3, 2, 4));
  });

  test("refuses tables that do not belong together", () => {
    const daily = read("Date,A / 2024-01-02,1 / 2024-01-03,1 / 2024-01-04,1 / 2024-01-05,1");
    const monthly = read("Date,B / 2024-01,1 / 2024-02,1 / 2024-03,1 / 2024-04,1");
    expectError(() => join([daily, monthly]), "frequency", /daily.*monthly/);
    expectError(() => join([daily, daily]), "duplicate-asset", /A/);
    expectError(() => join([daily, read("B / 3 / 4")]), "shape", /undated/);
    expectError(() => join([read("A / 1% / 2%"), read("B / 3 / 4")]), "input", /percent signs/);
  });
});
