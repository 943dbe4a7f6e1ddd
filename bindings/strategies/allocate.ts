/** Today's portfolio, by transfer or by any other strategy. */
import { checkOptions } from "../data/checks.ts";
import type { Plan } from "../data/schedule.ts";
import { type Returns, sliceRows } from "../data/table.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { loadModel } from "../portfolios/load.ts";
import { toPortfolio } from "../portfolios/outcome.ts";
import type { OptimalPortfolio, Portfolio } from "../portfolios/types.ts";
import { termsOf } from "../problem/terms.ts";
import { objectiveOf, planTransfer, type Validation } from "../transfer/forward.ts";
import { core } from "../wasm/core.ts";
import {
  checkDatasetWeights,
  checkDecision,
  checkTransfer,
  type Decision,
  type TransferOptions,
  type TransferPortfolio,
  type ValidationObjective,
} from "./decision.ts";
import { planWeights, specOf } from "./plan.ts";
import { fittingOf, ruleOf, validationOf, withDefaults } from "./table.ts";
import type { AnySpec, Strategy } from "./types.ts";

export interface AllocateOptions {
  strategy: Strategy;
  sources?: readonly Returns[];
  riskFree?: number;
  periodsPerYear?: number;
}

/** A portfolio, with the proof of an optimizer or the details of `transfer` where the strategy has them. */
export type Allocation = Portfolio & Partial<OptimalPortfolio & TransferPortfolio>;

const validationFor = (spec: AnySpec, { schedule }: Decision): Validation =>
  validationOf(spec, fittingOf(spec, schedule.target, { kind: "max-sharpe" }));

/** Scores a plan's only weights on the target's rows that it saw. */
function assess({ weights, warnings }: Plan, decision: Decision, spec: AnySpec | undefined): Portfolio {
  const { target, windows } = decision.schedule;
  const rows = sliceRows({ values: target.values, assets: target.assets }, windows[0].start, windows[0].end);
  const setting = checkSetting("allocate", rows, { estimator: spec?.estimator });
  const { mean, variance } = core.run((job) => loadModel(job, rows, setting, false).assess(weights));
  return toPortfolio(weights, mean, variance, decision, [...decision.warnings, ...warnings]);
}

function decideByTransfer(spec: AnySpec, decision: Decision): TransferPortfolio {
  const plan = planTransfer(decision.schedule, validationFor(spec, decision));
  const { objective, block, allocations } = plan;
  const datasetWeights = plan.datasetWeights.values;
  return {
    ...assess(plan, decision, spec),
    datasetWeights,
    objective,
    block,
    allocations,
    pairing: decision.pairing,
  };
}

/**
 * A portfolio for the target that borrows from related markets. It mixes each dataset's max-Sharpe
 * allocation with the weights that would have scored best on the target's later blocks (Algorithm 1
 * of "Portfolio Optimization via Transfer Learning"). `mean`, `volatility` and `sharpe` are the estimator's.
 * @param sources - Each with as many assets as the target, of any length, and dated if the target is.
 * @throws CrossfolioError for datasets that cannot be paired, or too few shared rows.
 * @example transfer(hongKong, [shanghai], { bounds: [0, 0.4] }).datasetWeights; // the target's share first
 */
export function transfer(
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions = {},
): TransferPortfolio {
  const decision = checkTransfer("transfer", target, sources, options);
  return decideByTransfer(decision.spec, decision);
}

/**
 * The objective (8) that `transfer` maximises: the mean, over the target's validation blocks, of the
 * Sharpe ratio of a mix of allocations that were fitted before each block. All fits happen in this call.
 * @example forwardValidation(hongKong, [shanghai])([0.5, 0.5]).value;
 */
export function forwardValidation(
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions = {},
): ValidationObjective {
  const decision = checkTransfer("forwardValidation", target, sources, options);
  const objective = objectiveOf(decision.schedule, validationFor(decision.spec, decision));
  return (datasetWeights) => objective(checkDatasetWeights(datasetWeights, decision));
}

/**
 * The portfolio that any strategy would hold after the target's last row.
 * @example allocate(returns, { strategy: { kind: "risk-parity", estimator: "ledoit-wolf" } }).weights;
 */
export function allocate(target: Returns, options: AllocateOptions): Allocation {
  checkOptions("allocate", options, ["strategy", "sources", "riskFree", "periodsPerYear"]);
  const spec = specOf(options.strategy);
  const decision = checkDecision(target, options.sources ?? [], spec, options);
  const { schedule, riskFree, periodsPerYear, pairing } = decision;
  if (spec?.kind === "transfer") return decideByTransfer(spec, decision);
  const rule = spec && ruleOf(spec);
  if (!rule) return { ...assess(planWeights(options.strategy, schedule), decision, spec), pairing };
  const terms = termsOf(withDefaults(spec));
  const rows = sliceRows(schedule.target, schedule.windows[0].start, schedule.windows[0].end);
  const setting = checkSetting("allocate", rows, {
    ...terms,
    estimator: spec.estimator,
    riskFree,
    periodsPerYear,
  });
  const { residual, ...portfolio } = fitOnce(rows, setting, rule);
  return Number.isNaN(residual) ? portfolio : { ...portfolio, residual };
}
