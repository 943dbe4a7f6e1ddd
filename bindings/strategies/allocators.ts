/** Each built-in strategy on a workspace: weights that look at no returns, one rule, or a member of the transfer family. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Span } from "../data/table.ts";
import type { Fit } from "../decisions/fit-log.ts";
import { excerptOf, widen } from "../decisions/market.ts";
import type { Run } from "../decisions/protocol.ts";
import { scaleAround } from "../decisions/unpriced.ts";
import {
  type Allocation,
  type Allocator,
  type Conditions,
  type Fitter,
  freely,
  type Task,
  type Workspace,
} from "../decisions/workspace.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { checkUnordered, withProbabilities } from "../portfolios/probabilities.ts";
import type { OptimalPortfolio, ReturnsOrModel } from "../portfolios/types.ts";
import { lacks } from "../problem/definition.ts";
import { type Problem, plainProblem } from "../problem/problem.ts";
import { tradingFreely, weighsTrades } from "../problem/trades.ts";
import type { Source } from "../transfer/sources.ts";
import type { Rule } from "../wasm/solver.ts";
import { Status } from "../wasm/status.ts";
import type { Engine, Solvers } from "./engine.ts";
import { drawWeights, FixedWeights } from "./naive.ts";
import { estimatesInVain, estimatorOf } from "./spec.ts";
import { definitionOf, type Spec } from "./table.ts";

/** What an allocator is made from. */
export interface Context {
  /** Its terms are not read: each task brings its problem. */
  spec: Spec;
  workspace: Workspace;
  sources: readonly Source[];
  engine: Engine;
  solvers: Solvers;
  /** The model of the decision at hand, on these columns, unless the strategy estimates from the rows. */
  modelOn?(window: Span, columns: readonly number[]): ReturnsOrModel;
}

export function ruleOf(spec: Spec, run: Run, columns: readonly number[]): Rule | undefined {
  const { assets } = run.target.table;
  return definitionOf(spec.kind).rule?.(spec, { count: assets.length, assets, columns });
}

/** Fits weights that sum to 1 around the frozen ones, and then within the limits. In place. */
function place(solvers: Solvers, weights: Float64Array, { problem, frozen, holdings }: Conditions): Status {
  // The projector first scales all weights by this.
  const investment = Math.min(Math.max(1, problem.budget.min), problem.budget.max);
  if (frozen.size > 0 && investment !== 0)
    scaleAround(weights, new Map([...frozen].map(([i, weight]) => [i, weight / investment])));
  return solvers.project(weights, problem, holdings);
}

/** `equal`, `random` or `fixed`. Only the last knows no limits. */
export function naiveFitter({ spec, workspace, solvers }: Context): Fitter {
  const fixed = spec.kind === "fixed" ? new FixedWeights(spec.weights, workspace, spec.name) : undefined;
  const weights = new Float64Array(workspace.columns.length);
  const fit: Fit = { weights, status: Status.solved };
  return {
    fit(window, _, conditions) {
      if (fixed) fixed.write(weights, window, conditions.problem.budget);
      else if (spec.kind === "random") drawWeights(weights, spec.seed, window);
      else weights.fill(1 / weights.length);
      if (fixed) scaleAround(weights, conditions.frozen);
      else fit.status = place(solvers, weights, conditions);
      return fit;
    },
  };
}

export function naiveAllocator(context: Context): Allocator {
  const { target, logOf } = context.workspace;
  const [fitter, log] = [naiveFitter(context), logOf("")];
  const choice: Allocation = { weights: new Float64Array(0) };
  return (task) => {
    choice.weights = log.accept(fitter.fit(task.window, 0, task), task.window, target).weights;
    return choice;
  };
}

/** One fit that owes nothing to the decision before, on the workspace's columns or on some of them. */
function optimizeAlone(
  { spec, workspace, engine, modelOn }: Context,
  window: Span,
  { problem: stated, holdings }: Conditions,
  columns: readonly number[],
): OptimalPortfolio & Pick<Allocation, "varianceOf"> {
  const { run, target, rateOver } = workspace;
  const { values, assets } = run.target.table;
  const isWhole = columns === workspace.columns && workspace.windows.length === 1;
  const input =
    modelOn?.(window, columns) ?? (isWhole ? target.table : excerptOf({ values, assets }, window, columns));
  const trades = weighsTrades(stated);
  const problem = !trades ? stated : holdings ? { ...stated, current: holdings } : tradingFreely(stated);
  const options = {
    estimator: spec.estimator,
    meanEstimator: spec.meanEstimator,
    periodsPerYear: run.periodsPerYear,
  };
  const checked = checkSetting("allocate", input, options);
  const estimator = withProbabilities(estimatorOf(spec), spec.probabilities, checked.shape.rows);
  const setting = { ...checked, estimator, problem, riskFree: rateOver(window) };
  const portfolio = engine.optimize(input, setting, ruleOf(spec, run, columns) as Rule);
  if (run.interval === undefined) return portfolio;
  return {
    ...portfolio,
    varianceOf: (weights) => engine.assess(input, { ...setting, assumeValid: true }, weights).variance,
  };
}

