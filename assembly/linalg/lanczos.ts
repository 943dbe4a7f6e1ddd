import { Doubles, doubles, NONE } from "./arrays";
import { SymmetricEigen } from "./eigen";
import { Ranking } from "./ranking";
import { addScaled, copy, dot, fill, larger, scale } from "./vector";

/** A residual under this share of the largest eigenvalue is rounding. */
const CONVERGED: f64 = 1e-13;
/** Where only this share of the trace is left of a product, it is not orthogonal yet. Under the next, it is rounding. */
const CANCELLED: f64 = 1e-8;
const NOTHING: f64 = 1e-16;

/**
 * The largest eigenvalues and their eigenvectors, by Lanczos's method with a basis that is kept orthogonal. The operator
 * is n x n and positive semidefinite, and is known only by the products that its `apply` writes.
 */
@final
export class Lanczos<Operator> {
  private n: i32 = 0;
  /** The vectors in the basis, and the room for them. */
  private size: i32 = 0;
  private capacity: i32 = 0;
  /** One orthonormal vector a row. In them the operator is tridiagonal. */
  private basis: Doubles = NONE;
  private readonly diagonal: Doubles;
  private readonly offDiagonal: Doubles;
  private readonly next: Doubles;
  private readonly ranking: Ranking;
  private eigen: SymmetricEigen = changetype<SymmetricEigen>(0);

  /** @param most - The largest n. */
  constructor(private readonly most: i32) {
    this.diagonal = doubles(most);
    this.offDiagonal = doubles(most);
    this.next = doubles(most);
    this.ranking = new Ranking(most);
  }

  /** Finds the largest `count`, for `takeNext`. The `trace` must be positive. */
  find(count: i32, operator: Operator, n: i32, trace: f64): void {
    this.n = n;
    const next = this.next;
    let size = 0;
    let length = 0.0;
    for (let goal = min(n, 10 + 3 * count); ; goal = min(n, goal + 2 + (goal >> 3))) {
      if (goal > this.capacity) this.reserve(min(n, goal + (goal >> 1)), size);
      for (; size < goal; size++) {
        // At first, and where the basis spans all that it can reach, any other direction will do.
        if (length <= 0) length = this.draw(size);
        const vector = this.basis.from(size * n);
        scale(vector, 1.0 / length, next, n);
        operator.apply(next, vector);
        scale(next, 1.0 / trace, next, n);
        this.diagonal[size] = dot(next, vector, n);
        length = this.orthogonalize(size + 1);
        if (length < CANCELLED) length = this.orthogonalize(size + 1);
        if (length < NOTHING) length = 0;
        this.offDiagonal[size] = length;
      }
      if (this.solve(size, count) || size === n) break;
    }
    this.size = size;
    this.ranking.rank(this.eigen.values, size, -Infinity);
  }

  /** Writes the eigenvector of the largest eigenvalue that is left, and returns that as a share of the trace. */
  takeNext(out: Doubles): f64 {
    const n = this.n;
    const own = this.ranking.next();
    fill(out, 0, n);
    for (let j = 0; j < this.size; j++)
      addScaled(out, out, this.eigen.vectors.row(own)[j], this.basis.from(j * n), n);
    return larger(0, this.eigen.values[own]);
  }

  /** Solves within the basis. Returns whether the largest `count` eigenpairs hold outside it too. */
  private solve(size: i32, count: i32): bool {
    const eigen = this.eigen;
    const matrix = eigen.begin(size);
    for (let j = 0; j < size; j++) {
      matrix.row(j)[j] = this.diagonal[j];
      if (j > 0) matrix.row(j - 1)[j] = this.offDiagonal[j - 1];
    }
    eigen.solve();
    const ranking = this.ranking.rank(eigen.values, size, -Infinity);
    let largest = 0.0;
    for (let k = 0; k < count; k++) {
      const own = ranking.next();
      largest = larger(largest, eigen.values[own]);
      if (abs(this.offDiagonal[size - 1] * eigen.vectors.row(own)[size - 1]) > CONVERGED * largest)
        return false;
    }
    return true;
  }

  /**
   * Takes the first vectors of the basis out of `next`, and returns its length. A product lies mostly along the last two,
   * so those go once before all, lest their rounding stay.
   */
  private orthogonalize(size: i32): f64 {
    const n = this.n;
    const next = this.next;
    for (let j = -min(2, size); j < size; j++) {
      const vector = this.basis.from((j < 0 ? size + j : j) * n);
      addScaled(next, next, -dot(next, vector, n), vector, n);
    }
    return sqrt(dot(next, next, n));
  }

  /** The same numbers in every call, so that the answer depends on the operator alone. */
  private draw(size: i32): f64 {
    for (let i = 0, state = u32(size); i < this.n; i++) {
      state = state * 1664525 + 1013904223;
      this.next[i] = f64(i32(state ^ (state << 13)));
    }
    this.orthogonalize(size);
    return this.orthogonalize(size);
  }

  private reserve(capacity: i32, kept: i32): void {
    const basis = doubles(capacity * this.most);
    copy(basis, this.basis, kept * this.n);
    this.basis = basis;
    this.capacity = capacity;
    this.eigen = new SymmetricEigen(capacity);
  }
}
