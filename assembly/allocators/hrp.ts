import { Linkage } from "../clusters/chain";
import { Doubles } from "../linalg/arrays";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Status } from "../problem/status";
import { Allocator } from "./allocator";
import { Hierarchical, shareOf } from "./hierarchical";

/** Hierarchical risk parity (López de Prado, 2016) halves each run, and splits its weight by the inverse of the halves' variances. */
@final
class Hrp extends Hierarchical {
  protected weigh(weights: Doubles, model: Model): Status {
    this.split(weights, model, 0, this.tree.count, 1.0);
    return Status.Solved;
  }

  private split(weights: Doubles, model: Model, first: i32, end: i32, weight: f64): void {
    if (end - first === 1) {
      weights[this.tree.order[first]] = weight;
      return;
    }
    const middle = first + ((end - first) >> 1);
    const share = shareOf(this.varianceOf(model, first, middle), this.varianceOf(model, middle, end));
    this.split(weights, model, first, middle, weight * share);
    this.split(weights, model, middle, end, weight * (1.0 - share));
  }
}

export function hrpAllocator(mandate: Mandate, linkage: Linkage, clusters: i32): Allocator {
  return new Hrp(mandate, linkage, clusters);
}
