import { expect, test } from "vitest";
import { checkNetwork, isNetwork, NETWORK_NAMES, NETWORKS } from "../../bindings/data/networks.ts";
import { expectError } from "../support/expect.ts";

test("the table holds the paper's 27 configurations", () => {
  const penalties = (encoder, longOnly, loss) =>
    Object.values(NETWORKS)
      .filter((row) => row.encoder === encoder && row.longOnly === longOnly && row.loss === loss)
      .map((row) => row.penalty);
  expect(NETWORK_NAMES).toHaveLength(27);
  expect(penalties("feed-forward", false, "ceq")).toEqual([0, 0.001, 0.01, 0.1, 0.5]);
  expect(penalties("feed-forward", true, "ceq")).toEqual([0, 0.001, 0.01, 0.1, 0.5]);
  expect(penalties("lstm", false, "ceq")).toEqual([0, 0.001, 0.01, 0.1, 0.5]);
  expect(penalties("lstm", true, "ceq")).toEqual([0, 0, 0.0001, 0.001, 0.01, 0.1, 0.5]);
  expect(penalties("lstm", true, "sharpe")).toEqual([0, 0.0001, 0.001, 0.01, 0.1]);
  expect(NETWORK_NAMES.filter((kind) => NETWORKS[kind].stopOn !== "validation")).toEqual(["lstm-nn-sc-i"]);
});

test("defaults are filled in, and the result passes the check again", () => {
  const spec = checkNetwork({ kind: "lstm-nn-sc-i", width: 8 });
  expect(spec).toMatchObject({ name: "lstm-nn-sc-i", width: 8, window: 50, epochs: 100, stopOn: "never" });
  expect(checkNetwork(spec)).toEqual(spec);
});

test.each(["lstm-nn-sc-xiii", "equal", "constructor", "__proto__"])("%s is no network", (kind) => {
  expect(isNetwork(kind)).toBe(false);
  expectError(() => checkNetwork(kind), "option", /lstm-nn-sc-i to -xii/);
});

test.each([
  ["bounds", [0, 0.4]],
  ["groups", []],
  ["estimator", "oas"],
  ["width", 513],
  ["window", 2.5],
  ["epochs", 0],
  ["penalty", -1],
  ["loss", "sortino"],
  ["stopOn", "train"],
  ["seed", "1"],
])("%s: %j is refused", (option, value) => {
  expectError(() => checkNetwork({ kind: "ff-nn-i", [option]: value }), "option", new RegExp(option));
});
