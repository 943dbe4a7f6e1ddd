/** Whether the best of some backtests leads its benchmark by more than the luck of having tried them all. */

import { sharpeGap } from "../backtest/metrics.ts";
import { errorOfMean } from "../backtest/sampling-error.ts";
import type { BacktestOptions, Track } from "../backtest/types.ts";
import { listNames } from "../data/errors.ts";
import { percent, untestedForecasts } from "./conclusions.ts";
import { type DeflatedSharpe, deflatedSharpe } from "./deflated.ts";
import { overfittingOf } from "./overfitting.ts";
import { overfittingNow, USUAL_BLOCKS } from "./pbo.ts";
import type { ComparedBacktest } from "./setting.ts";
import { spreadOf } from "./statistics.ts";
import type { Overfitting } from "./types.ts";

export interface Verdict extends Omit<Overfitting, "logits"> {
  /**
   * Of the best lead: a setting's returns less those of its benchmark, or else of 1/N. `best` names the setting whose
   * lead has the highest ratio of mean to deviation. `null` if nothing but 1/N was tried, or on a single period.
   */
  deflatedSharpe: DeflatedSharpe | null;
  /** That setting, if luck is no likely explanation of its lead, and no setting had forecasts for all dates. */
  winner: string | null;
  /** The same in plain sentences. */
  verdict: string;
}

const CONFIDENCE = 0.95;
/** From this probability of overfitting on, a choice among settings is little better than one by chance. */
const HIGH_OVERFITTING = 0.3;
/** Under this, a margin is too many standard errors wide for them to be worth showing. */
export const FEWEST_TO_JUDGE = 12;
export const TOO_FEW = "These periods are too few to tell skill from chance.";

/** What is left of a lead under this size is the rounding of equal weights. */
const ROUNDING = 1e-12;

/** Whether it is the plain 1/N, which is the yardstick and not a try. */
export const isPlainEqual = ({ strategy, returns, benchmark }: ComparedBacktest): boolean =>
  strategy === "equal" && returns.every((value, t) => Math.abs(value - benchmark.returns[t]) <= ROUNDING);

const benchmarkOf = ({ tracking, benchmark }: ComparedBacktest): Track => tracking?.benchmark ?? benchmark;

function leadOf(result: ComparedBacktest): Float64Array {
  const { returns } = benchmarkOf(result);
  const lead = result.returns.map((value, t) => value - returns[t]);
  return lead.some((value) => Math.abs(value) > ROUNDING) ? lead : lead.fill(0);
}

/** Why a lead that passes the deflated Sharpe ratio is still no win. */
function objectionTo(best: ComparedBacktest, benchmark: string): string | undefined {
  const lead = leadOf(best);
  const [, mean] = spreadOf(lead);
  if (!(mean > errorOfMean(lead.map((value) => value - mean)).margin))
    return "but that assumes many independent periods, and the lead is within its own 95% margin";
  if (!(sharpeGap(best.excessReturns, benchmarkOf(best).excessReturns).sharpe > 0))
    return `but it took more risk for that lead, and its Sharpe ratio is no higher than that of ${benchmark}`;
}

const totalOf = ({ metrics: { totalReturn } }: Track): string =>
  `${totalReturn < 0 ? "" : "+"}${(100 * totalReturn).toFixed(2)}%`;

/** Volatility takes from a compounded return, so that may lie on the other side of the benchmark's than the mean. */
function compoundingNote(
  tried: readonly ComparedBacktest[],
  best: ComparedBacktest,
  leadsInMean: boolean,
  benchmark: string,
): string | undefined {
  const gapOf = (own: ComparedBacktest): number =>
    own.metrics.totalReturn - benchmarkOf(own).metrics.totalReturn;
  const shown = leadsInMean ? best : tried.reduce((most, own) => (gapOf(own) > gapOf(most) ? own : most));
  if (!((leadsInMean ? -gapOf(shown) : gapOf(shown)) > ROUNDING)) return undefined;
  const whose = tried.length === 1 ? "Its compounded return" : `For ${shown.strategy}, the compounded return`;
  const figures = `${totalOf(shown)} against ${totalOf(benchmarkOf(shown))} for ${benchmark}`;
  return `${whose} is ${leadsInMean ? "behind" : "ahead"} all the same, at ${figures}, since volatility takes from it.`;
}

/** Why the setting whose lead is tested need not head a ranking by Sharpe ratio. */
function rankingNote(
  tried: readonly ComparedBacktest[],
  best: ComparedBacktest,
  benchmark: string,
): string | false {
  const rank = 1 + tried.filter(({ metrics }) => metrics.sharpe > best.metrics.sharpe).length;
  return (
    rank > 1 &&
    `By its own Sharpe ratio it is number ${rank} of ${tried.length}: that ratio also rewards low volatility, while this test asks only how steadily returns exceed those of ${benchmark}.`
  );
}

