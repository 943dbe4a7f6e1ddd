/** What the search needs of a model. These belong to the core module, which has the models. */
import { Doubles } from "../linalg/arrays";
import { copy, scale } from "../linalg/vector";
import { Model } from "../moments/model";
import { Scenarios } from "../scenarios/scenarios";

/** Of a factor model whose covariance is diag(D) + GGᵀ: writes D and then G, in rows of its rank, which it returns. */
export function extractFactors(out: Doubles, model: Model): i32 {
  const n = model.n;
  const factors = model.lowRank();
  copy(out, factors.diagonal, n);
  for (let i = 0; i < n; i++) copy(out.from(n + i * factors.rank), factors.loadings.row(i), factors.rank);
  return factors.rank;
}

/** After `riskOf`, with no risk-free rate: writes g, for which gᵀw is that risk at those weights and at most it at any. */
export function writeCut(out: Doubles, scenarios: Scenarios): void {
  scenarios.combine(out);
  scale(out, -1.0, out, scenarios.n);
}
