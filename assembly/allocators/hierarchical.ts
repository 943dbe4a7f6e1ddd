import { Linkage } from "../clusters/chain";
import { Tree } from "../clusters/tree";
import { Doubles } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { fill, larger, scale, sum } from "../linalg/vector";
import { Model } from "../moments/model";
import { treeReadsMatrix } from "../plan";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { Allocator } from "./allocator";

/** A rule that weighs the assets along the tree of their correlations, and knows no limits. */
export abstract class Hierarchical extends Allocator {
  protected readonly tree: Tree;
  /** The weights that `varianceOf` last gave to a run. */
  protected readonly run: Sparse;

  constructor(
    mandate: Mandate,
    private readonly linkage: Linkage,
    clusters: i32,
  ) {
    super(mandate, false);
    this.tree = new Tree(mandate.limits.n, linkage, clusters);
    this.run = new Sparse(mandate.limits.n);
  }

  /** Writes weights that sum to 1 over zeros. */
  protected abstract weigh(weights: Doubles, model: Model): Status;

  readsMatrix(): bool {
    return this.linkage !== Linkage.Single || treeReadsMatrix(this.mandate.limits.n);
  }

  protected choose(solution: Solution, model: Model): Status {
    this.tree.grow(model);
    fill(solution.weights, 0, model.n);
    const status = this.weigh(solution.weights, model);
    return isFailure(status) ? status : this.moveWithinLimits(solution.weights);
  }

  /** Of a run of assets, weighted by their inverse variances. */
  protected varianceOf(model: Model, first: i32, end: i32): f64 {
    const run = this.run;
    const order = this.tree.order;
    run.count = 0;
    for (let k = first; k < end; k++) run.push(order[k], 1.0 / (model.risk[order[k]] * model.risk[order[k]]));
    scale(run.values, 1.0 / sum(run.values, run.count), run.values, run.count);
    return larger(0, model.varianceOf(run));
  }
}

/** What one side of a fork gets: the other's share of their risks. */
export function shareOf(own: f64, other: f64): f64 {
  return own + other > 0 ? other / (own + other) : 0.5;
}
