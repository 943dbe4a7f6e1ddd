/** Maximises smooth functions that may have several peaks. */
import { dot, largest, vector } from "./algebra.ts";

const MOST_STEPS = 5000;
/** The ascent ends when no weight moves further than this. */
const SETTLED = 1e-11;
/** No step moves a weight further than this before projection, where it would cost digits. */
const LONGEST_MOVE = 1e3;
/** Values this close cannot be told apart, so a step may lose as much. */
const ROUNDING = 1e-15;
/** A later start must win by this much, so that ties go to the earlier one. */
export const MARGIN = 1e-12;

export type Objective = (x: Float64Array) => { value: number; gradient: Float64Array };
type Projection = (x: Float64Array) => Float64Array;

export interface Peak {
  point: Float64Array;
  value: number;
}

/** The highest peak that an ascent from any of the starts reaches. Its first step moves a weight by `firstMove`. */
export function highestPeak(
  objective: Objective,
  project: Projection,
  starts: readonly Float64Array[],
  firstMove = 0.1,
): Peak {
  return starts
    .map((start) => ascend(objective, project, project(start), firstMove))
    .reduce((best, peak) => (peak.value > best.value + MARGIN ? peak : best));
}

/** Projected gradient, with the step lengths of Barzilai and Borwein (1988), halved until they gain. */
function ascend(objective: Objective, project: Projection, start: Float64Array, firstMove: number): Peak {
  const n = start.length;
  let point = start;
  let here = objective(point);
  const first = here.value;
  let length = firstMove / largest(here.gradient);
  for (let step = 0; step < MOST_STEPS && largest(here.gradient) > 0; step++) {
    const { value, gradient } = here;
    length = Math.min(length, LONGEST_MOVE / largest(gradient));
    const next = project(vector(n, (i) => point[i] + length * gradient[i]));
    const move = vector(n, (i) => next[i] - point[i]);
    if (largest(move) <= SETTLED) break;
    const there = objective(next);
    if (there.value < value - ROUNDING * (1 + Math.abs(value))) {
      length /= 2;
      continue;
    }
    const curvature = dot(move, gradient) - dot(move, there.gradient);
    length = curvature > 0 ? dot(move, move) / curvature : 2 * length;
    point = next;
    here = there;
  }
  // On a plateau the gradient is rounding, and the steps only wander.
  return here.value > first + ROUNDING ? { point, value: here.value } : { point: start, value: first };
}
