/** The entry points that open a workspace on some of a table's assets. */
import { Doubles, Ints } from "../linalg/arrays";
import { ReturnsModel } from "./returns-model";

/** Writes `n` columns of `count` rows. Two rows share the look-up of each column, and an odd last row is taken twice. */
export function gatherColumns(
  out: Doubles,
  rows: Doubles,
  count: i32,
  width: i32,
  columns: Ints,
  n: i32,
): void {
  for (let t = 0; t < count; t += 2) {
    const next = min(t + 1, count - 1);
    const a = rows.from(t * width);
    const b = rows.from(next * width);
    const toA = out.from(t * n);
    const toB = out.from(next * n);
    for (let i = 0; i + 2 <= n; i += 2) {
      const left = columns[i];
      const right = columns[i + 1];
      toA.setPair(i, f64x2(a[left], a[right]));
      toB.setPair(i, f64x2(b[left], b[right]));
    }
    toA[n - 1] = a[columns[n - 1]];
    toB[n - 1] = b[columns[n - 1]];
  }
}

export function handOverMoments(model: ReturnsModel, start: i32, end: i32): Doubles {
  return model.handOver(start, end);
}

export function inheritMoments(model: ReturnsModel, packed: Doubles, packedAssets: i32, places: Ints): void {
  model.inherit(packed, packedAssets, places);
}
