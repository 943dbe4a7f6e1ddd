import { reserve } from "../arena";
import { powerAnswer, powerAt, powerCurvature, powerSlope } from "../curves/power";
import { Doubles, NONE } from "../linalg/arrays";
import { clamp, larger, smaller } from "../linalg/vector";
import { Program } from "./program";

/**
 * A variable with less curvature than the smoothing's width over this squared weight is pulled toward its last answer
 * (a proximal point method), or else its answer would jump from one end of a segment to the other.
 */
const PULLED_WEIGHT_SQUARED: f64 = 1e-3;

/** A run's best answer: x, or a mix of the whole numbers x and x + 1 with `share` on the second. */
@unmanaged
@final
export class Reply {
  segment: i32;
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

  /** Turns to variable i. */
  pose(i: i32, prices: Doubles, slope: f64, width: f64): void {
    const program = this.program;
    const variable = program.variable(i);
    const at = i * program.curved;
    let curvature = 0.0;
    let power = 0.0;
    for (let row = 0; row < program.curved; row++) {
      curvature += prices[row] * program.curvatures[at + row];
      power += prices[row] * program.powers[at + row];
    }
    const floor = (width / PULLED_WEIGHT_SQUARED) * variable.size * variable.size;
    this.prices = prices;
    this.anchor = variable.anchor;
    this.isWhole = variable.isWhole !== 0;
    this.slope = slope * variable.size;
    this.curvature = curvature;
    this.power = power;
    this.pull = larger(0, floor - program.curvatures[at]);
    this.width = width;
    this.cellWidth = smaller(width, 0.5 * (program.curvatures[at] + this.pull));
  }

  /** Its reply on a run, from `low` to `high`, between which the run has a value. */
  answer(index: i32, low: f64, high: f64): Reply {
    const reply = this.reply(index);
    if (this.pull === 0) return this.minimise(index, low, high, 0);
    const least = this.minimise(index, low, high, 0).least;
    this.minimise(index, low, high, this.pull).least = least;
    return reply;
  }

  /** Its reply on a whole run, where being away from x costs pull / 2 times the square. */
  pulled(index: i32, pull: f64, x: f64): Reply {
    this.reply(index).centre = x - this.anchor;
    return this.minimise(index, -Infinity, Infinity, pull);
  }

  /** The priced function at x, on segment k. */
  valueAt(k: i32, x: f64): f64 {
    const lines = this.program.segment(k).lines;
    const z = x - this.anchor;
    let value = z * (this.slope + 0.5 * this.curvature * z);
    for (let row = 0; row < this.program.curved; row++)
      value += this.prices[row] * (lines[2 * row] + lines[2 * row + 1] * z);
    return this.power === 0 ? value : value + powerAt(this.power, z);
  }

  /** Its derivative. */
  slopeAt(k: i32, x: f64): f64 {
    const z = x - this.anchor;
    const slope = this.slopeOf(k) + this.curvature * z;
    return this.power === 0 ? slope : slope + powerSlope(this.power, z);
  }

  /** That of segment k's line. */
  private slopeOf(k: i32): f64 {
    const lines = this.program.segment(k).lines;
    let slope = this.slope;
    for (let row = 0; row < this.program.curved; row++) slope += this.prices[row] * lines[2 * row + 1];
    return slope;
  }

  private minimise(index: i32, low: f64, high: f64, pull: f64): Reply {
    const program = this.program;
    const run = program.run(index);
    const reply = this.reply(index);
    const centre = this.anchor + reply.centre;
    // The run is convex, so a walk from the last reply's segment finds the best one.
    let k = reply.segment;
    for (; k < run.last; k++) {
      const end = program.segment(k).high;
      if (end >= high || (end > low && this.slopeAt(k + 1, end) + pull * (end - centre) >= 0)) break;
    }
    for (; k > run.first; k--) {
      const end = program.segment(k).low;
      if (end <= low || (end < high && this.slopeAt(k - 1, end) + pull * (end - centre) <= 0)) break;
    }
    const from = larger(program.segment(k).low, low);
    const to = smaller(program.segment(k).high, high);
    const curvature = this.curvature + pull;
    const price = pull * reply.centre - this.slopeOf(k);
    const move =
      this.power === 0 && price !== 0 ? price / curvature : powerAnswer(this.power, curvature, price);
    const x = from < to ? clamp(this.anchor + move, from, to) : from;
    reply.segment = k;
    reply.share = reply.response = reply.lead = 0;
    reply.x = this.isWhole && from < to ? floor(x) : x;
    reply.mixed = reply.least = this.valueAt(k, reply.x);
    reply.smoothed = reply.mixed + 0.5 * pull * (reply.x - centre) * (reply.x - centre);
    if (reply.x < x) this.mixNeighbours(reply, pull * (reply.x + 0.5 - centre));
    else if (x > from && x < to && !this.isWhole)
      reply.response =
        1.0 / (this.power === 0 ? curvature : curvature + powerCurvature(this.power, x - this.anchor));
    return reply;
  }

  /** @param pulled - What the pull adds from the reply's x to x + 1. */
  private mixNeighbours(reply: Reply, pulled: f64): void {
    const width = this.cellWidth;
    const rise = this.valueAt(reply.segment, reply.x + 1.0) - reply.mixed;
    const share = clamp(0.5 - (0.5 * (rise + pulled)) / width, 0, 1);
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
