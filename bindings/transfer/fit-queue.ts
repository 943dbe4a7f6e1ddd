/**
 * The order in which transfer fits its candidates. Decisions whose windows start on one row, as expanding ones do,
 * form a group and share most of their folds. Each is fitted once, oldest first, so that running moments only move
 * forward. Memory is that of one group, which is linear in the rows.
 */
import type { Span } from "../data/table.ts";
import type { Candidate } from "./candidates.ts";
import { blockRows, type Layout } from "./folds.ts";
import { isShort } from "./short-folds.ts";

/** A window of the target for which every candidate needs a fit. */
export interface Request extends Span {
  isFold: boolean;
  riskFree: number;
}

export function groupByStart(decisions: readonly Layout[]): Layout[][] {
  const groups: Layout[][] = [];
  for (const layout of decisions) {
    const last = groups[groups.length - 1];
    if (last?.[0].start === layout.start) last.push(layout);
    else groups.push([layout]);
  }
  return groups;
}

/** The most requests that a group can make. */
export function mostRequests(group: readonly Layout[]): number {
  let folds = 0;
  for (const { cuts } of group) for (const { count } of cuts) folds += count;
  return group.length + Math.min(folds, group[group.length - 1].end - group[0].start);
}

/** The distinct windows that a group of decisions needs. */
export class Requests {
  readonly all: Request[] = [];
  /** Positions in `all`, by the row on which the window ends. */
  readonly folds = new Map<number, number>();
  readonly finals = new Map<number, number>();

  /** @param withFinals - Whether the decisions' own windows can be fitted ahead, as they owe nothing to the holdings. */
  constructor(group: readonly Layout[], withFinals: boolean, rateOver: (rows: Span) => number) {
    const { start } = group[0];
    const add = (places: Map<number, number>, end: number): void => {
      if (places.has(end)) return;
      places.set(end, this.all.length);
      this.all.push({ start, end, isFold: places === this.folds, riskFree: rateOver({ start, end }) });
    };
    for (const { cuts, end } of group) {
      for (const cut of cuts)
        for (let block = 0; block < cut.count; block++) add(this.folds, blockRows(cut, block).start);
      if (withFinals) add(this.finals, end);
    }
  }
}

const byAge = (a: Request, b: Request): number => a.end - b.end || Number(a.isFold) - Number(b.isFold);

/** One candidate's distinct fits for a group, of which it makes only as many as have been asked for. */
export class FitQueue {
  /** On the candidate's own rows. */
  readonly fits: Request[] = [];
  /** For each request, its position in `fits`. */
  readonly places: number[];
  #done = 0;

  constructor(candidate: Candidate, { all }: Requests) {
    this.places = new Array(all.length).fill(0);
    const wanted = all.map((request, index) => {
      const { start, end } = candidate.rowsFor(request, request.isFold);
      return { start, end, isFold: request.isFold, riskFree: request.riskFree, index };
    });
    // Of two fits on the same rows the final one is kept, as its caveats count. A short fold has rules of its own.
    if (wanted.some((fit, at) => at > 0 && byAge(wanted[at - 1], fit) > 0)) wanted.sort(byAge);
    let last: Request | undefined;
    for (const fit of wanted) {
      const isSame = fit.end === last?.end && fit.riskFree === last.riskFree;
      if (!isSame || (fit.isFold !== last?.isFold && isShort(fit, candidate.excerpt))) this.fits.push(fit);
      last = fit;
      this.places[fit.index] = this.fits.length - 1;
    }
  }

  /** Hands `make` every fit that is not made yet, up to the one at `place`. */
  advance(place: number, make: (place: number, request: Request) => void): void {
    for (; this.#done <= place; this.#done++) make(this.#done, this.fits[this.#done]);
  }
}
