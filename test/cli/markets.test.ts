import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ASSETS, csv, MARKETS, priceRows, scratch } from "./command.ts";

const { succeeds, json, fails, write } = scratch(MARKETS);
const rows = priceRows(ASSETS, 400, 1);
const withGap = (table, column) => csv(table.map((row, at) => (at === 9 ? row.with(column, "") : row)));

test("gzip, standard input, a spreadsheet's spelling and one file a ticker all give the same weights", () => {
  const { weights } = json("optimize target.csv");
  write("target.csv.gz", gzipSync(MARKETS["target.csv"]));
  const german = [rows[0], ...rows.slice(1).reverse()].map((row) => row.join(";").replaceAll(".", ","));
  write("german.csv", `\ufeffKurse\r\n\r\n${german.join("\r\n")}`);
  for (const [at, asset] of ASSETS.entries()) {
    write(`${asset}.csv`, csv([["Date", "Close"], ...rows.slice(1).map((row) => [row[0], row[at + 1]])]));
  }
  for (const files of ["target.csv.gz", "-", "german.csv", "A.csv B.csv C.csv D.csv E.csv"]) {
    const input = files === "-" ? MARKETS["target.csv"] : undefined;
    expect(json(`optimize ${files}`, { input }), files).toMatchObject({ assets: ASSETS, weights });
  }
});

test("says once what was read, what gaps cost, and how sources are paired", () => {
  write("gap.csv", withGap(rows, 2));
  const { stdout, stderr } = succeeds("optimize gap.csv --source source.csv --missing drop-rows --json");
  expect(stderr).toMatch(/Target gap.csv: 5 assets .* 398 daily returns/);
  expect(stderr).toMatch(/by position: A with V, B with W/);
  expect(stderr.match(/lost to gaps in B/g)).toHaveLength(1);
  expect(JSON.parse(stdout).warnings).toEqual([
    { code: "rows-lost", message: expect.stringMatching(/^gap.csv: 1 row/) },
  ]);
  expect(json("optimize gap.csv --from 2018-02 --to 2018-03")).toMatchObject({ periods: 41, warnings: [] });
});

test("assets dropped for gaps cannot shift the pairing", () => {
  write("gap-b.csv", withGap(rows, 2));
  write("gap-y.csv", withGap(priceRows([..."VWXYZ"], 400, 2), 4));
  write("gap-w.csv", withGap(priceRows([..."VWXYZ"], 400, 2), 2));
  fails("optimize gap-b.csv --source gap-y.csv --missing drop-assets", 1, /lost different assets/);
  expect(json("optimize gap-b.csv --source gap-w.csv --missing drop-assets").pairing).toEqual([[..."VXYZ"]]);
});

test.each([
  ["A\n.01\n-.02\n0", "", /--input returns/],
  ["A\n40\n44\n33", "--input returns", /--input prices/],
  ["Date,A\n01/02/2024,10\n02/03/2024,11\n03/04/2024,13", "", /--date-order/],
  ["Date,X,X\n2024-01-02,1,2\n2024-01-03,2,3", "", /X twice/],
  ["Date,X\n2024-01-02,10\n2024-01-02,11\n2024-01-03,12", "", /2024-01-02/],
])("a doubtful file is refused with its name and the remedy: %j", (text, flags, message) => {
  write("doubt.csv", text);
  expect(fails(`optimize doubt.csv ${flags}`, 1, message).stderr).toMatch(/^error: doubt.csv: /);
});

test("a weekly source for a daily target is refused", () => {
  write("weekly.csv", csv(rows.filter((_, at) => at % 5 === 0)));
  fails("optimize target.csv --source weekly.csv", 1, /weekly.*daily/);
});

test("dates are the days as written, in any time zone", () => {
  const zoned = (offset, column) =>
    csv(rows.map((row, at) => [at ? `${row[0]} 00:00:00${offset}` : "Date", row[column]]));
  write("tokyo.csv", zoned("+09:00", 1));
  write("york.csv", zoned("-05:00", 2));
  const env = { ...process.env, TZ: "Pacific/Kiritimati" };
  expect(json("optimize tokyo.csv york.csv", { env })).toMatchObject({ periods: 399, from: "2018-01-02" });
});

test("names stay text in every output, and cannot steer the terminal", () => {
  const names = ["NAN", "NA", "0700", "__proto__", "=SUM(A1)", "<b>", "x\u001b[2J\u009b\u202ey"];
  write("names.csv", csv(priceRows(names, 60, 4)));
  write("caps.csv", "asset,max\n__proto__,0.01\n0700,0.02");
  const result = succeeds("optimize names.csv --strategy min-variance --bounds caps.csv --json");
  expect(JSON.parse(result.stdout).assets).toEqual(names);
  expect(JSON.parse(result.stdout).weights.slice(2, 4)).toEqual([0.02, 0.01]);
  const [table, sheet] = ["table", "csv"].map(
    (format) => succeeds(`optimize names.csv --format ${format}`).stdout,
  );
  for (const name of names.slice(0, -1)) expect(table).toContain(`\n${name} `);
  expect(sheet).toContain(`\n"'=SUM(A1)",`);
  expect([result.stdout, result.stderr, table, sheet].join("").replaceAll("\n", "")).not.toMatch(
    /[\p{Cc}\u202e]/u,
  );
});
