/** The findings of a study in plain sentences. They state what was measured, and promise nothing. */
import type { CostOptions } from "../decisions/charges.ts";
import type { StrategyResult } from "./types.ts";

/** A gap that rounds to 0.00. */
const LEVEL = 0.005;

const decimal = (value: number): string => (Math.abs(value) < LEVEL ? 0 : value).toFixed(2);

/** Never rounds "some" to none, or "most" to all. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "under 1%";
  return share < 1 && share >= 0.995 ? "over 99%" : `${Math.round(100 * share)}%`;
}

export const untestedForecasts = (names: string): string =>
  `The forecasts of ${names} were given for all dates, and were not tested for look-ahead: any lead may be hindsight.`;

function comparison({ strategy, runs, winRate, sharpeGap, outOfSampleSharpe }: StrategyResult): string {
  if (sharpeGap === null || outOfSampleSharpe === null) {
    return `${strategy} cannot be compared with 1/N, as the returns of one of them never vary.`;
  }
  const side = sharpeGap > 0 ? "above" : "below";
  const gap = Math.abs(sharpeGap) < LEVEL ? "level with" : `${decimal(Math.abs(sharpeGap))} ${side}`;
  const wins = `${strategy} beat 1/N out of sample in ${percent(winRate ?? 0)} of ${runs} runs`;
  return `${wins}; its mean Sharpe ratio was ${decimal(outOfSampleSharpe)}, ${gap} that of 1/N.`;
}

function caveats(result: StrategyResult): string[] {
  const { inSampleSharpe, outOfSampleSharpe, diverged, leaking } = result;
  const sentences: string[] = [];
  if (
    inSampleSharpe !== null &&
    outOfSampleSharpe !== null &&
    inSampleSharpe - outOfSampleSharpe >= 2 * LEVEL
  ) {
    sentences.push(`In sample it had shown ${decimal(inSampleSharpe)}.`);
  }
  if (diverged > 0)
    sentences.push(`It was ruined or had no solution in ${diverged} runs, each counted as -1.`);
  if (leaking) sentences.push("It stopped training on the test blocks, so these figures are too kind to it.");
  if (result.hasGivenForecasts) sentences.push(untestedForecasts(result.strategy));
  return sentences;
}

export function costConclusion(cost: number | CostOptions, results: readonly StrategyResult[]): string {
  const busiest = results.reduce((most, own) => ((own.turnover ?? 0) > (most.turnover ?? 0) ? own : most));
  const trading = busiest.turnover
    ? ` The most was traded by ${busiest === results[0] ? "1/N" : busiest.strategy}: ${Math.round(100 * busiest.turnover)}% of the portfolio a year.`
    : "";
  if (typeof cost === "object")
    return `These costs were charged, to 1/N too: ${Object.keys(cost).join(", ")}.${trading}`;
  return cost > 0
    ? `A trading cost of ${Number((1e4 * cost).toPrecision(6))} basis points was charged, to 1/N too.${trading}`
    : `No trading cost was charged, which flatters the strategies that trade most.${trading}`;
}

export function conclusionsOf([equal, ...rivals]: readonly StrategyResult[], pbo: number | null): string[] {
  const { outOfSampleSharpe } = equal;
  const opening =
    outOfSampleSharpe === null
      ? "1/N has no Sharpe ratio, as its returns never vary."
      : `1/N had a mean yearly Sharpe ratio of ${decimal(outOfSampleSharpe)} out of sample.`;
  const conclusions = [
    [opening, ...caveats(equal)].join(" "),
    ...rivals.map((rival) => [comparison(rival), ...caveats(rival)].join(" ")),
  ];
  if (pbo === null) return conclusions;
  return [
    ...conclusions,
    `The best strategy in sample fell in the worse half out of sample in ${percent(pbo)} of runs ` +
      "(the probability of backtest overfitting; a choice by chance gives 50%).",
    "The runs share days and assets, so they are not independent trials.",
  ];
}
