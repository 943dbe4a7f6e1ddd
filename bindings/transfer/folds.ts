/** The calendar of Algorithm 1: the blocks on which a decision validates its candidates. */
import { CrossfolioError } from "../data/errors.ts";
import type { Span } from "../data/table.ts";
import type { Source } from "./sources.ts";

const DEFAULT_BLOCKS = 5;

/** One decision's validation: `count` blocks of `length` target rows, with which its window ends. */
export interface Blocks extends Span {
  length: number;
  count: number;
}

/** The rows of a block, counted from 0 in the order of time. Its fold is the rows of the window before them. */
export function blockRows({ end, length, count }: Blocks, block: number): Span {
  return { start: end - (count - block) * length, end: end - (count - block - 1) * length };
}

/**
 * Gives the function that cuts a window into blocks, on the rows by which every source has begun.
 * @param candidates - A block needs more rows than this, or (8) could be unbounded.
 */
export function blockCutter(
  sources: readonly Source[],
  block: number | undefined,
  candidates: number,
): (window: Span) => Blocks {
  const firstShared = Math.max(...sources.map((source) => source.firstSharedRow()));
  return ({ start, end }) => {
    const shared = Math.max(0, end - Math.max(start, firstShared));
    const length = block ?? Math.floor(shared / DEFAULT_BLOCKS);
    if (block === undefined && length <= candidates) {
      const need = `${candidates} candidates need at least ${DEFAULT_BLOCKS * (candidates + 1)}`;
      throw new CrossfolioError(
        "too-short",
        `the target and its sources share ${shared} rows before a decision, but ${need}`,
      );
    }
    if (length <= candidates) {
      throw new CrossfolioError(
        "block",
        `block must exceed the number of candidates, ${candidates}, got ${length}`,
      );
    }
    if (2 * length > shared) {
      throw new CrossfolioError(
        "block",
        `block must be at most half of the ${shared} rows that the datasets share, got ${length}`,
      );
    }
    return { start, end, length, count: Math.floor(shared / length) - 1 };
  };
}
