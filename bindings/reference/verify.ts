import type { Market } from "../account/types.ts";
import {
  checkBoolean,
  checkChoice,
  checkFinite,
  checkInteger,
  checkPositive,
  invalidOption,
  listOf,
  optional,
} from "../data/checks.ts";
import type { Returns } from "../data/table.ts";
import { isIdle } from "../portfolios/idle.ts";
import { checkSetting, PORTFOLIO_OPTIONS } from "../portfolios/inputs.ts";
import { checkUnordered } from "../portfolios/probabilities.ts";
import { checkRule, RATIOS } from "../portfolios/rules.ts";
import type { Binding, LeastMiss, PortfolioOptions, ReturnsOrModel } from "../portfolios/types.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { heldIdle, withIdleCash } from "../problem/idle.ts";
import { entryOf, LIMIT_TERMS } from "../problem/problem.ts";
import { checkHasRows, checkRisk, type Risk } from "../problem/risk.ts";
import { withSeriesColumn } from "../problem/series.ts";
import { resolveBudgets } from "../risks/budgets.ts";
import { vector } from "./algebra.ts";
import { judge, type Verdict } from "./certificate.ts";
import { type Objective, weighsRows } from "./figures.ts";
import { checkNumber, readRisks, supporter } from "./load.ts";
import { type OrdersAnswer, type OrdersOptions, type OrdersVerdict, verifyOrders } from "./orders.ts";
import { heldBudgets } from "./risk-based.ts";

const checkOwnRisk = (_: string, risk: unknown): unknown => checkRisk(risk as Risk);

function checkBinding(name: string, given: unknown): Binding {
  if (typeof given !== "object" || given === null) throw invalidOption(name, "a limit that binds", given);
  const binding = given as Binding;
  checkChoice("side", binding.side, ["min", "max"]);
  checkInteger("index", binding.index ?? 0, 0);
  return { ...binding, shadowPrice: checkNumber("shadowPrice", binding.shadowPrice) };
}

/** The option that each objective needs, and its check. */
const OBJECTIVES = {
  "max-sharpe": {},
  "min-variance": {},
  "min-tracking-error": {},
  "max-mean": {},
  "max-diversification": {},
  "mean-variance": { riskAversion: checkPositive, active: optional(checkBoolean) },
  "min-risk": { risk: checkOwnRisk },
  "max-ratio": { risk: checkOwnRisk },
  "risk-parity": { risk: checkOwnRisk, riskBudgets: () => undefined },
  "target-mean": { mean: checkFinite },
  "target-volatility": { volatility: checkPositive },
} satisfies Record<Objective["kind"], object>;

export const VERIFIED_KINDS = Object.keys(OBJECTIVES) as readonly Objective["kind"][];

interface WeightsAnswer {
  weights: ArrayLike<number>;
  binding?: readonly Binding[];
  scenarioWeights?: ArrayLike<number>;
  leastMisses?: readonly LeastMiss[];
  shrinkage?: number;
}

