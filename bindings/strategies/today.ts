/** A single decision, after the last row. */

import { checkFinite, checkOptions } from "../data/checks.ts";
import { CrossfolioError, describe, listNames, type Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { checkRiskFree } from "../data/rates.ts";
import { type Returns, rowCount } from "../data/table.ts";
import { excerptOf } from "../decisions/market.ts";
import type { Assessment, Choice, Decision } from "../decisions/protocol.ts";
import { inSpells } from "../decisions/spell.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { toPortfolio } from "../portfolios/outcome.ts";
import type { Portfolio, PortfolioOptions } from "../portfolios/types.ts";
import { resolveProblem } from "../problem/terms.ts";
import { tradesOf } from "../problem/trades.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import type { Pairing, PairingOptions, TransferDetails, ValidationObjective } from "../transfer/types.ts";
import { type Engine, validationOf } from "./engine.ts";
import { SUM_TOLERANCE, sumOf } from "./naive.ts";
import { specOf } from "./policies.ts";
import {
  leftOut,
  noEligibleError,
  type Preparation,
  policyOf,
  prepareRun,
  staleWarnings,
} from "./prepare.ts";
import { candidatesOf, optionsOf, withDefaults } from "./table.ts";
import type { AnySpec, OptionsByKind, Strategy } from "./types.ts";

export interface AllocateOptions extends PairingOptions {
  strategy: Strategy;
  sources?: readonly Returns[];
  riskFree?: number;
  periodsPerYear?: number;
}

export type TransferOptions = Pick<PortfolioOptions, "riskFree" | "periodsPerYear"> &
  PairingOptions &
  Omit<OptionsByKind["transfer"], "name" | "window">;

export interface TransferPortfolio extends Portfolio, TransferDetails, Pairing {}

export interface Today extends Preparation, Pairing {
  spec: AnySpec | undefined;
  decision: Decision;
  riskFree: number;
  periodsPerYear: number | undefined;
}

/** @throws CrossfolioError if no asset is eligible, unless the strategy is a function, which may hold stale ones. */
export function prepareToday(target: Returns, options: AllocateOptions): Today {
  const spec = specOf(options.strategy);
  const datasets = checkDatasets(target, options.sources ?? [], { pairs: options.pairs });
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, datasets.target.dates);
  const riskFree = checkRiskFree(options.riskFree ?? 0, periodsPerYear);
  const preparation = prepareRun(datasets, spec, {
    rows: [rowCount(datasets.target)],
    lag: 0,
    window: spec?.window,
    interval: undefined,
    sameDaySources: true,
    riskFree,
    periodsPerYear,
  });
  if (typeof options.strategy !== "function") preparation.warnings.push(...judgeEligibility(preparation));
  const decision = {
    window: preparation.run.windows[0],
    eligible: preparation.holdable[0],
    holdings: undefined,
  };
  const pairing = datasets.sources.map(({ assets }) => assets);
  const { run, sources, eligible, holdable, warnings } = preparation;
  return { run, sources, eligible, holdable, warnings, spec, decision, riskFree, periodsPerYear, pairing };
}

function judgeEligibility(preparation: Preparation): Warning[] {
  const { absent, stale } = leftOut(preparation);
  if (preparation.eligible[0].length === 0) throw noEligibleError(absent.length > 0);
  const message = `${absent.length} asset(s) are not live over the whole window, and get no weight: ${listNames(absent)}`;
  return [...(absent.length > 0 ? [{ code: "ineligible", message } as const] : []), ...staleWarnings(stale)];
}

/** Scores weights on the rows that they were chosen from. */
function momentsOf(weights: Float64Array, { run, decision, spec }: Today, engine: Engine): Assessment {
  const isEligible = new Set(decision.eligible);
  const columns = [...weights.keys()].filter((column) => isEligible.has(column) || weights[column] !== 0);
  if (columns.length === 0) throw noEligibleError(true);
  const { values, assets } = run.target.table;
  const rows = excerptOf({ values, assets }, decision.window, columns);
  const held = Float64Array.from(columns, (column) => weights[column]);
  return engine.assess(rows, held, checkEstimator(spec?.estimator));
}

