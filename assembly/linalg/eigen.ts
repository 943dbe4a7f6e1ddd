import { Doubles } from "./arrays";
import { Householder } from "./householder";
import { Matrix } from "./matrix";
import { Product } from "./product";
import { Tridiagonal } from "./tridiagonal";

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
    const tridiagonal = this.tridiagonal;
    this.householder.reduce(this.matrix, this.size, tridiagonal.values, tridiagonal.offDiagonal);
    tridiagonal.solve(this.size);
    this.householder.restore(tridiagonal.vectors, this.matrix, this.size);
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
