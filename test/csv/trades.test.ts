import { expect, test } from "vitest";
import { readHoldings, readTrades } from "../../bindings/csv/index.ts";
import { expectError } from "../support/expect.ts";

const read = (text, options) => readTrades(text, { assets: ["OAK", "ELM"], ...options });
const PURCHASE = { asset: "OAK", date: "2024-06-14", shares: 25 };
const SALE = { asset: "ELM", date: "2024-06-20", shares: -10, gain: -40 };

test.each([
  ["a plain list", "asset,date,shares,gain\nOAK,2024-06-14,25,\nELM,2024-06-20,-10,-40\n"],
  [
    "sides",
    "Symbol;Trade date;Side;Qty;Realized P/L\nOAK;14.06.2024;BUY;25;0\nELM;20.06.2024;SELL;10;-40,00\n",
  ],
  ["a gain that marks a sale", "asset,date,shares,gain\nOAK,2024-06-14,25,0\nELM,2024-06-20,10,-40\n"],
  [
    "an account's history",
    `Transactions for account 123
Date,Action,Symbol,Description,Quantity,Price,Amount,Gain/Loss ($)
06/17/2024 as of 06/14/2024,Reinvest Shares,OAK,OAK CORP,25,$40.00,"-$1,000.00",
06/14/2024,Reinvest Dividend,OAK,OAK CORP,,,"$1,000.00",
06/15/2024,Stock Split,OAK,OAK CORP,100,,,
06/18/2024,Bank Interest,,INTEREST,,,$0.12,
06/20/2024,Sell,ELM,ELM INC,10,$20.00,$200.00,($40.00)
`,
  ],
  [
    "actions in sentences",
    `Run Date,Action,Symbol,Quantity,Proceeds,Cost Basis
06/14/2024,YOU BOUGHT OAK CORP (OAK) (Cash),OAK,25,,
06/20/2024,YOU SOLD ELM INC (ELM) (Cash),ELM,-10,200,240
`,
  ],
])("%s is read", (_, text) => {
  expect(read(text)).toEqual([PURCHASE, SALE]);
});

test("a report of realized gains holds sales, dated when they were made", () => {
  const text = `Symbol,Date Acquired,Date Sold,Quantity,Proceeds,Cost Basis,Account
ELM,01/15/2022,06/20/2024,10,$200.00,$240.00,Joint
Total,,,,$200.00,$240.00,`;
  expect(read(text)).toEqual([{ ...SALE, account: "Joint" }]);
});

test("a header alone is a month without trades", () => {
  expect(read("Transactions for June\nDate,Action,Symbol,Quantity\n")).toEqual([]);
});

test("an asset that the data lacks is kept, as it may be identical to one that it has", () => {
  expect(read("asset,date,shares\nOAK.B,2024-06-14,25", { assets: ["ELM"] })[0].asset).toBe("OAK.B");
});

test.each([
  ["asset,shares\nOAK,25", "unknown-column", /holds the date/],
  ["asset,date,shares\nOAK,,25", "date", /line 2/],
  ["asset,date,shares\nOAK,2024-06-14,", "number", /OAK on line 2/],
  ["asset,date,shares\nOAK,06/07/2024,25", "ambiguous-dates", /dateOrder/],
  ["asset,date,shares,action\nOAK,2024-06-14,25,Verkauf", "number", /Buy or Sell/],
  ["asset,date,shares\noak,2024-06-14,25", "unknown-asset", /OAK/],
])("%j is refused", (text, code, message) => {
  expectError(() => read(text), code, message);
});

test("holdings keep each account's cash, and each lot's id", () => {
  const holdings = readHoldings(
    "Account,Symbol,Lot ID,Quantity,Value\nAnn,OAK,7,10,400\nAnn,Cash,,,25\nBo,Cash,,,50\nBo,Cash,,,5",
  );
  expect([...holdings.cashByAccount()]).toEqual([
    ["Ann", 25],
    ["Bo", 55],
  ]);
  expect(holdings.lots()).toEqual([{ asset: "OAK", shares: 10, id: "7", account: "Ann" }]);
});
