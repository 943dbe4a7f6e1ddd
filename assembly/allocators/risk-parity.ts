import { Doubles, doubles, NONE } from "../linalg/arrays";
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
 * Risk contributions in given proportions b: y minimises yᵀSy/2 - Σ bᵢ ln yᵢ, so that yᵢ(Sy)ᵢ = bᵢ (Spinu, 2013).
 * Newton steps are taken in units of Yᵢ = yᵢ/√bᵢ, where the Hessian YSY + I suits conjugate gradients.
 */
@final
class RiskParity extends Allocator {
  private readonly product: Doubles;
  private readonly shortfall: Doubles;
  private readonly change: Doubles;
  private readonly direction: Doubles;
  private readonly image: Doubles;
  /** Each budget's root. */
  private readonly roots: Doubles;
  private readonly units: Doubles;

  /** Without `budgets`, all are 1. */
  constructor(mandate: Mandate, budgets: Doubles) {
    super(mandate, false);
    const n = mandate.limits.n;
    this.product = doubles(n);
    this.shortfall = doubles(n);
    this.change = doubles(n);
    this.direction = doubles(n);
    this.image = doubles(n);
    this.roots = doubles(n);
    this.units = doubles(n);
    for (let i = 0; i < n; i++) this.roots[i] = budgets === NONE ? 1 : sqrt(budgets[i]);
  }

  protected choose(solution: Solution, model: Model): Status {
    const weights = solution.weights;
    const n = model.n;
    model.expectManyProducts();
    for (let i = 0; i < n; i++) weights[i] = model.isConstant[i] ? 0 : this.roots[i] / model.risk[i];
    if (sum(weights, n) === 0) return Status.AllConstant;
    const status = this.equalize(weights, model);
    scale(weights, 1.0 / sum(weights, n), weights, n);
    return status === Status.Solved ? this.moveWithinLimits(weights) : status;
  }

  private equalize(y: Doubles, model: Model): Status {
    const n = model.n;
    const roots = this.roots;
    let total = 0.0;
    for (let i = 0; i < n; i++) if (y[i] > 0) total += roots[i] * roots[i];
    for (let step = 0; step < MOST_STEPS; step++) {
      model.multiply(this.product, y);
      const variance = dot(y, this.product, n);
      let grossRisk = absoluteDot(y, model.risk, n);
      if (variance <= RISKLESS * grossRisk * grossRisk) return Status.Riskless;
      // The best multiple of y is known: its contributions total the budgets.
      const factor = sqrt(total / variance);
      scale(y, factor, y, n);
      grossRisk *= factor;
      let isEqual = true;
      for (let i = 0; i < n; i++) {
        const unit = y[i] > 0 ? y[i] / roots[i] : 0;
        this.units[i] = unit;
        this.shortfall[i] = y[i] > 0 ? roots[i] - unit * factor * this.product[i] : 0;
        if (abs(this.shortfall[i]) > TOLERANCE * (roots[i] + unit * model.risk[i] * grossRisk))
          isEqual = false;
      }
      if (isEqual) return Status.Solved;
      this.solveNewton(this.units, model);
      for (let i = 0; i < n; i++) if (y[i] > 0) this.change[i] /= roots[i];
      // Damping by the largest relative change keeps y positive, and vanishes near the answer.
      const length = 1.0 / (1.0 + largestMagnitude(this.change, n));
      for (let i = 0; i < n; i++) y[i] += y[i] * length * this.change[i];
    }
    return Status.NoConvergence;
  }

  /** Solves (YSY + I)·change = shortfall, more exactly as the answer nears. Overwrites `shortfall`. */
  private solveNewton(units: Doubles, model: Model): void {
    const n = model.n;
    const rest = this.shortfall;
    const direction = this.direction;
    const image = this.image;
    let squared = dot(rest, rest, n);
    const enough = squared * larger(1e-12, min(1e-3, squared));
    fill(this.change, 0, n);
    copy(direction, rest, n);
    for (let step = 0; step < 2 * n + 10 && squared > enough; step++) {
      for (let i = 0; i < n; i++) this.spare[i] = units[i] * direction[i];
      model.multiply(image, this.spare);
      for (let i = 0; i < n; i++) image[i] = units[i] * image[i] + direction[i];
      const length = squared / dot(direction, image, n);
      addScaled(this.change, this.change, length, direction, n);
      addScaled(rest, rest, -length, image, n);
      const before = squared;
      squared = dot(rest, rest, n);
      addScaled(direction, rest, squared / before, direction, n);
    }
  }
}

export function riskParityAllocator(mandate: Mandate, budgets: Doubles): Allocator {
  return new RiskParity(mandate, budgets);
}
