import { describe, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import risks from "../golden/risks.json" with { type: "json" };
import golden from "../golden/terms.json" with { type: "json" };
import { expectGoldenObjective } from "../risks/definitions.ts";
import { readData } from "../support/data.ts";
import { expectGolden } from "./definitions.ts";

const { values, assets } = readReturns(readData("us/sp500_prices.csv.gz"));

describe.each(golden.real)("$data.columns.length real stocks, against Clarabel", ({ data, cases }) => {
  const { end, length, columns } = data;
  const rows = Array.from({ length }, (_, t) =>
    columns.map((column) => values[(end - length + t) * assets.length + column]),
  );

  test.each(cases)("$name", (own) => void expectGolden(rows, own));
  test.each(risks.real)("$name", (own) => expectGoldenObjective(rows, own));
});
