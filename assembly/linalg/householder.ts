/** A = Q T Qᵀ for a symmetric A and a tridiagonal T. Q is a product of reflections I - uuᵀ. */
import { Doubles, doubles } from "./arrays";
import { Matrix, padded, TILE } from "./matrix";
import { Product } from "./product";
import { addLanes, addScaled, dot, fill, multiplyAdd, scale } from "./vector";

/** Reflections applied together, as two matrix products. */
const BLOCK: i32 = 48;
/** In a matrix of norm about 1, a smaller sum of squares is far under rounding, and could underflow. */
const NEGLIGIBLE: f64 = 1e-100;

/** Two entries of row i of A - vwᵀ - wvᵀ. */
function updated(entries: v128, vi: v128, wi: v128, v: v128, w: v128): v128 {
  return f64x2.sub(entries, multiplyAdd(f64x2.mul(vi, w), wi, v));
}

/**
 * A -= vwᵀ + wvᵀ and then p = Au, in one pass over the upper triangle from row `first`: apart, each half would
 * wait on memory. Two rows go together and share their loads. All are 0 at index n.
 */
function updateAndMultiply(
  a: Matrix,
  first: i32,
  n: i32,
  v: Doubles,
  w: Doubles,
  u: Doubles,
  p: Doubles,
): void {
  fill(p, 0, n + 1);
  for (let i = first; i < n; i += 2) {
    const upper = a.row(i);
    const lower = a.row(i + 1);
    const v0 = f64x2.splat(v[i]);
    const w0 = f64x2.splat(w[i]);
    const u0 = f64x2.splat(u[i]);
    const v1 = f64x2.splat(v[i + 1]);
    const w1 = f64x2.splat(w[i + 1]);
    const u1 = f64x2.splat(u[i + 1]);
    let sum0 = f64x2.splat(0);
    let sum1 = sum0;
    for (let j = i + 2; j < n; j += 2) {
      const a0 = updated(upper.pair(j), v0, w0, v.pair(j), w.pair(j));
      const a1 = updated(lower.pair(j), v1, w1, v.pair(j), w.pair(j));
      upper.setPair(j, a0);
      lower.setPair(j, a1);
      const uj = u.pair(j);
      sum0 = multiplyAdd(sum0, a0, uj);
      sum1 = multiplyAdd(sum1, a1, uj);
      p.setPair(j, multiplyAdd(multiplyAdd(p.pair(j), u0, a0), u1, a1));
    }
    upper.setPair(i, updated(upper.pair(i), v0, w0, v.pair(i), w.pair(i)));
    lower[i + 1] -= 2.0 * v[i + 1] * w[i + 1];
    p[i] += addLanes(sum0) + upper[i] * u[i] + upper[i + 1] * u[i + 1];
    p[i + 1] += addLanes(sum1) + upper[i + 1] * u[i] + lower[i + 1] * u[i + 1];
  }
}

/** Overwrites x with the u that reflects it onto its first axis. Returns where on that axis it lands. */
function toReflection(x: Doubles, n: i32): f64 {
  const head = x[0];
  const tail = dot(x.from(1), x.from(1), n - 1);
  if (tail < NEGLIGIBLE) {
    fill(x, 0, n);
    return head;
  }
  // With the head's sign, so that nothing cancels.
  const length = copysign(sqrt(head * head + tail), head);
  x[0] = head + length;
  scale(x, 1.0 / sqrt(length * x[0]), x, n);
  return -length;
}

@final
export class Householder {
  private readonly update: Doubles;
  private readonly nextUpdate: Doubles;
  /** Of each reflection in a block: its products with the others, and with every vector. */
  private readonly overlaps: Doubles = doubles(BLOCK * BLOCK);
  private readonly coefficients: Doubles;

  constructor(
    most: i32,
    private readonly product: Product,
  ) {
    this.update = doubles(most + 1);
    this.nextUpdate = doubles(most + 1);
    this.coefficients = doubles(BLOCK * (padded(most) + TILE));
  }

  /** Writes T, and leaves reflection k in row k of `a`. That holds A's upper triangle, and 0 in row and column n. */
  reduce(a: Matrix, n: i32, diagonal: Doubles, offDiagonal: Doubles): void {
    // The last reflection's update of A is put off until the next pass.
    let v = a.row(n);
    let w = this.update;
    let p = this.nextUpdate;
    fill(w, 0, n + 1);
    for (let k = 0; k < n; k++) {
      const u = a.row(k);
      const rest = u.from(k);
      addScaled(rest, rest, -v[k], w.from(k), n - k);
      addScaled(rest, rest, -w[k], v.from(k), n - k);
      diagonal[k] = u[k];
      fill(u, 0, k + 1);
      if (k + 1 === n) break;
      offDiagonal[k] = toReflection(rest.from(1), n - k - 1);
      updateAndMultiply(a, k + 1, n, v, w, u, p);
      addScaled(p, p, -0.5 * dot(u, p, n), u, n);
      const spent = w;
      v = u;
      w = p;
      p = spent;
    }
  }

  /** Multiplies x by Q, or by its transpose. */
  reflect(x: Doubles, reflections: Matrix, n: i32, isTransposed: bool): void {
    for (let step = 0; step < n - 2; step++) {
      const u = reflections.row(isTransposed ? step : n - 3 - step);
      addScaled(x, x, -dot(u, x, n), u, n);
    }
  }

  /** Multiplies each of the n rows of `vectors` by Q. */
  restore(vectors: Matrix, reflections: Matrix, n: i32): void {
    const product = this.product;
    const stride = padded(n) + TILE;
    for (let end = n - 2; end > 0; end -= BLOCK) {
      const first = max(0, end - BLOCK);
      const count = end - first;
      const block = reflections.row(first).from(first + 1);
      const parts = vectors.values.from(first + 1);
      const length = n - first - 1;
      fill(this.overlaps, 0, BLOCK * BLOCK);
      fill(this.coefficients, 0, padded(count) * stride);
      product.left.setRows(block, reflections.stride, count);
      product.right.setRows(block, reflections.stride, count);
      product.addTo(this.overlaps, BLOCK, 1.0, length, true);
      product.right.setRows(parts, vectors.stride, n);
      product.addTo(this.coefficients, stride, 1.0, length);
      // Each reflection meets the vectors as the later ones have left them.
      for (let k = count - 2; k >= 0; k--) {
        const own = this.coefficients.from(k * stride);
        for (let later = k + 1; later < count; later++)
          addScaled(own, own, -this.overlaps[k * BLOCK + later], this.coefficients.from(later * stride), n);
      }
      product.left.setColumns(this.coefficients, stride, n);
      product.right.setColumns(block, reflections.stride, length);
      product.addTo(parts, vectors.stride, -1.0, count);
    }
  }
}
