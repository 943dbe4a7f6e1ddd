/** The program of a worker thread. The build bundles it into a string, which `pool.ts` starts. */
import workerpool from "workerpool";
import { computeBatch } from "./compute.ts";
import { backtestSetting } from "./setting.ts";

let current: unknown;

/** The data comes with its first task only. */
const keepingData =
  <Data, Task, Result>(work: (data: Data, task: Task) => Result) =>
  (task: Task, data?: Data): Result => {
    current = data ?? current;
    return work(current as Data, task);
  };

workerpool.worker({ compute: keepingData(computeBatch), backtest: keepingData(backtestSetting) });
