/** A money fund never moves, so it is not eligible. An optimizer still weighs it if its terms hold it. */
import { isIdleIn, type Span } from "../data/table.ts";
import type { Market } from "../decisions/market.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { optionsOf } from "./table.ts";
import type { AnySpec } from "./types.ts";

type Holdable = (window: Span, eligible: readonly number[]) => readonly number[];

/** These hold no cash, so such a fund is sold like any asset that is not eligible. */
const RATIOS: readonly string[] = ["max-sharpe", "max-ratio"];

/** Gives the function that adds such assets to the eligible columns, or `undefined` if the terms hold none. */
export function holdableBy(spec: AnySpec | undefined, { table, covers }: Market): Holdable | undefined {
  if (!spec || !(spec.benchmark ?? spec.current) || !optionsOf(spec.kind).includes("benchmark")) return;
  const { kind, benchmark, current } = spec;
  const { assets } = table;
  const universe = { count: assets.length, assets };
  const holdings = [
    benchmark && !isSeries(benchmark) && resolveByAsset("benchmark", benchmark, universe),
    current && !RATIOS.includes(kind) && resolveByAsset("current", current, universe),
  ].filter((weights) => !!weights);
  const held = [...assets.keys()].filter((column) => holdings.some((weights) => weights[column] !== 0));
  return (window, eligible) => {
    if (eligible.length === assets.length) return eligible;
    const idle = held.filter((column) => isIdleIn(table, column, window) && covers(column, window));
    return idle.length === 0 ? eligible : [...new Set([...eligible, ...idle])].sort((a, b) => a - b);
  };
}
