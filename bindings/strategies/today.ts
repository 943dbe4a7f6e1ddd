/** Today's portfolio is a run of one decision, after the last row. */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { checkRiskFree } from "../data/rates.ts";
import { assetName, type Returns, rowCount } from "../data/table.ts";
import { interestOn } from "../decisions/account.ts";
import { sumOf } from "../decisions/cut-terms.ts";
import { Timeline } from "../decisions/dated.ts";
import { alwaysEligible, excerptOf } from "../decisions/market.ts";
import { MissLog } from "../decisions/missed.ts";
import type { Assessment, Choice, Decision, Run } from "../decisions/protocol.ts";
import { checkPeriodsPerYear, checkSetting, isMoments } from "../portfolios/inputs.ts";
import { relaxedWarning } from "../portfolios/levels.ts";
import { toPortfolio } from "../portfolios/outcome.ts";
import type { FactorModel, Moments, Portfolio, ReturnsOrModel } from "../portfolios/types.ts";
import { TRADE_COST_NAMES } from "../problem/terms/costs.ts";
import { resolveProblem } from "../problem/terms.ts";
import { tradesOf } from "../problem/trades.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import type { Pairing, PairingOptions } from "../transfer/types.ts";
import type { Engine } from "./engine.ts";
import { SUM_TOLERANCE } from "./naive.ts";
import { policyOf, specOf } from "./policies.ts";
import {
  type DatedData,
  leftOut,
  noEligibleError,
  type Preparation,
  prepareRun,
  staleWarnings,
} from "./prepare.ts";
import { hasModel, modelOn } from "./risk-model.ts";
import { holdableBy } from "./scope.ts";
import { fitsNothing, type Spec, STRATEGY_NAMES, takesMoments } from "./table.ts";
import type { AnySpec, Strategy } from "./types.ts";

export interface AllocateOptions extends PairingOptions, DatedData {
  strategy: Strategy;
  sources?: readonly Returns[];
  riskFree?: number;
  periodsPerYear?: number;
}

export interface Today extends Pick<Preparation, "sources" | "warnings">, Partial<Pairing> {
  run: Run & { riskFree: number };
  /** As it was given. A forecast of NaN has a meaning only in its tables. */
  stated: AnySpec | undefined;
  /** With each table in its place as of today. */
  spec: AnySpec | undefined;
  /** Its eligible columns include any money fund that the strategy's terms hold. */
  decision: Decision;
}

/** @throws CrossfolioError if no asset is eligible, unless the strategy is a function, which may hold stale ones. */
export function prepareToday(target: ReturnsOrModel, options: AllocateOptions): Today {
  const { strategy } = options;
  if (isMoments(target)) return prepareOnModel(target, options);
  const given = specOf(strategy);
  const datasets = checkDatasets(target, options.sources ?? [], { pairs: options.pairs });
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, datasets.target.dates);
  const end = rowCount(datasets.target);
  const preparation = prepareRun(datasets, strategy, given, options, {
    rows: [end],
    lag: 0,
    window: given?.window,
    interval: undefined,
    sameDaySources: true,
    riskFree: checkRiskFree(options.riskFree ?? 0, periodsPerYear),
    periodsPerYear,
  });
  const { run, sources, warnings } = preparation;
  if (typeof strategy !== "function") warnings.push(...judgeEligibility(preparation));
  const spec = given && new Timeline(datasets.target).at(given, end);
  const decision: Decision = {
    index: 0,
    window: run.windows[0],
    eligible: preparation.eligible[0],
    holdings: undefined,
  };
  if (spec) decision.eligible = holdableBy(spec, run.target, decision);
  const pairing = datasets.sources.map(({ assets }) => assets);
  return { run: run as Today["run"], sources, warnings, stated: given, spec, decision, pairing };
}

/** Moments or a factor model are a target without rows, and the strategy's own model. */
function prepareOnModel(model: Moments | FactorModel, options: AllocateOptions): Today {
  const needsNoRows = (kind: string): boolean => takesMoments(kind) || fitsNothing(kind);
  const spec = specOf(options.strategy);
  if (!spec || !needsNoRows(spec.kind)) {
    const kinds = STRATEGY_NAMES.filter(needsNoRows).join(", ");
    throw new CrossfolioError(
      "option",
      `${spec?.kind ?? "this strategy"} needs returns: moments serve ${kinds}`,
    );
  }
  const { sources, universe, factors, riskFree: given, periodsPerYear: perYear } = options;
  if ((sources ?? []).length !== 0 || (spec.window ?? spec.model ?? universe ?? factors) !== undefined)
    throw new CrossfolioError(
      "option",
      "sources, a window, a model, a universe and factors need returns, but allocate was given moments",
    );
  const common = {
    estimator: spec.estimator,
    meanEstimator: spec.meanEstimator,
    riskFree: given,
    periodsPerYear: perYear,
  };
  const { shape, riskFree, periodsPerYear } = checkSetting("allocate", model, common);
  const modelled = { ...spec, model };
  const eligible = [...Array(shape.columns).keys()];
  const assets = shape.assets ?? eligible.map((column) => assetName(undefined, column));
  const [target, window] = [alwaysEligible({ values: new Float64Array(0), assets }), { start: 0, end: 0 }];
  return {
    run: { target, rows: [0], windows: [window], interval: undefined, riskFree, periodsPerYear },
    sources: [],
    warnings: [],
    stated: modelled,
    spec: modelled,
    decision: { index: 0, window, eligible, holdings: undefined },
  };
}

