import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { addScaled, copy, fill } from "../linalg/vector";
import { MOST_CHANGES, Options } from "./options";
import { MET, Program } from "./program";

/** The temperature falls by this factor in each stage, to about a thirtieth in all. */
const STAGES: i32 = 50;
const COOLING: f64 = 0.93;
/** After each stage, the fine on a hard limit rises if it is missed, and else falls. */
const STRICTER: f64 = 2;
const LAXER: f64 = 0.85;

/**
 * Anneals single and paired changes among some options. It may pass a hard limit for a fine, as one dear share
 * is worth many cheap ones, and keeps the best orders that pass none.
 */
@final
export class Annealing {
  /** By slot: its option now, and in the best orders. */
  private readonly taken: Ints = ints(MOST_CHANGES);
  private readonly best: Ints = ints(MOST_CHANGES);
  /** By slot: GGᵀ times the moves that are taken. */
  private readonly products: Doubles = doubles(MOST_CHANGES);
  private readonly totals: Doubles;
  private readonly trial: Doubles;
  /** By row: the price of a unit of excess. */
  private readonly fines: Doubles;
  /** The part of the merit that is fines. */
  private fined: f64 = 0;
  private state: u64 = 1;

  constructor(
    private readonly program: Program,
    private readonly options: Options,
  ) {
    this.totals = doubles(program.rows);
    this.trial = doubles(program.rows);
    this.fines = doubles(program.rows);
  }

  /** Moves x to the best orders that it meets, or to the last if none keeps the limits. */
  improve(x: Doubles, prices: Doubles, temperature: f64, attempts: i32): void {
    const program = this.program;
    const options = this.options;
    const slots = options.slots;
    for (let slot = 0; slot < slots; slot++) this.taken[slot] = this.best[slot] = options.firsts[slot];
    fill(this.products, 0, slots);
    copy(this.totals, options.totals, program.rows);
    for (let row = 1; row < program.rows; row++)
      this.fines[row] = this.firstFine(row, prices[row], temperature);
    let lowest = this.weigh(this.totals);
    if (this.fined > 0) lowest = Infinity;
    for (let stage = 0; stage < STAGES && slots > 0; stage++, temperature *= COOLING) {
      let merit = this.weigh(this.totals);
      for (let left = attempts / STAGES; left >= 0; left--) {
        const tried = this.attempt(merit + temperature * this.biased());
        if (tried === Infinity) continue;
        merit = tried;
        if (this.fined > 0 || merit >= lowest) continue;
        lowest = merit;
        for (let slot = 0; slot < slots; slot++) this.best[slot] = this.taken[slot];
      }
      for (let row = 1; row < program.rows; row++) {
        const isMissed = program.row(row).excessAt(this.totals[row]) > MET;
        this.fines[row] =
          abs(prices[row]) + (this.fines[row] - abs(prices[row])) * (isMissed ? STRICTER : LAXER);
      }
    }
    const kept = lowest < Infinity ? this.best : this.taken;
    for (let slot = 0; slot < slots; slot++) x[options.variables[slot]] = options.values[kept[slot]];
  }

  /** The row's price, and on top of it the temperature for a typical change. */
  private firstFine(row: i32, price: f64, temperature: f64): f64 {
    const count = this.options.firsts[this.options.slots];
    let total = 0.0;
    let changing = 0;
    for (let option = 0; option < count; option++) {
      const change = abs(this.options.levelsOf(option)[row]);
      total += change;
      changing += i32(change > 0);
    }
    return abs(price) + (changing > 0 ? (temperature * f64(changing)) / total : 1.0);
  }

  /** Tries one change or two, and takes them if the merit is then under `most`. Returns it if so, and else infinity. */
  private attempt(most: f64): f64 {
    const program = this.program;
    const options = this.options;
    const slots = options.slots;
    const a = i32(this.biased() * f64(slots));
    const b = i32(this.biased() * f64(slots));
    const first = this.otherOption(a);
    const second = a === b || this.uniform() < 0.25 ? this.taken[b] : this.otherOption(b);
    const moveA = options.moves[first] - options.moves[this.taken[a]];
    const moveB = options.moves[second] - options.moves[this.taken[b]];
    const rowA = options.couplings.from(a * slots);
    const rowB = options.couplings.from(b * slots);
    const variance =
      moveA * (this.products[a] + 0.5 * moveA * rowA[a] + moveB * rowA[b]) +
      moveB * (this.products[b] + 0.5 * moveB * rowB[b]);
    const addedA = options.levelsOf(first);
    const addedB = options.levelsOf(second);
    const lostA = options.levelsOf(this.taken[a]);
    const lostB = options.levelsOf(this.taken[b]);
    const totals = this.totals;
    const trial = this.trial;
    let merit = 0.0;
    let fined = 0.0;
    // Each row after the objective only adds to the merit, so most attempts fail early.
    for (let index = 0; index < program.rows; index++) {
      const row = program.row(index);
      const change = addedA[index] - lostA[index] + (addedB[index] - lostB[index]);
      const total = totals[index] + change + row.weight * variance;
      trial[index] = total;
      if (index === 0) merit = total;
      else if (total > row.max + MET || total < row.min - MET) {
        if (row.isHard) fined += this.fines[index] * row.excessAt(total);
        else merit += row.chargeAt(total);
      }
      if (!(merit + fined < most)) return Infinity;
    }
    this.fined = fined;
    copy(this.totals, this.trial, program.rows);
    this.taken[b] = second;
    this.taken[a] = first;
    addScaled(this.products, this.products, moveA, rowA, slots);
    if (moveB !== 0) addScaled(this.products, this.products, moveB, rowB, slots);
    return merit + fined;
  }

  private weigh(totals: Doubles): f64 {
    let merit = totals[0];
    let fined = 0.0;
    for (let index = 1; index < this.program.rows; index++) {
      const row = this.program.row(index);
      const excess = row.excessAt(totals[index]);
      if (!row.isHard) merit += row.chargeAt(totals[index]);
      else fined += select(this.fines[index] * excess, 0, excess > MET);
    }
    this.fined = fined;
    return merit + fined;
  }

  /** Any of a slot's options but the one that it has, the cheap ones more often. */
  private otherOption(slot: i32): i32 {
    const first = this.options.firsts[slot];
    const option = first + i32(this.biased() * f64(this.options.firsts[slot + 1] - first - 1));
    return option + i32(option >= this.taken[slot]);
  }

  /** From 0 up to 1, by a linear congruence (Knuth's), so that every run is the same. */
  private uniform(): f64 {
    this.state = this.state * 6364136223846793005 + 1442695040888963407;
    return f64(i32(this.state >> 40)) * (1.0 / 16777216.0);
  }

  /** The same, but more often small. */
  private biased(): f64 {
    const uniform = this.uniform();
    return uniform * uniform;
  }
}
