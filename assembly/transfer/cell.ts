import { Doubles, doubles } from "../linalg/arrays";
import { addLanes, addScaled, fill, larger, multiplyAdd, scale, smaller } from "../linalg/vector";
import { CANCELLED, covarianceIn, laneOf } from "./objective";

/** Where a corner's figures lie for a pair of blocks. A distance, which is 1 - the correlation, follows for each corner. */
const RISK = 0;
const MEAN = 2;
const RATIO = 4;
const DISTANCES = 6;

/**
 * A simplex of mixes, and an upper bound on (8) within it. In one block, let its corners have the volatilities s,
 * the Sharpe ratios r and the distances d. A mix λ of them has the volatility σL, with L = Σλⱼsⱼ and σ ≤ 1, and its
 * ratio R is exactly
 *
 *   Σλⱼrⱼ + Σ over j < k of λⱼλₖ [(sⱼ - sₖ)(rⱼ - rₖ) / L + 2sⱼsₖdⱼₖ R / (L²(1 + σ))].
 *
 * With the worst L, σ and R of the cell, the sum over blocks is a quadratic above (8), whose error is of third order.
 */
@final
export class Cell {
  /** The ends of the edge that `bound` would have halved. */
  first: i32 = 0;
  second: i32 = 0;
  /** Above each block's Sharpe ratio in any mix. */
  readonly peaks: Doubles;
  /** The number of corners. */
  size: i32 = 0;
  private blocks: i32 = 0;
  /** Of a corner's figures for one pair of blocks, and for all. Its weights follow, and then its score. */
  private readonly stride: i32;
  private length: i32 = 0;
  private readonly room: i32;
  /** The cell's own, and then one for each halving that led to it. */
  private readonly corners: Doubles;
  /** n x n pairs: the quadratic, with its values at the corners on the diagonal. Above it, what it leaves out. */
  private readonly sums: Doubles;
  private readonly quadratic: Doubles;

  constructor(
    private readonly n: i32,
    mostBlocks: i32,
    deepest: i32,
  ) {
    const stride = DISTANCES + 2 * n;
    const room = ((mostBlocks + 1) >> 1) * stride + ((n + 2) & ~1);
    this.stride = stride;
    this.room = room;
    this.peaks = doubles(mostBlocks);
    this.corners = doubles((n + deepest) * room);
    this.sums = doubles(2 * n * n);
    this.quadratic = doubles(n * n);
  }

  /** Starts from the simplex of all candidates whose cap is not 0. */
  open(moments: Doubles, blocks: i32, caps: Doubles): void {
    const n = this.n;
    this.blocks = blocks;
    this.length = ((blocks + 1) >> 1) * this.stride;
    this.size = 0;
    for (let c = 0; c < n; c++) {
      if (caps[c] === 0) continue;
      const corner = this.corner(this.size++);
      fill(corner, 0, this.length + n);
      corner[this.length + c] = 1;
      for (let block = 0; block < blocks; block++) {
        const lane = laneOf(moments, block, n);
        const own = corner.from((block >> 1) * this.stride + (block & 1));
        const variance = covarianceIn(lane, c, c, n);
        own[RISK] = sqrt(variance);
        own[MEAN] = lane[2 * c];
        for (let k = 0, at = DISTANCES; k < n; k++) {
          if (caps[k] === 0) continue;
          const risks = own[RISK] * sqrt(covarianceIn(lane, k, k, n));
          if (risks > 0) own[at] = larger(0, 1.0 - covarianceIn(lane, c, k, n) / risks);
          at += 2;
        }
      }
      this.finish(corner);
    }
  }

  weightsAt(corner: i32): Doubles {
    return this.corner(corner).from(this.length);
  }

  scoreAt(corner: i32): f64 {
    return this.weightsAt(corner)[this.n];
  }

  /** Writes the midpoint of the edge between two corners as the corner `spare`, which is n or more. */
  halve(first: i32, second: i32, spare: i32): void {
    const zero = f64x2.splat(0);
    const one = f64x2.splat(1);
    for (let at = 0; at < this.length; at += this.stride) {
      const a = this.corner(first).from(at);
      const b = this.corner(second).from(at);
      const middle = this.corner(spare).from(at);
      const riskA = a.pair(RISK);
      const riskB = b.pair(RISK);
      const chord = f64x2.add(riskA, riskB);
      const square = f64x2.mul(chord, chord);
      const saved = f64x2.mul(f64x2.mul(riskA, riskB), a.pair(DISTANCES + 2 * second));
      const variance = f64x2.sub(square, f64x2.add(saved, saved));
      const varies = f64x2.gt(variance, f64x2.mul(f64x2.splat(CANCELLED), square));
      const risk = v128.and(varies, f64x2.sqrt(variance));
      const inverse = f64x2.div(one, risk);
      middle.setPair(RISK, risk);
      middle.setPair(MEAN, f64x2.add(a.pair(MEAN), b.pair(MEAN)));
      for (let k = 0; k < this.size; k++) {
        // In place of its distance to itself, a midpoint keeps that to the corner that it replaced.
        const fromA = k === first ? zero : a.pair(DISTANCES + 2 * k);
        const fromB = k === second ? zero : b.pair(DISTANCES + 2 * k);
        const apart = multiplyAdd(f64x2.mul(riskA, fromA), riskB, fromB);
        const distance = multiplyAdd(one, f64x2.sub(apart, chord), inverse);
        middle.setPair(DISTANCES + 2 * k, v128.and(varies, f64x2.pmax(zero, distance)));
      }
    }
    addScaled(this.weightsAt(spare), this.weightsAt(first), 1.0, this.weightsAt(second), this.n);
    this.finish(this.corner(spare));
  }

