/** Whether the best of some backtests leads its benchmark by more than the luck of having tried them all. */

import { sharpeGap } from "../backtest/metrics.ts";
import { errorOfMean } from "../backtest/sampling-error.ts";
import type { Track } from "../backtest/types.ts";
import { percent } from "./conclusions.ts";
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
  /** That setting, if luck is no likely explanation of its lead. */
  winner: string | null;
  /** The same in plain sentences. */
  verdict: string;
}

const CONFIDENCE = 0.95;
/** Under this, a margin is too many standard errors wide for them to be worth showing. */
export const FEWEST_TO_JUDGE = 12;
export const TOO_FEW = "These periods are too few to tell skill from chance.";

/** Whether it is the plain 1/N, which is the yardstick and not a try. */
export const isPlainEqual = ({ strategy, returns, benchmark }: ComparedBacktest): boolean =>
  strategy === "equal" && returns.every((value, t) => value === benchmark.returns[t]);

const benchmarkOf = ({ tracking, benchmark }: ComparedBacktest): Track => tracking?.benchmark ?? benchmark;

/** What is left of a lead under this size is the rounding of equal weights. */
const ROUNDING = 1e-12;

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

/** @param results - Each under a name of its own, on the same periods. */
export function judge(results: readonly ComparedBacktest[], cost: number | undefined): Verdict {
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
  if (periods < FEWEST_TO_JUDGE) return { ...figures, verdict: TOO_FEW };
  const best = tried.find(({ strategy }) => strategy === deflated?.best);
  if (!deflated || !best) return { ...figures, verdict: "Nothing but 1/N was tried." };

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
  const sentences = [
    deflated.sharpe > 0
      ? `${measure}${objection ? `, ${objection}` : ""}.`
      : `${isAlone ? `${best.strategy} did not return` : `None of ${tried.length} settings returned`} more than ${benchmark}, so the deflated Sharpe ratio of the best lead is ${confidence}.`,
    overfitting.pbo !== null &&
      `The best on half of the periods fell below the median on the other half in ${percent(overfitting.pbo)} of splits ` +
        "(the probability of backtest overfitting; a choice by chance gives 50%).",
    objection
      ? `Verdict: no evidence that ${isAlone ? "it" : "any setting"} beats ${benchmark} in return.`
      : `Verdict: ${best.strategy} beat ${benchmark} in return in these periods, by more than luck explains${cost === 0 ? ", with no trading cost charged" : ""}. ` +
        "That counts only the tries in this run, and is no forecast.",
  ];
  return {
    ...figures,
    winner: objection ? null : best.strategy,
    verdict: sentences.filter(Boolean).join(" "),
  };
}
