/** One fit, on all the rows or on given moments. */

import { CrossfolioError, type Warning } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { assetName } from "../data/table.ts";
import { missUnitOf } from "../problem/limits.ts";
import type { Problem } from "../problem/problem.ts";
import { checkHasRows } from "../problem/risk.ts";
import { core } from "../wasm/core.ts";
import type { Solution } from "../wasm/solution.ts";
import { type Rule, Solver } from "../wasm/solver.ts";
import { isFailure, Status } from "../wasm/status.ts";
import { bindingOf, isTarget } from "./binding.ts";
import { holdingIdle } from "./idle.ts";
import type { Setting } from "./inputs.ts";
import type { Stage } from "./least-misses.ts";
import {
  missedOf,
  objectiveMean,
  objectiveOf,
  objectiveVariance,
  parityOf,
  relaxedWarning,
} from "./levels.ts";
import { loadModel } from "./load.ts";
import { addTermFigures, caveatOf, constantWarning, failureOf, ratioOf, toPortfolio } from "./outcome.ts";
import { checkUnordered } from "./probabilities.ts";
import { checkRule, mayGiveWay } from "./rules.ts";
import type { LeastMiss, OptimalPortfolio, Portfolio, ReturnsOrModel } from "./types.ts";
import { Yielding } from "./yielding.ts";

const NO_ROOM: Warning = {
  code: "unproved",
  message: "the limits that gave way leave so little room that these weights are not proved the best",
};

/** @throws CrossfolioError if the solution is a failure. */
export function portfolioOf(solution: Solution, setting: Setting): Portfolio {
  const { status, weights, mean, variance, constants } = solution;
  const { shape, problem } = setting;
  if (isFailure(status)) throw failureOf(status, weights, shape.assets);
  const warnings = caveatOf(status);
  if (constants.length > 0) warnings.push(constantWarning(constants.map((i) => assetName(shape.assets, i))));
  const portfolio = toPortfolio(weights, mean, variance, setting, warnings);
  if (problem.terms.length > 0) {
    addTermFigures(portfolio, problem, solution);
    if (mayGiveWay(problem) || problem.terms.includes("relax")) {
      const { missed, relaxed } = missedOf(problem, solution);
      portfolio.missed = missed;
      if (relaxed.length > 0) warnings.push(relaxedWarning(relaxed));
      if (relaxed.length > 0 && status === Status.solved && solution.dualResidual === Infinity)
        warnings.push({ ...NO_ROOM });
    }
  }
  if (!Number.isNaN(solution.risk)) {
    portfolio.risk = solution.risk;
    portfolio.ratio = ratioOf(mean - setting.riskFree, Math.max(0, solution.risk));
  }
  return portfolio;
}

/** A search that ends with a gap has proved nothing, however well its last solve went. */
export const residualOf = ({ primalResidual, dualResidual, optimalityGap }: Solution): number =>
  optimalityGap > 0 ? Infinity : Math.max(primalResidual, dualResidual);

/** A rule that optimises nothing, such as HRP, has a `residual` of NaN and no `binding`. */
export function fitOnce(input: ReturnsOrModel, setting: Setting, rule: Rule): OptimalPortfolio {
  return holdingIdle(input, setting, rule.kind, (own) => fitWithin(input, own, rule));
}

/** The highest mean is the objective of its own stage, so there its limit has the price of 1 that the others are given. */
function leastMissOf({ term, problem, solution }: Stage, stated: Problem): LeastMiss {
  const binding = bindingOf({ kind: "max-mean" }, problem, solution);
  for (const limit of binding) limit.shadowPrice *= missUnitOf(stated, term);
  if (term === "minMean")
    binding.push({ kind: "mean", name: term, side: "min", limit: stated.minMean, shadowPrice: 1 });
  return { term, weights: listed(solution.weights), binding };
}

/** The search for such a ratio ends at weights that total far less than this. */
const VANISHED = 1e-3;

/** From no holdings, a smaller position pays less impact for each unit of risk. Only a limit can stop that. */
function checkHasSize({ weights, binding }: OptimalPortfolio, { costs, current, budget }: Problem): void {
  const hasImpact = (held?: Float64Array) => costs?.impact?.some((rate, i) => rate > 0 && held?.[i]);
  if (!hasImpact(weights) || hasImpact(current) || budget.min > 0 || budget.max < 0) return;
  const size = weights.reduce((total, weight) => total + Math.abs(weight), 0);
  const isHeld = binding.some(({ kind, limit }) => kind === "mean" || (kind === "bound" && limit !== 0));
  if (size > VANISHED || isHeld) return;
  throw new CrossfolioError(
    "unbounded",
    "the ratio has no maximum, as impact lets it rise for as long as the positions shrink: give minMean, or a budget that excludes 0",
  );
}

function fitWithin(input: ReturnsOrModel, setting: Setting, rule: Rule): OptimalPortfolio {
  const { problem, riskFree } = setting;
  const weighsRows = "risk" in rule;
  const hasLimits = problem.terms.length > 0 || isTarget(rule);
  checkRule(rule, problem, true);
  if (weighsRows) checkHasRows(rule.risk, setting.shape);
  checkUnordered(setting.estimator, problem, weighsRows ? rule.risk : undefined);
  return core.run((job) => {
    const solver = new Yielding(job, rule.kind, problem, (own) => new Solver(job, rule, own));
    const model = loadModel(job, input, setting, solver.tool.readsMatrix);
    const solution = solver.run(
      (tool) => tool.solve(model, riskFree, weighsRows || hasLimits),
      () => model,
      riskFree,
    );
    const portfolio = portfolioOf(solution, setting) as OptimalPortfolio;
    portfolio.residual = residualOf(solution);
    if (!Number.isNaN(model.shrinkage)) portfolio.shrinkage = model.shrinkage;
    if (weighsRows && solution.multipliers)
      portfolio.scenarioWeights = listed(solver.tool.scenarioWeights(setting.shape.rows));
    if ("linkage" in rule) return portfolio;
    const gain =
      rule.kind === "max-diversification"
        ? model.summedVolatility(solution.weights)
        : objectiveMean(problem, solution, portfolio.missed !== undefined);
    portfolio.objective =
      rule.kind === "risk-parity"
        ? parityOf(rule, solution)
        : objectiveOf(rule, gain, objectiveVariance(rule, problem, solution), solution.risk, riskFree);
    portfolio.iterations = solution.iterations;
    portfolio.binding = hasLimits ? bindingOf(rule, problem, solution) : [];
    if (rule.kind === "max-sharpe" || rule.kind === "max-ratio") checkHasSize(portfolio, problem);
    const stages = solver.stages.filter(({ miss }) => miss > 0);
    if (stages.length > 0) portfolio.leastMisses = stages.map((stage) => leastMissOf(stage, problem));
    return portfolio;
  }, setting.checked);
}
