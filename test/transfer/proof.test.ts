import { expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { backtest, forwardValidation, transfer } from "../../bindings/index.ts";
import { verifyTransfer } from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { randomRows } from "../support/problems.ts";

const datasets = (count, rows, assets, seed) =>
  Array.from({ length: count }, (_, k) => randomRows(rows, assets, 100 * seed + k));

const unproved = ({ warnings }) => warnings.filter(({ code }) => code === "unproved");

/** The best score on a random walk from the answer and from all over, in steps of every size. */
function bestTried(objective, { datasetWeights }, seed) {
  const random = new Random(seed);
  let best = { at: datasetWeights, value: objective(datasetWeights).value };
  for (let k = 0; k < 300; k++) {
    const size = 10 ** (-4 * random.uniform());
    const at = best.at.map((weight) =>
      k < 150 ? Math.exp(3 * random.normal()) : Math.max(0, weight + size * random.normal()),
    );
    const total = at.reduce((sum, weight) => sum + weight);
    const { value } = objective(at);
    if (total > 0 && value > best.value) best = { at: at.map((weight) => weight / total), value };
  }
  return best.value;
}

const calm = (all) => all.map((rows) => rows.map(([first, ...rest]) => [first / 50, ...rest]));
/** In a block or two of the target, all assets but one stand still. */
const halted = ([target, ...sources]) => [
  target.map((row, t) => row.map((value, i) => (i > 0 && Math.floor(t / 24) === 1 + (i % 2) ? 0 : value))),
  ...sources,
];
/** The second asset undoes the first, so that some mix has no variance at all. */
const hedged = (all) => all.map((rows) => rows.map(([first, , ...rest]) => [first, -first, ...rest]));

test.each([
  ["the paper's blocks", (all) => all, {}, 0.95],
  ["one block", (all) => all, { folds: 2 }, 1],
  ["short blocks", (all) => all, { block: 6 }, 0.95],
  ["a calm asset", calm, {}, 0.95],
  ["halts", halted, {}, 0.95],
  ["halts under a risk-free rate", halted, { riskFree: 2e-4 }, 0.95],
  ["an exact hedge", hedged, { estimator: "oas" }, 0.5],
  ["too few nodes", (all) => all, { block: 6, maxNodes: 7 }, 0],
])("no mix beats the bound with %s", (_, change, { maxNodes, ...options }, least) => {
  const proved = Array.from({ length: 60 }, (_, seed) => {
    const [target, ...sources] = change(datasets(2 + (seed % 3), 120, 3, seed));
    const result = transfer(target, sources, { maxNodes, ...options });
    const { objective, optimalityGap, isProved } = result;
    const bound = objective + (optimalityGap + 1e-6) * Math.max(Math.abs(objective), 1e-3);
    expect(bestTried(forwardValidation(target, sources, options), result, seed)).toBeLessThanOrEqual(bound);
    expect([isProved, unproved(result).length]).toEqual([optimalityGap === 0, Number(!isProved)]);
    return isProved;
  });
  expect(proved.filter(Boolean).length / proved.length).toBeGreaterThanOrEqual(least);
});

test("many blocks of the fewest rows do not keep a cell open for ever", () => {
  for (let seed = 0; seed < 40; seed++) {
    const [target, ...sources] = datasets(4, 300, 5, seed);
    expect(transfer(target, sources, { block: 5, maxNodes: 1e5 }).isProved, `seed ${seed}`).toBe(true);
  }
});

test("more nodes narrow the gap, and then prove the mix", () => {
  const [target, ...sources] = datasets(6, 300, 12, 1);
  const results = [1, 300, 1e6].map((maxNodes) => transfer(target, sources, { maxNodes, block: 10 }));
  const [first, second, last] = results.map(({ optimalityGap }) => optimalityGap);
  expect([first < Infinity, second < first, second > 0, last]).toEqual([true, true, true, 0]);
  expect(results[0].objective).toBeCloseTo(results[2].objective, 12);
});

test("the reference's grid bears out an answer, and refutes another mix", () => {
  for (const [count, options] of [
    [2, { block: 3 }],
    [4, { maxNodes: 900 }],
    [3, { objective: "variance" }],
  ]) {
    const [target, ...sources] = datasets(count, 60, 4, count);
    const result = transfer(target, sources, options);
    expect(verifyTransfer(result, target, sources, options)).toMatchObject({ isValid: true });
    const even = { ...result, datasetWeights: result.datasetWeights.map(() => 1 / count) };
    const { gap, isValid } = verifyTransfer(even, target, sources, options);
    expect(isValid).toBe(false);
    expect(verifyTransfer({ ...even, optimalityGap: gap }, target, sources, options).isValid).toBe(true);
  }
});

test.each([
  ["distinct candidates", 8],
  ["candidates that tie", 2],
])("starting from the last mix changes no decision among %s", (_, assets) => {
  for (let seed = 0; seed < 6; seed++) {
    const [target, ...sources] = datasets(4, 100, assets, seed);
    const { datasetWeights, isProved } = backtest(target, { strategy: "transfer", sources, periods: 20 });
    const afresh = Array.from({ length: 20 }, (_, t) => {
      const [own, ...others] = [target, ...sources].map((rows) => rows.slice(0, 80 + t));
      return [...transfer(own, others).datasetWeights];
    });
    expectClose(datasetWeights.values, afresh.flat(), 1e-8);
    expect(isProved).toBe(true);
  }
});

test("a backtest counts the decisions that are not proved, whose candidates take no maxNodes", () => {
  const [target, ...sources] = datasets(4, 100, 8, 1);
  const strategy = { kind: "transfer", maxNodes: 1, candidates: ["min-variance"] };
  const result = backtest(target, { strategy, sources, periods: 5 });
  expect(result.isProved).toBe(false);
  expect(result.optimalityGap).toBeGreaterThan(0.01);
  expect(unproved(result)).toMatchObject([{ message: expect.stringMatching(/maxNodes.*in 5 of 5/) }]);
});

test("maxNodes is refused where it would do nothing, and so is a check of several folds", () => {
  const [target, ...sources] = datasets(2, 100, 3, 1);
  expectError(() => transfer(target, sources, { maxNodes: 0 }), "option", /maxNodes must be a whole/);
  expectError(() => transfer(target, sources, { maxNodes: 9, objective: "variance" }), "option", /no search/);
  expectError(() => forwardValidation(target, sources, { maxNodes: 9 }), "option", /maxNodes/);
  const options = { folds: [3, 5] };
  const answer = transfer(target, sources, options);
  expectError(() => verifyTransfer(answer, target, sources, options), "option", /one at a time/);
});
