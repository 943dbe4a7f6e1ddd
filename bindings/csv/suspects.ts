/** Names data that is valid as a number but probably wrong as a market. */
import { frequencyOf } from "../data/calendar.ts";
import { listNames, type Warning } from "../data/errors.ts";
import { rowName, type Table } from "../data/table.ts";

/** The common splits and reverse splits below the size from which any move is suspect. */
const SPLIT_RATIOS = [2, 2.5, 3, 3.5];
const SUSPECT_RATIO = 3.75;
/** The market moves on the day of a split too. */
const SPLIT_TOLERANCE = 0.05;
/** Prices really fall as far as in a small split, so the move must also tower over those around it. */
const SMALL_SPLITS = [
  { ratio: 3 / 2, tolerance: 0.05, height: 12 },
  { ratio: 4 / 3, tolerance: 0.02, height: 25 },
];
const NEIGHBOURS = 10;
/** A cheap first test, which every suspect move passes. */
const ORDINARY_MOVE = 0.23;
/** About a month of trading days. */
const STALE_ROWS = 20;

/** The mean size of an asset's returns on the rows around a cell. */
function movesAround(values: Float64Array, at: number, width: number): number {
  let total = 0;
  let count = 0;
  for (let near = at - NEIGHBOURS * width; near <= at + NEIGHBOURS * width; near += width) {
    if (near === at || !Number.isFinite(values[near])) continue;
    total += Math.abs(values[near]);
    count++;
  }
  return total / count;
}

function looksLikeSplit(values: Float64Array, at: number, width: number): boolean {
  // The return that ends a long gap spans many periods.
  if (Number.isNaN(values[at - width]) && Number.isNaN(values[at - 2 * width])) return false;
  const fall = 1 / (1 + values[at]);
  const size = Math.max(fall, 1 / fall);
  if (size >= SUSPECT_RATIO || SPLIT_RATIOS.some((ratio) => Math.abs(size / ratio - 1) <= SPLIT_TOLERANCE))
    return true;
  return SMALL_SPLITS.some(
    ({ ratio, tolerance, height }) =>
      Math.abs(fall / ratio - 1) <= tolerance && -values[at] > height * movesAround(values, at, width),
  );
}

/** Each asset's first move that looks like a split. */
function findSplits({ values, assets, dates }: Table): string[] {
  const found = new Map<number, string>();
  for (let at = nextLargeMove(values, 0); at < values.length; at = nextLargeMove(values, at + 1)) {
    const asset = at % assets.length;
    if (found.has(asset) || !looksLikeSplit(values, at, assets.length)) continue;
    const percent = `${values[at] > 0 ? "+" : ""}${Math.round(100 * values[at])}%`;
    found.set(asset, `${assets[asset]} (${percent} at ${rowName(dates, Math.floor(at / assets.length))})`);
  }
  return [...found.values()];
}

function nextLargeMove(values: Float64Array, from: number): number {
  const limit = ORDINARY_MOVE;
  let at = from;
  while (at < values.length && !(Math.abs(values[at]) >= limit)) at++;
  return at;
}

/** Each asset's first long run of zeros. Such a run must cross one of every `STALE_ROWS` rows. */
function findStale({ values, assets, dates }: Table): string[] {
  const width = assets.length;
  const found = new Map<number, string>();
  for (let start = 0; start < values.length; start += STALE_ROWS * width) {
    for (let asset = 0; asset < width; asset++) {
      if (values[start + asset] !== 0 || found.has(asset)) continue;
      let first = start + asset;
      let last = first;
      while (first >= width && values[first - width] === 0) first -= width;
      while (last + width < values.length && values[last + width] === 0) last += width;
      const rows = (last - first) / width + 1;
      if (rows < STALE_ROWS) continue;
      found.set(asset, `${assets[asset]} (${rows} rows up to ${rowName(dates, Math.floor(last / width))})`);
    }
  }
  return [...found.values()];
}

export function findSuspects(returns: Table): Warning[] {
  const splits = findSplits(returns);
  const stale = findStale(returns);
  const warnings: Warning[] = [];
  // Over a quarter or a year, prices do halve and double.
  if (splits.length > 0 && (frequencyOf(returns.dates)?.periodsPerYear ?? 12) >= 12) {
    const message = `a move looks like an unadjusted split or a wrong price in ${listNames(splits)}: check that the prices are adjusted`;
    warnings.push({ code: "suspect-split", message });
  }
  if (stale.length > 0) {
    const message = `the price stands still in ${listNames(stale)}: a stale price understates risk`;
    warnings.push({ code: "stale-price", message });
  }
  return warnings;
}
