import { Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { fill } from "../linalg/vector";
import { Model } from "../moments/model";
import { Linkage, NeighbourChain } from "./chain";
import { Links } from "./links";
import { SingleLinkage } from "./single-linkage";

/** @param asked - 0 for the default. */
export function clustersAmong(assets: i32, asked: i32): i32 {
  return asked > 0 ? min(asked, assets) : i32(ceil(sqrt(0.5 * f64(assets))));
}

/** The assets that vary, clustered by their correlations. Every cluster is a run of `order`. */
@final
export class Tree {
  readonly order: Ints;
  count: i32 = 0;
  private readonly links: Links;
  /** Clusters are linked lists. `head` leads from any asset towards the first of its cluster. */
  private readonly head: Ints;
  private readonly tail: Ints;
  private readonly next: Ints;
  /**
   * For each first asset, when its cluster was formed: the older of two goes first, as in SciPy. For any other, how many
   * clusters were left once it was put behind the one before it.
   */
  private readonly age: Ints;
  private readonly ranking: Ranking;

  /** @param clusters - How many to cut it into, or 0 for the default. */
  constructor(
    n: i32,
    linkage: Linkage,
    private readonly clusters: i32,
  ) {
    this.links =
      linkage === Linkage.Single ? (new SingleLinkage(n) as Links) : new NeighbourChain(n, linkage);
    this.order = ints(n);
    this.head = ints(n);
    this.tail = ints(n);
    this.next = ints(n);
    this.age = ints(n);
    this.ranking = new Ranking(n);
  }

  grow(model: Model): void {
    const n = model.n;
    const links = this.links;
    this.count = 0;
    for (let i = 0; i < n; i++) {
      this.head[i] = this.tail[i] = this.age[i] = this.next[i] = i;
      if (!model.isConstant[i]) this.order[this.count++] = i;
    }
    fill(links.closeness, -Infinity, n);
    links.find(model, this.order, this.count);
    const merges = this.ranking.rank(links.closeness, n, -Infinity);
    for (let age = n; merges.remaining > 0; age++) {
      const i = merges.next();
      const a = this.headOf(i);
      const b = this.headOf(links.neighbour[i]);
      const front = this.age[a] < this.age[b] ? a : b;
      const back = a + b - front;
      this.next[this.tail[front]] = back;
      this.tail[front] = this.tail[back];
      this.head[back] = front;
      this.age[front] = age;
      this.age[back] = merges.remaining + 1;
    }
    for (let k = 0, i = this.headOf(this.order[0]); k < this.count; k++, i = this.next[i]) this.order[k] = i;
  }

  /** Whether a cluster other than the first begins at this place of `order`. */
  isCutAt(k: i32): bool {
    return this.age[this.order[k]] < clustersAmong(this.count, this.clusters);
  }

  /** Where the sides of a branch meet. It is `end` for a branch that is one cluster. */
  forkOf(first: i32, end: i32): i32 {
    let fork = first + 1;
    for (let k = fork + 1; k < end; k++) if (this.age[this.order[k]] < this.age[this.order[fork]]) fork = k;
    return fork < end && this.isCutAt(fork) ? fork : end;
  }

  /** It halves the way as it goes, or a long chain would take quadratic time. */
  private headOf(asset: i32): i32 {
    const head = this.head;
    let i = asset;
    while (head[i] !== i) {
      head[i] = head[head[i]];
      i = head[i];
    }
    return i;
  }
}
