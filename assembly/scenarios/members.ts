import { Doubles } from "../linalg/arrays";
import { Hinges } from "./hinges";
import { Term } from "./term";

/**
 * Numbers all that a face may have as a member: the weights, each term's slacks and threshold, the rows, each term's
 * total, and then the hinges, which take turns by term.
 */
@final
export class Members {
  /** Of terms. */
  readonly count: i32;
  firstRow: i32 = 0;
  firstTotal: i32 = 0;
  firstHinge: i32 = 0;
  readonly mostVariables: i32;

  constructor(
    readonly terms: StaticArray<Term>,
    readonly n: i32,
    private readonly rows: i32,
  ) {
    let variables = n;
    for (let k = 0; k < terms.length; k++) variables += terms[k].hinges.mostSlacks + 1;
    this.mostVariables = variables;
    this.count = terms.length;
  }

  /** Room for a face's free variables, as much again that is held, and a pair that waits. */
  get mostInFace(): i32 {
    return 2 * this.mostVariables + 2;
  }

  /** Starts the terms at the weights in x, and puts their own variables after those. */
  start(x: Doubles): void {
    this.firstRow = this.n;
    for (let k = 0; k < this.count; k++) {
      this.hinges(k).first = this.firstRow;
      this.terms[k].start(x);
      this.firstRow = this.hinges(k).threshold + 1;
    }
    this.firstTotal = this.firstRow + this.rows;
    this.firstHinge = this.firstTotal + this.count;
  }

  hinges(k: i32): Hinges {
    return this.terms[k].hinges;
  }

  /** Hinge t of term k. */
  hinge(k: i32, t: i32): i32 {
    return this.firstHinge + t * this.count + k;
  }

  /** The index of the term that a total or a hinge belongs to. */
  owner(id: i32): i32 {
    return this.count === 1 ? 0 : (id - this.firstTotal) % this.count;
  }

  termOf(id: i32): Term {
    return this.terms[this.owner(id)];
  }

  /** Of a hinge, within its term. */
  indexOf(id: i32): i32 {
    return this.count === 1 ? id - this.firstHinge : (id - this.firstHinge) / this.count;
  }

  /** Of a total or a hinge, in variable j. */
  coefficient(id: i32, j: i32): f64 {
    const hinges = this.termOf(id).hinges;
    return id < this.firstHinge ? hinges.slope(j) : hinges.coefficient(this.indexOf(id), j);
  }

  /** The least that a term's own variable may be. None has an upper bound. */
  leastOf(j: i32): f64 {
    for (let k = 0; k < this.count; k++) if (j === this.hinges(k).threshold) return -Infinity;
    return 0;
  }

  countHinges(): i32 {
    let count = 0;
    for (let k = 0; k < this.count; k++) count += this.hinges(k).count;
    return count;
  }
}
