import { readFileSync } from "node:fs";
import { Random } from "../../bindings/data/random.ts";
import * as product from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { expectClose } from "../support/expect.ts";

export const golden = JSON.parse(readFileSync(new URL("../golden/models.json", import.meta.url), "utf8"));

export const TWINS = [
  ["the product", product],
  ["the reference", reference],
];

/** Close, as a share of the largest expected entry. */
export function expectNear(actual, expected, share = 1e-10) {
  expectClose(actual, expected, share * expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0));
}

/** Returns with one common factor and unequal volatilities. */
export function factorRows(count, assets, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const common = 0.01 * random.normal();
    return Array.from(
      { length: assets },
      (_, i) => 0.001 + common + (0.005 + 0.003 * (i % 7)) * random.normal(),
    );
  });
}
