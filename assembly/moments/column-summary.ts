import { Doubles, doubles, NONE } from "../linalg/arrays";
import { copy } from "../linalg/vector";
import { summarizeColumns } from "./rows";

/** Each column's mean and sum of squares, for windows that grow from one first row: only the new rows are read. */
@final
export class ColumnSummary {
  private rows: Doubles = NONE;
  private count: i32 = 0;
  private readonly mean: Doubles;
  private readonly squares: Doubles;

  constructor(private readonly n: i32) {
    this.mean = doubles(n);
    this.squares = doubles(n);
  }

  /** As `summarizeColumns`. The new rows are merged in as by Chan, Golub and LeVeque. */
  write(mean: Doubles, squares: Doubles, rows: Doubles, count: i32): void {
    const n = this.n;
    const known = rows === this.rows && count > this.count ? this.count : 0;
    summarizeColumns(mean, squares, rows.from(known * n), count - known, n);
    const share = f64(count - known) / f64(count);
    for (let i = 0; i < n && known > 0; i++) {
      const gap = mean[i] - this.mean[i];
      squares[i] += this.squares[i] + f64(known) * share * gap * gap;
      mean[i] = this.mean[i] + share * gap;
    }
    copy(this.mean, mean, n);
    copy(this.squares, squares, n);
    this.rows = rows;
    this.count = count;
  }
}
