import { Doubles, Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { larger, smaller } from "../linalg/vector";
import { Limits, SHORTFALL } from "../problem/limits";

export enum Choice {
  Open,
  /** Held, and at least the least position in size. Without a least position, `Long` stands for either sign. */
  Long,
  Short,
  Out,
}

/** What has been decided of each asset, and the bounds that follow. */
@final
export class Selection {
  readonly limits: Limits;
  readonly choices: Ints;
  /** The assets that may still be chosen. */
  slots: i32 = 0;
  private given: Limits;

  constructor(
    given: Limits,
    readonly maxAssets: i32,
    readonly minPosition: f64,
  ) {
    this.limits = given.withOwnBounds();
    this.choices = ints(given.n);
    this.given = given;
  }

  /** Leaves open all that these bounds do not decide. Returns false if they allow no selection. */
  reset(given: Limits): bool {
    this.given = given;
    this.slots = this.maxAssets;
    let isLongOnly = this.minPosition > 0;
    for (let i = 0; i < given.n && isLongOnly; i++) isLongOnly = given.low[i] >= 0;
    if (isLongOnly)
      this.slots = i32(smaller(f64(this.slots), (given.row(0).max + SHORTFALL) / this.minPosition));
    for (let i = 0; i < given.n; i++) {
      const forced = given.low[i] > 0 ? Choice.Long : given.high[i] < 0 ? Choice.Short : Choice.Open;
      const canHold = this.canHold(i, true) || this.canHold(i, false);
      if (forced !== Choice.Open && !canHold) return false;
      this.choices[i] = Choice.Open;
      this.choose(i, canHold ? forced : Choice.Out);
    }
    return this.slots >= 0;
  }

  /** Whether the open assets with the highest caps can fill the slots up to the budget. Call it after `reset`. */
  canInvest(ranking: Ranking): bool {
    const high = this.limits.high;
    let total = 0.0;
    for (let i = 0; i < this.given.n; i++) if (this.isHeld(i)) total += high[i];
    ranking.rank(high, this.given.n, 0);
    for (let left = this.slots; left > 0 && ranking.remaining > 0; ) {
      const i = ranking.next();
      if (this.isHeld(i)) continue;
      total += high[i];
      left--;
    }
    return total >= this.given.row(0).min - SHORTFALL;
  }

  /** Whether the bounds allow a position of that sign. */
  canHold(i: i32, isLong: bool): bool {
    const most = isLong ? this.given.high[i] : -this.given.low[i];
    return most > 0 && most >= this.minPosition;
  }

  allows(i: i32, choice: Choice): bool {
    if (choice === Choice.Out) return this.given.low[i] <= 0 && this.given.high[i] >= 0;
    return this.minPosition === 0 ? choice === Choice.Long : this.canHold(i, choice === Choice.Long);
  }

  /** The choice that holds a weight of this sign, if the bounds allow it, and else the other. */
  sideOf(i: i32, weight: f64): Choice {
    return (weight < 0 && this.allows(i, Choice.Short)) || !this.allows(i, Choice.Long)
      ? Choice.Short
      : Choice.Long;
  }

  choose(i: i32, choice: Choice): void {
    const least = this.minPosition;
    this.slots += i32(this.isHeld(i));
    this.choices[i] = choice;
    this.slots -= i32(this.isHeld(i));
    this.limits.low[i] = choice === Choice.Out ? 0 : this.given.low[i];
    this.limits.high[i] = choice === Choice.Out ? 0 : this.given.high[i];
    if (least > 0 && choice === Choice.Long) this.limits.low[i] = larger(this.given.low[i], least);
    if (least > 0 && choice === Choice.Short) this.limits.high[i] = smaller(this.given.high[i], -least);
  }

  isHeld(i: i32): bool {
    return this.choices[i] === Choice.Long || this.choices[i] === Choice.Short;
  }

  /** Holds just the assets whose weight is not 0. */
  adopt(weights: Doubles): void {
    this.reset(this.given);
    for (let i = 0; i < this.given.n; i++) {
      if (this.choices[i] === Choice.Open)
        this.choose(i, weights[i] === 0 ? Choice.Out : this.sideOf(i, weights[i]));
    }
  }

  /** How many more open assets these weights hold than there are slots. */
  surplus(weights: Doubles): i32 {
    let held = 0;
    for (let i = 0; i < this.given.n; i++) held += i32(this.choices[i] === Choice.Open && weights[i] !== 0);
    return held - this.slots;
  }

  /** The open asset to decide next: the largest of those at fault. It is -1 if the weights are a portfolio. */
  nextAsset(weights: Doubles): i32 {
    const most = this.surplus(weights) > 0 ? Infinity : this.minPosition;
    let next = -1;
    let largest = 0.0;
    for (let i = 0; i < this.given.n; i++) {
      const size = abs(weights[i]);
      if (this.choices[i] !== Choice.Open || size >= most || size <= largest) continue;
      largest = size;
      next = i;
    }
    return next;
  }
}
