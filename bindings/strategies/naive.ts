/** Strategies that look at no returns. */
import { deriveSeed, Random } from "../data/random.ts";
import type { Plan, Schedule } from "../data/schedule.ts";
import { caveatOf, failureOf } from "../portfolios/outcome.ts";
import { isPlain, type Problem } from "../problem/problem.ts";
import { core } from "../wasm/core.ts";
import { Projector } from "../wasm/solver.ts";
import { isFailure, Status } from "../wasm/status.ts";

export function equalWeights({ target, windows }: Schedule): Float64Array {
  const n = target.assets.length;
  return new Float64Array(windows.length * n).fill(1 / n);
}

/** u / Σu for uniform u. The draw depends only on the seed and on the row of the decision. */
export function randomWeights({ target, windows }: Schedule, seed: number): Float64Array {
  const n = target.assets.length;
  const weights = new Float64Array(windows.length * n);
  windows.forEach(({ end }, k) => {
    const random = new Random(deriveSeed(seed, end));
    let total = 0;
    for (let i = k * n; i < (k + 1) * n; i++) {
      weights[i] = random.uniform();
      total += weights[i];
    }
    for (let i = k * n; i < (k + 1) * n; i++) weights[i] /= total;
  });
  return weights;
}

/** Moves each decision's weights to the nearest that meet the limits. */
export function withinLimits(weights: Float64Array, problem: Problem): Plan {
  if (isPlain(problem)) return { weights, warnings: [] };
  return core.run((job) => {
    const projector = new Projector(job, problem);
    let caveat: Status = Status.solved;
    for (let at = 0; at < weights.length; at += problem.count) {
      const status = projector.project(weights.subarray(at, at + problem.count));
      if (isFailure(status)) throw failureOf(status, weights, undefined);
      if (status !== Status.solved) caveat = status;
    }
    return { weights, warnings: caveatOf(caveat) };
  });
}
