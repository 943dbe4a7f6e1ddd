/** RAS-CSCV against a plain loop, on one core against two, and on a large universe. */
import { execFileSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import { readReturns } from "../../dist/csv/index.js";
import { pbo, type RasCscvOptions, rasCscv, type StudyResult } from "../../dist/study/index.js";
import { formatMs, largestGap, measure, race, reportRatio } from "../harness.ts";
import { factorMarket, readData } from "../markets.ts";
import { plainStudy } from "../peers/study.ts";

const prices = readData("us/sp500_prices.csv.gz");
const universe = prices ? readReturns(prices, { to: "2021-12-31" }) : factorMarket(357, 5535);
const stocks = `357 ${prices ? "real" : "simulated"} stocks`;

async function timed(options: RasCscvOptions): Promise<{ ms: number; result: StudyResult }> {
  const began = performance.now();
  const result = await rasCscv(universe, options);
  return { ms: performance.now() - began, result };
}

const minVariance = { strategies: ["min-variance"], workers: 0 } as const;
const { portfolios } = await rasCscv(universe, minVariance);
await race({
  work: `Minimum-variance study, 300 portfolios of ${stocks}, one thread`,
  target: 10,
  ours: async () => {
    const { results } = await rasCscv(universe, minVariance);
    return results.flatMap(({ points }) => points.map(({ outOfSample }) => outOfSample ?? Number.NaN));
  },
  peers: { "plain loop with quadprog": async () => plainStudy(universe, portfolios) },
  gap: largestGap,
});
console.log(
  `The default study of six strategies, two workers: ${formatMs((await timed({ workers: 2 })).ms)}`,
);

const long = { strategies: ["lstm-nn-sc-iv"], portfolios: 5 } as const;
const one = await timed({ ...long, workers: 1 });
const two = await timed({ ...long, workers: 2 });
if (!isDeepStrictEqual(one.result, two.result)) throw new Error("one worker and two disagree");
reportRatio(
  "Two workers against one, 90 LSTM trainings",
  one.ms / two.ms,
  1.7,
  `one ${formatMs(one.ms)}; two ${formatMs(two.ms)}`,
);

for (const strategies of [20, 1000]) {
  const trials = factorMarket(strategies, 2520);
  const { ms } = await measure(() => pbo(trials));
  console.log(`pbo, ${strategies} strategies x 2520 periods, 12,870 splits: ${formatMs(ms)}`);
}

const allPrices = readData("us/all_prices.csv.gz");
if (allPrices) {
  // A process of its own, so that the peak is that of reading the file and studying it.
  const script = `
    import { readFileSync } from "node:fs";
    import { readReturns } from "crossfolio/csv";
    import { rasCscv } from "crossfolio/study";
    await rasCscv(readReturns(readFileSync(0, "utf8")), { workers: 2 });
    console.log(process.resourceUsage().maxRSS / 1024);`;
  const megabytes = Number(
    execFileSync(process.execPath, ["--input-type=module", "-e", script], { input: allPrices }),
  );
  reportRatio(
    "1 GB against the peak memory of a study of 1,797 stocks, two workers",
    1000 / megabytes,
    1,
    `${megabytes.toFixed(0)} MB`,
  );
}
