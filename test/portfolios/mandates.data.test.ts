import { describe, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import golden from "../golden/mandates.json" with { type: "json" };
import { expectGoldenRisk } from "../risks/definitions.ts";
import { readData } from "../support/data.ts";
import { expectGolden, KINDS } from "../support/mandates.ts";

const { values, assets } = readReturns(readData("us/sp500_prices.csv.gz"));

describe.each(golden.real)(
  "$data.length days of real stocks, against Clarabel and HiGHS",
  ({ data, cases }) => {
    const { end, length, columns } = data;
    const rows = Array.from({ length }, (_, t) =>
      columns.map((column) => values[(end - length + t) * assets.length + column]),
    );

    test.each(cases.filter(({ call }) => call in KINDS))("$name", (own) => expectGolden(rows, own));
    test.each(cases.filter(({ options }) => options.risk))("$name", (own) => expectGoldenRisk(rows, own));
  },
);
