import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { addScaled, copy, fill, larger } from "../linalg/vector";
import { MET, Program } from "./program";
import { Ranges } from "./ranges";
import { Relaxation } from "./relaxation";

/** A gain under this is not worth a solve. */
const LEAST_GAIN: f64 = 1e-7;
/** Two variables that trade places stand in for each other, so the one that leaves costs about this share of its estimate. */
const RELIEF: f64 = 0.25;

/**
 * A local search on the run that each variable is in, while the values within the runs follow. It matters where the
 * relaxation is loose, as under a full covariance, whose diagonal hides most of what a move costs.
 */
@final
export class Exchanges {
  /** By variable: its run; the best other one, and what going there would about gain; 1 if that has failed. */
  private readonly runs: Ints;
  private readonly others: Ints;
  private readonly gains: Doubles;
  private readonly hasFailed: Ints;
  /** By variable, and in it by curved row: what the exchange would add. */
  private readonly changes: Doubles;
  /** The curved rows' totals, now and with the exchanges that are being tried. */
  private readonly totals: Doubles;
  private readonly tried: Doubles;
  private readonly prices: Doubles;
  private readonly ranking: Ranking;
  /** The ranges at the start. A whole value that they have settled must not become a mix again. */
  private readonly given: Ranges;

  constructor(
    private readonly program: Program,
    private readonly relaxation: Relaxation,
  ) {
    this.runs = ints(program.n);
    this.others = ints(program.n);
    this.gains = doubles(program.n);
    this.hasFailed = ints(program.n);
    this.changes = doubles(program.n * program.curved);
    this.totals = doubles(program.curved);
    this.tried = doubles(program.curved);
    this.prices = doubles(program.risk.rank + program.rows);
    this.given = new Ranges(program);
    this.ranking = new Ranking(program.n);
  }

  /** Starts from the relaxation's likeliest runs, and leaves it solved on the best that it finds. */
  improve(effort: f64): void {
    const relaxation = this.relaxation;
    const dual = relaxation.dual;
    const width = dual.width;
    const end = dual.work + effort;
    this.given.copy(relaxation.ranges);
    for (let i = 0; i < this.program.n; i++) {
      this.runs[i] = relaxation.answers.likeliestRun(i);
      this.hasFailed[i] = 0;
    }
    copy(this.prices, dual.prices, this.program.risk.rank + this.program.rows);
    this.restore();
    let value = this.solve(width, Infinity);
    this.estimate();
    for (let most = this.program.n, isSolved = true; ; ) {
      const count = dual.work < end ? this.choose(most) : 0;
      if (count === 0) {
        if (!isSolved) this.solve(width, Infinity);
        return;
      }
      isSolved = this.solve(width, value - LEAST_GAIN) < value - LEAST_GAIN;
      for (let i = 0; i < this.program.n; i++) {
        const run = relaxation.ranges.at(i).firstRun;
        if (isSolved) this.runs[i] = run;
        else if (count === 1 && run !== this.runs[i] && this.gains[i] > 0) this.hasFailed[i] = 1;
      }
      most = isSolved ? count + 1 : max(1, count / 3);
      if (!isSolved) {
        this.restore();
        continue;
      }
      value = relaxation.bound;
      this.estimate();
    }
  }

  private restore(): void {
    for (let i = 0; i < this.program.n; i++) this.place(i, this.runs[i]);
  }

  private place(i: i32, run: i32): void {
    const given = this.given.at(i);
    const isWithin = this.program.run(run).high >= given.low && this.program.run(run).low <= given.high;
    this.relaxation.ranges
      .at(i)
      .set(run, run, isWithin ? given.low : -Infinity, isWithin ? given.high : Infinity);
  }

  private solve(width: f64, cutoff: f64): f64 {
    this.relaxation.solve(this.prices, width, cutoff, 0.2, LEAST_GAIN);
    return this.relaxation.bound;
  }

  /** To second order: each variable answers to the prices, and to how its own move would change them. */
  private estimate(): void {
    const program = this.program;
    const dual = this.relaxation.dual;
    const replier = this.relaxation.answers.replier;
    copy(this.prices, dual.prices, program.risk.rank + program.rows);
    copy(this.totals, this.relaxation.answers.totals, program.curved);
    for (let i = 0; i < program.n; i++) {
      this.gains[i] = -Infinity;
      if (program.firstRuns[i + 1] - program.firstRuns[i] === 1) continue;
      const size = program.variable(i).size;
      const own = replier.reply(this.runs[i]);
      const from = own.x + own.share;
      const changes = this.changes.from(i * program.curved);
      fill(changes, 0, program.curved);
      program.addSlopes(changes, 1.0 / size, i, own.segment, from);
      // The variable's own response is no help once it has left.
      const stiffness = dual.stiffnessOf(i, changes) * size * size;
      const pull = stiffness / larger(1.0 - stiffness * own.response, 1e-6);
      replier.pose(i, dual.slopes[i]);
      for (let run = program.firstRuns[i]; run < program.firstRuns[i + 1]; run++) {
        if (run === this.runs[i]) continue;
        const reply = replier.pulled(run, pull, from);
        if (own.mixed - reply.smoothed <= this.gains[i]) continue;
        this.gains[i] = own.mixed - reply.smoothed;
        this.others[i] = run;
        fill(changes, 0, program.curved);
        program.addLevels(changes, 1.0, i, reply.segment, reply.x);
        program.addLevels(changes, -1.0, i, own.segment, own.x);
      }
    }
  }

  /** Makes up to `most` of the exchanges that gain the most. One that passes a limit on a count takes another along. */
  private choose(most: i32): i32 {
    const program = this.program;
    const ranking = this.ranking.rank(this.gains, program.n, LEAST_GAIN);
    let count = 0;
    copy(this.tried, this.totals, program.curved);
    while (ranking.remaining > 0 && count < most) {
      const i = ranking.next();
      if (this.hasFailed[i] || this.relaxation.ranges.at(i).firstRun !== this.runs[i]) continue;
      if (!this.fits(i, -1)) {
        const partner = this.partnerOf(i);
        if (partner < 0) continue;
        this.exchange(partner);
      }
      this.exchange(i);
      count++;
    }
    return count;
  }

  private partnerOf(i: i32): i32 {
    let partner = -1;
    let highest = -this.gains[i] / RELIEF;
    for (let j = 0; j < this.program.n; j++) {
      const isFree = j !== i && this.relaxation.ranges.at(j).firstRun === this.runs[j];
      if (!(isFree && this.gains[j] > highest && this.fits(i, j))) continue;
      highest = this.gains[j];
      partner = j;
    }
    return partner;
  }

  /** Whether the counts allow the exchange of i, with that of j unless it is -1. No values could make up for them. */
  private fits(i: i32, j: i32): bool {
    const curved = this.program.curved;
    for (let row = 1; row < curved; row++) {
      const total =
        this.tried[row] + this.changes[i * curved + row] + (j < 0 ? 0 : this.changes[j * curved + row]);
      if (this.program.isCount[row] && total > this.program.row(row).max + MET) return false;
    }
    return true;
  }

  private exchange(i: i32): void {
    const curved = this.program.curved;
    addScaled(this.tried, this.tried, 1.0, this.changes.from(i * curved), curved);
    this.place(i, this.others[i]);
  }
}
