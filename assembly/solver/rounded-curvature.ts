import { Doubles } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { addScaled } from "../linalg/vector";
import { Model } from "../moments/model";
import { mostRefiningProducts } from "../plan";
import { Remedy } from "./curvature";
import { DenseCurvature } from "./dense-curvature";
import { Tableau } from "./tableau";

/** Slopes under this share of their terms are as much the rounding's as the data's. */
const SLOPE_NOISE: f64 = 1e-6;
/** Nor is a direction with less than this share of its squared risk known, as between near twins. */
const LEAST_CURVATURE: f64 = 1e-6;
/** A rounded factor gains a few digits a step, and cannot be renewed. After this many it is given up. */
const STALLED_REFINEMENTS: i32 = 12;

/**
 * A covariance of five digits, which suffices to find the face. From then on the products are exact and only the
 * factor is not, which turns Newton steps into iterative refinement: each gains two or three digits.
 */
@final
export class RoundedCurvature extends DenseCurvature {
  private isRounded: bool = false;
  private productsLeft: i32 = 0;

  constructor(
    public model: Model,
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
    this.productsLeft = mostRefiningProducts(this.model.n);
  }

  /** Whether the face is found, and each product is now an exact and dear one. */
  private get isRefining(): bool {
    return this.isRounded && this.noise === 0;
  }

  allowsJumps(): bool {
    return !this.isRefining;
  }

  remedyFor(fullSteps: i32): Remedy {
    if (!this.isRounded) return super.remedyFor(fullSteps);
    return fullSteps === STALLED_REFINEMENTS ? Remedy.GiveUp : Remedy.None;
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
