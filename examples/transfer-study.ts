/** The strategies of "Portfolio Optimization via Transfer Learning" under RAS-CSCV, with random sources. */
import type { StudyStrategy } from "crossfolio/study";
import { runScript } from "./shared/script.ts";
import { fixed, mean, percent } from "./shared/statistics.ts";
import { gapBoxes, gapsTo, STUDY_OPTIONS, studiesOf, summaryTable } from "./shared/studies.ts";

/** The transfer family's own window, which its rivals get too. */
const window = 504;
const STRATEGIES: StudyStrategy[] = [
  { kind: "max-sharpe", window },
  { kind: "min-variance", window },
  "transfer",
  { kind: "transfer", name: "transfer + candidates", candidates: ["equal", "min-variance"] },
  "transfer-equal",
  "transfer-penalty",
  "pool",
];

await runScript({
  title: "Transfer learning on random portfolios of real stocks",
  files: ["UNIVERSE_PRICES"],
  options: STUDY_OPTIONS,
  async *run(input) {
    const study = await studiesOf(input)("transfer", STRATEGIES);
    const remark = "The candidates are equal and min-variance.";
    yield summaryTable("The transfer family against 1/N", study, remark);
    yield gapBoxes("Lead over 1/N", study);

    const [, alone] = study.results;
    const rows = study.results.map((result) => {
      const gaps = gapsTo(result, alone);
      const bySize = result.bySize.map(({ outOfSampleSharpe }) => fixed(outOfSampleSharpe));
      return [
        result.strategy,
        ...bySize,
        fixed(mean(gaps)),
        percent(mean(gaps.map((gap) => Number(gap > 0)))),
      ];
    });
    const sizes = alone.bySize.map(({ size }) => `OOS, ${size} assets`);
    yield {
      title: "By size, and against max-sharpe on the target alone",
      table: { columns: ["Strategy", ...sizes, "Lead over max-sharpe", "OOS > max-sharpe"], rows },
    };
  },
});
