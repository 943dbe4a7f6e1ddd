/** A model's covariance as a diagonal D plus GGᵀ. The larger D is, the nearer the search's bounds are to its orders. */
import { DiagonalSplit } from "../branch/diagonal";
import { Doubles, doubles } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { copy, fill } from "../linalg/vector";
import { writeRoot } from "../moments/factor-model";
import { Model } from "../moments/model";

/**
 * Writes D and then G, in rows of its rank, which it returns. A model without factors is followed by GGᵀ.
 * `out` needs room for as many factors as the model has, or else as it has assets.
 */
export function splitCovariance(out: Doubles, model: Model): i32 {
  const n = model.n;
  const loadings = out.from(n);
  if (model.isFactored) {
    const factors = model.lowRank();
    copy(out, factors.diagonal, n);
    for (let i = 0; i < n; i++) copy(loadings.from(i * factors.rank), factors.loadings.row(i), factors.rank);
    return factors.rank;
  }
  const covariance = model.matrix();
  const importance = doubles(n);
  for (let i = 0; i < n; i++) importance[i] = 1.0 / covariance.row(i)[i];
  if (!new DiagonalSplit(n, out).fit(covariance, importance)) fill(out, 0, n);
  const root = doubles(n * n);
  const rank = writeRoot(root, writeRest(doubles(n * n), covariance, out, n), n);
  for (let i = 0; i < n; i++) for (let j = 0; j < rank; j++) loadings[i * rank + j] = root[j * n + i];
  writeRest(loadings.from(n * rank), covariance, out, n);
  return rank;
}

function writeRest(out: Doubles, covariance: Matrix, diagonal: Doubles, n: i32): Doubles {
  for (let i = 0; i < n; i++) {
    copy(out.from(i * n), covariance.row(i), n);
    out[i * n + i] -= diagonal[i];
  }
  return out;
}
