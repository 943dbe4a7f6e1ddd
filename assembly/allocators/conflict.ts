/** Explains limits that no weights meet. It runs only after a failure, so it starts afresh. */
import { Doubles, zeros } from "../linalg/arrays";
import { scale } from "../linalg/vector";
import { Mandate } from "../problem/mandate";
import { Status } from "../problem/status";
import { LinearProgram } from "../solver/linear-program";

/**
 * Returns whether the rows and bounds conflict. If so, writes the multipliers of phase one: positive for each
 * row whose `min` takes part, negative for a `max`, and else 0.
 */
export function findConflict(multipliers: Doubles, mandate: Mandate): bool {
  const limits = mandate.limits;
  const program = new LinearProgram(limits);
  if (program.maximize(zeros(limits.n), limits) !== Status.Infeasible) return false;
  program.solver.lagrangian.writeMultipliers(multipliers, limits.rows);
  return true;
}

/** The highest total that row r can reach under all other limits, or for a `sign` of -1 the lowest. NaN if those conflict too. */
export function reachOfRow(mandate: Mandate, r: i32, sign: f64): f64 {
  const limits = mandate.limits;
  const n = limits.n;
  const row = limits.row(r);
  const program = new LinearProgram(limits);
  const weights = zeros(n);
  const min = row.min;
  const max = row.max;
  scale(program.gain.coefficients, sign, row.coefficients, n);
  program.gain.curves = row.curves;
  row.min = -Infinity;
  row.max = Infinity;
  const status = program.maximize(weights, limits);
  row.min = min;
  row.max = max;
  return status === Status.Solved ? row.total(weights, n) : NaN;
}
