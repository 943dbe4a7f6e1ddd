import { checkInteger, checkOptions } from "../data/checks.ts";
import { listNames, type Warning } from "../data/errors.ts";
import type { Plan, Planner, Schedule } from "../data/schedule.ts";
import { rowName, type Span, sliceRows, type Table } from "../data/table.ts";
import { LiveNetwork, networkModule } from "../wasm/network.ts";
import type { NetworkName, NetworkSpec } from "./configurations.ts";
import { checkDailyReturns, checkStandaloneNetwork, trainOnHistory } from "./history.ts";

export interface NetworkStrategyOptions {
  /** Rows from one training to the next. Default 63, a quarter: three new samples. */
  retrainEvery?: number;
}

/**
 * Makes a network a strategy for `backtest`. It is trained afresh on the rows that the backtest allows
 * at its first decision, and again every `retrainEvery` rows. Each decision in between feeds the latest
 * `window` rows to the last network trained. After a diverged training it holds 1/N until the next one,
 * and a warning counts those.
 * @param network - A key of `NETWORKS`, or a spec. Its `window` is the network's input; the rows to
 * train on are the backtest's `window`.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * backtest(returns, { strategy: networkStrategy("ff-nn-sc-iv"), periods: 100 }).metrics.sharpe;
 */
export function networkStrategy(
  network: NetworkName | NetworkSpec,
  options: NetworkStrategyOptions = {},
): Planner {
  const spec = checkStandaloneNetwork(network);
  checkOptions("networkStrategy", options, ["retrainEvery"]);
  const retrainEvery = checkInteger("retrainEvery", options.retrainEvery ?? 63, 1);
  return { name: spec.name, plan: (schedule) => plan(spec, schedule, retrainEvery) };
}

/** Groups the decisions that one training serves. It uses the rows of the first. */
function groupByTraining(windows: readonly Span[], retrainEvery: number): Span[][] {
  const groups: Span[][] = [];
  for (const window of windows) {
    const group = groups.at(-1);
    if (group && window.end - group[0].end < retrainEvery) group.push(window);
    else groups.push([window]);
  }
  return groups;
}

/** Decisions x assets, or nothing if the training diverged. */
function decide(spec: Required<NetworkSpec>, target: Table, group: Span[]): Float64Array | undefined {
  const { start, end } = group[0];
  const returns = sliceRows(target, start, group[group.length - 1].end);
  checkDailyReturns(returns);
  return networkModule.run((job) => {
    const network = new LiveNetwork(job, spec, returns);
    if (trainOnHistory(network, sliceRows(target, start, end)).diverged) return undefined;
    return network.predict(group.map((window) => window.end - start));
  });
}

function plan(spec: Required<NetworkSpec>, { target, windows }: Schedule, retrainEvery: number): Plan {
  const assets = target.assets.length;
  const weights = new Float64Array(windows.length * assets).fill(1 / assets);
  const groups = groupByTraining(windows, retrainEvery);
  const diverged: string[] = [];
  let decisions = 0;
  for (const group of groups) {
    const decided = decide(spec, target, group);
    if (decided) weights.set(decided, decisions * assets);
    else diverged.push(rowName(target.dates, group[0].end - 1));
    decisions += group.length;
  }
  const warnings: Warning[] = [];
  if (diverged.length > 0) {
    const count = `${diverged.length} of ${groups.length} trainings (on rows up to ${listNames(diverged)})`;
    warnings.push({
      code: "diverged",
      message: `${spec.name} diverged in ${count}, and held 1/N after each`,
    });
  }
  return { weights, warnings };
}