function judgeEligibility(preparation: Preparation): Warning[] {
  const { absent, stale } = leftOut(preparation);
  if (preparation.eligible[0].length === 0) throw noEligibleError(preparation.run.target, absent.length > 0);
  const message = `${absent.length} asset(s) lack prices over the whole window, and get no weight: ${listNames(absent)}`;
  return [...(absent.length > 0 ? [{ code: "ineligible", message } as const] : []), ...staleWarnings(stale)];
}

/** Scores weights on the rows or the model that they were chosen from. */
function momentsOf(weights: Float64Array, { run, decision, spec }: Today, engine: Engine): Assessment {
  const isEligible = new Set(decision.eligible);
  const columns = [...weights.keys()].filter((column) => isEligible.has(column) || weights[column] !== 0);
  if (columns.length === 0) throw noEligibleError(run.target, true);
  const { values, assets } = run.target.table;
  const input =
    spec && hasModel(spec as Spec, run)
      ? modelOn(spec as Spec, run, engine, decision.window, columns)
      : excerptOf({ values, assets }, decision.window, columns);
  const held = Float64Array.from(columns, (column) => weights[column]);
  return engine.assess(
    input,
    checkSetting("allocate", input, { estimator: spec?.estimator, meanEstimator: spec?.meanEstimator }),
    held,
  );
}

/** For weights that come without figures of their own. What they leave over is cash. */
function assess({ assessment, ...choice }: Choice, today: Today, engine: Engine): Portfolio {
  const { weights } = choice;
  const { run, pairing } = today;
  const { mean, variance } = assessment ?? momentsOf(weights, today, engine);
  const invested = sumOf(weights);
  const interest = Math.abs(1 - invested) > SUM_TOLERANCE ? interestOn(invested, run.riskFree) : 0;
  const { horizon, ...trades } = tradesToday(weights, today);
  const net = mean + interest - (trades.cost ?? 0) / horizon;
  const rates = { riskFree: run.riskFree, periodsPerYear: run.periodsPerYear };
  return {
    ...toPortfolio(weights, net, variance, rates, []),
    ...trades,
    ...(choice as Pick<Portfolio, "weights" | "missed">),
    ...(pairing && { pairing }),
  };
}

/** As the optimizers count them: the sale of an asset that is not eligible is exempt. */
function tradesToday(
  weights: Float64Array,
  { spec, run, decision }: Today,
): Pick<Portfolio, "turnover" | "cost"> & { horizon: number } {
  if (spec?.current === undefined) return { horizon: 1 };
  const names = ["current", "horizon", "budget", "maxLeverage", ...TRADE_COST_NAMES] as const;
  const { assets } = run.target.table;
  const problem = resolveProblem(
    { ...Object.fromEntries(names.map((name) => [name, spec[name]])), bounds: [-Infinity, Infinity] },
    { rows: 0, columns: assets.length, assets },
  );
  const held = new Float64Array(assets.length);
  for (const column of [...decision.eligible, ...run.target.unpriced(decision.window)])
    held[column] = (problem.current as Float64Array)[column];
  return { ...tradesOf(problem, held, weights), horizon: problem.horizon };
}

const isPortfolio = (choice: Choice): choice is Portfolio => "volatility" in choice;

export function decideToday(target: ReturnsOrModel, options: AllocateOptions, engine: Engine): Portfolio {
  const today = prepareToday(target, options);
  const { run, stated, sources, decision } = today;
  let decided!: Choice;
  const { warnings } = policyOf(options.strategy, stated, sources, engine).follow(run, (decide) => {
    decided = decide(decision);
  });
  const { missesLimits } = decided;
  if (missesLimits === "halt") {
    const misses = new MissLog();
    misses.record(decided, 0, undefined);
    warnings.push(...misses.warnings(1));
  }
  // An optimizer has said itself what it relaxed.
  else if (missesLimits && !isPortfolio(decided)) warnings.push(relaxedWarning(decided.missed ?? []));
  if (missesLimits) delete decided.missesLimits;
  const portfolio = isPortfolio(decided) ? decided : assess(decided, today, engine);
  portfolio.warnings = [...today.warnings, ...warnings, ...portfolio.warnings];
  return withJson(portfolio);
}
