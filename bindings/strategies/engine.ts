/** The numerics behind the built-in strategies. The product and the reference each have an engine of their own. */

import { control, phrase } from "../data/message.ts";
import type { Span, Table } from "../data/table.ts";
import type { Fit, FitStep } from "../decisions/fit-log.ts";
import type { Assessment, Choice } from "../decisions/protocol.ts";
import type { Spell, SpellStep } from "../decisions/spell.ts";
import { scaleAround } from "../decisions/unpriced.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { checkRule, checkUnpriced } from "../portfolios/rules.ts";
import { lacks } from "../problem/definition.ts";
import type { Universe } from "../risks/budgets.ts";
import { equalTransfer, penaltyTransfer } from "../transfer/baselines.ts";
import {
  type Candidate,
  type DatasetFitter,
  datasetCandidates,
  type Opener,
  onTarget,
} from "../transfer/candidates.ts";
import { blockCutter, type Layout } from "../transfer/folds.ts";
import { transferStep } from "../transfer/history.ts";
import type { Source } from "../transfer/sources.ts";
import type { Validation } from "../transfer/types.ts";
import type { CheckedEstimator } from "../wasm/estimators.ts";
import type { Rule } from "../wasm/solver.ts";
import { Status } from "../wasm/status.ts";
import { candidatesOf, definitionOf, estimatesInVain, type Spec } from "./table.ts";

/** An engine's tools for one spell, and for its problem. */
export interface Solvers {
  fitter(rule: Rule, estimator: CheckedEstimator): DatasetFitter;
  /** Gives the function that moves weights to the nearest that meet the limits, in place. */
  projector(): (weights: Float64Array, holdings: Float64Array | undefined) => Status;
  validation(
    candidates: readonly Candidate[],
    cut: (window: Span) => Layout,
    isVariance: boolean,
  ): Validation;
  /** As the engine's, on the spell's rows, where it has those loaded. */
  assess?(weights: Float64Array, estimator: CheckedEstimator): Assessment;
  pooled(sources: readonly Source[], fitter: DatasetFitter): SpellStep;
  /** An optimizer's whole result on the spell's rows, with its proof. Without it, `fitter` decides. */
  optimizer?(rule: Rule, spec: Spec): SpellStep;
}

export interface Engine {
  /** Runs `work`, in which each call of `solversFor` ends the spell before. */
  run<Result>(work: (solversFor: (spell: Spell) => Solvers) => Result): Result;
  /** The mean and the variance of a portfolio's returns. */
  assess(rows: Table, weights: Float64Array, estimator: CheckedEstimator): Assessment;
}

const MAX_SHARPE: Rule = { kind: "max-sharpe" };
/** It shrinks even on two rows, where Ledoit and Wolf's does not. */
const SHORT_FOLD_ESTIMATOR = "oas";

export function universeOf({ run, columns }: Spell): Universe {
  const { assets } = run.target.table;
  return { count: assets.length, assets, columns };
}

/** A strategy on the target alone: one rule, or weights that look at no returns. */
function fitAlone(
  spec: Spec,
  spell: Spell,
  solvers: Solvers,
  expected: readonly Span[],
  name: string,
): FitStep {
  const { weigher, rule, options } = definitionOf(spec.kind);
  if (rule)
    return solvers.fitter(rule(spec, universeOf(spell)), checkEstimator(spec.estimator))(
      spell.target,
      expected,
      name,
    );
  const weigh = weigher?.(spec, spell);
  const place = options.includes("bounds")
    ? placer(spell, solvers)
    : (weights: Float64Array) => {
        scaleAround(weights, spell.frozen);
        return Status.solved;
      };
  const fit: Fit = { weights: new Float64Array(spell.columns.length), status: Status.solved };
  return (window, _, holdings) => {
    weigh?.(fit.weights, window);
    fit.status = place(fit.weights, holdings);
    return fit;
  };
}

/** Gives the function that fits weights that sum to 1 around the frozen ones, and then within the limits. In place. */
export function placer(
  { problem: { budget }, frozen }: Spell,
  solvers: Solvers,
): ReturnType<Solvers["projector"]> {
  const project = solvers.projector();
  // The projector first scales all weights by this.
  const investment = Math.min(Math.max(1, budget.min), budget.max);
  if (frozen.size === 0 || investment === 0) return project;
  const shares = new Map([...frozen].map(([i, weight]) => [i, weight / investment]));
  return (weights, holdings) => project(scaleAround(weights, shares), holdings);
}

