/** A study and its workers, in this process. */
import { onTestFinished, vi } from "vitest";
import { rasCscv } from "../../../bindings/study/index.ts";
import { redisQueue, serveQueue } from "../../../bindings/study/node/index.ts";
import { market } from "../market.ts";

export const universe = market(12, 900);
export const options = {
  sizes: [3, 5],
  portfolios: 3,
  strategies: ["min-variance", { kind: "lstm-nn-sc-i", width: 16, epochs: 20 }],
};
export const local = await rasCscv(universe, options);
export const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

/** Serves in this process until stopped, or until the test ends. */
export function serve(url, more) {
  const controller = new AbortController();
  const worker = { done: 0, warnings: [] };
  const serving = serveQueue(url, {
    workers: 1,
    signal: controller.signal,
    onProgress: (progress) => Object.assign(worker, progress),
    onWarning: ({ code }) => worker.warnings.push(code),
    ...more,
  });
  worker.stop = () => {
    controller.abort();
    return serving;
  };
  onTestFinished(worker.stop);
  return worker;
}

export function submit(url, changes) {
  const study = { done: 0, warnings: [] };
  const runner = redisQueue(url, { onWarning: (warning) => study.warnings.push(warning) });
  const onProgress = (progress) => Object.assign(study, progress);
  study.result = rasCscv(universe, { ...options, runner, onProgress, ...changes });
  return study;
}
