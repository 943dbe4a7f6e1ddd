import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { copy, fill, larger, smaller, sum } from "../linalg/vector";
import { Ascent, Objective } from "../solver/ascent";
import { Box } from "../solver/box";
import { BestMix } from "./best-mix";
import { Cell } from "./cell";
import { covarianceIn, evaluateBlocks, laneOf } from "./objective";
import { Ties } from "./ties";

const REACH: f64 = 0.2;
/** An ascent that is within this share of its reach of a known peak, and no higher, is on its way there. */
const NEAR_PEAK: f64 = 0.4;
const TOLERANCE: f64 = 1e-11;
const MOST_STEPS: i32 = 2000;
/** A later peak must win by this much, so that ties fall to the start nearest the target. */
const MARGIN: f64 = 1e-12;
const MOST_PEAKS: i32 = 32;
/** A mix is proved if none scores this share more. */
const PROVED: f64 = 1e-6;
/** A score nearer 0 than this is judged on this scale. */
const SMALL_SCORE: f64 = 1e-3;
/** Halvings for each dimension, and in all. Beyond the first, corners differ by little more than rounding. */
const DEPTH: i32 = 40;
const DEEPEST: i32 = 128;
/** Few cells need more halvings than this for each dimension. */
const USUAL_DEPTH: i32 = 5;

/**
 * Maximises (8), which is not concave, by branch and bound on the simplex of dataset weights. An ascent starts from
 * each corner that beats the best mix so far. Ascents move in shares of risk rather than of weight: beside a calm
 * candidate, all the change in (8) is otherwise crowded into one corner.
 */
@final
export class Search extends Objective {
  private moments: Doubles = NONE;
  private blocks: i32 = 0;
  private peakCount: i32 = 0;
  private best: f64 = 0;
  private hasMetPeak: bool = false;
  private nodesLeft: i32 = 0;
  /** The last nodes are spent evenly on what is still open, to narrow the gap. */
  private reserve: i32 = 0;
  private readonly deepest: i32;
  /** Each peak's position, its value, and how near an ascent must come to it. */
  private readonly peaks: Doubles;
  /** The inverse of each candidate's volatility over all blocks. A position x stands for the weights x · scales. */
  private readonly scales: Doubles;
  /** The position of the best mix so far. */
  private readonly summit: Doubles;
  private readonly x: Doubles;
  private readonly weights: Doubles;
  private readonly slopes: Doubles;
  private readonly spare: Doubles;
  private readonly simplex: Box;
  private readonly ascent: Ascent;
  private readonly ties: Ties;
  private readonly bestMix: BestMix;
  private readonly cell: Cell;

  constructor(
    private readonly n: i32,
    mostBlocks: i32,
    private readonly maxNodes: i32,
  ) {
    super();
    this.peaks = doubles(MOST_PEAKS * (n + 2));
    this.scales = doubles(n);
    this.summit = doubles(n);
    this.x = doubles(n);
    this.weights = doubles(n);
    this.slopes = doubles(n);
    this.spare = doubles(4 * n);
    this.simplex = new Box(n, zeros(n), doubles(n));
    this.ascent = new Ascent(n);
    this.ties = new Ties(n);
    this.bestMix = new BestMix(n);
    const deepest = min(DEEPEST, DEPTH * (n - 1));
    this.deepest = deepest;
    this.cell = new Cell(n, mostBlocks, deepest);
  }

