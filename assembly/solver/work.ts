import { Curvature } from "./curvature";
import { Tableau } from "./tableau";

/** What the calls and choices of a step take, beside its arithmetic: in all, and for each weight. */
export const STEP_WORK: f64 = 1500;
export const WEIGHT_WORK: f64 = 30;
/** A typical number of factors, which are read in place of S, and of the products that a jump takes. */
const FACTOR_LINES: f64 = 50;
const PRODUCTS_A_JUMP: f64 = 30;

/**
 * A count of the work done, by which a search can stop at the same point on every machine. Each method adds what a
 * step of its own size takes, in multiply-adds on data in the cache, of which a core does several billion a second.
 */
let work: f64 = 0;

export function countWork(multiplyAdds: f64): void {
  work += multiplyAdds;
}

export function resetWork(): void {
  work = 0;
}

/** Since the last reset. */
export function workDone(): f64 {
  return work;
}

/** A step of the active-set method reads a line of S for each free weight, all rows, and its factor. */
export function countStep(tableau: Tableau, curvature: Curvature): void {
  const lines = linesOf(tableau, curvature);
  const rows = f64(tableau.rows);
  work +=
    STEP_WORK + f64(tableau.n) * (WEIGHT_WORK + lines + 2.0 * rows) + 2.0 * (lines * lines + rows * rows);
}

export function countFactor(tableau: Tableau, curvature: Curvature): void {
  const lines = linesOf(tableau, curvature);
  work += STEP_WORK + f64(tableau.size) * lines * (8.0 + lines / 12.0);
}

/** What a solve takes beside its steps: it sets up a working set, and prices all weights. */
export function countSolve(n: f64, nonzeros: f64): void {
  work += 2.0 * STEP_WORK + n * (3.0 * WEIGHT_WORK + 2.0 * nonzeros);
}

export function countJump(tableau: Tableau, curvature: Curvature): void {
  work += PRODUCTS_A_JUMP * f64(tableau.n) * (WEIGHT_WORK + linesOf(tableau, curvature));
}

function linesOf(tableau: Tableau, curvature: Curvature): f64 {
  return curvature.findsFaces ? FACTOR_LINES : tableau.size;
}