/** The conclusion, and then each piece of evidence for it. */
type Findings = Omit<Verdict, "verdict"> & { findings: string[] };

/** @param results - Each under a name of its own, on the same periods. */
export function judge(results: readonly ComparedBacktest[], cost: BacktestOptions["cost"]): Verdict {
  const { findings, ...figures } = findingsOf(results, cost);
  return { ...figures, verdict: [...findings.slice(1), findings[0]].join(" ") };
}

/** As `judge`, with the verdict in paragraphs and its conclusion first. */
export function findingsOf(results: readonly ComparedBacktest[], cost: BacktestOptions["cost"]): Findings {
  const rivals = results.filter((result) => !isPlainEqual(result));
  // A benchmark that only some strategies follow is no yardstick for all.
  const tried = rivals.every(({ tracking }) => tracking)
    ? rivals
    : rivals.map((own) => ({ ...own, tracking: undefined }));
  const seriesOf = (pick: (result: ComparedBacktest) => Float64Array): Record<string, Float64Array> =>
    Object.fromEntries(tried.map((result) => [result.strategy, pick(result)]));
  const periods = results[0].returns.length;
  const { logits: _, ...overfitting } =
    tried.length > 1 && periods >= USUAL_BLOCKS
      ? overfittingNow(seriesOf(({ excessReturns }) => excessReturns))
      : overfittingOf([]);
  const deflated = tried.length > 0 && periods > 1 ? deflatedSharpe(seriesOf(leadOf)) : null;
  const figures = { ...overfitting, deflatedSharpe: deflated, winner: null };
  if (periods < FEWEST_TO_JUDGE) return { ...figures, findings: [TOO_FEW] };
  const best = tried.find(({ strategy }) => strategy === deflated?.best);
  if (!deflated || !best) return { ...figures, findings: ["Nothing but 1/N was tried."] };

  const benchmark = best.tracking ? "the benchmark" : "1/N";
  const isAlone = tried.length === 1;
  const subject = isAlone
    ? `The lead of ${best.strategy} over ${benchmark}`
    : `Of ${tried.length} settings, ${best.strategy} has the steadiest lead over ${benchmark}. That lead`;
  // Rounded down, so that 0.949 does not read as a pass.
  const confidence = (Math.floor(100 * deflated.probability) / 100).toFixed(2);
  const measure = `${subject} has a deflated Sharpe ratio of ${confidence}`;
  const objection =
    deflated.probability < CONFIDENCE ? `where ${CONFIDENCE} is needed` : objectionTo(best, benchmark);
  const untested = tried.filter(({ hasGivenForecasts }) => hasGivenForecasts).map(({ strategy }) => strategy);
  const conclusion = (): string => {
    if (untested.length > 0) return `Verdict: no winner is named. ${untestedForecasts(listNames(untested))}`;
    if (objection)
      return `Verdict: no evidence that ${isAlone ? "it" : "any setting"} beats ${benchmark} in mean return.`;
    return (
      `Verdict: ${best.strategy} beat ${benchmark} in mean return in these periods, by more than luck explains${cost === 0 ? ", with no trading cost charged" : ""}. ` +
      "That counts only the tries in this run, and is no forecast."
    );
  };
  const winner = objection || untested.length > 0 ? null : best.strategy;
  const lead = [
    deflated.sharpe > 0
      ? `${measure}${objection ? `, ${objection}` : ""}.`
      : `${isAlone ? `${best.strategy} did not have` : `None of ${tried.length} settings had`} a higher mean return than ${benchmark}, so the deflated Sharpe ratio of the best lead is ${confidence}.`,
    deflated.sharpe > 0 && rankingNote(tried, best, benchmark),
    compoundingNote(tried, best, deflated.sharpe > 0, benchmark),
  ];
  const { pbo } = overfitting;
  const choice = [
    pbo !== null &&
      `The best on half of the periods fell below the median on the other half in ${percent(pbo)} of splits ` +
        "(the probability of backtest overfitting; a choice by chance gives 50%).",
    winner !== null &&
      (pbo ?? 0) >= HIGH_OVERFITTING &&
      `That compares the settings with each other, not with ${benchmark}: the lead may be real, but these periods do not tell which setting is best.`,
  ];
  const paragraphs = [[conclusion()], lead, choice].map((sentences) => sentences.filter(Boolean).join(" "));
  return { ...figures, winner, findings: paragraphs.filter(Boolean) };
}