function verifyWeights(
  answer: WeightsAnswer,
  input: ReturnsOrModel,
  options: PortfolioOptions & Objective,
): Verdict {
  const kind = checkChoice("kind", options?.kind, VERIFIED_KINDS);
  const own = Object.entries(OBJECTIVES[kind]);
  for (const [name, check] of own) check(name, Reflect.get(options, name));
  const setting = checkSetting("verify", input, options, [
    ...PORTFOLIO_OPTIONS,
    "kind",
    ...own.map(([name]) => name),
  ]);
  checkRule(options, setting.problem, true);
  const binding = listOf(checkBinding)("binding", answer?.binding ?? []);
  const shrinkage = optional(checkFinite)("shrinkage", answer?.shrinkage);
  const given = resolveByAsset("the weight", answer?.weights, setting.problem);
  const cash = heldIdle(setting.problem, (column) => isIdle(input, setting, column));
  const capped = withIdleCash(setting.problem, cash, kind);
  // Limits that need more of an idle asset than its cap make it a constant asset like any other.
  if (cash.every((i) => entryOf(capped.low, i) <= given[i] && given[i] <= entryOf(capped.high, i)))
    setting.problem = capped;
  const problem = withSeriesColumn(setting.problem);
  const widened = (own: Float64Array): Float64Array => vector(problem.count, (i) => own[i] ?? 0);
  const leastMisses = listOf((name, claim) => {
    if (typeof claim !== "object" || claim === null)
      throw invalidOption(name, "{ term, weights, binding }", claim);
    const { term, weights, binding: prices } = claim as LeastMiss;
    return {
      term: checkChoice("term", term, LIMIT_TERMS),
      weights: widened(resolveByAsset("the weight", weights, setting.problem)),
      binding: listOf(checkBinding)("binding", prices),
    };
  })("leastMisses", answer.leastMisses ?? []);
  const risk = weighsRows(options) ? checkRisk(options.risk) : undefined;
  if (risk) checkHasRows(risk, setting.shape);
  checkUnordered(setting.estimator, problem, risk);
  // The optimizers pin constant assets, but for cash where the objective is no ratio.
  const model = readRisks(input, setting, !RATIOS.includes(kind), shrinkage);
  const budgets =
    options.kind === "risk-parity"
      ? heldBudgets(
          widened(
            options.riskBudgets ? resolveBudgets(options.riskBudgets, setting.problem) : given.map(() => 1),
          ),
          problem,
          model,
          widened(given),
        )
      : undefined;
  return judge(
    { problem, model, budgets, riskFree: setting.riskFree, support: supporter(input as Returns, setting) },
    options,
    {
      weights: widened(given),
      binding,
      scenarioWeights: answer.scenarioWeights,
      leastMisses,
    },
  );
}

/**
 * Checks an optimizer's answer from its weights and shadow prices alone: that it meets every term, and how much
 * better any other portfolio that meets them could be. Nothing is solved. A risk of scenarios needs the
 * answer's `scenarioWeights` too, `relax` its `leastMisses`, and `ledoit-wolf` and `oas` its `shrinkage`.
 * A slope under 1e-12 of its terms counts as rounding. Between near twins, whose shadow prices keep few digits,
 * those are corrected by least squares, but by no more than rounding explains. The weight of a constant asset that
 * is not cash is taken as given.
 * @param options - Those that the optimizer was given, and the `kind` of its objective.
 * @example
 * const market = { mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] };
 * verify({ weights: [0.2, 0.8], binding: [] }, market, { kind: "min-variance" }).isProved; // true
 */
export function verify(
  answer: WeightsAnswer,
  input: ReturnsOrModel,
  options: PortfolioOptions & Objective,
): Verdict;
/**
 * Checks orders from their trades alone: that they meet every limit of the policy, and that the ledger, the loss and
 * the account of a result are right. It does not check the `gap`.
 * @param options - The policy, the `account`, and the `kind` "rebalance".
 * @example
 * const market = { prices: [50, 25], model: { mean: [0, 0], covariance: [[0.04, 0], [0, 0.09]] } };
 * const options = { kind: "rebalance", account: { cash: 5000, lots: [] }, benchmark: [0.5, 0.5], horizon: 1 };
 * verify({ trades: [50, 100] }, market, options).isValid; // true
 */
export function verify(answer: OrdersAnswer, market: Market, options: OrdersOptions): OrdersVerdict;
export function verify(
  answer: WeightsAnswer | OrdersAnswer,
  input: ReturnsOrModel | Market,
  options: (PortfolioOptions & Objective) | OrdersOptions,
): Verdict | OrdersVerdict {
  return options?.kind === "rebalance"
    ? verifyOrders(answer as OrdersAnswer, input as Market, options)
    : verifyWeights(answer as WeightsAnswer, input as ReturnsOrModel, options);
}
