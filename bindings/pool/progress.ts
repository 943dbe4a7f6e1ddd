/** How a caller follows long work, and stops it. */
import { invalidOption } from "../data/checks.ts";

export interface Progress {
  /** Jobs finished, those of an earlier run included. */
  done: number;
  total: number;
  /** Jobs that an earlier run had finished. */
  resumed: number;
  /** From the pace so far; `null` until there is one. */
  secondsLeft: number | null;
}

export interface Controls {
  onProgress?: (progress: Progress) => void;
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export const CONTROLS = ["onProgress", "signal"];

export function checkCallback(name: string, value: unknown, wanted = "a function"): void {
  if (value !== undefined && typeof value !== "function") throw invalidOption(name, wanted, value);
}

export function checkControls({ onProgress, signal }: Controls): void {
  checkCallback("onProgress", onProgress);
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
    throw invalidOption("signal", "an AbortSignal", signal);
  }
  signal?.throwIfAborted();
}

/** Reports that nothing is done yet, and returns a function that counts finished work. */
export function progressMeter(
  total: number,
  { onProgress }: Controls,
): (count: number, isResumed?: boolean) => void {
  let began = performance.now();
  let done = 0;
  let resumed = 0;
  const advance = (count: number, isResumed = false): void => {
    done += count;
    if (isResumed) {
      resumed += count;
      began = performance.now();
    }
    const secondsEach = (performance.now() - began) / 1000 / (done - resumed);
    const secondsLeft = done > resumed ? secondsEach * (total - done) : null;
    onProgress?.({ done, total, resumed, secondsLeft: done === total ? 0 : secondsLeft });
  };
  advance(0);
  return advance;
}
