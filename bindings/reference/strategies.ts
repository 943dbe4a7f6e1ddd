/** The numerics of the built-in strategies. Each window is estimated from its rows and solved afresh. */
import { CrossfolioError } from "../data/errors.ts";
import { checkFitRows } from "../decisions/fit-log.ts";
import type { Spell } from "../decisions/spell.ts";
import type { Engine, Solvers } from "../strategies/engine.ts";
import type { Rule as RuleSpec } from "../wasm/solver.ts";
import { dot } from "./algebra.ts";
import { fitModel, modelFor, ZERO_VARIANCE } from "./fit.ts";
import { estimate, varianceOf } from "./moments.ts";
import { maxMeanRule, maxSharpeRule, meanVarianceRule, penaltyRule, type Rule } from "./optimizers.ts";
import { regionOf } from "./region.ts";
import { hrpRule, riskParityRule, withinLimits } from "./risk-based.ts";
import { forwardValidationOf, pooled } from "./transfer.ts";

export function ruleOf(rule: RuleSpec): Rule {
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
    case "hrp":
      return hrpRule;
    case "transfer-penalty":
      return penaltyRule(rule.anchor, rule.penalty);
    default:
      throw new CrossfolioError(
        "no-reference",
        `crossfolio/reference does not implement ${rule.kind}: choose another strategy, or import from crossfolio`,
      );
  }
}

function solversFor(spell: Spell): Solvers {
  const region = regionOf(spell.problem);
  const n = spell.columns.length;
  return {
    fitter:
      (rule, estimator) =>
      ({ table, firstRow }, _, dataset) =>
      (window, riskFree) => {
        checkFitRows(window, dataset);
        const rows = table.values.subarray((window.start - firstRow) * n, (window.end - firstRow) * n);
        const own = ruleOf(rule);
        const model = modelFor(own, estimate(rows, n, estimator));
        const constants = model.isConstant.flatMap((isConstant, i) => (isConstant ? [i] : []));
        return { ...fitModel(model, own, region, riskFree), constants };
      },
    projector: () => (weights) => {
      const nearest = withinLimits(region, weights);
      weights.set(nearest.weights);
      return nearest.status;
    },
    validation: (...given) => forwardValidationOf(spell, ...given),
    pooled: (sources, fit) => pooled(spell, sources, fit),
  };
}

export const referenceEngine: Engine = {
  run: (work) => work(solversFor),
  assess({ values }, weights, estimator) {
    const model = estimate(values, weights.length, estimator);
    return { mean: dot(model.mean, weights), variance: varianceOf(model, weights, ZERO_VARIANCE) };
  },
};
