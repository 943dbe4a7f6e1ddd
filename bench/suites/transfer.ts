/** What averaging over folds costs a transfer with five sources. */
import { selectColumns } from "../../bindings/data/table.ts";
import { backtest, type Table, transfer } from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { factorMarket, realStocks } from "../markets.ts";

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
  await reportFolds("Transfer, real", (options) => transfer(target, sources, options));
}

const [small, ...sources] = SEEDS.map((seed) => factorMarket(5, 877, seed + 1));
await reportFolds("Transfer, 5x877", (options) => transfer(small, sources, options));
await reportFolds("Transfer backtest, 5x877, 63 refits", (options) =>
  backtest(small, { strategy: { kind: "transfer", ...options }, sources, periods: 63 }),
);
