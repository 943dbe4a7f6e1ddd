/** Times a backtest in both implementations, on more and more of the data, and compares their answers. */
import { type Backtest, type BacktestOptions, backtest, type Table } from "crossfolio";
import { backtest as referenceBacktest } from "crossfolio/reference";
import { selectColumns } from "../../bindings/data/table.ts";
import { backtestOf, borrowing } from "./mandate.ts";
import type { Data, Settings } from "./messages.ts";
import { attempt } from "./wording.ts";

export interface Heat {
  strategy: string;
  assets: number;
  periods: number;
  wasmMs: number;
  referenceMs: number;
  /** The largest difference between the two in any weight of any period. */
  gap: number;
  /** How far the race has come, from 0 to 1. */
  progress: number;
}

/** A page's clock is coarse, so each side repeats for this long. */
const ROUND_MS = 50;
/** The next heat takes up to four times as long, so none follows one in which the reference took this. */
const LAST_HEAT_MS = 1000;
const FIRST_HEAT = { assets: 5, periods: 8 };

/** The mean time of a call in the better of two rounds, as the first lets the engine optimise. */
function time(run: () => Backtest): { ms: number; weights: Float64Array } {
  let ms = Infinity;
  let result: Backtest;
  let rounds = 0;
  do {
    const began = performance.now();
    let calls = 0;
    do {
      result = run();
      calls++;
    } while (performance.now() - began < ROUND_MS);
    ms = Math.min(ms, (performance.now() - began) / calls);
  } while (++rounds < 2 && ms < LAST_HEAT_MS);
  return { ms, weights: result.weights.values };
}

/** Doubles the assets until all take part, and then the periods. */
function* sizesOf(
  fewest: number,
  all: number,
  longest: number,
): Generator<[assets: number, periods: number]> {
  const shortest = Math.min(FIRST_HEAT.periods, longest);
  for (let assets = fewest; assets < all; assets *= 2) yield [assets, shortest];
  for (let periods = shortest; periods < longest; periods *= 2) yield [all, periods];
  yield [all, longest];
}

export async function race(settings: Settings, data: Data, report: (heat: Heat) => void): Promise<Heat> {
  // The reference solves no other risk or limit than these.
  const { strategy, cap, window, block } = settings;
  const whole = backtestOf({ strategy, cap, window, block }, data);
  const fewest = Math.max(FIRST_HEAT.assets, Math.ceil(1 / (cap ?? 1)));
  const sizes = [...sizesOf(fewest, data.target.assets.length, whole.periods)];
  for (let at = 0; ; at++) {
    const [assets, periods] = sizes[at];
    const narrow = (table: Table): Table => selectColumns(table, [...table.assets.keys()].slice(0, assets));
    const target = narrow(data.target);
    const options: BacktestOptions = { ...whole, periods, ...borrowing(target, whole.sources.map(narrow)) };
    // A part of the data may allow no backtest where the whole does, as when it starts just after a listing.
    if (at < sizes.length - 1 && (await attempt(() => backtest(target, options))).fault) continue;
    const wasm = time(() => backtest(target, options));
    const reference = time(() => referenceBacktest(target, options));
    const gap = wasm.weights.reduce(
      (most, weight, i) => Math.max(most, Math.abs(weight - reference.weights[i])),
      0,
    );
    const progress = Math.min(1, Math.max((at + 1) / sizes.length, reference.ms / LAST_HEAT_MS));
    const heat = { strategy, assets, periods, wasmMs: wasm.ms, referenceMs: reference.ms, gap, progress };
    if (progress === 1) return heat;
    report(heat);
  }
}
