/** Jobs of the user's own fit functions. A function cannot cross threads, so they run where they were passed. */
import { deriveSeed } from "../data/random.ts";
import { coreEngine } from "../strategies/core-engine.ts";
import { functionPolicy } from "../strategies/functions.ts";
import { followMonths, scoredMonths } from "./compute.ts";
import type { Job, Outcome, Study } from "./jobs.ts";
import { drawnMarket, withoutHistory } from "./markets.ts";
import { tallyBlocks } from "./score.ts";
import { splitOf } from "./splits.ts";
import type { FitFunction } from "./types.ts";
import { copyRows } from "./universe.ts";

export async function computeOwn(study: Study, job: Job, learn: FitFunction): Promise<Outcome> {
  const [portfolio, strategy, split] = job;
  const { window } = study.strategies[strategy];
  const draw = study.portfolios[portfolio];
  const market = drawnMarket(study, draw.assets);
  const target = market.table;
  const training = splitOf(study.blocks.length, split).training.map((block) => study.blocks[block]);
  // Copies, so that the function can neither change the data nor reach other rows through their buffer.
  const model = await learn(copyRows(target, training), {
    blocks: training.map((block) => copyRows(target, [block])),
    seed: deriveSeed(draw.seed, split),
  });

  const policy = functionPolicy(typeof model === "function" ? model : () => model, coreEngine);
  const monthly = followMonths(study, draw, policy, withoutHistory(market), scoredMonths(study), window, {
    factors: study.factors,
  });
  return [job, tallyBlocks(target, study.blocks, monthly)];
}
