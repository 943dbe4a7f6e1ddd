import { Doubles, doubles, Ints, NONE, range, zeros } from "./arrays";
import { Matrix, padded, TILE } from "./matrix";
import { DEPTH, Panels } from "./panels";
import { RoundedPanels } from "./rounded-panels";
import { addFour, addLanes, addScaled, copy, dot, larger, multiplyAdd, scale } from "./vector";

/** Up to this many rows, eliminating them one by one beats packing them. */
const UNBLOCKED_ROWS: i32 = 12;
/** From this many rows, their rounded products repay the rounding. */
const ROUNDED_ROWS: i32 = 32;

/** H = RᵀR with R upper triangular, kept up to date as rows and columns of H come and go. */
@final
export class Cholesky {
  size: i32 = 0;
  /** Whether five digits of H are enough, which makes `factorize` about three times as fast. */
  isRounded: bool = false;
  readonly factor: Matrix = new Matrix();
  /** 1 / Rᵢᵢ, as a division in every step of a substitution would stall it. */
  readonly inverses: Doubles;
  private readonly panels: Panels = new Panels();
  private roundedPanels: RoundedPanels | null = null;
  private columns: Ints = changetype<Ints>(0);
  private origin: Doubles = NONE;

  constructor(private readonly most: i32) {
    this.inverses = doubles(most);
  }

  /** Returns the matrix into whose upper triangle the caller writes H before `factorize`. */
  begin(size: i32): Matrix {
    this.size = size;
    this.factor.grow(size, 0, this.most);
    if (size > UNBLOCKED_ROWS) this.factor.clearColumns(0, size);
    return this.factor;
  }

  /** Factorizes in place. Returns -1, or the first row whose pivot does not exceed its entry in `floors`. */
  factorize(floors: Doubles): i32 {
    if (this.size > UNBLOCKED_ROWS && this.origin === NONE) {
      this.columns = range(this.most);
      this.origin = zeros(this.most);
    }
    // Room for the largest update at once, where growing step by step would leave the smaller ones behind.
    if (this.size > UNBLOCKED_ROWS) this.panels.shape(min(padded(this.size >> 2) + TILE, DEPTH), this.size);
    return this.eliminate(0, this.size, floors);
  }

  /** Finishes the rows from `top` to `bottom`. Halving them turns nearly all the work into tile products. */
  private eliminate(top: i32, bottom: i32, floors: Doubles): i32 {
    if (bottom - top <= UNBLOCKED_ROWS) return this.eliminateEach(top, bottom, floors);
    const middle = top + min(padded((bottom - top) >> 1), DEPTH);
    const failed = this.eliminate(top, middle, floors);
    if (failed >= 0) return failed;
    const stride = this.factor.stride;
    const finished = this.factor.row(top).from(middle);
    const rest = this.factor.row(middle).from(middle);
    const width = this.size - middle;
    if (this.isRounded && middle - top >= ROUNDED_ROWS) {
      if (!this.roundedPanels) this.roundedPanels = new RoundedPanels(this.most);
      const rounded = this.roundedPanels as RoundedPanels;
      rounded.pack(finished, stride, middle - top, width, this.origin);
      rounded.addProducts(rest, stride, -1.0, bottom - middle);
    } else {
      this.panels.shape(middle - top, width).pack(finished, stride, this.columns, 0, width, this.origin);
      this.panels.addProducts(rest, stride, -1.0, bottom - middle, 0, width);
    }
    return this.eliminate(middle, bottom, floors);
  }

  private eliminateEach(top: i32, bottom: i32, floors: Doubles): i32 {
    const size = this.size;
    const stride = this.factor.stride;
    for (let i = top; i < bottom; i++) {
      const row = this.factor.row(i).from(i);
      let p = this.factor.row(top).from(i);
      let k = top;
      for (; k + 4 <= i; k += 4, p = p.from(4 * stride)) {
        const q = p.from(stride);
        const r = q.from(stride);
        const s = r.from(stride);
        inline.always(addFour(row, -p[0], p, -q[0], q, -r[0], r, -s[0], s, 0, size - i));
      }
      for (; k < i; k++, p = p.from(stride)) addScaled(row, row, -p[0], p, size - i);
      if (!(row[0] > floors[i])) return i;
      const inverse = 1.0 / sqrt(row[0]);
      this.inverses[i] = inverse;
      scale(row, inverse, row, size - i);
    }
    return -1;
  }

  /** Overwrites b with R⁻ᵀb. Four rows go together, so that b is stored a quarter as often. */
  forward(b: Doubles): void {
    const size = this.size;
    const stride = this.factor.stride;
    const inverses = this.inverses;
    let i = 0;
    while (i < size && b[i] === 0) i++;
    for (; i + 4 <= size; i += 4) {
      const p = this.factor.row(i).from(i);
      const q = p.from(stride);
      const r = q.from(stride);
      const s = r.from(stride);
      const x = b.from(i);
      const xp = x[0] * inverses[i];
      const xq = (x[1] - xp * p[1]) * inverses[i + 1];
      const xr = (x[2] - xp * p[2] - xq * q[2]) * inverses[i + 2];
      const xs = (x[3] - xp * p[3] - xq * q[3] - xr * r[3]) * inverses[i + 3];
      x[0] = xp;
      x[1] = xq;
      x[2] = xr;
      x[3] = xs;
      inline.always(addFour(x, -xp, p, -xq, q, -xr, r, -xs, s, 4, size - i));
    }
    for (; i < size; i++) {
      const row = this.factor.row(i);
      const solved = b[i] * inverses[i];
      b[i] = solved;
      for (let k = i + 1; k < size; k++) b[k] -= solved * row[k];
    }
  }

