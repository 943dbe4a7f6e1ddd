import { Doubles, doubles, zeros } from "../linalg/arrays";
import { addScaled, clamp, copy, dot, fill, larger, scale, smaller } from "../linalg/vector";
import { Answers } from "./answers";
import { NewtonSystem } from "./newton-system";
import { MET, Program } from "./program";

/** A row's price moves by at most about its own size plus this in a step, where no answer responds to it. */
const TYPICAL_PRICE: f64 = 0.02;
const LEAST_RIDGE: f64 = 1e-14;
/** A line search ends where the slope lies between these shares of the first. */
const LEAST_SLOPE: f64 = -0.25;
const MOST_SLOPE: f64 = 0.5;
const MOST_TRIALS: i32 = 30;
/** Work is counted in multiplications. A run's reply or a variable's sums take as long as the first, and setting up a step the second. */
const RUN_WORK: f64 = 85;
const STEP_WORK: f64 = 2000;

/**
 * The dual function of a price on each factor and each row. Any prices give a lower `bound` on the objective, since
 * each variable then answers alone. Smoothed, it is concave and quadratic in pieces, and Newton's method climbs it.
 */
@final
export class Dual {
  /** The factors', and then the rows'. The objective's is 1. */
  readonly prices: Doubles;
  /** What they charge for each variable's move, but for the curved rows. */
  readonly slopes: Doubles;
  width: f64 = 0;
  bound: f64 = 0;
  /** The rise that the last step promised, and the largest miss of a row that it set out to mend. */
  decrement: f64 = 0;
  miss: f64 = 0;
  work: f64 = 0;
  private value: f64 = 0;
  /** The priced weight on the variances. */
  weight: f64 = 0;
  private readonly size: i32;
  private readonly system: NewtonSystem;
  /** The exposures that the factors' prices ask for. */
  private readonly exposures: Doubles;
  private readonly pulls: Doubles;
  private readonly gradient: Doubles;
  /** The gradient that the system solves for, in which the limited variances' prices carry the factors' along. */
  private readonly right: Doubles;
  private readonly step: Doubles;
  private readonly leg: Doubles;
  private readonly changes: Doubles;
  private readonly start: Doubles;
  /** By row: the limit that it is held at, and the range of its price in this step. */
  private readonly targets: Doubles;
  private readonly floors: Doubles;
  private readonly ceilings: Doubles;

  constructor(
    private readonly program: Program,
    private readonly answers: Answers,
  ) {
    const rank = program.risk.rank;
    const size = rank + program.rows;
    this.size = size;
    this.prices = zeros(size);
    this.slopes = doubles(program.n);
    this.system = new NewtonSystem(program, answers.responses);
    this.exposures = doubles(rank);
    this.pulls = doubles(rank * program.curved);
    this.gradient = zeros(size);
    this.right = doubles(size);
    this.step = doubles(size);
    this.leg = doubles(size);
    this.changes = doubles(program.n);
    this.start = doubles(size + program.n);
    this.targets = doubles(program.rows);
    this.floors = doubles(program.rows);
    this.ceilings = doubles(program.rows);
    this.prices[rank] = 1;
  }

  get rowPrices(): Doubles {
    return this.prices.from(this.program.risk.rank);
  }

  /** How far the mixes' value lies above the bound: what narrower smoothing can still gain. */
  get slack(): f64 {
    return this.answers.mixed - this.answers.least;
  }

  /** Answers to these prices. */
  moveTo(prices: Doubles): void {
    copy(this.prices, prices, this.size);
    this.writeSlopes(this.slopes, this.prices);
    this.evaluate();
  }

  /** Finds Newton's step, with its `decrement` and `miss`. Returns false if there is none. */
  aim(): bool {
    this.measure();
    const isSolved = this.system.factorize(this.weight, this.pulls);
    this.work += this.system.work + STEP_WORK;
    if (!isSolved) return false;
    this.solveInLegs();
    this.decrement = dot(this.gradient, this.step, this.size);
    return !Number.isNaN(this.decrement);
  }

