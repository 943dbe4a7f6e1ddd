import { Doubles, doubles, NONE } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { clamp, copy, larger, smaller } from "../linalg/vector";
import { Incumbent } from "./incumbent";
import { Program, Segment } from "./program";
import { FIRST_WIDTH, Relaxation } from "./relaxation";
import { Node } from "./tree";

/** A gap that is good enough, just under 0.01 basis points. While the search has cost next to nothing, it is the second. */
const TOLERANCE: f64 = 9e-7;
const FINE_TOLERANCE: f64 = 1e-9;
/** In multiplications, of which a core does about four a nanosecond. */
const FINE_WORK: f64 = 4e6;
const DEFAULT_WORK: f64 = 1.1e8;
/** A large program gets this many times the work of its root. */
const ROOTS: f64 = 2;
/** While there are no orders at all, the default effort is this many times as large. */
const PERSISTENCE: f64 = 8;
/** The share of the work that goes to finding orders. */
const FINDING: f64 = 0.3;
/** Branching hardly ever closes a gap this wide, and better orders then matter more. */
const FAR: f64 = 5e-5;
const FINDING_WHEN_FAR: f64 = 0.6;
/** The shares of `Relaxation.solve`. The root's bound and prices serve the whole search. */
const ROOT_SHARE: f64 = 0.03;
const NODE_SHARE: f64 = 0.5;
/** A node's smoothing starts at this share of its way to the cutoff. */
const NODE_WIDTH: f64 = 0.2;
/** Nodes keep their prices until these are this many numbers. Later ones start from an ancestor's. */
const KEPT_PRICES: i32 = 1 << 23;

/** Branch and bound, the lowest bound first. It splits the range of the variable whose hesitation hides the most. */
@final
class Search {
  readonly relaxation: Relaxation;
  readonly incumbent: Incumbent;
  readonly root: Node;
  nodes: i32 = 0;
  /** The lowest bound of the nodes that are closed. */
  private closed: f64 = Infinity;
  private open: Node | null = null;
  /** By run: what the root's prices prove of any orders that use it. */
  private readonly floors: Doubles;
  private keptPrices: i32 = 0;
  private findingWork: f64 = 0;
  private rootWork: f64 = 0;

  constructor(
    private readonly program: Program,
    ceiling: f64,
    private readonly maxNodes: f64,
  ) {
    const relaxation = new Relaxation(program);
    this.relaxation = relaxation;
    this.floors = doubles(program.firstRuns[program.n]);
    this.incumbent = new Incumbent(program, relaxation, ceiling);
    this.root = Node.root(relaxation.dual.prices);
  }

  get work(): f64 {
    return this.relaxation.dual.work + this.incumbent.work;
  }

  /** Returns the least objective that any orders can have. */
  run(): f64 {
    let node: Node | null = this.root;
    while (node) {
      node = this.visit(node);
      const isSpent = this.maxNodes > 0 ? f64(this.nodes) >= this.maxNodes : this.workLeft <= 0;
      // Until there are orders it goes on down, as only whole branches lead to them.
      if (node && !this.incumbent.isFound && !isSpent) continue;
      const top = Node.merge(this.open, node);
      if (!top) break;
      if (isSpent || top.bound >= this.cutoff) return smaller(this.closed, top.bound);
      this.open = top.rest;
      node = top;
    }
    return this.closed;
  }

  private get workLeft(): f64 {
    if (this.maxNodes > 0) return Infinity;
    return (
      larger(DEFAULT_WORK, ROOTS * this.rootWork) * (this.incumbent.isFound ? 1.0 : PERSISTENCE) - this.work
    );
  }

  private get tolerance(): f64 {
    return this.work < FINE_WORK ? FINE_TOLERANCE : TOLERANCE;
  }

  private get cutoff(): f64 {
    return this.incumbent.value - (this.incumbent.isFound ? this.tolerance : 0);
  }

