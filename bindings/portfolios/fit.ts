/** One fit, on all the rows or on given moments. */

import { CrossfolioError } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { assetName } from "../data/table.ts";
import { onChosenAssets, type Problem } from "../problem/problem.ts";
import { checkHasRows } from "../risks/definition.ts";
import { type CoreJob, core } from "../wasm/core.ts";
import type { Model } from "../wasm/model.ts";
import type { Solution } from "../wasm/solution.ts";
import { type Rule, Solver } from "../wasm/solver.ts";
import { isFailure, Status } from "../wasm/status.ts";
import { bindingOf, isTarget, reaches } from "./binding.ts";
import { holdingIdle } from "./idle.ts";
import type { Setting } from "./inputs.ts";
import { loadModel } from "./load.ts";
import { addTermFigures, caveatOf, constantWarning, failureOf, ratioOf, toPortfolio } from "./outcome.ts";
import { checkRule } from "./rules.ts";
import type { Binding, OptimalPortfolio, Portfolio, ReturnsOrModel } from "./types.ts";

/** @throws CrossfolioError if the solution is a failure. */
export function portfolioOf(solution: Solution, setting: Setting): Portfolio {
  const { status, weights, mean, variance, constants } = solution;
  const { shape, problem } = setting;
  if (isFailure(status)) throw failureOf(status, weights, shape.assets);
  const warnings = caveatOf(status);
  if (constants.length > 0) warnings.push(constantWarning(constants.map((i) => assetName(shape.assets, i))));
  const portfolio = toPortfolio(weights, mean, variance, setting, warnings);
  if (problem.terms.length > 0) addTermFigures(portfolio, problem, solution);
  if (!Number.isNaN(solution.risk)) {
    portfolio.risk = solution.risk;
    portfolio.ratio = ratioOf(mean - setting.riskFree, Math.max(0, solution.risk));
  }
  return portfolio;
}

/** A search that ends with a gap has proved nothing, however well its last solve went. */
export const residualOf = ({ primalResidual, dualResidual, optimalityGap }: Solution): number =>
  optimalityGap > 0 ? Infinity : Math.max(primalResidual, dualResidual);

/** Only one portfolio has the highest mean, and on more assets than this, pivots stall on it for seconds. */
const MOST_PRICED_AT_TOP = 500;
/** A risk aversion of this over the volatility only breaks ties between means. */
const NEARLY_NEUTRAL = 1e-11;

/** A point of a traced frontier has no multipliers, so it takes those of a `twin` rule with the same answer. */
function pricedAs(
  twin: Rule,
  minMean: number,
  solve: (rule: Rule, problem: Problem) => Solution,
  problem: Problem,
  solution: Solution,
): Solution {
  const unpriced = { ...solution, multipliers: undefined };
  try {
    const { status, riskTolerance, trackingWeight, multipliers } = solve(twin, {
      ...onChosenAssets(problem, solution.weights),
      minMean,
    });
    return status === Status.solved ? { ...solution, riskTolerance, trackingWeight, multipliers } : unpriced;
  } catch (error) {
    // At the top of the frontier, rounding may put the mean out of reach.
    if (error instanceof CrossfolioError) return unpriced;
    throw error;
  }
}

function bindingFor(job: CoreJob, model: Model, setting: Setting, rule: Rule, solution: Solution): Binding[] {
  const { problem, riskFree } = setting;
  if (!isTarget(rule)) return problem.terms.length === 0 ? [] : bindingOf(rule, problem, solution);
  const isTop = solution.status === Status.aboveFrontier;
  if (isTop && problem.hasFactors && problem.count > MOST_PRICED_AT_TOP)
    return bindingOf(rule, problem, { ...solution, multipliers: undefined });
  const solve = (twin: Rule, own: Problem): Solution => new Solver(job, twin, own).solve(model, riskFree);
  // A volatility that is not reached limits nothing: the answer is the highest mean of its assets.
  if (rule.kind === "target-volatility" && !reaches(solution.variance, rule.volatility)) {
    const twin: Rule = { kind: "mean-variance", riskAversion: NEARLY_NEUTRAL / rule.volatility };
    return bindingOf(twin, problem, pricedAs(twin, problem.minMean, solve, problem, solution));
  }
  const asked = rule.kind === "target-mean" ? Math.max(rule.mean, problem.minMean) : Infinity;
  const minMean = Math.min(solution.mean, asked);
  return bindingOf(rule, problem, pricedAs({ kind: "min-variance" }, minMean, solve, problem, solution));
}

/** A rule that optimises nothing, such as risk parity, has a `residual` of NaN and no `binding`. */
export function fitOnce(input: ReturnsOrModel, setting: Setting, rule: Rule): OptimalPortfolio {
  return holdingIdle(input, setting, rule.kind, (own) => fitWithin(input, own, rule));
}

function fitWithin(input: ReturnsOrModel, setting: Setting, rule: Rule): OptimalPortfolio {
  const { problem, riskFree } = setting;
  const weighsRows = "risk" in rule;
  checkRule(rule, problem, true);
  if (weighsRows) checkHasRows(rule.risk, setting.shape);
  return core.run((job) => {
    const solver = new Solver(job, rule, problem);
    const model = loadModel(job, input, setting, solver.readsMatrix);
    const solution = solver.solve(model, riskFree, weighsRows || problem.terms.length > 0);
    const portfolio = portfolioOf(solution, setting) as OptimalPortfolio;
    portfolio.residual = residualOf(solution);
    if (!Number.isNaN(model.shrinkage)) portfolio.shrinkage = model.shrinkage;
    if (weighsRows && solution.multipliers)
      portfolio.scenarioWeights = listed(solver.scenarioWeights(setting.shape.rows));
    if (rule.kind === "risk-parity" || rule.kind === "hrp") return portfolio;
    portfolio.iterations = solution.iterations;
    portfolio.binding = bindingFor(job, model, setting, rule, solution);
    return portfolio;
  }, setting.checked);
}
