/** Forward validation inside a job: the candidates' allocations, their moments on each block, and the search for (8). */
import type { Table } from "../data/table.ts";
import { advance, type Doubles, type Ints } from "./boundary.ts";
import { type BlocksHandle, type CoreJob, core, type SearchHandle } from "./core.ts";

/** The most of each that any decision needs. */
export interface ValidationSize {
  candidates: number;
  /** Allocations that are stored at once. */
  slots: number;
  blocks: number;
  /** In a block. */
  rows: number;
}

export class Validator {
  /** For `measure`. (Blocks, and then the final fit) x candidates: the slot that holds each allocation. */
  readonly slots: Int32Array;
  /** For `measure`: each block's risk-free rate. */
  readonly rates: Float64Array;
  readonly #job: CoreJob;
  readonly #firstRow: number;
  readonly #blocks: BlocksHandle;
  readonly #search: SearchHandle;
  readonly #at: Record<"stored" | "rates" | "moments" | "weights" | "datasetWeights", Doubles> & {
    slots: Ints;
  };
  readonly #weights: Float64Array;
  readonly #datasetWeights: Float64Array;
  /** Of the decision that was measured last. */
  #count = 0;

  /** @param target - The target's rows from `firstRow` on. The job holds one copy, for this and for its fits. */
  constructor(job: CoreJob, target: Table, firstRow: number, size: ValidationSize) {
    const { kernels } = job;
    const { candidates } = size;
    const n = target.assets.length;
    this.slots = new Int32Array((size.blocks + 1) * candidates);
    this.rates = new Float64Array(size.blocks);
    this.#job = job;
    this.#firstRow = firstRow;
    this.#weights = new Float64Array(n);
    this.#datasetWeights = new Float64Array(candidates);
    this.#at = {
      stored: job.reserve(Float64Array, size.slots * n),
      slots: job.reserve(Int32Array, this.slots.length),
      rates: job.reserve(Float64Array, size.blocks),
      moments: job.reserve(Float64Array, kernels.blockMomentsLength(candidates, size.blocks)),
      weights: job.reserve(Float64Array, n),
      datasetWeights: job.reserve(Float64Array, candidates),
    };
    this.#blocks = kernels.validationBlocks(
      job.share(target.values),
      n,
      this.#at.stored,
      candidates,
      size.rows,
    );
    this.#search = kernels.datasetSearch(this.#at.moments, candidates);
  }

  store(slot: number, allocation: Float64Array): void {
    this.#job.write(advance(this.#at.stored, slot * allocation.length), allocation);
  }

  /** Step 2: scores the allocations in `slots` on `count` blocks of `length` rows, the last of which ends at `end`. */
  measure({ end, length, count }: { end: number; length: number; count: number }): void {
    const [job, at] = [this.#job, this.#at];
    job.view(Int32Array, at.slots, this.slots.length).set(this.slots);
    job.write(at.rates, this.rates);
    job.kernels.measureBlocks(
      at.moments,
      this.#blocks,
      end - this.#firstRow,
      length,
      count,
      at.slots,
      at.rates,
    );
    this.#count = count;
  }

  /** Steps 3 and 4. The next call overwrites both arrays. */
  mix(): { weights: Float64Array; datasetWeights: Float64Array; objective: number } {
    const [job, at] = [this.#job, this.#at];
    const objective = job.kernels.mixDatasets(
      at.weights,
      at.datasetWeights,
      this.#search,
      this.#blocks,
      this.#count,
      at.slots,
    );
    job.readInto(this.#weights, at.weights);
    job.readInto(this.#datasetWeights, at.datasetWeights);
    return { weights: this.#weights, datasetWeights: this.#datasetWeights, objective };
  }

  /** Each candidate's final fit. */
  allocations(): Float64Array[] {
    const [n, width] = [this.#weights.length, this.#datasetWeights.length];
    const finals = this.slots.subarray(this.#count * width, (this.#count + 1) * width);
    return Array.from(finals, (slot) => this.#job.take(advance(this.#at.stored, slot * n), n));
  }

  /** (8) as a function of the dataset weights. It outlives the job. */
  objective(): (datasetWeights: ArrayLike<number>) => { value: number; gradient: Float64Array } {
    const [count, width] = [this.#count, this.#datasetWeights.length];
    const moments = this.#job.take(this.#at.moments, this.#job.kernels.blockMomentsLength(width, count));
    return (datasetWeights) =>
      core.run((job) => {
        const [gradient, spare] = [job.reserve(Float64Array, width), job.reserve(Float64Array, 4 * width)];
        const [point, blocks] = [job.put(Float64Array, datasetWeights), job.put(Float64Array, moments)];
        const value = job.kernels.evaluateBlocks(gradient, point, blocks, count, width, spare);
        return { value, gradient: job.take(gradient, width) };
      });
  }
}
