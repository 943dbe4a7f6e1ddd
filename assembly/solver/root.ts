import { clamp } from "../linalg/vector";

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
  private least: f64 = 0;
  private most: f64 = 0;
  private low: f64 = 0;
  private high: f64 = 0;
  private previous: f64 = 0;
  private previousValue: f64 = 0;
  private factor: f64 = 0;
  private steps: i32 = 0;

  /** It looks no further than `least` and `most`. */
  begin(guess: f64, least: f64, most: f64): void {
    this.at = clamp(guess, least, most);
    this.least = least;
    this.most = most;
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
    if (this.low === this.most || this.high === this.least || this.high - this.low <= NARROWEST * this.low)
      return false;
    let next = at - (value * (at - this.previous)) / (value - this.previousValue);
    // Every third step ignores the secant, which could otherwise creep along one side.
    if (++this.steps % 3 === 0 || !(next > this.low && next < this.high)) next = this.bisect(at, value);
    this.previous = at;
    this.previousValue = value;
    this.at = clamp(next, this.least, this.most);
    return true;
  }

  /** On a logarithmic scale. Towards an end that is still open, each step is the square of the last. */
  private bisect(at: f64, value: f64): f64 {
    if (this.low > 0 && this.high < Infinity) return sqrt(this.low) * sqrt(this.high);
    const factor = this.factor;
    this.factor *= factor;
    return value < 0 ? at * factor : at / factor;
  }
}
