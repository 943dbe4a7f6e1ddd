import { appended, Doubles, doubles, Ints, ints, NONE, zeros } from "../linalg/arrays";
import { copy, dot, larger, scale } from "../linalg/vector";
import { UNBOUNDED } from "../problem/limits";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Quadratic } from "../solver/quadratic";
import { LIMIT_MET } from "../solver/tolerances";
import { measureOf } from "./measure";
import { Objective } from "./objective";
import { Term } from "./term";

/** Newton's method ends on a function that is linear in pieces, and needs this many steps only for the rest. */
const MOST_STEPS: i32 = 50;
/** Its first step, from far away, cancels to this share, and must not pass the root. */
const FIRST_ERROR: f64 = 1e-8;

/** A mandate's limits on risks of scenarios. Each is a term of hinges or, for the semivariance, a limit on its square. */
@final
export class RiskLimits {
  /** Those of the limits, and then the objective's own. */
  readonly terms: StaticArray<Term>;
  /** How many are squares. They come first among the problem's limits on risk. */
  readonly squares: i32;
  /** Each limit's place among the terms, or the complement of that among the squares. */
  private readonly places: Ints;
  private readonly scaled: Doubles;
  private readonly slopes: Doubles;

  constructor(
    private readonly objective: Objective,
    readonly all: StaticArray<ScenarioLimit>,
    ownTerm: Term | null,
  ) {
    const n = objective.scenarios.n;
    const places = ints(all.length);
    let terms = new StaticArray<Term>(0);
    for (let k = 0; k < all.length; k++) {
      const term = measureOf(all[k]).term(objective);
      places[k] = term ? terms.length : ~objective.problem.riskLimits;
      if (term) {
        term.limit = all[k];
        terms = appended<Term>(terms, term);
      } else {
        const square = new Quadratic();
        // Without a pull of its own, the driver would take it for a limit on the variance.
        square.pull = zeros(n);
        objective.problem.addRiskLimit(square);
      }
    }
    this.terms = ownTerm ? appended<Term>(terms, ownTerm) : terms;
    this.squares = objective.problem.riskLimits;
    this.places = places;
    this.scaled = doubles(all.length > 0 ? n : 0);
    this.slopes = doubles(all.length > 0 ? n : 0);
  }

  /** The sum of the squares' multipliers. */
  get shortfallWeight(): f64 {
    let total = 0.0;
    for (let k = 0; k < this.squares; k++) total += this.square(k).multiplier;
    return total;
  }

  /** Whether any held the last optimum back. */
  get hasPrice(): bool {
    for (let k = 0; k < this.all.length; k++)
      if (this.places[k] >= 0 && this.terms[this.places[k]].multiplier > 0) return true;
    return this.shortfallWeight > 0;
  }

  isSquare(risk: Quadratic): bool {
    for (let k = 0; k < this.squares; k++) if (this.square(k) === risk) return true;
    return false;
  }

  /** Takes the limits as they are now. */
  pose(): void {
    for (let k = 0; k < this.all.length; k++)
      if (this.places[k] < 0) this.square(~this.places[k]).limitRoot(this.all[k].max, this.all[k].price);
  }

  areMet(x: Doubles): bool {
    for (let k = 0; k < this.all.length; k++)
      if (!(this.excessOf(k, x) <= LIMIT_MET * abs(this.all[k].max))) return false;
    return true;
  }

  /** What the soft limits that are made of hinges take from the gain. */
  penaltyOfHinges(x: Doubles): f64 {
    let total = 0.0;
    for (let k = 0; k < this.all.length; k++)
      if (this.places[k] >= 0 && this.all[k].price < Infinity)
        total += this.all[k].price * larger(0, this.excessOf(k, x));
    return total;
  }

  /** As `Objective.evaluate` does, for a square. Its gradient takes a pass over the rows. */
  evaluate(square: Quadratic, x: Doubles, needsGradient: bool): Doubles {
    const scenarios = this.objective.scenarios.hold(x);
    square.value = scenarios.weighShortfalls();
    if (!needsGradient) return NONE;
    scenarios.combine(this.slopes);
    scale(this.slopes, -1.0 / f64(scenarios.count), this.slopes, scenarios.n);
    return this.slopes;
  }

  /** Writes each limit's value at an answer, whose multipliers are yet to be found. */
  describe(x: Doubles): void {
    for (let k = 0; k < this.all.length; k++) {
      this.all[k].value = measureOf(this.all[k]).weigh(this.objective.scenarios.hold(x));
      this.all[k].multiplier = NaN;
    }
  }

  /** Writes each limit's multiplier at the last optimum, x, times a factor, and the weights that prove its risk. */
  certify(x: Doubles, factor: f64): void {
    const scenarios = this.objective.scenarios;
    for (let k = 0; k < this.all.length; k++) {
      const limit = this.all[k];
      const place = this.places[k];
      if (place >= 0) limit.multiplier = factor * this.terms[place].multiplier;
      else if (this.objective.shortfallWeight === 0) limit.multiplier = 0;
      else
        limit.multiplier =
          factor * this.square(~place).multiplier * measureOf(limit).weigh(scenarios.hold(x));
      if (limit.multiplier === 0) continue;
      if (place >= 0) this.terms[place].certify();
      copy(limit.reserveWeights(scenarios.count), scenarios.weights, scenarios.count);
    }
  }

  /** The largest factor on these weights that keeps all limits. */
  roomToScale(x: Doubles): f64 {
    const scenarios = this.objective.scenarios;
    let room = UNBOUNDED;
    for (let k = 0; k < this.all.length; k++) {
      const limit = this.all[k];
      // The excess is convex in the factor, so Newton's steps approach its root from above.
      for (let step = 0; step < MOST_STEPS && room > 1; step++) {
        scale(this.scaled, room, x, scenarios.n);
        const excess = this.excessOf(k, this.scaled);
        if (excess <= LIMIT_MET * abs(limit.max)) break;
        scenarios.combine(this.slopes);
        const slope = -dot(this.slopes, x, scenarios.n);
        room = slope > 0 ? (room - excess / slope) * (step === 0 ? 1.0 + FIRST_ERROR : 1) : 1;
      }
    }
    return room;
  }

  private excessOf(k: i32, x: Doubles): f64 {
    return measureOf(this.all[k]).weigh(this.objective.scenarios.hold(x)) - this.all[k].max;
  }

  private square(k: i32): Quadratic {
    return this.objective.problem.riskLimit(k);
  }
}
