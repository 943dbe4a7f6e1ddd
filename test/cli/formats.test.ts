import { expect, test } from "vitest";
import { workbookOf } from "../csv/workbooks.ts";
import { csv, priceRows, scratch } from "./command.ts";

const rows = priceRows(["Nestlé", "B", "C"], 60, 1);
const cells = rows.map((row, at) => (at === 0 ? row : [new Date(row[0]), ...row.slice(1).map(Number)]));
const CAPS = [
  ["asset", "max"],
  ["Nestlé", 0.1],
];
const { json, fails } = scratch({
  "plain.csv": csv(rows),
  "caps.csv": csv(CAPS),
  "latin.csv": Buffer.from(csv(rows), "latin1"),
  "latin-caps.csv": Buffer.from(csv(CAPS), "latin1"),
  "book.xlsx": await workbookOf({ Cover: [["My prices"]], Prices: cells }),
  "caps.xlsx": await workbookOf({ Caps: CAPS }),
  "old.xls": "anything",
  "blank.csv": "asset,shares\nB,\nC,2",
});

test("a workbook and another encoding give the weights of the plain file", () => {
  const weightsOf = (line) => json(`optimize ${line} --strategy min-variance`).weights;
  const weights = weightsOf("plain.csv --bounds caps.csv");
  expect(weightsOf("book.xlsx --sheet Prices --bounds caps.xlsx")).toEqual(weights);
  expect(weightsOf("latin.csv --encoding windows-1252 --bounds latin-caps.csv")).toEqual(weights);
});

test.each([
  ["latin.csv", 1, /latin\.csv: .*--encoding windows-1252 or gbk/],
  ["latin.csv --encoding ansi", 2, /"ansi".*--encoding/],
  ["book.xlsx", 1, /sheet Cover was read.*Prices: choose with --sheet/],
  ["plain.csv --sheet Prices", 2, /--sheet has no meaning/],
  ["old.xls", 1, /\.xls files are not read/],
  ["plain.csv --holdings blank.csv", 1, /shares of B on line 2 is blank/],
])("optimize %s is refused", (line, status, message) => void fails(`optimize ${line}`, status, message));
