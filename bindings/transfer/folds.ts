/** The calendar of Algorithm 1: the blocks on which a decision validates its candidates. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Span } from "../data/table.ts";
import type { Source } from "./sources.ts";
import type { Scheme } from "./types.ts";

const DEFAULT_FOLDS = 5;
/** The first fold may be no longer than a block, and a fit needs two rows. */
const SHORTEST_BLOCK = 2;

/** `count` blocks of `length` target rows, with which a window ends. */
export interface Blocks extends Span {
  length: number;
  count: number;
}

/** One decision's window, cut once for each entry of `folds`. */
export interface Layout extends Span {
  cuts: Blocks[];
}

/** The rows of a block, counted from 0 in the order of time. Its fold is the rows of the window before them. */
export function blockRows({ end, length, count }: Blocks, block: number): Span {
  return { start: end - (count - block) * length, end: end - (count - block - 1) * length };
}

function checkBlock(block: number, shortest: number, shared: number): void {
  if (block < shortest) {
    const need =
      shortest > SHORTEST_BLOCK ? `exceed the number of candidates, ${shortest - 1}` : "be at least 2";
    throw new CrossfolioError("block", `block must ${need}, got ${block}`);
  }
  if (2 * block > shared) {
    throw new CrossfolioError(
      "block",
      `block must be at most half of the ${shared} rows that the datasets share, got ${block}`,
    );
  }
}

/** Gives the function that cuts a window into blocks, on the rows by which every source has begun. */
export function blockCutter(
  sources: readonly Source[],
  { block, folds, objective }: Scheme,
  candidates: number,
): (window: Span) => Layout {
  const firstShared = Math.max(...sources.map((source) => source.firstSharedRow()));
  // With no more rows than candidates, some mix has no variance in a block, and (8) could be unbounded.
  const shortest = objective === "variance" ? SHORTEST_BLOCK : candidates + 1;
  const lengthFor = (count: number, shared: number): number => {
    if (shared >= count * shortest) return Math.floor(shared / count);
    const fault = `the target and its sources share ${shared} rows before a decision`;
    const need = `${candidates} candidates need at least ${count * shortest} for ${count} folds`;
    throw new CrossfolioError(
      "too-short",
      phrase`${fault}, but ${need}: add rows, or lower ${control("folds")}`,
    );
  };
  const counts = folds === undefined ? undefined : [folds].flat();
  return ({ start, end }) => {
    const shared = Math.max(0, end - Math.max(start, firstShared));
    if (counts) {
      const cuts = counts.map((count) => ({
        start,
        end,
        length: lengthFor(count, shared),
        count: count - 1,
      }));
      return { start, end, cuts };
    }
    const length = block ?? lengthFor(DEFAULT_FOLDS, shared);
    checkBlock(length, shortest, shared);
    return { start, end, cuts: [{ start, end, length, count: Math.floor(shared / length) - 1 }] };
  };
}
