import { Ints, ints } from "../linalg/arrays";
import { larger, smaller } from "../linalg/vector";
import { Multipliers } from "./multipliers";
import { Problem } from "./problem";
import { Root } from "./root";

/** Beside the Lagrangian's other terms, a multiplier this many times smaller or larger is none, or all. */
const WIDEST: f64 = 1e24;

/** The search for one multiplier, and the last point of its two secants. */
@final
class SoftSearch {
  readonly root: Root = new Root();
  isBegun: bool = false;
  multiplier: f64 = NaN;
  room: f64 = NaN;
  surplus: f64 = NaN;
}

/**
 * The multipliers of the soft limits on risk. Each rises until its limit is met, or until it charges the whole price
 * for a unit of the risk's root. Both come nearer as it rises, so it is the lesser root of two rising functions.
 */
@final
export class SoftLimits {
  /** The most by which one is off, as a share of its terms. */
  miss: f64 = 0;
  /** The size of the terms of what they charge in the Lagrangian. */
  size: f64 = 0;
  private readonly searches: Ints;

  constructor(
    private readonly problem: Problem,
    private readonly multipliers: Multipliers,
  ) {
    const searches = ints(problem.riskLimits);
    for (let k = 0; k < problem.riskLimits; k++) searches[k] = changetype<i32>(new SoftSearch());
    this.searches = searches;
  }

  /** Call it when the objective has changed for the first `count` limits. */
  forget(count: i32): void {
    for (let k = 0; k < count; k++) this.search(k).isBegun = false;
  }

  /**
   * Judges an answer that meets the hard limits, and moves the first multiplier that is off by more than `tolerance`.
   * Returns whether it did. With `countsOwnRisk`, the objective's risk is one more unit of the multiplier of a limit on it.
   */
  step(riskTolerance: f64, countsOwnRisk: bool, tolerance: f64): bool {
    const problem = this.problem;
    const multipliers = this.multipliers;
    this.miss = this.size = 0;
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = problem.riskLimit(k);
      if (!risk.isSoft) continue;
      this.size += risk.multiplier * multipliers.unitOf(k);
      const root = sqrt(larger(0, risk.value));
      const charge = (risk.multiplier + f64(countsOwnRisk && problem.isOwn(risk))) * root;
      const price = riskTolerance * risk.price;
      const surplus = price > 0 ? charge / price - 1.0 : 1;
      const lead = larger((risk.limit - risk.value) / multipliers.unitOf(k), surplus);
      const priced = (risk.multiplier * multipliers.sizeOf(k)) / multipliers.objectiveSize;
      const miss = lead < 0 ? -lead : smaller(lead, priced);
      if (miss > tolerance && this.move(k, lead, sqrt(risk.limit) / root - 1.0, surplus, price / root))
        return true;
      this.miss = larger(this.miss, miss);
    }
    return false;
  }

  private search(k: i32): SoftSearch {
    return changetype<SoftSearch>(this.searches[k]);
  }

  /** @param full - The multiplier that would charge the whole price at the present risk. */
  private move(k: i32, lead: f64, room: f64, surplus: f64, full: f64): bool {
    const risk = this.problem.riskLimit(k);
    const search = this.search(k);
    const multiplier = risk.multiplier;
    const typical = this.multipliers.objectiveSize / this.multipliers.sizeOf(k);
    if (!search.isBegun) search.root.begin(multiplier, 0, WIDEST * typical);
    const curvature = this.multipliers.curvature;
    // At first, a risk's root is taken to fall as fast as the curvature rises, or half as fast.
    const byRoom = multiplier - 2.0 * room * (curvature > 0 ? curvature : typical);
    let guess = smaller(byRoom, multiplier > 0 ? multiplier / (1.0 + surplus) : -surplus * full);
    if (search.isBegun) {
      const change = multiplier - search.multiplier;
      guess = smaller(
        secant(multiplier, change, room, search.room),
        secant(multiplier, change, surplus, search.surplus),
      );
    }
    search.isBegun = true;
    search.multiplier = multiplier;
    search.room = room;
    search.surplus = surplus;
    if (!search.root.follow(lead, guess > 0 && full > 0 ? smaller(guess, f64.MAX_VALUE) : -Infinity))
      return false;
    risk.multiplier = search.root.at;
    this.forget(k);
    this.multipliers.forget();
    return true;
  }
}

/** The root of a function that never falls, and has gone from `before` to `value` with the last change of `at`. */
function secant(at: f64, change: f64, value: f64, before: f64): f64 {
  const slope = (value - before) / change;
  return slope > 0 ? at - value / slope : value < 0 ? Infinity : 0;
}
