/** What averaging over folds costs a transfer with five sources, and what proving its mix costs and achieves. */

import { Random } from "../../bindings/data/random.ts";
import { rowCount, selectColumns, sliceRows } from "../../bindings/data/table.ts";
import type { Table } from "../../dist/index.js";
import * as ours from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { factorMarket, realStocks } from "../markets.ts";
import { type Library, releasedBuild } from "../released.ts";

const folds = [3, 5, 8, 12, 20];
const MOST_COST = 6;
const SEEDS = [0, 1, 2, 3, 4, 5];

async function reportFolds(work: string, run: (options: { folds?: number[] }) => unknown): Promise<void> {
  const [usual, averaged] = [await measure(() => run({})), await measure(() => run({ folds }))];
  const detail = `default ${formatMs(usual.ms)}; folds ${formatMs(averaged.ms)}, ${(averaged.ms / usual.ms).toFixed(2)} times that`;
  reportRatio(
    `${work}: ${MOST_COST} defaults over folds ${folds}`,
    (MOST_COST * usual.ms) / averaged.ms,
    1,
    detail,
  );
}

/** The same stocks with their columns turned, so that each source is other data in memory of its own. */
function turned(stocks: Table, by: number): Table {
  const { assets } = stocks;
  return {
    ...selectColumns(
      stocks,
      assets.map((_, column) => (column + by) % assets.length),
    ),
    assets,
  };
}

const stocks = realStocks();
if (stocks) {
  const [target, ...sources] = SEEDS.map((seed) => turned(stocks, 50 * seed));
  await reportFolds("Transfer, real", (options) => ours.transfer(target, sources, options));
}

const [small, ...sources] = SEEDS.map((seed) => factorMarket(5, 877, seed + 1));
await reportFolds("Transfer, 5x877", (options) => ours.transfer(small, sources, options));
await reportFolds("Transfer backtest, 5x877, 63 refits", (options) =>
  ours.backtest(small, { strategy: { kind: "transfer", ...options }, sources, periods: 63 }),
);

const DRAWS = 100;
const [ROWS, ASSETS] = [500, 5];
const MOST_SLOWDOWN = 1.5;
const released = await releasedBuild();
const random = new Random(1);
const pick = (count: number): number => Math.floor(count * random.uniform());

/** Distinct random stocks for each dataset, all over the same random days. */
function drawStocks(all: Table, count: number): Table[] {
  const start = pick(rowCount(all) - ROWS);
  const [days, left] = [sliceRows(all, start, start + ROWS), [...all.assets.keys()]];
  return Array.from({ length: count }, () => {
    const columns = Array.from({ length: ASSETS }, () => left.splice(pick(left.length), 1)[0]);
    return { values: selectColumns(days, columns).values, assets: small.assets };
  });
}

/** Processor time in milliseconds: the least of several turns, which the builds take one after the other. */
function leastTimes(builds: readonly Library[], work: (build: Library) => unknown): number[] {
  const least = builds.map(() => Infinity);
  for (let turn = 0; turn < 6; turn++) {
    builds.forEach((build, at) => {
      const began = process.cpuUsage();
      work(build);
      const { user, system } = process.cpuUsage(began);
      least[at] = Math.min(least[at], (user + system) / 1000);
    });
  }
  return least;
}

function reportProofs(work: string, draw: () => Table[], block?: number): void {
  const draws = Array.from({ length: DRAWS }, draw);
  const calls = ({ transfer }: Library) => draws.map(([own, ...others]) => transfer(own, others, { block }));
  const backtests = ({ backtest }: Library) =>
    draws
      .slice(0, DRAWS / 10)
      .map(([own, ...sources]) =>
        backtest(own, { strategy: { kind: "transfer", block }, sources, periods: 21 }),
      );
  const gaps = calls(ours).flatMap(({ isProved, optimalityGap }) => (isProved ? [] : [optimalityGap]));
  const median = gaps.sort((a, b) => a - b)[gaps.length >> 1];
  const detail = `${gaps.length} of ${DRAWS} not proved${median ? `, with a median gap of ${median.toPrecision(2)}` : ""}`;
  reportRatio(
    `${work}: share proved`,
    1 - gaps.length / DRAWS,
    draws[0].length <= 4 ? 0.95 : undefined,
    detail,
  );
  if (!released) return;
  for (const [name, run] of Object.entries({ calls, backtests })) {
    const [now, before] = leastTimes([ours, released], run);
    const times = `${formatMs(now)}, ${(now / before).toFixed(2)} times as long as in 0.2.0`;
    reportRatio(`${work}: ${MOST_SLOWDOWN} ${name} of 0.2.0`, (MOST_SLOWDOWN * before) / now, 1, times);
  }
}

for (const [count, block] of [[1], [2], [3], [3, 21], [5], [5, 21], [10], [20]]) {
  const work = `Transfer, ${count} source(s)${block ? `, blocks of ${block}` : ""}`;
  const simulate = (): Table[] =>
    Array.from({ length: count + 1 }, () => factorMarket(ASSETS, ROWS, 1 + pick(1e9)));
  reportProofs(`${work}, simulated`, simulate, block);
  if (stocks) reportProofs(`${work}, real`, () => drawStocks(stocks, count + 1), block);
}
