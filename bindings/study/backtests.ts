/** Runs the backtests of a comparison. The pool loads only if it is needed. */
import type { Table } from "../data/table.ts";
import { pauser, untilAborted } from "../pool/pause.ts";
import { type Controls, progressMeter } from "../pool/progress.ts";
import { kindOf, type Setting } from "./grid.ts";
import { BACKTEST } from "./routines.ts";
import { backtestSetting, type ComparedBacktest, type Ground } from "./setting.ts";
import { sharedDoubles } from "./universe.ts";

/** Backtests that may wait with their weights for an earlier one, for each thread. */
const AHEAD = 2;

/** A copy that later changes cannot reach, and that threads share where the host allows it. */
export function sharedCopy({ values, ...labels }: Table): Table {
  const copy = sharedDoubles(values.length);
  copy.set(values);
  return { ...structuredClone(labels), values: copy };
}

/**
 * Yields the backtests in the order of `settings`, so that each can be written out and let go. A function cannot
 * cross threads, and runs on the calling one.
 * @param workers - Default: one a core.
 */
export async function* backtestsOf(
  ground: Ground,
  settings: readonly Setting[],
  { workers, signal, onProgress }: Controls & { workers?: number },
): AsyncGenerator<ComparedBacktest> {
  const pool = workers === 0 ? undefined : await import("../pool/threads.ts");
  const count = Math.min(workers ?? pool?.coreCount() ?? 0, settings.length);
  const threads = pool && count > 0 ? new pool.Threads(count) : undefined;
  const advance = progressMeter(settings.length, { onProgress });
  const pause = pauser(signal);
  const ahead = ground.keepWeights ? AHEAD * count : settings.length;
  const running = new Map<number, Promise<ComparedBacktest>>();
  let sent = 0;
  try {
    for (const [at, setting] of settings.entries()) {
      for (; threads && sent < Math.min(at + ahead, settings.length); sent++) {
        if (kindOf(settings[sent].strategy) === undefined) continue;
        const result = threads.run(BACKTEST, ground, settings[sent]);
        // A failure is thrown in its turn, so that it is the same one for any number of workers.
        result.catch(() => {});
        running.set(sent, result);
      }
      await pause();
      const result = await untilAborted(
        signal,
        running.get(at) ?? Promise.resolve(backtestSetting(ground, setting)),
      );
      running.delete(at);
      advance(1);
      yield result;
    }
  } finally {
    await threads?.close();
  }
}
