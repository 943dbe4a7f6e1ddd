/** Cuts data down to what a chart can show, so that a page's size does not grow with its input. */
import { deriveSeed } from "../data/random.ts";
import { rowCount, type Table } from "../data/table.ts";

export type Point = readonly [x: number, y: number];

/** About one to every three pixels of a chart. */
const BUCKETS = 140;

/** Splits `count` positions into at most `BUCKETS` runs of nearly equal length. */
function bucketsOf(count: number): [start: number, end: number][] {
  const length = Math.min(count, BUCKETS);
  const edge = (bucket: number): number => Math.floor((bucket * count) / length);
  return Array.from({ length }, (_, bucket) => [edge(bucket), edge(bucket + 1)]);
}

/** Keeps both ends and each bucket's lowest and highest point, so that no peak or crash is lost. */
export function outline(points: readonly Point[]): readonly Point[] {
  if (points.length <= 2 * BUCKETS) return points;
  const kept = new Set([0]);
  for (const [start, end] of bucketsOf(points.length)) {
    let lowest = start;
    let highest = start;
    for (let at = start; at < end; at++) {
      if (points[at][1] < points[lowest][1]) lowest = at;
      if (points[at][1] > points[highest][1]) highest = at;
    }
    kept.add(Math.min(lowest, highest)).add(Math.max(lowest, highest));
  }
  return Array.from(kept.add(points.length - 1), (at) => points[at]);
}

/** At most `most` items, spread evenly. Steps vary a little, lest they fall in with a cycle such as the splits. */
export function sample<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  const start = (i: number): number => Math.floor((i * items.length) / most);
  return Array.from(
    { length: most },
    (_, i) => items[start(i) + (deriveSeed(i) % (start(i + 1) - start(i)))],
  );
}

/** One column of weights over time, or the sum of several. */
export interface Layer {
  column?: number;
  /** Over each bucket of rows. */
  means: number[];
  /** Over all rows. */
  mean: number;
  /** The weight of the largest size. */
  peak: number;
  last: number;
}

/**
 * Reduces weights over time to `most` columns, and the sum of the rest. The largest at the end, on average and at their
 * peak are taken in turn, as a new or a brief holding has a small mean. Where all fit, they keep their order, so that
 * they stand alike in every chart.
 */
export function layersOf(
  weights: Table,
  most: number,
): { largest: Layer[]; rest?: Layer; restCount: number } {
  const { values, assets } = weights;
  const rows = rowCount(weights);
  const sizes = new Float64Array(assets.length);
  const peaks = new Float64Array(assets.length);
  for (let at = 0; at < values.length; at++) {
    const [column, size] = [at % assets.length, Math.abs(values[at])];
    sizes[column] += size;
    peaks[column] = Math.max(peaks[column], size);
  }
  const all = [...assets.keys()];
  // Among few columns, one that was never held is worth a row.
  const ranked = all.filter((i) => sizes[i] > 0 || all.length <= most / 2);
  if (ranked.length > most) ranked.sort((a, b) => sizes[b] - sizes[a]);
  const rankings = [values.subarray(-assets.length).map(Math.abs), sizes, peaks].map((size) =>
    ranked.filter((i) => size[i] > 0).sort((a, b) => size[b] - size[a]),
  );
  const named = new Set(ranked.length > most ? [] : ranked);
  for (let turn = 0; named.size < Math.min(most, ranked.length); turn++) {
    const next = rankings[turn % rankings.length].find((i) => !named.has(i));
    if (next !== undefined) named.add(next);
  }
  const layerOf = (columns: readonly number[]): Layer => {
    const meanOver = ([start, end]: [number, number]): number => {
      let total = 0;
      for (let row = start; row < end; row++)
        for (const i of columns) total += values[row * assets.length + i];
      return total / (end - start);
    };
    let peak = 0;
    for (let row = 0; row < rows; row++) {
      const weight = meanOver([row, row + 1]);
      if (Math.abs(weight) > Math.abs(peak)) peak = weight;
    }
    return {
      peak,
      means: bucketsOf(rows).map(meanOver),
      mean: meanOver([0, rows]),
      last: meanOver([rows - 1, rows]),
    };
  };
  const others = ranked.filter((i) => !named.has(i));
  return {
    largest: ranked.filter((i) => named.has(i)).map((column) => ({ column, ...layerOf([column]) })),
    rest: others.length > 0 ? layerOf(others) : undefined,
    restCount: others.length,
  };
}