  /** Closes a node, or branches. It then opens one child and returns the other, which is the likelier. */
  private visit(node: Node): Node | null {
    const relaxation = this.relaxation;
    const isRoot = this.nodes++ === 0;
    const width = smaller(FIRST_WIDTH, NODE_WIDTH * (this.cutoff - node.bound));
    node.writeRanges(relaxation.ranges);
    if (!isRoot) this.closed = smaller(this.closed, relaxation.ranges.dropRuns(this.floors, this.cutoff));
    relaxation.solve(node.prices, width, this.cutoff, isRoot ? ROOT_SHARE : NODE_SHARE, 0.1 * this.tolerance);
    node.bound = larger(node.bound, relaxation.bound);
    if (isRoot) {
      this.rootWork = this.work;
      relaxation.writeFloors(this.floors);
    }
    let variable = node.bound < this.cutoff ? relaxation.mostStrained() : -1;
    if (variable < 0 && node.bound < this.cutoff) {
      this.incumbent.round();
      // The climb has stalled short of the limits. A finer split can still show that they cannot be met.
      if (!this.incumbent.isFound) variable = relaxation.answers.forceChoice();
    }
    if (variable >= 0 || isRoot) this.keepPrices(node);
    if (variable < 0) {
      this.closed = smaller(this.closed, node.bound);
      return null;
    }
    const choice = relaxation.answers.choice(variable);
    const likelier = node.child(variable, choice, choice.chance > 0.5);
    this.open = Node.merge(this.open, node.child(variable, choice, choice.chance <= 0.5));
    const isFar = this.incumbent.value - node.bound > FAR;
    if (this.findingWork <= (isFar ? FINDING_WHEN_FAR : FINDING) * this.work) {
      const before = this.work;
      this.incumbent.improve(this.root.bound, 0.5 * clamp(this.workLeft, 0, before));
      this.findingWork += this.work - before;
    }
    return likelier;
  }

  private keepPrices(node: Node): void {
    const count = this.program.risk.rank + this.program.rows;
    if (this.keptPrices > KEPT_PRICES) return;
    this.keptPrices += count;
    node.prices = doubles(count);
    copy(node.prices, this.relaxation.dual.prices, count);
  }

  /** Writes the rows' prices, and what they and the factors' charge for each move. Whole numbers have only the root's. */
  writePrices(rows: Doubles, slopes: Doubles): void {
    const incumbent = this.incumbent;
    const dual = this.relaxation.dual;
    dual.moveTo(incumbent.isFound && incumbent.wholes === 0 ? incumbent.prices : this.root.prices);
    copy(rows, dual.rowPrices, this.program.rows);
    copy(slopes, dual.slopes, this.program.n);
  }
}

/**
 * @param risk - As `splitCovariance` writes it. The other tables are those of `Program`, and are written to.
 */
export function ordersProgram(
  n: i32,
  assets: i32,
  rank: i32,
  risk: Doubles,
  hasGram: bool,
  curved: i32,
  rows: i32,
  rowTable: usize,
  variables: usize,
  segments: Segment,
  bends: Doubles,
  offsets: Doubles,
  coefficients: Doubles,
): Program {
  const split = new LowRank(Matrix.over(risk.from(n), rank), rank, risk);
  const gram = hasGram ? risk.from(n + n * rank) : NONE;
  return new Program(
    n,
    assets,
    split,
    gram,
    curved,
    rows,
    rowTable,
    variables,
    segments,
    bends,
    offsets,
    coefficients,
  );
}

/**
 * Returns whether it found orders. `out` gets the bound, the nodes and the work; and then x, the slopes, and the rows' prices.
 * @param start - Values that the variables can take, or none.
 * @param maxNodes - 0 for the default effort.
 */
export function searchOrders(
  out: Doubles,
  program: Program,
  start: Doubles,
  ceiling: f64,
  maxNodes: f64,
): bool {
  const n = program.n;
  const search = new Search(program, ceiling, maxNodes);
  if (start !== NONE) search.incumbent.offer(start);
  out[0] = search.run();
  out[1] = search.nodes;
  out[2] = search.work;
  copy(out.from(3), search.incumbent.x, n);
  search.writePrices(out.from(3 + 2 * n), out.from(3 + n));
  return search.incumbent.isFound;
}
