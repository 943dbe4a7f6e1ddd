/**
 * The order in which transfer fits its candidates. Decisions whose windows start on one row, as expanding ones do,
 * form a group and share most of their folds. Each is fitted once, oldest first, so that running moments only move
 * forward. Memory is that of one group, which is linear in the rows.
 */
import type { Span } from "../data/table.ts";
import type { FitStep } from "../decisions/fit-log.ts";
import { Status } from "../wasm/status.ts";
import type { Candidate } from "./candidates.ts";
import { type Blocks, blockRows } from "./folds.ts";

/** A window of the target for which every candidate needs a fit. */
export interface Request extends Span {
  isFold: boolean;
  riskFree: number;
}

export function groupByStart(decisions: readonly Blocks[]): Blocks[][] {
  const groups: Blocks[][] = [];
  for (const blocks of decisions) {
    const last = groups[groups.length - 1];
    if (last?.[0].start === blocks.start) last.push(blocks);
    else groups.push([blocks]);
  }
  return groups;
}

/** The most requests that a group can make. */
export function mostRequests(group: readonly Blocks[]): number {
  const folds = group.reduce((total, { count }) => total + count, 0);
  return group.length + Math.min(folds, group[group.length - 1].end - group[0].start);
}

/** The distinct windows that a group of decisions needs. */
export class Requests {
  readonly all: Request[] = [];
  /** Positions in `all`, by the row on which the window ends. */
  readonly folds = new Map<number, number>();
  readonly finals = new Map<number, number>();

  /** @param withFinals - Whether the decisions' own windows can be fitted ahead, as they owe nothing to the holdings. */
  constructor(group: readonly Blocks[], withFinals: boolean, rateOver: (rows: Span) => number) {
    const { start } = group[0];
    const add = (places: Map<number, number>, end: number): void => {
      if (places.has(end)) return;
      places.set(end, this.all.length);
      this.all.push({ start, end, isFold: places === this.folds, riskFree: rateOver({ start, end }) });
    };
    for (const blocks of group) {
      for (let block = 0; block < blocks.count; block++) add(this.folds, blockRows(blocks, block).start);
      if (withFinals) add(this.finals, blocks.end);
    }
  }
}

/** One candidate's distinct fits for a group, of which it makes only as many as have been asked for. */
export class FitQueue {
  /** On the candidate's own rows. */
  readonly fits: Request[] = [];
  /** For each request, its position in `fits`. */
  readonly places: number[];
  readonly #candidate: Candidate;
  #done = 0;

  constructor(candidate: Candidate, { all }: Requests) {
    this.#candidate = candidate;
    this.places = new Array(all.length).fill(0);
    const wanted = all.map((request, index) => {
      const { start, end } = candidate.rowsFor(request, request.isFold);
      return { start, end, isFold: request.isFold, riskFree: request.riskFree, index };
    });
    // Of two fits on the same rows the final one is kept, as its caveats count.
    wanted.sort((a, b) => a.end - b.end || Number(a.isFold) - Number(b.isFold));
    let last: Request | undefined;
    for (const fit of wanted) {
      if (fit.end !== last?.end || fit.riskFree !== last.riskFree) this.fits.push(fit);
      last = fit;
      this.places[fit.index] = this.fits.length - 1;
    }
  }

  /** Makes every fit up to the one at `place`, and hands each to `store`. */
  advance(place: number, step: FitStep, store: (place: number, weights: Float64Array) => void): void {
    const { log, labels } = this.#candidate;
    for (; this.#done <= place; this.#done++) {
      const request = this.fits[this.#done];
      const fit = step(request, request.riskFree);
      if (!request.isFold) log.accept(fit, request, labels);
      // A fold in which nothing moves holds 1/N.
      else if (fit.status !== Status.allConstant) log.check(fit, request, labels);
      store(this.#done, fit.weights);
    }
  }
}
