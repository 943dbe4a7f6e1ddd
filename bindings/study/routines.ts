/** What threads do for studies and comparisons. */
import { computeBatch } from "./compute.ts";
import { backtestSetting } from "./setting.ts";

export const COMPUTE = { name: "compute", perform: computeBatch };
export const BACKTEST = { name: "backtest", perform: backtestSetting };
