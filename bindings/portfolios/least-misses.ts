/** The least by which a mandate that cannot be met must be missed: for `relax`, and for the error that names a conflict. */
import type { CrossfolioError } from "../data/errors.ts";
import { conflictError, culpritOf } from "../problem/conflict.ts";
import { type AnyLimit, allLimitsOf, isOnWeights } from "../problem/limits.ts";
import type { LimitTerm, Problem } from "../problem/problem.ts";
import {
  allowing,
  heldAt,
  type Levels,
  setsLimit,
  totalMissOf,
  weighingOnly,
  widenedTo,
  withoutTerm,
} from "../problem/relaxing.ts";
import { checkBounds } from "../problem/terms/bounds.ts";
import type { CoreJob } from "../wasm/core.ts";
import { ByForm } from "../wasm/forms.ts";
import type { Model } from "../wasm/model.ts";
import type { Mandate } from "../wasm/problem.ts";
import type { Solution } from "../wasm/solution.ts";
import { Solver } from "../wasm/solver.ts";
import { isFailure, isUnmet } from "../wasm/status.ts";
import { RISK_REACHED, readingsOf } from "./levels.ts";

/** The solve that found a term's least miss. Its objective is the highest mean of `problem`. */
export interface Stage {
  term: LimitTerm;
  problem: Problem;
  solution: Solution;
  /** In the user's own measure. */
  miss: number;
  isLeast: boolean;
}

/** The terms with many limits, among which an optimizer may share out a miss as it likes. */
const SHARED = new Set<LimitTerm>(["bounds", "activeBounds", "tradeBounds", "groups", "exposures"]);
/** At exactly its least miss, a curved limit leaves one portfolio, which no finite multiplier proves. */
export const CURVED_MARGIN = 4e-8;
/** Straight limits at their least misses may leave one portfolio too, which their rounding puts out of reach. */
const ROUNDING_MARGIN = 1e-12;

/** Whether a limit that is not straight in pieces has a part in a stage's answer. */
const isCurved = ({ term, problem, solution }: Stage): boolean =>
  solution.volatilityWeight + solution.trackingWeight > 0 ||
  solution.riskLimits.some(({ multiplier }) => multiplier !== 0) ||
  (problem.costs?.impact !== undefined && (term === "minMean" || Boolean(solution.multipliers?.mean)));

function levelsOf(problem: Problem, solution: Solution): Levels {
  const readings = readingsOf(problem, solution);
  return {
    weights: solution.weights,
    of: ({ term, index }) =>
      readings.find(({ limit }) => limit.term === term && limit.index === index)?.level ?? solution.mean,
  };
}

/** For the length of a job. It reserves memory only for a form of problem that it has not met yet. */
export class LeastMisses {
  /** Whether a solve on the present data has failed for another reason than its limits. */
  hasStalled = false;
  readonly #solvers: ByForm<Solver>;
  readonly #sharesMisses: boolean;
  #model!: Model;
  #riskFree = 0;

  /**
   * @param sharesMisses - Whether the rule is an optimizer. Any other gets each limit moved as far as one portfolio needs.
   * @param leavesOutCash - As a ratio does, which could then not reach a least miss that holds cash.
   */
  constructor(job: CoreJob, sharesMisses: boolean, leavesOutCash: boolean) {
    this.#solvers = new ByForm((problem) => new Solver(job, { kind: "max-mean", leavesOutCash }, problem));
    this.#sharesMisses = sharesMisses;
  }

  on(model: Model, riskFree: number): this {
    this.#model = model;
    this.#riskFree = riskFree;
    this.hasStalled = false;
    return this;
  }

  /** The stages that `relax` takes, the least willing term first. None if even so the mandate cannot be met. */
  stagesOf(
    problem: Problem,
    terms = problem.relax.filter((term) => setsLimit(problem, term)),
  ): Stage[] | undefined {
    const [term, ...firmer] = terms;
    if (!term) return undefined;
    const alone = this.#stageOf(problem, term);
    if (alone) return [alone];
    const stages = this.stagesOf(withoutTerm(problem, term), firmer);
    if (!stages) return undefined;
    // A curved limit can leave so thin a sliver that a solve finds nothing in it. The portfolio that is known will do then.
    const known = stages[stages.length - 1];
    const next =
      this.#stageOf(this.relaxed(problem, stages), term) ??
      this.#stageOf(this.relaxed(problem, stages, ROUNDING_MARGIN), term) ??
      this.#missedAt(known, problem, term);
    return [...stages, next];
  }

