/** Curves against brute force on a grid. Their ends lie on it, and their numbers are coarse, so that ties abound. */
import asc from "assemblyscript/asc";
import fc from "fast-check";
import { expect, test } from "vitest";

const STEP = 1 / 128;
const FIELDS = ["low", "high", "anchor", "value", "slope", "curvature"];

const files = new Map();
const writeFile = (name, contents) => void files.set(name, contents);
const { error } = await asc.main(["test/curves/kernels.ts", "--outFile", "curves.wasm"], { writeFile });
if (error) throw error;
const kernels = (await WebAssembly.instantiate(files.get("curves.wasm"))).instance.exports;

const quarters = (min, max) => fc.integer({ min: 4 * min, max: 4 * max }).map((count) => count / 4);
const shapes = fc.record({
  gap: fc.constantFrom(0, 0, 0.25, 1),
  width: fc.constantFrom(0, 0.25, 0.5, 1),
  value: fc.oneof(quarters(-1, 1), fc.constant("joined")),
  slope: fc.oneof(quarters(-2, 2), fc.double({ min: -2, max: 2, noNaN: true })),
  curvature: fc.constantFrom(0, 0, 0.3, 1, 8),
});

const valueOn = ({ anchor, value, slope, curvature }, x) =>
  value + slope * (x - anchor) + (curvature * (x - anchor) ** 2) / 2;

const curves = fc.array(shapes, { minLength: 1, maxLength: 6 }).map((list) => {
  const pieces = [];
  for (const { gap, width, value, ...rest } of list) {
    const last = pieces.at(-1);
    const low = (last?.high ?? -2) + gap;
    const joined = last ? valueOn(last, last.high) : 0;
    pieces.push({ low, high: low + width, anchor: low, value: value === "joined" ? joined : value, ...rest });
  }
  return pieces;
});

function load(pieces) {
  kernels.release();
  const curve = kernels.withRoom(pieces.length + 1);
  for (const piece of pieces) kernels.add(curve, ...FIELDS.map((field) => piece[field]));
  return curve;
}

function readPiece(address) {
  const numbers = new Float64Array(kernels.memory.buffer, address, FIELDS.length);
  return Object.fromEntries(FIELDS.map((field, k) => [field, numbers[k]]));
}

const read = (curve) =>
  Array.from({ length: kernels.countOf(curve) }, (_, k) => readPiece(kernels.pieceOf(curve, k)));
const grid = (low, high) => Array.from({ length: (high - low) / STEP + 1 }, (_, k) => low + k * STEP);
const plainValue = (pieces, x) =>
  Math.min(...pieces.filter(({ low, high }) => low <= x && x <= high).map((piece) => valueOn(piece, x)));
const pointsOf = (pieces, low = -3, high = 11) =>
  grid(low, high)
    .map((x) => [x, plainValue(pieces, x)])
    .filter(([, value]) => value < Infinity);
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 400 });

test("a curve has the lowest value of its pieces, and is infinite off them", () =>
  holds(curves, quarters(-3, 8), (pieces, x) => {
    expect(kernels.valueAt(load(pieces), x)).toBeCloseTo(plainValue(pieces, x), 12);
  }));

test("a move starts on the piece that holds the next point", () =>
  holds(curves, quarters(-2, 6), (pieces, x) => {
    const curve = load(pieces);
    for (const [find, next] of [
      [kernels.above, x + STEP],
      [kernels.below, x - STEP],
    ]) {
      const holder = pieces.find(({ low, high }) => low < next && next < high);
      if (holder) expect(readPiece(find(curve, x))).toEqual(holder);
    }
  }));

test("no point answers a price better than the best answer", () =>
  holds(curves, quarters(-6, 6), (pieces, price) => {
    const x = kernels.bestAnswer(load(pieces), price);
    const least = Math.min(...pointsOf(pieces).map(([at, value]) => value - price * at));
    expect(plainValue(pieces, x) - price * x).toBeLessThanOrEqual(least + 1e-12);
  }));

