/** `crossfolio/network`: neural portfolio strategies, in a WebAssembly module of their own. */
import { networkModule } from "../wasm/network.ts";

export { type Configuration, NETWORKS, type NetworkName, type NetworkSpec } from "../data/networks.ts";
export { type Allocation, Network, trainNetwork } from "./model.ts";
export { type NetworkStrategyOptions, networkStrategy } from "./strategy.ts";

/**
 * Optional. Compiles the networks' WebAssembly now rather than on first use, or, on a host that forbids
 * compiling, takes `crossfolio/network.wasm` precompiled.
 */
export function init(module?: WebAssembly.Module): void {
  networkModule.init(module);
}
