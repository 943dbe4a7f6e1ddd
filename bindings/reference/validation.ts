/** The forward-validation objectives, and the dataset weights that are best by each. */
import type { Table } from "../data/table.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { Status } from "../wasm/status.ts";
import { dot, largest, mix, multiply, normalize, sum, unit, vector } from "./algebra.ts";
import { highestPeak, type Objective } from "./ascent.ts";
import { estimate, type Model, modelOf } from "./moments.ts";
import { maxSharpeRule, meanVarianceRule, sharpeRatio } from "./optimizers.ts";
import { Polytope, type Row } from "./polytope.ts";
import { projectOnSimplex, simplex } from "./region.ts";

/** A candidate is a mix of earlier ones if they leave less than this share of its squared returns. */
const DEPENDENT = 1e-13;
/** A smaller share in such a mix is rounding. */
const NEGLIGIBLE = 1e-8;
/** A block's own peak may be so narrow that a usual step leaves it. */
const CAREFUL_MOVE = 1e-5;
/** Two candidates whose risks in a block are further apart than this may hide a peak near the calmer one. */
const LOPSIDED = 0.3;

export interface Block {
  /** Rows x candidates: what each allocation, fitted before the block, returned within it. */
  returns: Float64Array;
  /** What each must earn on the part that it invests. The rest is cash. */
  riskFree: Float64Array;
}

/** Step 2 of Algorithm 1. The moments of these returns are Pᵢᵀμᵢ and PᵢᵀΣᵢPᵢ. */
export function blockOf({ values, assets }: Table, allocations: Float64Array[], riskFree: number): Block {
  const [n, width] = [assets.length, allocations.length];
  const returns = new Float64Array((values.length / n) * width);
  for (let t = 0; t * n < values.length; t++) {
    const row = values.subarray(t * n, (t + 1) * n);
    for (let c = 0; c < width; c++) returns[t * width + c] = dot(row, allocations[c]);
  }
  return { returns, riskFree: vector(width, (c) => riskFree * sum(allocations[c])) };
}

/** The moments of the candidates' returns in a block. */
function termOf({ returns, riskFree }: Block, width: number): { model: Model; excess: Float64Array } {
  const { mean, covariance, isConstant } = estimate(returns, width, checkEstimator("sample"));
  const varying = covariance.map((value, at) =>
    isConstant[at % width] || isConstant[Math.floor(at / width)] ? 0 : value,
  );
  // A suspended stock is not a risk-free one: a gain without variance would make (8) unbounded.
  const excess = mean.map((value, c) => Math.min(value - riskFree[c], isConstant[c] ? 0 : Infinity));
  return { model: modelOf(mean, varying), excess };
}

/** (8): the mean over blocks of μᵢᵀPᵢw / √(wᵀPᵢᵀΣᵢPᵢw). A block in which the mix has no variance adds 0. */
export function objectiveOf(blocks: readonly Block[], width: number): Objective {
  const terms = blocks.map((block) => termOf(block, width));
  return (w) => {
    let value = 0;
    const gradient = new Float64Array(width);
    for (const { model, excess } of terms) {
      const ratio = sharpeRatio(model, excess, w);
      value += ratio.value / terms.length;
      for (let c = 0; c < width; c++) gradient[c] += ratio.gradient[c] / terms.length;
    }
    return { value, gradient };
  };
}

const together = (blocks: readonly Block[]): Block => ({
  ...blocks[0],
  returns: Float64Array.from(blocks.flatMap(({ returns }) => Array.from(returns))),
});

/** The variance of the mix over the rows of all blocks together. */
export function varianceOver(blocks: readonly Block[], width: number): Objective {
  const { covariance } = termOf(together(blocks), width).model;
  return (w) => {
    const product = multiply(covariance, w);
    return { value: Math.max(0, dot(w, product)), gradient: product.map((entry) => 2 * entry) };
  };
}

/** Step 3 for the variance, which is convex. */
export function calmestDatasetWeights(blocks: readonly Block[], width: number): Float64Array {
  const all = together(blocks);
  const { model, excess } = termOf(all, width);
  const { weights } = meanVarianceRule(Infinity)({ model, excess, region: simplex(width) });
  const centred = all.returns.map((value, at) => value - model.mean[at % width]);
  return favourEarliest(weights, [{ ...all, returns: centred }]);
}

