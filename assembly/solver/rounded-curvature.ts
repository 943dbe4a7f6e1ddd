import { Doubles } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { addScaled } from "../linalg/vector";
import { RoundedModel } from "../moments/rounded-model";
import { DenseCurvature } from "./dense-curvature";
import { Tableau } from "./tableau";

/** Slopes under this share of their terms are as much the rounding's as the data's. */
const SLOPE_NOISE: f64 = 1e-6;
/** Nor is a direction with less than this share of its squared risk known, as between near twins. */
const LEAST_CURVATURE: f64 = 1e-6;
/** Exact products that may be spent, and one more for so many assets: about half the cost of the exact matrix. */
const LEAST_PRODUCTS: i32 = 10;
const ASSETS_PER_PRODUCT: i32 = 40;

/**
 * A covariance of five digits, which suffices to find the face. From then on the products are exact and only the
 * factor is not, which turns Newton steps into iterative refinement: each gains two or three digits.
 */
@final
export class RoundedCurvature extends DenseCurvature {
  private productsLeft: i32 = 0;

  constructor(
    private readonly model: RoundedModel,
    rows: i32,
  ) {
    super(new Matrix(), model.n, rows);
  }

  /** Turns to the rounded matrix, or back to being a plain `DenseCurvature`. */
  setRounded(isRounded: bool): void {
    if (isRounded) this.covariance = this.model.roundedMatrix();
    this.cholesky.isRounded = this.isRounded = isRounded;
    this.noise = isRounded ? SLOPE_NOISE : 0;
    this.hasFailed = false;
    this.productsLeft = LEAST_PRODUCTS + this.model.n / ASSETS_PER_PRODUCT;
  }

  addProduct(out: Doubles, x: Sparse, n: i32): void {
    if (!this.isRefining) {
      super.addProduct(out, x, n);
      return;
    }
    this.model.multiply(this.product, x.spread(n));
    addScaled(out, out, 1.0, this.product, n);
    if (--this.productsLeft < 0) this.hasFailed = true;
  }

  protected factorizeHessian(tableau: Tableau): void {
    if (!this.isRounded) super.factorizeHessian(tableau);
    else if (!this.tryFactor(tableau, 0, LEAST_CURVATURE)) this.hasFailed = true;
  }
}
