import { Linkage } from "../clusters/chain";
import { Doubles } from "../linalg/arrays";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Status } from "../problem/status";
import { Allocator } from "./allocator";
import { Hierarchical, shareOf } from "./hierarchical";

/** Hierarchical equal risk contribution (Raffinot, 2018) follows the tree's own forks, down to its clusters. */
@final
class Herc extends Hierarchical {
  protected weigh(weights: Doubles, model: Model): Status {
    this.weighRun(weights, model, 0, this.tree.count);
    return Status.Solved;
  }

  /** Gives a run weights that sum to 1, and returns the sum of its clusters' variances. */
  private weighRun(weights: Doubles, model: Model, first: i32, end: i32): f64 {
    const tree = this.tree;
    const fork = tree.forkOf(first, end);
    if (fork === end) {
      const variance = this.varianceOf(model, first, end);
      for (let k = first; k < end; k++) weights[tree.order[k]] = this.run.values[k - first];
      return variance;
    }
    const left = this.weighRun(weights, model, first, fork);
    const right = this.weighRun(weights, model, fork, end);
    const share = shareOf(left, right);
    for (let k = first; k < end; k++) weights[tree.order[k]] *= k < fork ? share : 1.0 - share;
    return left + right;
  }
}

export function hercAllocator(mandate: Mandate, linkage: Linkage, clusters: i32): Allocator {
  return new Herc(mandate, linkage, clusters);
}
