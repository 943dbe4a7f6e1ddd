import { singularError } from "../wasm/estimators.ts";
import { cholesky, dot, substitute, sum, vector } from "./algebra.ts";

/** A pivot under this share of its variance is a rounded 0. */
const SINGULAR = 1e-14;
/** Means that are further apart, in squared standard deviations, differ along a mix without variance. */
const FAR = 1e8;

/** Jorion (1986). Constant assets keep their means. */
export function shrunkMeans(
  mean: Float64Array,
  covariance: Float64Array,
  isConstant: readonly boolean[],
  rows: number,
): Float64Array {
  const varying = [...mean.keys()].filter((i) => !isConstant[i]);
  const p = varying.length;
  const root = vector(p * p, (at) => covariance[varying[Math.floor(at / p)] * mean.length + varying[at % p]]);
  cholesky(
    root,
    vector(p, (k) => SINGULAR * root[k * p + k]),
  );
  const own = vector(p, (k) => mean[varying[k]]);
  const safest = substitute(
    root,
    vector(p, () => 1),
  );
  const target = dot(safest, own) / sum(safest);
  const gaps = own.map((value) => value - target);
  const distance = dot(gaps, substitute(root, gaps));
  if (distance > FAR) throw singularError();
  const share = (p + 2) / (p + 2 + rows * distance);
  return mean.map((value, i) => (isConstant[i] ? value : value + share * (target - value)));
}
