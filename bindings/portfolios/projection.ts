import type { Problem } from "../problem/problem.ts";
import type { CoreJob } from "../wasm/core.ts";
import { Model } from "../wasm/model.ts";
import type { Mandate } from "../wasm/problem.ts";
import { Projector } from "../wasm/solver.ts";
import type { Status } from "../wasm/status.ts";
import { Yielding } from "./yielding.ts";

/** Moves weights that came from no model to the nearest that meet a mandate, or what `relax` leaves of it. */
export class Projection {
  readonly #job: CoreJob;
  readonly #projector: Yielding<Projector>;
  #model: Model | undefined;

  constructor(job: CoreJob, problem: Problem) {
    this.#job = job;
    this.#projector = new Yielding(job, "projection", problem, (own) => new Projector(job, own));
  }

  get mandate(): Mandate {
    return this.#projector.mandate;
  }

  /**
   * As `Projector.project` does.
   * @throws CrossfolioError `infeasible` if no weights meet the limits that stand.
   */
  project(weights: Float64Array): Status {
    return this.#projector.run(
      (tool) => ({ status: tool.project(weights) }),
      () => this.#likeAssets(),
      0,
    ).status;
  }

  /** The search for the least miss needs a covariance only to break ties: here, of like assets that move apart. */
  #likeAssets(): Model {
    const n = this.mandate.width;
    this.#model ??= Model.ofFactors(this.#job, n, 1, new Float64Array(3 * n + 1).fill(1, n, 2 * n));
    return this.#model;
  }
}
