/** Random portfolios, tried on their first and last month so that a fault in the options shows before work starts. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { phrase } from "../data/message.ts";
import { deriveSeed, Random } from "../data/random.ts";
import { asIfPriced } from "../decisions/unpriced.ts";
import { pauser } from "../pool/pause.ts";
import { speaksOfAssets } from "../problem/restrict.ts";
import { rollingWeights, type Setting, scoredMonths } from "./compute.ts";
import { type Draw, isTrained, needsSources, type StudiedStrategy } from "./jobs.ts";
import { drawnMarket } from "./markets.ts";

interface Sampling {
  sizes: readonly number[];
  portfolios: number;
  sourceCount: number;
  seed: number;
}

/** If this many draws in a row cannot meet the limits, hardly any can. */
const MAX_ATTEMPTS = 1000;

/** Throws what a strategy would throw on this portfolio, other than for want of a solution. */
export function tryOut(setting: Setting, strategies: readonly StudiedStrategy[], draw: Draw): void {
  const rolling = strategies.filter((strategy) => !isTrained(strategy));
  if (rolling.length === 0) return;
  // A halt excuses a conflict of limits, and so would hide it.
  const target = asIfPriced(drawnMarket(setting, draw.assets));
  const months = scoredMonths(setting);
  for (const strategy of rolling) {
    try {
      rollingWeights(setting, strategy, draw, target, [months[0], months[months.length - 1]]);
    } catch (cause) {
      if (!(cause instanceof CrossfolioError)) throw cause;
      const message = phrase`${strategy.name} on ${draw.assets.length} assets: ${cause.parts}`;
      throw new CrossfolioError(cause.code, message, { cause });
    }
  }
}

/** Draws `size` of the numbers below `count`, none twice and none of `barred`. */
function sample(random: Random, count: number, size: number, barred: readonly number[] = []): number[] {
  const taken = new Set(barred);
  while (taken.size < barred.length + size) taken.add(random.below(count));
  return [...taken].slice(barred.length);
}

function drawPortfolio(count: number, size: number, sourceCount: number, seed: number): Draw {
  const random = new Random(seed);
  const assets = sample(random, count, size).sort((a, b) => a - b);
  return {
    assets,
    sources: Array.from({ length: sourceCount }, () => sample(random, count, size, assets)),
    seed,
  };
}

function checkRoom({ universe }: Setting, size: number, hasSources: boolean): void {
  const count = universe.assets.length;
  if ((hasSources ? 2 * size : size) <= count) return;
  const needs = hasSources
    ? `, with sources that share no asset with it, needs ${2 * size}`
    : " needs as many";
  const fault = `a portfolio of ${size} assets${needs}, but there are only ${count} to draw from`;
  throw new CrossfolioError("too-few-assets", `${fault}: choose smaller sizes`);
}

/**
 * Sizes take turns, so that the pace of a study is even. A draw depends on the seed, its size and its number
 * alone. One that cannot meet some strategy's limits is drawn again, for all strategies.
 */
export async function drawPortfolios(
  setting: Setting,
  { sizes, portfolios, sourceCount, seed }: Sampling,
  signal: AbortSignal | undefined,
): Promise<{ draws: Draw[]; warnings: Warning[] }> {
  const { strategies, universe } = setting;
  const hasSources = strategies.some(needsSources);
  for (const size of sizes) checkRoom(setting, size, hasSources);
  const choosy = strategies.filter((strategy) => !isTrained(strategy) && speaksOfAssets(strategy));
  const pause = pauser(signal);
  const draws: Draw[] = [];
  let rejected = 0;

  for (let number = 0; number < portfolios; number++) {
    for (const size of sizes) {
      for (let attempt = 1; ; attempt++, rejected++) {
        await pause();
        const drawSeed = deriveSeed(seed, size, number, attempt);
        const draw = drawPortfolio(universe.assets.length, size, hasSources ? sourceCount : 0, drawSeed);
        try {
          tryOut(setting, number === 0 ? strategies : choosy, draw);
          draws.push(draw);
          break;
        } catch (error) {
          const mayDoBetter = choosy.length > 0 && (error as CrossfolioError).code === "infeasible";
          if (!mayDoBetter || attempt === MAX_ATTEMPTS) throw error;
        }
      }
    }
  }
  const message = `${rejected} drawn portfolio(s) could not meet the bounds and groups, and were drawn again`;
  return { draws, warnings: rejected > 0 ? [{ code: "redrawn", message }] : [] };
}
