/** How a fit ended. Mirrors `assembly/problem/status.ts`. */
export const Status = {
  solved: 0,
  noPositiveMean: 1,
  noPositiveMeanSearched: 2,
  projected: 3,
  belowFrontier: 4,
  aboveFrontier: 5,
  allConstant: 6,
  riskless: 7,
  endlessLeverage: 8,
  infeasible: 9,
  noConvergence: 10,
  notFinite: 11,
} as const;

export type Status = (typeof Status)[keyof typeof Status];

/** Whether the weights are no answer. */
export const isFailure = (status: Status): boolean => status >= Status.allConstant;

/** Stands for an infinite bound: an answer that reaches it has no finite optimum. Mirrors `assembly/problem/limits.ts`. */
export const MAX_LEVERAGE = 1e6;
