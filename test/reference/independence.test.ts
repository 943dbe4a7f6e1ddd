import { expect, test, vi } from "vitest";
import * as reference from "../../bindings/reference/index.ts";
import { STRATEGY_NAMES } from "../../bindings/strategies/table.ts";
import { core } from "../../bindings/wasm/core.ts";
import { expectError } from "../support/expect.ts";
import { Problems } from "./problems.ts";

const { target, sources } = new Problems(1).markets(3, 1);

test("the reference never runs WebAssembly", () => {
  const run = vi.spyOn(core, "run");
  const limits = { bounds: [0, 0.6], groups: [{ assets: [0], max: 0.2 }] };
  reference.maxSharpe(reference.moments(target), limits);
  reference.transfer(target, sources, { ...limits, candidates: ["equal"] });
  reference.forwardValidation(target, sources)([0.5, 0.5]);
  for (const kind of STRATEGY_NAMES.filter((name) => !/^target-|tracking|min-risk|max-ratio/.test(name))) {
    const options = kind === "fixed" ? { weights: [0.6, 0.4, 0] } : limits;
    reference.backtest(target, { strategy: { kind, ...options }, sources, periods: 2 });
  }
  expect(run).not.toHaveBeenCalled();
});

test.each([
  { kind: "target-mean", mean: 0.001 },
  { kind: "target-volatility", volatility: 0.01 },
])("it says that it lacks $kind", (strategy) => {
  expectError(() => reference.backtest(target, { strategy, periods: 2 }), "no-reference", strategy.kind);
});
