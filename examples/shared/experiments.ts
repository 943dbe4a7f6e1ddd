/** How the transfer paper scores its strategies on simulated markets, over many replications. */
import { allocate, backtest, type StrategyName, type StrategySpec, transfer } from "crossfolio";
import { deriveSeed } from "../../bindings/data/random.ts";
import {
  IS_INFORMATIVE,
  SELECTION_MOMENTS,
  selectionMarkets,
} from "../../bindings/data/selection-markets.ts";
import { EXAMPLE_1_MOMENTS, identicalMarkets, type Markets, trueSharpe } from "./markets.ts";
import type { Input } from "./script.ts";

/** By name, one number a replication. */
export type Samples = Record<string, number[]>;

/** The paper's TL, Non-transfer, TL_equal and Pool. */
export const FAMILY: StrategyName[] = ["transfer", "max-sharpe", "transfer-equal", "pool"];

/** `transfer-penalty`, the paper's TLc, takes just one source. */
export const familyFor = (sources: number): StrategyName[] =>
  sources === 1 ? [...FAMILY, "transfer-penalty"] : FAMILY;

export const seedsOf = (replications: number, seed: number): number[] =>
  Array.from({ length: replications }, (_, replication) => deriveSeed(seed, replication));

/** A spread needs two replications. */
export const seedsFrom = (input: Input<"replications">): number[] =>
  seedsOf(input.integer("replications", 2), input.integer("seed", 0));

export function replicate(
  seeds: readonly number[],
  trial: (seed: number) => Record<string, number>,
): Samples {
  const trials = seeds.map((seed) => trial(seed));
  return Object.fromEntries(Object.keys(trials[0]).map((name) => [name, trials.map((one) => one[name])]));
}

/** Γ: the weight that transfer gives to the target and the informative sources. */
export function informativeWeight({ target, sources }: Markets): number {
  const { datasetWeights } = transfer(target, sources);
  return datasetWeights.reduce((sum, weight, dataset) => (IS_INFORMATIVE[dataset] ? sum + weight : sum), 0);
}

function trueSharpes(
  { target, sources }: Markets,
  truth: typeof EXAMPLE_1_MOMENTS,
  kinds: readonly StrategyName[],
) {
  const score = (strategy: StrategyName): number =>
    trueSharpe(allocate(target, { strategy, sources }).weights, truth);
  return Object.fromEntries(kinds.map((kind) => [kind, score(kind)]));
}

/** The true Sharpe ratios of allocations fitted on six datasets of one distribution. */
export const example1 = (rows: number, seeds: readonly number[]): Samples =>
  replicate(seeds, (seed) => trueSharpes(identicalMarkets(rows, seed), EXAMPLE_1_MOMENTS, FAMILY.slice(1)));

/** The true Sharpe ratios, and `gamma`, where three of the five sources mislead. */
export const selection = (rows: number, seeds: readonly number[]): Samples =>
  replicate(seeds, (seed) => {
    const markets = selectionMarkets(rows, seed);
    return { gamma: informativeWeight(markets), ...trueSharpes(markets, SELECTION_MOMENTS, FAMILY) };
  });

/** Each strategy's SSR over the last `periods` rows. */
export function ssrs({ target, sources }: Markets, periods: number, block: number): Record<string, number> {
  const specOf = (kind: StrategyName): StrategySpec => (kind === "transfer" ? { kind, block } : { kind });
  const score = (kind: StrategyName): number =>
    backtest(target, { strategy: specOf(kind), sources, periods }).metrics.sharpe;
  return Object.fromEntries(familyFor(sources.length).map((kind) => [kind, score(kind)]));
}