/**
 * Step 3 for (8), which is not concave. Ascents start from each vertex, each edge's midpoint, the centre, each
 * block's own best mix and each pair's most lopsided point of equal risk. They move in shares of risk, in which a calm candidate is like any other.
 */
export function bestDatasetWeights(blocks: readonly Block[], width: number): Float64Array {
  const terms = blocks.map((block) => termOf(block, width));
  const spreads = vector(width, (c) =>
    Math.sqrt(terms.reduce((total, { model }) => total + model.risk[c] ** 2, 0)),
  );
  const risks = spreads.map((spread) => spread / largest(spreads) || 1);
  const perRisk = (x: Float64Array): Float64Array => x.map((share, c) => share / risks[c]);
  const objective = objectiveOf(blocks, width);
  const inShares: Objective = (x) => {
    const { value, gradient } = objective(perRisk(x));
    return { value, gradient: perRisk(gradient) };
  };
  const vertices = Array.from({ length: width }, (_, c) => unit(width, c));
  const halves = Float64Array.of(0.5, 0.5);
  const midpoints = vertices.flatMap((a, c) => vertices.slice(c + 1).map((b) => mix([a, b], halves)));
  const broad = highestPeak(inShares, projectOnSimplex, [
    ...vertices,
    ...midpoints,
    vector(width, () => 1 / width),
  ]);
  const spikes = terms
    .filter(({ excess }) => excess.some((mean) => mean > 0))
    .map((term) => maxSharpeRule({ ...term, region: simplex(width) }))
    .filter(({ status }) => status === Status.solved)
    .map(({ weights }) => normalize(weights.map((weight, c) => weight * risks[c])));
  const corners = vertices.flatMap((a, c) =>
    vertices.flatMap((b, k) => {
      const ratios = terms.map(({ model }) => model.risk[c] / model.risk[k]).filter((ratio) => ratio > 0);
      const least = (Math.min(1e6, ...ratios) * risks[k]) / risks[c];
      return least < LOPSIDED ? [normalize(mix([a, b], Float64Array.of(1, least)))] : [];
    }),
  );
  const { point } = highestPeak(
    inShares,
    projectOnSimplex,
    [broad.point, ...corners, ...spikes],
    CAREFUL_MOVE,
  );
  return favourEarliest(normalize(perRisk(point)), blocks);
}

/** Of all weights with the same returns as `w` in every block: the most on the target, then on source 1, and so on. */
function favourEarliest(w: Float64Array, blocks: readonly Block[]): Float64Array {
  const width = w.length;
  const rows = independentRows(blocks, width).map((coefficients): Row => {
    const value = dot(coefficients, w);
    return { coefficients, min: value, max: value };
  });
  if (rows.length === width) return w;
  const region = simplex(width);
  let best = w;
  for (let c = 0; c < width; c++) {
    const ties = new Polytope({ ...region, rows: [...region.rows, ...rows] });
    if (!ties.isFeasible) break;
    ties.maximize(unit(width, c));
    best = ties.point;
    region.low[c] = best[c];
  }
  return best;
}

/** Gram-Schmidt on the candidates' returns. Two mixes have the same returns if they agree on each row. */
function independentRows(blocks: readonly Block[], width: number): Float64Array[] {
  const stacked = together(blocks).returns;
  const series = Array.from({ length: width }, (_, c) =>
    vector(stacked.length / width, (t) => stacked[t * width + c]),
  );
  const squares = series.map((own) => dot(own, own));
  return series.flatMap((own, c) => {
    const rest = dot(own, own);
    if (rest <= DEPENDENT * squares[c]) return [];
    const row = unit(width, c);
    for (let k = c + 1; k < width; k++) {
      const share = dot(own, series[k]) / rest;
      for (let t = 0; t < own.length; t++) series[k][t] -= share * own[t];
      if (Math.abs(share) > NEGLIGIBLE) row[k] = share;
    }
    return [row];
  });
}
