/** Solves the same problems with two implementations, and measures how far their answers lie apart. */
import type { Backtest } from "../backtest/types.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import { zeroGaps } from "../decisions/market.ts";
import type { EstimatedMoments, Portfolio } from "../portfolios/types.ts";
import { PROVED, verifyTransfer } from "../reference/grid.ts";
import type * as Reference from "../reference/index.ts";
import { fittedRows } from "../strategies/fitted-rows.ts";
import type { TransferPortfolio } from "../strategies/transfer.ts";
import { datasetName } from "../transfer/datasets.ts";
import type { Scheme } from "../transfer/types.ts";

type Implementation = Pick<
  typeof Reference,
  "moments" | "maxSharpe" | "minVariance" | "transfer" | "backtest"
>;

type Pair = readonly [product: Implementation, reference: Implementation];

interface Problem {
  target: Table;
  sources: Table[];
  riskFree: number;
  scheme?: Scheme;
  window?: number;
  periods: number | undefined;
}

export interface Comparison {
  quantity: string;
  /** The largest difference. Missing where an implementation gave no answer. */
  gap?: number;
  tolerance?: number;
  /** `not unique`: several answers are optimal. `both unbounded`: both found that none is. `local search`: neither is proved. */
  verdict: "agree" | "not unique" | "both unbounded" | "local search" | "differ" | "proved" | "not proved";
}

/** Sums of the same terms in another order, relative to the largest. */
const MOMENT_TOLERANCE = 1e-10;
const OBJECTIVE_TOLERANCE = 1e-8;
/** An objective is flat at its optimum, so weights are known to about the root of its precision. */
const WEIGHT_TOLERANCE = 1e-5;
/** A variance under this share of the largest squared return is judged on that scale, as it may be all rounding. */
const SMALL_VARIANCE = 1e-8;
const USUAL_PERIODS = 5;
/** Rows x assets², summed over its covariances, that the reference does in a few seconds. */
const BEARABLE_WORK = 4e9;
/** About how many covariances of each dataset one decision of `transfer` takes. */
const TRANSFER_FITS = 5;

const largest = (values: Float64Array): number =>
  values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

function compare(
  quantity: string,
  [own, other]: ArrayLike<number>[],
  tolerance: number,
  scale = 1,
): Comparison {
  let gap = 0;
  for (let i = 0; i < own.length; i++)
    if (own[i] !== other[i]) gap = Math.max(gap, Math.abs(own[i] - other[i]) / scale);
  return { quantity, gap, tolerance, verdict: gap <= tolerance ? "agree" : "differ" };
}

const excused = (
  comparison: Comparison,
  isFree: boolean,
  verdict: Comparison["verdict"] = "not unique",
): Comparison =>
  isFree && comparison.verdict === "differ" && Number.isFinite(comparison.gap)
    ? { ...comparison, verdict }
    : comparison;

/** Two sets of weights with one objective are both optimal. */
function withWeights(objective: Comparison, weights: Record<string, Float64Array[]>): Comparison[] {
  const others = Object.entries(weights).map(([kind, pair]) => compare(kind, pair, WEIGHT_TOLERANCE));
  return [objective, ...others.map((other) => excused(other, objective.verdict === "agree"))];
}

const weightsOf = (answers: Portfolio[]): Float64Array[] => answers.map(({ weights }) => weights);

const compareObjectives = (values: number[], leastScale: number): Comparison =>
  compare(
    "objective",
    [[values[0]], [values[1]]],
    OBJECTIVE_TOLERANCE,
    Math.max(leastScale, Math.abs(values[1])),
  );

const judgeMoments = (answers: EstimatedMoments[], dataset: Table): Comparison[] => [
  compare(
    "mean",
    answers.map(({ mean }) => mean),
    MOMENT_TOLERANCE,
    largest(dataset.values),
  ),
  compare(
    "covariance",
    answers.map(({ covariance }) => covariance),
    MOMENT_TOLERANCE,
    largest(answers[1].covariance),
  ),
];

function judgeMinVariance(answers: Portfolio[], dataset: Table): Comparison[] {
  const variances = answers.map(({ volatility }) => volatility ** 2);
  const objective = compareObjectives(variances, SMALL_VARIANCE * largest(dataset.values) ** 2);
  return withWeights(objective, { weights: weightsOf(answers) });
}

function judgeMaxSharpe(answers: Portfolio[]): Comparison[] {
  const sharpes = answers.map(({ sharpe }) => sharpe);
  return withWeights(compareObjectives(sharpes, 1), { weights: weightsOf(answers) });
}

function judgeTransfer(answers: TransferPortfolio[]): Comparison[] {
  const objectives = answers.map(({ objective }) => objective);
  const mixes = answers.map(({ datasetWeights }) => datasetWeights);
  return withWeights(compareObjectives(objectives, 1), {
    "dataset weights": mixes,
    weights: weightsOf(answers),
  });
}

function judgeBacktest(answers: Backtest[], dataset: Table): Comparison[] {
  const series = answers.map(({ returns }) => returns);
  const weights = answers.map((answer) => answer.weights.values);
  return withWeights(compare("returns", series, WEIGHT_TOLERANCE, largest(dataset.values)), { weights });
}

const isSearched = ({ warnings = [] }: { warnings?: readonly Warning[] }): boolean =>
  warnings.some(({ code }) => code === "local-search" || code === "unproved");

