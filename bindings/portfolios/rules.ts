/** Which terms have a meaning for which objective. */
import { CrossfolioError } from "../data/errors.ts";
import { type Control, control, type Message, phrase } from "../data/message.ts";
import { lacks } from "../problem/definition.ts";
import type { Problem } from "../problem/problem.ts";
import { TRADE_COST_NAMES } from "../problem/terms/costs.ts";
import { isActive } from "../problem/terms/tracking.ts";
import type { Rule } from "../wasm/solver.ts";

/** What an objective weighs. A frontier trades the mean against the variance, or against another risk. */
type Aim = { kind: Rule["kind"] | "frontier" | "risk-frontier"; active?: boolean };

const WEIGHS_MEAN = new Set<string>([
  "max-sharpe",
  "mean-variance",
  "max-mean",
  "max-ratio",
  "target-volatility",
  "frontier",
]);
const WEIGHS_VARIANCE = new Set<string>([
  "max-sharpe",
  "max-diversification",
  "mean-variance",
  "min-variance",
  "min-tracking-error",
  "target-mean",
  "frontier",
]);
/** They leave out cash. */
export const RATIOS: readonly string[] = ["max-sharpe", "max-ratio", "max-diversification", "risk-parity"];
const COST_NAMES = new Set<string>([...TRADE_COST_NAMES, "borrowCost", "marginRate"]);

const refusal = (message: Message): CrossfolioError => new CrossfolioError("option", message);

const nameOf = ({ kind }: Aim): string => (kind === "risk-frontier" ? "the frontier of a risk" : kind);

/** A limit on a risk that has a price, if there is one. */
function pricedRisk({ soft, maxRisk }: Problem): string | Control | undefined {
  const term = (["maxVolatility", "maxTrackingError"] as const).find((name) => soft[name] < Infinity);
  return term ? control(term) : maxRisk.find(({ price }) => price < Infinity)?.name;
}

/** Likewise, a limit on the weights. */
function pricedRow({ soft, rows }: Problem): string | Control | undefined {
  const term = (["maxTurnover", "maxLeverage"] as const).find((name) => soft[name] < Infinity);
  return term ? control(term) : rows.find(({ price }) => price < Infinity)?.name;
}

const isPriced = ({ price }: { price: number }): boolean => price < Infinity;

/** Whether any limit is soft. A backtest asks at every decision. */
export const hasPrices = ({ soft, rows, maxRisk }: Problem): boolean =>
  Math.min(soft.maxTurnover, soft.maxLeverage, soft.maxVolatility, soft.maxTrackingError) < Infinity ||
  rows.some(isPriced) ||
  maxRisk.some(isPriced);

/** Whether `missed` has anything to tell. */
export const mayGiveWay = (problem: Problem): boolean => problem.relax.length > 0 || hasPrices(problem);

/** Prices come off the objective's mean, so a strategy that has none refuses them. */
export function checkUnpriced(strategy: string, problem: Problem): void {
  const priced = pricedRow(problem) ?? pricedRisk(problem);
  if (priced === undefined) return;
  const remedy = phrase`drop the price, and use ${control("relax")} if the limit may give way`;
  throw refusal(
    phrase`the price of ${priced} comes off the mean, which ${strategy} does not weigh: ${remedy}`,
  );
}

function checkDoubts(aim: Aim, problem: Problem): void {
  const { meanUncertainty, varianceUncertainty, ridge, maxVolatility } = problem;
  const unweighed = (term: string, figure: string): CrossfolioError =>
    refusal(phrase`${control(term)} changes the objective's ${figure}, which ${nameOf(aim)} does not weigh`);
  if (meanUncertainty && !WEIGHS_MEAN.has(aim.kind)) throw unweighed("meanUncertainty", "mean");
  if (WEIGHS_VARIANCE.has(aim.kind)) return;
  if (ridge > 0) throw unweighed("ridge", "variance");
  if (varianceUncertainty > 0 && maxVolatility === Infinity && aim.kind !== "target-volatility")
    throw lacks(
      "varianceUncertainty",
      phrase`${control("maxVolatility")}, since ${nameOf(aim)} does not weigh the variance`,
    );
}

export const ignoresMean = (kind: string): boolean => /^min-|^max-diversification|^risk-parity/.test(kind);

/** Costs and forecasts count only where something weighs or limits the mean. */
function checkMeanTerms({ kind }: Aim, problem: Problem, isReported: boolean): void {
  if (!ignoresMean(kind) || problem.minMean > -Infinity) return;
  if (!problem.costs && (!problem.expectedReturns || isReported)) return;
  const reason = phrase`${control("minMean")}, since ${kind} does not weigh the mean`;
  if (!problem.costs) throw lacks("expectedReturns", reason);
  const cost = problem.terms.find((term) => COST_NAMES.has(term)) ?? "tradingCost";
  const remedies = [
    kind === "min-tracking-error"
      ? phrase`: to weigh costs against the tracking error, use meanVariance with ${control("active")}`
      : [],
    problem.costs.buy || problem.costs.sell || problem.costs.impact
      ? phrase`${kind === "min-tracking-error" ? ";" : ":"} to trade less, set ${control("maxTurnover")}`
      : [],
  ];
  throw lacks(cost, phrase`${reason}${remedies.flat()}`);
}

/**
 * Refuses a term that the rule needs and lacks, or that would change nothing.
 * @param isReported - Whether the caller reports the mean, which `expectedReturns` then changes.
 */
export function checkRule(aim: Aim, problem: Problem, isReported: boolean): void {
  const { kind, active } = aim;
  if (isActive(aim) && !problem.benchmark)
    throw refusal(
      phrase`${active ? control("active") : kind} needs ${control("benchmark")}: its weights, or its returns`,
    );
  if (problem.terms.length === 0) return;
  checkMeanTerms(aim, problem, isReported);
  checkDoubts(aim, problem);
  if (!WEIGHS_MEAN.has(kind)) checkUnpriced(nameOf(aim), problem);
  if (kind === "target-volatility" && problem.soft.maxVolatility < Infinity)
    throw refusal(
      phrase`${kind} has its own limit on the volatility: to price ${control("maxVolatility")}, use max-mean`,
    );
  const priced = kind === "frontier" && pricedRisk(problem);
  if (priced)
    throw refusal(
      phrase`the frontier shows what risk costs, so ${priced} can have no price on it: drop the price`,
    );
}