  /**
   * Narrows the smoothing, after `aim`. The prices follow, so that ties stay ties with the same mixes: at the old
   * prices most would fall apart, and take a step each to find again.
   */
  narrow(factor: f64): void {
    const program = this.program;
    const rank = program.risk.rank;
    const responses = this.answers.responses;
    const system = this.system;
    for (let t = 0; t < responses.count; t++) {
      const lead = (factor - 1.0) * responses.levelsOf(t)[0];
      if (lead === 0) continue;
      const loadings = program.risk.loadings.row(responses.variables[t]);
      addScaled(this.right, this.right, lead * responses.moves[t], loadings, rank);
      for (let k = 0; k < system.count; k++)
        this.right[rank + system.held[k]] += lead * system.entry(t, system.held[k]);
    }
    for (let row = 1; row < program.curved; row++)
      this.right[rank + row] += (factor - 1.0) * responses.restOf(0, row);
    this.solveInLegs();
    this.width *= factor;
    this.setOut();
    this.goAlong(1.0);
  }

  /** After `aim`: as in `NewtonSystem`. */
  stiffnessOf(i: i32, levels: Doubles): f64 {
    const size = f64(min(this.size, this.answers.responses.count + this.program.rows));
    this.work += 10.0 * RUN_WORK + 0.5 * size * size;
    return this.system.stiffnessOf(i, levels);
  }

  /** Goes along the step to where the function about stops rising, or the bound reaches `enough`. */
  searchLine(enough: f64): void {
    const first = this.decrement;
    const longest = this.setOut();
    let low = 0.0;
    let lowValue = this.value;
    let lowSlope = first;
    let high = Infinity;
    let highValue = 0.0;
    let highSlope = 0.0;
    let length = 1.0;
    for (let trial = 0; trial < MOST_TRIALS; trial++) {
      this.goAlong(length);
      const slope = this.slopeAlong();
      if (this.bound >= enough) return;
      if (slope >= LEAST_SLOPE * first && (slope <= MOST_SLOPE * first || length >= longest)) return;
      if (slope > 0) {
        low = length;
        lowValue = this.value;
        lowSlope = slope;
      } else {
        high = length;
        highValue = this.value;
        highSlope = slope;
      }
      if (high === Infinity) {
        const ahead = slope < first ? first / (first - slope) : Infinity;
        length = smaller(longest, length * smaller(ahead, f64(4 << trial)));
        continue;
      }
      // The tangents meet at a single kink, and halfway along a parabola, whose top the secant finds.
      const fall = lowSlope - highSlope;
      let share = ((highValue - lowValue) / (high - low) - highSlope) / fall;
      if (!(share > 0 && share < 1)) share = 0.5;
      if (trial % 2 === 0) {
        const secant = lowSlope / fall;
        share = share > 0.5 ? 1.0 - 2.0 * (1.0 - share) * (1.0 - secant) : 2.0 * share * secant;
      }
      length = low + share * (high - low);
    }
  }

  private evaluate(): void {
    const program = this.program;
    const answers = this.answers;
    const rank = program.risk.rank;
    const prices = this.rowPrices;
    const exposures = this.exposures;
    answers.respond(prices, this.slopes, this.width);
    this.work += RUN_WORK * f64(answers.runs + program.n);
    this.weight = 0;
    copy(exposures, this.prices, rank);
    for (let row = 0; row < program.curved; row++) {
      const weight = prices[row] * program.row(row).weight;
      this.weight += weight;
      if (weight > 0) addScaled(exposures, exposures, -weight, program.centres.from(row * rank), rank);
    }
    scale(exposures, 1.0 / this.weight, exposures, rank);
    let rest = -dot(exposures, this.prices, rank) - dot(prices, answers.totals, program.curved);
    program.addFactorRisk(answers.totals, this.pulls, exposures);
    rest += dot(prices, answers.totals, program.curved);
    let allowed = 0.0;
    for (let index = 1; index < program.rows; index++) {
      const row = program.row(index);
      const price = prices[index];
      if (price !== 0) rest -= price * ((price > 0 ? row.max : row.min) + 0.5 * row.compliance * price);
      allowed += MET * abs(price);
    }
    this.value = answers.smoothed + rest;
    this.bound = answers.least + rest - allowed;
  }

