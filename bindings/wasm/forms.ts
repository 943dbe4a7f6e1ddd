/** The form of a problem: what a mandate in the kernel is made for, and cannot change. */
import type { Problem } from "../problem/problem.ts";
import { withSeriesColumn } from "../problem/series.ts";
import { tradingFreely, weighsTrades } from "../problem/trades.ts";
import { type Statement, statementOf } from "./slacks.ts";

/** With a column for a benchmark series, and room for the holdings that each decision of a run brings. */
export function onKernelAssets(stated: Problem): Problem {
  const problem = withSeriesColumn(stated);
  return weighsTrades(problem) && !problem.current
    ? { ...problem, current: new Float64Array(problem.count) }
    : problem;
}

export const WITHOUT_MEAN = 2;

/** What the objective's mean is, as `Gain` in the kernel numbers it. */
export function gainOf({ meanUncertainty, weighsOnlyMisses }: Problem, { slacks }: Statement): number {
  if (weighsOnlyMisses) return WITHOUT_MEAN;
  return Number(meanUncertainty !== undefined || slacks.some(({ cost, price }) => cost !== price));
}

/** A mandate can take any problem of the form that it was made for: the same rows, slacks and terms, with any numbers. */
function formOf(stated: Problem): string {
  const problem = onKernelAssets(stated);
  const statement = statementOf(problem);
  const { costs, maxAssets, minPosition } = problem;
  const rows = statement.rows.map(({ ranges, slacks }) => [
    ranges && ranges.low === ranges.high,
    slacks.length,
  ]);
  const limits = [-problem.minMean, problem.maxVolatility, problem.maxTrackingError].map(Number.isFinite);
  const arrays = [costs?.buy, costs?.sell, costs?.borrow, costs?.impact, problem.meanUncertainty];
  const others = [
    weighsTrades(problem),
    problem.expectedReturns,
    problem.benchmark,
    problem.ridge,
    problem.varianceUncertainty,
  ];
  const terms = [...arrays, ...others].map(Boolean);
  return JSON.stringify([
    problem.count,
    rows,
    gainOf(problem, statement),
    limits,
    terms,
    problem.maxRisk.map(({ risk }) => risk),
    maxAssets,
    minPosition,
  ]);
}

interface Restatable {
  readonly stated: Problem;
  restate(problem: Problem): void;
  hold(current: Float64Array): void;
}

/** Solvers or projectors for a problem that changes: one for each form that it takes, made when it is first needed. */
export class ByForm<Tool extends { mandate: Restatable }> {
  readonly #make: (problem: Problem) => Tool;
  readonly #tools = new Map<string, Tool>();
  #last: { problem: Problem; isFree: boolean; tool: Tool } | undefined;

  constructor(make: (problem: Problem) => Tool) {
    this.#make = make;
  }

  get size(): number {
    return this.#tools.size;
  }

  /** @param holdings - Without them, as for a first purchase, trading is free. */
  for(problem: Problem, holdings: Float64Array | undefined): Tool {
    const isFree = !holdings && weighsTrades(problem);
    if (problem !== this.#last?.problem || isFree !== this.#last.isFree)
      this.#last = { problem, isFree, tool: this.#stating(isFree ? tradingFreely(problem) : problem) };
    if (holdings) this.#last.tool.mandate.hold(holdings);
    return this.#last.tool;
  }

  #stating(problem: Problem): Tool {
    const form = formOf(problem);
    const tool = this.#tools.get(form) ?? this.#make(problem);
    if (tool.mandate.stated !== problem) tool.mandate.restate(problem);
    this.#tools.set(form, tool);
    return tool;
  }
}
