import { describe, expect, test } from "vitest";
import { readHoldings, readKeyed } from "../../bindings/csv/index.ts";
import { expectError } from "../support/expect.ts";
import { DUTCH, POSITIONS } from "./exports.ts";

const assets = ["OAK", "ELM", "FIR", "BRK-B", "A", "C", "COST", "CASH"];
const read = (text, options) => readHoldings(text.replaceAll(" / ", "\n"), { assets, ...options });
const BOTH = { OAK: 100, ELM: 100 };
const OAK_LOTS = [
  { asset: "OAK", shares: 60, cost: 41.5, date: "2022-03-01" },
  { asset: "OAK", shares: 40, cost: 47, date: "2023-09-15" },
];

describe.each(Object.entries(POSITIONS))("an export laid out as that of %s", (broker, text) => {
  const expected = { shares: BOTH, cash: broker === "interactiveBrokers" ? 0 : 300, warnings: [] };

  test("gives the positions and the cash", () => {
    const { shares, cash, warnings } = read(text);
    expect({ shares, cash, warnings }).toEqual(expected);
  });

  test("needs no names of the data", () => expect(readKeyed(text, ["shares"]).shares).toEqual(BOTH));

  test("may have been saved again by a spreadsheet", () => {
    const padded = text.replace(/\n/g, ",,,\r\n");
    expect(read(padded).shares).toEqual(BOTH);
  });
});

describe("lots", () => {
  test.each(["etrade", "interactiveBrokers"])("those of %s stand for their position", (broker) =>
    expect(read(POSITIONS[broker]).lots()).toEqual([...OAK_LOTS, { asset: "ELM", shares: 100, cost: 24 }]),
  );

  test.each([
    "Symbol,Trade Date,Purchase Price,Quantity / OAK,20220301,41.5,60 / OAK,20230915,47,40",
    'Symbol,Acquired,Quantity,Total cost / OAK,03/01/2022,60,"$2,490.00" / OAK,09/15/2023,40,"$1,880.00"',
    "asset,date,shares,cost / OAK,2022-03-01,60,41.5 / OAK,2023-09-15,40,47",
    "asset,date,shares,cost,value / OAK,2022-03-01,60,2490,3000 / OAK,2023-09-15,40,1880,2000",
    "Symbol,Acquired,Qty,Unit cost / OAK,Various,100,43.7 / OAK,2022-03-01,60,41.5 / OAK,2023-09-15,40,47",
    "Symbol,Acquired,Qty,Unit cost / OAK,2022-03-01,60,41.5 / OAK,2023-09-15,40,47 / OAK,,100,43.7",
    "Symbol,Acquired,Qty,Unit cost / OAK,2022-03-01,60,41.5 / OAK,2023-09-15,40,47 / OAK Total,,100,",
    "Symbol,Acquired,Qty,Unit cost / OAK,,100,43.7 / ,2022-03-01,60,41.5 / ,2023-09-15,40,47",
    "Symbol,Acquired,Qty,Unit cost / OAK,,, / ,2022-03-01,60,41.5 / ,2023-09-15,40,47",
    "Symbol,Acquired,Qty,Unit cost / OAK,2022-03-01,60,41.5 / ,2023-09-15,40,47",
    "Symbol,Acquired,Qty,Unit cost,Term / OAK,2022-03-01,60,41.5,Long / OAK,2023-09-15,40,47,Short",
  ])("%j", (text) => {
    expect(read(text).lots()).toEqual(OAK_LOTS);
    expect(read(text).shares).toEqual({ OAK: 100 });
  });

  test("each keeps its account, from a column or from its table's title", () => {
    expect(read(POSITIONS.fidelity).lots()).toEqual([
      { asset: "OAK", shares: 60, cost: 41.5, account: "Z11" },
      { asset: "ELM", shares: 100, cost: 24, account: "Z11" },
      { asset: "OAK", shares: 40, account: "Z22" },
    ]);
    expect(read(POSITIONS.schwab).lots()).toEqual([
      { asset: "OAK", shares: 60, cost: 41.5, account: "Individual ...111" },
      { asset: "ELM", shares: 100, cost: 24, account: "Individual ...111" },
      { asset: "OAK", shares: 40, account: "Roth IRA ...222" },
    ]);
  });

  test("a doubt about dates stops only the lots", () => {
    const text = "Symbol,Acquired,Qty / OAK,03/01/2022,60";
    expect(read(text).shares).toEqual({ OAK: 60 });
    expectError(read(text).lots, "ambiguous-dates", /dateOrder/);
    expect(read(text, { dateOrder: "dmy" }).lots()[0].date).toBe("2022-01-03");
    expectError(read("Symbol,Acquired,Qty / OAK,soon,60").lots, "date", /line 2/);
  });
});

