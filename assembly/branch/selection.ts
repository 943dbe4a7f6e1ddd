import { Curve, Curves } from "../curves/curve";
import { writeEnvelope } from "../curves/envelope";
import { Doubles, Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { larger, smaller } from "../linalg/vector";
import { Limits, SHORTFALL } from "../problem/limits";

/** A choice is one of these, or else the piece of its curve on which an asset is held. */
export const OPEN: i32 = -2;
export const OUT: i32 = -1;
/** Short, not held, and long. */
const MOST_PIECES: i32 = 3;

/**
 * What has been decided of each asset, and the bounds that follow. The weights that an asset may take are a curve,
 * with gaps where it would be under the least position. An open asset is solved on its envelope, which fills them.
 */
@final
export class Selection {
  readonly limits: Limits;
  readonly choices: Ints;
  /** The assets that may still be chosen. */
  slots: i32 = 0;
  private readonly positions: Curves;
  /** The bounds of each asset while it is open, and the choice that it starts with. */
  private readonly widest: Limits;
  private readonly firstChoices: Ints;
  private mostHeld: i32 = 0;
  private readonly envelope: Curve = Curve.withRoom(2 * MOST_PIECES);

  constructor(
    given: Limits,
    readonly maxAssets: i32,
    readonly minPosition: f64,
  ) {
    this.limits = given.withOwnBounds();
    this.widest = given.withOwnBounds();
    this.choices = ints(given.n);
    this.firstChoices = ints(given.n);
    this.positions = Curves.withRoom(given.n, MOST_PIECES);
  }

  /** Starts on these bounds. Returns false if they allow no selection. */
  begin(given: Limits): bool {
    const widest = this.widest;
    let isLongOnly = this.minPosition > 0;
    for (let i = 0; i < given.n; i++) {
      const least = this.isAsset(i) ? this.minPosition : 0;
      const positions = writePositions(this.positions[i], given.low[i], given.high[i], least);
      if (positions.count === 0) return false;
      const envelope = writeEnvelope(this.envelope, positions, given.low[i], given.high[i]);
      widest.low[i] = envelope.piece(0).low;
      widest.high[i] = envelope.last.high;
      isLongOnly = isLongOnly && widest.low[i] >= 0;
      const isNeverHeld = widest.low[i] === 0 && widest.high[i] === 0;
      this.firstChoices[i] = isNeverHeld ? OUT : this.mayLeave(i) ? OPEN : 0;
    }
    const fitting = isLongOnly ? (given.row(0).max + SHORTFALL) / this.minPosition : Infinity;
    this.mostHeld = i32(smaller(f64(min(this.maxAssets, given.n)), fitting)) + given.slacks;
    this.reset();
    return this.slots >= 0;
  }

  /** Leaves open all that the bounds do not decide. */
  reset(): void {
    this.slots = this.mostHeld;
    for (let i = 0; i < this.limits.n; i++) {
      this.choices[i] = OPEN;
      this.choose(i, this.firstChoices[i]);
    }
  }

  /** Whether the open assets with the highest caps can fill the slots up to the budget. Call it after `begin`. */
  canInvest(ranking: Ranking): bool {
    const high = this.limits.high;
    let total = 0.0;
    for (let i = 0; i < this.limits.n; i++) if (this.isHeld(i) && this.isAsset(i)) total += high[i];
    ranking.rank(high, this.limits.n, 0);
    for (let left = this.slots; left > 0 && ranking.remaining > 0; ) {
      const i = ranking.next();
      if (this.isHeld(i)) continue;
      total += high[i];
      left--;
    }
    return total >= this.limits.row(0).min - SHORTFALL;
  }

  /** Whether the bounds allow a position of that sign. */
  canHold(i: i32, isLong: bool): bool {
    return isLong ? this.widest.high[i] > 0 : this.widest.low[i] < 0;
  }

  mayLeave(i: i32): bool {
    return this.isAsset(i) && this.widest.low[i] <= 0 && this.widest.high[i] >= 0;
  }

  /** The piece that holds a weight of this sign, if the bounds allow it, and else the other. */
  sideOf(i: i32, weight: f64): i32 {
    return (weight < 0 && this.canHold(i, false)) || !this.canHold(i, true) ? 0 : this.positions[i].count - 1;
  }

  choose(i: i32, choice: i32): void {
    const limits = this.limits;
    this.slots += i32(this.isHeld(i)) - i32(choice > OUT);
    this.choices[i] = choice;
    limits.low[i] =
      choice === OUT ? 0 : choice === OPEN ? this.widest.low[i] : this.positions[i].piece(choice).low;
    limits.high[i] =
      choice === OUT ? 0 : choice === OPEN ? this.widest.high[i] : this.positions[i].piece(choice).high;
  }

  isHeld(i: i32): bool {
    return this.choices[i] > OUT;
  }

  /** Holds just the assets whose weight is not 0. */
  adopt(weights: Doubles): void {
    this.reset();
    for (let i = 0; i < this.limits.n; i++) {
      if (this.choices[i] === OPEN) this.choose(i, weights[i] === 0 ? OUT : this.sideOf(i, weights[i]));
    }
  }

  /** How many more open assets these weights hold than there are slots. */
  surplus(weights: Doubles): i32 {
    let held = 0;
    for (let i = 0; i < this.limits.n; i++) held += i32(this.choices[i] === OPEN && weights[i] !== 0);
    return held - this.slots;
  }

  /** The open asset to decide next: the largest of those at fault. It is -1 if the weights are a portfolio. */
  nextAsset(weights: Doubles): i32 {
    const hasSurplus = this.surplus(weights) > 0;
    let next = -1;
    let largest = 0.0;
    for (let i = 0; i < this.limits.n; i++) {
      const size = abs(weights[i]);
      if (this.choices[i] !== OPEN || size <= largest) continue;
      if (!hasSurplus && !this.isInGap(i, weights[i])) continue;
      largest = size;
      next = i;
    }
    return next;
  }

  isInGap(i: i32, weight: f64): bool {
    return this.positions[i].valueAt(weight) === Infinity;
  }

  /** A slack is held from the start, in a slot of its own. */
  private isAsset(i: i32): bool {
    return i < this.limits.n - this.limits.slacks;
  }
}

function writePositions(out: Curve, low: f64, high: f64, least: f64): Curve {
  out.clear();
  if (least === 0) return out.add(low, high);
  if (low <= -least) out.add(low, smaller(high, -least));
  if (low <= 0 && high >= 0) out.add(0, 0);
  if (high >= least) out.add(larger(low, least), high);
  return out;
}
