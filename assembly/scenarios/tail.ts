import { Doubles, NONE } from "../linalg/arrays";
import { selectRank } from "../linalg/select";
import { copy, larger, smaller } from "../linalg/vector";
import { Scenarios } from "./scenarios";

/** A tail is never empty: at a level of 1 it is thinner than any row that can occur. */
export function shareOfTail(level: f64): f64 {
  return larger(1.0 - level, 1e-300);
}

/** The least of the largest `share` of the losses of every `step`th scenario: the value at risk. Overwrites `spare`. */
export function edgeOfTail(scenarios: Scenarios, losses: Doubles, share: f64, step: i32 = 1): f64 {
  const count = scenarios.count / step;
  const spare = scenarios.spare;
  // 1 - 0.95 is a little over 0.05, which must not add a row to the tail.
  const size = share * scenarios.sumChances(step) * (1.0 - 1e-13);
  copy(spare, losses, count);
  if (scenarios.chances === NONE) return selectRank(spare, count, count - i32(ceil(size)));
  // Each selection leaves the values on their side of its rank.
  let low = 0;
  for (let high = count; high - low > 1; ) {
    const rank = (low + high) >> 1;
    const loss = selectRank(spare.from(low), high - low, rank - low);
    let mass = 0.0;
    for (let t = 0; t < count; t++) mass += f64(losses[t] >= loss) * scenarios.chances[t * step];
    if (mass >= size) low = rank;
    else high = rank;
  }
  return spare[low];
}

/** Returns the mean of the largest `share` of the losses that are in `weights`, and replaces each with its weight in that mean. */
export function weighTail(scenarios: Scenarios, share: f64): f64 {
  const losses = scenarios.weights;
  const count = scenarios.count;
  const edge = edgeOfTail(scenarios, losses, share);
  const weight = 1.0 / (share * f64(count));
  let beyond = 0.0;
  for (let t = 0; t < count; t++) if (losses[t] > edge) beyond += scenarios.chance(t);
  let left = 1.0 - weight * beyond;
  let excess = 0.0;
  for (let t = 0; t < count; t++) {
    const loss = losses[t];
    losses[t] = 0;
    if (loss < edge) continue;
    const chance = scenarios.chance(t);
    losses[t] = loss > edge ? weight * chance : smaller(weight * chance, left);
    if (loss === edge) left -= losses[t];
    excess += chance * (loss - edge);
  }
  return edge + weight * excess;
}