test.each([
  ["Symbol,Side,Qty / OAK,Long,200 / ELM,Short,100", { OAK: 200, ELM: -100 }],
  ["Symbol,L/S,Qty / OAK,L,200 / ELM,S,-100", { OAK: 200, ELM: -100 }],
  ["Symbol,Position,Quantity / OAK,long,200 / ELM,short,100", { OAK: 200, ELM: -100 }],
  ["Symbol,Quantity,Type / OAK,200,Margin / ELM,100,Short", { OAK: 200, ELM: -100 }],
  ["Symbol,Qty / Long positions / OAK,200 / Short positions / ELM,100", { OAK: 200, ELM: -100 }],
  ["Open / Symbol,Qty / OAK,2 / Closed positions / Symbol,Qty / ELM,1", { OAK: 2 }],
  ["Symbol,Bought,Qty,Cost / OAK,,50,40 / OAK,2022-03-01,50,45", { OAK: 100 }],
  ["Symbol,Bought,Qty,Cost / OAK,,50,45 / OAK,2022-03-01,50,45", { OAK: 50 }],
  ["Symbol,Holding / OAK,5", { OAK: 5 }],
  ["Symbol,Qty,Is short / OAK,200,No / ELM,100,Yes / FIR,1,", { OAK: 200, ELM: -100, FIR: 1 }],
  ["Symbol,Qty,Long/Short Indicator / OAK,200,L / ELM,100,S", { OAK: 200, ELM: -100 }],
  ["Symbol,Qty,Pos / OAK,200,L / ELM,100,S", { OAK: 200, ELM: -100 }],
  ["Symbol,Qty,Size / OAK,200,L / ELM,100,S", { OAK: 200, ELM: 100 }],
  ["Symbol,Lot,Qty / OAK,1,60 / OAK,2,40 / OAK,Total,100 / ELM,Total,100", BOTH],
  ["Symbol,Qty,,, / OAK,5,,Worth,7000 / ELM,6,,,", { OAK: 5, ELM: 6 }],
  ["Symbol,Qty,, / OAK,5,,my note / Cash,$9,,", { OAK: 5 }],
  ["Account,Symbol,Qty / 1,OAK,5 / 2,OAK,6 / All accounts,OAK,11", { OAK: 11 }],
  ["Symbol,Kind,Class,Qty / OAK,Stock,A,5 / ZZZ,Stock,Units,-- / ELM,Stock,B,6", { OAK: 5, ELM: 6 }],
  ["Symbol,Shares (000s) / OAK,1.5", { OAK: 1500 }],
  ["Symbol,Qty / OAK,0.1 / ELM,1 / OAK,0.2", { OAK: 0.3, ELM: 1 }],
  ["Symbol,Qty / OAK,50 / OAK,50", { OAK: 100 }],
  ["Symbol,Qty / BRK/B,5 / OAK 12/15/2028 55.00 C,1", { "BRK-B": 5, "OAK 12/15/2028 55.00 C": 1 }],
  ["TICKER,SHARES,COST / COST,5,700 / CASH,7,50", { COST: 5, CASH: 7 }],
  ["Symbool,Aantal / OAK,5", { OAK: 5 }],
  [",ticker,n / 0,OAK,5", { OAK: 5 }],
  ["Symbol;Qty;Price / OAK;1.000;50,25", { OAK: 1000 }],
  ["Stocks / Symbol,Qty,Price / OAK,1,50 /  / Funds / Symbol,Rating,Qty / ELM,4,2", { OAK: 1, ELM: 2 }],
  ["Symbol,Description,Qty,Value / OAK,Oak,1,50 / ,Stable fund,3,60", { OAK: 1, "Stable fund": 3 }],
  ["Symbol,Description,Qty,Value / OAK,Oak,1,50 / COWZ,Cash Cows ETF,2,110", { OAK: 1, COWZ: 2 }],
])("%j holds %j", (text, shares) => expect(read(text).shares).toEqual(shares));

