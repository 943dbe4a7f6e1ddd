/** `optimize` where a stock has no price on the last row. */
import { expect, test } from "vitest";
import { ASSETS, csv, priceRows, scratch } from "./command.ts";

const rows = priceRows(ASSETS, 200, 1);
const { json, succeeds } = scratch({
  "halted.csv": csv(rows.with(-1, rows.at(-1).with(2, ""))),
  "current.csv": "asset,weight\nA,55%\nB,45%",
  "market.csv": "asset,weight\nA,1\nB,1\nC,1\nD,1\nE,1",
  "mix.csv": "asset,weight\nA,20%\nB,20%\nC,60%",
  "held.csv": "asset,shares\nA,100\nB,100",
});

test.each(["", "--market-weights market.csv"])("its weight stands, on the frontier too, with %j", (flags) => {
  const found = json(`optimize halted.csv --current current.csv --frontier 3 ${flags}`);
  for (const { weights } of [found, ...found.frontier]) expect(weights[1]).toBeCloseTo(0.45, 12);
});

test.each(["", "--weights mix.csv", "--strategy ff-nn-sc-i --width 4"])(
  "orders leave it alone, with %j",
  (flags) => {
    const { stdout } = succeeds(`optimize halted.csv --holdings held.csv ${flags}`);
    expect(stdout).toMatch(/\nB .* 100 /);
    expect(stdout).not.toMatch(/\nB .*(buy|sell)/);
  },
);
