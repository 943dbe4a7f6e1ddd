/** Algorithm 1: fit every candidate on every fold, weigh them by forward validation, and mix their final fits. */
import { checkSize } from "../data/checks.ts";
import type { Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import type { Span } from "../data/table.ts";
import type { FitLog } from "../decisions/fit-log.ts";
import { freely, type Task, type Workspace } from "../decisions/workspace.ts";
import { clampToBounds } from "../problem/problem.ts";
import { weighsTrades } from "../problem/trades.ts";
import type { CoreJob } from "../wasm/core.ts";
import { Validator } from "../wasm/transfer.ts";
import { type Candidate, finalWeights } from "./candidates.ts";
import { FitQueue, groupByStart, mostRequests, type Request, Requests } from "./fit-queue.ts";
import { blockRows, type Layout } from "./folds.ts";
import { foldFitter } from "./short-folds.ts";
import type { Mix, Validation, ValidationObjective } from "./types.ts";

/** Groups are much alike, so this many tell a candidate what to expect. */
const SAMPLED_GROUPS = 16;

const UNPROVED: readonly Warning[] = [
  {
    code: "unproved",
    ...worded(
      phrase`the search for the dataset weights ended before it proved them the best: raise ${control("maxNodes")} to search further`,
    ),
  },
];

/** Enough for nearly any proof with up to four candidates. With more, they cost less than the rest of a decision. */
const usualNodes = (candidates: number): number =>
  candidates <= 4 ? 5000 : Math.ceil(1e6 / candidates ** 5);

/** The fits of one group of decisions. */
interface Plan {
  start: number;
  requests: Requests;
  queues: FitQueue[];
}

/** Makes one of a candidate's queued fits, and stores it. */
type Maker = (place: number, request: Request) => void;

/** Validates the decisions of one workspace, in order. */
export class ForwardValidation implements Validation {
  readonly #workspace: Workspace;
  readonly #candidates: readonly Candidate[];
  readonly #log: FitLog;
  readonly #makers: Maker[];
  readonly #validator: Validator;
  readonly #decisions: Layout[];
  readonly #groups: Layout[][];
  /** The slots in which each candidate's allocations are stored. */
  readonly #capacity: number;
  #nextGroup = 0;
  #plan: Plan;

  constructor(
    job: CoreJob,
    workspace: Workspace,
    candidates: readonly Candidate[],
    cut: (window: Span) => Layout,
    isVariance: boolean,
    maxNodes = usualNodes(candidates.length),
  ) {
    const { table, firstRow } = workspace.target;
    const largest = <Item>(items: readonly Item[], sizeOf: (item: Item) => number): number =>
      items.reduce((most, item) => Math.max(most, sizeOf(item)), 0);
    this.#workspace = workspace;
    this.#candidates = candidates;
    this.#log = workspace.logOf("");
    this.#decisions = workspace.windows.map(cut);
    this.#groups = groupByStart(this.#decisions);
    this.#capacity = largest(this.#groups, mostRequests) + 1;
    checkSize(0, candidates.length * this.#capacity * table.assets.length);
    const size = {
      candidates: candidates.length,
      slots: candidates.length * this.#capacity,
      cuts: this.#decisions[0].cuts.length,
      blocks: largest(this.#decisions, ({ cuts }) => largest(cuts, ({ count }) => count)),
      rows: largest(this.#decisions, ({ cuts }) => largest(cuts, ({ length }) => length)),
      nodes: maxNodes,
    };
    checkSize(0, size.cuts * size.blocks * size.candidates * size.candidates);
    this.#validator = new Validator(job, table, firstRow, size, isVariance);
    const sample = this.#groups.slice(0, SAMPLED_GROUPS).map((group) => this.#planFor(group));
    for (const [c, { fitter }] of candidates.entries())
      fitter.expect?.(sample.flatMap(({ queues }) => queues[c].fits));
    this.#makers = candidates.map((_, c) => this.#makerOf(c));
    this.#plan = sample[this.#nextGroup++];
  }

  mix(task: Task): Mix {
    const layout = this.#measure(task);
    const final = this.#plan.requests.finals.get(layout.end);
    if (final === undefined || task.frozen.size > 0) this.#fitFinals(task);
    else this.#fetch(final, 0);
    const { weights, datasetWeights, objective, optimalityGap } = this.#validator.mix();
    this.#log.count(optimalityGap > 0 ? UNPROVED : []);
    return {
      weights: clampToBounds(weights, task.problem),
      datasetWeights,
      objective,
      optimalityGap,
      block: layout.cuts[0].length,
      allocations: () => this.#validator.allocations(),
    };
  }

  objective(task: Task): ValidationObjective {
    this.#measure(task);
    return this.#validator.objective();
  }

  #planFor(group: readonly Layout[]): Plan {
    const requests = new Requests(group, !weighsTrades(this.#workspace.problem), this.#workspace.rateOver);
    const queues = this.#candidates.map((candidate) => new FitQueue(candidate, requests));
    return { start: group[0].start, requests, queues };
  }

  /** Steps 1 and 2 for a decision. Folds are fitted free of what is held, and of any halt. */
  #measure({ index }: Task): Layout {
    const validator = this.#validator;
    const layout = this.#decisions[index - this.#workspace.first];
    if (this.#plan.start !== layout.start) {
      while (this.#groups[this.#nextGroup][0].start !== layout.start) this.#nextGroup++;
      this.#plan = this.#planFor(this.#groups[this.#nextGroup++]);
    }
    this.#fitAhead(layout);
    layout.cuts.forEach((cut, at) => {
      for (let block = 0; block < cut.count; block++) {
        const rows = blockRows(cut, block);
        this.#fetch(this.#plan.requests.folds.get(rows.start) as number, block);
        validator.rates[block] = this.#workspace.rateOver(rows);
      }
      validator.measure(at, cut);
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
  #fitFinals(task: Task): void {
    this.#candidates.forEach((candidate, c) => {
      const spare = (c + 1) * this.#capacity - 1;
      this.#validator.store(spare, finalWeights(candidate, this.#workspace, task.window, task));
      this.#validator.slots[c] = spare;
    });
  }

  #makerOf(c: number): Maker {
    const candidate = this.#candidates[c];
    const { log, excerpt, fitter } = candidate;
    const conditions = freely(this.#workspace.problem);
    const fitFold = foldFitter(candidate, conditions);
    return (place, rows) => {
      const weights = rows.isFold
        ? fitFold(rows, rows.riskFree)
        : log.accept(fitter.fit(rows, rows.riskFree, conditions), rows, excerpt).weights;
      this.#validator.store(c * this.#capacity + place, weights);
    };
  }
}