  /** Overwrites b with R⁻¹b. Four rows go together, so that no sum waits on itself. */
  backward(b: Doubles): void {
    const size = this.size;
    const stride = this.factor.stride;
    const inverses = this.inverses;
    let i = size - 4;
    for (; i >= 0; i -= 4) {
      const p = this.factor.row(i).from(i);
      const q = p.from(stride);
      const r = q.from(stride);
      const s = r.from(stride);
      const x = b.from(i);
      let sp = f64x2.splat(0);
      let sq = sp;
      let sr = sp;
      let ss = sp;
      for (let k = 4, end = size - i; k < end; k += 2) {
        const solved = x.pair(k);
        sp = multiplyAdd(sp, solved, p.pair(k));
        sq = multiplyAdd(sq, solved, q.pair(k));
        sr = multiplyAdd(sr, solved, r.pair(k));
        ss = multiplyAdd(ss, solved, s.pair(k));
      }
      const xs = (x[3] - addLanes(ss)) * inverses[i + 3];
      const xr = (x[2] - addLanes(sr) - xs * r[3]) * inverses[i + 2];
      const xq = (x[1] - addLanes(sq) - xs * q[3] - xr * q[2]) * inverses[i + 1];
      x[0] = (x[0] - addLanes(sp) - xs * p[3] - xr * p[2] - xq * p[1]) * inverses[i];
      x[1] = xq;
      x[2] = xr;
      x[3] = xs;
    }
    for (i += 3; i >= 0; i--) {
      const row = this.factor.row(i);
      let rest = b[i];
      for (let k = size - 1; k > i; k--) rest -= row[k] * b[k];
      b[i] = rest * inverses[i];
    }
  }

  /** Extends H by `column` (its diagonal entry last; overwritten). The new pivot is at least `floor`. */
  append(column: Doubles, floor: f64): void {
    const last = this.size;
    this.forward(column);
    column[last] = sqrt(larger(column[last] - dot(column, column, last), floor));
    this.inverses[last] = 1.0 / column[last];
    this.factor.grow(++this.size, last, this.most);
    for (let i = 0; i <= last; i++) this.factor.row(i)[last] = column[i];
  }

  /** Deletes one row and column of H. */
  remove(index: i32): void {
    this.deleteColumn(index, index);
  }

  /**
   * Deletes variable `index`, which from now on moves so as to keep Σ row·x at 0. Rotations gather its column
   * of R into the first row, which then takes the rank-one change (Gill, Golub, Murray and Saunders, 1974).
   */
  substitute(index: i32, row: Doubles): void {
    const factor = this.factor;
    for (let i = index - 1; i >= 0; i--) {
      const upper = factor.row(i);
      const lower = factor.row(i + 1);
      const inverse = 1.0 / sqrt(upper[index] * upper[index] + lower[index] * lower[index]);
      lower[i] = 0;
      rotate(upper.from(i), lower.from(i), upper[index] * inverse, lower[index] * inverse, this.size - i);
    }
    const first = factor.row(0);
    addScaled(first, first, -first[index] / row[index], row, this.size);
    this.deleteColumn(index, 0);
  }

  /** Deletes a column of R. Givens rotations clear the subdiagonal, which begins at column `first`. */
  private deleteColumn(index: i32, first: i32): void {
    const size = --this.size;
    for (let i = 0; i <= size; i++) {
      const tail = this.factor.row(i).from(max(index, i - 1));
      copy(tail, tail.from(1), size - max(index, i - 1));
    }
    for (let i = first; i < size; i++) {
      const upper = this.factor.row(i).from(i);
      const lower = this.factor.row(i + 1).from(i);
      const inverse = 1.0 / sqrt(upper[0] * upper[0] + lower[0] * lower[0]);
      this.inverses[i] = inverse;
      rotate(upper, lower, upper[0] * inverse, lower[0] * inverse, size - i);
    }
  }
}

export function rotate(x: Doubles, y: Doubles, cosine: f64, sine: f64, n: i32): void {
  const cosines = f64x2.splat(cosine);
  const sines = f64x2.splat(sine);
  let i = 0;
  for (; i + 2 <= n; i += 2) {
    const before = x.pair(i);
    x.setPair(i, multiplyAdd(f64x2.mul(cosines, before), sines, y.pair(i)));
    y.setPair(i, f64x2.sub(f64x2.mul(cosines, y.pair(i)), f64x2.mul(sines, before)));
  }
  if (i === n) return;
  const before = x[i];
  x[i] = cosine * before + sine * y[i];
  y[i] = cosine * y[i] - sine * before;
}
