/** Words for limits that no weights meet together. */
import type { CrossfolioError } from "../data/errors.ts";
import { infeasible } from "./definition.ts";
import type { Problem, Row } from "./problem.ts";
import { describeBudget } from "./terms/limits.ts";

/** For conflicts that only a search finds. */
export function conflictError({ budget }: Problem, rows: readonly Row[]): CrossfolioError {
  const described = rows.map(({ name, min, max }) => {
    const sides = [min > -Infinity && `at least ${min}`, max < Infinity && `at most ${max}`];
    return `${name} (${sides.filter(Boolean).join(", ")})`;
  });
  const weights = describeBudget(budget).replace("weights", "no weights that");
  return infeasible(`${weights} within their bounds meet the limits of ${described.join(", ")}: relax one`);
}
