/** An option is applied or refused. These are the terms that the core does not apply. */
import { CrossfolioError } from "../data/errors.ts";
import type { Problem } from "../problem/problem.ts";

const UNAPPLIED = new Set(["relax"]);

export const unapplied = (what: string): CrossfolioError =>
  new CrossfolioError("option", `the solver does not apply ${what}`);

export function checkApplied({ terms }: Problem): void {
  for (const term of terms) if (UNAPPLIED.has(term)) throw unapplied(term);
}
