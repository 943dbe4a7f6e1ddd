import { Doubles } from "../linalg/arrays";
import { addLanes, dot, larger, multiplyAdd } from "../linalg/vector";

/** A mix whose variance is under this share of its members' has none: the rest is rounding. */
export const CANCELLED: f64 = 1e-13;

/**
 * Validation blocks are stored two by two, one in each SIMD lane: for each pair, the candidates' mean
 * returns, then their covariance. An odd block is paired with zeros, which add nothing.
 */
export function pairLength(candidates: i32): i32 {
  return 2 * candidates * (candidates + 1);
}

/** One block: its means lie at 2c, and its covariances where `covarianceIn` reads them. */
export function laneOf(moments: Doubles, block: i32, candidates: i32): Doubles {
  return moments.from((block >> 1) * pairLength(candidates) + (block & 1));
}

export function covarianceIn(lane: Doubles, c: i32, k: i32, candidates: i32): f64 {
  return lane[2 * (candidates * (c + 1) + k)];
}

/** wᵀΣw in one block, and its gradient. */
export function evaluateVariance(gradient: Doubles, w: Doubles, lane: Doubles, candidates: i32): f64 {
  for (let c = 0; c < candidates; c++) {
    let product = 0.0;
    for (let k = 0; k < candidates; k++) product += covarianceIn(lane, c, k, candidates) * w[k];
    gradient[c] = 2.0 * product;
  }
  return larger(0, 0.5 * dot(gradient, w, candidates));
}

/**
 * The forward-validation objective, equation (8) of the transfer paper:
 * the mean over blocks of μᵀw / √(wᵀΣw), and its gradient.
 * A block in which the mix has no variance adds 0. `spare` needs room for 4 x candidates.
 */
export function evaluateBlocks(
  gradient: Doubles,
  w: Doubles,
  moments: Doubles,
  blocks: i32,
  candidates: i32,
  spare: Doubles,
): f64 {
  const zero = f64x2.splat(0);
  const products = spare;
  const slopes = spare.from(2 * candidates);
  let value = zero;
  for (let c = 0; c < candidates; c++) slopes.setPair(2 * c, zero);
  for (
    let block = 0, means = moments;
    block < blocks;
    block += 2, means = means.from(pairLength(candidates))
  ) {
    let mean = zero;
    let variance = zero;
    let undiversified = zero;
    for (let c = 0; c < candidates; c++) {
      const row = means.from(2 * candidates * (c + 1));
      let product = zero;
      for (let k = 0; k < candidates; k++) product = multiplyAdd(product, row.pair(2 * k), splatAt(w, k));
      const weight = splatAt(w, c);
      products.setPair(2 * c, product);
      mean = multiplyAdd(mean, weight, means.pair(2 * c));
      variance = multiplyAdd(variance, weight, product);
      undiversified = multiplyAdd(undiversified, f64x2.mul(weight, weight), row.pair(2 * c));
    }
    const varies = f64x2.gt(variance, f64x2.mul(f64x2.splat(CANCELLED), undiversified));
    const inverseRisk = v128.and(varies, f64x2.div(f64x2.splat(1), f64x2.sqrt(variance)));
    const ratio = f64x2.mul(mean, inverseRisk);
    const riskPrice = f64x2.neg(f64x2.mul(ratio, f64x2.mul(inverseRisk, inverseRisk)));
    value = f64x2.add(value, ratio);
    for (let c = 0; c < candidates; c++) {
      const gain = multiplyAdd(slopes.pair(2 * c), inverseRisk, means.pair(2 * c));
      slopes.setPair(2 * c, multiplyAdd(gain, riskPrice, products.pair(2 * c)));
    }
  }
  const share = 1.0 / f64(blocks);
  for (let c = 0; c < candidates; c++) gradient[c] = share * addLanes(slopes.pair(2 * c));
  return share * addLanes(value);
}

function splatAt(values: Doubles, index: i32): v128 {
  return v128.load64_splat(changetype<usize>(values.from(index)));
}
