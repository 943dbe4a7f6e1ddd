import { withoutShorts } from "../problem/bounds.ts";
import { infeasible } from "../problem/definition.ts";
import { entryOf, onChosenAssets, type Problem } from "../problem/problem.ts";
import { heldAt } from "../problem/relaxing.ts";
import type { CoreJob } from "../wasm/core.ts";
import { ByForm } from "../wasm/forms.ts";
import type { Model } from "../wasm/model.ts";
import type { Mandate } from "../wasm/problem.ts";
import type { Solution } from "../wasm/solution.ts";
import type { Rule } from "../wasm/solver.ts";
import { isUnmet, Status } from "../wasm/status.ts";
import { CURVED_MARGIN, LeastMisses, type Stage } from "./least-misses.ts";
import { RATIOS } from "./rules.ts";

/** What a tool's answer must tell. */
type Outcome = Pick<Solution, "status">;

const NO_STAGES: readonly Stage[] = [];
/** Where rounding has put the least miss just out of reach, the limits get this share more room. */
const WIDER_MARGIN = 2 * CURVED_MARGIN;
/** Where even that fails, the limits leave next to no choice, and the portfolio that misses them least is the answer. */
const NO_PROOF: Partial<Solution> = { dualResidual: Infinity, multipliers: undefined };
const NO_SEARCH_PROOF: Partial<Solution> = { status: Status.unproved, optimalityGap: Infinity };
const PROJECTED = new Set<Kind>(["hrp", "herc", "nco", "transfer-penalty", "projection"]);

type Kind = Rule["kind"] | "frontier" | "projection";

/** A solver chooses the weights of constant assets by the rows alone, and may then miss a limit that is curved. */
function pinning(problem: Problem, constants: readonly number[], weights: Float64Array): Problem {
  if (constants.length === 0) return problem;
  const [low, high] = [problem.low, problem.high].map((edge) =>
    weights.map((weight, i) => (constants.includes(i) ? weight : entryOf(edge, i))),
  );
  return { ...problem, low, high };
}

/** A solver or a projector that, where its mandate cannot be met, goes on within what `relax` allows. */
export class Yielding<Tool extends { mandate: Mandate }> {
  /** The one that gave the last answer. */
  tool: Tool;
  /** Those of the last answer. None if its mandate was met. */
  stages = NO_STAGES;
  readonly #job: CoreJob;
  readonly #kind: Kind;
  readonly #make: (problem: Problem) => Tool;
  readonly #strict: Tool;
  #misses: LeastMisses | undefined;
  #relaxed: ByForm<Tool> | undefined;

  constructor(job: CoreJob, kind: Kind, problem: Problem, make: (problem: Problem) => Tool) {
    this.#job = job;
    this.#kind = kind;
    this.#make = make;
    this.#strict = make(problem);
    this.tool = this.#strict;
  }

  /** As it was asked for. */
  get mandate(): Mandate {
    return this.#strict.mandate;
  }

  /**
   * @param model - The data that `attempt` has used, once it has run.
   * @throws CrossfolioError `infeasible` if no weights meet the limits that stand.
   */
  run<Answer extends Outcome>(attempt: (tool: Tool) => Answer, model: () => Model, riskFree: number): Answer {
    this.tool = this.#strict;
    this.stages = NO_STAGES;
    const answer = attempt(this.#strict);
    const isInDoubt = answer.status === Status.riskless || answer.status === Status.noConvergence;
    if (!isUnmet(answer.status) && !isInDoubt) return answer;

    const { held } = this.mandate;
    const problem = this.#kind === "risk-parity" ? withoutShorts(held) : held;
    this.#misses ??= new LeastMisses(this.#job, !PROJECTED.has(this.#kind), RATIOS.includes(this.#kind));
    const misses = this.#misses.on(model(), riskFree);
    // Leverage between near twins can drown a limit on risk that no weights meet, and so can its rising price.
    if (isInDoubt) {
      if (!misses.missesRisk(problem)) return answer;
      answer.status = Status.infeasible;
    }
    const stages = misses.stagesOf(problem);
    if (stages) return this.#runRelaxed(attempt, problem, stages);
    if (misses.hasStalled) return Object.assign(answer, { status: Status.noConvergence });
    if (answer.status !== Status.infeasible) return answer;
    if (problem !== held && !this.mandate.findConflict(riskFree))
      throw infeasible(
        "no weights meet the limits without a short sale, which risk parity never makes: relax a limit",
      );
    throw misses.explain(this.mandate, problem);
  }

  #runRelaxed<Answer extends Outcome>(
    attempt: (tool: Tool) => Answer,
    problem: Problem,
    stages: Stage[],
  ): Answer {
    const misses = this.#misses as LeastMisses;
    const within = (relaxed: Problem): Answer => {
      this.#relaxed ??= new ByForm(this.#make);
      this.tool = this.#relaxed.for(relaxed, relaxed.current);
      return attempt(this.tool);
    };
    const hasFailed = ({ status }: Answer): boolean => isUnmet(status) || status === Status.noConvergence;
    const { weights, constants } = stages[stages.length - 1].solution;
    this.stages = stages;
    let answer = within(misses.relaxed(problem, stages));
    let isSearchProved = stages.every(({ solution }) => solution.status === Status.solved);
    if (hasFailed(answer)) {
      // A search for few holdings may not come upon the one choice of assets that is known to do.
      const wider = misses.relaxed(problem, stages, WIDER_MARGIN);
      const chosen = onChosenAssets(wider, weights);
      answer = within(pinning(chosen, constants, weights));
      isSearchProved &&= chosen === wider;
    }
    if (hasFailed(answer)) answer = Object.assign(within(heldAt(problem, weights)), NO_PROOF);
    if (!stages.every(({ isLeast }) => isLeast)) Object.assign(answer, { dualResidual: Infinity });
    return isSearchProved || answer.status !== Status.solved
      ? answer
      : Object.assign(answer, NO_SEARCH_PROOF);
  }
}
