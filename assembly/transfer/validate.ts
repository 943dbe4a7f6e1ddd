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

/** Step 2 for the variance objective, as `Blocks.measureTogether`. */
export function measureTogether(
  moments: Doubles,
  blocks: Blocks,
  end: i32,
  length: i32,
  count: i32,
  fits: Ints,
): void {
  blocks.measureTogether(moments, end, length, count, fits);
}

export function datasetSearch(candidates: i32, mostBlocks: i32, maxNodes: i32): Search {
  return new Search(candidates, mostBlocks, maxNodes);
}

/** Step 3: writes the dataset weights for `count` blocks that are measured, and returns their gap, as `Search.maximize`. */
export function weighDatasets(
  w: Doubles,
  search: Search,
  moments: Doubles,
  count: i32,
  isVariance: bool,
): f64 {
  if (!isVariance) return search.maximize(w, moments, count);
  search.minimizeVariance(w, moments);
  return 0;
}

/** Step 4: mixes the allocations that `fits` names. */
export function mixAllocations(weights: Doubles, w: Doubles, blocks: Blocks, fits: Ints): void {
  fill(weights, 0, blocks.n);
  for (let c = 0; c < blocks.candidates; c++)
    addScaled(weights, weights, w[c], blocks.allocation(fits[c]), blocks.n);
}
