/** The entry points of forward validation. */
import { Doubles, Ints } from "../linalg/arrays";
import { addScaled, fill } from "../linalg/vector";
import { Blocks } from "./blocks";
import { pairLength } from "./objective";
import { Search } from "./search";

export function validationBlocks(
  target: Doubles,
  n: i32,
  allocations: Doubles,
  candidates: i32,
  longest: i32,
): Blocks {
  return new Blocks(target, n, allocations, candidates, longest);
}

/** The number of doubles that hold the moments of `count` blocks. */
export function blockMomentsLength(candidates: i32, count: i32): i32 {
  return ((count + 1) >> 1) * pairLength(candidates);
}

/** Step 2 of Algorithm 1, as `Blocks.measure`. */
export function measureBlocks(
  moments: Doubles,
  blocks: Blocks,
  end: i32,
  length: i32,
  count: i32,
  fits: Ints,
  riskFree: Doubles,
): void {
  blocks.measure(moments, end, length, count, fits, riskFree);
}

export function datasetSearch(moments: Doubles, candidates: i32): Search {
  return new Search(moments, candidates);
}

/**
 * Steps 3 and 4, once `count` blocks are measured. `fits` names the final fits after those of the blocks.
 * Writes the weights and the dataset weights, and returns the value of (8).
 */
export function mixDatasets(
  weights: Doubles,
  datasetWeights: Doubles,
  search: Search,
  blocks: Blocks,
  count: i32,
  fits: Ints,
): f64 {
  const n = blocks.n;
  const candidates = blocks.candidates;
  const objective = search.maximize(datasetWeights, count);
  fill(weights, 0, n);
  for (let c = 0; c < candidates; c++)
    addScaled(weights, weights, datasetWeights[c], blocks.allocation(fits[count * candidates + c]), n);
  return objective;
}
