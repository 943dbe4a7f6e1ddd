import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, multiplyAdd } from "../linalg/vector";

/**
 * The negated inverse of a symmetric matrix whose rows come and go, kept by the sweep operator (Goodnight, 1979).
 * A row that is appended waits outside the inverse, and holds what the others leave of it. A pivot takes it in,
 * and a second pivot out again. Pivots in pairs pass by the singular matrix that lies between two vertices.
 */
@final
export class Sweep {
  size: i32 = 0;
  /** What each row stands for. */
  readonly ids: Ints;
  /** 1 for each row that is outside the inverse. */
  readonly isWaiting: Ints;
  private readonly matrix: Matrix = new Matrix();
  private readonly first: Doubles;
  private readonly second: Doubles;
  private readonly mix: Sparse;

  constructor(private readonly most: i32) {
    this.ids = ints(most);
    this.isWaiting = ints(most);
    this.first = doubles(most);
    this.second = doubles(most);
    this.mix = new Sparse(most);
  }

  row(p: i32): Doubles {
    return this.matrix.row(p);
  }

  placeOf(id: i32): i32 {
    let p = 0;
    while (this.ids[p] !== id) p++;
    return p;
  }

  /** out = -K⁻¹b. No row may be waiting. */
  solve(out: Doubles, b: Doubles): void {
    this.matrix.multiply(out, this.mix.gather(b, this.size), this.size);
  }

  /** Appends `column`, whose diagonal entry comes last, and returns its place. */
  append(id: i32, column: Doubles): i32 {
    const last = this.size++;
    const matrix = this.matrix.grow(this.size, last, this.most);
    const row = matrix.row(last);
    const mix = this.mix;
    mix.count = 0;
    for (let p = 0; p < last; p++) {
      row[p] = this.isWaiting[p] ? column[p] : 0;
      if (!this.isWaiting[p] && column[p] !== 0) mix.push(p, -column[p]);
    }
    matrix.addRows(row, mix, last);
    row[last] = column[last];
    for (let k = 0; k < mix.count; k++) row[last] += mix.values[k] * row[mix.indices[k]];
    for (let p = 0; p < last; p++) matrix.row(p)[last] = row[p];
    this.ids[last] = id;
    this.isWaiting[last] = 1;
    return last;
  }

  /** Pivots on rows p and q at once, or on one row if they are the same. A row that leaves the inverse is dropped. */
  pivot(p: i32, q: i32): void {
    const size = this.size;
    const u = this.first;
    const v = this.second;
    copy(u, this.row(p), size);
    copy(v, this.row(q), size);
    if (size & 1) u[size] = v[size] = 0;
    const isPair = p !== q;
    const inverse = 1.0 / (isPair ? u[p] * v[q] - u[q] * u[q] : u[p]);
    const pp = isPair ? v[q] * inverse : inverse;
    const pq = isPair ? -u[q] * inverse : 0;
    const qq = isPair ? u[p] * inverse : 0;
    for (let i = 0; i < size; i++) {
      if (i === p || i === q) continue;
      const row = this.row(i);
      const alongP = pp * u[i] + pq * v[i];
      const alongQ = pq * u[i] + qq * v[i];
      const downU = f64x2.splat(-alongP);
      const downV = f64x2.splat(-alongQ);
      // Rows are padded, so a pair may end past the last entry.
      for (let j = 0, end = isPair ? size : 0; j < end; j += 2)
        row.setPair(j, multiplyAdd(multiplyAdd(row.pair(j), downU, u.pair(j)), downV, v.pair(j)));
      if (!isPair && alongP !== 0) addScaled(row, row, -alongP, u, size);
      row[q] = this.row(q)[i] = alongQ;
      row[p] = this.row(p)[i] = alongP;
    }
    this.row(p)[q] = this.row(q)[p] = -pq;
    this.row(q)[q] = -qq;
    this.row(p)[p] = -pp;
    this.turn(max(p, q));
    if (isPair) this.turn(min(p, q));
  }

  /** Follows the matrix as `factor` times row and column q is added to row and column p. Both are in the inverse. */
  addTo(p: i32, factor: f64, q: i32): void {
    const row = this.row(q);
    addScaled(row, row, -factor, this.row(p), this.size);
    row[q] -= factor * row[p];
    for (let i = 0; i < this.size; i++) this.row(i)[q] = row[i];
  }

  /** Drops a row that is outside the inverse. The last row takes its place. */
  drop(p: i32): void {
    const last = --this.size;
    copy(this.row(p), this.row(last), last + 1);
    for (let i = 0; i < last; i++) this.row(i)[p] = this.row(i)[last];
    this.ids[p] = this.ids[last];
    this.isWaiting[p] = this.isWaiting[last];
  }

  private turn(p: i32): void {
    if (this.isWaiting[p]) this.isWaiting[p] = 0;
    else this.drop(p);
  }
}