/** What the weights leave over is cash. */
function assess({ assessment, ...choice }: Choice, today: Today, engine: Engine): Portfolio & Pairing {
  const { weights } = choice;
  const { mean, variance } = assessment ?? momentsOf(weights, today, engine);
  const cash = 1 - sumOf(weights);
  const withInterest = Math.abs(cash) > SUM_TOLERANCE ? mean + cash * today.riskFree : mean;
  const { horizon, ...trades } = tradesToday(weights, today);
  const net = withInterest - (trades.cost ?? 0) / horizon;
  return { ...toPortfolio(weights, net, variance, today, []), ...trades, ...choice, pairing: today.pairing };
}

/** As the optimizers count them: the sale of an asset that is not eligible is exempt. */
function tradesToday(
  weights: Float64Array,
  { spec, run, decision }: Today,
): Pick<Portfolio, "turnover" | "cost"> & { horizon: number } {
  if (spec?.current === undefined) return { horizon: 1 };
  const { current, tradingCost, buyCost, sellCost, impact, horizon, budget, maxLeverage } = spec;
  const { assets } = run.target.table;
  const problem = resolveProblem(
    {
      current,
      tradingCost,
      buyCost,
      sellCost,
      impact,
      horizon,
      budget,
      maxLeverage,
      bounds: [-Infinity, Infinity],
    },
    { rows: 0, columns: assets.length, assets },
  );
  const held = new Float64Array(assets.length);
  for (const column of [...decision.eligible, ...run.target.unpriced(decision.window)])
    held[column] = (problem.current as Float64Array)[column];
  return { ...tradesOf(problem, held, weights), horizon: problem.horizon };
}

const isPortfolio = (choice: Choice): choice is Portfolio => "volatility" in choice;

export function decideToday(target: Returns, options: AllocateOptions, engine: Engine): Portfolio {
  const today = prepareToday(target, options);
  let choice!: Choice;
  const { warnings } = policyOf(options.strategy, today.spec, today, engine).follow(today.run, (decide) => {
    choice = decide(today.decision);
  });
  const portfolio = isPortfolio(choice) ? choice : assess(choice, today, engine);
  return withJson({ ...portfolio, warnings: [...today.warnings, ...warnings, ...portfolio.warnings] });
}

function asStrategy(owner: string, sources: readonly Returns[], options: TransferOptions): AllocateOptions {
  const own = optionsOf("transfer").filter((option) => option !== "window");
  checkOptions(owner, options, [...own, "pairs", "riskFree", "periodsPerYear"]);
  const { pairs, riskFree, periodsPerYear, ...others } = options;
  return { strategy: { ...others, kind: "transfer" }, sources, pairs, riskFree, periodsPerYear };
}

export const transferToday = (
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions,
  engine: Engine,
): TransferPortfolio =>
  decideToday(target, asStrategy("transfer", sources, options), engine) as TransferPortfolio;

export function objectiveToday(
  target: Returns,
  given: readonly Returns[],
  options: TransferOptions,
  engine: Engine,
): ValidationObjective {
  const today = prepareToday(target, asStrategy("forwardValidation", given, options));
  const { run, sources, decision } = today;
  const spec = withDefaults(today.spec as AnySpec);
  let objective!: ValidationObjective;
  engine.run((solversFor) =>
    inSpells(run, spec, (spell) => (window) => {
      objective = validationOf(spec, spell, sources, solversFor(spell)).objective(window);
      return { weights: new Float64Array(spell.columns.length) };
    }).decide(decision),
  );
  const count = 1 + sources.length + candidatesOf(spec).length;
  return (datasetWeights) => withJson(objective(checkDatasetWeights(datasetWeights, count)));
}

function checkDatasetWeights(weights: ArrayLike<number>, count: number): Float64Array {
  if (weights?.length !== count) {
    throw new CrossfolioError(
      "shape",
      `datasetWeights must be ${count} numbers, the target's first, got ${describe(weights)}`,
    );
  }
  const checked = new Float64Array(count);
  for (let i = 0; i < count; i++) checked[i] = checkFinite("each dataset weight", weights[i]);
  return checked;
}
