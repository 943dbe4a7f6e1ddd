/** The deflated Sharpe ratio (Bailey and López de Prado, 2014). */
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import { checkFinite, checkInteger, checkNonNegative, checkOptions } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { selectColumns } from "../data/table.ts";
import { spreadOf, varianceOf } from "./statistics.ts";
import { type Trials, trialsTable } from "./trials.ts";

/** The best of several trials, in figures. Sharpe ratios are per period. */
export interface TrialFigures {
  sharpe: number;
  periods: number;
  /** Of its returns. Default 0. */
  skewness?: number;
  /** Of its returns. Default 3, that of a normal distribution. */
  kurtosis?: number;
  /** How many strategies were tried. Default 1. */
  trials?: number;
  /** The sample variance of their Sharpe ratios. Needed if there were several. */
  variance?: number;
}

export interface DeflatedSharpe {
  /** The confidence, from 0 to 1, that the best strategy's true Sharpe ratio is above `threshold`. */
  probability: number;
  /** Its Sharpe ratio, per period. */
  sharpe: number;
  /** The Sharpe ratio that the best of this many trials is expected to show if none has any skill. */
  threshold: number;
  /** Its name, where returns were given. */
  best?: string;
}

const EULER_MASCHERONI = 0.5772156649015329;
const FIGURES = ["sharpe", "periods", "skewness", "kurtosis", "trials", "variance"];

/** The expected largest of `trials` standard normal draws. */
function expectedMaximum(trials: number): number {
  if (trials === 1) return 0;
  const upperQuantile = (tail: number): number => -normalQuantile(tail, 0, 1);
  return (
    (1 - EULER_MASCHERONI) * upperQuantile(1 / trials) +
    EULER_MASCHERONI * upperQuantile(1 / (trials * Math.E))
  );
}

function fromFigures(figures: TrialFigures): DeflatedSharpe {
  checkOptions("deflatedSharpe", figures, FIGURES);
  const sharpe = checkFinite("sharpe", figures.sharpe);
  const periods = checkInteger("periods", figures.periods, 2);
  const skewness = checkFinite("skewness", figures.skewness ?? 0);
  const kurtosis = checkFinite("kurtosis", figures.kurtosis ?? 3);
  const trials = checkInteger("trials", figures.trials ?? 1, 1);
  const variance = checkNonNegative("variance", figures.variance ?? (trials === 1 ? 0 : undefined));
  // No distribution has a kurtosis below 1 + skewness². Two-valued returns lie on that limit, but for rounding.
  if (kurtosis < (1 + skewness * skewness) * (1 - 1e-9)) {
    const remedy = "pass the kurtosis itself (3 for a normal distribution), not its excess";
    throw new CrossfolioError(
      "option",
      `no returns have skewness ${skewness} and kurtosis ${kurtosis}: ${remedy}`,
    );
  }
  const threshold = Math.sqrt(variance) * expectedMaximum(trials);
  const spread = Math.max(0, 1 - skewness * sharpe + ((kurtosis - 1) * sharpe * sharpe) / 4);
  return { probability: normalCdf(sharpe, threshold, Math.sqrt(spread / (periods - 1))), sharpe, threshold };
}

function sharpeOf(series: Float64Array): number {
  const spread = spreadOf(series);
  const variance = varianceOf(spread);
  return variance ? spread[1] / Math.sqrt(variance) : 0;
}

function shapeOfReturns(series: Float64Array): Pick<TrialFigures, "skewness" | "kurtosis"> {
  const [count, mean, squares] = spreadOf(series);
  if (squares === 0) return {};
  const scale = Math.sqrt(squares / count);
  const scores = series.map((value) => (value - mean) / scale);
  return {
    skewness: scores.reduce((sum, z) => sum + z * z * z, 0) / count,
    kurtosis: scores.reduce((sum, z) => sum + z * z * z * z, 0) / count,
  };
}

/**
 * How sure one may be that the best of K strategies has skill, given that it was picked for being the best:
 * Φ((q - c) √(T - 1) / √(1 - γ₃q + (γ₄ - 1)q²/4)), for its Sharpe ratio q, skewness γ₃ and kurtosis γ₄ over
 * T periods, and the ratio c that luck alone gives the best of K. With K = 1 it is the probabilistic Sharpe ratio.
 * That is c = √V ((1 - γ) Φ⁻¹(1 - 1/K) + γ Φ⁻¹(1 - 1/(Ke))), for the variance V of the K ratios and Euler's
 * constant γ.
 * @param trials - The excess returns of all K (periods x strategies, one series a name, or a lone series), or the
 * figures themselves. A flat series has a Sharpe ratio of 0.
 * @example deflatedSharpe({ slow: [0.01, -0.02, 0.02, 0], fast: [0.02, -0.01, 0.01, 0.01] }).best; // "fast"
 * @example deflatedSharpe({ sharpe: 0.15, periods: 1250, trials: 100, variance: 0.002 }).probability;
 */
export function deflatedSharpe(trials: Trials | TrialFigures): DeflatedSharpe {
  if (typeof (trials as TrialFigures)?.sharpe === "number") return fromFigures(trials as TrialFigures);
  const table = trialsTable(trials as Trials, 2);
  const seriesOf = (column: number): Float64Array => selectColumns(table, [column]).values;
  const sharpes = table.assets.map((_, column) => sharpeOf(seriesOf(column)));
  const best = sharpes.indexOf(Math.max(...sharpes));
  const series = seriesOf(best);
  const figures = {
    sharpe: sharpes[best],
    periods: series.length,
    ...shapeOfReturns(series),
    trials: sharpes.length,
    variance: varianceOf(spreadOf(sharpes)) ?? 0,
  };
  return { ...fromFigures(figures), best: table.assets[best] };
}