  /** Whether its limit on the volatility or on the tracking error is out of reach. */
  missesRisk(problem: Problem): boolean {
    return (["maxVolatility", "maxTrackingError"] as const).some(
      (term) =>
        setsLimit(problem, term) && (this.#solve(problem, term)?.miss ?? 0) > RISK_REACHED * problem[term],
    );
  }

  /** The problem with as much room as those stages need. */
  relaxed(
    problem: Problem,
    stages: readonly Stage[],
    margin = stages.some(isCurved) ? CURVED_MARGIN : 0,
  ): Problem {
    let relaxed = problem;
    for (const { term, problem: own, solution, miss } of stages) {
      if (term === "maxAssets") relaxed = { ...relaxed, maxAssets: own.maxAssets };
      else if (!this.#sharesMisses || !SHARED.has(term))
        relaxed = widenedTo(relaxed, term, levelsOf(own, solution), margin);
      else if (miss > 0) relaxed = allowing(relaxed, term, miss * (1 + margin));
    }
    return relaxed;
  }

  /** Names the limits in conflict. Where the rows can be met, those on risks or on holdings are at fault. */
  explain(mandate: Mandate, problem: Problem): CrossfolioError {
    checkBounds({ ...problem, relax: [] });
    const hard = allLimitsOf(problem).filter(({ price }) => price === Infinity);
    const reach = (limit: AnyLimit) => (): number => {
      // The least miss of a term with several limits tells nothing of one of them alone.
      const isAlone = hard.filter(({ term }) => term === limit.term).length === 1;
      const stage = isAlone ? this.#stageOf(problem, limit.term) : undefined;
      return stage ? levelsOf(stage.problem, stage.solution).of(limit) : Number.NaN;
    };
    // Impact enters the kernel's linear programs only by its tangents.
    const isLinear = problem.minMean === -Infinity || !problem.costs?.impact;
    const rows = mandate.findConflict(this.#riskFree, isLinear ? undefined : reach);
    const figures = hard.filter((limit) => !isOnWeights(limit) && (limit.kind !== "mean" || !isLinear));
    const culprits =
      rows ?? figures.map((limit) => culpritOf(limit, limit.kind === "mean" ? "min" : "max", reach(limit)));
    return conflictError(problem, culprits, !rows);
  }

  #stageOf(problem: Problem, term: LimitTerm): Stage | undefined {
    return term === "maxAssets" ? this.#fewestAssets(problem) : this.#solve(problem, term);
  }

  /** What the portfolio of a firmer term's stage misses another term by. Its figures must be taken again, as that was left out. */
  #missedAt(known: Stage, problem: Problem, term: LimitTerm): Stage {
    const { weights } = known.solution;
    const stage = this.#solve(heldAt(problem, weights), "maxAssets") as Stage;
    const miss = totalMissOf(problem, term, levelsOf(stage.problem, stage.solution));
    return {
      ...stage,
      term,
      problem: { ...stage.problem, maxAssets: weights.filter(Boolean).length },
      miss,
      isLeast: false,
    };
  }

  /** By bisection, between the limit and the holdings of a portfolio that has none. */
  #fewestAssets(problem: Problem): Stage | undefined {
    const within = (maxAssets: number): Stage | undefined =>
      this.#solve({ ...problem, maxAssets }, "maxAssets");
    const countOf = ({ solution }: Stage): number =>
      Math.max(problem.maxAssets, solution.weights.filter(Boolean).length);
    let best = within(Infinity);
    for (let failed = problem.maxAssets - 1; best && countOf(best) > failed + 1; ) {
      const middle = (failed + countOf(best)) >> 1;
      const stage = within(middle);
      if (stage) best = stage;
      else failed = middle;
    }
    return best && { ...best, problem: { ...best.problem, maxAssets: countOf(best) } };
  }

  #solve(stated: Problem, term: LimitTerm): Stage | undefined {
    const problem = weighingOnly(stated, term);
    const found = this.#solvers.for(problem, problem.current).solve(this.#model, this.#riskFree);
    if (isFailure(found.status)) {
      this.hasStalled ||= !isUnmet(found.status);
      return undefined;
    }
    const solution = { ...found, weights: found.weights.slice(), constants: [...found.constants] };
    return {
      term,
      problem,
      solution,
      miss: totalMissOf(stated, term, levelsOf(problem, solution)),
      isLeast: true,
    };
  }
}
