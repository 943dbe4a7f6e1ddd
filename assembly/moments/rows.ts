/** Single passes over `count` x `n` returns. Four rows go together, so that the sums are stored a quarter as often. */
import { Doubles, NONE } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { addLanes, addPair, fill, larger, multiplyAdd } from "../linalg/vector";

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

/** Each column's sum of squares about 0. */
export function sumSquares(squares: Doubles, rows: Doubles, count: i32, n: i32): void {
  fill(squares, 0, n);
  for (let t = 0, row = rows; t < count; t++, row = row.from(n))
    for (let i = 0; i < n; i += 2) addPair(squares, i, row.pair(i), row.pair(i));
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

/**
 * out += Xᵀ(Xx - mean), for the portfolio x and its mean return. That is XcᵀXc·x at half the additions, but large
 * means would cancel. Four rows are added while the next four are fetched and weighed.
 */
export function addUncentredProduct(
  out: Doubles,
  x: Doubles,
  mean: f64,
  rows: Doubles,
  count: i32,
  n: i32,
): void {
  let a = rows;
  let b = rows;
  let c = rows;
  let d = rows;
  let fa = 0.0;
  let fb = 0.0;
  let fc = 0.0;
  let fd = 0.0;
  for (let t = 0; t < count + 4; t += 4) {
    // Past the end, the last row stands in with a factor of 0.
    const nextA = rows.from(min(t, count - 1) * n);
    const nextB = rows.from(min(t + 1, count - 1) * n);
    const nextC = rows.from(min(t + 2, count - 1) * n);
    const nextD = rows.from(min(t + 3, count - 1) * n);
    let sa = f64x2.splat(0);
    let sb = sa;
    let sc = sa;
    let sd = sa;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const weight = x.pair(i);
      sa = multiplyAdd(sa, weight, nextA.pair(i));
      sb = multiplyAdd(sb, weight, nextB.pair(i));
      sc = multiplyAdd(sc, weight, nextC.pair(i));
      sd = multiplyAdd(sd, weight, nextD.pair(i));
      const half = multiplyAdd(
        multiplyAdd(out.pair(i), f64x2.splat(fa), a.pair(i)),
        f64x2.splat(fb),
        b.pair(i),
      );
      out.setPair(i, multiplyAdd(multiplyAdd(half, f64x2.splat(fc), c.pair(i)), f64x2.splat(fd), d.pair(i)));
    }
    const last = i < n ? x[i] : 0;
    if (i < n) out[i] += fa * a[i] + fb * b[i] + fc * c[i] + fd * d[i];
    a = nextA;
    b = nextB;
    c = nextC;
    d = nextD;
    fa = addLanes(sa) + last * a[n - 1] - mean;
    fb = t + 1 < count ? addLanes(sb) + last * b[n - 1] - mean : 0;
    fc = t + 2 < count ? addLanes(sc) + last * c[n - 1] - mean : 0;
    fd = t + 3 < count ? addLanes(sd) + last * d[n - 1] - mean : 0;
  }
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
  for (; t < count; t++) {
    const row = rows.from(t * n);
    const factor = f64x2.splat(factors[t]);
    let i = 0;
    for (; i + 2 <= n; i += 2)
      out.setPair(i, multiplyAdd(out.pair(i), factor, f64x2.sub(row.pair(i), centre.pair(i))));
    if (i < n) out[i] += factors[t] * (row[i] - centre[i]);
  }
}
