import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { copy, countNonzero, larger, smaller } from "../linalg/vector";
import { Model } from "../moments/model";
import { Limits } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { Effort } from "./effort";
import { Incumbent } from "./incumbent";
import { Relaxation } from "./relaxation";
import { OPEN, OUT, Selection } from "./selection";

const OUT_BIT: i32 = 30;
const ROOT_ROUNDS: i32 = 12;

/** An asset whose other choices wait their turn, and the node at which it was branched on. */
@final
class Branch {
  asset: i32 = 0;
  /** One bit for each piece that is left, and after them one for leaving it out. */
  untried: i32 = 0;
  decided: i32 = 0;
  bound: f64 = 0;
  /** Beyond the last branch, this is room that earlier ones left. */
  next: Branch | null = null;

  constructor(
    readonly weights: Doubles,
    readonly previous: Branch | null,
  ) {}
}

/**
 * Limits the number and the size of holdings, depth first. It holds the largest open asset and later leaves it out:
 * the first needs no new solve, and the second raises the bound most. Only holding deepens the stack.
 */
@final
export class BranchAndBound {
  private readonly selection: Selection;
  private readonly incumbent: Incumbent;
  private readonly effort: Effort;
  private readonly ranking: Ranking;
  /** The assets that have been decided, in order. */
  private readonly trail: Ints;
  private decided: i32 = 0;
  /** The first stands under the stack, and holds the root. */
  private readonly root: Branch;
  private top: Branch;
  /** The least bound of the nodes that were neither solved nor pruned. */
  private openBound: f64 = Infinity;
  private hasBounds: bool = false;
  private isUnbounded: bool = false;

  constructor(
    private readonly relaxation: Relaxation,
    private readonly mandate: Mandate,
  ) {
    const selection = new Selection(mandate.limits, mandate.maxAssets, mandate.minPosition);
    const root = new Branch(doubles(mandate.limits.n), null);
    const effort = new Effort();
    this.selection = selection;
    this.effort = effort;
    this.incumbent = new Incumbent(relaxation, effort, selection);
    this.ranking = new Ranking(mandate.limits.n);
    this.trail = ints(mandate.limits.n);
    this.root = root;
    this.top = root;
  }

  /**
   * Optimises the solution's weights within `given`, and sets its gap. `hint` may hold weights whose assets are
   * worth a try. The problem is left with the bounds of the assets chosen, for which the multipliers hold.
   */
  solve(solution: Solution, model: Model, given: Limits, hint: Doubles): Status {
    const selection = this.selection;
    const incumbent = this.incumbent;
    const effort = this.effort;
    if (!selection.begin(given) || !selection.canInvest(this.ranking)) return Status.Infeasible;
    const status = this.relaxation.optimizeWithin(selection.limits, solution, model);
    solution.optimalityGap = status === Status.NoPositiveMeanSearched ? Infinity : 0;
    if (status === Status.Infeasible || selection.nextAsset(solution.weights) < 0) return status;
    const holdings = countNonzero(solution.weights, model.n);
    this.root.bound = this.boundOf(status, solution);
    copy(this.root.weights, solution.weights, model.n);
    this.hasBounds = this.isUnbounded = false;

    this.relaxation.beginSearch(model, holdings);
    effort.begin(this.mandate.maxNodes, holdings, model.n);
    incumbent.seek(solution, model, given, hint);
    if (incumbent.loss === Infinity) effort.persist();
    let bound = this.search(solution, model, true);
    if (bound < incumbent.cutoff && effort.allowsNode(false) && !this.isUnbounded) {
      this.hasBounds = this.relaxation.beginBounds(model, this.root.weights);
      if (this.hasBounds) this.tightenRoot(solution, model);
      bound = larger(bound, this.search(solution, model, false));
    }
    if (this.isUnbounded) return Status.Riskless;
    if (incumbent.loss === Infinity) return bound < Infinity ? Status.NoneFound : Status.Infeasible;
    solution.optimalityGap = bound < incumbent.cutoff ? (incumbent.loss - bound) / abs(incumbent.loss) : 0;
    return incumbent.restore(solution, model);
  }

  /** A search that is cut short mostly leaves the root's own bound open, so that one is worth a few rounds. */
  private tightenRoot(solution: Solution, model: Model): void {
    this.selection.reset();
    copy(solution.weights, this.root.weights, model.n);
    for (let round = 0; round < ROOT_ROUNDS && this.selection.slots > 0; round++)
      this.root.bound = larger(this.root.bound, this.relaxation.bound(solution, this.selection));
  }

