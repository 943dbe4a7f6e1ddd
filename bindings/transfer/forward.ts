/** Algorithm 1: fit every candidate on every fold, weigh them by forward validation, and mix their final fits. */
import { checkSize } from "../data/checks.ts";
import type { Span } from "../data/table.ts";
import type { FitStep } from "../decisions/fit-log.ts";
import type { Spell } from "../decisions/spell.ts";
import { clampToBounds } from "../problem/problem.ts";
import { weighsTrades } from "../problem/trades.ts";
import type { CoreJob } from "../wasm/core.ts";
import { Validator } from "../wasm/transfer.ts";
import type { Candidate } from "./candidates.ts";
import { FitQueue, groupByStart, mostRequests, Requests } from "./fit-queue.ts";
import { type Blocks, blockRows } from "./folds.ts";
import type { Mix, Validation, ValidationObjective } from "./types.ts";

/** Groups are much alike, so this many tell a candidate what to expect. */
const SAMPLED_GROUPS = 16;

/** Validates the decisions of one spell, in order. */
export class ForwardValidation implements Validation {
  readonly #spell: Spell;
  readonly #candidates: readonly Candidate[];
  readonly #steps: FitStep[];
  readonly #validator: Validator;
  readonly #decisions: Blocks[];
  readonly #groups: Blocks[][];
  /** The slots in which each candidate's allocations are stored. */
  readonly #capacity: number;
  #asked = 0;
  #nextGroup = 0;
  #current: { start: number; requests: Requests; queues: FitQueue[] } | undefined;

  constructor(job: CoreJob, spell: Spell, candidates: readonly Candidate[], cut: (window: Span) => Blocks) {
    const { table, firstRow } = spell.target;
    const largest = <Item>(items: readonly Item[], sizeOf: (item: Item) => number): number =>
      items.reduce((most, item) => Math.max(most, sizeOf(item)), 0);
    this.#spell = spell;
    this.#candidates = candidates;
    this.#decisions = spell.windows.map(cut);
    this.#groups = groupByStart(this.#decisions);
    this.#capacity = largest(this.#groups, mostRequests);
    checkSize(0, candidates.length * this.#capacity * table.assets.length);
    this.#validator = new Validator(job, table, firstRow, {
      candidates: candidates.length,
      slots: candidates.length * this.#capacity,
      blocks: largest(this.#decisions, ({ count }) => count),
      rows: largest(this.#decisions, ({ length }) => length),
    });
    const sample = this.#groups.slice(0, SAMPLED_GROUPS).map((group) => this.#plan(group));
    this.#steps = candidates.map(({ open }, c) => open(sample.flatMap(({ queues }) => queues[c].fits)));
    this.#current = sample[this.#nextGroup++];
  }

  mix(_window: Span, holdings: Float64Array | undefined): Mix {
    const blocks = this.#measure(holdings);
    const { weights, datasetWeights, objective } = this.#validator.mix();
    return {
      weights: clampToBounds(weights, this.#spell.problem),
      datasetWeights,
      objective,
      block: blocks.length,
      allocations: () => this.#validator.allocations(),
    };
  }

  objective(): ValidationObjective {
    this.#measure(undefined);
    return this.#validator.objective();
  }

  #plan(group: readonly Blocks[]): { start: number; requests: Requests; queues: FitQueue[] } {
    const requests = new Requests(group, !weighsTrades(this.#spell.problem), this.#spell.rateOver);
    const queues = this.#candidates.map((candidate) => new FitQueue(candidate, requests));
    return { start: group[0].start, requests, queues };
  }

  /** Steps 1 and 2 for the next decision, and the final fits of step 4. */
  #measure(holdings: Float64Array | undefined): Blocks {
    const [spell, validator] = [this.#spell, this.#validator];
    const blocks = this.#decisions[this.#asked++];
    if (this.#current?.start !== blocks.start) this.#current = this.#plan(this.#groups[this.#nextGroup++]);
    const { requests, queues } = this.#current;
    const wanted: number[] = [];
    for (let block = 0; block < blocks.count; block++) {
      const rows = blockRows(blocks, block);
      wanted.push(requests.folds.get(rows.start) as number);
      validator.rates[block] = spell.rateOver(rows);
    }
    const final = requests.finals.get(blocks.end);
    if (final !== undefined) wanted.push(final);

    const width = queues.length;
    queues.forEach((queue, c) => {
      const first = c * this.#capacity;
      let furthest = 0;
      for (let k = 0; k < wanted.length; k++) {
        furthest = Math.max(furthest, queue.places[wanted[k]]);
        validator.slots[k * width + c] = first + queue.places[wanted[k]];
      }
      queue.advance(furthest, this.#steps[c], (place, weights) => validator.store(first + place, weights));
      if (final !== undefined) return;
      const { log, labels, rowsFor } = this.#candidates[c];
      const rows = rowsFor(blocks);
      const fit = this.#steps[c](rows, spell.rateOver(blocks), holdings);
      const spare = first + this.#capacity - 1;
      validator.store(spare, log.accept(fit, rows, labels).weights);
      validator.slots[blocks.count * width + c] = spare;
    });
    validator.measure(blocks);
    return blocks;
  }
}
