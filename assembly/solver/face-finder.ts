import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { addScaled, dot, fill, scale, sum } from "../linalg/vector";
import { Ascent, Objective } from "./ascent";
import { Box } from "./box";
import { Curvature } from "./curvature";
import { Problem, TANGENCY } from "./problem";

const MOST_STEPS: i32 = 200;
/** The face counts as found once this many steps in a row have left it as it was. */
const QUIET_STEPS: i32 = 3;

/** Writes the gradient of the ratio over `product`, which holds Sx on entry. Returns the ratio. */
export function ratioWithGradient(product: Doubles, x: Doubles, gains: Doubles, n: i32): f64 {
  const variance = dot(x, product, n);
  const inverseRisk = 1.0 / sqrt(variance);
  const gain = dot(x, gains, n);
  addScaled(product, gains, -gain / variance, product, n);
  scale(product, inverseRisk, product, n);
  return gain * inverseRisk;
}

/** Projected gradient steps towards the optimal face, where changing one weight at a time would take too long. */
@final
export class FaceFinder extends Objective {
  private riskTolerance: f64 = 0;
  private quietSteps: i32 = 0;
  /** For each weight: 0 at its lower bound, 1 between its bounds, 2 at its upper one. */
  private readonly places: Ints;
  private readonly held: Sparse;
  private readonly ascent: Ascent;
  private readonly box: Box = new Box(0, NONE, NONE);
  private readonly spare: Doubles;

  constructor(
    private readonly problem: Problem,
    private readonly curvature: Curvature,
    capacity: i32,
  ) {
    super();
    this.places = ints(capacity);
    this.held = new Sparse(capacity);
    this.ascent = new Ascent(capacity);
    this.spare = doubles(capacity);
  }

  /**
   * Moves x, for a problem without kinks, and returns whether it improved. The steps keep the bounds and Σx
   * but ignore other rows, as projecting onto those is no cheaper than the problem itself.
   */
  improve(x: Doubles, riskTolerance: f64): bool {
    const limits = this.problem.limits;
    const box = this.box;
    box.n = limits.n;
    box.low = limits.low;
    box.high = limits.high;
    box.total = sum(x, limits.n);
    for (let i = 0; i < limits.n; i++) this.places[i] = -1;
    this.riskTolerance = riskTolerance;
    const before = this.evaluate(this.spare, x);
    return this.ascent.climb(x, limits.n, this, box, 1e-12, MOST_STEPS) > before;
  }

  evaluate(gradient: Doubles, x: Doubles): f64 {
    const n = this.box.n;
    const gains = this.problem.gain.coefficients;
    fill(gradient, 0, n);
    this.curvature.addProduct(gradient, this.held.gather(x, n), n);
    if (this.riskTolerance === TANGENCY) return ratioWithGradient(gradient, x, gains, n);
    const variance = dot(x, gradient, n);
    addScaled(gradient, gradient, -this.riskTolerance, gains, n);
    this.problem.subtractPull(gradient);
    scale(gradient, -1.0, gradient, n);
    return dot(x, gradient, n) + 0.5 * variance;
  }

  hasArrived(x: Doubles, _value: f64): bool {
    let changes = 0;
    for (let i = 0; i < this.box.n; i++) {
      const place = i32(x[i] > this.box.low[i]) + i32(x[i] === this.box.high[i]);
      changes += i32(place !== this.places[i]);
      this.places[i] = place;
    }
    this.quietSteps = changes > 0 ? 0 : this.quietSteps + 1;
    return this.quietSteps >= QUIET_STEPS;
  }
}
