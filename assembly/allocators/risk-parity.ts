import { Doubles, doubles } from "../linalg/arrays";
import {
  absoluteDot,
  addScaled,
  copy,
  dot,
  fill,
  larger,
  largestMagnitude,
  scale,
  sum,
} from "../linalg/vector";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { RISKLESS } from "../solver/risk";
import { Allocator } from "./allocator";

const MOST_STEPS: i32 = 500;
/** Risk contributions count as equal within this share of their terms. */
const TOLERANCE: f64 = 1e-13;

/**
 * Equal risk contributions: y minimises yᵀSy/2 - Σ ln yᵢ, so that yᵢ(Sy)ᵢ = 1 (Spinu, 2013). Newton steps
 * are taken in relative changes of y, where the Hessian YSY + I suits conjugate gradients.
 */
@final
class RiskParity extends Allocator {
  private readonly product: Doubles;
  private readonly shortfall: Doubles;
  private readonly change: Doubles;
  private readonly direction: Doubles;
  private readonly image: Doubles;

  constructor(mandate: Mandate) {
    super(mandate, false);
    const n = mandate.limits.n;
    this.product = doubles(n);
    this.shortfall = doubles(n);
    this.change = doubles(n);
    this.direction = doubles(n);
    this.image = doubles(n);
  }

  protected choose(solution: Solution, model: Model): Status {
    const weights = solution.weights;
    const n = model.n;
    model.expectManyProducts();
    for (let i = 0; i < n; i++) weights[i] = model.isConstant[i] ? 0 : 1.0 / model.risk[i];
    const status = this.equalize(weights, model);
    scale(weights, 1.0 / sum(weights, n), weights, n);
    return status === Status.Solved ? this.moveWithinLimits(weights) : status;
  }

  private equalize(y: Doubles, model: Model): Status {
    const n = model.n;
    for (let step = 0; step < MOST_STEPS; step++) {
      model.multiply(this.product, y);
      const variance = dot(y, this.product, n);
      let grossRisk = absoluteDot(y, model.risk, n);
      if (variance <= RISKLESS * grossRisk * grossRisk) return Status.Riskless;
      // The best multiple of y is known: its contributions total the number of assets.
      const factor = sqrt(f64(n - model.constants) / variance);
      scale(y, factor, y, n);
      grossRisk *= factor;
      let isEqual = true;
      for (let i = 0; i < n; i++) {
        this.shortfall[i] = y[i] > 0 ? 1.0 - y[i] * factor * this.product[i] : 0;
        if (abs(this.shortfall[i]) > TOLERANCE * (1.0 + y[i] * model.risk[i] * grossRisk)) isEqual = false;
      }
      if (isEqual) return Status.Solved;
      this.solveNewton(y, model);
      // Damping by the largest relative change keeps y positive, and vanishes near the answer.
      const length = 1.0 / (1.0 + largestMagnitude(this.change, n));
      for (let i = 0; i < n; i++) y[i] += y[i] * length * this.change[i];
    }
    return Status.NoConvergence;
  }

  /** Solves (YSY + I)·change = shortfall, more exactly as the answer nears. Overwrites `shortfall`. */
  private solveNewton(y: Doubles, model: Model): void {
    const n = model.n;
    const rest = this.shortfall;
    const direction = this.direction;
    const image = this.image;
    let squared = dot(rest, rest, n);
    const enough = squared * larger(1e-12, min(1e-3, squared));
    fill(this.change, 0, n);
    copy(direction, rest, n);
    for (let step = 0; step < 2 * n + 10 && squared > enough; step++) {
      for (let i = 0; i < n; i++) this.spare[i] = y[i] * direction[i];
      model.multiply(image, this.spare);
      for (let i = 0; i < n; i++) image[i] = y[i] * image[i] + direction[i];
      const length = squared / dot(direction, image, n);
      addScaled(this.change, this.change, length, direction, n);
      addScaled(rest, rest, -length, image, n);
      const before = squared;
      squared = dot(rest, rest, n);
      addScaled(direction, rest, squared / before, direction, n);
    }
  }
}

export function riskParityAllocator(mandate: Mandate): Allocator {
  return new RiskParity(mandate);
}
