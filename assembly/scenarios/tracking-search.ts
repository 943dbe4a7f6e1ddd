import { absoluteDot, larger } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { missOf } from "../solver/goal-search";
import { Root } from "../solver/root";
import { ACCEPTABLE } from "../solver/slopes";
import { Objective } from "./objective";
import { Program } from "./program";

/** The limit counts as met within this share of the terms of the tracking error. */
const TOLERANCE: f64 = 1e-12;
/** At this factor on 1/θ², either the risk or the tracking error no longer counts beside the other. */
const WIDEST: f64 = 1e32;

/**
 * Minimises within a limit on the tracking error, which some weights must meet, by finding its multiplier θ.
 * On one face of a sum of hinges the tracking variance is linear in 1/θ².
 */
export function minimizeWithinTracking(
  solution: Solution,
  program: Program,
  objective: Objective,
  root: Root,
): Status {
  const problem = objective.problem;
  const limit = problem.maxTrackingVariance;
  const x = solution.weights;
  const last = objective.trackingWeight;
  objective.trackingWeight = 0;
  let status = program.minimize(solution);
  if (!objective.tracks) return status;
  while (status === Status.Solved) {
    const weight = objective.trackingWeight;
    const variance = objective.trackingVariance(x);
    const gross = absoluteDot(x, objective.model.risk, problem.limits.n) + problem.benchmarkRisk;
    const scale = program.isSquared ? gross * gross : gross;
    let miss = missOf(variance, limit, gross);
    // Room that is left matters only as far as it is priced.
    if (miss < 0) miss = larger(miss, (weight * (variance - limit)) / scale);
    if (abs(miss) > TOLERANCE && weight === 0) {
      const guess = last > 0 ? last : (0.1 * scale) / (limit + 1e-6 * variance);
      const start = 1.0 / (guess * guess);
      root.begin(start, start / WIDEST, start * WIDEST);
    } else if (abs(miss) <= TOLERANCE || !root.next(variance - limit)) {
      solution.dualResidual = larger(solution.dualResidual, abs(miss));
      return abs(miss) <= ACCEPTABLE ? status : Status.NoConvergence;
    }
    objective.trackingWeight = 1.0 / sqrt(root.at);
    status = program.minimize(solution);
  }
  return status;
}