  /** Swaps a corner with a midpoint of one of its edges, which halves the cell. Done again, it restores it. */
  swap(corner: i32, spare: i32): void {
    const own = this.corner(corner);
    const other = this.corner(spare);
    const length = this.length;
    const stride = this.stride;
    for (let at = length + (this.n & ~1); at >= 0; at -= 2) {
      const kept = own.pair(at);
      own.setPair(at, other.pair(at));
      other.setPair(at, kept);
    }
    for (let k = 0; k < this.size; k++) {
      const from = own.from(DISTANCES + 2 * k);
      const to = this.corner(k).from(DISTANCES + 2 * corner);
      for (let at = 0; at < length; at += stride) to.setPair(at, from.pair(at));
    }
  }

  /** A bound on (8) in the cell, which is -Infinity if it is surely under `limit`. Chooses the edge to halve. */
  bound(limit: f64): f64 {
    const n = this.n;
    const size = this.size;
    const room = this.room;
    const sums = this.sums;
    const zero = f64x2.splat(0);
    const one = f64x2.splat(1);
    const evenShare = f64x2.splat(1.0 / f64(size) - 1.0);
    let tops = zero;
    let level = zero;
    let isRough = false;
    fill(sums, 0, 2 * n * size);
    for (let at = 0, block = 0; at < this.length; at += this.stride, block += 2) {
      const corners = this.corners.from(at);
      let least = f64x2.splat(Infinity);
      let most = zero;
      let best = f64x2.splat(-Infinity);
      let furthest = zero;
      for (let j = 0, own = corners; j < size; j++, own = own.from(room)) {
        least = f64x2.pmin(least, own.pair(RISK));
        most = f64x2.pmax(most, own.pair(RISK));
        best = f64x2.pmax(best, own.pair(RATIO));
        for (let k = 0; k < j; k++) furthest = f64x2.pmax(furthest, own.pair(DISTANCES + 2 * k));
      }
      const sigma = f64x2.sqrt(f64x2.pmax(zero, multiplyAdd(one, evenShare, furthest)));
      const highest = f64x2.pmin(this.peaks.pair(block), f64x2.div(best, sigma));
      // Where some mix may have no variance the ratio jumps, and only a constant bounds it. Such a mix scores 0.
      const isSmooth = f64x2.gt(f64x2.mul(least, sigma), zero);
      const top = v128.bitselect(highest, v128.and(isSmooth, best), f64x2.gt(best, zero));
      tops = f64x2.add(tops, top);
      level = f64x2.add(level, v128.andnot(top, isSmooth));
      const steep = f64x2.div(one, least);
      const gentle = f64x2.div(one, most);
      const upward = f64x2.div(f64x2.mul(steep, steep), f64x2.add(one, sigma));
      const bend = f64x2.pmax(
        f64x2.mul(top, f64x2.add(upward, upward)),
        f64x2.mul(top, f64x2.mul(gentle, gentle)),
      );
      for (let j = 0, own = corners; j < size; j++, own = own.from(room)) {
        const row = sums.from(2 * n * j);
        const risk = own.pair(RISK);
        const ratio = own.pair(RATIO);
        const ownBend = f64x2.mul(bend, risk);
        addTo(row, j, v128.and(isSmooth, ratio));
        for (let k = 0, other = corners; k < j; k++, other = other.from(room)) {
          const tilt = f64x2.mul(f64x2.sub(risk, other.pair(RISK)), f64x2.sub(ratio, other.pair(RATIO)));
          const worst = f64x2.pmax(f64x2.mul(tilt, steep), f64x2.mul(tilt, gentle));
          const apart = f64x2.mul(other.pair(RISK), own.pair(DISTANCES + 2 * k));
          addTo(row, k, v128.and(isSmooth, multiplyAdd(worst, ownBend, apart)));
        }
      }
      const jumps = v128.andnot(f64x2.gt(most, zero), isSmooth);
      if (!v128.any_true(jumps)) continue;
      isRough = true;
      this.addSpreads(at, jumps);
    }
    const blocks = f64(this.blocks);
    const ceiling = smaller(addLanes(tops), addLanes(level) + this.chooseEdge(isRough)) / blocks;
    return ceiling <= limit || this.staysUnder(limit * blocks - addLanes(level)) ? -Infinity : ceiling;
  }

