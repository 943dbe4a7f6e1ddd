import { reserve } from "../arena";
import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { addScaled, fill, larger, smaller } from "../linalg/vector";
import { levelAt, Program, slopeAt } from "./program";
import { Range, Ranges } from "./ranges";
import { Replier, Reply } from "./reply";
import { Responses } from "./responses";

/** Where a variable hesitates: between `x` and x + 1 in `run`, or if x is infinite between that run and the next. */
@unmanaged
@final
export class Choice {
  /** The variance of its move. 0 if it does not hesitate. */
  spread: f64;
  run: i32;
  x: f64;
  /** The chance of the upper side. */
  chance: f64;

  get isBetweenRuns(): bool {
    return this.x === Infinity;
  }

  /** Keeps the widest of a variable's hesitations. */
  widen(spread: f64, run: i32, x: f64, chance: f64): void {
    if (spread <= this.spread) return;
    this.spread = spread;
    this.run = run;
    this.x = x;
    this.chance = chance;
  }
}

/**
 * Each variable's best answer to prices, which it finds alone. Answers that are within `width` of the best are mixed
 * (sparsemax), so that the totals move continuously with the prices.
 */
@final
export class Answers {
  /** The weight by which each mix moves, and the totals of the curved rows but the objective. */
  readonly moves: Doubles;
  readonly totals: Doubles;
  /** The priced functions' sum: as it is smoothed; at the mixes; and at its least, which is what proves a bound. */
  smoothed: f64 = 0;
  mixed: f64 = 0;
  least: f64 = 0;
  hesitating: i32 = 0;
  /** How many replied. */
  runs: i32 = 0;
  readonly responses: Responses;
  readonly replier: Replier;
  private readonly choices: usize;
  private readonly likeliestRuns: Ints;
  /** The runs that are in the mix of the variable at hand. */
  private readonly mix: Ints;
  private readonly mean: Doubles;

  constructor(
    private readonly program: Program,
    private readonly ranges: Ranges,
  ) {
    const runs = program.firstRuns[program.n];
    this.moves = doubles(program.n);
    this.totals = doubles(program.rows);
    this.responses = new Responses(program.n, program.curved);
    this.replier = new Replier(program);
    this.choices = reserve(program.n * offsetof<Choice>());
    this.likeliestRuns = ints(program.n);
    this.mix = ints(runs);
    this.mean = doubles(program.curved);
  }

  choice(i: i32): Choice {
    return changetype<Choice>(this.choices + i * offsetof<Choice>());
  }

  likeliestRun(i: i32): i32 {
    return this.likeliestRuns[i];
  }

  likeliest(i: i32): f64 {
    const reply = this.replier.reply(this.likeliestRuns[i]);
    return reply.x + f64(reply.share > 0.5);
  }

  /** Gives a choice to the first variable that has more than one run or whole value left. Returns it, or -1. */
  forceChoice(): i32 {
    for (let i = 0; i < this.program.n; i++) {
      const range = this.ranges.at(i);
      const low = larger(range.low, this.program.run(range.firstRun).low);
      const high = smaller(range.high, this.program.run(range.lastRun).high);
      const hasRuns = range.firstRun < range.lastRun;
      if (!hasRuns && (low === high || !this.program.variable(i).isWhole)) continue;
      this.choice(i).widen(
        f64.MIN_NORMAL_VALUE,
        range.firstRun,
        hasRuns ? Infinity : floor(0.5 * (low + high)),
        0,
      );
      return i;
    }
    return -1;
  }

  /** @param slopes - What the prices of the factors and the linear rows charge for each variable's move. */
  respond(prices: Doubles, slopes: Doubles, width: f64): void {
    const program = this.program;
    const replier = this.replier;
    this.smoothed = this.mixed = this.least = 0;
    this.hesitating = this.runs = 0;
    this.responses.clear();
    fill(this.totals, 0, program.curved);
    replier.setPrices(prices, width);
    for (let i = 0; i < program.n; i++) {
      const range = this.ranges.at(i);
      const low = range.low;
      const high = range.high;
      inline.always(replier.pose(i, slopes[i]));
      let best = range.firstRun;
      let least = Infinity;
      let lowest = Infinity;
      let second = Infinity;
      for (let run = range.firstRun; run <= range.lastRun; run++) {
        const reply = inline.always(replier.answer(run, low, high));
        least = smaller(least, reply.least);
        second = smaller(second, larger(lowest, reply.smoothed));
        if (reply.smoothed < lowest) best = run;
        lowest = smaller(lowest, reply.smoothed);
      }
      this.least += least;
      this.runs += range.lastRun - range.firstRun + 1;
      this.likeliestRuns[i] = best;
      this.moves[i] = this.choice(i).spread = 0;
      if (second < lowest + width) this.mixRuns(i, range, lowest, width);
      else if (replier.reply(best).share > 0) this.take(i, best, 1.0);
      else inline.always(this.takeSure(i, replier.reply(best)));
      this.hesitating += i32(this.choice(i).spread > 0);
    }
  }

