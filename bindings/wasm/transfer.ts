/** Forward validation inside a job: the candidates' allocations, their moments on each block, and the best mix of them. */
import type { Table } from "../data/table.ts";
import { advance, type Doubles, type Ints } from "./boundary.ts";
import { type BlocksHandle, type CoreJob, core, type SearchHandle } from "./core.ts";

/** The most of each that any decision needs. */
export interface ValidationSize {
  candidates: number;
  /** Allocations that are stored at once. */
  slots: number;
  /** Ways in which a window is cut into blocks. */
  cuts: number;
  /** In a cut. */
  blocks: number;
  /** In a block. */
  rows: number;
  /** In the search for one cut's mix. */
  nodes: number;
}

/** One cut's moments, and its number of blocks. */
interface Measured {
  moments: Doubles;
  count: number;
}

type Buffers = Record<"point" | "slopes" | "spare", Doubles>;

const reserveBuffers = (job: CoreJob, width: number): Buffers => ({
  point: job.reserve(Float64Array, width),
  slopes: job.reserve(Float64Array, width),
  spare: job.reserve(Float64Array, 4 * width),
});

/** One cut's objective at `point`. Writes its gradient to `slopes`. */
const evaluate = (
  { kernels }: CoreJob,
  { point, slopes, spare }: Buffers,
  { moments, count }: Measured,
  width: number,
  isVariance: boolean,
): number =>
  isVariance
    ? kernels.evaluateVariance(slopes, point, moments, width)
    : kernels.evaluateBlocks(slopes, point, moments, count, width, spare);

export class Validator {
  /** For `measure`, blocks x candidates, and for `mix`, one a candidate: the slot that holds each allocation. */
  readonly slots: Int32Array;
  /** For `measure`: each block's risk-free rate. */
  readonly rates: Float64Array;
  readonly #job: CoreJob;
  readonly #firstRow: number;
  readonly #isVariance: boolean;
  readonly #blocks: BlocksHandle;
  readonly #search: SearchHandle;
  readonly #at: Buffers & Record<"stored" | "rates" | "weights", Doubles> & { slots: Ints };
  readonly #cuts: (Measured & { mix: Doubles })[];
  readonly #weights: Float64Array;
  readonly #datasetWeights: Float64Array;

  /** @param target - The target's rows from `firstRow` on. The job holds one copy, for this and for its fits. */
  constructor(job: CoreJob, target: Table, firstRow: number, size: ValidationSize, isVariance: boolean) {
    const { kernels } = job;
    const { candidates } = size;
    const n = target.assets.length;
    this.slots = new Int32Array(size.blocks * candidates);
    this.rates = new Float64Array(size.blocks);
    this.#job = job;
    this.#firstRow = firstRow;
    this.#isVariance = isVariance;
    this.#weights = new Float64Array(n);
    this.#datasetWeights = new Float64Array(candidates);
    this.#at = {
      ...reserveBuffers(job, candidates),
      stored: job.reserve(Float64Array, size.slots * n),
      slots: job.reserve(Int32Array, this.slots.length),
      rates: job.reserve(Float64Array, size.blocks),
      weights: job.reserve(Float64Array, n),
    };
    this.#cuts = Array.from({ length: size.cuts }, () => ({
      moments: job.reserve(
        Float64Array,
        kernels.blockMomentsLength(candidates, isVariance ? 1 : size.blocks),
      ),
      count: 1,
      mix: job.put(Float64Array, this.#datasetWeights),
    }));
    const rows = job.share(target.values);
    this.#blocks = kernels.validationBlocks(rows, n, this.#at.stored, candidates, size.rows);
    this.#search = kernels.datasetSearch(candidates, isVariance ? 1 : size.blocks, size.nodes);
  }

  store(slot: number, allocation: Float64Array): void {
    this.#job.write(advance(this.#at.stored, slot * allocation.length), allocation);
  }

  /** Step 2 for one cut: scores the allocations in `slots` on `count` blocks of `length` rows that end at `end`. */
  measure(cut: number, { end, length, count }: { end: number; length: number; count: number }): void {
    const [job, at, measured] = [this.#job, this.#at, this.#cuts[cut]];
    const last = end - this.#firstRow;
    this.#sendSlots();
    if (this.#isVariance) {
      job.kernels.measureTogether(measured.moments, this.#blocks, last, length, count, at.slots);
      return;
    }
    job.write(at.rates, this.rates);
    job.kernels.measureBlocks(measured.moments, this.#blocks, last, length, count, at.slots, at.rates);
    measured.count = count;
  }

  /** Steps 3 and 4, with the mean of all cuts' dataset weights. Each search starts from its cut's last mix. The next call overwrites both arrays. */
  mix(): { weights: Float64Array; datasetWeights: Float64Array; objective: number; optimalityGap: number } {
    const [job, at, cuts] = [this.#job, this.#at, this.#cuts];
    const datasetWeights = this.#datasetWeights.fill(0);
    const width = datasetWeights.length;
    let optimalityGap = 0;
    for (const { mix, moments, count } of cuts) {
      const gap = job.kernels.weighDatasets(mix, this.#search, moments, count, this.#isVariance);
      optimalityGap = Math.max(optimalityGap, gap);
      for (let c = 0; c < width; c++) datasetWeights[c] += job.read(mix, c);
    }
    for (let c = 0; c < width; c++) datasetWeights[c] /= cuts.length;
    job.write(at.point, datasetWeights);
    let total = 0;
    for (const cut of cuts) total += evaluate(job, at, cut, width, this.#isVariance);
    this.#sendSlots();
    job.kernels.mixAllocations(at.weights, at.point, this.#blocks, at.slots);
    job.readInto(this.#weights, at.weights);
    return { weights: this.#weights, datasetWeights, objective: total / cuts.length, optimalityGap };
  }

  /** What `mix` mixed. */
  allocations(): Float64Array[] {
    const n = this.#weights.length;
    const finals = this.slots.subarray(0, this.#datasetWeights.length);
    return Array.from(finals, (slot) => this.#job.take(advance(this.#at.stored, slot * n), n));
  }

  /** The mean of all cuts' objectives, as a function of the dataset weights. It outlives the job. */
  objective(): (datasetWeights: ArrayLike<number>) => { value: number; gradient: Float64Array } {
    const [width, isVariance] = [this.#datasetWeights.length, this.#isVariance];
    const cuts = this.#cuts.map(({ moments, count }) => ({
      values: this.#job.take(moments, this.#job.kernels.blockMomentsLength(width, count)),
      count,
    }));
    return (datasetWeights) =>
      core.run((job) => {
        const buffers = reserveBuffers(job, width);
        const gradient = new Float64Array(width);
        let total = 0;
        job.write(buffers.point, datasetWeights);
        for (const { values, count } of cuts) {
          total += evaluate(
            job,
            buffers,
            { moments: job.put(Float64Array, values), count },
            width,
            isVariance,
          );
          for (let c = 0; c < width; c++) gradient[c] += job.read(buffers.slopes, c) / cuts.length;
        }
        return { value: total / cuts.length, gradient };
      });
  }

  #sendSlots(): void {
    this.#job.view(Int32Array, this.#at.slots, this.slots.length).set(this.slots);
  }
}
