/** The numerics of the built-in strategies. Each window is estimated from its rows and solved afresh. */
import { CrossfolioError } from "../data/errors.ts";
import { assetName } from "../data/table.ts";
import { checkFitRows } from "../decisions/fit-log.ts";
import type { Workspace } from "../decisions/workspace.ts";
import { reachedLimits } from "../portfolios/binding.ts";
import type { Setting } from "../portfolios/inputs.ts";
import { objectiveOf, parityOf } from "../portfolios/levels.ts";
import { caveatOf, constantWarning, failureOf, toPortfolio } from "../portfolios/outcome.ts";
import type { OptimalPortfolio, ReturnsOrModel } from "../portfolios/types.ts";
import type { Problem } from "../problem/problem.ts";
import type { Engine, Solvers } from "../strategies/engine.ts";
import type { Rule as RuleSpec } from "../wasm/solver.ts";
import { isFailure } from "../wasm/status.ts";
import { dot } from "./algebra.ts";
import { treeRule } from "./clusters.ts";
import { factorModel } from "./factors.ts";
import { fitModel, modelFor, ZERO_VARIANCE } from "./fit.ts";
import { readModel } from "./load.ts";
import { estimate, type Model, varianceOf } from "./moments.ts";
import { maxMeanRule, maxSharpeRule, meanVarianceRule, penaltyRule, type Rule } from "./optimizers.ts";
import type { Region } from "./polytope.ts";
import { regionOf } from "./region.ts";
import { riskParityRule, withinLimits } from "./risk-based.ts";
import { forwardValidationOf, pooled } from "./transfer.ts";

const lacking = (name: string): CrossfolioError =>
  new CrossfolioError(
    "no-reference",
    `crossfolio/reference does not implement ${name}: choose another strategy, or import from crossfolio`,
  );

function ruleOf(rule: RuleSpec): Rule {
  if ("risk" in rule) throw lacking(`${rule.kind} of ${rule.risk.kind}`);
  switch (rule.kind) {
    case "max-sharpe":
      return maxSharpeRule;
    case "min-variance":
      return meanVarianceRule(Infinity);
    case "max-mean":
      return maxMeanRule;
    case "mean-variance":
      return meanVarianceRule(rule.riskAversion);
    case "risk-parity":
      return (problem) => riskParityRule(problem, rule.budgets);
    case "max-diversification":
      return (problem) => maxSharpeRule({ ...problem, excess: problem.model.risk });
    case "hrp":
    case "herc":
    case "nco":
      return treeRule(rule);
    case "transfer-penalty":
      return penaltyRule(rule.anchor, rule.penalty);
    default:
      throw lacking(rule.kind);
  }
}

/** It solves under bounds and groups, and its shadow prices are NaN. Answers under other terms go to `verify`. */
export function optimize(input: ReturnsOrModel, setting: Setting, aim: RuleSpec): OptimalPortfolio {
  const rule = ruleOf(aim);
  const { assets } = setting.shape;
  const region = regionOf(setting.problem);
  const model = modelFor(rule, readModel(input, setting));
  const { weights, status, residual = Number.NaN } = fitModel(model, rule, region, setting.riskFree);
  if (isFailure(status)) throw failureOf(status, weights, assets);
  const constant = model.isConstant.flatMap((is, i) => (is ? [assetName(assets, i)] : []));
  const warnings = [...caveatOf(status), ...(constant.length > 0 ? [constantWarning(constant)] : [])];
  const variance = varianceOf(model, weights, ZERO_VARIANCE);
  const portfolio = toPortfolio(weights, dot(model.mean, weights), variance, setting, warnings);
  const { shrinkage } = model;
  const binding = reachedLimits(setting.problem, weights);
  const gain = aim.kind === "max-diversification" ? dot(model.risk, weights) : portfolio.mean;
  const constants = [...weights.keys()].filter((i) => model.isConstant[i]);
  const objective =
    aim.kind === "risk-parity"
      ? parityOf(aim, { weights, constants, variance, risk: Number.NaN })
      : objectiveOf(aim, gain, variance, Number.NaN, setting.riskFree);
  return { ...portfolio, objective, residual, binding, ...(shrinkage !== undefined && { shrinkage }) };
}

function solversFor(workspace: Workspace): Solvers {
  const n = workspace.columns.length;
  let last = { problem: workspace.problem, region: regionOf(workspace.problem) };
  const regionFor = (problem: Problem): Region => {
    if (problem !== last.problem) last = { problem, region: regionOf(problem) };
    return last.region;
  };
  const fitter: Solvers["fitter"] = (excerpt, rule, estimator, dataset) => {
    let model: Model;
    return {
      fit({ start, end }, riskFree, { problem }) {
        checkFitRows({ start, end }, dataset);
        const { table, firstRow } = excerpt;
        const own = ruleOf(rule);
        model = modelFor(
          own,
          estimate(table.values.subarray((start - firstRow) * n, (end - firstRow) * n), n, estimator),
        );
        const constants = model.isConstant.flatMap((isConstant, i) => (isConstant ? [i] : []));
        return { ...fitModel(model, own, regionFor(problem), riskFree), constants };
      },
      varianceOf: (weights) => varianceOf(model, weights, ZERO_VARIANCE),
    };
  };
  return {
    fitter,
    project(weights, problem) {
      const nearest = withinLimits(regionFor(problem), weights);
      weights.set(nearest.weights);
      return nearest.status;
    },
    validation: (candidates, cut, isVariance) => forwardValidationOf(workspace, candidates, cut, isVariance),
    pooled: (sources, rule, estimator) =>
      pooled(workspace, sources, (rows) => fitter(rows, rule, estimator, "the pool")),
  };
}

export const referenceEngine: Engine = {
  run: (work) => work(solversFor),
  optimize,
  assess(input, setting, weights) {
    const model = readModel(input, setting);
    return { mean: dot(model.mean, weights), variance: varianceOf(model, weights, ZERO_VARIANCE) };
  },
  factorModel,
};
