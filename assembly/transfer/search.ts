import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { copy, fill, larger, smaller, sum } from "../linalg/vector";
import { Ascent, Objective } from "../solver/ascent";
import { Box } from "../solver/box";
import { BestMix } from "./best-mix";
import { covarianceIn, evaluateBlocks, evaluateVariance, laneOf } from "./objective";
import { Ties } from "./ties";

const REACH: f64 = 0.2;
/** An ascent that is within this share of its reach of a known peak, and no higher, is on its way there. */
const NEAR_PEAK: f64 = 0.4;
const TOLERANCE: f64 = 1e-11;
const MOST_STEPS: i32 = 2000;
/** A later peak must win by this much, so that ties fall to the start nearest the target. */
const MARGIN: f64 = 1e-12;
const MOST_PEAKS: i32 = 32;
/** A peak that is wider than this is within sight of the fixed starts. */
const NARROW: f64 = 0.3;
/** Of the narrow peaks only the tallest are tried, so that the work stays linear in the blocks. */
const MOST_BLOCK_STARTS: i32 = 64;

/**
 * Maximises (8). It is not concave, so ascents start from each vertex, the centre, each edge's midpoint, and
 * wherever a mix has so little risk in one block that its term may hide a narrow peak. They move in shares of risk
 * rather than of weight: beside a calm candidate, all the change in (8) is otherwise crowded into one corner.
 */
@final
export class Search extends Objective {
  private moments: Doubles = NONE;
  private blocks: i32 = 0;
  private peakCount: i32 = 0;
  private best: f64 = 0;
  private hasMetPeak: bool = false;
  /** Each peak's position, its value, and how near an ascent must come to it. */
  private readonly peaks: Doubles;
  /** The inverse of each candidate's volatility over all blocks. A position x stands for the weights x · scales. */
  private readonly scales: Doubles;
  /** The Sharpe ratio at each block's own peak, where that is narrow. */
  private readonly heights: Doubles;
  private readonly x: Doubles;
  private readonly weights: Doubles;
  private readonly slopes: Doubles;
  private readonly spare: Doubles;
  private readonly simplex: Box;
  private readonly ascent: Ascent;
  private readonly ties: Ties;
  private readonly bestMix: BestMix;
  private readonly ranking: Ranking;

  constructor(
    private readonly n: i32,
    mostBlocks: i32,
  ) {
    super();
    this.peaks = doubles(MOST_PEAKS * (n + 2));
    this.scales = doubles(n);
    this.heights = doubles(mostBlocks);
    this.x = doubles(n);
    this.weights = doubles(n);
    this.slopes = doubles(n);
    this.spare = doubles(4 * n);
    this.simplex = new Box(n, zeros(n), doubles(n));
    this.ascent = new Ascent(n);
    this.ties = new Ties(n);
    this.bestMix = new BestMix(n);
    this.ranking = new Ranking(mostBlocks);
  }

  /** Writes the best weights that it finds for these blocks. */
  maximize(w: Doubles, moments: Doubles, blocks: i32): void {
    const n = this.n;
    const isCopy = this.ties.isCopy;
    this.moments = moments;
    this.blocks = blocks;
    this.peakCount = 0;
    this.best = -Infinity;
    this.ties.find(moments, blocks);
    this.measureScales();
    let distinct = 0;
    for (let c = 0; c < n; c++) {
      // Copies stay at 0. For the others, a cap that is never reached keeps the projection's Newton steps monotone.
      this.simplex.high[c] = isCopy[c] ? 0 : 1e6;
      distinct += 1 - isCopy[c];
    }
    for (let c = 0; c < n; c++) this.climbFromEdge(w, c, c);
    for (let c = 0; c < n; c++) this.x[c] = isCopy[c] ? 0 : 1.0 / f64(distinct);
    if (distinct > 2) this.climb(w, REACH);
    for (let c = 0; c < n; c++) for (let k = c + 1; k < n; k++) this.climbFromEdge(w, c, k);
    for (let c = 0; c < n; c++) for (let k = 0; k < n; k++) this.climbFromCorner(w, c, k);
    this.climbFromBlocks(w);
    this.toWeights(w, w);
    normalize(w, n);
    this.ties.favourEarliest(w);
    // On a plateau the gradient is rounding, and even the ascent from the target wanders off.
    fill(this.x, 0, n);
    this.x[0] = 1;
    if (this.evaluate(this.slopes, this.x) >= this.best - MARGIN) copy(w, this.x, n);
  }

  /** Writes the weights with the least variance in one block. That is convex, and needs no search. */
  minimizeVariance(w: Doubles, moments: Doubles): void {
    this.bestMix.leastVariance(w, moments);
    this.ties.find(moments, 1);
    this.ties.favourEarliest(w);
  }

  /** (8) does not change with the weights' sum, so they need not be scaled back to 1. */
  evaluate(gradient: Doubles, x: Doubles): f64 {
    this.toWeights(this.weights, x);
    const value = evaluateBlocks(gradient, this.weights, this.moments, this.blocks, this.n, this.spare);
    this.toWeights(gradient, gradient);
    return value;
  }

