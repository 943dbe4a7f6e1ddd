import { expect, test } from "vitest";
import { layersOf, outline, sample } from "../../bindings/report/thin.ts";
import { expectClose } from "../support/expect.ts";

test("an outline keeps the ends and a one-day crash, in order", () => {
  const points = Array.from({ length: 100_000 }, (_, x) => [x, x === 43_211 ? -5 : Math.sin(x / 7)]);
  const kept = outline(points).map(([x]) => x);
  expect(kept.length).toBeLessThan(300);
  expect(kept).toEqual(expect.arrayContaining([0, 43_211, 99_999]));
  expect(kept).toEqual(kept.toSorted((a, b) => a - b));
});

test("a sample takes from every split, and nothing twice", () => {
  const runs = sample([...Array(2160).keys()], 360);
  expect(new Set(runs).size).toBe(360);
  expect(new Set(runs.map((run) => run % 6)).size).toBe(6);
});

test("layers rank short positions by size, and sum the rest", () => {
  const values = Float64Array.of(0.1, -0.7, 1.4, 0.2, 0.3, -0.5, 1.2, 0);
  const { largest, rest, restCount } = layersOf({ values, assets: ["A", "B", "C", "D"] }, 2);
  expect(largest.map(({ column }) => column)).toEqual([2, 1]);
  expectClose(
    [...largest, rest].flatMap(({ means }) => means),
    [1.4, 1.2, -0.7, -0.5, 0.3, 0.3],
  );
  expectClose([largest[0].mean, largest[0].last, restCount], [1.3, 1.2, 2]);
});

test("layers name a holding that is new, and one that was large only once", () => {
  const rows = Array.from({ length: 100 }, () => [0.3, 0.25, 0.25, 0.2, 0, 0]);
  rows[40] = [0.1, 0, 0, 0, -0.9, 0];
  rows[99] = [0.3, 0.1, 0, 0, 0, 0.6];
  const { largest, restCount } = layersOf(
    { values: Float64Array.from(rows.flat()), assets: [..."ABCDEF"] },
    3,
  );
  expect(largest.map(({ column, peak }) => [column, peak])).toEqual([
    [0, 0.3],
    [4, -0.9],
    [5, 0.6],
  ]);
  expect(restCount).toBe(3);
});
