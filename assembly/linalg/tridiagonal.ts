/** Cuppen's divide and conquer for a symmetric tridiagonal matrix. Nearly all its work is matrix products. */
import { Doubles, doubles, Ints, ints } from "./arrays";
import { rotate } from "./cholesky";
import { Matrix } from "./matrix";
import { Product } from "./product";
import { SecularEquation } from "./secular";
import { copy, fill, larger, largestMagnitude } from "./vector";

/** In a matrix of norm about 1, a block this small is far under rounding, and its squares could underflow. */
const NEGLIGIBLE: f64 = 1e-30;

/** The halves in which a vector is not zero. Products skip the other. */
enum Support {
  First,
  Both,
  Second,
}

@final
export class Tridiagonal {
  /** The diagonal, and after `solve` the eigenvalues, in no order. */
  readonly values: Doubles;
  readonly offDiagonal: Doubles;
  /** Row k belongs to eigenvalue k. */
  readonly vectors: Matrix;
  /** Within each solved block, its rows by ascending eigenvalue. */
  readonly order: Ints;
  private readonly secular: SecularEquation;
  /** By row: its entry in the rank-one term that joins two halves, and its support. */
  private readonly z: Doubles;
  private readonly supports: Ints;
  /** By pole of the secular equation: its row, and the place of that row in `sources`. */
  private readonly coupled: Ints;
  private readonly places: Ints;
  private readonly roots: Doubles;
  private readonly sources: Matrix;
  private readonly mixes: Matrix;

  constructor(
    most: i32,
    private readonly product: Product,
  ) {
    this.values = doubles(most);
    this.offDiagonal = doubles(most);
    this.vectors = Matrix.withMargin(most);
    this.order = ints(most);
    this.secular = new SecularEquation(most);
    this.z = doubles(most);
    this.supports = ints(most);
    this.coupled = ints(most);
    this.places = ints(most);
    this.roots = doubles(most);
    this.sources = Matrix.withMargin(most);
    this.mixes = Matrix.withMargin(most);
  }

  solve(n: i32): void {
    this.vectors.clearWithMargin(n);
    this.solveBlock(0, n);
  }

  /** The block is two smaller ones plus a term of rank one, which their vectors turn into ρzzᵀ. */
  private solveBlock(first: i32, end: i32): void {
    if (end - first === 1) {
      this.vectors.row(first)[first] = 1.0;
      this.order[first] = first;
      return;
    }
    const middle = (first + end) >> 1;
    const link = this.offDiagonal[middle - 1];
    this.values[middle - 1] -= abs(link);
    this.values[middle] -= abs(link);
    this.solveBlock(first, middle);
    this.solveBlock(middle, end);
    for (let k = first; k < end; k++) {
      const row = this.vectors.row(k);
      this.z[k] = k < middle ? Math.SQRT1_2 * row[middle - 1] : copysign(Math.SQRT1_2, link) * row[middle];
      this.supports[k] = k < middle ? Support.First : Support.Second;
    }
    const rho = 2.0 * abs(link);
    this.sort(first, end);
    this.deflate(first, end, rho);
    this.combine(first, middle, end, rho);
    this.sort(first, end);
  }

  /** By insertion, as the order is two sorted runs or nearly right. */
  private sort(first: i32, end: i32): void {
    const order = this.order;
    const values = this.values;
    for (let i = first + 1; i < end; i++) {
      const row = order[i];
      let at = i;
      for (; at > first && values[order[at - 1]] > values[row]; at--) order[at] = order[at - 1];
      order[at] = row;
    }
  }

  /** Sets up the secular equation, without the pairs that are already exact to rounding. */
  private deflate(first: i32, end: i32, rho: f64): void {
    const norm = larger(rho, largestMagnitude(this.values.from(first), end - first));
    const tolerance = 4.0 * f64.EPSILON * norm + NEGLIGIBLE;
    const secular = this.secular;
    let count = 0;
    for (let i = first; i < end; i++) {
      const row = this.order[i];
      if (rho * abs(this.z[row]) <= tolerance) continue;
      if (count > 0 && this.uncouple(this.coupled[count - 1], row, first, end, tolerance)) count--;
      this.coupled[count] = row;
      secular.poles[count] = this.values[row];
      secular.z[count++] = this.z[row];
    }
    secular.count = count;
  }

  /** If two eigenvalues all but coincide, rotates their vectors so that the z of `other` is 0. Says if it did. */
  private uncouple(other: i32, row: i32, first: i32, end: i32, tolerance: f64): bool {
    const z = this.z;
    const length = sqrt(z[other] * z[other] + z[row] * z[row]);
    const cosine = z[row] / length;
    const sine = -z[other] / length;
    const gap = this.values[row] - this.values[other];
    if (abs(gap * cosine * sine) > tolerance) return false;
    rotate(this.vectors.row(other).from(first), this.vectors.row(row).from(first), cosine, sine, end - first);
    z[row] = length;
    this.values[other] += gap * sine * sine;
    this.values[row] -= gap * sine * sine;
    if (this.supports[other] !== this.supports[row]) this.supports[row] = Support.Both;
    return true;
  }

  /** Copies the coupled rows of one support to `sources`, from `place` on. Returns the next free place. */
  private gather(support: Support, place: i32, first: i32, end: i32): i32 {
    let next = place;
    for (let j = 0; j < this.secular.count; j++) {
      const row = this.coupled[j];
      if (this.supports[row] !== support) continue;
      copy(this.sources.row(next), this.vectors.row(row).from(first), end - first);
      this.places[j] = next++;
    }
    return next;
  }

  /** Replaces the coupled rows with the mixes of them that the secular equation gives. */
  private combine(first: i32, middle: i32, end: i32, rho: f64): void {
    const count = this.secular.count;
    const bothFrom = this.gather(Support.First, 0, first, end);
    const secondFrom = this.gather(Support.Both, bothFrom, first, end);
    this.gather(Support.Second, secondFrom, first, end);
    this.secular.solve(this.roots, this.mixes, this.places, rho);
    this.moveUncoupledLast(first, end);
    for (let k = 0; k < count; k++) {
      this.values[first + k] = this.roots[k];
      fill(this.vectors.row(first + k).from(first), 0, end - first);
    }
    for (let k = first; k < end; k++) this.order[k] = k;

    const product = this.product;
    const out = this.vectors.row(first);
    const stride = this.vectors.stride;
    product.left.setRows(this.mixes.values, stride, count);
    product.right.setColumns(this.sources.values, stride, middle - first);
    product.addTo(out.from(first), stride, 1.0, secondFrom);
    product.left.setRows(this.mixes.values.from(bothFrom), stride, count);
    product.right.setColumns(this.sources.row(bothFrom).from(middle - first), stride, end - middle);
    product.addTo(out.from(middle), stride, 1.0, count - bothFrom);
  }

  /** Clears the block's first rows for the product, by moving finished pairs to where later coupled ones were. */
  private moveUncoupledLast(first: i32, end: i32): void {
    const count = this.secular.count;
    const isCoupled = this.supports;
    for (let k = first; k < end; k++) isCoupled[k] = 0;
    for (let j = 0; j < count; j++) isCoupled[this.coupled[j]] = 1;
    for (let from = first, to = first + count; from < first + count; from++) {
      if (isCoupled[from]) continue;
      while (!isCoupled[to]) to++;
      copy(this.vectors.row(to).from(first), this.vectors.row(from).from(first), end - first);
      this.values[to++] = this.values[from];
    }
  }
}
