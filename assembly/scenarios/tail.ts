import { Doubles } from "../linalg/arrays";
import { selectRank } from "../linalg/select";
import { copy, smaller } from "../linalg/vector";

/** The least of the largest `share` of the losses: the value at risk. Overwrites `spare`. */
export function edgeOfTail(losses: Doubles, count: i32, share: f64, spare: Doubles): f64 {
  // 1 - 0.95 is a little over 0.05, which must not add a row to the tail.
  const size = i32(ceil(share * f64(count) * (1.0 - 1e-13)));
  copy(spare, losses, count);
  return selectRank(spare, count, count - size);
}

/** Returns the mean of the largest `share` of the losses, and replaces each loss with its weight in that mean. */
export function weighTail(losses: Doubles, count: i32, share: f64, spare: Doubles): f64 {
  const edge = edgeOfTail(losses, count, share, spare);
  const weight = 1.0 / (share * f64(count));
  let beyond = 0;
  for (let t = 0; t < count; t++) beyond += i32(losses[t] > edge);
  let left = 1.0 - weight * f64(beyond);
  let excess = 0.0;
  for (let t = 0; t < count; t++) {
    const loss = losses[t];
    losses[t] = 0;
    if (loss < edge) continue;
    losses[t] = loss > edge ? weight : smaller(weight, left);
    if (loss === edge) left -= losses[t];
    excess += loss - edge;
  }
  return edge + weight * excess;
}
