import { Doubles } from "../linalg/arrays";
import { larger, smaller } from "../linalg/vector";
import { Answers } from "./answers";
import { Dual } from "./dual";
import { MET, Program } from "./program";
import { Ranges } from "./ranges";

/** The smoothing's width, in the objective's units: at first, its fall in each round, and at the least. */
export const FIRST_WIDTH: f64 = 1e-4;
const NARROWING: f64 = 0.2;
const LEAST_WIDTH: f64 = 1e-10;
/** A round ends once a step promises less than this share of the width. */
const SETTLED: f64 = 0.3;
/** Where nothing hesitates the answers are orders, and the round goes on until a step promises only rounding. */
const EXACT: f64 = 1e-15;
const MOST_STEPS: i32 = 50;
const MOST_ROUNDS: i32 = 30;

/** The least objective within some ranges, if each variable may mix its values: the program on its convex envelopes. */
@final
export class Relaxation {
  readonly ranges: Ranges;
  readonly answers: Answers;
  readonly dual: Dual;
  /** The highest that any prices gave in the last solve. */
  bound: f64 = 0;
  /** The most by which mixes may miss a row when a round ends. A bound needs no such limit. */
  mostMiss: f64 = Infinity;

  constructor(private readonly program: Program) {
    const ranges = new Ranges(program);
    const answers = new Answers(program, ranges);
    this.ranges = ranges;
    this.answers = answers;
    this.dual = new Dual(program, answers);
  }

  /** About what it would cost to make variable i choose. */
  strainOf(i: i32): f64 {
    const spread = this.answers.choice(i).spread;
    if (spread === 0) return 0;
    const variance = this.program.risk.diagonal[i] + this.program.coupling(i, i);
    return spread * (0.5 * this.dual.weight * variance + LEAST_WIDTH);
  }

  get strain(): f64 {
    let strain = 0.0;
    for (let i = 0; i < this.program.n; i++) strain += this.strainOf(i);
    return strain;
  }

  /** -1 if none hesitates. */
  mostStrained(): i32 {
    let most = 0.0;
    let variable = -1;
    for (let i = 0; i < this.program.n; i++) {
      const strain = this.strainOf(i);
      if (this.answers.choice(i).spread === 0 || strain < most) continue;
      most = strain;
      variable = i;
    }
    return variable;
  }

  /** Writes, for each run in the ranges, a bound on all orders that use it. */
  writeFloors(out: Doubles): void {
    const replier = this.answers.replier;
    for (let i = 0; i < this.program.n; i++) {
      const range = this.ranges.at(i);
      let least = Infinity;
      for (let run = range.firstRun; run <= range.lastRun; run++)
        least = smaller(least, replier.reply(run).least);
      for (let run = range.firstRun; run <= range.lastRun; run++)
        out[run] = this.dual.bound + (replier.reply(run).least - least);
    }
  }

  /**
   * Climbs from `prices`, in rounds of ever narrower smoothing, until little more is to be gained.
   * @param cutoff - A bound that is enough.
   * @param share - What may be left to gain, as a share of the way to the cutoff or of the strain.
   * @param tolerance - What may be left in any case.
   */
  solve(prices: Doubles, width: f64, cutoff: f64, share: f64, tolerance: f64): void {
    const dual = this.dual;
    this.bound = -Infinity;
    dual.width = larger(width, LEAST_WIDTH);
    dual.moveTo(prices);
    for (let round = 0; round < MOST_ROUNDS; round++) {
      if (!this.climb(cutoff)) return;
      const room = smaller(cutoff - this.bound, this.strain);
      if (dual.slack <= larger(share * room, tolerance)) return;
      for (let i = 0; i < this.program.n; i++)
        this.answers.replier.recentre(i, this.ranges.at(i).firstRun, this.ranges.at(i).lastRun);
      dual.narrow(larger(NARROWING, LEAST_WIDTH / dual.width));
    }
    this.climb(cutoff);
  }

  /** Returns whether another round could follow. */
  private climb(cutoff: f64): bool {
    const dual = this.dual;
    let lastMiss = Infinity;
    for (let steps = 0; steps <= MOST_STEPS; steps++) {
      this.bound = larger(this.bound, dual.bound);
      if (this.bound >= cutoff || !dual.aim()) return false;
      const isMet = dual.miss <= 0.01 * MET || (dual.miss <= MET && dual.miss >= lastMiss);
      const isSettled =
        this.answers.hesitating > 0
          ? dual.decrement <= SETTLED * dual.width && dual.miss <= this.mostMiss
          : isMet && dual.decrement <= EXACT;
      if (isSettled || dual.decrement <= 0 || steps === MOST_STEPS) break;
      lastMiss = dual.miss;
      dual.searchLine(cutoff);
    }
    return true;
  }
}