  /** Chooses the longest edge instead. Halving only others can move a corner to and fro in a cell that stays wide. */
  chooseLongest(): void {
    let longest = 0.0;
    for (let j = 1; j < this.size; j++) {
      for (let k = 0; k < j; k++) {
        const distances = this.corner(j).from(DISTANCES + 2 * k);
        let length = 0.0;
        for (let at = 0; at < this.length; at += this.stride) length += addLanes(distances.pair(at));
        if (length <= longest) continue;
        longest = length;
        this.first = k;
        this.second = j;
      }
    }
  }

  private corner(index: i32): Doubles {
    return this.corners.from(index * this.room);
  }

  private sumAt(j: i32, k: i32): f64 {
    return addLanes(this.sums.pair(2 * (j * this.n + k)));
  }

  /** Adds the ratios and the score. All corners are scaled to the same total risk, so that L varies little. */
  private finish(corner: Doubles): void {
    const zero = f64x2.splat(0);
    let risks = zero;
    let score = zero;
    for (let at = 0; at < this.length; at += this.stride) risks = f64x2.add(risks, corner.pair(at + RISK));
    const factor = addLanes(risks) > 0 ? 1.0 / addLanes(risks) : 1.0;
    for (let at = 0; at < this.length; at += this.stride) {
      const risk = corner.pair(at + RISK);
      const mean = corner.pair(at + MEAN);
      const ratio = f64x2.div(mean, risk);
      const varies = f64x2.gt(risk, zero);
      // Beside a mix that gains without variance, the ratio has no limit.
      corner.setPair(at + RATIO, v128.and(ratio, v128.or(varies, f64x2.gt(mean, zero))));
      corner.setPair(at + RISK, f64x2.mul(risk, f64x2.splat(factor)));
      corner.setPair(at + MEAN, f64x2.mul(mean, f64x2.splat(factor)));
      score = f64x2.add(score, v128.and(ratio, varies));
    }
    const weights = corner.from(this.length);
    scale(weights, factor, weights, this.n);
    weights[this.n] = addLanes(score) / f64(this.blocks);
  }

  /** For blocks that a constant bounds: about how far their ratio varies along each edge whose ends both have risk. */
  private addSpreads(at: i32, lanes: v128): void {
    const zero = f64x2.splat(0);
    for (let j = 0; j < this.size; j++) {
      const own = this.corner(j).from(at);
      for (let k = 0; k < j; k++) {
        const other = this.corner(k).from(at);
        const vary = v128.and(lanes, f64x2.gt(f64x2.mul(own.pair(RISK), other.pair(RISK)), zero));
        const rise = f64x2.sub(f64x2.pmax(zero, own.pair(RATIO)), f64x2.pmax(zero, other.pair(RATIO)));
        const spread = f64x2.add(f64x2.abs(rise), own.pair(DISTANCES + 2 * k));
        addTo(this.sums.from(2 * this.n * k), j, v128.and(vary, spread));
      }
    }
  }

  /**
   * Writes the quadratic as λᵀQλ, and returns the largest entry of Q, which bounds it. That entry's edge is the one to
   * halve. Under a constant the bound is of first order, and it is the edge along which (8) may vary most.
   */
  private chooseEdge(isRough: bool): f64 {
    let largest = -Infinity;
    let urgent = -Infinity;
    for (let j = 0; j < this.size; j++) {
      const row = this.quadratic.from(j * this.n);
      row[j] = this.sumAt(j, j);
      largest = larger(largest, row[j]);
      for (let k = 0; k < j; k++) {
        const other = this.quadratic[k * this.n + k];
        const bulge = this.sumAt(j, k);
        row[k] = 0.5 * (row[j] + other + bulge);
        largest = larger(largest, row[k]);
        const urgency = isRough ? abs(row[j] - other) + abs(bulge) + this.sumAt(k, j) : row[k];
        if (urgency <= urgent) continue;
        urgent = urgency;
        this.first = k;
        this.second = j;
      }
    }
    return largest;
  }

  /** Whether limit - Q is copositive. It is if it can be eliminated, where a pivot's positive entries count as 0. */
  private staysUnder(limit: f64): bool {
    for (let j = this.size - 1; j >= 0; j--) {
      const row = this.quadratic.from(j * this.n);
      const pivot = limit - row[j];
      if (!(pivot > 0)) return false;
      for (let k = 0; k < j; k++) {
        row[k] = larger(0, row[k] - limit);
        if (row[k] === 0) continue;
        const other = this.quadratic.from(k * this.n);
        const factor = row[k] / pivot;
        for (let l = 0; l <= k; l++) other[l] += factor * row[l];
      }
    }
    return true;
  }
}

function addTo(row: Doubles, index: i32, value: v128): void {
  row.setPair(2 * index, f64x2.add(row.pair(2 * index), value));
}
