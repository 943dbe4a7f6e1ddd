import { Doubles, doubles, NONE } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { copy, larger } from "../linalg/vector";
import { Model } from "../moments/model";
import { Limits } from "../problem/limits";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { Effort } from "./effort";
import { Relaxation } from "./relaxation";
import { OPEN, OUT, Selection } from "./selection";

/** Losses that differ by less than this share are the same. A proof holds to this precision. */
const SAME_LOSS: f64 = 1e-10;
/** The outsiders that a swap search tries after its last success, and the holdings that it tries to drop for each. */
const ENTERING: i32 = 24;
const LEAVING: i32 = 3;
/** For each so many holdings under the least position, one more is rounded before the next solve. */
const ROUNDED_ALONE: i32 = 16;
/** Holdings in surplus beyond this many leave at once: solving on more is dear, and the swaps can bring any back. */
const MOST_SURPLUS: i32 = 500;

/** The best portfolio so far, and the heuristics that find it. A good one lets the search prune from its start. */
@final
export class Incumbent {
  readonly weights: Doubles;
  /** Infinite while there is none. */
  loss: f64 = Infinity;
  private readonly selection: Selection;
  private readonly scores: Doubles;
  private readonly ranking: Ranking;
  private readonly sizes: Doubles;
  private readonly bySize: Ranking;
  private readonly widened: Doubles;

  constructor(
    private readonly relaxation: Relaxation,
    private readonly effort: Effort,
    like: Selection,
  ) {
    const n = like.limits.n;
    this.weights = doubles(n);
    this.selection = new Selection(like.limits, like.maxAssets, like.minPosition);
    this.scores = doubles(n);
    this.ranking = new Ranking(n);
    this.sizes = doubles(n);
    this.bySize = new Ranking(n);
    this.widened = doubles(n);
  }

  /** A bound from here up cannot hide a better portfolio. */
  get cutoff(): f64 {
    return this.loss < Infinity ? this.loss - SAME_LOSS * abs(this.loss) : Infinity;
  }

  /** Keeps a portfolio if it is the best so far, and returns whether it was. */
  offer(weights: Doubles, loss: f64): bool {
    if (!(loss < this.cutoff)) return false;
    this.loss = loss;
    copy(this.weights, weights, this.selection.limits.n);
    return true;
  }

  /** Starts afresh, from the optimum that `solution` holds and from the assets of `hint`, unless it is `NONE`. */
  seek(solution: Solution, model: Model, given: Limits, hint: Doubles): void {
    this.loss = Infinity;
    this.selection.begin(given);
    this.thin(solution, model);
    if (hint !== NONE) {
      this.selection.reset();
      copy(solution.weights, hint, given.n);
      this.dropSmallest(solution.weights, this.selection.surplus(hint));
      for (let i = 0; i < given.n; i++) if (hint[i] === 0) this.dropIfOpen(i);
      if (this.solve(solution, model) < Infinity) this.thin(solution, model);
    }
    this.effort.reserveSwaps();
    this.improve(solution, model);
  }

  /** Swaps one asset for another, or adds or drops one, for as long as that helps and the effort lasts. */
  improve(solution: Solution, model: Model): void {
    while (this.loss < Infinity && !this.effort.isSpent && this.swap(solution, model));
  }

  /** Solves on the best portfolio's assets, which leaves the proof for those in `solution`. */
  restore(solution: Solution, model: Model): Status {
    this.selection.adopt(this.weights);
    copy(solution.weights, this.weights, model.n);
    return this.relaxation.optimizeWithin(this.selection.limits, solution, model);
  }

