/** `crossfolio/account`: from lots and cash to proved orders, with whole shares, fees and tax. */
import { ordersModule } from "../wasm/orders.ts";

export type { LimitLevel, OrderBinding } from "../orders/types.ts";
export type { Progress } from "../pool/progress.ts";
export { type RebalanceAllOptions, rebalanceAll } from "./all.ts";
export { explain } from "./explain.ts";
export type { AccountRunner } from "./jobs.ts";
export { rebalance } from "./rebalance.ts";
export type { RebalanceStrategyOptions } from "./rebalancer.ts";
export { rebalanceStrategy } from "./strategy.ts";
export type * from "./types.ts";

/**
 * Optional. Compiles the search for orders now rather than on first use, or, on a host that forbids compiling, takes
 * `crossfolio/orders.wasm` precompiled. `wholeShares` uses the same module.
 */
export function init(module?: WebAssembly.Module): void {
  ordersModule.init(module);
}
