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
import { FitQueue, groupByStart, mostRequests, type Request, Requests } from "./fit-queue.ts";
import { blockRows, type Layout } from "./folds.ts";
import { foldFitter } from "./short-folds.ts";
import type { Mix, Validation, ValidationObjective } from "./types.ts";

/** Groups are much alike, so this many tell a candidate what to expect. */
const SAMPLED_GROUPS = 16;

/** The fits of one group of decisions. */
interface Plan {
  start: number;
  requests: Requests;
  queues: FitQueue[];
}

/** Makes one of a candidate's queued fits, and stores it. */
type Maker = (place: number, request: Request) => void;

/** Validates the decisions of one spell, in order. */
export class ForwardValidation implements Validation {
  readonly #spell: Spell;
  readonly #candidates: readonly Candidate[];
  readonly #steps: FitStep[];
  readonly #makers: Maker[];
  readonly #validator: Validator;
  readonly #decisions: Layout[];
  readonly #groups: Layout[][];
  /** The slots in which each candidate's allocations are stored. */
  readonly #capacity: number;
  #asked = 0;
  #nextGroup = 0;
  #plan: Plan;

  constructor(
    job: CoreJob,
    spell: Spell,
    candidates: readonly Candidate[],
    cut: (window: Span) => Layout,
    isVariance: boolean,
  ) {
    const { table, firstRow } = spell.target;
    const largest = <Item>(items: readonly Item[], sizeOf: (item: Item) => number): number =>
      items.reduce((most, item) => Math.max(most, sizeOf(item)), 0);
    this.#spell = spell;
    this.#candidates = candidates;
    this.#decisions = spell.windows.map(cut);
    this.#groups = groupByStart(this.#decisions);
    this.#capacity = largest(this.#groups, mostRequests);
    checkSize(0, candidates.length * this.#capacity * table.assets.length);
    const size = {
      candidates: candidates.length,
      slots: candidates.length * this.#capacity,
      cuts: this.#decisions[0].cuts.length,
      blocks: largest(this.#decisions, ({ cuts }) => largest(cuts, ({ count }) => count)),
      rows: largest(this.#decisions, ({ cuts }) => largest(cuts, ({ length }) => length)),
    };
    checkSize(0, size.cuts * size.blocks * size.candidates * size.candidates);
    this.#validator = new Validator(job, table, firstRow, size, isVariance);
    const sample = this.#groups.slice(0, SAMPLED_GROUPS).map((group) => this.#planFor(group));
    this.#steps = candidates.map(({ open }, c) => open(sample.flatMap(({ queues }) => queues[c].fits)));
    this.#makers = candidates.map((_, c) => this.#makerOf(c));
    this.#plan = sample[this.#nextGroup++];
  }

  mix(_window: Span, holdings: Float64Array | undefined): Mix {
    const layout = this.#measure();
    const final = this.#plan.requests.finals.get(layout.end);
    if (final === undefined) this.#fitFinals(layout, holdings);
    else this.#fetch(final, 0);
    const { weights, datasetWeights, objective } = this.#validator.mix();
    return {
      weights: clampToBounds(weights, this.#spell.problem),
      datasetWeights,
      objective,
      block: layout.cuts[0].length,
      allocations: () => this.#validator.allocations(),
    };
  }

  objective(): ValidationObjective {
    this.#measure();
    return this.#validator.objective();
  }

  #planFor(group: readonly Layout[]): Plan {
    const requests = new Requests(group, !weighsTrades(this.#spell.problem), this.#spell.rateOver);
    const queues = this.#candidates.map((candidate) => new FitQueue(candidate, requests));
    return { start: group[0].start, requests, queues };
  }

  /** Steps 1 and 2 for the next decision. */
  #measure(): Layout {
    const validator = this.#validator;
    const layout = this.#decisions[this.#asked++];
    if (this.#plan.start !== layout.start) this.#plan = this.#planFor(this.#groups[this.#nextGroup++]);
    this.#fitAhead(layout);
    layout.cuts.forEach((cut, index) => {
      for (let block = 0; block < cut.count; block++) {
        const rows = blockRows(cut, block);
        this.#fetch(this.#plan.requests.folds.get(rows.start) as number, block);
        validator.rates[block] = this.#spell.rateOver(rows);
      }
      validator.measure(index, cut);
    });
    return layout;
  }

  /** One candidate after another, while its rows are in the cache. The last request that it needs brings all before. */
  #fitAhead({ cuts, end }: Layout): void {
    const { requests, queues } = this.#plan;
    const lasts = cuts.map((cut) => requests.folds.get(blockRows(cut, cut.count - 1).start) as number);
    const final = requests.finals.get(end);
    if (final !== undefined) lasts.push(final);
    queues.forEach((queue, c) => {
      for (const request of lasts) queue.advance(queue.places[request], this.#makers[c]);
    });
  }

  /** Puts every candidate's fit for a request in a row of the validator's slots. */
  #fetch(request: number, row: number): void {
    const { queues } = this.#plan;
    for (let c = 0; c < queues.length; c++) {
      const place = queues[c].places[request];
      this.#validator.slots[row * queues.length + c] = c * this.#capacity + place;
    }
  }

  /** Final fits that depend on the holdings cannot be queued, and go in each candidate's last slot. */
  #fitFinals(window: Span, holdings: Float64Array | undefined): void {
    const spell = this.#spell;
    this.#candidates.forEach(({ log, labels, rowsFor }, c) => {
      const rows = rowsFor(window);
      const fit = this.#steps[c](rows, spell.rateOver(window), holdings);
      const spare = (c + 1) * this.#capacity - 1;
      this.#validator.store(spare, log.accept(fit, rows, labels).weights);
      this.#validator.slots[c] = spare;
    });
  }

  #makerOf(c: number): Maker {
    const [candidate, step] = [this.#candidates[c], this.#steps[c]];
    const { log, labels } = candidate;
    const fitFold = foldFitter(candidate, step);
    return (place, rows) => {
      const weights = rows.isFold
        ? fitFold(rows, rows.riskFree)
        : log.accept(step(rows, rows.riskFree), rows, labels).weights;
      this.#validator.store(c * this.#capacity + place, weights);
    };
  }
}
