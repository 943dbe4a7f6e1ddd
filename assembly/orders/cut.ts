import { Doubles } from "../linalg/arrays";
import { scale } from "../linalg/vector";
import { Scenarios } from "../scenarios/scenarios";

/** After `riskOf`, with no risk-free rate: writes g, for which gᵀw is that risk at those weights and at most it at any. */
export function writeCut(out: Doubles, scenarios: Scenarios): void {
  scenarios.combine(out);
  scale(out, -1.0, out, scenarios.n);
}
