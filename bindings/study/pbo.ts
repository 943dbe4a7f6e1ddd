/** The probability of backtest overfitting, for return series that already exist. */
import { checkOptions } from "../data/checks.ts";
import { isConstant } from "../data/rates.ts";
import { rowCount, type Table } from "../data/table.ts";
import { pauser } from "../pool/pause.ts";
import { CONTROLS, type Controls, checkControls, progressMeter } from "../pool/progress.ts";
import { overfittingOf, type Selection, select } from "./overfitting.ts";
import { checkBlocks, splitCount, splitOf } from "./splits.ts";
import { type Trials, trialsTable } from "./trials.ts";
import type { Overfitting } from "./types.ts";

export interface PboOptions extends Controls {
  /** An even number of blocks of rows, at most 20. Default 16, which gives 12,870 splits. */
  blocks?: number;
}

export const USUAL_BLOCKS = 16;
const SPLITS_BETWEEN_PAUSES = 256;
/** A sum of squared deviations this far below the sum that it came from is rounding: the series is flat. */
const FLAT = 1e-12;

/** Sharpe ratios of all strategies over a choice of blocks, from sums over each block alone. */
class BlockSums {
  readonly #rowsEach: number;
  /** Sums are taken about these, so that little cancels. */
  readonly #origins: Float64Array;
  /** For each block, each strategy's sum and sum of squares. */
  readonly #sums: Float64Array[];

  constructor(table: Table, blocks: number) {
    const { values, assets } = table;
    const width = assets.length;
    const first = (rowCount(table) % blocks) * width;
    const origins = values.slice(first, first + width);
    this.#rowsEach = Math.floor(rowCount(table) / blocks);
    this.#origins = origins;
    this.#sums = Array.from({ length: blocks }, (_, block) => {
      const sums = new Float64Array(2 * width);
      for (let row = 0, at = first + block * this.#rowsEach * width; row < this.#rowsEach; row++) {
        for (let i = 0; i < width; i++) {
          const offset = values[at++] - origins[i];
          sums[2 * i] += offset;
          sums[2 * i + 1] += offset * offset;
        }
      }
      return sums;
    });
  }

  /**
   * Returns a function from blocks to Sharpe ratios, valid until its next call. Successive splits mostly
   * begin with the same blocks, so it keeps its running totals and redoes only those that change.
   */
  scorer(): (blocks: readonly number[]) => Float64Array {
    const sharpes = new Float64Array(this.#origins.length);
    const totals = Array.from(
      { length: this.#sums.length / 2 + 1 },
      () => new Float64Array(2 * sharpes.length),
    );
    let previous: readonly number[] = [];
    return (blocks) => {
      const firstChange = blocks.findIndex((block, depth) => block !== previous[depth]);
      for (let depth = Math.max(firstChange, 0); depth < blocks.length; depth++) {
        add(totals[depth], this.#sums[blocks[depth]], totals[depth + 1]);
      }
      previous = blocks;
      writeSharpes(totals[blocks.length], this.#origins, blocks.length * this.#rowsEach, sharpes);
      return sharpes;
    };
  }
}

function add(a: Float64Array, b: Float64Array, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i];
}

function writeSharpes(sums: Float64Array, origins: Float64Array, rows: number, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) {
    const meanOffset = sums[2 * i] / rows;
    const squares = sums[2 * i + 1] - meanOffset * sums[2 * i];
    const mean = origins[i] + meanOffset;
    const isFlat = squares <= FLAT * sums[2 * i + 1] || isConstant(mean, squares / (rows - 1));
    out[i] = isFlat ? 0 : mean * Math.sqrt((rows - 1) / squares);
  }
}

/** Fills in each split's selection, and yields how many it has added since it last did. */
function* fillSelections(selections: Selection[], table: Table, blocks: number): Generator<number> {
  const sums = new BlockSums(table, blocks);
  const [scoreTraining, scoreTest] = [sums.scorer(), sums.scorer()];
  const total = selections.length;
  // The second half of the splits mirrors the first, with training and test exchanged.
  for (let first = 0; first < total / 2; first += SPLITS_BETWEEN_PAUSES) {
    const last = Math.min(total / 2, first + SPLITS_BETWEEN_PAUSES);
    for (let index = first; index < last; index++) {
      const split = splitOf(blocks, index);
      const training = scoreTraining(split.training);
      const test = scoreTest(split.test);
      selections[index] = select(training, test);
      selections[total - 1 - index] = select(test, training);
    }
    yield 2 * (last - first);
  }
}

/**
 * The probability of backtest overfitting: over all ways to give half of the blocks to training, how often the
 * strategy with the best Sharpe ratio there falls below the median on the other half. Noise scores about 0.5.
 * Sharpe ratios are per period, and 0 for a flat series. The oldest rows that do not fill a block are dropped.
 * @param returns - Of every strategy that was tried: periods x strategies, or one series a name.
 * @example
 * const trials = Array.from({ length: 800 }, () => Array.from({ length: 20 }, () => Math.random() - 0.5));
 * (await pbo(trials)).pbo;
 */
export async function pbo(returns: Trials, options: PboOptions = {}): Promise<Overfitting> {
  checkOptions("pbo", options, ["blocks", ...CONTROLS]);
  checkControls(options);
  const blocks = checkBlocks(options.blocks ?? USUAL_BLOCKS);
  const table = trialsTable(returns, Math.max(blocks, 4));
  if (table.assets.length < 2) return overfittingOf([]);

  const selections = new Array<Selection>(splitCount(blocks));
  const advance = progressMeter(selections.length, options);
  const pause = pauser(options.signal);
  for (const count of fillSelections(selections, table, blocks)) {
    advance(count);
    await pause();
  }
  return overfittingOf(selections);
}

/** The same with the usual blocks, without giving way to events. */
export function overfittingNow(returns: Trials): Overfitting {
  const selections = new Array<Selection>(splitCount(USUAL_BLOCKS));
  Array.from(fillSelections(selections, trialsTable(returns, USUAL_BLOCKS), USUAL_BLOCKS));
  return overfittingOf(selections);
}
