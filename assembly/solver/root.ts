import { clamp, smaller } from "../linalg/vector";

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
  /** Of `follow`: the smallest value so far, and the steps since one was half that. */
  private closest: f64 = 0;
  private slowSteps: i32 = 0;
  private hasTriedLeast: bool = false;

  /** @param longestStride - The largest factor by which one step moves towards an open end. */
  constructor(private readonly longestStride: f64 = Infinity) {}

  /** It looks no further than `least` and `most`. */
  begin(guess: f64, least: f64, most: f64): void {
    this.at = clamp(guess, least, most);
    this.least = least;
    this.most = most;
    this.low = 0;
    this.high = Infinity;
    this.previous = this.previousValue = NaN;
    this.factor = 2;
    this.steps = this.slowSteps = 0;
    this.closest = Infinity;
    this.hasTriedLeast = false;
  }

  brackets(at: f64): bool {
    return at > this.low && at < this.high;
  }

  /** Takes the value at `at`, and moves `at`. Returns false where no further point is worth trying. */
  next(value: f64): bool {
    const at = this.at;
    if (!this.narrow(value)) return false;
    let next = at - (value * (at - this.previous)) / (value - this.previousValue);
    // Every third step ignores the secant, which could otherwise creep along one side.
    if (++this.steps % 3 === 0 || !this.brackets(next)) next = this.bisect(at, value);
    this.previous = at;
    this.previousValue = value;
    this.at = clamp(next, this.least, this.most);
    return true;
  }

  /**
   * The same, with the caller's guess at the root in place of the secant. Minus infinity tries `least`. Guesses that
   * get no nearer are stretched, as a solver does not move for a change that is under its tolerance.
   */
  follow(value: f64, guess: f64): bool {
    const at = this.at;
    if (!this.narrow(value)) return false;
    this.slowSteps = abs(value) > 0.5 * this.closest ? this.slowSteps + 1 : 0;
    this.closest = smaller(this.closest, abs(value));
    let next = guess;
    for (let k = 1; k < this.slowSteps; k++) next = at + 4.0 * (next - at);
    if (at > 0 || !this.brackets(next)) {
      const isClosed = this.low > 0 && this.high < Infinity;
      const isNear = isClosed || (next <= at * this.factor && next >= at / this.factor);
      if (!isNear || !this.brackets(next)) next = this.bisect(at, value);
    }
    const triesLeast = guess === -Infinity && this.low === 0 && !this.hasTriedLeast;
    this.at = triesLeast ? this.least : clamp(next, this.least, this.most);
    return true;
  }

  /** Returns whether anything is left between the ends. */
  private narrow(value: f64): bool {
    if (value < 0) this.low = this.at;
    else this.high = this.at;
    this.hasTriedLeast = this.hasTriedLeast || this.at === this.least;
    return this.low < this.most && this.high > this.least && this.high - this.low > NARROWEST * this.low;
  }

  /** On a logarithmic scale. Towards an end that is still open, each step is the square of the last. */
  private bisect(at: f64, value: f64): f64 {
    if (this.low > 0 && this.high < Infinity) return sqrt(this.low) * sqrt(this.high);
    const factor = this.factor;
    this.factor = smaller(factor * factor, this.longestStride);
    return value < 0 && at > 0 ? at * factor : this.high / factor;
  }
}
