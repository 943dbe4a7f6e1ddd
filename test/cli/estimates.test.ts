/** The command on a money fund and a benchmark's history. */
import { test } from "vitest";
import { expectClose } from "../support/expect.ts";
import { ASSETS, csv, priceRows, scratch } from "./command.ts";

const rows = priceRows(ASSETS, 200, 1);
const [header, ...body] = rows;
const { json } = scratch({
  "prices.csv": csv(rows),
  "fund.csv": csv([header, ...body.map((row) => row.with(3, 1))]),
  "model.csv": "asset,weight\nA,55%\nB,35%\nC,10%",
  "market.csv": "asset,weight\nA,1\nB,1\nC,1\nD,1\nE,1",
  "index.csv": csv([[header[0], "Index"], ...body.map((row) => [row[0], row[1]])]),
});

test.each([
  "",
  "--estimator oas",
  "--factors index.csv --factor-input prices",
  "--market-weights market.csv",
])("an account on its model keeps its money fund, with %j", (flags) => {
  const { weights, turnover } = json(
    `optimize fund.csv --strategy min-tracking-error --benchmark model.csv --current model.csv ${flags}`,
  );
  expectClose([...weights, turnover], [0.55, 0.35, 0.1, 0, 0, 0], 1e-9);
});

test("shrinkage adds no tracking error against a history", () => {
  const flags = "--strategy min-tracking-error --benchmark index.csv --estimator ledoit-wolf --half-life 50";
  const { weights, trackingError } = json(`optimize prices.csv ${flags}`);
  expectClose([...weights, trackingError], [1, 0, 0, 0, 0, 0], 1e-7);
});
