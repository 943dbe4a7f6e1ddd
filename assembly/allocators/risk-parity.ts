import { Doubles, doubles, NONE } from "../linalg/arrays";
import {
  absoluteDot,
  addScaled,
  clamp,
  copy,
  dot,
  fill,
  larger,
  largestMagnitude,
  scale,
  smaller,
  sum,
} from "../linalg/vector";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { RISKLESS } from "../solver/tolerances";
import { Allocator } from "./allocator";

const MOST_STEPS: i32 = 500;
/** The first steps move each asset as if the others stood still. Where a market moves them all, that saves half the products. */
const SWEEPS: i32 = 2;
/** More steps than this mean that assets nearly cancel each other, and that rough products will not do. */
const ROUGH_STEPS: i32 = 20;
/** For so many steps Sy is carried along, which saves a product each and gathers too little rounding to matter. */
const CARRIED_STEPS: i32 = 8;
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
  /** What a whole Newton step adds to `product`. */
  private readonly response: Doubles;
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
    this.response = doubles(n);
    this.roots = doubles(n);
    this.units = doubles(n);
    for (let i = 0; i < n; i++) this.roots[i] = budgets === NONE ? 1 : sqrt(budgets[i]);
  }

  protected choose(solution: Solution, model: Model): Status {
    const weights = solution.weights;
    const n = model.n;
    for (let i = 0; i < n; i++) weights[i] = model.isConstant[i] ? 0 : this.roots[i] / model.risk[i];
    if (sum(weights, n) === 0) return Status.AllConstant;
    const variance = this.totalBudget(weights);
    const status = this.equalize(weights, variance, model);
    if (status !== Status.Solved) return status;
    const share = 1.0 / sum(weights, n);
    const unit = share * this.problem.limits.usualSum;
    scale(weights, share, weights, n);
    const moved = this.moveWithinLimits(weights);
    if (moved === Status.Solved) solution.variance = unit * unit * variance;
    return moved;
  }

  private totalBudget(y: Doubles): f64 {
    let total = 0.0;
    for (let i = 0; i < this.mandate.limits.n; i++) if (y[i] > 0) total += this.roots[i] * this.roots[i];
    return total;
  }

  /** Ends with a variance of `total`. */
  private equalize(y: Doubles, total: f64, model: Model): Status {
    const n = model.n;
    const roots = this.roots;
    let leastRoot = Infinity;
    for (let i = 0; i < n; i++) if (y[i] > 0) leastRoot = smaller(leastRoot, roots[i]);
    for (let step = 0, isCarried = false; step < MOST_STEPS; step++) {
      if (step === ROUGH_STEPS) model.expectManyProducts();
      if (step < SWEEPS) model.multiplyRoughly(this.product, y);
      else if (!isCarried) model.multiply(this.product, y);
      const variance = dot(y, this.product, n);
      let grossRisk = absoluteDot(y, model.risk, n);
      if (variance <= RISKLESS * grossRisk * grossRisk) return Status.Riskless;
      // The best multiple of y is known: its contributions total the budgets.
      const factor = sqrt(total / variance);
      scale(y, factor, y, n);
      scale(this.product, factor, this.product, n);
      grossRisk *= factor;
      if (step < SWEEPS) {
        this.sweep(y, model);
        continue;
      }
      let isEqual = true;
      for (let i = 0; i < n; i++) {
        const unit = y[i] > 0 ? y[i] / roots[i] : 0;
        this.units[i] = unit;
        this.shortfall[i] = y[i] > 0 ? roots[i] - unit * this.product[i] : 0;
        if (abs(this.shortfall[i]) > TOLERANCE * (roots[i] + unit * model.risk[i] * grossRisk))
          isEqual = false;
      }
      if (isEqual) return Status.Solved;
      isCarried = this.solveNewton(this.units, TOLERANCE * leastRoot, model) && step < CARRIED_STEPS;
      for (let i = 0; i < n; i++) if (y[i] > 0) this.change[i] /= roots[i];
      // Damping by the largest relative change keeps y positive, and vanishes near the answer.
      const length = 1.0 / (1.0 + largestMagnitude(this.change, n));
      for (let i = 0; i < n; i++) y[i] += y[i] * length * this.change[i];
      addScaled(this.product, this.product, length, this.response, n);
    }
    return Status.NoConvergence;
  }

  /** Solves yᵢ(Sy)ᵢ = bᵢ for each yᵢ, with all others as they were. Hedges count as 0, or they would overshoot. */
  private sweep(y: Doubles, model: Model): void {
    for (let i = 0; i < model.n; i++) {
      const variance = model.risk[i] * model.risk[i];
      const others = larger(0, this.product[i] - variance * y[i]);
      const budget = this.roots[i] * this.roots[i];
      if (y[i] > 0) y[i] = (2.0 * budget) / (others + sqrt(others * others + 4.0 * variance * budget));
    }
  }

  /**
   * Solves (YSY + I)·change = shortfall, more exactly as the answer nears. Overwrites `shortfall`.
   * Returns whether `response` is exact.
   */
  private solveNewton(units: Doubles, tolerance: f64, model: Model): bool {
    const n = model.n;
    const rest = this.shortfall;
    const direction = this.direction;
    const image = this.image;
    let squared = dot(rest, rest, n);
    const enough = larger(squared * clamp(squared, 1e-12, 1e-2), tolerance * tolerance);
    let isExact = true;
    fill(this.change, 0, n);
    fill(this.response, 0, n);
    copy(direction, rest, n);
    for (let step = 0; step < 2 * n + 10 && squared > enough; step++) {
      for (let i = 0; i < n; i++) image[i] = units[i] * direction[i];
      if (!model.multiplyRoughly(this.spare, image)) isExact = false;
      for (let i = 0; i < n; i++) image[i] = units[i] * this.spare[i] + direction[i];
      const length = squared / dot(direction, image, n);
      addScaled(this.change, this.change, length, direction, n);
      addScaled(this.response, this.response, length, this.spare, n);
      addScaled(rest, rest, -length, image, n);
      const before = squared;
      squared = dot(rest, rest, n);
      addScaled(direction, rest, squared / before, direction, n);
    }
    return isExact;
  }
}

export function riskParityAllocator(mandate: Mandate, budgets: Doubles): Allocator {
  return new RiskParity(mandate, budgets);
}
