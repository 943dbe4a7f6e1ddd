import { reserve } from "../arena";
import { powerAnswer, powerAt, powerCurvature } from "../curves/power";
import { Doubles, NONE } from "../linalg/arrays";
import { larger, multiplyAdd, smaller } from "../linalg/vector";
import { Program, Segment } from "./program";

/**
 * A variable with less curvature than the smoothing's width over this squared weight is pulled toward its last answer
 * (a proximal point method), or else its answer would jump from one end of a segment to the other.
 */
const PULLED_WEIGHT_SQUARED: f64 = 1e-3;

/** Less curvature than this counts as this, so that a slope of 0 over it is still 0. */
const FLAT: f64 = 1e-300;

/** Without a branch, which would often be mispredicted here. */
function clampFast(value: f64, low: f64, high: f64): f64 {
  return f64x2.extract_lane(
    f64x2.pmin(f64x2.pmax(f64x2.splat(value), f64x2.splat(low)), f64x2.splat(high)),
    0,
  );
}

/** A run's best answer: x, or a mix of the whole numbers x and x + 1 with `share` on the second. */
@unmanaged
@final
export class Reply {
  segment: Segment;
  x: f64;
  share: f64;
  /** The priced function: as it is smoothed; at the mix; and at its least on the run. */
  smoothed: f64;
  mixed: f64;
  least: f64;
  /** How fast the mix falls as its slope rises. */
  response: f64;
  /** As in `Responses`. */
  lead: f64;
  /** The z that a pull is toward. */
  centre: f64;
}

/** Minimises one variable's priced function on a run. Whole numbers need no segment each: the best two enclose the best fraction. */
@final
export class Replier {
  private readonly replies: usize;
  private prices: Doubles = NONE;
  private anchor: f64 = 0;
  private isWhole: bool = false;
  private slope: f64 = 0;
  private curvature: f64 = 0;
  private power: f64 = 0;
  private pull: f64 = 0;
  private width: f64 = 0;
  /** By squared weight. */
  private leastCurvature: f64 = 0;
  /** The smoothing between neighbours. At half the curvature they answer as a fraction would, so it goes no wider. */
  private cellWidth: f64 = 0;

  constructor(private readonly program: Program) {
    const runs = program.firstRuns[program.n];
    this.replies = reserve(runs * offsetof<Reply>());
    for (let run = 0; run < runs; run++) {
      this.reply(run).segment = program.run(run).last;
      this.reply(run).centre = 0;
    }
  }

  reply(run: i32): Reply {
    return changetype<Reply>(this.replies + run * offsetof<Reply>());
  }

  /** Pulls each run of variable i, from now on, toward its last reply. */
  recentre(i: i32, firstRun: i32, lastRun: i32): void {
    for (let run = firstRun; run <= lastRun; run++) {
      const reply = this.reply(run);
      reply.centre = reply.x + reply.share - this.program.variable(i).anchor;
    }
  }

  /** @param prices - Those of the rows. */
  setPrices(prices: Doubles, width: f64): void {
    this.prices = prices;
    this.width = width;
    this.leastCurvature = width / PULLED_WEIGHT_SQUARED;
  }

  /** Turns to variable i, whose move the factors and the linear rows charge `slope` for. */
  pose(i: i32, slope: f64): void {
    const program = this.program;
    const variable = program.variable(i);
    const bends = program.bendsOf(i);
    const bend = inline.always(this.priced(bends));
    const floor = this.leastCurvature * variable.size * variable.size;
    this.anchor = variable.anchor;
    this.isWhole = variable.isWhole !== 0;
    this.slope = slope * variable.size;
    this.curvature = f64x2.extract_lane(bend, 0);
    this.power = f64x2.extract_lane(bend, 1);
    this.pull = larger(0, floor - bends[0]);
    this.cellWidth = smaller(this.width, 0.5 * (bends[0] + this.pull));
  }

  /** Its reply on a run, from `low` to `high`, between which the run has a value. */
  answer(index: i32, low: f64, high: f64): Reply {
    // Most of a search is spent here, so the usual case has a copy of its own.
    if (this.pull === 0 && this.power === 0) return inline.always(this.minimise(index, low, high, 0, 0));
    return this.answerAny(index, low, high);
  }