/** @throws CrossfolioError for a problem that both implementations refuse as bad input. */
function contest<Answer extends object>(
  name: string,
  pair: Pair,
  dataset: Table,
  solve: (by: Implementation) => Answer,
  judge: (answers: Answer[], dataset: Table) => Comparison[],
): Comparison[] {
  const errors: CrossfolioError[] = [];
  const answers = pair.flatMap((implementation) => {
    try {
      return [solve(implementation)];
    } catch (error) {
      if (!(error instanceof CrossfolioError)) throw error;
      errors.push(error);
      return [];
    }
  });
  if (errors.length === 0) {
    return judge(answers, dataset).map((found) => ({
      ...excused(found, answers.some(isSearched), "local search"),
      quantity: `${name}: ${found.quantity}`,
    }));
  }
  if (errors[0].code !== errors[1]?.code)
    return [{ quantity: `${name}: error ${errors[0].code}`, verdict: "differ" }];
  if (errors[0].code === "unbounded") return [{ quantity: name, verdict: "both unbounded" }];
  throw errors[0];
}

function compareFits(pair: Pair, dataset: Table, suffix: string, riskFree: number): Comparison[] {
  // The product solves from returns by a path of its own; the reference would only form its covariance again.
  const [, reference] = pair;
  const known = reference.moments(dataset);
  const inputOf = (by: Implementation): Table | EstimatedMoments => (by === reference ? known : dataset);
  const moments = (by: Implementation): EstimatedMoments => (by === reference ? known : by.moments(dataset));
  const minVariance = (by: Implementation): Portfolio => by.minVariance(inputOf(by), { assumeValid: true });
  const maxSharpe = (by: Implementation): Portfolio =>
    by.maxSharpe(inputOf(by), { assumeValid: true, riskFree });
  return [
    ...contest(`moments${suffix}`, pair, dataset, moments, judgeMoments),
    ...contest(`min-variance${suffix}`, pair, dataset, minVariance, judgeMinVariance),
    ...contest(`max-sharpe${suffix}`, pair, dataset, maxSharpe, judgeMaxSharpe),
  ];
}

function firstAssets(table: Table, count: number): Table {
  const width = table.assets.length;
  if (count >= width) return table;
  const values = new Float64Array(rowCount(table) * count).map(
    (_, at) => table.values[Math.floor(at / count) * width + (at % count)],
  );
  return { values, assets: table.assets.slice(0, count), dates: table.dates };
}

/** Transfer and the backtest. The reference estimates afresh for each of their fits, so a large problem is narrowed. */
function compareRefits(pair: Pair, problem: Problem): Comparison[] {
  const { riskFree, scheme, window } = problem;
  const datasets = [problem.target, ...problem.sources];
  const borrows = datasets.length > 1;
  const periods = problem.periods ?? Math.min(USUAL_PERIODS, rowCount(problem.target) - 2);
  const rows = datasets.reduce((total, dataset) => total + rowCount(dataset), 0);
  const width = Math.ceil(Math.sqrt(BEARABLE_WORK / (rows * USUAL_PERIODS * (borrows ? TRANSFER_FITS : 1))));
  const [target, ...sources] = datasets.map((dataset) => firstAssets(dataset, width));
  const suffix = target === problem.target ? "" : `, first ${width} assets`;
  const strategy = borrows ? { kind: "transfer" as const, ...scheme } : "max-sharpe";
  const transfer = (by: Implementation): TransferPortfolio =>
    by.transfer(target, sources, { riskFree, ...scheme });
  const backtest = (by: Implementation): Backtest =>
    by.backtest(target, { strategy, sources, riskFree, periods, window });
  const filled = { ...target, values: zeroGaps(target.values.slice()) };
  // `transfer` takes no window, so with one it is checked by its backtest alone.
  const transfers: Comparison[] = [];
  if (borrows && window === undefined) {
    transfers.push(...contest(`transfer${suffix}`, pair, filled, transfer, judgeTransfer));
    if (transfers[0].gap !== undefined && [scheme?.folds].flat().length === 1) {
      const answer = transfer(pair[0]);
      const { gap, isValid } = verifyTransfer(answer, target, sources, { riskFree, ...scheme });
      transfers.push({
        quantity: `transfer${suffix}: gain of the best mix on a grid`,
        gap,
        tolerance: answer.optimalityGap + PROVED,
        verdict: isValid ? (answer.isProved ? "proved" : "not proved") : "differ",
      });
    }
  }
  try {
    return [
      ...transfers,
      ...contest(`backtest of ${periods} periods${suffix}`, pair, filled, backtest, judgeBacktest),
    ];
  } catch (error) {
    // Data that is too short for a backtest that nobody asked for can still be checked.
    if (problem.periods === undefined && error instanceof CrossfolioError) return transfers;
    throw error;
  }
}

export function compareImplementations(pair: Pair, problem: Problem): Comparison[] {
  const fits = [problem.target, ...problem.sources].flatMap((dataset, index) => {
    const rows = fittedRows(dataset, {
      strategy: { kind: "max-sharpe", window: problem.window },
    }).eligibleRows();
    return compareFits(pair, rows, index === 0 ? "" : ` of ${datasetName(index)}`, problem.riskFree);
  });
  // Twins in a source stand for different assets of the target, so how they are split changes all that follows.
  const isFree = fits.some(
    ({ quantity, verdict }) => verdict === "not unique" && quantity.includes("source"),
  );
  return [...fits, ...compareRefits(pair, problem).map((comparison) => excused(comparison, isFree))];
}