  /** Sets the gradient, and holds each row whose price is free to move. */
  private measure(): void {
    const program = this.program;
    const rank = program.risk.rank;
    const totals = this.answers.totals;
    const gradient = this.gradient;
    const system = this.system;
    program.totalLinear(totals, this.answers.moves);
    program.risk.expose(gradient, program.sparse.gather(this.answers.moves, program.n));
    this.work += f64(program.sparse.count * rank + program.n * (program.rows - program.curved));
    addScaled(gradient, gradient, -1.0, this.exposures, rank);
    copy(this.right, gradient, rank);
    system.count = 0;
    this.miss = 0;
    for (let index = 1; index < program.rows; index++) {
      const row = program.row(index);
      const price = this.rowPrices[index];
      const carried = row.weight > 0 ? dot(this.pulls.from(index * rank), gradient, rank) : 0;
      const total = totals[index] + carried;
      const isUpper = price === 0 ? total > row.max : price > 0;
      const isFree = row.min === row.max;
      this.targets[index] = isUpper ? row.max : row.min;
      this.floors[index] = isUpper && !isFree ? 0 : -row.cap;
      this.ceilings[index] = isUpper || isFree ? row.cap : 0;
      const excess = total - this.targets[index] - row.compliance * price;
      gradient[rank + index] = 0;
      if (excess > 0 ? price >= this.ceilings[index] : price <= this.floors[index]) continue;
      gradient[rank + index] = excess - carried;
      this.right[rank + index] = excess;
      system.held[system.count++] = index;
      system.ridges[index] = row.compliance + LEAST_RIDGE + abs(excess) / (TYPICAL_PRICE + 2.0 * abs(price));
      this.miss = larger(this.miss, abs(excess));
    }
  }

  /** A row whose price reaches an end of its range on the way keeps that, and the others go on without it. */
  private solveInLegs(): void {
    const program = this.program;
    const rank = program.risk.rank;
    const system = this.system;
    const step = this.step;
    const leg = this.leg;
    fill(step, 0, this.size);
    for (let left = 1.0; ; ) {
      system.solve(leg, this.right);
      let length = left;
      let blocker = -1;
      for (let k = 0; k < system.count; k++) {
        const room = this.roomOf(system.held[k], step[rank + system.held[k]], leg[rank + system.held[k]]);
        if (!(room < length)) continue;
        length = room;
        blocker = k;
      }
      addScaled(step, step, length, leg, this.size);
      if (blocker < 0) break;
      const row = system.held[blocker];
      step[rank + row] = (leg[rank + row] > 0 ? this.ceilings[row] : this.floors[row]) - this.rowPrices[row];
      system.drop(blocker);
      left -= length;
    }
    for (let row = 1; row < program.curved; row++)
      if (program.row(row).weight > 0)
        addScaled(step, step, step[rank + row], this.pulls.from(row * rank), rank);
  }

  /** How many times a row's price can change by `change`, after `taken`. */
  private roomOf(row: i32, taken: f64, change: f64): f64 {
    if (change === 0) return Infinity;
    return larger(
      0,
      ((change > 0 ? this.ceilings[row] : this.floors[row]) - this.rowPrices[row] - taken) / change,
    );
  }

  /** Prepares `goAlong`. Returns the longest length that keeps the prices in their ranges. */
  private setOut(): f64 {
    const program = this.program;
    copy(this.start, this.prices, this.size);
    copy(this.start.from(this.size), this.slopes, program.n);
    this.writeSlopes(this.changes, this.step);
    let longest = Infinity;
    for (let row = 1; row < program.rows; row++)
      longest = smaller(longest, this.roomOf(row, 0, this.step[program.risk.rank + row]));
    return longest;
  }

  private goAlong(length: f64): void {
    const prices = this.rowPrices;
    addScaled(this.prices, this.start, length, this.step, this.size);
    for (let row = 1; row < this.program.rows; row++)
      prices[row] = clamp(prices[row], this.floors[row], this.ceilings[row]);
    addScaled(this.slopes, this.start.from(this.size), length, this.changes, this.program.n);
    this.evaluate();
  }

  private slopeAlong(): f64 {
    const program = this.program;
    const rank = program.risk.rank;
    let slope = dot(this.changes, this.answers.moves, program.n) - dot(this.step, this.exposures, rank);
    for (let row = 1; row < program.rows; row++) {
      const change = this.step[rank + row];
      if (change === 0) continue;
      const total = row < program.curved ? this.answers.totals[row] : 0;
      slope += change * (total - this.targets[row] - program.row(row).compliance * this.rowPrices[row]);
    }
    return slope;
  }

  private writeSlopes(out: Doubles, prices: Doubles): void {
    const program = this.program;
    const n = program.n;
    fill(out, 0, n);
    program.risk.addLoadings(out, prices, n);
    for (let row = program.curved; row < program.rows; row++) {
      const price = prices[program.risk.rank + row];
      if (price !== 0) addScaled(out, out, price, program.coefficientsOf(row), n);
    }
    this.work += f64(n * this.size);
  }
}
