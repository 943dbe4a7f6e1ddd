import { Doubles, doubles } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { larger, smaller } from "../linalg/vector";
import { Limits, SHORTFALL } from "../problem/limits";

/** A cheap start, which needs no covariance and mostly meets the limits. Phase one sees to the rest. */
@final
export class Greedy {
  private readonly ranking: Ranking;
  /** How far each row's total may still rise, and how far it must. */
  private readonly room: Doubles;
  private readonly need: Doubles;

  constructor(n: i32, rows: i32) {
    this.ranking = new Ranking(n);
    this.room = doubles(rows);
    this.need = doubles(rows);
  }

  /** Moves the weights within their bounds, and spends what is left of their usual sum on the highest scores. */
  fill(weights: Doubles, limits: Limits, scores: Doubles): void {
    const n = limits.n;
    const room = this.room;
    limits.clamp(weights, weights);
    room[0] = limits.usualSum - limits.row(0).total(weights, n);
    if (room[0] <= SHORTFALL) return;
    let hasNeeds = false;
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      const total = row.total(weights, n);
      room[r] = row.hasKinks ? Infinity : row.max - total;
      this.need[r] = row.hasKinks ? 0 : row.min - total;
      hasNeeds = hasNeeds || this.need[r] > 0;
    }
    if (hasNeeds) this.spend(weights, limits, scores, limits.rows, true);
    if (room[0] > SHORTFALL) this.spend(weights, limits, scores, limits.rows, false);
    if (room[0] > SHORTFALL) this.spend(weights, limits, scores, 1, false);
  }

  /** Heeds the first `rows` rows, and may add only what some row needs to reach its least. */
  private spend(weights: Doubles, limits: Limits, scores: Doubles, rows: i32, onlyNeeds: bool): void {
    const room = this.room;
    const ranking = this.ranking.rank(scores, limits.n, -Infinity);
    while (room[0] > SHORTFALL && ranking.remaining > 0) {
      const i = ranking.next();
      let added = room[0];
      let needed = onlyNeeds ? 0.0 : Infinity;
      for (let r = 1; r < rows; r++) {
        const coefficient = limits.row(r).coefficients[i];
        if (!(coefficient > 0)) continue;
        added = smaller(added, room[r] / coefficient);
        needed = larger(needed, this.need[r] / coefficient);
      }
      added = smaller(added, needed);
      if (added <= SHORTFALL) continue;
      const filled = smaller(weights[i] + added, limits.high[i]);
      for (let r = 0; r < rows; r++) {
        const rise = limits.row(r).coefficients[i] * (filled - weights[i]);
        room[r] -= rise;
        this.need[r] -= rise;
      }
      weights[i] = filled;
    }
  }
}
