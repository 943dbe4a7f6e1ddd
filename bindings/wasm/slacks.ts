/**
 * A problem as the rows of the kernel. Where a limit may be passed, a slack takes up the excess: a variable of at least 0
 * that follows the weights, and has no returns. Its price comes off the objective's mean.
 */
import { type BoundTerm, boundTermsOf, edgeOf, tightest } from "../problem/bounds.ts";
import { type Limit, limitsOf, missWeightsOf, unitOf } from "../problem/limits.ts";
import type { Allowance, LimitTerm, Problem, Range, Sides } from "../problem/problem.ts";
import type { Multipliers } from "./solution.ts";

/** Limits coefficientsᵀw, plus each weight's distance from its range, plus some slacks. */
export interface KernelRow extends Range {
  coefficients?: Float64Array;
  ranges?: { low: Float64Array; high: Float64Array };
  slacks: { at: number; coefficient: number }[];
}

export interface Statement {
  bounds: Sides;
  budget: Range;
  /** After the budget's: those of `limitsOf`, and then any that only slacks need. */
  rows: KernelRow[];
  /** What a unit of each slack takes from the net mean, and from the objective's. */
  slacks: { cost: number; price: number }[];
  /** For each allowance on bounds or on the budget, the row that takes their place. */
  standIns: Partial<Record<LimitTerm, number>>;
  turnoverRow?: number;
}

const NOTHING: never[] = [];
const NO_STAND_INS: Statement["standIns"] = {};
const ANY_SUM: Range = { min: -Infinity, max: Infinity };

/** Most problems have no row but the budget, and are spared listing them. */
const hasRows = ({ rows, maxLeverage, maxTurnover, costs, allowances }: Problem): boolean =>
  rows.length > 0 || maxLeverage < Infinity || maxTurnover < Infinity || Boolean(costs?.margin || allowances);

const rowOf = ({ coefficients, kinks, min, max }: Limit): KernelRow => ({
  coefficients,
  ranges: kinks && { low: kinks, high: kinks },
  min,
  max,
  slacks: [],
});

/** Gives each side of a row a slack, and returns those. */
function soften(
  { slacks }: Statement,
  row: KernelRow,
  unit: number,
  price: number,
  cost = 0,
): KernelRow["slacks"] {
  for (const sign of [...(row.max < Infinity ? [-1] : []), ...(row.min > -Infinity ? [1] : [])])
    row.slacks.push({
      at: slacks.push({ cost: cost * unit, price: price * unit }) - 1,
      coefficient: sign * unit,
    });
  return row.slacks;
}

/** A row that holds every weight within one term's bounds. */
function boundsRow(term: BoundTerm, count: number): KernelRow {
  const [low, high] = (["low", "high"] as const).map((side) =>
    new Float64Array(count).map((_, i) => edgeOf(term, side, i)),
  );
  return { ranges: { low, high }, min: -Infinity, max: 0, slacks: [] };
}

/** Lets the hard limits of a term be passed, and limits the sum of their slacks. */
function allow(statement: Statement, problem: Problem, limits: readonly Limit[], allowance: Allowance): void {
  const { term, total, price } = allowance;
  const { rows } = statement;
  const append = (row: KernelRow): KernelRow => rows[rows.push(row) - 1];
  const bounds = boundTermsOf(problem).filter((own) => own.term === term);
  const weightOf = missWeightsOf(problem);
  const missOf = (row: KernelRow, unit: number, weight: number): KernelRow["slacks"] =>
    soften(statement, row, unit, price).map(({ at }) => ({ at, coefficient: weight * unit }));
  const misses = [
    ...bounds.flatMap((own) => missOf(append(boundsRow(own, problem.count)), 1, 1)),
    ...limits
      .filter((limit) => limit.term === term && limit.price === Infinity)
      .flatMap((limit) =>
        missOf(limit.id > 0 ? rows[limit.id - 1] : append(rowOf(limit)), unitOf(limit), weightOf(limit)),
      ),
  ];
  if (term === "budget") statement.budget = ANY_SUM;
  if (term === "budget" || bounds.length > 0) statement.standIns[term] = rows.length;
  rows.push({ min: -Infinity, max: total, slacks: misses });
}

export function statementOf(problem: Problem): Statement {
  const { count, budget, costs, allowances = NOTHING, activeBounds, tradeBounds } = problem;
  const isHard = ({ term }: BoundTerm): boolean => !allowances.some((allowance) => allowance.term === term);
  const isJoined = activeBounds || tradeBounds || allowances.length > 0;
  const bounds = isJoined ? tightest(boundTermsOf(problem).filter(isHard), count) : problem;
  if (!hasRows(problem)) return { bounds, budget, rows: NOTHING, slacks: NOTHING, standIns: NO_STAND_INS };

  const limits = limitsOf(problem);
  const statement: Statement = {
    bounds,
    budget,
    rows: limits.slice(1).map(rowOf),
    slacks: [],
    standIns: {},
  };
  statement.turnoverRow = limits.find(({ kind }) => kind === "turnover")?.id;
  for (const limit of limits)
    if (limit.price < Infinity) soften(statement, statement.rows[limit.id - 1], unitOf(limit), limit.price);
  for (const allowance of allowances) allow(statement, problem, limits, allowance);
  if (costs?.margin && statement.budget.max > 1) {
    const borrowed = { ...rowOf(limits[0]), min: -Infinity, max: 1 };
    soften(statement, borrowed, 1, problem.weighsOnlyMisses ? 0 : costs.margin, costs.margin);
    statement.rows.push(borrowed);
  }
  return statement;
}

/** Gives the bounds and the budget that may be missed the multipliers of the rows that took their place. */
export function priceAllowances(multipliers: Multipliers, { standIns }: Statement): void {
  const { budget, ...bounds } = standIns;
  if (budget) multipliers.rows[0] = multipliers.rows[budget];
  multipliers.missedBounds = Object.fromEntries(
    Object.entries(bounds).map(([term, row]) => [term, -multipliers.rows[row]]),
  );
}
