import { Doubles, doubles, zeros } from "../linalg/arrays";
import { padded } from "../linalg/matrix";
import { Ranking } from "../linalg/ranking";
import { absoluteSum, areEqual, copy, dot } from "../linalg/vector";
import { Model } from "../moments/model";
import { firstMembers } from "../plan";
import { SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { DenseCurvature } from "./dense-curvature";
import { Problem, TANGENCY } from "./problem";
import { Search } from "./search";
import { Segments } from "./segments";
import { Slopes } from "./slopes";
import { Subproblem } from "./subproblem";
import { ACCEPTABLE, OPTIMALITY } from "./tolerances";

/** The fewest violators that join in a round. */
const LATER_RECRUITS: i32 = 32;
/** Up to this many weights on a cap or a kink all join at the start. Of more, most will never move. */
const FEW_NONZEROS: i32 = 64;
/** Further rounds on the same members, where the outsiders' covariances lost digits by cancellation. */
const MOST_REFINEMENTS: i32 = 2;
/** In place of a status: so many weights must join that solving on all of them serves better. */
export const OUTGROWN: Status = -1;

/**
 * Solves on a few promising weights, prices all the others with one product, admits those that would
 * help, and repeats. An optimum in which few weights move thus never needs most of the covariance.
 */
@final
export class WorkingSet {
  readonly search: Search;
  /** Of all weights, at the last answer. */
  readonly slopes: Slopes;
  dualResidual: f64 = NaN;
  readonly part: Subproblem;
  private readonly segments: Segments;
  private readonly origin: Doubles;
  /** Sx, and the x for which it holds. */
  private readonly product: Doubles;
  private readonly priced: Doubles;
  private isPriced: bool = false;
  /** Whether a round costs less than a member, so that none joins on the chance of saving one. */
  private isPricingCheap: bool = false;
  /** How much each weight promises, by the last pricing. */
  private readonly priorities: Doubles;
  private readonly spare: Doubles;
  private readonly ranking: Ranking;

  constructor(
    private readonly problem: Problem,
    mostMembers: i32,
  ) {
    const n = problem.limits.n;
    const rows = problem.limits.rows;
    const part = new Subproblem(problem, mostMembers);
    this.part = part;
    this.search = new Search(
      new ActiveSet(
        part.problem,
        new DenseCurvature(part.covariance, mostMembers + 1, rows),
        mostMembers + 1,
      ),
    );
    this.slopes = new Slopes(problem, n, 0);
    this.segments = new Segments(problem, n);
    this.origin = doubles(n);
    this.product = doubles(n);
    this.priced = doubles(n);
    this.priorities = zeros(n + 1);
    this.spare = doubles(mostMembers + 1);
    this.ranking = new Ranking(n);
  }

  /**
   * Optimises `weights`, which meet their bounds, in place. `scores` ranks the weights to try first.
   * One that `persists` is outgrown only if its start is.
   */
  solve(weights: Doubles, model: Model, goal: f64, scores: Doubles, persists: bool): Status {
    const part = this.part;
    this.isPricingCheap = model.keepColumns(weights, this.priorities);
    this.begin(weights, goal === TANGENCY && this.scoreByLast(model) ? this.priorities : scores);
    const firstSize = part.size;
    for (let refinements = 0; refinements <= MOST_REFINEMENTS; ) {
      if (part.size > part.mostMembers || model.outgrows(persists ? firstSize : part.size)) return OUTGROWN;
      model.foresee(this.priorities);
      if (part.describe(weights, model)) {
        if (!this.isPriced) this.multiply(weights, model);
        part.couple(this.priced, this.product, this.spare);
      }
      const status = this.search.solve(part.weights, goal);
      part.answer(weights);
      if (status === Status.Riskless || status === Status.NoConvergence) return status;
      let violators = this.price(weights, model);
      if (violators === 0 && this.search.isAtTop) violators = this.priceTop(weights, model);
      if (violators > 0) this.recruit(this.priorities, this.recruitsWanted(weights, violators));
      else if (this.dualResidual <= ACCEPTABLE) return status;
      else refinements++;
    }
    return Status.NoConvergence;
  }

  /**
   * Scores each weight by what it would add to the last answer, under the present gains and the last covariance. That
   * foresees the next optimum far better than a weight's own ratio does. Returns false where there is no such answer.
   */
  private scoreByLast(model: Model): bool {
    const n = model.n;
    const gains = this.problem.gain.coefficients;
    const gain = this.isPriced ? dot(gains, this.priced, n) : 0;
    if (!(gain > 0)) return false;
    const tolerance = dot(this.product, this.priced, n) / gain;
    for (let i = 0; i < n; i++)
      this.priorities[i] = model.isConstant[i]
        ? -f64.MAX_VALUE
        : (tolerance * gains[i] - this.product[i]) / model.risk[i];
    return true;
  }

  private begin(weights: Doubles, scores: Doubles): void {
    const problem = this.problem;
    const limits = problem.limits;
    const part = this.part;
    let nonzeros = 0;
    this.isPriced = false;
    copy(this.origin, weights, limits.n);
    part.clear();
    for (let i = 0; i < limits.n; i++) {
      if (weights[i] === limits.low[i]) continue;
      if (problem.isInterior(i, weights[i])) part.admit(i);
      else nonzeros += i32(weights[i] !== 0);
    }
    for (let i = 0; i < limits.n && nonzeros > 0 && nonzeros <= FEW_NONZEROS; i++)
      if (!part.isMember[i] && weights[i] !== 0 && weights[i] > limits.low[i]) part.admit(i);
    // A row that is missed needs about one more weight to meet it, and as many again to choose from.
    let missed = 0;
    for (let r = 1; r < limits.rows; r++) missed += i32(limits.row(r).miss(weights, limits.n) > SHORTFALL);
    const first = this.isPricingCheap ? i32(part.size === 0) : firstMembers(limits.n);
    this.recruit(scores, max(first, 2 * missed));
  }

  /** Admits at least `count` outsiders by falling score, in whole tiles. */
  private recruit(scores: Doubles, count: i32): void {
    const part = this.part;
    const n = this.problem.limits.n;
    const wanted = min(this.isPricingCheap ? part.size + count : padded(part.size + count), n);
    if (wanted === part.size) return;
    const ranking = this.ranking.rank(scores, n, -Infinity);
    while (part.size < wanted && ranking.remaining > 0) {
      const i = ranking.next();
      if (!part.isMember[i]) part.admit(i);
    }
    for (let i = 0; part.size < wanted; i++) if (!part.isMember[i]) part.admit(i);
  }

  /** Near misses join too, which often saves a pass. Where most members are of use, the set grows by leaps. */
  private recruitsWanted(weights: Doubles, violators: i32): i32 {
    const part = this.part;
    const n = this.problem.limits.n;
    let used = 0;
    for (let k = 0; k < part.size; k++) {
      const i = part.members[k];
      used += i32(weights[i] !== this.origin[i] || this.problem.isInterior(i, weights[i]));
    }
    const leap = 6 * part.size > n ? n : 3 * part.size;
    const most = 3 * used > 2 * part.size ? leap : max(LATER_RECRUITS, used);
    return min(this.isPricingCheap ? violators : violators + (violators >> 1) + 4, most);
  }

  private multiply(weights: Doubles, model: Model): void {
    if (this.isPriced && areEqual(weights, this.priced, model.n)) return;
    model.multiply(this.product, weights);
    copy(this.priced, weights, model.n);
    this.isPriced = true;
  }

  /** An outsider may gain more than any member, and yet not pay at the risk tolerance where the search ended. */
  private priceTop(weights: Doubles, model: Model): i32 {
    this.search.proveTop();
    this.part.scatter(weights, this.search.solver.tableau.x);
    const violators = this.price(weights, model);
    this.part.scatter(weights, this.part.weights);
    return violators;
  }

  /** Sets `dualResidual`, scores each weight by its violation, and counts the outsiders that matter. */
  private price(weights: Doubles, model: Model): i32 {
    const limits = this.problem.limits;
    const solver = this.search.solver;
    const slopes = this.slopes;
    if (solver.lagrangian.hasRisk) {
      if (this.part.size === limits.n) this.part.scatter(this.product, solver.risk.product);
      else this.multiply(weights, model);
    }
    if (this.problem.hasKinks) this.segments.fixAll(weights);
    slopes.measure(solver.lagrangian, this.product, this.segments);
    const violations = this.priorities;
    const isMember = this.part.isMember;
    let violators = 0;
    let residual = solver.dualResidual;
    slopes.writeViolations(violations, weights);
    for (let i = 0, n = limits.n; i < n; i++) {
      if (violations[i] > residual) residual = violations[i];
      violators += i32(violations[i] > OPTIMALITY) & (isMember[i] ^ 1);
    }
    this.dualResidual = Number.isNaN(absoluteSum(slopes.values, limits.n)) ? Infinity : residual;
    return violators;
  }
}
