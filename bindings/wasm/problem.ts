/** A problem inside a job. */
import { CrossfolioError } from "../data/errors.ts";
import { conflictError } from "../problem/conflict.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import type { CoreJob, LimitsHandle } from "./core.ts";
import { MAX_LEVERAGE } from "./status.ts";

function refuseUnsolved(problem: Problem): void {
  const { budget, rows, maxLeverage, costs, maxTurnover, expectedReturns, minMean, benchmark } = problem;
  const isSolved =
    budget.min === 1 &&
    budget.max === 1 &&
    rows.every(({ kind }) => kind === "group") &&
    Math.min(maxLeverage, maxTurnover, -minMean, problem.maxAssets) === Infinity &&
    !(costs || expectedReturns || benchmark || problem.minPosition);
  if (!isSolved) throw new CrossfolioError("option", "of all terms, the solver takes only bounds and groups");
}

/**
 * Lays limits out as `packedLimits` reads them. The budget is row 0.
 * @throws CrossfolioError `infeasible` if no weights meet them.
 */
export function loadProblem(job: CoreJob, problem: Problem): LimitsHandle {
  refuseUnsolved(problem);
  const { count: n, low, high, budget } = problem;
  const rows = 1 + problem.rows.length;
  const matrix = 2 * (n + rows);
  const address = job.reserve(Float64Array, matrix + rows * n);
  const packed = job.view(Float64Array, address, matrix + rows * n);
  for (let i = 0; i < n; i++) {
    packed[i] = Math.max(entryOf(low, i), -MAX_LEVERAGE);
    packed[n + i] = Math.min(entryOf(high, i), MAX_LEVERAGE);
    packed[matrix + i] = 1;
  }
  packed[2 * n] = budget.min;
  packed[2 * n + rows] = budget.max;
  for (let row = 1; row < rows; row++) {
    const { coefficients, min, max } = problem.rows[row - 1];
    packed[2 * n + row] = min;
    packed[2 * n + rows + row] = max;
    packed.set(coefficients, matrix + row * n);
  }
  const limits = job.kernels.packedLimits(address, n, rows);
  if (rows === 1) return limits;
  const conflict = job.reserve(Float64Array, rows);
  if (job.kernels.checkLimits(conflict, limits)) return limits;
  throw conflictError(
    problem,
    problem.rows.filter((_, index) => job.read(conflict, index + 1) > 1e-9),
  );
}
