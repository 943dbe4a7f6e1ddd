/** What listings and delistings cost a backtest, against a complete table of as many assets as are live. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readReturns, writeCsv } from "../../dist/csv/index.js";
import { type BacktestOptions, backtest, type Table } from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { factorMarket, readData } from "../markets.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const FLAGS = "--strategy min-variance,hrp --window 252 --periods 1000 --rebalance month --cost 10bp";
const [MEMBERS, ROWS] = [640, 1257];

/** A quarter of the assets list late, and a quarter end early. */
function simulatedMembers(): Table {
  const market = factorMarket(MEMBERS, ROWS);
  const values = market.values.map((value, at) => {
    const [row, column] = [Math.floor(at / MEMBERS), at % MEMBERS];
    const change = (column * ROWS) / MEMBERS;
    return (column % 4 === 0 && row < change) || (column % 4 === 1 && row > change) ? Number.NaN : value;
  });
  return {
    ...market,
    values,
    dates: Array.from({ length: ROWS }, (_, day) =>
      new Date(Date.UTC(2000, 0, day + 1)).toISOString().slice(0, 10),
    ),
  };
}

/** The `count` assets with the fewest gaps. A gap takes the return of a complete asset on another day. */
function completed({ values, assets, dates }: Table, count: number): Table {
  const rows = values.length / assets.length;
  const histories = assets.map((_, column) =>
    Array.from({ length: rows }, (_, row) => values[row * assets.length + column]),
  );
  const gapsOf = (history: number[]): number => history.filter(Number.isNaN).length;
  const kept = histories.sort((a, b) => gapsOf(a) - gapsOf(b)).slice(0, count);
  const filled = new Float64Array(rows * count).map((_, at) => {
    const [row, column] = [Math.floor(at / count), at % count];
    return Number.isNaN(kept[column][row]) ? kept[column % 100][(row + column) % rows] : kept[column][row];
  });
  return { values: filled, assets: assets.slice(0, count), dates };
}

const prices = readData("us/sp500_members_prices.csv.gz");
const members = prices ? readReturns(prices, { missing: "keep" }) : simulatedMembers();
const timing: Omit<BacktestOptions, "strategy"> = {
  window: 252,
  periods: 1000,
  rebalanceEvery: "month",
  cost: 0.001,
};
const held = backtest(members, { strategy: "equal", ...timing }).weights.values;
const eligible = Math.round(held.filter((weight) => weight > 0).length / timing.periods);
const complete = completed(members, eligible);

async function compare(work: string, [withGaps, without]: (() => unknown)[], target?: number): Promise<void> {
  const [gapped, whole] = [await measure(withGaps), await measure(without)];
  const tables = `${members.assets.length} ${prices ? "real" : "simulated"} members against ${eligible} complete assets`;
  const times = `with gaps ${formatMs(gapped.ms)}; complete ${formatMs(whole.ms)}`;
  reportRatio(`${work}, ${tables}`, whole.ms / gapped.ms, target, times);
}

/** The text of the prices that give these returns. */
function pricesOf(returns: Table): string {
  const levels = new Float64Array(returns.assets.length).fill(100);
  const values = returns.values.map((change, at) => {
    levels[at % levels.length] *= 1 + (change || 0);
    return Number.isNaN(change) ? change : Number(levels[at % levels.length].toPrecision(6));
  });
  return writeCsv({ values, assets: returns.assets, dates: returns.dates });
}

const folder = mkdtempSync(join(tmpdir(), "crossfolio-bench-"));
try {
  const commands = [members, complete].map((table, index) => {
    const path = join(folder, `${index}.csv`);
    writeFileSync(path, pricesOf(table));
    return () =>
      execFileSync(process.execPath, [MAIN, "backtest", path, ...FLAGS.split(" ")], { stdio: "ignore" });
  });
  await compare("The command, monthly min-variance and hrp", commands, 0.5);
} finally {
  rmSync(folder, { recursive: true });
}

for (const strategy of ["min-variance", "hrp"] as const) {
  const calls = [members, complete].map((table) => () => backtest(table, { strategy, ...timing }));
  await compare(`backtest, monthly ${strategy}`, calls, 0.67);
}
