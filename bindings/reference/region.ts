/** The weights that a fit may choose from. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import { MAX_LEVERAGE } from "../wasm/status.ts";
import { dot, vector } from "./algebra.ts";
import { Polytope, type Region, type Row } from "./polytope.ts";

/** Weights may break a limit by this much and still count as within it. */
const ROUNDING = 1e-12;

const budget = (n: number): Row => ({ coefficients: new Float64Array(n).fill(1), min: 1, max: 1 });

export const simplex = (n: number): Region => ({
  low: new Float64Array(n),
  high: new Float64Array(n).fill(1),
  rows: [budget(n)],
});

/** Whether the only limits are x ≥ 0 and Σx = 1, on the assets that may be held at all. */
export const isSimplex = ({ low, high, rows }: Region): boolean =>
  rows.length === 1 && low.every((least, i) => least === 0 && (high[i] >= 1 || high[i] === 0));

/** Infinite bounds become very wide ones: an answer that reaches them has no finite optimum. */
export function regionOf(problem: Problem): Region {
  const { count: n, low, high, rows } = problem;
  const solved = ["bounds", "groups", ...(problem.relax.length === 0 ? ["relax"] : [])];
  const unsolved = problem.terms.filter((term) => !solved.includes(term));
  if (rows.some(({ price }) => price < Infinity)) unsolved.push("a soft limit");
  if (unsolved.length > 0) {
    const remedy = "import the optimizer from crossfolio, and check its answer with verify";
    throw new CrossfolioError(
      "no-reference",
      `crossfolio/reference does not solve under ${unsolved.join(", ")}: ${remedy}`,
    );
  }
  const region = {
    low: vector(n, (i) => Math.max(entryOf(low, i), -MAX_LEVERAGE)),
    high: vector(n, (i) => Math.min(entryOf(high, i), MAX_LEVERAGE)),
    rows: [budget(n), ...rows],
  };
  if (rows.length === 0 || new Polytope(region).isFeasible) return region;
  const groups = listNames(rows.map(({ name }) => name));
  throw new CrossfolioError(
    "infeasible",
    `no weights within their bounds meet the limits of ${groups}: relax one`,
  );
}

/** Fixes each constant asset at the weight nearest 0 that the limits allow. */
export function pinConstants(region: Region, isConstant: readonly boolean[]): Region {
  if (!isConstant.includes(true)) return region;
  const between = (from: Float64Array, to: Float64Array): Region => ({
    low: region.low.map((own, i) => (isConstant[i] ? Math.min(from[i], to[i]) : own)),
    high: region.high.map((own, i) => (isConstant[i] ? Math.max(from[i], to[i]) : own)),
    rows: region.rows,
  });
  const nearest = region.low.map((least, i) => Math.max(least, Math.min(0, region.high[i])));
  const pinned = between(nearest, nearest);
  if (new Polytope(pinned).isFeasible) return pinned;
  // The other assets cannot take up the whole budget, so the constant ones take as little as they must.
  const sides = new Polytope(region).point.map((x, i) =>
    isConstant[i] ? Math.sign(x - nearest[i]) || 1 : 0,
  );
  const farthest = sides.map((side, i) => (side > 0 ? region.high[i] : region.low[i]));
  const least = bestVertex(
    between(nearest, farthest),
    sides.map((side) => -side),
  );
  return between(least, least);
}

/** Maximises gainᵀx. */
export function bestVertex(region: Region, gain: Float64Array): Float64Array {
  const polytope = new Polytope(region);
  polytope.maximize(gain);
  return polytope.point;
}

export function contains({ low, high, rows }: Region, x: Float64Array): boolean {
  const isBetween = (value: number, min: number, max: number): boolean =>
    value >= min - ROUNDING && value <= max + ROUNDING;
  return (
    x.every((value, i) => isBetween(value, low[i], high[i])) &&
    rows.every(({ coefficients, min, max }) => isBetween(dot(coefficients, x), min, max))
  );
}

/** The nearest point of the region. */
export function project(region: Region, x: Float64Array): Float64Array {
  const n = x.length;
  if (isSimplex(region))
    return projectOnSimplex(x.map((value, i) => (region.high[i] > 0 ? value : -Infinity)));
  const polytope = new Polytope(region);
  polytope.maximize(
    x,
    vector(n * n, (at) => Number(at % (n + 1) === 0)),
  );
  return polytope.point;
}

/** Lowers all entries by the one amount that leaves the positive ones a total of 1 (Held et al., 1974). */
export function projectOnSimplex(x: Float64Array): Float64Array {
  const sorted = x.slice().sort();
  let [total, shift] = [-1, -Infinity];
  for (let held = 1; held <= x.length; held++) {
    total += sorted[x.length - held];
    shift = Math.max(shift, total / held);
  }
  return vector(x.length, (i) => Math.max(0, x[i] - shift));
}
