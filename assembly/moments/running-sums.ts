import { Doubles, doubles } from "../linalg/arrays";
import { copy, fill, larger } from "../linalg/vector";
import { summarizeColumns } from "./rows";

/** Once removals have cancelled all but this share of a sum of squares, its rounding error would show. */
export const CANCELLED: f64 = 1e-3;
/** Beyond one in this many rows of a window, moving a column of products costs more than a new one. */
export const ROWS_PER_MOVE: i32 = 8;

/** Each asset's sum and sum of squares over a window that moves forward, about the mean of an earlier window. */
@final
export class RunningSums {
  start: i32 = 0;
  end: i32 = 0;
  /** The rows that entered or left in the last move, and the moves since `centre` was set. */
  moved: i32 = 0;
  moves: i32 = 0;
  readonly centre: Doubles;
  readonly sums: Doubles;
  private readonly squares: Doubles;
  private readonly peaks: Doubles;

  constructor(
    readonly data: Doubles,
    readonly n: i32,
  ) {
    this.centre = doubles(n);
    this.sums = doubles(n);
    this.squares = doubles(n);
    this.peaks = doubles(n);
  }

  /** Whether products over that earlier window are worth moving to this one. */
  isNear(start: i32, end: i32): bool {
    const moved = this.start - start + this.end - end;
    return start <= this.start && end <= this.end && ROWS_PER_MOVE * moved < this.end - this.start;
  }

  /** Moves to the rows from `start` to `end`, and writes their means and their sums of squares about those. */
  summarize(mean: Doubles, squares: Doubles, start: i32, end: i32): void {
    const n = this.n;
    const lastStart = this.start;
    const lastEnd = this.end;
    this.start = start;
    this.end = end;
    this.moved = start - lastStart + end - lastEnd;
    this.moves++;
    if (lastStart <= start && lastEnd <= end && this.moved < end - start) {
      this.add(mean, squares, lastEnd, end, 1);
      this.add(mean, squares, lastStart, start, -1);
      if (this.write(mean, squares)) return;
    }
    summarizeColumns(mean, squares, this.data.from(start * n), end - start, n);
    copy(this.centre, mean, n);
    copy(this.squares, squares, n);
    copy(this.peaks, squares, n);
    fill(this.sums, 0, n);
    this.moves = 0;
  }

  /** Adds the rows from `start` to `end`, or takes them out. `mean` and `squares` are overwritten. */
  private add(mean: Doubles, squares: Doubles, start: i32, end: i32, sign: f64): void {
    if (start === end) return;
    summarizeColumns(mean, squares, this.data.from(start * this.n), end - start, this.n);
    const count = sign * f64(end - start);
    for (let i = 0; i < this.n; i++) {
      const gap = mean[i] - this.centre[i];
      this.sums[i] += count * gap;
      this.squares[i] += sign * squares[i] + count * gap * gap;
      this.peaks[i] = larger(this.peaks[i], this.squares[i]);
    }
  }

  /** Returns false where too much has cancelled, as when an outlier leaves or an asset stops moving. */
  private write(mean: Doubles, squares: Doubles): bool {
    const share = 1.0 / f64(this.end - this.start);
    for (let i = 0; i < this.n; i++) {
      const offset = share * this.sums[i];
      mean[i] = this.centre[i] + offset;
      squares[i] = this.squares[i] - offset * this.sums[i];
      if (!(squares[i] >= CANCELLED * this.peaks[i])) return false;
    }
    return true;
  }
}