/** A further strategy that competes with the datasets. Its own window may shorten each fold. */
function rivalOf(spec: Spec, spell: Spell, solvers: Solvers): Candidate {
  const name = spec.name ?? spec.kind;
  const rule = definitionOf(spec.kind).rule?.(spec);
  if (rule) checkRule(rule, spell.problem, false);
  const shorten = ({ start, end }: Span): Span => ({
    start: Math.max(start, end - (spec.window ?? end)),
    end,
  });
  const opener =
    (own: Spec): Opener =>
    (expected) => {
      const step = fitAlone(own, spell, solvers, expected.map(shorten), name);
      return (window, _, holdings) => step(shorten(window), spell.rateOver(shorten(window)), holdings);
    };
  const fallbacks = definitionOf(spec.kind).rule
    ? [opener({ ...spec, estimator: SHORT_FOLD_ESTIMATOR })]
    : [];
  return onTarget(spell, name, opener(spec), fallbacks);
}

/** The allocation (5) of each dataset, and then the further candidates. */
function candidatesFor(spec: Spec, spell: Spell, sources: readonly Source[], solvers: Solvers): Candidate[] {
  const rule: Rule = spec.objective === "variance" ? { kind: "min-variance" } : MAX_SHARPE;
  const shrinking = solvers.fitter(rule, checkEstimator(SHORT_FOLD_ESTIMATOR));
  const fitter = solvers.fitter(rule, checkEstimator(spec.estimator));
  const equal = (): FitStep => fitAlone({ ...spec, kind: "equal" }, spell, solvers, [], "");
  return [
    ...datasetCandidates(spell, sources, fitter, shrinking),
    ...candidatesOf(spec).map((rival) => rivalOf(rival, spell, solvers)),
  ].map((own) => (own.fallbacks.length > 0 ? { ...own, fallbacks: [...own.fallbacks, equal] } : own));
}

export function validationOf(
  spec: Spec,
  spell: Spell,
  sources: readonly Source[],
  solvers: Solvers,
): Validation {
  const candidates = candidatesFor(spec, spell, sources, solvers);
  return solvers.validation(
    candidates,
    blockCutter(sources, spec, candidates.length),
    spec.objective === "variance",
  );
}

/** Gets a strategy ready for a spell. */
export function stepOf(spec: Spec, spell: Spell, sources: readonly Source[], solvers: Solvers): SpellStep {
  const fitterOf = (rule: Rule): DatasetFitter => solvers.fitter(rule, checkEstimator(spec.estimator));
  switch (spec.kind) {
    case "transfer":
      return transferStep(spell, validationOf(spec, spell, sources, solvers), (weights) => ({
        isProved: spec.objective === "variance",
        assessment: solvers.assess?.(weights, checkEstimator(spec.estimator)),
      }));
    case "transfer-equal":
      return equalTransfer(spell, datasetCandidates(spell, sources, fitterOf(MAX_SHARPE)));
    case "transfer-penalty":
      checkUnpriced(spec.kind, spell.problem);
      return penaltyTransfer(spell, sources[0], fitterOf(MAX_SHARPE), (anchor) =>
        fitterOf({ kind: "transfer-penalty", penalty: spec.penalty, anchor }),
      );
    case "pool":
      return solvers.pooled(sources, fitterOf(MAX_SHARPE));
  }
  const rule = definitionOf(spec.kind).rule?.(spec, universeOf(spell));
  if (rule) checkRule(rule, spell.problem, spell.run.interval === undefined);
  else checkUnpriced(spec.kind, spell.problem);
  if (spell.run.interval !== undefined && estimatesInVain(spec))
    throw lacks(
      "estimator",
      phrase`${control("maxTrackingError")} or ${control("maxVolatility")}, since ${spec.kind} weighs the rows themselves`,
    );
  if (rule && solvers.optimizer && spell.run.interval === undefined) return solvers.optimizer(rule, spec);
  const [step, log] = [fitAlone(spec, spell, solvers, spell.windows, ""), spell.logOf("")];
  const choice: Choice = { weights: new Float64Array(0) };
  return (window, holdings) => {
    choice.weights = log.accept(step(window, spell.rateOver(window), holdings), window, spell.target).weights;
    return choice;
  };
}
