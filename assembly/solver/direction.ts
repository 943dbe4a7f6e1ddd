import { Doubles, doubles } from "../linalg/arrays";
import { addScaled, clamp, fill, larger } from "../linalg/vector";
import { Curvature } from "./curvature";
import { GAIN } from "./problem";
import { Slopes } from "./slopes";
import { Tableau } from "./tableau";
import { OPTIMALITY } from "./tolerances";

/** The most that one step multiplies the risk tolerance by, so that a face without a tangency gives a finite step. */
const MOST_GROWTH: f64 = 1e3;

/** Newton's step on a tableau's face, where the optimum is a + t·b for a risk tolerance t. */
@final
export class Direction {
  /** The step at the present t, and b, each as the curvature's `forward` leaves it. */
  private readonly newton: Doubles;
  private readonly tilt: Doubles;
  private readonly toMinimum: Doubles;

  constructor(
    private readonly tableau: Tableau,
    private readonly curvature: Curvature,
    capacity: i32,
  ) {
    this.newton = doubles(capacity);
    this.tilt = doubles(capacity);
    this.toMinimum = doubles(capacity);
  }

  /**
   * Goes against the slopes that are over `noise` of their terms. A variable that was just released is the last
   * free one, and the only one with a slope.
   */
  descend(slopes: Slopes, hasReleased: bool, noise: f64): void {
    const tableau = this.tableau;
    const size = tableau.size;
    const newton = this.newton;
    fill(newton, 0, size);
    for (let k = hasReleased ? size - 1 : 0; k < size; k++) {
      const j = tableau.free[k];
      if (abs(slopes.values[j]) > noise * slopes.sizes[j]) newton[k] = -slopes.values[j];
    }
    this.curvature.forward(newton);
  }

  /** Goes on to the best ratio of the face, from a point with this risk tolerance, gain and variance. */
  tiltToTangency(t: f64, gain: f64, variance: f64, hasReleased: bool): void {
    const tableau = this.tableau;
    const newton = this.newton;
    const last = tableau.size - 1;
    tableau.writeFreeSlopes(this.tilt, tableau.segments.slopes(GAIN));
    this.curvature.forward(this.tilt);
    const change = this.toleranceChange(t, gain, variance);
    // Rounding must not send a released variable back through its bound, or it would be released and fixed for ever.
    const turnsBack = hasReleased && (newton[last] + change * this.tilt[last]) / newton[last] <= 0;
    if (!turnsBack) addScaled(newton, newton, change, this.tilt, tableau.size);
  }

  /** Gives the tableau the step. */
  setStep(): void {
    this.curvature.backward(this.newton);
    this.tableau.setStep(this.newton);
  }

  /** The tangency of a face has t = variance(a) / gain(a). Any t on the way there raises the ratio too. */
  private toleranceChange(t: f64, gain: f64, variance: f64): f64 {
    const size = this.tableau.size;
    const toMinimum = this.toMinimum;
    addScaled(toMinimum, this.newton, -t, this.tilt, size);
    const gainAtMinimum = gain + this.curvature.inner(toMinimum, this.tilt, size);
    const imbalance = -this.curvature.inner(toMinimum, this.newton, size);
    // Where a has neither gain nor variance, every t is as good, and the quotient would be noise.
    if (larger(abs(gainAtMinimum) * t, abs(imbalance)) <= OPTIMALITY * variance) return 0;
    const change = gainAtMinimum > 0 ? imbalance / gainAtMinimum : Infinity;
    return clamp(change, t / MOST_GROWTH - t, t * MOST_GROWTH);
  }
}
