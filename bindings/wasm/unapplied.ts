/** An option is applied or refused. These are the terms that the core does not apply. */
import { CrossfolioError } from "../data/errors.ts";
import type { Problem } from "../problem/problem.ts";

const UNAPPLIED = new Set([
  "buyCost",
  "sellCost",
  "impact",
  "borrowCost",
  "marginRate",
  "tradeBounds",
  "activeBounds",
  "maxVolatility",
  "maxRisk",
  "meanUncertainty",
  "varianceUncertainty",
  "ridge",
  "soft",
  "relax",
]);

export const unapplied = (what: string): CrossfolioError =>
  new CrossfolioError("option", `the solver does not apply ${what}`);

export function checkApplied({ terms, rows }: Problem): void {
  for (const term of terms) if (UNAPPLIED.has(term)) throw unapplied(term);
  for (const { price } of rows) if (price < Infinity) throw unapplied("a price on a group or an exposure");
}