  hasArrived(x: Doubles, value: f64): bool {
    const n = this.n;
    for (let p = 0; p < this.peakCount && !this.hasMetPeak; p++) {
      const peak = this.peaks.from(p * (n + 2));
      let distance = 0.0;
      for (let c = 0; c < n; c++) distance = larger(distance, abs(x[c] - peak[c]));
      this.hasMetPeak = distance < NEAR_PEAK * smaller(this.reach, peak[n + 1]) && value <= peak[n];
    }
    // A careful start gathers pace.
    this.reach = smaller(REACH, 1.5 * this.reach);
    return this.hasMetPeak;
  }

  private toWeights(out: Doubles, x: Doubles): void {
    for (let c = 0; c < this.n; c++) out[c] = x[c] * this.scales[c];
  }

  /** A candidate without risk is scaled as the riskiest is. */
  private measureScales(): void {
    const n = this.n;
    let largest = 0.0;
    for (let c = 0; c < n; c++) {
      let variance = 0.0;
      for (let block = 0; block < this.blocks; block++)
        variance += covarianceIn(laneOf(this.moments, block, n), c, c, n);
      this.scales[c] = sqrt(variance);
      largest = larger(largest, this.scales[c]);
    }
    for (let c = 0; c < n; c++) this.scales[c] = this.scales[c] > 0 ? largest / this.scales[c] : 1;
  }

  private climbFromEdge(w: Doubles, a: i32, b: i32): void {
    if (this.ties.isCopy[a] || this.ties.isCopy[b]) return;
    fill(this.x, 0, this.n);
    this.x[a] = 0.5;
    this.x[b] += 0.5;
    this.climb(w, REACH);
  }

  /** Where a is far calmer than b in some block, that term turns close to a: starts where the two have equal risk. */
  private climbFromCorner(w: Doubles, a: i32, b: i32): void {
    const n = this.n;
    if (a === b || this.ties.isCopy[a] || this.ties.isCopy[b]) return;
    let least = Infinity;
    for (let block = 0; block < this.blocks; block++) {
      const lane = laneOf(this.moments, block, n);
      const ratio = covarianceIn(lane, a, a, n) / covarianceIn(lane, b, b, n);
      if (ratio > 0) least = smaller(least, ratio);
    }
    const width = (sqrt(least) * this.scales[a]) / this.scales[b];
    if (!(width < NARROW)) return;
    fill(this.x, 0, n);
    this.x[b] = width / (1.0 + width);
    this.x[a] = 1.0 - this.x[b];
    this.climb(w, REACH * width);
  }

  /** Where a block's candidates nearly cancel, as in few rows, its term of (8) is a spike that an ascent would step over. */
  private climbFromBlocks(w: Doubles): void {
    const n = this.n;
    for (let block = 0; block < this.blocks; block++) {
      const height = this.moveToPeakOf(block);
      this.heights[block] = height > 0 && this.widthIn(block) < NARROW ? height : 0;
    }
    const tallest = this.ranking.rank(this.heights, this.blocks, 0);
    for (let tried = 0; tried < MOST_BLOCK_STARTS && tallest.remaining > 0; tried++) {
      const block = tallest.next();
      const share = this.moveToPeakOf(block) / f64(this.blocks);
      const reach = REACH * this.widthIn(block);
      copy(this.slopes, this.x, n);
      this.simplex.project(this.x, this.slopes);
      // From further below than the spike is tall, the ascent would only leave it.
      if (this.evaluate(this.slopes, this.x) + share > this.best) this.climb(w, reach);
    }
  }

  /** Moves x to a block's own best mix, and returns its Sharpe ratio there, or 0 if none is positive. */
  private moveToPeakOf(block: i32): f64 {
    const height = this.bestMix.highestRatio(this.x, laneOf(this.moments, block, this.n));
    if (height === 0) return 0;
    for (let c = 0; c < this.n; c++) this.x[c] /= this.scales[c];
    normalize(this.x, this.n);
    return height;
  }

  /** About how far x can move before its returns in a block are quite different. */
  private widthIn(block: i32): f64 {
    const n = this.n;
    const lane = laneOf(this.moments, block, n);
    let largest = 0.0;
    for (let c = 0; c < n; c++)
      largest = larger(largest, covarianceIn(lane, c, c, n) * this.scales[c] * this.scales[c]);
    this.toWeights(this.weights, this.x);
    return sqrt(evaluateVariance(this.slopes, this.weights, lane, n) / largest);
  }

  /** Climbs from x, and keeps the peak in `best` if it is the highest so far. */
  private climb(best: Doubles, reach: f64): void {
    const n = this.n;
    this.hasMetPeak = false;
    this.reach = reach;
    const value = this.ascent.climb(this.x, n, this, this.simplex, TOLERANCE, MOST_STEPS);
    if (this.hasMetPeak) return;
    if (this.peakCount < MOST_PEAKS) {
      const peak = this.peaks.from(this.peakCount++ * (n + 2));
      copy(peak, this.x, n);
      peak[n] = value;
      peak[n + 1] = reach;
    }
    if (!(value > this.best + MARGIN)) return;
    this.best = value;
    copy(best, this.x, n);
  }
}

function normalize(x: Doubles, n: i32): void {
  const total = sum(x, n);
  for (let c = 0; c < n; c++) x[c] /= total;
}
