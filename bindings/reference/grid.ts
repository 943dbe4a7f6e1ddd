/** Checks what `transfer` claims of its mix against the scores on a grid of dataset weights. */
import { CrossfolioError } from "../data/errors.ts";
import type { Returns } from "../data/table.ts";
import { objectiveToday, type TransferOptions, type TransferPortfolio } from "../strategies/transfer.ts";
import { normalize } from "./algebra.ts";
import { referenceEngine } from "./strategies.ts";

const MOST_POINTS = 2000;
/** As `isProved` and `optimalityGap` are defined. */
export const PROVED = 1e-6;
const SMALL_SCORE = 1e-3;

export interface TransferVerdict {
  /** How far the best point of the grid beats the answer's dataset weights, as a share of their score. 0 if none does. */
  gap: number;
  /** Whether that is within the answer's `optimalityGap`, and a millionth. */
  isValid: boolean;
}

/** All the ways to deal `steps` among `width` candidates. */
function* deals(steps: number, width: number): Generator<number[]> {
  if (width === 1) yield [steps];
  else
    for (let own = 0; own <= steps; own++)
      for (const rest of deals(steps - own, width - 1)) yield [own, ...rest];
}

/** An even grid, and its cubes, which crowd the faces: beside a calm candidate the score turns there. */
function* grid(width: number): Generator<Float64Array> {
  let steps = 1;
  for (let points = width; (points * (steps + width)) / (steps + 1) <= MOST_POINTS; steps++)
    points *= (steps + width) / (steps + 1);
  for (const deal of deals(steps, width))
    for (const power of [1, 3]) yield normalize(Float64Array.from(deal, (share) => share ** power));
}

/**
 * Scores an answer of `transfer` and up to 4,000 other mixes. A grid can refute a proof, but cannot give one.
 * @param options - Those that `transfer` was given.
 * @throws CrossfolioError for a list of `folds`, as the mean of several mixes claims nothing.
 * @example
 * const market = (phase) => Array.from({ length: 300 }, (_, t) => [Math.sin(t + phase) / 50 + 0.001, Math.cos(2 * t) / 100]);
 * verifyTransfer({ datasetWeights: [0.5, 0.5], optimalityGap: 0 }, market(0), [market(1)]).isValid;
 */
export function verifyTransfer(
  answer: { datasetWeights: ArrayLike<number> } & Pick<TransferPortfolio, "optimalityGap">,
  target: Returns,
  sources: readonly Returns[],
  { maxNodes: _, ...options }: TransferOptions = {},
): TransferVerdict {
  if ([options.folds].flat().length > 1)
    throw new CrossfolioError("option", "each entry of folds has a mix of its own: verify one at a time");
  const objective = objectiveToday(target, sources, options, referenceEngine);
  const isVariance = options.objective === "variance";
  const scoreOf = (weights: ArrayLike<number>): number => (isVariance ? -1 : 1) * objective(weights).value;
  const score = scoreOf(answer?.datasetWeights);
  let best = score;
  for (const point of grid(answer.datasetWeights.length)) best = Math.max(best, scoreOf(point));
  const gap = best > score ? (best - score) / Math.max(Math.abs(score), isVariance ? 0 : SMALL_SCORE) : 0;
  return { gap, isValid: gap <= answer.optimalityGap + PROVED };
}
