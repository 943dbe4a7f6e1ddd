import { checkFinite, checkInteger, checkNonNegative, checkSize, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Problem } from "../problem/problem.ts";
import { type CheckedRisk, checkHasRows, checkRisk, type Risk } from "../problem/risk.ts";
import { core } from "../wasm/core.ts";
import { Frontier } from "../wasm/solver.ts";
import { isFailure, Status } from "../wasm/status.ts";
import { portfolioOf, residualOf } from "./fit.ts";
import { holdingIdle } from "./idle.ts";
import { checkSetting, PORTFOLIO_OPTIONS, type Setting } from "./inputs.ts";
import { doubtedVolatility, objectiveMean } from "./levels.ts";
import { loadModel } from "./load.ts";
import { failureOf } from "./outcome.ts";
import { checkUnordered } from "./probabilities.ts";
import { RiskFrontier } from "./risk-frontier.ts";
import { checkRule } from "./rules.ts";
import type { FrontierPoint, PortfolioOptions, ReturnsOrModel } from "./types.ts";
import { Yielding } from "./yielding.ts";

/** Give at most one of `points`, `means` and `volatilities`. With none, the result is the corner portfolios. */
export interface FrontierOptions extends PortfolioOptions {
  /** This many portfolios, evenly spaced in mean from the least variance to the highest mean. */
  points?: number;
  /** The portfolio of least variance that reaches each mean, per period, after `meanUncertainty` and the prices of soft limits. */
  means?: ArrayLike<number>;
  /** The portfolio of highest mean that stays within each volatility, per period, with what `varianceUncertainty` adds. */
  volatilities?: ArrayLike<number>;
  /** A risk to use in place of the variance. It needs returns, and `points` or `means`. */
  risk?: Risk;
}

/** Each point is an object of some hundred bytes, however few its assets. */
const MAX_POINTS = 100_000;
const FRONTIER_OPTIONS = [...PORTFOLIO_OPTIONS, "points", "means", "volatilities", "risk"];

/**
 * Portfolios on the exact efficient frontier. It is traced from one corner portfolio to the next, and
 * weights are linear in between, so many points cost little more than one. With a `risk`, each point is a solve.
 * @throws CrossfolioError `unreachable` for a mean above, or a volatility below, all that the limits allow.
 * @example efficientFrontier({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] }, { means: [0.08] })[0].weights; // [0.6, 0.4]
 */
export function efficientFrontier(input: ReturnsOrModel, options: FrontierOptions = {}): FrontierPoint[] {
  const setting = checkSetting("efficientFrontier", input, options, FRONTIER_OPTIONS);
  return holdingIdle(input, setting, "target-mean", (own) => pointsOf(input, own, options));
}

function pointsOf(input: ReturnsOrModel, setting: Setting, options: FrontierOptions): FrontierPoint[] {
  const { columns: n, assets } = setting.shape;
  const given = checkTargets(options, n);
  const risk = options.risk === undefined ? undefined : checkOwnRisk(options, setting);
  checkRule({ kind: risk ? "risk-frontier" : "frontier" }, setting.problem, true);
  checkUnordered(setting.estimator, setting.problem, risk);
  if (!given && options.points === undefined && setting.problem.terms.length > 0)
    checkCorners(setting.problem);
  const isMean = options.volatilities === undefined;
  if (!isMean && setting.problem.ridge > 0)
    throw new CrossfolioError(
      "option",
      phrase`under ${control("ridge")} the frontier is not that of the volatility: give points or means`,
    );
  const count = given?.length ?? options.points ?? Infinity;
  return core.run((job) => {
    const { problem, riskFree } = setting;
    const make = (own: Problem): Frontier | RiskFrontier =>
      risk ? new RiskFrontier(job, own, riskFree, risk) : new Frontier(job, own, count);
    const yielding = new Yielding(job, "frontier", problem, make);
    const model = loadModel(job, input, setting, yielding.tool.readsMatrix);
    portfolioOf(
      yielding.run(
        (tool) => tool.solve(model, riskFree),
        () => model,
        riskFree,
      ),
      setting,
    );
    const frontier = yielding.tool;
    const targets = given ?? spread(cornerMeans(frontier, assets), options.points);
    return targets.map((target) => {
      const point = frontier.point(model, target, isMean);
      if (point.status === (isMean ? Status.aboveFrontier : Status.belowFrontier)) {
        const reach = isMean
          ? `the highest mean is ${objectiveMean(problem, point, true)}`
          : `the least volatility is ${doubtedVolatility(problem, point)}`;
        throw new CrossfolioError(
          "unreachable",
          `the target ${target} is out of reach: within the limits ${reach} per period`,
        );
      }
      const portfolio = portfolioOf(point, setting) as FrontierPoint;
      portfolio.residual = residualOf(point);
      return portfolio;
    });
  }, setting.checked);
}

