/** How a fit ended. Mirrors `assembly/problem/status.ts`. */
export const Status = {
  solved: 0,
  noPositiveMean: 1,
  noPositiveMeanSearched: 2,
  projected: 3,
  belowFrontier: 4,
  aboveFrontier: 5,
  unproved: 6,
  allConstant: 7,
  riskless: 8,
  endlessLeverage: 9,
  infeasible: 10,
  noConvergence: 11,
  notFinite: 12,
  noneFound: 13,
  noDownside: 14,
  noRiskToShare: 15,
} as const;

export type Status = (typeof Status)[keyof typeof Status];

/** Whether the weights are no answer. */
export const isFailure = (status: Status): boolean => status >= Status.allConstant;

/** Whether no weights were found that meet the limits. */
export const isUnmet = (status: Status): boolean =>
  status === Status.infeasible || status === Status.noneFound;

/** Stands for an infinite bound: an answer that reaches it has no finite optimum. Mirrors `assembly/problem/limits.ts`. */
export const MAX_LEVERAGE = 1e6;
