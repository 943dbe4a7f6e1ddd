/** A search that runs this far from its start in one direction has no root that way. */
const WIDEST_FACTOR: f64 = 1e30;
/** Ends that differ by less than this share hold no further number that a solve could tell from them. */
const NARROWEST: f64 = 1e-14;

/**
 * Finds the positive root of a function that rises through zero once, by the secant method within a bracket.
 * The functions here are linear on each face, so two points on the last face give the root exactly.
 */
@final
export class Root {
  /** Where to evaluate next. */
  at: f64 = 0;
  private low: f64 = 0;
  private high: f64 = 0;
  private previous: f64 = 0;
  private previousValue: f64 = 0;
  private factor: f64 = 0;
  private steps: i32 = 0;

  begin(guess: f64): void {
    this.at = guess;
    this.low = 0;
    this.high = Infinity;
    this.previous = this.previousValue = NaN;
    this.factor = 2;
    this.steps = 0;
  }

  /** Whether the function was negative at every point that was tried. */
  get isAboveAll(): bool {
    return this.high === Infinity;
  }

  /** Takes the value at `at`, and moves `at`. Returns false where no further point is worth trying. */
  next(value: f64): bool {
    const at = this.at;
    if (value < 0) this.low = at;
    else this.high = at;
    const secant = at - (value * (at - this.previous)) / (value - this.previousValue);
    this.previous = at;
    this.previousValue = value;
    if (this.high - this.low <= NARROWEST * this.low || this.factor > WIDEST_FACTOR) return false;
    // Every third step ignores the secant, which could otherwise creep along one side.
    if (++this.steps % 3 !== 0 && secant > this.low && secant < this.high) this.at = secant;
    else if (this.low > 0 && this.high < Infinity) this.at = sqrt(this.low) * sqrt(this.high);
    else {
      this.at = value < 0 ? at * this.factor : at / this.factor;
      this.factor *= this.factor;
    }
    return true;
  }
}
