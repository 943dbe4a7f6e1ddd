import { Doubles, doubles } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, fill } from "../linalg/vector";
import { Curvature } from "./curvature";
import { Problem } from "./problem";
import { RISKLESS } from "./tolerances";

/** The steps of a path that may be added to Sx before their rounding errors could show in a slope. */
const MOST_FOLLOWED: f64 = 128;

/** Sx and the variance at a point that moves. */
@final
export class Risk {
  readonly product: Doubles;
  variance: f64 = 0;
  /** Σ|x|·risk: the root of the variance if nothing in it cancelled. */
  gross: f64 = 0;
  /** The least `gross` of risky weights that sum to 1. Slopes are judged against no less. */
  floor: f64 = 0;
  /** Whether `product` was computed afresh, or is as good as that. */
  isFresh: bool = false;
  private isKnown: bool = false;
  private hasFollowed: bool = false;
  /** The sum of `gross` over the updates of `product`: the size of the terms that were rounded. */
  private drift: f64 = 0;
  /** The weights for which `product` holds. */
  private readonly measured: Doubles;
  private readonly held: Sparse;
  private readonly changed: Sparse;

  constructor(
    private readonly problem: Problem,
    private readonly curvature: Curvature,
    capacity: i32,
  ) {
    this.product = doubles(capacity);
    this.measured = doubles(capacity);
    this.held = new Sparse(capacity);
    this.changed = new Sparse(capacity);
  }

  get nonzeros(): i32 {
    return this.held.count;
  }

  /** For a problem whose data may have changed. */
  reset(): void {
    this.floor = this.problem.leastRisk();
    this.forget();
  }

  forget(): void {
    this.isKnown = false;
  }

  /** Takes in a move by `length` times `step`, where S·step is known already. */
  follow(step: Sparse, stepProduct: Doubles, length: f64): void {
    addScaled(this.product, this.product, length, stepProduct, this.problem.limits.n);
    for (let k = 0; k < step.count; k++) this.measured[step.indices[k]] += length * step.values[k];
    this.hasFollowed = true;
  }

  /** Under tight caps most weights stand still, and only the rows of S of the `moving` ones need reading. */
  measure(x: Doubles, moving: i32): void {
    const n = this.problem.limits.n;
    const held = this.held.gather(x, n);
    this.isFresh = !this.isKnown || (held.count <= 2 * moving && !this.hasFollowed);
    this.isKnown = true;
    if (this.isFresh) fill(this.product, 0, n);
    else addScaled(this.measured, x, -1.0, this.measured, n);
    this.curvature.addProduct(this.product, this.isFresh ? held : this.changed.gather(this.measured, n), n);
    copy(this.measured, x, n);
    let variance = 0.0;
    let gross = 0.0;
    for (let k = 0; k < held.count; k++) {
      variance += held.values[k] * this.product[held.indices[k]];
      gross += abs(held.values[k]) * this.problem.risk[held.indices[k]];
    }
    this.drift = this.isFresh ? 0 : this.drift + this.gross;
    if (this.hasFollowed && this.drift <= MOST_FOLLOWED * gross) this.isFresh = true;
    this.hasFollowed = false;
    this.variance = variance;
    this.gross = gross;
  }

  isZero(): bool {
    return this.variance <= RISKLESS * this.gross * this.gross;
  }
}