function checkOwnRisk({ risk, points, means }: FrontierOptions, { shape }: Setting): CheckedRisk {
  const checked = checkRisk(risk);
  checkHasRows(checked, shape);
  if (points !== undefined || means !== undefined) return checked;
  throw new CrossfolioError(
    "option",
    `the frontier of ${checked.kind} is solved point by point: give points or means`,
  );
}

/** Under these, weights are not linear in the mean between corners, or jump. */
function checkCorners(problem: Problem): void {
  const {
    maxTrackingError,
    maxVolatility,
    maxRisk,
    costs,
    varianceUncertainty,
    ridge,
    maxAssets,
    minPosition,
  } = problem;
  const causes = {
    maxTrackingError: maxTrackingError < Infinity,
    maxVolatility: maxVolatility < Infinity,
    maxRisk: maxRisk.length > 0,
    impact: costs?.impact !== undefined,
    varianceUncertainty: varianceUncertainty > 0,
    ridge: ridge > 0,
    maxAssets: maxAssets < Infinity,
    minPosition: minPosition > 0,
  };
  const [term] = Object.entries(causes).find(([, isCause]) => isCause) ?? [];
  if (term === undefined) return;
  const targets = ridge > 0 ? "points or means" : "points, means or volatilities";
  throw new CrossfolioError(
    "option",
    phrase`under ${control(term)} the frontier has no corners: give ${targets}`,
  );
}

function checkCount(points: number, assets: number): void {
  if (points > MAX_POINTS)
    throw new CrossfolioError(
      "too-large",
      `${points} points exceed the limit of ${MAX_POINTS}: ask for fewer`,
    );
  checkSize(assets, assets * points);
}

/** The targets, where the caller lists them. */
function checkTargets(
  { points, means, volatilities }: FrontierOptions,
  assets: number,
): number[] | undefined {
  if ([points, means, volatilities].filter((choice) => choice !== undefined).length > 1) {
    throw new CrossfolioError("option", "efficientFrontier takes only one of points, means and volatilities");
  }
  if (points !== undefined) checkCount(checkInteger("points", points, 1), assets);
  const list = means === undefined ? volatilities : means;
  if (list === undefined) return undefined;
  const [name, check] =
    means !== undefined ? (["means", checkFinite] as const) : (["volatilities", checkNonNegative] as const);
  if (typeof list?.length !== "number") throw invalidOption(name, "a list of numbers", list);
  checkCount(list.length, assets);
  return Array.from(list, (target) => check(`each of ${name}`, target));
}

function cornerMeans(frontier: Frontier | RiskFrontier, assets: readonly string[] | undefined): number[] {
  const { status, means } = frontier.corners();
  if (status === Status.endlessLeverage) {
    throw new CrossfolioError(
      "unbounded",
      "with infinite bounds the frontier has no top: give means or volatilities, or finite bounds",
    );
  }
  if (isFailure(status)) throw failureOf(status, frontier.solution.weights, assets);
  return means;
}

function spread(corners: number[], points: number | undefined): number[] {
  if (points === undefined) return corners;
  const [lowest, highest] = [corners[0], corners[corners.length - 1]];
  const means = [lowest];
  for (let k = 1; k < points - 1; k++) means.push(lowest + ((highest - lowest) * k) / (points - 1));
  if (points > 1) means.push(highest);
  return means;
}
