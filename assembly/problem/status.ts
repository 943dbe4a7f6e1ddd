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
  /** The weights are as equal as the limits allow. */
  AllConstant = 6,
  /** A mix without variance defeats the objective. The weights hold that mix. */
  Riskless = 7,
  /** The objective improves with leverage, without end. */
  EndlessLeverage = 8,
  Infeasible = 9,
  NoConvergence = 10,
  NotFinite = 11,
}

/** Whether the weights are no answer. */
export function isFailure(status: Status): bool {
  return status >= Status.AllConstant;
}
