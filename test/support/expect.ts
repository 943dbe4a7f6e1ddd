import { expect } from "vitest";

/** Asserts that two lists of numbers differ by at most `tolerance` at every position. */
export function expectClose(actual, expected, tolerance = 1e-12) {
  expect(actual.length).toBe(expected.length);
  let worst = 0;
  for (let i = 0; i < actual.length; i++)
    if (actual[i] !== expected[i]) worst = Math.max(worst, Math.abs(actual[i] - expected[i]));
  expect(worst, "the largest gap").toBeLessThanOrEqual(tolerance);
}

/** Asserts that `call` throws a coded error whose message matches. */
export function expectError(call, code, message = /./) {
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
}
