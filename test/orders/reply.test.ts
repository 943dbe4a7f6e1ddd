/** One variable's best answer to prices, on which every bound rests, against brute force on a grid. */
import asc from "assemblyscript/asc";
import fc from "fast-check";
import { expect, test } from "vitest";

const STEP = 1 / 256;

const files = new Map();
const writeFile = (name, contents) => void files.set(name, contents);
const { error } = await asc.main(["test/orders/kernels.ts", "--outFile", "replies.wasm"], { writeFile });
if (error) throw error;
const kernels = (await WebAssembly.instantiate(files.get("replies.wasm"))).instance.exports;

function put(values) {
  const address = kernels.reserve(8 * values.length);
  new Float64Array(kernels.memory.buffer, address, values.length).set(values);
  return address;
}

const quarters = (min, max) => fc.integer({ min: 4 * min, max: 4 * max }).map((count) => count / 4);
const byRow = (value) => fc.tuple(value, value);
const shape = fc.record({
  gap: fc.constantFrom(0, 0, 0, 1, 2),
  width: fc.integer({ min: 0, max: 3 }),
  jumps: byRow(quarters(-1, 1)),
  slopes: byRow(quarters(-2, 2)),
});

/** Segments that touch agree there, and only one that stands apart is a point. */
const segmentLists = fc.array(shape, { minLength: 1, maxLength: 6 }).map((shapes) => {
  const segments = [];
  for (const { gap, width, jumps, slopes } of shapes) {
    const last = segments.at(-1);
    const isJoined = last && gap === 0 && width > 0 && last.high > last.low;
    const low = last ? last.high + (isJoined ? 0 : gap || 1) : -5;
    const lines = slopes.map((slope, row) => [
      isJoined ? last.lines[row][0] + (last.lines[row][1] - slope) * low : jumps[row],
      slope,
    ]);
    segments.push({ low, high: low + width, lines });
  }
  return segments;
});

const question = fc.record({
  price: quarters(0, 2),
  slope: quarters(-4, 4),
  low: fc.constantFrom(-Infinity, -Infinity, -3, 0),
  high: fc.constantFrom(Infinity, Infinity, 0, 2),
});

test("the least reply is the least of the priced function, with kinks, holes, impact and whole numbers", () => {
  const bend = fc.tuple(fc.constantFrom(0, 0, 0.3, 2), fc.constantFrom(0, 0, 0.5));
  const check = (segments, bends, isWhole, questions) => {
    kernels.release();
    const table = segments.flatMap(({ low, high, lines }) => [low, high, ...lines.flat()]);
    const program = kernels.programOf(
      put([1, 0, Number(isWhole), segments.length]),
      put(table),
      put(bends.flat()),
    );
    // Each answer starts from where the last one ended.
    const replier = kernels.replierOf(program);
    for (const { price, slope, low, high } of questions) {
      const levelAt = (lines, row, x) =>
        lines[row][0] + lines[row][1] * x + (bends[row][0] * x * x) / 2 + bends[row][1] * Math.abs(x) ** 1.5;
      let expected = Infinity;
      for (const own of segments)
        for (let x = Math.max(low, own.low); x <= Math.min(high, own.high); x += isWhole ? 1 : STEP)
          expected = Math.min(
            expected,
            levelAt(own.lines, 0, x) + price * levelAt(own.lines, 1, x) + slope * x,
          );
      const leasts = Array.from({ length: kernels.runsOf(program) }, (_, run) =>
        kernels.leastOf(program, replier, run, put([1, price]), slope, low, high),
      );
      expect(Math.min(...leasts)).toBeLessThanOrEqual(expected + 1e-12);
      expect(Math.min(...leasts)).toBeGreaterThanOrEqual(expected - (isWhole ? 1e-12 : 2e-4));
    }
  };
  const questions = fc.array(question, { minLength: 3, maxLength: 3 });
  fc.assert(fc.property(segmentLists, byRow(bend), fc.boolean(), questions, check), {
    seed: 1,
    numRuns: 600,
  });
});
