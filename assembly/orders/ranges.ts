import { reserve } from "../arena";
import { Doubles } from "../linalg/arrays";
import { larger, smaller } from "../linalg/vector";
import { Program } from "./program";

/** What is left to a variable: its runs from `firstRun` to `lastRun`, and in them the values from `low` to `high`. */
@unmanaged
@final
export class Range {
  firstRun: i32;
  lastRun: i32;
  low: f64;
  high: f64;

  set(firstRun: i32, lastRun: i32, low: f64, high: f64): void {
    this.firstRun = firstRun;
    this.lastRun = lastRun;
    this.low = low;
    this.high = high;
  }

  /** Keeps one side of a choice: of that between x and x + 1 in a run, or if x is infinite between the run and the next. */
  keep(run: i32, x: f64, isUpper: bool): void {
    if (!isUpper) this.narrow(0, run, -Infinity, x);
    else if (x === Infinity) this.narrow(run + 1, i32.MAX_VALUE);
    else this.narrow(run, i32.MAX_VALUE, x + 1.0);
  }

  narrow(firstRun: i32, lastRun: i32, low: f64 = -Infinity, high: f64 = Infinity): void {
    this.firstRun = max(this.firstRun, firstRun);
    this.lastRun = min(this.lastRun, lastRun);
    this.low = larger(this.low, low);
    this.high = smaller(this.high, high);
  }
}

/** A range for each variable. */
@final
export class Ranges {
  private readonly ranges: usize;

  constructor(private readonly program: Program) {
    this.ranges = reserve(program.n * offsetof<Range>());
    this.open();
  }

  at(i: i32): Range {
    return changetype<Range>(this.ranges + i * offsetof<Range>());
  }

  copy(other: Ranges): void {
    memory.copy(this.ranges, other.ranges, this.program.n * offsetof<Range>());
  }

  /** Drops outer runs whose floors reach the cutoff, but never a variable's last. Returns the lowest such floor. */
  dropRuns(floors: Doubles, cutoff: f64): f64 {
    let lowest = Infinity;
    for (let i = 0; i < this.program.n; i++) {
      const range = this.at(i);
      while (range.firstRun < range.lastRun && floors[range.firstRun] >= cutoff)
        lowest = smaller(lowest, floors[range.firstRun++]);
      while (range.firstRun < range.lastRun && floors[range.lastRun] >= cutoff)
        lowest = smaller(lowest, floors[range.lastRun--]);
    }
    return lowest;
  }

  open(): void {
    const firstRuns = this.program.firstRuns;
    for (let i = 0; i < this.program.n; i++)
      this.at(i).set(firstRuns[i], firstRuns[i + 1] - 1, -Infinity, Infinity);
  }
}