/** An optimizer's whole result, with its proof. */
function proved(context: Context, task: Task): Allocation {
  const { columns, target } = context.workspace;
  const portfolio = optimizeAlone(context, task.window, task, columns);
  // The bounds that hold a frozen weight are none of the user's.
  for (const i of task.frozen.keys())
    portfolio.binding &&= portfolio.binding.filter(
      ({ kind, name }) => kind !== "bound" || name !== target.assets[i],
    );
  if (!Number.isNaN(portfolio.residual)) return portfolio;
  const { residual: _, ...unproved } = portfolio;
  return unproved;
}

const limitsFigures = ({ minMean, maxVolatility, maxTrackingError, maxRisk }: Problem): boolean =>
  Math.min(-minMean, maxVolatility, maxTrackingError) < Infinity || maxRisk.length > 0;

/** A rule on the target's rows or on a model. A single decision on today's portfolio comes with its proof. */
export function ruleAllocator(context: Context): Allocator {
  const { spec, workspace, solvers, modelOn } = context;
  const { run, columns, target, rateOver } = workspace;
  const isToday = run.interval === undefined;
  if (!isToday && estimatesInVain(spec))
    throw lacks(
      "estimator",
      phrase`${control("maxTrackingError")} or ${control("maxVolatility")}, since ${spec.kind} weighs the rows themselves`,
    );
  if (!isToday && spec.probabilities)
    throw new CrossfolioError(
      "option",
      "probabilities belong to one set of rows: as the window moves, use halfLife",
    );
  const [rule, estimator] = [ruleOf(spec, run, columns) as Rule, estimatorOf(spec)];
  const fitter = solvers.fitter(target, rule, estimator, "");
  fitter.expect?.(workspace.windows);
  const log = workspace.logOf("");
  const choice: Allocation = {
    weights: new Float64Array(0),
    variance: Number.NaN,
    varianceOf: fitter.varianceOf,
  };
  let plain: Problem | undefined;

  /** Around a frozen weight, the assets that can be held keep their proportions. Risk parity does so only within the limits. */
  const keepProportions = (task: Task): Allocation | undefined => {
    const { window, frozen } = task;
    const weights = new Float64Array(columns.length);
    const rolls = !modelOn && !spec.probabilities && ![...frozen.values()].includes(0);
    if (rolls) {
      plain ??= plainProblem(columns.length, target.assets);
      const fit = fitter.fit(window, rateOver(window), freely(plain));
      log.check(fit, window, target);
      weights.set(fit.weights);
    } else {
      const places = [...columns.keys()].filter((i) => frozen.get(i) !== 0);
      const free = plainProblem(
        places.length,
        places.map((i) => target.assets[i]),
      );
      const own = places.map((i) => columns[i]);
      widen(optimizeAlone(context, window, freely(free), own).weights, places, weights);
    }
    const status = place(solvers, weights, task);
    if (status !== Status.solved && rule.kind === "risk-parity") return undefined;
    log.accept({ weights, status }, window, target);
    return rolls ? { weights, varianceOf: fitter.varianceOf } : { weights };
  };

  const isRiskBased = spec.kind === "risk-parity" || spec.linkage !== undefined;
  return (task) => {
    const { window, problem, frozen } = task;
    checkUnordered(estimator, problem, "risk" in rule ? rule.risk : undefined);
    // Only the rule itself knows the figures that may be limited, and then takes a frozen weight as any bound.
    const kept = isRiskBased && frozen.size > 0 && !limitsFigures(problem) && keepProportions(task);
    if (kept) return kept;
    if (isToday) return proved(context, task);
    if (modelOn) {
      const { weights, volatility, varianceOf, missed, warnings } = optimizeAlone(
        context,
        window,
        task,
        columns,
      );
      // The run sums up what was missed.
      log.count(warnings.filter(({ code }) => code !== "relaxed"));
      return { weights, variance: volatility * volatility, varianceOf, missed, meetsLimits: !missed?.length };
    }
    const fit = log.accept(fitter.fit(window, rateOver(window), task), window, target);
    choice.weights = fit.weights;
    choice.variance = fit.variance;
    choice.missed = fit.missed;
    choice.meetsLimits = fit.meetsLimits;
    return choice;
  };
}
