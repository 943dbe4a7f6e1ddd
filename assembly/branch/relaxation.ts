import { Doubles } from "../linalg/arrays";
import { Model } from "../moments/model";
import { Limits } from "../problem/limits";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Selection } from "./selection";

/** A convex problem, as branch and bound needs it: solved again and again under other bounds. */
export interface Relaxation {
  /** Solves within these limits, from the solution's weights, which it first moves within their bounds. */
  optimizeWithin(limits: Limits, solution: Solution, model: Model): Status;

  /** What the last solve made least, in the user's units: a risk, or minus a utility or a ratio. */
  loss(solution: Solution): f64;

  writeMultipliers(solution: Solution): void;

  /** Readies the model for many solves, of about this many holdings. */
  beginSearch(model: Model, holdings: i32): void;

  /** Readies `bound`, which is dear enough to wait until a search proves hard. Returns false if there is none. */
  beginBounds(model: Model, weights: Doubles): bool;

  /** A floor under the loss of every portfolio of a selection, above that of a solve. It moves the weights. */
  bound(solution: Solution, selection: Selection): f64;
}
