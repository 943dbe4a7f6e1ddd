import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { addScaled, copy, fill, scale, smaller, sum } from "../linalg/vector";
import { weighReturns } from "./drawdowns";
import { Hinges } from "./hinges";
import { Measure } from "./measure";
import { Scenarios } from "./scenarios";

const FIRST_CAPACITY: i32 = 256;
/** In place of a span: a cut under the whole risk. */
const WHOLE: i32 = -1;

/**
 * Linear floors under a risk, as hinges. With no `spans`, each cut is a floor under the whole risk, and the threshold α
 * is the largest of them. Otherwise the risk is CDaR, the scenarios are divided into spans, and it is α + weight·Σ slack, where a
 * span's slack is the total by which its drawdowns exceed α. A cut then says of some drawdowns in one span that
 * their mean is at most α + slack / their number.
 */
@final
export class Cuts {
  /** A change takes effect with `load`. */
  spans: i32 = 0;
  private readonly n: i32;
  private slackWeight: f64 = 0;
  private room: i32 = 0;
  private certificate: Doubles = NONE;
  private certificateRoom: i32 = 0;

  /** After its slopes, a hinge's row keeps what the cut was taken for: the weights, α and the span. */
  constructor(
    private readonly hinges: Hinges,
    private readonly scenarios: Scenarios,
    private readonly measure: Measure,
    private readonly share: f64,
  ) {
    hinges.centre = zeros(scenarios.n + hinges.mostSlacks);
    // The cuts' multipliers add up to 1, so at any larger weight none is left violated.
    hinges.weight = 2;
    this.n = scenarios.n;
  }

  thresholdAt(x: Doubles): f64 {
    return this.hinges.unit * x[this.hinges.threshold];
  }

  /** The risk that the cuts give to an optimum of theirs. */
  floorAt(x: Doubles): f64 {
    const slacks = sum(x.from(this.hinges.first), this.spans);
    return this.thresholdAt(x) + this.slackWeight * this.hinges.unit * slacks;
  }

  /** Starts at the weights in x, with one cut. That of spans holds no drawdown, and so says that α is at least 0. */
  load(x: Doubles): void {
    const scenarios = this.scenarios;
    const hinges = this.hinges;
    hinges.clear(FIRST_CAPACITY, this.spans);
    hinges.rows.stride = hinges.width + this.n + 2;
    // A tail of under one row is the worst row.
    this.slackWeight = smaller(1.0 / (this.share * f64(scenarios.count)), 1);
    for (let j = this.n; j < hinges.width; j++) hinges.charge(j, this.slackWeight * hinges.unit);
    const risk = this.spans > 0 ? 0 : this.measure.weigh(scenarios.hold(x));
    fill(x.from(hinges.first), 0, this.spans);
    x[hinges.threshold] = risk / hinges.unit;
    this.add(x, x, Infinity, this.spans > 0 ? 0 : WHOLE, -Infinity);
  }

  /** Adds those cuts at a point that x violates, and returns whether any does. The point's `weigh` comes first. */
  separate(x: Doubles, point: Doubles, threshold: f64, isWhole: bool): bool {
    const before = this.hinges.count;
    const least = 10.0 * this.hinges.toleranceAt(x);
    if (isWhole) this.add(x, point, threshold, WHOLE, least);
    for (let span = 0; span < this.spans && !isWhole; span++)
      if (this.countAbove(threshold, span) > 0) this.add(x, point, threshold, span, least);
    return this.hinges.count > before;
  }

  /** As a `Term` does, for a total with this multiplier. */
  certify(multiplier: f64): void {
    const count = this.scenarios.count;
    if (count > this.certificateRoom) this.certificate = doubles(count);
    this.certificateRoom = max(count, this.certificateRoom);
    fill(this.certificate, 0, count);
    let total = 0.0;
    for (let cut = 0; cut < this.hinges.count; cut++) {
      const weight = this.hinges.weightOf(cut, multiplier);
      this.addWeights(this.certificate, cut, weight);
      total += weight;
    }
    // The cuts' weights add up to 1, but for the rounding of a small multiplier.
    scale(this.scenarios.weights, total > 0 ? 1.0 / total : 1, this.certificate, count);
  }

  /** Adds a cut's scenario weights, times a multiplier. They would take a row each to keep, so they are found again. */
  private addWeights(out: Doubles, cut: i32, multiplier: f64): void {
    const scenarios = this.scenarios;
    if (multiplier === 0) return;
    const point = this.hinges.rows.row(cut).from(this.hinges.width);
    const span = i32(point[this.n + 1]);
    this.measure.weigh(scenarios.hold(point));
    const first = this.weighSpan(point[this.n], span);
    const part = out.from(first);
    addScaled(part, part, multiplier, scenarios.weights.from(first), this.endOf(span) - first);
  }

  /** Adds a span's cut, if x violates it by more than `least`. */
  private add(x: Doubles, point: Doubles, threshold: f64, span: i32, least: f64): void {
    const scenarios = this.scenarios;
    const hinges = this.hinges;
    const n = this.n;
    const row = this.nextRow();
    const total = scenarios.combine(row, this.weighSpan(threshold, span), this.endOf(span));
    fill(row.from(n), span === WHOLE ? this.slackWeight * hinges.unit : 0, this.spans);
    if (span !== WHOLE && total > 0) row[n + span] = hinges.unit / this.countAbove(threshold, span);
    const offset = total * scenarios.riskFree;
    const excess = -hinges.dotRow(row, x) - offset - this.thresholdAt(x);
    if (!(excess > least)) return;
    copy(row.from(hinges.width), point, n);
    row[hinges.width + n] = threshold;
    row[hinges.width + n + 1] = span;
    hinges.add(hinges.count, offset, excess);
  }

  /** Weighs the scenarios for the mean of a span's drawdowns above a threshold. Returns the first that counts. */
  private weighSpan(threshold: f64, span: i32): i32 {
    if (span === WHOLE) return 0;
    const scenarios = this.scenarios;
    const first = this.startOf(span);
    const end = this.endOf(span);
    const weight = 1.0 / this.countAbove(threshold, span);
    for (let t = first; t < end; t++) scenarios.weights[t] = scenarios.excess[t] > threshold ? weight : 0;
    return weighReturns(scenarios, first, end);
  }

  private countAbove(threshold: f64, span: i32): f64 {
    const drawdowns = this.scenarios.excess;
    let count = 0;
    for (let t = this.startOf(span), end = this.endOf(span); t < end; t++)
      count += i32(drawdowns[t] > threshold);
    return count;
  }

  private startOf(span: i32): i32 {
    return i32((i64(span) * this.scenarios.count) / this.spans);
  }

  private endOf(span: i32): i32 {
    return span === WHOLE ? this.scenarios.count : this.startOf(span + 1);
  }

  private nextRow(): Doubles {
    const rows = this.hinges.rows;
    const count = this.hinges.count;
    if ((count + 1) * rows.stride > this.room) {
      const kept = rows.values;
      this.room = max(FIRST_CAPACITY, 2 * count) * rows.stride;
      rows.values = doubles(this.room);
      copy(rows.values, kept, count * rows.stride);
    }
    return rows.row(count);
  }
}
