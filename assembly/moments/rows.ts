/** Single passes over `count` x `n` returns. Four rows go together, so that the sums are stored a quarter as often. */
import { Doubles, NONE } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { addLanes, fill, larger, multiplyAdd } from "../linalg/vector";

/**
 * Each column's mean, and its sum of squares about that mean. Sums are taken about the first row, which
 * keeps a large mean from cancelling the variance and gives a constant column exactly 0.
 */
export function summarizeColumns(mean: Doubles, squares: Doubles, rows: Doubles, count: i32, n: i32): void {
  inline.always(summarize(mean, squares, true, rows, count, n));
}

/** The same means, without the squares. */
export function columnMeans(mean: Doubles, rows: Doubles, count: i32, n: i32): void {
  inline.always(summarize(mean, NONE, false, rows, count, n));
}

function summarize(
  mean: Doubles,
  squares: Doubles,
  withSquares: bool,
  rows: Doubles,
  count: i32,
  n: i32,
): void {
  fill(mean, 0, n);
  if (withSquares) fill(squares, 0, n);
  for (let t = 1; t < count; t += 4) {
    // Past the end, the first row stands in: it adds nothing.
    const a = rows.from(t * n);
    const b = t + 1 < count ? a.from(n) : rows;
    const c = t + 2 < count ? b.from(n) : rows;
    const d = t + 3 < count ? c.from(n) : rows;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const first = rows.pair(i);
      const da = f64x2.sub(a.pair(i), first);
      const db = f64x2.sub(b.pair(i), first);
      const dc = f64x2.sub(c.pair(i), first);
      const dd = f64x2.sub(d.pair(i), first);
      mean.setPair(i, f64x2.add(mean.pair(i), f64x2.add(f64x2.add(da, db), f64x2.add(dc, dd))));
      if (!withSquares) continue;
      const added = f64x2.add(multiplyAdd(f64x2.mul(da, da), db, db), multiplyAdd(f64x2.mul(dc, dc), dd, dd));
      squares.setPair(i, f64x2.add(squares.pair(i), added));
    }
    if (i === n) continue;
    const da = a[i] - rows[i];
    const db = b[i] - rows[i];
    const dc = c[i] - rows[i];
    const dd = d[i] - rows[i];
    mean[i] += da + db + (dc + dd);
    if (withSquares) squares[i] += da * da + db * db + (dc * dc + dd * dd);
  }
  for (let i = 0; i < n; i++) {
    const offset = mean[i] / f64(count);
    if (withSquares) squares[i] = larger(0, squares[i] - offset * mean[i]);
    mean[i] = rows[i] + offset;
  }
}

/** out[t · stride] = Σᵢ weightᵢ · (rows[t][i] - centre[i]). */
export function portfolioReturns(
  out: Doubles,
  stride: i32,
  weights: Sparse,
  rows: Doubles,
  count: i32,
  n: i32,
  centre: Doubles,
): void {
  const indices = weights.indices;
  const values = weights.values;
  const held = weights.count;
  for (let t = 0; t < count; t += 4) {
    // Past the end, the last row is simply computed again.
    const tb = min(t + 1, count - 1);
    const tc = min(t + 2, count - 1);
    const td = min(t + 3, count - 1);
    const a = rows.from(t * n);
    const b = rows.from(tb * n);
    const c = rows.from(tc * n);
    const d = rows.from(td * n);
    let sa = 0.0;
    let sb = 0.0;
    let sc = 0.0;
    let sd = 0.0;
    for (let k = 0; k < held; k++) {
      const i = indices[k];
      const weight = values[k];
      const middle = centre[i];
      sa += weight * (a[i] - middle);
      sb += weight * (b[i] - middle);
      sc += weight * (c[i] - middle);
      sd += weight * (d[i] - middle);
    }
    out[t * stride] = sa;
    out[tb * stride] = sb;
    out[tc * stride] = sc;
    out[td * stride] = sd;
  }
}

/** The same for weights of which most are held, and a stride of 1. Up to three more entries of `out` are written. */
export function densePortfolioReturns(
  out: Doubles,
  weights: Doubles,
  rows: Doubles,
  count: i32,
  n: i32,
  centre: Doubles,
): void {
  for (let t = 0; t < count; t += 4) {
    const a = rows.from(t * n);
    const b = t + 1 < count ? a.from(n) : centre;
    const c = t + 2 < count ? b.from(n) : centre;
    const d = t + 3 < count ? c.from(n) : centre;
    let sa = f64x2.splat(0);
    let sb = sa;
    let sc = sa;
    let sd = sa;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const weight = weights.pair(i);
      const middle = centre.pair(i);
      sa = multiplyAdd(sa, weight, f64x2.sub(a.pair(i), middle));
      sb = multiplyAdd(sb, weight, f64x2.sub(b.pair(i), middle));
      sc = multiplyAdd(sc, weight, f64x2.sub(c.pair(i), middle));
      sd = multiplyAdd(sd, weight, f64x2.sub(d.pair(i), middle));
    }
    out[t] = addLanes(sa);
    out[t + 1] = addLanes(sb);
    out[t + 2] = addLanes(sc);
    out[t + 3] = addLanes(sd);
  }
  if (n & 1) for (let t = 0, i = n - 1; t < count; t++) out[t] += weights[i] * (rows[t * n + i] - centre[i]);
}

/** out += Σₜ factors[t] · (rows[t] - centre). */
export function addCentredRows(
  out: Doubles,
  factors: Doubles,
  rows: Doubles,
  count: i32,
  n: i32,
  centre: Doubles,
): void {
  let t = 0;
  for (; t + 4 <= count; t += 4) {
    const a = rows.from(t * n);
    const b = a.from(n);
    const c = b.from(n);
    const d = c.from(n);
    const fa = f64x2.splat(factors[t]);
    const fb = f64x2.splat(factors[t + 1]);
    const fc = f64x2.splat(factors[t + 2]);
    const fd = f64x2.splat(factors[t + 3]);
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const middle = centre.pair(i);
      const first = multiplyAdd(
        f64x2.mul(fa, f64x2.sub(a.pair(i), middle)),
        fb,
        f64x2.sub(b.pair(i), middle),
      );
      const second = multiplyAdd(
        f64x2.mul(fc, f64x2.sub(c.pair(i), middle)),
        fd,
        f64x2.sub(d.pair(i), middle),
      );
      out.setPair(i, f64x2.add(out.pair(i), f64x2.add(first, second)));
    }
    if (i < n) for (let k = t; k < t + 4; k++) out[i] += factors[k] * (rows[k * n + i] - centre[i]);
  }
  for (; t < count; t++) for (let i = 0; i < n; i++) out[i] += factors[t] * (rows[t * n + i] - centre[i]);
}
