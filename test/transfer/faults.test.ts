import { expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { backtest, forwardValidation, maxSharpe, transfer } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { core } from "../../bindings/wasm/core.ts";
import { expectClose } from "../support/expect.ts";
import { randomRows } from "../support/problems.ts";

const datasets = (count, rows, assets, seed) =>
  Array.from({ length: count }, (_, k) => randomRows(rows, assets, 100 * seed + k));

const isShortened = ({ warnings }) => warnings.some(({ code }) => code === "short-folds");

test.each([
  ["the paper's method", {}],
  ["many folds", { folds: [5, 20] }],
  ["a cap", { bounds: [0, 0.2] }],
  ["the variance objective", { objective: "variance" }],
  ["further candidates", { candidates: ["risk-parity", "max-sharpe"], folds: 10 }],
])("folds with far fewer rows than assets do not stop %s", (_, options) => {
  const results = [1, 2, 3, 4].map((seed) => {
    const [target, source] = datasets(2, 60, 100, seed);
    const result = transfer(target, [source], options);
    if (!options.objective)
      expectClose(result.allocations[1], maxSharpe(source, { bounds: options.bounds }).weights, 1e-9);
    expect(result.weights.reduce((total, weight) => total + weight)).toBeCloseTo(1, 12);
    return result;
  });
  expect(results.some(isShortened)).toBe(true);
});

test.each(["sharpe", "variance"])("short folds for %s owe nothing to the fits before them", (objective) => {
  const [target, source] = datasets(2, 40, 30, 5);
  const strategy = { kind: "transfer", objective, folds: 10 };
  const run = (by) => by(target, { strategy, sources: [source], periods: 3 });
  expect(isShortened(run(backtest))).toBe(true);
  expectClose(run(backtest).weights.values, run(reference.backtest).weights.values, 1e-6);
});

/** The best of a fine grid on which the log of the two weights' ratio is even. */
function bestOfTwo(objective) {
  let best = -Infinity;
  for (let k = -700; k <= 700; k++) {
    const share = 1 / (1 + Math.exp(k / 100));
    best = Math.max(best, objective([share, 1 - share]).value);
  }
  return best;
}

test("the search finds the narrow peaks of three-row blocks", () => {
  for (let seed = 0; seed < 40; seed++) {
    const [target, source] = datasets(2, seed < 30 ? 60 : 300, 2, seed);
    const { objective } = transfer(target, [source], { block: 3 });
    expect(objective).toBeGreaterThan(bestOfTwo(forwardValidation(target, [source], { block: 3 })) - 1e-9);
    if (seed < 15)
      expect(reference.transfer(target, [source], { block: 3 }).objective).toBeCloseTo(objective, 7);
  }
});

test("the search finds the peaks beside an asset with a fiftieth of the others' risk", () => {
  const random = new Random(1);
  for (let seed = 0; seed < 120; seed++) {
    const [target, ...sources] = datasets(3, 120, 4, seed).map((rows) =>
      rows.map(([first, ...rest]) => [first / 50, ...rest]),
    );
    const objective = forwardValidation(target, sources, { block: 8 });
    const tries = Array.from(
      { length: 400 },
      () => objective([0, 0, 0].map(() => Math.exp(4 * random.normal()))).value,
    );
    expect(transfer(target, sources, { block: 8 }).objective).toBeGreaterThan(Math.max(...tries) - 1e-9);
  }
});

test("a backtest with short blocks needs memory in proportion to its rows", () => {
  const held = () => core.run((job) => job.view(Int32Array, job.reserve(Int32Array, 1), 1).buffer.byteLength);
  const [target, source] = datasets(2, 2500, 5, 1);
  const before = held() + process.memoryUsage().arrayBuffers;
  backtest(target, { strategy: { kind: "transfer", block: 5 }, sources: [source], periods: 2400 });
  // A record for each block of each decision would take over 100 MB.
  expect(held() + process.memoryUsage().arrayBuffers - before).toBeLessThan(16e6);
});