test.each([
  ["Symbol,Current value / OAK,5000", "unit", /"Current value" holds money/],
  ["Symbol,Weight / OAK,0.6", "unit", /"Weight"/],
  ["Symbol,Amount / OAK,5000", "unit", /"Amount".*map/],
  ["Symbol,Waarde / OAK,5000", "unit", /"Waarde"/],
  ["Symbol,Equity / OAK,5000", "unknown-column", /Equity with map/],
  ["Symbol,Target / OAK,0.6", "unknown-column", /Target with map/],
  ["Symbol,Close / OAK,50", "unknown-column", /Close with map/],
  ["Symbol,Qty / OAK,1,000", "ragged", /"000" beyond the header's 2 columns/],
  ["Symbol,Qty, / OAK,1,000", "ragged", /"000"/],
  ["Symbol,Qty / OAK,1 / USD,5 / EUR,5", "currency", /USD \(USD\) and EUR/],
  ["Symbol,USD / OAK,5000", "unit", /"USD"/],
  ["Symbol,Position ($) / OAK,5000", "unit", /Position/],
  ["Symbol,Position / OAK,$5000", "unit", /"Position" holds money/],
  ["Symbol,Mine / OAK,60%", "unit", /"Mine"/],
  ["OAK,$5000 / ELM,$2000", "unit", /column 2/],
  ["Symbol,Qty / OAK,5 / ELM,$2000 / FIR,1", "unit", /line 3/],
  ["Symbol,Bought,Qty / OAK,,50 / OAK,2022-03-01,50", "number", /line 2 may be those on line 3/],
  ["Symbol,Qty / OAK,5 / oak,6", "unknown-asset", /no oak, but has OAK/],
  ["Symbol,Shares,Shares short / OAK,5,0 / ELM,0,7", "ambiguous-column", /"Shares short"/],
  ["Symbol,Side,Qty / OAK,Flat,5", "number", /side on line 2/],
  ["Symbol,Qty / OAK,100 / 03/01/2022,60", "number", /lots under it/],
  ["Symbol,Qty / OAK,100 / ,60 / ELM,5", "header", /line 3 has no name/],
  ["Date,Action,Symbol,Quantity / 2024-01-02,Buy,OAK,5 / 2024-01-03,Sell,OAK,5", "header", /list of trades/],
  ["As of,Symbol,Qty / 2024-01-31,OAK,5 / 2024-02-29,OAK,5", "duplicate-asset", /one day/],
  [
    "Date,Symbol,Qty / 2024-01-31,OAK,5 / 2024-01-31,ELM,1 / 2024-02-29,OAK,6 / 2024-02-29,ELM,1",
    "duplicate-asset",
    /one day.*map/,
  ],
  ["Symbol,Qty,Value / OAK,1,$50 / Cash,,$5 / Cash,,€5", "currency", /\$ \(Cash\) and € \(Cash\)/],
])("%j is refused", (text, code, message) => expectError(() => read(text), code, message));

test.each([
  "Symbol,Qty / OAK,1 / USD,300",
  "Symbol,Qty / OAK,1 / Cash balance,300",
  "Symbol,Qty,Price,Value / OAK,1,50,50 / Cash,0,0,300",
  "Symbol,Qty,Price,Value / OAK,1,50,50 / Cash,1,300,300",
  "Symbol,Qty,Change,Value / OAK,1,$1,$50 / Pending activity,,$300,",
])("%j has 300 in cash", (text) => {
  const { shares, cash } = read(text, { assets: ["OAK"] });
  expect({ shares, cash }).toEqual({ shares: { OAK: 1 }, cash: 300 });
});

test("a value without shares that is not called cash is named", () => {
  const { cash, warnings } = read("Symbol,Qty,Value / OAK,1,50 / House,,90000");
  expect(cash).toBe(0);
  expect(warnings).toMatchObject([{ code: "left-out", message: expect.stringContaining("House") }]);
});

test("map settles a role, but overrules no unit", () => {
  expectError(() => read(DUTCH), "unknown-column", /Aantal, Slotkoers.*map: \{ shares: "LABEL" \}/);
  expect(read(DUTCH, { map: { shares: "aantal" } })).toMatchObject({
    shares: BOTH,
    cash: 300,
    currency: "EUR",
  });
  expectError(() => read(DUTCH, { map: { shares: "Waarde in EUR" } }), "unit", /money/);
  expectError(() => read(DUTCH, { map: { shares: "Stuks" } }), "unknown-column", /"Stuks"/);
  expectError(() => read(DUTCH, { map: { colour: "Aantal" } }), "option", /colour.*shares, side/);
  expect(read("Symbol,Amount / OAK,5", { map: { shares: "Amount" } }).shares).toEqual({ OAK: 5 });
});
