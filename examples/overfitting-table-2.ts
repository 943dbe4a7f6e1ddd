/** Table 2 of Maggiolo and Szehr, "Overfitting in portfolio optimization" (2023), at any size. */
import { NETWORKS, type NetworkName } from "crossfolio/network";
import { CLASSICAL_STRATEGIES } from "crossfolio/study";
import { runScript } from "./shared/script.ts";
import { gapBoxes, STUDY_OPTIONS, studiesOf, summaryTable } from "./shared/studies.ts";

const PAPER = "On its own stocks the paper has OOS 0.58, SD 0.25 and b -0.985 for 1/N.";
const LEAK = "The test blocks chose the epoch, as in the paper, so these scores are biased upward.";

await runScript({
  title: "Overfitting in portfolio optimization, Table 2",
  files: ["UNIVERSE_PRICES"],
  options: {
    ...STUDY_OPTIONS,
    portfolios: ["10", "portfolios of each size; the paper has 100"],
    networks: ["all", "all, none, or names such as ff-nn-i,lstm-nn-sc-iv"],
    "stop-on": ["validation,test", "the months that end training; test is the paper's way, and leaks"],
  },
  async *run(input) {
    const networks = input.choices("networks", Object.keys(NETWORKS) as NetworkName[]);
    const stoppingSets = input.choices("stop-on", ["validation", "test"]);
    const study = studiesOf(input);

    if (stoppingSets.includes("validation")) {
      const honest = await study("validation", [...CLASSICAL_STRATEGIES, ...networks]);
      yield summaryTable("Table 2, with no look at the test blocks", honest, PAPER);
      yield gapBoxes("Lead over 1/N, with no look at the test blocks", honest);
    }

    // A network that never stops early has no second way to be trained.
    const leaking = networks
      .filter((kind) => NETWORKS[kind].stopOn !== "never")
      .map((kind) => ({ kind, stopOn: "test" as const }));
    if (stoppingSets.includes("test") && leaking.length > 0) {
      const flattered = await study("test", leaking);
      yield summaryTable("Table 2, stopping on the test blocks (leaks)", flattered, LEAK);
      yield gapBoxes("Lead over 1/N, stopping on the test blocks (leaks)", flattered);
    }
  },
});