  /** `take` for a variable with one answer, as most have. No step needs the objective's own total. */
  private takeSure(i: i32, reply: Reply): void {
    const program = this.program;
    const variable = program.variable(i);
    const lines = reply.segment.lines;
    const bends = program.bendsOf(i);
    const z = reply.x - variable.anchor;
    this.smoothed += reply.smoothed;
    this.mixed += reply.mixed;
    this.moves[i] = variable.size * z;
    for (let row = 1; row < program.curved; row++)
      this.totals[row] += inline.always(levelAt(lines.from(2 * row), bends.from(2 * row), z));
    if (reply.response === 0) return;
    const root = sqrt(reply.response);
    const levels = this.responses.add(i, root * variable.size);
    levels[0] = 0;
    for (let row = 1; row < program.curved; row++)
      levels[row] = root * inline.always(slopeAt(lines.from(2 * row), bends.from(2 * row), z));
  }

  /** Adds a run's reply to the sums, with this chance. */
  private take(i: i32, run: i32, chance: f64): void {
    const program = this.program;
    const reply = this.replier.reply(run);
    const size = program.variable(i).size;
    const share = reply.share;
    this.smoothed += chance * reply.smoothed;
    this.mixed += chance * reply.mixed;
    this.moves[i] += chance * size * (reply.x + share - program.variable(i).anchor);
    this.addMean(this.totals, chance, i, reply);
    if (reply.response === 0) return;
    const root = sqrt(chance * reply.response);
    program.addSlopes(this.responses.begin(), root, i, reply.segment, share > 0 ? reply.x + 0.5 : reply.x);
    this.responses.end(i, root * size, root * reply.lead);
    this.choice(i).widen(chance * share * (1.0 - share) * size * size, run, reply.x, share);
  }

  private addMean(out: Doubles, factor: f64, i: i32, reply: Reply): void {
    const share = reply.share;
    this.program.addLevels(out, factor * (1.0 - share), i, reply.segment, reply.x);
    if (share > 0) this.program.addLevels(out, factor * share, i, reply.segment, reply.x + 1.0);
  }

  /** Minimises Σ chance·value - width / 2·(1 - Σ chance²). */
  private mixRuns(i: i32, range: Range, lowest: f64, width: f64): void {
    const replier = this.replier;
    const mix = this.mix;
    let count = 0;
    let level = width;
    for (let last = -1; count !== last; ) {
      last = count;
      count = 0;
      let total = width;
      for (let run = range.firstRun; run <= range.lastRun; run++) {
        const value = replier.reply(run).smoothed - lowest;
        if (!(value < level)) continue;
        mix[count++] = run;
        total += value;
      }
      level = smaller(level, total / f64(count));
    }
    const curved = this.program.curved;
    const size = this.program.variable(i).size;
    const mean = this.mean;
    let meanX = 0.0;
    let meanValue = 0.0;
    let squares = 0.0;
    fill(mean, 0, curved);
    for (let k = 0; k < count; k++) {
      const reply = replier.reply(mix[k]);
      const value = reply.smoothed - lowest;
      const chance = (level - value) / width;
      squares += chance * chance;
      this.take(i, mix[k], chance);
      // The scatter of the replies about their mean, as one term for each but the first (Helmert).
      const x = reply.x + reply.share;
      const part = 1.0 / f64(k + 1);
      if (k > 0) {
        const root = sqrt((1.0 - part) / width);
        const levels = this.responses.begin();
        this.addMean(levels, root, i, reply);
        addScaled(levels, levels, -root, mean, curved);
        this.responses.end(i, root * size * (x - meanX), root * (value - meanValue));
      }
      meanX += part * (x - meanX);
      meanValue += part * (value - meanValue);
      addScaled(mean, mean, -part, mean, curved);
      this.addMean(mean, part, i, reply);
    }
    this.smoothed -= 0.5 * width * (1.0 - squares);
    this.findSplit(i, count, level + lowest, width);
  }

  /** Between the two sides of the mix that are furthest apart, for their chances. */
  private findSplit(i: i32, count: i32, level: f64, width: f64): void {
    const variable = this.program.variable(i);
    let below = 0.0;
    let moment = 0.0;
    for (let k = 0; k + 1 < count; k++) {
      const reply = this.replier.reply(this.mix[k]);
      const chance = (level - reply.smoothed) / width;
      below += chance;
      moment += chance * (variable.size * (reply.x + reply.share - variable.anchor) - this.moves[i]);
      const spread = below < 1 ? (moment * moment) / (below * (1.0 - below)) : 0;
      // Runs whose replies all but coincide still differ in their counts.
      this.choice(i).widen(larger(spread, f64.MIN_NORMAL_VALUE), this.mix[k], Infinity, 1.0 - below);
    }
  }
}
