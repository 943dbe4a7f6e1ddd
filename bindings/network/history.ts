/** Training on one unbroken history and deciding from it, as `trainNetwork` and backtests do. */
import { frequencyOf } from "../data/calendar.ts";
import { CrossfolioError } from "../data/errors.ts";
import { monthsOf } from "../data/months.ts";
import { checkNetwork, type NetworkName, type NetworkSpec } from "../data/networks.ts";
import { rowCount, rowName, type Table } from "../data/table.ts";
import type { LiveNetwork } from "../wasm/network.ts";
import { type Training, train } from "./fit.ts";

/** The last month is left out with fewer rows, as it has only begun. */
const LEAST_ROWS_IN_LAST_MONTH = 15;

/** Checks a network for use outside a study, where there is no test set to stop on. */
export function checkStandaloneNetwork(network: NetworkName | NetworkSpec): Required<NetworkSpec> {
  const spec = checkNetwork(network);
  if (spec.stopOn !== "test") return spec;
  throw new CrossfolioError(
    "option",
    'stopOn "test" has a meaning only in a study: use "validation" or "never"',
  );
}

/** Networks take ln(1 + x) of daily returns, and a month must hold enough rows for a variance. */
export function checkDailyReturns({ values, assets, dates }: Table): void {
  const frequency = frequencyOf(dates)?.name ?? "daily";
  if (frequency !== "daily") {
    throw new CrossfolioError("frequency", `a network needs daily returns, but these are ${frequency}`);
  }
  const at = values.findIndex((value) => value <= -1);
  if (at < 0) return;
  const cell = `asset ${assets[at % assets.length]} at ${rowName(dates, Math.floor(at / assets.length))}`;
  const fix = "give returns as fractions (0.01 is 1%), or drop that asset";
  throw new CrossfolioError("total-loss", `${cell} returns ${values[at]}, a loss of everything: ${fix}`);
}

/** Trains on every month of `history` that has a full window before it. The network's returns start with it. */
export function trainOnHistory(network: LiveNetwork, history: Table): Training {
  const rows = rowCount(history);
  const months = monthsOf(rows, history.dates).filter(
    ({ start }) => start >= network.spec.window && rows - start >= LEAST_ROWS_IN_LAST_MONTH,
  );
  return train(network, { training: [months], test: [], seed: 0 });
}
