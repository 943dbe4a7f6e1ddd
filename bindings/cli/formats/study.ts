/** What `study` prints. */
import type { StudyResult } from "../../study/types.ts";
import { type StudyOutcome, studyView } from "../../views/study.ts";
import { type Formats, paragraphsOf, type Records } from "../output.ts";

/** A row for each strategy, and one for each of its sizes. */
function csvOf({ results }: StudyResult): Records {
  const rows = results.flatMap(({ strategy, leaking, bySize, points, slopes, ...overall }) =>
    [{ size: "all", ...overall }, ...bySize].map(({ size, line, metrics, turnover, ...figures }) => ({
      strategy,
      size,
      leaking: String(leaking),
      ...figures,
      ...metrics,
      turnover,
    })),
  );
  const columns = Object.keys(rows[0]) as (keyof (typeof rows)[0])[];
  return [columns, ...rows.map((row) => columns.map((column) => row[column]))];
}

export const studyFormats = (outcome: StudyOutcome): Formats => ({
  table: () => paragraphsOf(studyView(outcome)),
  csv: () => csvOf(outcome.study),
  json: () => ({ ...outcome.study, warnings: outcome.warnings }),
});
