import { Doubles } from "../linalg/arrays";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Hinges } from "./hinges";

/** How a term's hinges stand to its risk, at their optimum. */
export enum Fit {
  Exact,
  /** They were under it, and more have been added. */
  Extended,
  /** The same for a risk that curves, whose curvature is then taken anew. */
  Moved,
  /** They were extended, but weights are known that clearly raise the ratio, which is all that a round of one needs. */
  Enough,
  /** Another form will serve better, which needs a new start. */
  Outgrown,
}

/**
 * A risk as a total of hinges, which need not be all of its own: `refine` adds those that an optimum shows to be
 * missing. The objective pays `price` for each unit by which the total exceeds `max`. For its own risk that is 1 for
 * every unit. For a limit the price rises until the total is within it (an exact penalty), or until it is all
 * that a soft limit asks.
 */
export abstract class Term {
  limit: ScenarioLimit | null = null;
  max: f64 = -Infinity;
  /** 1 over `max`, -1 under it, and 0 while the total is held on it. */
  side: f64 = 1;
  price: f64 = 1;
  /** A limit's price, over the size of the rest of the objective. It is kept from one solve to the next. */
  urgency: f64 = 0;
  /** The total's weight in the Lagrangian: from 0 up to the price. */
  multiplier: f64 = 1;
  /** What the total exceeds the risk by. */
  protected shift: f64 = 0;

  constructor(readonly hinges: Hinges) {}

  /** Whether the hinges only estimate the risk, and so may lie above it. */
  get isSample(): bool {
    return false;
  }

  /** Takes new scenarios or bounds, in the form that suits a start from these weights. */
  abstract begin(weights: Doubles): void;

  /** Takes all variables at an optimum of the hinges, which has this many free weights. */
  abstract refine(x: Doubles, freeWeights: i32): Fit;

  /** Adds the curvature that its risk has at x, if any, to the objective. `isExact` says that its hinges meet the risk there. */
  bend(_x: Doubles, _isExact: bool): void {}

  /** Writes the weights that were `Enough`. */
  writeBest(_out: Doubles): void {}

  /** Writes the weights that the last optimum gives to the scenarios. */
  abstract certify(): void;

  /** Makes the hinges for the weights in x, and writes its own variables there. */
  protected abstract load(x: Doubles): void;

  start(x: Doubles): void {
    this.load(x);
    if (this.limit) this.max = (this.limit as ScenarioLimit).max + this.shift;
  }

  excessAt(x: Doubles): f64 {
    return this.hinges.total(x) - this.max;
  }
}