/** The lower hull of points that are sorted by x, at one x between them: the lowest of all chords. */
function lowestChord(points, x) {
  let lowest = points.find(([at]) => at === x)?.[1] ?? Infinity;
  const right = points.filter(([at]) => at > x);
  for (const [a, from] of points.filter(([at]) => at < x))
    for (const [b, to] of right) lowest = Math.min(lowest, from + ((to - from) * (x - a)) / (b - a));
  return lowest;
}

test("the envelope on a range is the lowest chord, in pieces that join", () =>
  holds(curves, quarters(-3, 2), quarters(0, 10), (pieces, low, width) => {
    const curve = load(pieces);
    const envelope = kernels.writeEnvelope(kernels.withRoom(2 * pieces.length), curve, low, low + width);
    const [points, own] = [pointsOf(pieces, low, low + width), read(envelope)];
    if (points.length === 0) return void expect(own).toEqual([]);
    const [first, last] = [points[0][0], points.at(-1)[0]];
    expect(own.length).toBeLessThanOrEqual(2 * pieces.length);
    expect([first, ...own.map(({ high }) => high)]).toEqual([...own.map((piece) => piece.low), last]);
    for (let x = first; x <= last; x += 1 / 8) {
      // A chord of the grid lies above a parabola by at most curvature · STEP² / 8.
      const excess = lowestChord(points, x) - kernels.valueAt(envelope, x);
      expect(excess).toBeGreaterThanOrEqual(-1e-12);
      expect(excess).toBeLessThanOrEqual(STEP ** 2 + 1e-12);
    }
  }));

test("a fee on any trade has the envelope of its tangents", () => {
  // x² + 1, but 0 at 0. The tangents from there touch at ±1.
  const parabola = { anchor: 0, value: 1, slope: 0, curvature: 2 };
  const untraded = { low: 0, high: 0, anchor: 0, value: 0, slope: 0, curvature: 0 };
  const curve = load([{ low: -3, high: 0, ...parabola }, untraded, { low: 0, high: 3, ...parabola }]);
  const envelope = read(kernels.writeEnvelope(kernels.withRoom(6), curve, -3, 3));
  expect(envelope.map(({ high, curvature }) => [high, curvature])).toEqual([
    [-1, 2],
    [0, 0],
    [1, 0],
    [3, 2],
  ]);
});

test("a distance has a kink only at a rate above 0", () => {
  kernels.release();
  const curve = kernels.withRoom(2);
  expect([0.1, 0.3, 0.8].map((x) => kernels.valueAt(kernels.setDistance(curve, 0.3, 2), x))).toEqual([
    2 * (0.3 - 0.1),
    0,
    1,
  ]);
  expect(kernels.countOf(kernels.setDistance(curve, 0.3, 0))).toBe(1);
});

test("a kink and a line add to a curve at every point", () =>
  holds(curves, quarters(-3, 8), quarters(0, 2), quarters(0, 2), (pieces, centre, down, up) => {
    const kinked = kernels.addKink(load(pieces), centre, down, up);
    const tilted = kernels.withRoom(pieces.length + 1);
    kernels.setSum(tilted, kinked, 1, 3, -2);
    const errors = pointsOf(pieces).map(([x, value]) => {
      const kink = Math.max(down * (centre - x), up * (x - centre));
      return Math.abs(kernels.valueAt(tilted, x) - (value + kink + 3 - 2 * (x - 1)));
    });
    expect(Math.max(...errors)).toBeLessThan(1e-12);
  }));

test("a power's slope and curvature are its differences, and no point answers a price better", () =>
  holds(quarters(0.25, 3), quarters(0, 2), quarters(-2, 2), (rate, curvature, price) => {
    const power = (z) => rate * Math.abs(z) ** 1.5;
    const loss = (z) => power(z) + (curvature * z * z) / 2 - price * z;
    const answer = kernels.powerAnswer(rate, curvature, price);
    expect(loss(answer)).toBeLessThanOrEqual(Math.min(...grid(-32, 32).map(loss)) + 1e-12);
    const [z, h] = [price + 0.1, 1e-4];
    expect(kernels.powerSlope(rate, z)).toBeCloseTo((power(z + h) - power(z - h)) / (2 * h), 5);
    expect(kernels.powerCurvature(rate, z)).toBeCloseTo(
      (power(z + h) - 2 * power(z) + power(z - h)) / h ** 2,
      4,
    );
  }));
