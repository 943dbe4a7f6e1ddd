import { Doubles, doubles } from "../linalg/arrays";
import { copy, dot } from "../linalg/vector";
import { Limits } from "../problem/limits";
import { Box } from "./box";

/** Whether the sum is fixed, and the other rows are groups that share no weight. */
export function areDisjoint(limits: Limits): bool {
  if (limits.hasKinks || limits.row(0).min < limits.row(0).max) return false;
  for (let i = 0; i < limits.n; i++) {
    let groups = 0;
    for (let r = 1; r < limits.rows; r++) {
      const coefficient = limits.row(r).coefficients[i];
      if (coefficient !== 0 && (coefficient !== 1 || ++groups > 1)) return false;
    }
  }
  return true;
}

/**
 * Projects onto limits whose groups share no weight, in linear time. A group's members move together as
 * the shift of `Box` changes, so their weights at the group's two limits can simply serve as their bounds.
 */
@final
export class DisjointRows {
  private readonly group: Box;
  private readonly whole: Box;

  constructor(n: i32) {
    this.group = new Box(n, doubles(n), doubles(n));
    this.whole = new Box(n, doubles(n), doubles(n));
  }

  project(out: Doubles, point: Doubles, limits: Limits): void {
    const n = limits.n;
    copy(this.whole.low, limits.low, n);
    copy(this.whole.high, limits.high, n);
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      const members = row.coefficients;
      for (let i = 0; i < n; i++) {
        this.group.low[i] = members[i] * limits.low[i];
        this.group.high[i] = members[i] * limits.high[i];
      }
      if (row.min > dot(members, limits.low, n)) this.tighten(this.whole.low, out, point, members, row.min);
      if (row.max < dot(members, limits.high, n)) this.tighten(this.whole.high, out, point, members, row.max);
    }
    this.whole.total = limits.row(0).min;
    this.whole.project(out, point);
  }

  private tighten(bounds: Doubles, spare: Doubles, point: Doubles, members: Doubles, total: f64): void {
    this.group.total = total;
    this.group.project(spare, point);
    for (let i = 0; i < this.group.n; i++) if (members[i] !== 0) bounds[i] = spare[i];
  }
}
