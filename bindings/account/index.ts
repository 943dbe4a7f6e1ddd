/** `crossfolio/account`: from lots and cash to proved orders, with whole shares, fees and tax. */
export type { LimitLevel, OrderBinding } from "../orders/types.ts";
export type { Progress } from "../pool/progress.ts";
export { type RebalanceAllOptions, rebalanceAll } from "./all.ts";
export { explain } from "./explain.ts";
export type { AccountRunner } from "./jobs.ts";
export { rebalance } from "./rebalance.ts";
export type * from "./types.ts";
