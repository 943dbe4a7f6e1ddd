/** Reads the files and does the sums, off the page's thread. */
import type { Data, Job } from "./messages.ts";
import { solveOrders, solveTradeOff } from "./orders.ts";
import { race } from "./race.ts";
import { read } from "./read.ts";
import { solveBacktest, solveFrontier, solvePortfolio } from "./solve.ts";
import { attempt } from "./wording.ts";

export const TASKS = {
  read,
  portfolio: solvePortfolio,
  frontier: solveFrontier,
  backtest: solveBacktest,
  orders: solveOrders,
  tradeOff: solveTradeOff,
  race,
};

let data: Data;

self.onmessage = async ({ data: job }: MessageEvent<Job>) => {
  data = job.data ?? data;
  const report = (value: unknown): void => self.postMessage({ value, isPartial: true });
  self.postMessage(await attempt<unknown>(() => TASKS[job.task](job.input as never, data, report)));
};
