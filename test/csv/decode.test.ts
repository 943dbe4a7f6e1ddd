import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { decodeFile, readKeyed, readTable } from "../../bindings/csv/index.ts";
import { expectError } from "../support/expect.ts";
import { workbookOf } from "./workbooks.ts";

const read = async (bytes, options?) =>
  readTable((await decodeFile(bytes, options)).text, { decimal: options?.decimal });
const refuses = (bytes, options, code, message = /./) =>
  expect(read(bytes, options)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });

describe("text", () => {
  const named = (hex) =>
    Buffer.concat([Buffer.from("Date,"), Buffer.from(hex, "hex"), Buffer.from("\n2024-01-02,1\n")]);
  const TEXT = "Date,Nestlé\n2024-01-02,1\n";

  test.each([
    ["gbk", named("c6bdb0b2"), "平安"],
    ["shift_jis", named("83678388835e"), "トヨタ"],
    ["windows-1252", named("4ee9209280"), "Né ’€"],
    ["utf-16", Buffer.from(`\ufeff${TEXT}`, "utf16le"), "Nestlé"],
    ["utf-16be", Buffer.from(TEXT, "utf16le").swap16(), "Nestlé"],
  ])("%s is refused until it is named", async (encoding, bytes, asset) => {
    await refuses(bytes, {}, "encoding", /encoding: /);
    expect((await read(bytes, { encoding })).assets).toEqual([asset]);
  });

  test.each([
    ["utf-16be", "utf-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["utf-16be", "utf-16", Buffer.from(TEXT, "utf16le").swap16()],
    ["utf-16be", undefined, Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["utf-16le", "utf-16be", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["utf-16le", "utf-16be", Buffer.from(`日期${TEXT}`, "utf16le")],
    ["utf-16le", "windows-1252", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["utf-8", "windows-1252", Buffer.from(`\ufeff${TEXT}`)],
  ])("%s that is read as %s is refused, naming the right one", async (right, encoding, bytes) => {
    await refuses(bytes, { encoding }, "encoding", new RegExp(`encoding: "${right}"`));
    expect((await read(bytes, { encoding: right })).assets).toEqual(["Nestlé"]);
  });

  test("an unknown encoding, and other formats, are refused by name", async () => {
    await refuses(Buffer.from(TEXT), { encoding: "klingon" }, "option", /klingon/);
    await refuses(Buffer.from("d0cf11e0", "hex"), { name: "a.XLS" }, "format", /\.xls files/);
    await refuses(Buffer.from("{}"), { name: "a.json.gz" }, "format", /JSON/);
    await refuses(Buffer.from('[\n{"date":"2024-01-02","A":1}]'), {}, "format", /JSON/);
  });

  test("gzip is unpacked, unless it is cut short", async () => {
    expect((await read(gzipSync(TEXT))).assets).toEqual(["Nestlé"]);
    await refuses(gzipSync(TEXT).subarray(0, 25), {}, "file", /cut short/);
  });
});

describe("workbooks", () => {
  const day = (date) => new Date(date);
  const PRICES = [
    ["My prices"],
    [],
    ["Date", "A, Inc", 7203],
    [day("2024-01-02"), 1.234, "#N/A"],
    [day("2024-01-03T16:00Z"), "-", 20],
  ];

  test("one that another program wrote is read", async () => {
    const { assets, dates, values } = await read(readFileSync("test/csv/files/workbook.xlsx"));
    expect([assets, dates?.[0], [...values.slice(0, 4)]]).toEqual([
      ["AAA", "BBB"],
      "2024-03-18",
      [100, 50, 101, 50.8],
    ]);
  });

  test.each([undefined, ","])("cells follow the rules of CSV, with the decimal mark %j", async (decimal) =>
    expect(await read(await workbookOf({ Prices: PRICES }), { decimal })).toMatchObject({
      assets: ["A, Inc", "7203"],
      dates: ["2024-01-02", "2024-01-03"],
      values: Float64Array.of(1.234, Number.NaN, Number.NaN, 20),
    }),
  );

  test("a failed lookup is not a blank, and times of day are not dates", async () => {
    const { text } = await decodeFile(
      await workbookOf({
        Caps: [
          ["asset", "max"],
          ["A", 0.1],
          ["B", "#N/A"],
        ],
      }),
    );
    expectError(() => readKeyed(text, ["max"]), "number", /line 3/);
    const at = (hour) => [day("2024-01-02"), day(`1899-12-30T${hour}:00Z`), hour];
    await refuses(await workbookOf({ Ticks: [["Date", "At", "Price"], at(10), at(14)] }), {}, "intraday");
  });

  test("the first sheet that holds anything is read, or the one asked for", async () => {
    const bytes = await workbookOf({ Blank: [], Cover: [["Hello"]], Prices: PRICES });
    expect(await decodeFile(bytes)).toMatchObject({ sheet: "Cover", warnings: [{ code: "first-sheet" }] });
    for (const sheet of ["prices", 3, "3"])
      expect(await decodeFile(bytes, { sheet })).toMatchObject({ sheet: "Prices", warnings: [] });
    await refuses(bytes, { sheet: "Returns" }, "unknown-sheet", /Blank, Cover, Prices/);
  });

  test("damage is found, down to one digit", async () => {
    const bytes = await workbookOf({ Prices: PRICES }, 0);
    const flipped = Buffer.from(bytes.toString("latin1").replace("1.234", "7.234"), "latin1");
    for (const damaged of [
      flipped,
      bytes.subarray(0, -30),
      Buffer.from("Date,A"),
      Buffer.alloc(0),
      await workbookOf({ A: "<row><c" }),
    ]) {
      await refuses(damaged, { name: "a.xlsx" }, "workbook", /damaged/);
    }
  });

  test("a small file cannot unpack into a large one", async () => {
    const bytes = await workbookOf({ Prices: " ".repeat(2 ** 22) });
    const stating = (size) => {
      const copy = Buffer.from(bytes);
      copy.writeUInt32LE(size, copy.lastIndexOf("PK\x01\x02") + 24);
      return copy;
    };
    await refuses(stating(2 ** 30), {}, "too-large", /256 MiB/);
    await refuses(await workbookOf({ Prices: " ".repeat(2 ** 24) }), {}, "too-large", /200 times/);
    await refuses(bytes, {}, "empty");
    await refuses(stating(100), {}, "workbook");
    await refuses(
      await workbookOf({ Far: '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>' }),
      {},
      "too-large",
    );
    await refuses(await workbookOf({ Far: '<row r="50000000"></row>' }), {}, "workbook");
  });
});
