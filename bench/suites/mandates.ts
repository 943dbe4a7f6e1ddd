/** Rebalancing under costs and limits, against HiGHS and Clarabel. */
import { Random } from "../../bindings/data/random.ts";
import { checkMoments, meanVariance, moments, type Table } from "../../dist/index.js";
import { formatMs, largestGap, measure, race, reportAgainst, reportRatio } from "../harness.ts";
import { factorMarket, realStocks } from "../markets.ts";
import { highsSolve, jaxMoments } from "../peers/packages.ts";
import { loopMoments, type PlainMoments } from "../peers/plain.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

type Options = Parameters<typeof meanVariance>[1];

interface Account {
  riskAversion: number;
  current: number[];
  tradingCost: number;
  horizon: number;
  maxTurnover: number;
  bounds: [number, number];
}

/** Forty holdings of uneven size, a cost of 10 basis points, and a cap of 5%. */
function accountOf(assets: number, seed: number): Account {
  const random = new Random(seed);
  const sizes = new Array<number>(assets).fill(0);
  while (sizes.filter(Boolean).length < 40) sizes[random.below(assets)] = 0.5 + random.uniform();
  const total = sizes.reduce((sum, size) => sum + size);
  const current = sizes.map((size) => size / total);
  const maxTurnover = 0.2 + 0.2 * random.uniform();
  return { riskAversion: 5, current, tradingCost: 0.001, horizon: 21, maxTurnover, bounds: [0, 0.05] };
}

/** Purchases equal sales, so one variable for the sale of each holding carries both costs and turnover. */
function highsRebalance({ mean, covariance }: PlainMoments, account: Account): Float64Array {
  const { riskAversion, current, tradingCost, horizon, maxTurnover, bounds } = account;
  const n = mean.length;
  const held = [...current.keys()].filter((i) => current[i] > 0);
  const gain = Float64Array.from([...mean, ...held.map(() => (-2 * tradingCost) / horizon)]);
  const total = (columns: number[], low: number, high: number) => ({
    columns,
    values: columns.map(() => 1),
    low,
    high,
  });
  const rows = [
    total([...mean.keys()], 1, 1),
    total(
      held.map((_, k) => n + k),
      0,
      maxTurnover / 2,
    ),
    ...held.map((i, k) => total([i, n + k], current[i], 1)),
  ];
  return highsSolve(
    covariance,
    gain.map((value) => value / riskAversion),
    rows,
    bounds[1],
  ).subarray(0, n);
}

async function raceNative(
  work: string,
  task: string,
  returns: Table,
  options: Options,
  target: number,
): Promise<void> {
  const own = await measure(() => meanVariance(returns, options).weights);
  const args = [task, returns.assets.length, JSON.stringify(options)];
  reportAgainst(work, own, runPython<Timed<number[]>>("mandates.py", args, returns.values), target, 1e-3);
}

async function raceRebalance(size: string, returns: Table, nativeTarget: number): Promise<void> {
  const account = accountOf(returns.assets.length, 1);
  const work = `Costs, turnover and a 5% cap, ${size}`;
  await race({
    work,
    target: 10,
    ours: () => meanVariance(returns, account).weights,
    peers: {
      "jax-js + highs": () => highsRebalance(jaxMoments(returns), account),
      ...(returns.assets.length <= 500 && {
        "loop + highs": () => highsRebalance(loopMoments(returns), account),
      }),
    },
    gap: largestGap,
    tolerance: 1e-4,
  });
  if (hasPython()) await raceNative(`${work}, native`, "rebalance", returns, account, nativeTarget);
}

async function raceConic(stocks: Table): Promise<void> {
  const n = stocks.assets.length;
  const longShort = { bounds: [-0.05, 0.1], maxLeverage: 1.6 } as const;
  const tracking = { benchmark: new Array<number>(n).fill(1 / n), maxTrackingError: 0.04 / Math.sqrt(252) };
  for (const [name, terms] of Object.entries({
    "130/30": longShort,
    "A tracking error of 4% a year": { bounds: [0, 0.1], ...tracking } as const,
    "130/30 within that tracking error": { ...longShort, ...tracking },
  }))
    await raceNative(`${name}, real`, "conic", stocks, { riskAversion: 5, ...terms }, 5);
}

/** The peer solves a sample of the accounts, as all would take it a minute a run. */
async function raceAccounts(count: number, sampled: number): Promise<void> {
  const market = moments(factorMarket(500, 2520));
  const accounts = Array.from({ length: count }, (_, seed) => accountOf(500, seed + 1));
  const own = await measure(() => {
    const checked = checkMoments(market);
    return accounts.map((account) => meanVariance(checked, account).weights);
  });
  const peer = await measure(() =>
    accounts.slice(0, sampled).map((account) => highsRebalance(market, account)),
  );
  const gap = Math.max(...peer.answer.map((weights, k) => largestGap(weights, own.answer[k])));
  const ms = (peer.ms * count) / sampled;
  const detail = `crossfolio ${formatMs(own.ms)}; highs ${formatMs(ms)}, from ${sampled} (off by ${gap.toExponential(0)})`;
  reportRatio(
    `${count} accounts on one Moments of 500 assets`,
    gap < 1e-4 ? ms / own.ms : Number.NaN,
    30,
    detail,
  );
}

const stocks = realStocks();
await raceRebalance("100x1260", factorMarket(100, 1260), 5);
if (stocks) await raceRebalance("real", stocks, 8);
await raceRebalance("2000x2520", factorMarket(2000, 2520), 15);
if (stocks && hasPython()) await raceConic(stocks);
await raceAccounts(1000, 20);
