import { describe, expect, test } from "vitest";
import { readBenchmark, readGroups, readKeyed } from "../../bindings/csv/index.ts";
import { expectError } from "../support/expect.ts";
import { FUNDS } from "./exports.ts";

const assets = ["OAK", "ELM", "BRK-B", "TST"];
const lines = (text) => text.replaceAll(" / ", "\n");
const read = (text) => readBenchmark(lines(text), { assets });
const near = (record) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expect.closeTo(value, 12)]));

describe.each(Object.entries(FUNDS))("holdings laid out as those of %s", (house, text) => {
  test("are a benchmark, without the cash and the name that has no price", () => {
    const { weights, warnings } = read(text);
    expect(weights).toEqual(near({ OAK: 0.5, ELM: 0.3, "BRK-B": 0.2 }));
    expect(warnings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/as cash: US.*0\.5%/),
      expect.stringMatching(/prices: YEW, with 1\.5%/),
    ]);
  });

  test("give their sectors", () => {
    const energy = readGroups(text, { assets }).groups.find(({ name }) => name === "Energy");
    expect(energy?.assets).toEqual(house === "spdr" ? undefined : ["OAK", "BRK-B", "YEW"]);
  });
});

test.each([
  ["Ticker,Market value / OAK,$750 / ELM,$250", { OAK: 0.75, ELM: 0.25 }],
  ["asset,value / OAK,0.5 / ELM,0.25", { OAK: 0.5, ELM: 0.25 }],
  ["Ticker,Weight (bp) / OAK,7500 / ELM,2500", { OAK: 0.75, ELM: 0.25 }],
  ["Ticker,Weight / ,% / OAK,50 / ELM,25", { OAK: 0.5, ELM: 0.25 }],
  ["Ticker,Weight (%) / OAK,75% / ELM,25% / Total,100%", { OAK: 0.75, ELM: 0.25 }],
  ["Ticker,Weight / OAK,50% / ELM,25% / OAK,25%", { OAK: 0.75, ELM: 0.25 }],
  ["Ticker,Side,Weight / OAK,Long,130% / ELM,Short,30%", { OAK: 1.3, ELM: -0.3 }],
  ["Ticker,Weight / OAK,60% / ELM,30% / Cash,10%", { OAK: 0.6, ELM: 0.3 }],
  ["Naam;Code;Weging / Eik;OAK;75,0 / Iep;ELM;25,0", { OAK: 0.75, ELM: 0.25 }],
])("the benchmark %j is %j", (text, weights) => expect(read(text).weights).toEqual(near(weights)));

test.each([
  ["Ticker,Weight / OAK,50% / ELM,30% / FUR,20%", "unknown-asset", /no FUR.*20% of the benchmark/],
  ["Ticker,Weight / OAK,99% / elm,1%", "unknown-asset", /but has ELM/],
  ["Ticker,Weight / OAK,40 / ELM,20", "weights", /percent signs/],
  ["Ticker,Weight (%) / OAK,0.75 / ELM,0.25", "unit", /is in percent/],
  ["Ticker,Shares / OAK,1 / ELM,2", "unit", /"Shares"/],
  ["Ticker,Weight / OAK,60% / ELM,40% / OAK,50% / ELM,50%", "duplicate-asset", /line 4/],
])("the benchmark %j is refused", (text, code, message) => expectError(() => read(text), code, message));

test.each([
  ["Cost (%)", "0.05"],
  ["cost_pct", "0.05"],
  ["Cost, in percent", "0.05"],
  ["Cost (bps)", "5"],
  ["Spread in basis points", "5"],
  ["Cost (%)", "0.05%"],
  ["Cost (%)", "5bp"],
])("%j over %j is 5 basis points", (label, cell) =>
  expect(readKeyed(`Ticker;${label}\nOAK;${cell}`, ["cost"]).cost).toEqual(near({ OAK: 0.0005 })),
);

test("units hold for every role, but for a label that is asked for with its own", () => {
  expect(readKeyed(lines("Ticker,Min (%),Max weight % / OAK,0.5,40"), ["min", "max"])).toEqual({
    min: { OAK: 0.005 },
    max: { OAK: 0.4 },
  });
  expect(readKeyed(lines("Ticker,Yield (%) / OAK,3"), ["Yield (%)"])).toEqual({ "Yield (%)": { OAK: 3 } });
  expectError(() => readKeyed(lines("Ticker,Cost ($) / OAK,0.01"), ["cost"]), "unit", /money/);
});

test("the names are in the column that has the data's", () => {
  const text = lines("Naam,Symbool,Branche / Eik,OAK,Hout / Iep,ELM,Hout");
  expect(readGroups(text, { assets, map: { group: "Branche" } }).groups).toEqual([
    { name: "Hout", assets: ["OAK", "ELM"] },
  ]);
  expect(
    readGroups(lines("Ticker,Kind / OAK,Stock / TST,Sector / XYZ,Fund"), { assets }).groups,
  ).toHaveLength(3);
});
