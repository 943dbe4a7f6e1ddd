/** How an allocation ended. `bindings/wasm/status.ts` mirrors these numbers. */
export enum Status {
  Solved = 0,
  /** No portfolio has a positive excess mean. The least bad one was found, and is exact. */
  NoPositiveMean = 1,
  /** The same under limits, where it comes from a local search. */
  NoPositiveMeanSearched = 2,
  /** The rule knows no limits, so its weights were moved to the nearest that meet them. */
  Projected = 3,
  /** The target lies off the frontier; the nearer end was taken. */
  BelowFrontier = 4,
  AboveFrontier = 5,
  /** The search for few holdings spent its effort. The gap says how far from the best its answer can be. */
  Unproved = 6,
  /** The weights are as equal as the limits allow. */
  AllConstant = 7,
  /** A mix without variance defeats the objective. The weights hold that mix. */
  Riskless = 8,
  /** The objective improves with leverage, without end. */
  EndlessLeverage = 9,
  Infeasible = 10,
  NoConvergence = 11,
  NotFinite = 12,
  /** That search spent its effort before it found any portfolio. */
  NoneFound = 13,
  /** A mix has a gain but none of the risk that a ratio divides by. The weights hold that mix. */
  NoDownside = 14,
  /** The same under risk parity, which needs no gain. */
  NoRiskToShare = 15,
}

/** Whether the weights are no answer. */
export function isFailure(status: Status): bool {
  return status >= Status.AllConstant;
}
