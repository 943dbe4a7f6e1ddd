import { expect, test } from "vitest";
import { readGroups, readKeyed } from "../../bindings/csv/index.ts";
import { expectError } from "../support/expect.ts";

const SECTORS =
  'Holdings\n\nName;Ticker;Sector;Land\n"A; Inc";NA;Oil;US\nB;0700;Web;CN\nC;C;OIL;US\nD;D;;US\n';

test("groups come from the sector column, or the one asked for", () => {
  expect(readGroups(SECTORS)).toEqual({
    column: "Sector",
    groups: [
      { name: "Oil", assets: ["NA", "C"] },
      { name: "Web", assets: ["0700"] },
    ],
  });
  expect(readGroups(SECTORS, { column: "land" }).groups[0]).toEqual({ name: "US", assets: ["NA", "C", "D"] });
});

test("an unclear file of groups is refused", () => {
  expectError(
    () => readGroups("Ticker,Land,Size\nA,US,big"),
    "ambiguous-column",
    /Land, Size.*option column/,
  );
  expectError(() => readGroups(SECTORS, { column: "Size" }), "unknown-column", /Size/);
  expectError(() => readGroups("XOM,Oil\nGOOG,Web"), "header");
});

test("numbers by name follow the rules of tables", () => {
  const bounds = readKeyed("Asset;Max;Min\nA;40 %;\n__proto__;0,5;-0,1\n", ["min", "max"]);
  expect(Object.entries(bounds.min)).toEqual([["__proto__", -0.1]]);
  expect(Object.values(bounds.max)).toEqual([0.4, 0.5]);
  expect(readKeyed("sector,max\nOil,0.3", ["min", "max"])).toEqual({ min: {}, max: { Oil: 0.3 } });
});

test.each([
  "ticker,quantity\nA,10\nB,2.5",
  "A,10\nB,2.5",
  "Name,Symbol,Shares,Price\na,A,10,7\nb,B,2.5,8\n,Total,12.5,",
])("holdings are read from %j", (text) =>
  expect(readKeyed(text, ["shares"])).toEqual({ shares: { A: 10, B: 2.5 } }),
);

test.each([
  ["asset,min,mx\nA,0,1", "unknown-column", /mx/],
  ["asset,min,max\nA,0,0.5\nB,0,#N/A", "number", /line 3/],
  ["asset,limit\nA,1", "unknown-column", /name,min,max/],
  ["asset,max\nA,1\nA,2", "duplicate-asset", /line 3/],
  ["asset,max\nA,1\nB,some", "number", /line 3/],
  ["asset,max\nA,0,5", "ragged", /line 2/],
  ["asset;max\nA;1.000", "ambiguous-decimal", /decimal: /],
])("%j is refused", (text, code, message) =>
  expectError(() => readKeyed(text, ["min", "max"]), code, message),
);

test.each(["Quantity", "Qty (Quantity)", "Units", "No. of shares", "Position"])(
  "a broker's column %s holds the shares, among other numbers",
  (label) => {
    const text = `Positions,as of,today\nSymbol,Description,${label},Price,Market Value\nJPM,JP MORGAN,"1,200",$148.15,"$177,780.00"\nMS,MORGAN STANLEY,20.5,$90.40,"$1,853.20"`;
    expect({ ...readKeyed(text, ["shares"]).shares }).toEqual({ JPM: 1200, MS: 20.5 });
  },
);

test("two columns that may hold the shares are refused", () => {
  expect(() => readKeyed("Symbol,Quantity,Position\nJPM,10,1481", ["shares"])).toThrow(/name,shares/);
});

test("costs may be in basis points, as on the command line", () => {
  const { cost } = readKeyed("A,10bp\nB,2.5 bps\nC,0.1%", ["cost"]);
  expect({ ...cost }).toEqual({ A: 0.001, B: 0.00025, C: 0.001 });
});

test("a row of groups that reads like a header is a row", () =>
  expect(readGroups("Name,Group\nApple,Tech\nFund,Sector\nName,Group\nX,Y").groups).toHaveLength(3));

test("a value or a cost among other columns is a number in any unit", () =>
  expect(readKeyed("asset,value,cost\nA,1%,$41", ["value", "cost"])).toEqual({
    value: { A: 0.01 },
    cost: { A: 41 },
  }));

test.each(["Cost (per cent),0.1", "Kosten in Prozent,0.1", "Cost (‰),1", "cost_bps,10"])(
  "%s is 0.001",
  (pair) => {
    const [label, cell] = pair.split(",");
    expect(readKeyed(`asset,${label}\nA,${cell}`, ["cost"]).cost).toEqual({ A: 0.001 });
  },
);

test("cents are no rate", () => expectError(() => readKeyed("asset,Cost (cents)\nA,1", ["cost"]), "unit"));
