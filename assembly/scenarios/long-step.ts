import { Doubles, doubles } from "../linalg/arrays";
import { larger } from "../linalg/vector";
import { CANCELLED, Face } from "./face";

/** A slope that a hinge cancels to under this share is level. */
const FLAT: f64 = 1e-9;

/**
 * The line search of the method for hinges. Each hinge on the way changes sides and adds to the slope, so one step
 * does the work of many pivots (Barrodale and Roberts, 1973). A total that reaches its limit ends the step.
 */
@final
export class LongStep {
  /** The member that ended the last step, or -1. */
  blocker: i32 = -1;
  /** Whether it passed any hinge. */
  hasPassed: bool = false;
  /** Each total's excess over its limit, as a line in the length of the step, from the last hinge that was passed. */
  private readonly intercepts: Doubles;
  private readonly rates: Doubles;

  constructor(private readonly face: Face) {
    this.intercepts = doubles(face.members.count);
    this.rates = doubles(face.members.count);
  }

  /** Goes along the face's step for as long as the objective falls, and returns the length. `size` is Σ|step|. */
  search(slope: f64, curvature: f64, size: f64): f64 {
    const members = this.face.members;
    const most = this.face.ratioTest(size);
    let length = 0.0;
    this.hasPassed = false;
    for (let k = 0; k < members.count; k++) this.aim(k, most, size);
    while (true) {
      length = this.findBlocker(length, most, size);
      if (slope + curvature * length > 0) {
        this.blocker = -1;
        length = -slope / curvature;
      }
      if (this.blocker < members.firstHinge) break;
      const k = members.owner(this.blocker);
      const term = members.terms[k];
      const rise = term.side > 0 ? term.price * term.hinges.rise : 0;
      // A total that is held would leave its limit. Where the slope cancels, all may be flat from here on.
      if (term.side === 0 || slope + curvature * length + rise >= -FLAT * rise) break;
      slope += rise;
      this.rates[k] += term.hinges.rise;
      this.intercepts[k] -= length * term.hinges.rise;
      term.hinges.pass();
      this.hasPassed = true;
    }
    for (let k = 0; k < members.count && length < Infinity; k++) members.hinges(k).advance(length);
    return length;
  }

  private aim(k: i32, most: f64, size: f64): void {
    const face = this.face;
    const term = face.members.terms[k];
    term.hinges.aim(face.step, most, CANCELLED * term.hinges.unit * size);
    if (!term.limit || term.side === 0) return;
    this.intercepts[k] = term.excessAt(face.x);
    this.rates[k] = face.rateOf(face.members.firstTotal + k);
  }

  /** Sets `blocker` to what comes next after this length, and returns where. */
  private findBlocker(passed: f64, most: f64, size: f64): f64 {
    const members = this.face.members;
    let nearest = most;
    this.blocker = this.face.blocker;
    for (let k = 0; k < members.count; k++) {
      const term = members.terms[k];
      if (term.hinges.reach < nearest) {
        nearest = term.hinges.reach;
        this.blocker = members.hinge(k, term.hinges.next);
      }
      if (!term.limit || !(term.side * this.rates[k] < -CANCELLED * term.hinges.unit * size)) continue;
      const reach = larger(passed, -this.intercepts[k] / this.rates[k]);
      if (!(reach < nearest)) continue;
      nearest = reach;
      this.blocker = members.firstTotal + k;
    }
    return nearest;
  }
}
