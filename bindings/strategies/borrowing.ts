/** The transfer family on a workspace: strategies that borrow from related markets. */
import type { Span } from "../data/table.ts";
import type { Allocator, Fitter } from "../decisions/workspace.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { checkRule } from "../portfolios/rules.ts";
import { equalTransfer, penaltyTransfer } from "../transfer/baselines.ts";
import { type Candidate, type Dataset, datasetsOf, targetAs } from "../transfer/candidates.ts";
import { blockCutter } from "../transfer/folds.ts";
import { transferAllocator } from "../transfer/history.ts";
import type { Validation } from "../transfer/types.ts";
import type { Rule } from "../wasm/solver.ts";
import { type Context, naiveFitter, ruleOf } from "./allocators.ts";
import { candidatesOf } from "./spec.ts";
import type { Spec } from "./table.ts";

const MAX_SHARPE: Rule = { kind: "max-sharpe" };
/** It shrinks even on two rows, where Ledoit and Wolf's does not. */
const SHORT_FOLD_ESTIMATOR = "oas";

/** A dataset under one rule. A fold that is too short for it falls back on shrinkage, and then on 1/N. */
function candidateOf(
  context: Context,
  dataset: Dataset,
  rule: Rule,
  estimator = context.spec.estimator,
): Candidate {
  const fitterWith = (own: typeof estimator): Fitter =>
    context.solvers.fitter(
      dataset.excerpt,
      rule,
      checkEstimator(own, context.spec.meanEstimator),
      dataset.log.dataset,
    );
  const fallbacks = (): Fitter[] => [
    fitterWith(SHORT_FOLD_ESTIMATOR),
    naiveFitter({ ...context, spec: { ...context.spec, kind: "equal" } }),
  ];
  return { ...dataset, fitter: fitterWith(estimator), fallbacks };
}

/** A further strategy that competes with the datasets. Its own window may shorten each fold. */
function rivalOf(context: Context, spec: Spec): Candidate {
  const { workspace } = context;
  const dataset = targetAs(workspace, spec.name ?? spec.kind);
  const rule = ruleOf(spec, workspace.run, workspace.columns);
  if (rule) checkRule(rule, workspace.problem, false);
  const candidate: Candidate = rule
    ? candidateOf({ ...context, spec }, dataset, rule)
    : { ...dataset, fitter: naiveFitter({ ...context, spec }), fallbacks: () => [] };
  const shorten = ({ start, end }: Span): Span => ({
    start: Math.max(start, end - (spec.window ?? end)),
    end,
  });
  const shortened = (fitter: Fitter): Fitter => ({
    expect: (windows) => fitter.expect?.(windows.map(shorten)),
    fit: (rows, _, conditions) => fitter.fit(shorten(rows), workspace.rateOver(shorten(rows)), conditions),
  });
  return {
    ...dataset,
    fitter: shortened(candidate.fitter),
    fallbacks: () => candidate.fallbacks().map(shortened),
  };
}

/** Its candidates are the allocation (5) of each dataset, and then the further strategies. */
export function validationOf(context: Context): Validation {
  const { spec, workspace, sources, solvers } = context;
  const isVariance = spec.objective === "variance";
  const rule: Rule = isVariance ? { kind: "min-variance" } : MAX_SHARPE;
  const candidates = [
    ...datasetsOf(workspace, sources).map((dataset) => candidateOf(context, dataset, rule)),
    ...candidatesOf(spec).map((rival) => rivalOf(context, rival)),
  ];
  return solvers.validation(
    candidates,
    blockCutter(sources, spec, candidates.length),
    isVariance,
    spec.maxNodes,
  );
}

export function borrowingAllocator(context: Context): Allocator {
  const { spec, workspace, sources, solvers } = context;
  const estimator = checkEstimator(spec.estimator, spec.meanEstimator);
  if (spec.kind === "pool") return solvers.pooled(sources, MAX_SHARPE, estimator);
  if (spec.kind === "transfer")
    return transferAllocator(workspace, validationOf(context), (weights) => ({
      scoredBy: spec.objective ?? "sharpe",
      assessment: solvers.assess?.(weights, estimator),
    }));
  const datasets = datasetsOf(workspace, sources);
  if (spec.kind === "transfer-equal")
    return equalTransfer(
      workspace,
      datasets.map((dataset) => candidateOf(context, dataset, MAX_SHARPE)),
    );
  const anchor = new Float64Array(workspace.columns.length);
  const own = candidateOf(context, datasets[0], { kind: "transfer-penalty", penalty: spec.penalty, anchor });
  return penaltyTransfer(workspace, own, candidateOf(context, datasets[1], MAX_SHARPE), anchor);
}
