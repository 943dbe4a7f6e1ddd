import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { clamp, dot, fill, smaller } from "../linalg/vector";
import { Program } from "./program";
import { Relaxation } from "./relaxation";

/** The values tried on each side of a run's best. */
const REACH: i32 = 2;
/** Beyond the cheapest changes, others hardly ever pay. */
export const MOST_CHANGES: i32 = 256;

/**
 * The cheapest changes to some orders, at the relaxation's prices. Each variable that has one is a slot, whose options
 * are to stay and then its changes, the cheapest first. The slots are in that order too.
 */
@final
export class Options {
  slots: i32 = 0;
  /** By slot. */
  readonly variables: Ints = ints(MOST_CHANGES);
  readonly firsts: Ints = ints(MOST_CHANGES + 1);
  /** By pair of slots, in rows of `slots`: the entry of GGᵀ. */
  readonly couplings: Doubles;
  /** By option: its value of the variable, and how far that moves the weight. */
  readonly values: Doubles = doubles(2 * MOST_CHANGES);
  readonly moves: Doubles = doubles(2 * MOST_CHANGES);
  /** The rows' totals if all stay. */
  readonly totals: Doubles;
  private readonly levels: Doubles;
  private readonly pulls: Doubles;
  /** By candidate for a change. `savings` are negative. */
  private readonly owners: Ints;
  private readonly candidates: Doubles;
  private readonly savings: Doubles;
  private readonly ranking: Ranking;
  private readonly chosen: Ints = ints(MOST_CHANGES);

  constructor(
    private readonly program: Program,
    private readonly relaxation: Relaxation,
  ) {
    const most = (2 * REACH + 1) * program.firstRuns[program.n];
    const slots = min(program.n, MOST_CHANGES);
    this.couplings = doubles(slots * slots);
    this.totals = doubles(program.rows);
    this.levels = doubles(2 * MOST_CHANGES * program.rows);
    this.pulls = doubles(program.curved * program.risk.rank);
    this.owners = ints(most);
    this.candidates = doubles(most);
    this.savings = doubles(most);
    this.ranking = new Ranking(most);
  }

  /** What an option adds to each row's total, but for the square of its move in the factors' variance. */
  levelsOf(option: i32): Doubles {
    return this.levels.from(option * this.program.rows);
  }

  /**
   * Lists up to `most` changes to x. Returns the work.
   * @param dearest - No change may cost more than this at the prices.
   * @param stride - The weight by which to vary a variable that need not be whole.
   */
  list(x: Doubles, most: i32, dearest: f64, stride: f64): f64 {
    const program = this.program;
    const found = this.findCandidates(x, stride);
    const ranking = this.ranking.rank(this.savings, found, -dearest);
    const count = min(most, ranking.remaining);
    for (let k = 0; k < count; k++) this.chosen[k] = ranking.next();
    program.measure(this.totals, this.pulls, x);
    let options = 0;
    this.slots = 0;
    for (let k = 0; k < count; k++) {
      if (this.chosen[k] < 0) continue;
      const i = this.owners[this.chosen[k]];
      this.variables[this.slots] = i;
      this.firsts[this.slots++] = options;
      this.write(options++, i, x[i], x[i]);
      for (let l = k; l < count; l++) {
        if (this.chosen[l] < 0 || this.owners[this.chosen[l]] !== i) continue;
        this.write(options++, i, x[i], this.candidates[this.chosen[l]]);
        this.chosen[l] = -1;
      }
    }
    const slots = this.slots;
    this.firsts[slots] = options;
    for (let a = 0; a < slots; a++)
      for (let b = 0; b <= a; b++)
        this.couplings[a * slots + b] = this.couplings[b * slots + a] = program.coupling(
          this.variables[a],
          this.variables[b],
        );
    return 100.0 * f64(found) + f64((slots * slots) >> 1) * f64(min(program.risk.rank, 100) + 20);
  }

  private findCandidates(x: Doubles, stride: f64): i32 {
    const program = this.program;
    const replier = this.relaxation.answers.replier;
    const dual = this.relaxation.dual;
    let count = 0;
    for (let i = 0; i < program.n; i++) {
      const variable = program.variable(i);
      const unit = variable.isWhole ? 1.0 : stride / variable.size;
      const first = count;
      let least = Infinity;
      replier.pose(i, dual.slopes[i]);
      for (let index = program.firstRuns[i]; index < program.firstRuns[i + 1]; index++) {
        const run = program.run(index);
        const reply = replier.answer(index, -Infinity, Infinity);
        const best = run.low <= x[i] && x[i] <= run.high ? x[i] : reply.x + f64(reply.share > 0.5);
        least = smaller(least, reply.least);
        for (let k = -REACH, last = -Infinity; k <= REACH; k++) {
          const value = clamp(best + f64(k) * unit, run.low, run.high);
          if (value === last || value === x[i]) continue;
          this.owners[count] = i;
          this.candidates[count] = last = value;
          this.savings[count++] = -replier.valueAt(program.segmentAt(i, value), value);
        }
      }
      for (let k = first; k < count; k++) this.savings[k] += least;
    }
    return count;
  }

  private write(option: i32, i: i32, from: f64, to: f64): void {
    const program = this.program;
    const rank = program.risk.rank;
    const levels = this.levelsOf(option);
    const move = program.variable(i).size * (to - from);
    this.values[option] = to;
    this.moves[option] = move;
    fill(levels, 0, program.rows);
    if (move === 0) return;
    program.addLevels(levels, 1.0, i, program.segmentAt(i, to), to);
    program.addLevels(levels, -1.0, i, program.segmentAt(i, from), from);
    for (let row = 0; row < program.rows; row++) {
      if (row >= program.curved) levels[row] = move * program.coefficientsOf(row)[i];
      else if (program.row(row).weight > 0)
        levels[row] += move * dot(program.risk.loadings.row(i), this.pulls.from(row * rank), rank);
    }
  }
}
