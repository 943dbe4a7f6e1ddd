import { Linkage } from "../clusters/chain";
import { clustersAmong } from "../clusters/tree";
import { Doubles, Ints, ints, zeros } from "../linalg/arrays";
import { fill } from "../linalg/vector";
import { givenModel, Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { isFailure, Status } from "../problem/status";
import { Allocator } from "./allocator";
import { BoundedUtility } from "./bounded-utility";
import { Hierarchical } from "./hierarchical";

/** Nested clustered optimization (López de Prado, 2019): the least long-only variance within each cluster, and then across them. */
@final
class Nco extends Hierarchical {
  private readonly within: BoundedUtility;
  private readonly across: BoundedUtility;
  /** Of the clusters' portfolios. It has room for as many as there are while no asset is constant. */
  private readonly clustered: Model;
  private readonly clusterOf: Ints;

  constructor(mandate: Mandate, linkage: Linkage, clusters: i32) {
    super(mandate, linkage, clusters);
    const n = mandate.limits.n;
    const most = clustersAmong(n, clusters);
    this.within = new BoundedUtility(n);
    this.across = new BoundedUtility(most);
    this.clustered = givenModel(zeros(most), zeros(most * most), most);
    this.clusterOf = ints(n);
    // A cluster whose assets hedge each other fully may be held.
    for (let a = 0; a < most; a++) this.clustered.nameCash(a);
  }

  readsMatrix(): bool {
    return true;
  }

  protected weigh(weights: Doubles, model: Model): Status {
    const tree = this.tree;
    const across = this.across;
    const most = this.clustered.n;
    const covariance = this.clustered.matrix();
    fill(covariance.values, 0, most * most);
    fill(across.high, 0, most);
    for (let first = 0, a = 0; first < tree.count; a++) {
      fill(this.within.high, 0, model.n);
      do {
        this.clusterOf[first] = a;
        this.within.high[tree.order[first++]] = 1;
      } while (first < tree.count && !tree.isCutAt(first));
      const status = this.within.solveAt(model, 0, true);
      if (isFailure(status)) return status;
      const own = this.within.solution.weights;
      model.multiply(this.spare, own);
      for (let k = 0; k < first; k++) {
        const i = tree.order[k];
        weights[i] += own[i];
        covariance.row(this.clusterOf[k])[a] += weights[i] * this.spare[i];
      }
      across.high[a] = 1;
    }
    covariance.mirror(0, most);
    for (let a = 0; a < most; a++) this.clustered.setVariance(a, covariance.row(a)[a], covariance.row(a)[a]);
    const status = across.solveAt(this.clustered, 0, true);
    for (let k = 0; k < tree.count; k++) weights[tree.order[k]] *= across.solution.weights[this.clusterOf[k]];
    return status;
  }
}

export function ncoAllocator(mandate: Mandate, linkage: Linkage, clusters: i32): Allocator {
  return new Nco(mandate, linkage, clusters);
}
