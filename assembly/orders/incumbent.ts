import { Doubles, doubles } from "../linalg/arrays";
import { copy, smaller } from "../linalg/vector";
import { Annealing } from "./annealing";
import { MOST_CHANGES, Options } from "./options";
import { Program } from "./program";
import { Relaxation } from "./relaxation";

/** After this many rounds of a dive, every variable keeps its likeliest run. */
const DIVE_ROUNDS: i32 = 8;
/** The shares and tolerances of `Relaxation.solve`: in a dive, and for the orders that come of it. */
const DIVE_SHARE: f64 = 0.2;
const DIVE_TOLERANCE: f64 = 1e-9;
const FINAL_TOLERANCE: f64 = 1e-12;
/** An attempt of the annealing takes as long as this many multiplications, and so does each row in it. */
const ATTEMPT_WORK: f64 = 100;
const ROW_WORK: f64 = 12;

/** The best orders so far, and the ways from a relaxation to better ones. */
@final
export class Incumbent {
  value: f64;
  isFound: bool = false;
  readonly x: Doubles;
  /** The prices that they answer to, if no variable is whole. */
  readonly prices: Doubles;
  /** That of the local search. */
  work: f64 = 0;
  readonly wholes: i32;
  private readonly meanSize: f64;
  private readonly trial: Doubles;
  private readonly totals: Doubles;
  private readonly pulls: Doubles;
  private readonly options: Options;
  private readonly annealing: Annealing;

  /** @param ceiling - Orders with a higher objective count as none. */
  constructor(
    private readonly program: Program,
    private readonly relaxation: Relaxation,
    ceiling: f64,
  ) {
    let wholes = 0;
    let sizes = 0.0;
    for (let i = 0; i < program.n; i++) {
      wholes += i32(program.variable(i).isWhole);
      sizes += program.variable(i).isWhole * program.variable(i).size;
    }
    const options = new Options(program, relaxation);
    this.value = ceiling;
    this.wholes = wholes;
    this.meanSize = sizes / f64(wholes);
    this.x = doubles(program.n);
    this.prices = doubles(program.risk.rank + program.rows);
    this.trial = doubles(program.n);
    this.totals = doubles(program.rows);
    this.pulls = doubles(program.curved * program.risk.rank);
    this.options = options;
    this.annealing = new Annealing(program, options);
  }

  /** Keeps the relaxation's likeliest answers, if they are better. */
  round(): void {
    for (let i = 0; i < this.program.n; i++) this.trial[i] = this.relaxation.answers.likeliest(i);
    this.offer(this.trial);
  }

  offer(x: Doubles): void {
    const program = this.program;
    const value = program.measure(this.totals, this.pulls, x);
    this.work += f64(program.n * (program.risk.rank + program.rows + 50));
    if (!(value < this.value)) return;
    this.value = value;
    this.isFound = true;
    copy(this.x, x, program.n);
    copy(this.prices, this.relaxation.dual.prices, program.risk.rank + program.rows);
  }

  /**
   * Makes the relaxation's answers into orders, which spends its ranges and prices.
   * @param floor - The least objective that any orders may have.
   * @param effort - The work for the local search.
   */
  improve(floor: f64, effort: f64): void {
    const program = this.program;
    const relaxation = this.relaxation;
    const strain = relaxation.strain;
    if (!this.dive()) return;
    this.round();
    if (this.wholes === 0) return;
    const gap = this.value - floor;
    const attempts = effort / (ATTEMPT_WORK + ROW_WORK * f64(program.rows));
    const changes = i32(smaller(f64(MOST_CHANGES), 16.0 + sqrt(attempts) * 0.5));
    this.work += this.options.list(this.trial, changes, gap, this.meanSize) + effort;
    this.annealing.improve(this.trial, relaxation.dual.rowPrices, 0.5 * smaller(gap, strain), i32(attempts));
    this.offer(this.trial);
    if (this.wholes < program.n) this.refit();
  }

  /** Settles the variables that hesitate between runs, the surest first, and lets the others make up for it. Returns whether that can still lead to better orders. */
  private dive(): bool {
    const relaxation = this.relaxation;
    const answers = relaxation.answers;
    const dual = relaxation.dual;
    for (let round = 0; round <= DIVE_ROUNDS; round++) {
      let count = 0;
      let doubts = 0.0;
      for (let i = 0; i < this.program.n; i++) {
        const doubt = this.doubtOf(i);
        count += i32(doubt > 0);
        doubts += doubt;
      }
      if (count === 0 && (this.wholes > 0 || round > 0)) break;
      const isLast = round === DIVE_ROUNDS || count === 0;
      for (let i = 0; i < this.program.n; i++) {
        const doubt = this.doubtOf(i);
        if (isLast || (doubt > 0 && doubt * f64(count) <= 1.001 * doubts))
          relaxation.ranges.at(i).narrow(answers.likeliestRun(i), answers.likeliestRun(i));
      }
      relaxation.solve(
        dual.prices,
        dual.width,
        this.value,
        DIVE_SHARE,
        isLast ? FINAL_TOLERANCE : DIVE_TOLERANCE,
      );
      if (relaxation.bound >= this.value) return false;
    }
    return true;
  }

  private doubtOf(i: i32): f64 {
    const choice = this.relaxation.answers.choice(i);
    return choice.spread > 0 && choice.isBetweenRuns ? smaller(choice.chance, 1.0 - choice.chance) : 0;
  }

  /** Finds the best fractions beside the whole values of `trial`. */
  private refit(): void {
    const program = this.program;
    const relaxation = this.relaxation;
    for (let i = 0; i < program.n; i++) {
      const x = this.trial[i];
      let run = program.firstRuns[i];
      while (program.run(run).high < x) run++;
      const reach = program.variable(i).isWhole ? 0 : Infinity;
      relaxation.ranges.at(i).set(run, run, x - reach, x + reach);
    }
    relaxation.solve(relaxation.dual.prices, relaxation.dual.width, this.value, 0, FINAL_TOLERANCE);
    this.round();
  }
}
