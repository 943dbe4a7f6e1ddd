import { larger, smaller } from "../linalg/vector";
import { resetWork, workDone } from "../solver/work";

/** The work that a search may take by default: about a second. */
const SEARCH_WORK: f64 = 7e9;
/** Swaps solve on few assets and gain much, so they get this share of that work even after a dear first portfolio. */
const SWAP_SHARE: f64 = 0.25;
/** Over the size of a node, the most nodes by default. Where the root holds many assets, more seldom change the answer. */
const SEARCH_BREADTH: f64 = 1.5e9;
/** A search that takes more nodes than this, or half of its default effort, starts over with the stronger bounds. */
const EASY_NODES: f64 = 400;

/** What a search may still do. A given limit counts only nodes. The default counts all work after the root, that of the heuristics too. */
@final
export class Effort {
  nodes: f64 = 0;
  private mostNodes: f64 = 0;
  private easyNodes: f64 = 0;
  private mostWork: f64 = 0;

  /** Starts from a root that holds some of n assets. A `maxNodes` of 0 asks for the default. */
  begin(maxNodes: f64, holdings: f64, n: f64): void {
    const isDefault = maxNodes === 0;
    const nodeSize = holdings * (n + (holdings * holdings) / 16.0) + 2e3;
    this.nodes = 1;
    this.mostNodes = isDefault ? larger(2, floor(SEARCH_BREADTH / nodeSize)) : maxNodes;
    this.easyNodes = smaller(isDefault ? 0.5 * this.mostNodes : maxNodes, EASY_NODES);
    this.mostWork = isDefault ? SEARCH_WORK : Infinity;
    resetWork();
  }

  get isSpent(): bool {
    return workDone() >= this.mostWork;
  }

  reserveSwaps(): void {
    this.mostWork = larger(this.mostWork, workDone() + SWAP_SHARE * SEARCH_WORK);
  }

  /** Without any portfolio, a default search ends only with its work. */
  persist(): void {
    if (this.mostWork < Infinity) this.mostNodes = Infinity;
  }

  /** The trial is the first search, on the plain bounds. */
  allowsNode(isTrial: bool): bool {
    if (isTrial) return this.nodes < this.easyNodes && 2.0 * workDone() < this.mostWork;
    return this.nodes < this.mostNodes && !this.isSpent;
  }
}
