import { Doubles } from "../linalg/arrays";
import { copy } from "../linalg/vector";
import { fallsBack, Path } from "../plan";
import { Status } from "../problem/status";
import { RoundedCurvature } from "./rounded-curvature";
import { Search } from "./search";

/** Under this share of the least risk the weights have none, and refinement would never bring the risky ones to exactly 0. */
const NO_RISK: f64 = 1e-4;

/**
 * Runs a solver that has a `RoundedCurvature` twice on one factor: on the rounded covariance, and from there on exact
 * products. Returns whether it wrote the optimum. Any other verdict is left to the exact matrix, from the face if it found one.
 */
export function solveRounded(search: Search, curvature: RoundedCurvature, weights: Doubles, goal: f64): bool {
  const solver = search.solver;
  // A quadratic limit takes many exact solves, for which the exact matrix is cheaper.
  if (solver.problem.limitsRisk) return false;
  curvature.setRounded(true);
  solver.start(weights);
  const hasFace =
    solver.resume(goal) === Status.Solved && solver.risk.gross > NO_RISK * solver.problem.leastRisk();
  if (hasFace) copy(weights, solver.tableau.x, solver.tableau.n);
  curvature.noise = 0;
  solver.risk.forget();
  const isSolved = !fallsBack(Path.RoundedToExact, !hasFace || solver.resume(goal) !== Status.Solved);
  curvature.setRounded(false);
  if (isSolved) search.conclude(weights, false);
  return isSolved;
}
