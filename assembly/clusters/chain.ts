import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { larger } from "../linalg/vector";
import { Model } from "../moments/model";
import { Links } from "./links";

/** In the order of `LINKAGES` in `bindings/wasm/solver.ts`. */
export enum Linkage {
  Single,
  Average,
  Complete,
  Ward,
}

/**
 * Follows nearest neighbours until two are each other's, and merges those, in quadratic time (Murtagh, 1983). Distances
 * are √((1 - correlation) / 2), and squared for Ward's linkage, whose update is linear in the squares.
 */
@final
export class NeighbourChain extends Links {
  private readonly distances: Doubles;
  private readonly sizes: Doubles;
  private readonly chain: Ints;

  constructor(
    n: i32,
    private readonly linkage: Linkage,
  ) {
    super(n);
    this.distances = doubles(n * n + 1);
    this.sizes = doubles(n);
    this.chain = ints(n);
  }

  /** One asset stands for each cluster, and `live` keeps those in order. */
  find(model: Model, live: Ints, count: i32): void {
    const n = model.n;
    const chain = this.chain;
    for (let k = 0; k < count; k++) this.measure(model, live[k]);
    for (let length = 0; count > 1; ) {
      if (length === 0) chain[length++] = live[0];
      const last = chain[length - 1];
      const row = this.distances.from(last * n);
      // On a tie the one before wins, or the chain could run in a circle.
      const before = length > 1 ? chain[length - 2] : last;
      let nearest = before;
      let least = row[before];
      for (let k = 0; k < count; k++) {
        if (!(row[live[k]] < least)) continue;
        nearest = live[k];
        least = row[nearest];
      }
      if (nearest !== before) chain[length++] = nearest;
      else {
        length -= 2;
        this.merge(min(last, before), max(last, before), live, count--, n);
      }
    }
  }

  private measure(model: Model, i: i32): void {
    const covariances = model.row(i);
    const row = this.distances.from(i * model.n);
    const half = f64x2.splat(0.5);
    const twice = f64x2.splat(2.0 * model.risk[i]);
    // An odd count writes one entry into the next row, which is measured later or never read.
    for (let j = 0; j < model.n; j += 2) {
      const share = f64x2.div(covariances.pair(j), f64x2.mul(twice, model.risk.pair(j)));
      const square = f64x2.pmax(f64x2.splat(0), f64x2.sub(half, share));
      row.setPair(j, this.linkage === Linkage.Average ? f64x2.sqrt(square) : square);
    }
    row[i] = Infinity;
    this.sizes[i] = 1;
  }

  /** Cluster b takes in a, by the formulas of Lance and Williams. */
  private merge(a: i32, b: i32, live: Ints, count: i32, n: i32): void {
    const sizes = this.sizes;
    const linkage = this.linkage;
    const first = this.distances.from(a * n);
    const second = this.distances.from(b * n);
    const between = first[b];
    for (let k = 0, kept = 0; k < count; k++) {
      const i = live[k];
      if (i === a) continue;
      live[kept++] = i;
      if (i === b) continue;
      const own = linkage === Linkage.Ward ? sizes[i] : 0;
      const total = (sizes[a] + own) * first[i] + (sizes[b] + own) * second[i] - own * between;
      this.distances[i * n + b] = second[i] =
        linkage === Linkage.Complete ? larger(first[i], second[i]) : total / (sizes[a] + sizes[b] + own);
    }
    sizes[b] += sizes[a];
    this.neighbour[a] = b;
    this.closeness[a] = -between;
  }
}
