import { Doubles, doubles } from "../linalg/arrays";
import { addScaled, copy, dot, fill, largestMagnitude, scale, smaller } from "../linalg/vector";

/** A step need only beat the worst of this many recent values. Insisting on the last would spoil the step lengths. */
const MEMORY: i32 = 8;
/** The share of the promised gain that a step must deliver (Armijo). */
const SUFFICIENT: f64 = 1e-4;
/** No step moves a weight further than this before projection, where it would cost digits. */
const LONGEST_MOVE: f64 = 1e4;

export abstract class Objective {
  /** The furthest that one step may move a weight. Where there are several peaks, a long step could jump one. */
  reach: f64 = Infinity;
  /** Returns the value at x and writes the gradient. */
  abstract evaluate(gradient: Doubles, x: Doubles): f64;

  /** Lets a search end once it has shown where it is heading. */
  hasArrived(_x: Doubles, _value: f64): bool {
    return false;
  }
}

export abstract class Projection {
  /** Writes the feasible point nearest to `point`. */
  abstract project(out: Doubles, point: Doubles): void;
}

/** Spectral projected gradient (Birgin, Martínez and Raydan, 2000). One step can add and drop many weights. */
@final
export class Ascent {
  private readonly gradient: Doubles;
  private readonly trial: Doubles;
  private readonly trialGradient: Doubles;
  private readonly move: Doubles;
  private readonly recent: Doubles = doubles(MEMORY);

  constructor(capacity: i32) {
    this.gradient = doubles(capacity);
    this.trial = doubles(capacity);
    this.trialGradient = doubles(capacity);
    this.move = doubles(capacity);
  }

  /** Climbs from the feasible x, in place, until no weight moves by more than `tolerance`. Returns the value. */
  climb(x: Doubles, n: i32, objective: Objective, region: Projection, tolerance: f64, steps: i32): f64 {
    const gradient = this.gradient;
    const trial = this.trial;
    const move = this.move;
    let value = objective.evaluate(gradient, x);
    let length = 0.5 / largestMagnitude(gradient, n);
    fill(this.recent, value, MEMORY);
    for (let step = 0; step < steps && Number.isFinite(length); step++) {
      addScaled(move, x, length, gradient, n);
      region.project(trial, move);
      const floor = this.worstRecent();
      let reached = value;
      while (true) {
        addScaled(move, trial, -1.0, x, n);
        const distance = largestMagnitude(move, n);
        if (!(distance > tolerance)) return value;
        if (distance > objective.reach) {
          scale(move, objective.reach / distance, move, n);
          addScaled(trial, x, 1.0, move, n);
        }
        reached = objective.evaluate(this.trialGradient, trial);
        if (reached >= floor + SUFFICIENT * dot(gradient, move, n)) break;
        addScaled(trial, x, 0.3, move, n);
      }
      // Barzilai and Borwein's step length: the inverse of the curvature along the last move.
      addScaled(gradient, gradient, -1.0, this.trialGradient, n);
      const curvature = dot(gradient, move, n);
      copy(gradient, this.trialGradient, n);
      copy(x, trial, n);
      value = this.recent[step % MEMORY] = reached;
      if (objective.hasArrived(x, value)) break;
      length = smaller(
        curvature > 0 ? dot(move, move, n) / curvature : 4.0 * length,
        LONGEST_MOVE / largestMagnitude(gradient, n),
      );
    }
    return value;
  }

  /** Less a few roundings: near the top, values no longer differ while gradients still lead on. */
  private worstRecent(): f64 {
    let worst = this.recent[0];
    for (let k = 1; k < MEMORY; k++) worst = smaller(worst, this.recent[k]);
    return worst - 4.0 * f64.EPSILON * abs(worst);
  }
}
