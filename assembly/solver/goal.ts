/** What to optimise, in the terms of `Problem`. */
@final
export class Goal {
  /** 1 to minimise the tracking error in place of the variance. */
  trackingWeight: f64 = 0;
  /** Where this is finite, the goal is the highest gain within it, and the risk tolerance is found on the way. */
  maxVariance: f64 = Infinity;

  /** The risk tolerance may also be `TANGENCY`. */
  constructor(public riskTolerance: f64) {}
}
