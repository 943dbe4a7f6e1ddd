/** The jobs of the sweep that version 0.2.0 has too. None should take over a tenth longer than it did there. */
import * as crossfolio from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { jobsOf, sweptMarkets } from "../jobs.ts";
import { type Library, releasedBuild } from "../released.ts";

const TARGET = 0.91;
/** The builds take turns, and each keeps its best round, as noise alone is about as large as the margin. */
const ROUNDS = 3;
/** A job that takes that version longer than this gets one round, of one call. */
const SLOW_MS = 1000;

/** The time of a first call, or `undefined` if it is refused. */
function tryOnce(call: () => unknown): number | undefined {
  const began = performance.now();
  try {
    call();
    return performance.now() - began;
  } catch {
    return undefined;
  }
}

async function bestTimes(calls: (() => unknown)[]): Promise<number[]> {
  const best = calls.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++)
    for (const [k, call] of calls.entries()) best[k] = Math.min(best[k], (await measure(call, 40)).ms);
  return best;
}

async function compareWith(released: Library): Promise<void> {
  const markets = sweptMarkets();
  const earlierJobs = jobsOf(released);
  for (const [k, [work, mostAssets, prepare]] of jobsOf(crossfolio).entries()) {
    for (const [size, market] of markets) {
      if (market.assets.length > mostAssets) continue;
      const calls = [prepare(market), earlierJobs[k][2](market)];
      const first = tryOnce(calls[1]);
      if (first === undefined) break;
      const [own, earlier] =
        first > SLOW_MS ? [tryOnce(calls[0]) ?? Number.NaN, first] : await bestTimes(calls);
      const detail = `crossfolio ${formatMs(own)}; 0.2.0 ${formatMs(earlier)}`;
      reportRatio(`${work}, ${size}`, earlier / own, TARGET, detail);
    }
  }
}

const released = await releasedBuild();
if (released) await compareWith(released);
