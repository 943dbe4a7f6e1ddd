import { Doubles, doubles } from "../linalg/arrays";
import { copy, larger, smaller } from "../linalg/vector";
import { Annealing } from "./annealing";
import { Exchanges } from "./exchanges";
import { MOST_CHANGES, Options } from "./options";
import { Program } from "./program";
import { Ranges } from "./ranges";
import { Relaxation } from "./relaxation";

/** After this many rounds of a dive, a variable that does not hesitate keeps its run. */
const FREE_ROUNDS: i32 = 6;
/** The shares and tolerances of `Relaxation.solve`: in a dive, and for the orders that come of it. */
const DIVE_SHARE: f64 = 0.2;
const DIVE_TOLERANCE: f64 = 1e-9;
const FINAL_TOLERANCE: f64 = 1e-12;
/** Orders that are better by less than this share are only rounded otherwise. */
const TIE: f64 = 1e-13;
/** A dive that ends this far above the bound may have chosen wrongly. */
const LOOSE: f64 = 2e-6;
/** Whole values are fixed in rounds, by the size of a unit over the mean size: from the first, down to the last. */
const DEAREST: f64 = 2;
const CHEAPER: f64 = 0.4;
const CHEAPEST: f64 = 0.3;
/** A variable with this share of the strain is settled before all others. */
const DOMINANT: f64 = 0.5;
/** The annealing starts at this many times what it costs to make one variable choose. */
const WARMTH: f64 = 2;
/** An attempt of the annealing takes as long as this many multiplications, and so does each row in it. */
const ATTEMPT_WORK: f64 = 130;
const ROW_WORK: f64 = 6;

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
  private readonly rangesBefore: Ranges;
  private readonly pricesBefore: Doubles;
  private readonly totals: Doubles;
  private readonly pulls: Doubles;
  private readonly exchanges: Exchanges;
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
    this.rangesBefore = new Ranges(program);
    this.pricesBefore = doubles(program.risk.rank + program.rows);
    this.totals = doubles(program.rows);
    this.pulls = doubles(program.curved * program.risk.rank);
    this.exchanges = new Exchanges(program, relaxation);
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
    if (!(value + TIE * abs(value) < this.value)) return;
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
    const hesitating = f64(max(relaxation.answers.hesitating, 4));
    if (!this.settleDominant() || !this.dive()) return;
    if (relaxation.bound - floor > LOOSE) this.exchanges.improve(2.0 * effort);
    this.round();
    if (this.wholes === 0) {
      this.refit();
      return;
    }
    if (this.value - floor > LOOSE) this.roundDearestFirst();
    const gap = this.value - floor;
    const attempts = effort / (ATTEMPT_WORK + ROW_WORK * f64(program.rows));
    const changes = i32(smaller(f64(MOST_CHANGES), 16.0 + sqrt(attempts) * 0.35));
    this.work += this.options.list(this.trial, changes, gap, this.meanSize) + effort;
    this.annealing.improve(
      this.trial,
      relaxation.dual.rowPrices,
      (WARMTH * smaller(gap, strain)) / hesitating,
      i32(attempts),
    );
    this.offer(this.trial);
    if (this.wholes < program.n) this.refit();
  }

  /** One dear share can be a large part of an account, and the runs of all others depend on it. Returns as `dive` does. */
  private settleDominant(): bool {
    const relaxation = this.relaxation;
    for (let i = relaxation.mostStrained(); i >= 0; i = relaxation.mostStrained()) {
      if (relaxation.strainOf(i) < larger(LOOSE, DOMINANT * relaxation.strain)) break;
      const choice = relaxation.answers.choice(i);
      if (choice.isBetweenRuns) break;
      relaxation.ranges.at(i).keep(choice.run, choice.x, choice.chance > 0.5);
      if (!this.follow(relaxation.dual.prices, relaxation.dual.width)) return false;
    }
    return true;
  }

  /**
   * Settles the variables that hesitate between runs, the surest first, and lets the others make up for it. Returns
   * whether that can still lead to better orders.
   */
  private dive(): bool {
    const relaxation = this.relaxation;
    const answers = relaxation.answers;
    const ranges = relaxation.ranges;
    const n = this.program.n;
    for (let round = 0; ; round++) {
      let count = 0;
      let doubts = 0.0;
      for (let i = 0; i < n; i++) {
        const doubt = this.doubtOf(i);
        count += i32(doubt > 0);
        doubts += doubt;
        if (doubt === 0 && round >= FREE_ROUNDS)
          ranges.at(i).narrow(answers.likeliestRun(i), answers.likeliestRun(i));
      }
      if (count === 0) break;
      this.rangesBefore.copy(ranges);
      copy(this.pricesBefore, relaxation.dual.prices, this.program.risk.rank + this.program.rows);
      const width = relaxation.dual.width;
      let leastSure = -1;
      for (let i = 0; i < n; i++) {
        const doubt = this.doubtOf(i);
        if (doubt === 0 || doubt * f64(count) > 1.001 * doubts) continue;
        if (leastSure < 0 || doubt > this.doubtOf(leastSure)) leastSure = i;
        ranges.at(i).keep(answers.choice(i).run, Infinity, answers.choice(i).chance > 0.5);
      }
      const run = answers.choice(leastSure).run;
      const isUpper = answers.choice(leastSure).chance > 0.5;
      if (this.follow(relaxation.dual.prices, width)) continue;
      // Only limits are worth going back for, as any orders are better than none.
      if (this.isFound) return false;
      ranges.copy(this.rangesBefore);
      ranges.at(leastSure).keep(run, Infinity, !isUpper);
      if (!this.follow(this.pricesBefore, width)) return false;
    }
    return true;
  }

  /** The annealing moves a few shares of each asset, so cheap ones must first make up for the rounding of dear ones. */
  private roundDearestFirst(): void {
    const program = this.program;
    const relaxation = this.relaxation;
    const answers = relaxation.answers;
    const width = relaxation.dual.width;
    copy(this.pricesBefore, relaxation.dual.prices, program.risk.rank + program.rows);
    for (let least = DEAREST * this.meanSize; least > CHEAPEST * this.meanSize; least *= CHEAPER) {
      for (let i = 0; i < program.n; i++) {
        const reach = program.variable(i).isWhole * program.variable(i).size >= least ? 0 : Infinity;
        const x = answers.likeliest(i);
        relaxation.ranges.at(i).set(answers.likeliestRun(i), answers.likeliestRun(i), x - reach, x + reach);
      }
      relaxation.mostMiss = CHEAPER * least;
      if (!this.follow(relaxation.dual.prices, width)) break;
      this.round();
    }
    relaxation.mostMiss = Infinity;
    relaxation.dual.width = width;
    relaxation.dual.moveTo(this.pricesBefore);
  }

  private follow(prices: Doubles, width: f64): bool {
    this.relaxation.solve(prices, width, this.value, DIVE_SHARE, DIVE_TOLERANCE);
    return this.relaxation.bound < this.value;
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
