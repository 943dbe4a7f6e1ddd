import { expect, test, vi } from "vitest";
import { checkMoments, efficientFrontier, maxSharpe, minVariance, moments } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { Job } from "../../bindings/wasm/boundary.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { randomRows, tableOf } from "../support/problems.ts";

const estimate = (seed) => moments(tableOf(randomRows(200, 60, seed)));

test("checked moments give the same bits as plain ones, whatever runs in between", () => {
  const plain = [estimate(1), estimate(2)];
  const checked = plain.map(checkMoments);
  const solves = [
    (input) => maxSharpe(input, { bounds: [0, { A3: 0.01 }] }),
    (input) => minVariance(input, { bounds: [-1, 1] }),
    (input) => efficientFrontier(input, { points: 3 }),
  ];
  const expected = plain.map((input) => solves.map((solve) => solve(input)));
  for (const which of [0, 0, 1, 0]) {
    expect(solves.map((solve) => solve(checked[which]))).toEqual(expected[which]);
    if (which === 1) estimate(3);
  }
  expectClose(reference.maxSharpe(checked[0]).weights, maxSharpe(plain[0]).weights, 1e-9);
});

test("they are copied in once", () => {
  const checked = checkMoments(estimate(1));
  const write = vi.spyOn(Job.prototype, "write");
  for (const cap of [0.1, 0.2, 0.3]) maxSharpe(checked, { bounds: [0, cap] });
  expect(write.mock.calls.filter(([, values]) => values.length >= 60 * 60)).toHaveLength(1);
  write.mockRestore();
});

test("no later change reaches them", () => {
  const given = { mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] };
  const checked = checkMoments(given);
  given.covariance.fill(-1);
  checked.covariance.fill(-1);
  expectClose(minVariance(checked).weights, [0.2, 0.8]);
  expectClose(maxSharpe({ ...checked, mean: [0.04, 0.01] }).weights, [0.5, 0.5]);
});

test.each([
  [{ mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] }, "covariance"],
  [
    { mean: [0.1, 0.05], loadings: [0, 0], factorCovariance: [1], specificVariance: [0.04, 0.01] },
    "specificVariance",
  ],
])("reads in a row copy nothing, and a write reaches no result of theirs", (given, part) => {
  const checked = checkMoments(given);
  const read = checked[part];
  expect(checked[part]).toBe(read);
  read[0] = 0.01;
  expectClose(minVariance(checked).weights, [0.2, 0.8]);
  expect([...checked[part]]).toEqual(given[part]);
  expectClose(minVariance({ ...checked, [part]: read }).weights, [0.5, 0.5]);
});

test("faults are found when they are checked", () => {
  expectError(() => checkMoments({ mean: [0, 0], covariance: [1, 2, 2, 1] }), "not-positive-semidefinite");
  expectError(() => checkMoments(randomRows(5, 2, 1)), "option", /mean, covariance/);
});
