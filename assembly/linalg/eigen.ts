import { Doubles } from "./arrays";
import { Householder } from "./householder";
import { Matrix } from "./matrix";
import { Product } from "./product";
import { Tridiagonal } from "./tridiagonal";
import { addScaled, dot, fill } from "./vector";

/** All eigenvalues and eigenvectors of symmetric matrices of up to `most` rows. Solving allocates nothing. */
@final
export class SymmetricEigen {
  private size: i32 = 0;
  private readonly matrix: Matrix;
  private readonly householder: Householder;
  private readonly tridiagonal: Tridiagonal;

  constructor(readonly most: i32) {
    const product = new Product(most);
    this.matrix = Matrix.withMargin(most);
    this.householder = new Householder(most, product);
    this.tridiagonal = new Tridiagonal(most, product);
  }

  /** Returns a matrix of zeros, into whose upper triangle the caller writes one that is finite and of norm about 1. */
  begin(size: i32): Matrix {
    this.size = size;
    this.matrix.clearWithMargin(size);
    return this.matrix;
  }

  solve(): void {
    this.solveValues();
    this.householder.restore(this.tridiagonal.vectors, this.matrix, this.size);
  }

  /** Leaves `vectors` unfinished. `analyse` and `compose` do without them, which saves a third for a few calls. */
  solveValues(): void {
    const tridiagonal = this.tridiagonal;
    this.householder.reduce(this.matrix, this.size, tridiagonal.values, tridiagonal.offDiagonal);
    tridiagonal.solve(this.size);
  }

  /** After `solveValues`: writes the product of x with each eigenvector, and overwrites x. */
  analyse(out: Doubles, x: Doubles): void {
    this.householder.reflect(x, this.matrix, this.size, true);
    for (let k = 0; k < this.size; k++) out[k] = dot(this.vectors.row(k), x, this.size);
  }

  /** After `solveValues`: writes the sum of the eigenvectors, each times its factor. */
  compose(out: Doubles, factors: Doubles): void {
    fill(out, 0, this.size);
    for (let k = 0; k < this.size; k++) addScaled(out, out, factors[k], this.vectors.row(k), this.size);
    this.householder.reflect(out, this.matrix, this.size, false);
  }

  /** In no order. */
  get values(): Doubles {
    return this.tridiagonal.values;
  }

  /** Orthonormal rows, in the order of `values`. */
  get vectors(): Matrix {
    return this.tridiagonal.vectors;
  }
}