  /** Its reply on a whole run, where being away from x costs pull / 2 times the square. */
  pulled(index: i32, pull: f64, x: f64): Reply {
    this.reply(index).centre = x - this.anchor;
    return this.minimise(index, -Infinity, Infinity, pull, this.power);
  }

  /** The priced function at x, on a segment. */
  valueAt(segment: Segment, x: f64): f64 {
    return this.valueOn(this.lineOf(segment), x, this.power);
  }

  private answerAny(index: i32, low: f64, high: f64): Reply {
    const least = this.minimise(index, low, high, 0, this.power).least;
    if (this.pull > 0) this.minimise(index, low, high, this.pull, this.power).least = least;
    return this.reply(index);
  }

  /** A segment's priced line: its value at z = 0, and its slope. */
  private lineOf(segment: Segment): v128 {
    const lines = segment.lines;
    return f64x2.add(inline.always(this.priced(lines)), f64x2(0, this.slope));
  }

  /** The sum of a pair for each curved row, times its price. The objective's is 1. */
  private priced(pairs: Doubles): v128 {
    let sum = pairs.pair(0);
    for (let row = 1; row < this.program.curved; row++)
      sum = multiplyAdd(sum, f64x2.splat(this.prices[row]), pairs.pair(2 * row));
    return sum;
  }

  private valueOn(line: v128, x: f64, power: f64): f64 {
    const z = x - this.anchor;
    const value = f64x2.extract_lane(line, 0) + z * (f64x2.extract_lane(line, 1) + 0.5 * this.curvature * z);
    return power === 0 ? value : value + powerAt(power, z);
  }

  private minimise(index: i32, low: f64, high: f64, pull: f64, power: f64): Reply {
    const program = this.program;
    const run = program.run(index);
    const reply = this.reply(index);
    const curvature = pull === 0 ? this.curvature : this.curvature + pull;
    const inverse = 1.0 / larger(curvature, FLAT);
    let segment = reply.segment;
    let line = f64x2.splat(0);
    let x = 0.0;
    // The run is convex, so a walk from the last reply's segment finds the best one. It never turns back.
    for (let side = 0; ; ) {
      line = inline.always(this.lineOf(segment));
      const price = (pull === 0 ? 0 : pull * reply.centre) - f64x2.extract_lane(line, 1);
      const move = power === 0 ? price * inverse : powerAnswer(power, curvature, price);
      x = clampFast(this.anchor + move, low, high);
      if (segment !== run.last && side >= 0 && x > segment.high) side = 1;
      else if (segment !== run.first && side <= 0 && x < segment.low) side = -1;
      else break;
      segment = side > 0 ? program.after(segment) : program.before(segment);
    }
    const from = larger(segment.low, low);
    const to = smaller(segment.high, high);
    x = clampFast(x, from, to);
    const whole = this.isWhole && from < to ? floor(x) : x;
    const value = inline.always(this.valueOn(line, whole, power));
    const away = whole - this.anchor - reply.centre;
    reply.segment = segment;
    reply.share = reply.response = reply.lead = 0;
    reply.x = whole;
    reply.mixed = reply.least = value;
    reply.smoothed = pull === 0 ? value : value + 0.5 * pull * away * away;
    if (whole < x) {
      const rise = inline.always(this.valueOn(line, whole + 1.0, power)) - value;
      inline.always(this.mixNeighbours(reply, rise, pull * (away + 0.5)));
    } else if (x > from && x < to && !this.isWhole)
      reply.response = power === 0 ? inverse : 1.0 / (curvature + powerCurvature(power, x - this.anchor));
    return reply;
  }

  /** From the reply's x to x + 1, the priced function gains `rise`, and the pull adds `pulled`. */
  private mixNeighbours(reply: Reply, rise: f64, pulled: f64): void {
    const width = this.cellWidth;
    const share = clampFast(0.5 - (0.5 * (rise + pulled)) / width, 0, 1);
    reply.least += smaller(0, rise);
    reply.mixed += share * rise;
    reply.smoothed += share * (rise + pulled - width * (1.0 - share));
    if (share === 1) reply.x += 1.0;
    else if (share > 0) {
      reply.share = share;
      reply.response = 0.5 / width;
      if (width === this.width) reply.lead = rise + pulled;
    }
  }
}
