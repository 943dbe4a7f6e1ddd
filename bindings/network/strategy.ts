import { checkInteger, checkOptions } from "../data/checks.ts";
import { listNames } from "../data/errors.ts";
import type { NetworkName, NetworkSpec } from "../data/networks.ts";
import { rowName, type Span, sliceRows, type Table } from "../data/table.ts";
import { excerptOf, widen } from "../decisions/market.ts";
import type { Decide, Policy, Remarks, Run } from "../decisions/protocol.ts";
import { LiveNetwork, networkModule } from "../wasm/network.ts";
import { checkDailyReturns, checkStandaloneNetwork, trainOnHistory } from "./history.ts";

export interface NetworkStrategyOptions {
  /** Rows from one training to the next. Default 63, a quarter: three new samples. */
  retrainEvery?: number;
}

/**
 * Makes a network a strategy for `backtest`. It is trained afresh on the rows that the backtest allows
 * at its first decision, and again every `retrainEvery` rows. Each decision in between feeds the latest
 * `window` rows to the last network trained. After a diverged training it holds 1/N until the next one,
 * and a warning counts those. It knows the assets that were eligible when it was trained: one that leaves gets no
 * weight, and one that joins waits for the next training.
 * @param network - A key of `NETWORKS`, or a spec. Its `window` is the network's input; the rows to
 * train on are the backtest's `window`.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * backtest(returns, { strategy: networkStrategy("ff-nn-sc-iv"), periods: 100 }).metrics.sharpe;
 */
export function networkStrategy(
  network: NetworkName | NetworkSpec,
  options: NetworkStrategyOptions = {},
): Policy {
  const spec = checkStandaloneNetwork(network);
  checkOptions("networkStrategy", options, ["retrainEvery"]);
  const retrainEvery = checkInteger("retrainEvery", options.retrainEvery ?? 63, 1);
  return { name: spec.name, follow: (run, ask) => follow(spec, retrainEvery, run, ask) };
}

/** What one training decides, for each of the windows that it serves. */
interface Forecast {
  /** The assets that it was trained on. */
  columns: readonly number[];
  windows: readonly Span[];
  /** Windows x columns, or nothing if the training diverged. */
  weights: Float64Array | undefined;
}

/** Trains on the first of `windows`. The weights for each owe nothing to later rows, so all come from one job. */
function forecast(
  spec: Required<NetworkSpec>,
  target: Table,
  windows: readonly Span[],
  columns: readonly number[],
): Forecast {
  const { start, end } = windows[0];
  const returns = excerptOf(target, { start, end: windows[windows.length - 1].end }, columns);
  checkDailyReturns(returns);
  const weights = networkModule.run((job) => {
    const network = new LiveNetwork(job, spec, returns);
    if (trainOnHistory(network, sliceRows(returns, 0, end - start)).diverged) return undefined;
    return network.predict(windows.map((window) => window.end - start));
  });
  return { columns, windows, weights };
}

/** A network's weights for `columns`, without the assets that are no longer eligible, so that their sizes sum to 1 again. */
export function holdEligible(
  weights: Float64Array,
  columns: readonly number[],
  eligible: readonly number[],
  out: Float64Array,
): Float64Array {
  widen(weights, columns, out);
  const isEligible = new Set(eligible);
  const gone = columns.filter((column) => !isEligible.has(column));
  if (gone.length === 0) return out;
  for (const column of gone) out[column] = 0;
  const size = out.reduce((total, weight) => total + Math.abs(weight), 0);
  for (let column = 0; column < out.length && size > 0; column++) out[column] /= size;
  return out;
}

function follow(
  spec: Required<NetworkSpec>,
  retrainEvery: number,
  { target: { table }, windows }: Run,
  ask: (decide: Decide) => void,
): Remarks {
  const weights = new Float64Array(table.assets.length);
  const diverged: string[] = [];
  let latest: Forecast | undefined;
  let [asked, trainedAt, trainings] = [0, 0, 0];
  ask(({ window, eligible }) => {
    const index = asked++;
    weights.fill(0);
    if (eligible.length === 0) return { weights };
    if (!latest || index >= trainedAt + latest.windows.length) {
      let end = index;
      while (end < windows.length && windows[end].end - window.end < retrainEvery) end++;
      latest = forecast(spec, table, windows.slice(index, end), eligible);
      trainedAt = index;
      trainings++;
      if (!latest.weights) diverged.push(rowName(table.dates, window.end - 1));
    }
    const { columns } = latest;
    const own = latest.weights?.subarray((index - trainedAt) * columns.length);
    if (own) return { weights: holdEligible(own, columns, eligible, weights) };
    for (const column of eligible) weights[column] = 1 / eligible.length;
    return { weights };
  });
  const count = `${diverged.length} of ${trainings} trainings (on rows up to ${listNames(diverged)})`;
  const message = `${spec.name} diverged in ${count}, and held 1/N after each`;
  return { warnings: diverged.length > 0 ? [{ code: "diverged", message }] : [] };
}