  /**
   * Drops the smallest holdings a few at a time, and then rounds those under the least position up or down.
   * It always goes on to a portfolio, in longer strides once the effort is spent.
   */
  private thin(solution: Solution, model: Model): void {
    const selection = this.selection;
    const weights = solution.weights;
    for (let next = selection.nextAsset(weights); next >= 0; next = selection.nextAsset(weights)) {
      const surplus = selection.surplus(weights);
      if (surplus > 0) {
        // Others would only take the place of those that leave.
        for (let i = 0; i < model.n; i++) if (weights[i] === 0) this.dropIfOpen(i);
        this.dropSmallest(
          weights,
          this.effort.isSpent ? surplus : max((surplus + 3) >> 2, surplus - MOST_SURPLUS),
        );
      } else {
        let small = 0;
        for (let i = 0; i < model.n; i++) small += i32(weights[i] !== 0 && selection.isInGap(i, weights[i]));
        for (let left = small / (this.effort.isSpent ? 2 : ROUNDED_ALONE); left >= 0 && next >= 0; left--) {
          const isKept = abs(weights[next]) >= 0.5 * selection.minPosition;
          selection.choose(next, isKept ? selection.sideOf(next, weights[next]) : OUT);
          next = selection.nextAsset(weights);
        }
      }
      if (this.solve(solution, model) === Infinity) return;
    }
    selection.adopt(weights);
    this.offer(weights, this.solve(solution, model));
  }

  private swap(solution: Solution, model: Model): bool {
    const selection = this.selection;
    const weights = solution.weights;
    const entering = this.rankOutsiders(solution, model);
    for (let tried = 0; tried < ENTERING && entering.remaining > 0; tried++) {
      if (this.effort.isSpent) return false;
      const i = entering.next();
      selection.adopt(this.weights);
      selection.choose(i, selection.sideOf(i, -solution.multipliers(model.n)[i]));
      copy(weights, this.weights, model.n);
      const loss = this.solve(solution, model);
      if (selection.slots >= 0 && this.offer(weights, loss)) return true;
      if ((loss < this.cutoff || selection.minPosition > 0) && this.replace(solution, model, i)) return true;
    }
    selection.adopt(this.weights);
    copy(weights, this.weights, model.n);
    return selection.minPosition > 0 && this.replace(solution, model, -1);
  }

  /** Tries the selection without each of its smallest holdings, other than the one that just entered. */
  private replace(solution: Solution, model: Model, entered: i32): bool {
    const selection = this.selection;
    const n = model.n;
    copy(this.widened, solution.weights, n);
    for (let i = 0; i < n; i++) {
      const mayLeave = i !== entered && selection.isHeld(i) && selection.mayLeave(i);
      this.sizes[i] = mayLeave ? -abs(this.widened[i]) : -Infinity;
    }
    const leaving = this.bySize.rank(this.sizes, n, -Infinity);
    for (let tried = 0; tried < LEAVING && leaving.remaining > 0; tried++) {
      const i = leaving.next();
      const choice = selection.choices[i];
      selection.choose(i, OUT);
      copy(solution.weights, this.widened, n);
      if (this.offer(solution.weights, this.solve(solution, model))) return true;
      selection.choose(i, choice);
    }
    return false;
  }

  /** By how steeply each would lower the loss, for its risk. */
  private rankOutsiders(solution: Solution, model: Model): Ranking {
    const selection = this.selection;
    const slopes = solution.multipliers(model.n);
    for (let i = 0; i < model.n; i++) slopes[i] = 0;
    this.restore(solution, model);
    this.relaxation.writeMultipliers(solution);
    for (let i = 0; i < model.n; i++) {
      const isCandidate = this.weights[i] === 0 && slopes[i] !== 0 && selection.canHold(i, slopes[i] < 0);
      this.scores[i] = isCandidate ? abs(slopes[i]) / larger(model.risk[i], f64.MIN_NORMAL_VALUE) : -Infinity;
    }
    return this.ranking.rank(this.scores, model.n, -Infinity);
  }

  private dropSmallest(weights: Doubles, count: i32): void {
    const n = this.selection.limits.n;
    for (let i = 0; i < n; i++)
      this.sizes[i] = this.selection.choices[i] === OPEN && weights[i] !== 0 ? -abs(weights[i]) : -Infinity;
    const ranking = this.bySize.rank(this.sizes, n, -Infinity);
    for (let k = 0; k < count; k++) this.selection.choose(ranking.next(), OUT);
  }

  private dropIfOpen(i: i32): void {
    if (this.selection.choices[i] === OPEN) this.selection.choose(i, OUT);
  }

  /** The loss within the selection, which is infinite where there is no answer. */
  private solve(solution: Solution, model: Model): f64 {
    const status = this.relaxation.optimizeWithin(this.selection.limits, solution, model);
    return isFailure(status) ? Infinity : this.relaxation.loss(solution);
  }
}
