/** The exports of the module that searches for orders. `bindings/wasm/orders.ts` gives their types. */
export { release, reserve } from "../arena";
export { ordersProgram, searchOrders } from "./search";
export { splitCovariance } from "./split";
