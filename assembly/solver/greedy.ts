import { Doubles, doubles } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { smaller } from "../linalg/vector";
import { Limits, SHORTFALL } from "../problem/limits";

/** A cheap start, which needs no covariance and mostly meets the limits. Phase one sees to the rest. */
@final
export class Greedy {
  private readonly ranking: Ranking;
  /** How far each row's total may still rise. */
  private readonly room: Doubles;

  constructor(n: i32, rows: i32) {
    this.ranking = new Ranking(n);
    this.room = doubles(rows);
  }

  /** Moves the weights within their bounds, and spends what is left of the budget on the highest scores. */
  fill(weights: Doubles, limits: Limits, scores: Doubles): void {
    const n = limits.n;
    const room = this.room;
    limits.clamp(weights, weights);
    room[0] = limits.investment - limits.row(0).total(weights, n);
    if (room[0] <= SHORTFALL) return;
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      room[r] = row.hasKinks ? Infinity : row.max - row.total(weights, n);
    }
    this.spend(weights, limits, scores, limits.rows);
    if (room[0] > SHORTFALL) this.spend(weights, limits, scores, 1);
  }

  /** Heeds the first `rows` rows. */
  private spend(weights: Doubles, limits: Limits, scores: Doubles, rows: i32): void {
    const room = this.room;
    const ranking = this.ranking.rank(scores, limits.n, -Infinity);
    while (room[0] > SHORTFALL && ranking.remaining > 0) {
      const i = ranking.next();
      let added = room[0];
      for (let r = 1; r < rows; r++) {
        const coefficient = limits.row(r).coefficients[i];
        if (coefficient > 0) added = smaller(added, room[r] / coefficient);
      }
      if (added <= SHORTFALL) continue;
      const filled = smaller(weights[i] + added, limits.high[i]);
      for (let r = 0; r < rows; r++) room[r] -= limits.row(r).coefficients[i] * (filled - weights[i]);
      weights[i] = filled;
    }
  }
}
