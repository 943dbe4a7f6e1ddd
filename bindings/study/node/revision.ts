/** The jobs whose figures differ from those of version 0.2.0. A folder keeps the outcomes of the two apart. */
import type { Warning } from "../../data/errors.ts";
import { isSeries } from "../../problem/terms/tracking.ts";
import type { AnySpec } from "../../strategies/types.ts";
import { scoredMonths } from "../compute.ts";
import { isTrained, type Job, type Study } from "../jobs.ts";
import { rowsOf } from "../universe.ts";

/** Marks such a job's line in the journal. Version 0.2.0 passes over those lines. */
export const REVISION = "revision 1";

export const OUTDATED: Warning = {
  code: "outdated",
  message:
    "these are the stored figures of an earlier release, which traded assets that had no price, and estimated otherwise with a half-life or a benchmark: run the study in a new folder for today's",
};

function estimatesOtherwise({ estimator, benchmark, candidates = [] }: AnySpec): boolean {
  if (estimator === "exponential" || (typeof estimator === "object" && estimator.halfLife !== undefined))
    return true;
  if (benchmark !== undefined && isSeries(benchmark)) return true;
  return candidates.some((own) => typeof own !== "string" && estimatesOtherwise(own));
}

export function revisedJobs(study: Study): (job: Job) => boolean {
  const { universe, portfolios, strategies } = study;
  const months = scoredMonths(study);
  const lacksPrice = universe.assets.map((_, asset) =>
    months.some(({ start }) => Number.isNaN(universe.columns[asset * rowsOf(universe) + start - 1])),
  );
  const byPortfolio = portfolios.map(({ assets }) => assets.some((asset) => lacksPrice[asset]));
  // A benchmark may hold a money fund, which used to be left out as stale.
  const mayHoldFund = ({ benchmark }: AnySpec): boolean =>
    benchmark !== undefined && !!study.checksEligibility;
  const byStrategy = strategies.map(
    (own) => !isTrained(own) && (estimatesOtherwise(own) || mayHoldFund(own)),
  );
  return ([portfolio, strategy]) => byPortfolio[portfolio] || byStrategy[strategy];
}