  /**
   * Replaces w, which is a start or else all 0, with the best weights that it finds for these blocks. Returns how far
   * other weights may score higher, as a share of the score, or 0 if they are proved.
   */
  maximize(w: Doubles, moments: Doubles, blocks: i32): f64 {
    const n = this.n;
    this.moments = moments;
    this.blocks = blocks;
    this.peakCount = 0;
    this.best = -Infinity;
    this.ties.find(moments, blocks);
    this.measureScales();
    // Copies stay at 0. For the others, a cap that is never reached keeps the projection's Newton steps monotone.
    for (let c = 0; c < n; c++) this.simplex.high[c] = this.ties.isCopy[c] ? 0 : 1e6;
    // Of mixes that tie, the one that is found must not depend on the start.
    if (this.ties.areIndependent && sum(w, n) > 0) this.climbFrom(w, REACH);
    else this.climbFromEdge(0, 0);
    const ceiling = this.branchAndBound();
    if (ceiling > this.limit()) this.climbFromAllOver();
    this.toWeights(w, this.summit);
    normalize(w, n);
    this.ties.favourEarliest(w);
    // On a plateau the gradient is rounding, and even the ascent from the target wanders off.
    fill(this.x, 0, n);
    this.x[0] = 1;
    if (this.evaluate(this.slopes, this.x) >= this.best - MARGIN) copy(w, this.x, n);
    return ceiling > this.limit() ? (ceiling - this.best) / this.sizeOfBest() : 0;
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

  private sizeOfBest(): f64 {
    return larger(abs(this.best), SMALL_SCORE);
  }

  private limit(): f64 {
    return this.best + PROVED * this.sizeOfBest();
  }

  /** Returns a bound on all that it left open. */
  private branchAndBound(): f64 {
    const cell = this.cell;
    cell.open(this.moments, this.blocks, this.simplex.high);
    for (let block = 0; block < this.blocks; block++)
      cell.peaks[block] = this.bestMix.highestRatio(this.x, laneOf(this.moments, block, this.n));
    for (let corner = 0; corner < cell.size; corner++) this.tryCorner(corner, REACH);
    this.nodesLeft = this.maxNodes - 1;
    this.reserve = this.maxNodes >> 3;
    return this.explore(0);
  }

  /** Depth first, so that memory does not grow with the nodes. Returns a bound on what stays open in the cell. */
  private explore(depth: i32): f64 {
    const cell = this.cell;
    const ceiling = cell.bound(this.limit());
    const deepest = this.nodesLeft > this.reserve ? this.deepest : 31 - clz(this.reserve | 1);
    if (ceiling === -Infinity || depth >= deepest || this.nodesLeft < 2) return ceiling;
    this.nodesLeft -= 2;
    if (depth > USUAL_DEPTH * (cell.size - 1) && depth % 2 === 0) cell.chooseLongest();
    const middle = this.n + depth;
    const lower = cell.scoreAt(cell.first) < cell.scoreAt(cell.second) ? cell.first : cell.second;
    const higher = cell.first + cell.second - lower;
    cell.halve(lower, higher, middle);
    // The deeper a corner, the narrower the peak that it may have found.
    this.tryCorner(middle, REACH / f64(1 + depth * depth));
    let open = -Infinity;
    for (let half = 0, dropped = lower; half < 2; half++, dropped = higher) {
      cell.swap(dropped, middle);
      open = larger(open, this.explore(depth + 1));
      cell.swap(dropped, middle);
    }
    return smaller(ceiling, open);
  }

  private tryCorner(corner: i32, reach: f64): void {
    if (this.cell.scoreAt(corner) > this.best + MARGIN) this.climbFrom(this.cell.weightsAt(corner), reach);
  }

  /** Without a proof, a higher peak may lie where the search never came: tries each vertex, the centre and each edge. */
  private climbFromAllOver(): void {
    const n = this.n;
    for (let c = 0; c < n; c++) this.climbFromEdge(c, c);
    for (let c = 0; c < n; c++) this.x[c] = f64(1 - this.ties.isCopy[c]);
    this.climb(REACH);
    for (let c = 0; c < n; c++) for (let k = c + 1; k < n; k++) this.climbFromEdge(c, k);
  }

  private climbFromEdge(a: i32, b: i32): void {
    if (this.ties.isCopy[a] || this.ties.isCopy[b]) return;
    fill(this.x, 0, this.n);
    this.x[a] = this.x[b] = 1;
    this.climb(REACH);
  }

  private climbFrom(weights: Doubles, reach: f64): void {
    for (let c = 0; c < this.n; c++) this.x[c] = weights[c] / this.scales[c];
    this.climb(reach);
  }

  /** Climbs from x, and keeps the peak if it is the highest so far. */
  private climb(reach: f64): void {
    const n = this.n;
    this.hasMetPeak = false;
    this.reach = reach;
    normalize(this.x, n);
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
    copy(this.summit, this.x, n);
  }
}

function normalize(x: Doubles, n: i32): void {
  const total = sum(x, n);
  for (let c = 0; c < n; c++) x[c] /= total;
}
