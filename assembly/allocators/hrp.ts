import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { Sparse } from "../linalg/sparse";
import { fill, larger, scale, sum } from "../linalg/vector";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Allocator } from "./allocator";

/**
 * Hierarchical risk parity (López de Prado, 2016). Assets are ordered by single linkage on their
 * correlations; each run is then halved, and its weight split by the inverse of the halves' variances.
 */
@final
class Hrp extends Allocator {
  private readonly order: Ints;
  /** The spanning tree: each asset's most correlated neighbour on the way to the root, and that correlation. */
  private readonly neighbour: Ints;
  private readonly closeness: Doubles;
  /** Clusters are linked lists. `head` leads from any asset towards the first of its cluster. */
  private readonly head: Ints;
  private readonly tail: Ints;
  private readonly next: Ints;
  /** For each first asset, when its cluster was formed. The older of two goes first, as in SciPy. */
  private readonly age: Ints;
  private readonly ranking: Ranking;
  private readonly run: Sparse;

  constructor(mandate: Mandate) {
    super(mandate, false);
    const n = mandate.limits.n;
    this.order = ints(n);
    this.neighbour = ints(n);
    this.closeness = doubles(n);
    this.head = ints(n);
    this.tail = ints(n);
    this.next = ints(n);
    this.age = ints(n);
    this.ranking = new Ranking(n);
    this.run = new Sparse(n);
  }

  readsMatrix(): bool {
    return true;
  }

  protected choose(solution: Solution, model: Model): Status {
    const weights = solution.weights;
    const count = model.n - model.constants;
    this.spanTree(model);
    const root = this.order[0];
    this.linkClusters(model.n);
    for (let k = 0, i = this.headOf(root); k < count; k++, i = this.next[i]) this.order[k] = i;
    fill(weights, 0, model.n);
    this.split(weights, model, 0, count, 1.0);
    return this.moveWithinLimits(weights);
  }

  /** Prim's algorithm: single linkage merges along the edges of this tree, the closest first. */
  private spanTree(model: Model): void {
    const waiting = this.order;
    model.expectManyProducts();
    let count = 0;
    for (let i = 0; i < model.n; i++) if (!model.isConstant[i]) waiting[count++] = i;
    fill(this.closeness, -Infinity, model.n);
    for (let joined = 1; joined < count; joined++) {
      const newest = waiting[joined - 1];
      const covariances = model.row(newest);
      let best = joined;
      for (let k = joined; k < count; k++) {
        const i = waiting[k];
        const correlation = covariances[i] / (model.risk[newest] * model.risk[i]);
        if (correlation > this.closeness[i]) {
          this.closeness[i] = correlation;
          this.neighbour[i] = newest;
        }
        if (this.closeness[i] > this.closeness[waiting[best]]) best = k;
      }
      const chosen = waiting[best];
      waiting[best] = waiting[joined];
      waiting[joined] = chosen;
    }
  }

  private linkClusters(n: i32): void {
    for (let i = 0; i < n; i++) this.head[i] = this.tail[i] = this.age[i] = this.next[i] = i;
    const edges = this.ranking.rank(this.closeness, n, -Infinity);
    for (let age = n; edges.remaining > 0; age++) {
      const i = edges.next();
      const a = this.headOf(i);
      const b = this.headOf(this.neighbour[i]);
      const front = this.age[a] < this.age[b] ? a : b;
      const back = a + b - front;
      this.next[this.tail[front]] = back;
      this.tail[front] = this.tail[back];
      this.head[back] = front;
      this.age[front] = age;
    }
  }

  private headOf(asset: i32): i32 {
    let i = asset;
    while (this.head[i] !== i) i = this.head[i];
    return i;
  }

  private split(weights: Doubles, model: Model, first: i32, end: i32, weight: f64): void {
    if (end - first === 1) {
      weights[this.order[first]] = weight;
      return;
    }
    const middle = first + ((end - first) >> 1);
    const left = this.varianceOf(model, first, middle);
    const right = this.varianceOf(model, middle, end);
    const share = left + right > 0 ? right / (left + right) : 0.5;
    this.split(weights, model, first, middle, weight * share);
    this.split(weights, model, middle, end, weight * (1.0 - share));
  }

  /** Of a run of assets, weighted by their inverse variances. */
  private varianceOf(model: Model, first: i32, end: i32): f64 {
    const run = this.run;
    run.count = 0;
    for (let k = first; k < end; k++)
      run.push(this.order[k], 1.0 / (model.risk[this.order[k]] * model.risk[this.order[k]]));
    scale(run.values, 1.0 / sum(run.values, run.count), run.values, run.count);
    return larger(0, model.varianceOf(run));
  }
}

export function hrpAllocator(mandate: Mandate): Allocator {
  return new Hrp(mandate);
}
