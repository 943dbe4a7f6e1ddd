import { Doubles } from "./arrays";
import { Matrix } from "./matrix";
import { Sparse } from "./sparse";
import { addLanes, addScaled, dot, multiplyAdd } from "./vector";

/** With fewer entries than this, spreading them costs more than the triangle saves. */
const FEW_ENTRIES: i32 = 48;

/** out += Mx, for a symmetric matrix. Where most of x is not 0, each entry under the diagonal is read once for both of its places. */
export function addSymmetricProduct(out: Doubles, matrix: Matrix, sparse: Sparse, n: i32): void {
  if (sparse.count < FEW_ENTRIES || 3 * sparse.count < 2 * n) {
    matrix.addRows(out, sparse, n);
    return;
  }
  const x = sparse.spread(n);
  const whole = n & -4;
  for (let i = 0; i < whole; i += 4) {
    const a = matrix.row(i);
    const b = matrix.row(i + 1);
    const c = matrix.row(i + 2);
    const d = matrix.row(i + 3);
    const xa = f64x2.splat(x[i]);
    const xb = f64x2.splat(x[i + 1]);
    const xc = f64x2.splat(x[i + 2]);
    const xd = f64x2.splat(x[i + 3]);
    let sa = f64x2.splat(0);
    let sb = sa;
    let sc = sa;
    let sd = sa;
    for (let j = 0; j < i; j += 2) {
      const pair = x.pair(j);
      const ma = a.pair(j);
      const mb = b.pair(j);
      const mc = c.pair(j);
      const md = d.pair(j);
      sa = multiplyAdd(sa, pair, ma);
      sb = multiplyAdd(sb, pair, mb);
      sc = multiplyAdd(sc, pair, mc);
      sd = multiplyAdd(sd, pair, md);
      out.setPair(
        j,
        multiplyAdd(multiplyAdd(multiplyAdd(multiplyAdd(out.pair(j), xa, ma), xb, mb), xc, mc), xd, md),
      );
    }
    out[i] += addLanes(sa);
    out[i + 1] += addLanes(sb);
    out[i + 2] += addLanes(sc);
    out[i + 3] += addLanes(sd);
    for (let k = i; k < i + 4; k++) out[k] += dot(matrix.row(k).from(i), x.from(i), 4);
  }
  for (let i = whole; i < n; i++) {
    out[i] += dot(matrix.row(i), x, n);
    addScaled(out, out, x[i], matrix.row(i), whole);
  }
}