  /** Searches from the root for as long as the effort allows. Returns the least bound of what it left open. */
  private search(solution: Solution, model: Model, isTrial: bool): f64 {
    const weights = solution.weights;
    this.selection.reset();
    this.decided = 0;
    this.top = this.root;
    this.openBound = Infinity;
    copy(weights, this.root.weights, model.n);
    let bound = this.root.bound;
    let isSolved = !this.hasBounds && this.selection.slots > 0;
    while (isSolved || (this.effort.allowsNode(isTrial) && !this.isUnbounded)) {
      if (!isSolved) bound = this.solveNode(solution, model, bound);
      if (bound < this.incumbent.cutoff) isSolved = this.branch(weights, bound) && !this.hasBounds;
      else if (this.backtrack(weights)) {
        bound = this.top.bound;
        // A branch without a further choice makes room for its children.
        if (this.top.untried === 0) this.top = this.top.previous as Branch;
        isSolved = false;
      } else return this.openBound;
    }
    for (let open = this.top; open !== this.root; open = open.previous as Branch)
      if (open.untried !== 0) bound = smaller(bound, open.bound);
    return smaller(bound, this.openBound);
  }

  /** Returns the node's bound, given its parent's. It is infinite where nothing is left to branch on. */
  private solveNode(solution: Solution, model: Model, inherited: f64): f64 {
    const selection = this.selection;
    const incumbent = this.incumbent;
    let bound = inherited;
    this.effort.nodes++;
    if (selection.slots === 0) this.closeSelection();
    else if (this.hasBounds) {
      bound = larger(bound, this.relaxation.bound(solution, selection));
      if (bound >= incumbent.cutoff || selection.surplus(solution.weights) > 0) return bound;
    }
    const status = this.relaxation.optimizeWithin(selection.limits, solution, model);
    bound = larger(bound, this.boundOf(status, solution));
    if (bound >= incumbent.cutoff || selection.nextAsset(solution.weights) >= 0) return bound;
    if (status === Status.Riskless) this.isUnbounded = true;
    if (isFailure(status) || status === Status.NoPositiveMeanSearched)
      this.openBound = smaller(this.openBound, bound);
    if (!isFailure(status) && incumbent.offer(solution.weights, this.relaxation.loss(solution)))
      incumbent.improve(solution, model);
    return Infinity;
  }

  private boundOf(status: Status, solution: Solution): f64 {
    if (status === Status.Infeasible) return Infinity;
    // A local search bounds nothing, but a ratio without a gain is at most 0.
    if (status === Status.NoPositiveMeanSearched) return 0;
    return isFailure(status) ? -Infinity : this.relaxation.loss(solution);
  }

  /** Holds the next asset, and stacks its other choices. Returns whether the weights still solve the node. */
  private branch(weights: Doubles, bound: f64): bool {
    const selection = this.selection;
    const n = selection.limits.n;
    const asset = selection.nextAsset(weights);
    const side = selection.sideOf(asset, weights[asset]);
    const other = selection.sideOf(asset, side === 0 ? 1 : -1);
    if (!this.top.next) this.top.next = new Branch(doubles(n), this.top);
    const top = this.top.next as Branch;
    top.asset = asset;
    top.untried = (1 << OUT_BIT) | (i32(other !== side) << other);
    top.decided = this.decided;
    top.bound = bound;
    copy(top.weights, weights, n);
    this.top = top;
    this.decide(asset, side);
    return (
      selection.slots > 0 &&
      weights[asset] >= selection.limits.low[asset] &&
      weights[asset] <= selection.limits.high[asset]
    );
  }

  /** Takes the next untried choice that may still pay, with its parent's weights. Returns false if there is none. */
  private backtrack(weights: Doubles): bool {
    while (this.top !== this.root && (this.top.untried === 0 || this.top.bound >= this.incumbent.cutoff))
      this.top = this.top.previous as Branch;
    const top = this.top;
    if (top === this.root) return false;
    const choice = ctz(top.untried);
    top.untried &= ~(1 << choice);
    while (this.decided > top.decided) this.selection.choose(this.trail[--this.decided], OPEN);
    this.decide(top.asset, choice === OUT_BIT ? OUT : choice);
    copy(weights, top.weights, this.selection.limits.n);
    return true;
  }

  private closeSelection(): void {
    for (let i = 0; i < this.selection.limits.n; i++)
      if (this.selection.choices[i] === OPEN) this.decide(i, OUT);
  }

  private decide(asset: i32, choice: i32): void {
    this.trail[this.decided++] = asset;
    this.selection.choose(asset, choice);
  }
}
