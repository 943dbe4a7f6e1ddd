/** Words for the ways in which a fit can end, and the result that all optimizers share. */

import type { ErrorCode } from "../data/codes.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { control, type Message, phrase, render, worded } from "../data/message.ts";
import { assetName } from "../data/table.ts";
import type { Problem } from "../problem/problem.ts";
import { tradesOf } from "../problem/trades.ts";
import { Status } from "../wasm/status.ts";
import type { Performance, Portfolio } from "./types.ts";

const NO_POSITIVE_MEAN: Warning = {
  code: "no-positive-mean",
  message: "nothing beats the risk-free rate, so the best Sharpe ratio is not positive",
};

const CAVEATS: Partial<Record<Status, readonly Warning[]>> = {
  [Status.noPositiveMean]: [NO_POSITIVE_MEAN],
  [Status.noPositiveMeanSearched]: [
    NO_POSITIVE_MEAN,
    {
      code: "local-search",
      message: "under these limits the weights are the best that a local search found, not a proved optimum",
    },
  ],
  [Status.unproved]: [
    {
      code: "unproved",
      ...worded(
        phrase`the search for few holdings ended before it proved its choice the best: raise ${control("maxNodes")} to search further`,
      ),
    },
  ],
  [Status.projected]: [
    {
      code: "projected",
      message: "the strategy's weights broke the limits, and were moved to the nearest that meet them",
    },
  ],
  [Status.belowFrontier]: [
    {
      code: "below-frontier",
      message: "the target lies below the minimum-variance portfolio, which was taken instead",
    },
  ],
  [Status.aboveFrontier]: [
    {
      code: "above-frontier",
      message: "the target lies above the portfolio with the highest mean, which was taken instead",
    },
  ],
};

/** Ends the sentence of a warning or an error with where it arose, such as "in 3 of 63 fits". */
const placed = (message: string | Message, place: string): Message =>
  phrase`${message}${place && ` (${place})`}`;

/** What to say of a fit that gave weights, if anything. */
export function caveatOf(status: Status, place = ""): Warning[] {
  return CAVEATS[status]?.map((warning) => placedWarning(warning, place)) ?? [];
}

export function placedWarning(warning: Warning, place: string): Warning {
  const { code, message, parts } = warning;
  if (!place) return { ...warning };
  return parts
    ? { code, ...worded(placed(parts, place)) }
    : { code, message: render(placed(message, place)) };
}

export function constantWarning(names: readonly string[], place = ""): Warning {
  const fact = `the returns of ${listNames(names)} are constant, so the weight is 0, or as near as the limits allow`;
  return { code: "constant-asset", message: `${placed(fact, place)}; to hold cash, set a budget` };
}

/** Explains a failed fit. `weights` is where it stopped. */
export function failureOf(
  status: Status,
  weights: Float64Array,
  assets: readonly string[] | undefined,
  place = "",
): CrossfolioError {
  const fail = (code: ErrorCode, message: string | Message): CrossfolioError =>
    new CrossfolioError(code, placed(message, place));
  const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
  const held = listNames(
    [...weights.keys()].filter((i) => Math.abs(weights[i]) > 1e-5 * largest).map((i) => assetName(assets, i)),
  );
  switch (status) {
    case Status.allConstant:
      return fail(
        "all-constant",
        "every asset's returns are constant, so there is no risk to weigh: check the data",
      );
    case Status.riskless:
      return fail(
        "unbounded",
        `a mix of ${held} has no variance, so the objective is unbounded: use more rows, or a shrinkage estimator such as ledoit-wolf`,
      );
    case Status.noDownside:
      return fail(
        "unbounded",
        `a mix of ${held} beats the risk-free rate without any of this risk, so the ratio is unbounded: use more rows, or a fixed budget if cash covers the losses`,
      );
    case Status.noRiskToShare:
      return fail(
        "unbounded",
        `a mix of ${held} has none of this risk, so there is none to share: use more rows`,
      );
    case Status.endlessLeverage:
      return fail(
        "unbounded",
        `the objective is unbounded, as it keeps rising with leverage in ${held}: give finite bounds`,
      );
    case Status.infeasible:
      return fail(
        "infeasible",
        "no weights meet the limits, which leave too little room for rounding: relax one",
      );
    case Status.noneFound:
      return fail(
        "no-convergence",
        phrase`the search for few holdings found no portfolio within the limits, nor proved that there is none: relax a limit, or raise ${control("maxNodes")}`,
      );
    case Status.notFinite:
      return fail("not-finite", "the returns are so large that their squares overflow: rescale them");
    default:
      return fail(
        "no-convergence",
        "the solver could not prove an optimum: check that the covariance is valid, or use a shrinkage estimator",
      );
  }
}

/** Gain for each unit of risk. Without risk it is infinite, or 0 if there is no gain either. */
export const ratioOf = (gain: number, risk: number): number => (gain === 0 ? 0 : gain / risk);

export function yearlyOf({ mean, volatility, sharpe }: Performance, periodsPerYear: number): Performance {
  const root = Math.sqrt(periodsPerYear);
  return { mean: mean * periodsPerYear, volatility: volatility * root, sharpe: sharpe * root };
}

export function toPortfolio(
  weights: Float64Array,
  mean: number,
  variance: number,
  { riskFree, periodsPerYear }: { riskFree: number; periodsPerYear: number | undefined },
  warnings: Warning[],
): Portfolio {
  const volatility = Math.sqrt(Math.max(0, variance));
  const portfolio: Portfolio = {
    weights: listed(weights),
    mean,
    volatility,
    sharpe: ratioOf(mean - riskFree, volatility),
    warnings,
  };
  if (periodsPerYear !== undefined) portfolio.yearly = yearlyOf(portfolio, periodsPerYear);
  if (volatility === 0) {
    warnings.push({
      code: "no-variance",
      message:
        "this portfolio shows no variance, so it is all cash, or else there are too few rows or redundant assets",
    });
  }
  return portfolio;
}

/** Adds the figures that only some terms call for. */
export function addTermFigures(
  portfolio: Portfolio,
  problem: Problem,
  { trackingVariance, optimalityGap }: { trackingVariance: number; optimalityGap: number },
): void {
  const { benchmark, maxAssets, minPosition, periodsPerYear } = problem;
  const { weights, yearly } = portfolio;
  if (problem.current) Object.assign(portfolio, tradesOf(problem, problem.current, weights));
  if (benchmark) {
    portfolio.trackingError = Math.sqrt(trackingVariance);
    if (yearly && periodsPerYear) yearly.trackingError = portfolio.trackingError * Math.sqrt(periodsPerYear);
  }
  if (maxAssets < Infinity || minPosition > 0) portfolio.optimalityGap = optimalityGap;
}
