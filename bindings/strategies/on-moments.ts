/** Today's portfolio from moments or a factor model, with no rows behind them. */
import { CrossfolioError } from "../data/errors.ts";
import { assetName } from "../data/table.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { checkSetting, type Setting } from "../portfolios/inputs.ts";
import { loadModel } from "../portfolios/load.ts";
import { addTermFigures, caveatOf, toPortfolio } from "../portfolios/outcome.ts";
import { checkUnpriced } from "../portfolios/rules.ts";
import type { FactorModel, Moments, OptimalPortfolio, Portfolio } from "../portfolios/types.ts";
import { termsOf } from "../problem/terms.ts";
import { core } from "../wasm/core.ts";
import { Projector } from "../wasm/solver.ts";
import { Status } from "../wasm/status.ts";
import { SUM_TOLERANCE, sumOf } from "./naive.ts";
import { specOf } from "./policies.ts";
import { definitionOf, isBuiltIn, type Spec, STRATEGY_NAMES, withDefaults } from "./table.ts";
import type { AllocateOptions } from "./today.ts";

/** Whether a strategy is one rule on the target's moments. */
export const takesMoments = (kind: string): boolean =>
  isBuiltIn(kind) && definitionOf(kind).rule !== undefined && !definitionOf(kind).options.includes("risk");

const needsNoRows = (kind: string): boolean => takesMoments(kind) || definitionOf(kind).weigher !== undefined;

/** Weights that look at no data, within their limits, and what the moments expect of them. */
function weigh(spec: Spec, moments: Moments | FactorModel, setting: Setting): Portfolio {
  const { problem, shape, riskFree } = setting;
  checkUnpriced(spec.kind, problem);
  const { weigher, options } = definitionOf(spec.kind);
  const weights = new Float64Array(shape.columns);
  const columns = [...weights.keys()];
  const table = { assets: columns.map((column) => assetName(shape.assets, column)) };
  weigher?.(spec, { run: { target: { table, covers: () => true } }, columns, problem })(weights, {
    start: 0,
    end: 0,
  });
  return core.run((job) => {
    const model = loadModel(job, moments, setting, false);
    const status = options.includes("bounds") ? new Projector(job, problem).project(weights) : Status.solved;
    const { mean, variance } = model.assess(weights);
    const cash = 1 - sumOf(weights);
    const interest = Math.abs(cash) > SUM_TOLERANCE ? cash * riskFree : 0;
    const portfolio = toPortfolio(weights, mean + interest, variance, setting, caveatOf(status));
    addTermFigures(portfolio, problem, { trackingVariance: Number.NaN, optimalityGap: Number.NaN });
    return portfolio;
  }, setting.checked);
}

export function decideOnMoments(
  moments: Moments | FactorModel,
  options: AllocateOptions,
): Portfolio & Partial<OptimalPortfolio> {
  const { strategy, sources, riskFree, periodsPerYear } = options;
  const given = specOf(strategy);
  const spec = given && withDefaults(given);
  if (!spec || !needsNoRows(spec.kind)) {
    const kinds = STRATEGY_NAMES.filter(needsNoRows).join(", ");
    throw new CrossfolioError(
      "option",
      `${spec?.kind ?? "this strategy"} needs returns: moments serve ${kinds}`,
    );
  }
  if ((sources ?? []).length !== 0 || spec.window !== undefined)
    throw new CrossfolioError("option", "sources and a window need returns, but allocate was given moments");
  const setting = checkSetting("allocate", moments, {
    ...termsOf(spec),
    estimator: spec.estimator,
    riskFree,
    periodsPerYear,
  });
  const rule = definitionOf(spec.kind).rule?.(spec, setting.problem);
  if (!rule) return weigh(spec, moments, setting);
  const { residual, ...portfolio } = fitOnce(moments, setting, rule);
  return Number.isNaN(residual) ? portfolio : { ...portfolio, residual };
}
