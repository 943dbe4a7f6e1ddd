/** Every public function on small, large and awkward inputs. `SIZES=5,50` and `WORK=pattern` narrow them. */
import { rowCount, sliceRows } from "../bindings/data/table.ts";
import type { Group, Table } from "../dist/index.js";
import { factorMarket, independentMarket, indexWeights, realStocks } from "./markets.ts";
import type { Library } from "./released.ts";

const SIZES = process.env.SIZES?.split(",").map(Number) ?? [5, 50, 500, 5000];
const ROWS = 1260;
const SEED = 7;

const rowsOf = (table: Table): number[][] =>
  Array.from({ length: rowCount(table) }, (_, t) => Array.from(sliceRows(table, t, t + 1).values));
const sectorsOf = ({ assets }: Table): Group[] =>
  [0, 1, 2, 3, 4].map((sector) => ({ assets: assets.filter((_, i) => i % 5 === sector), max: 0.22 }));
const sourcesFor = (table: Table, count: number): Table[] =>
  Array.from({ length: count }, (_, k) => ({
    ...factorMarket(table.assets.length, rowCount(table), SEED + 1 + k),
    dates: table.dates,
  }));
const equalWeights = ({ assets }: Table): number[] => assets.map(() => 1 / assets.length);
const independent = (table: Table): Table => independentMarket(table.assets.length, 2 * ROWS, SEED);

/** Makes its input outside the timing, and times `call` on it. */
const on =
  <Input>(make: (table: Table) => Input, call: (input: Input, table: Table) => unknown) =>
  (table: Table): (() => unknown) => {
    const input = make(table);
    return () => call(input, table);
  };
const plain = (call: (table: Table) => unknown) => on((table) => table, call);

/** A name, the most assets that it runs on here, and what gets its call ready. */
type Job = [work: string, mostAssets: number, prepare: (table: Table) => () => unknown];

function allJobs(crossfolio: Library): Job[] {
  const { allocate, backtest, efficientFrontier, maxSharpe, meanVariance, minVariance, moments, transfer } =
    crossfolio;
  return [
    ["moments", 5000, plain((table) => moments(table))],
    ["moments, exponential", 500, plain((table) => moments(table, { estimator: "exponential" }))],
    [
      "RunningMoments, row by row",
      500,
      on(rowsOf, (rows) =>
        rows
          .reduce((running, row) => running.add([row]), new crossfolio.RunningMoments(rows[0].length))
          .moments(),
      ),
    ],
    ["maxSharpe", 5000, plain((table) => maxSharpe(table))],
    ["maxSharpe, arrays of rows", 5000, on(rowsOf, (rows) => maxSharpe(rows))],
    [
      "maxSharpe, from moments",
      500,
      on(
        (table) => moments(table),
        (given) => maxSharpe(given),
      ),
    ],
    ["maxSharpe, Ledoit-Wolf", 5000, plain((table) => maxSharpe(table, { estimator: "ledoit-wolf" }))],
    ["maxSharpe, exponential", 5000, plain((table) => maxSharpe(table, { estimator: "exponential" }))],
    [
      "maxSharpe, 120 rows",
      500,
      on(
        (table) => sliceRows(table, 0, 120),
        (short) => maxSharpe(short),
      ),
    ],
    [
      "maxSharpe, 12,600 rows",
      500,
      on(
        (table) => factorMarket(table.assets.length, 10 * ROWS, SEED),
        (long) => maxSharpe(long),
      ),
    ],
    [
      "maxSharpe, cap 2/n",
      5000,
      plain((table) => maxSharpe(table, { bounds: [0, 2 / table.assets.length] })),
    ],
    [
      "maxSharpe, floor 0.5/n",
      5000,
      plain((table) => maxSharpe(table, { bounds: [0.5 / table.assets.length, 1] })),
    ],
    [
      "maxSharpe, bounds ±5/n",
      500,
      plain((table) => maxSharpe(table, { bounds: [-5 / table.assets.length, 5 / table.assets.length] })),
    ],
    ["maxSharpe, sector caps", 5000, on(sectorsOf, (groups, table) => maxSharpe(table, { groups }))],
    [
      "maxSharpe, sector caps, cap 2/n",
      5000,
      on(sectorsOf, (groups, table) => maxSharpe(table, { groups, bounds: [0, 2 / table.assets.length] })),
    ],
    ["maxSharpe, most held", 500, on(independent, (table) => maxSharpe(table))],
    [
      "maxSharpe, most held, sector caps",
      500,
      on(independent, (table) => maxSharpe(table, { groups: sectorsOf(table) })),
    ],
    [
      "maxSharpe, no positive mean, cap 5/n",
      500,
      on(
        (table) => ({ ...table, values: table.values.map((value) => value - 0.01) }),
        (losing) => maxSharpe(losing, { bounds: [0, 5 / losing.assets.length] }),
      ),
    ],
    ["minVariance", 5000, plain((table) => minVariance(table))],
    [
      "minVariance, 120 rows",
      5000,
      on(
        (table) => sliceRows(table, 0, 120),
        (short) => minVariance(short),
      ),
    ],
    [
      "minVariance, ±5/n, Ledoit-Wolf",
      5000,
      plain((table) =>
        minVariance(table, {
          estimator: "ledoit-wolf",
          bounds: [-5 / table.assets.length, 5 / table.assets.length],
        }),
      ),
    ],
    ["meanVariance", 5000, plain((table) => meanVariance(table, { riskAversion: 10 }))],
    ["efficientFrontier, 100 points", 5000, plain((table) => efficientFrontier(table, { points: 100 }))],
    [
      "meanVariance, costs and a turnover of 50%",
      5000,
      on(equalWeights, (current, table) =>
        meanVariance(table, { riskAversion: 10, current, tradingCost: 0.001, horizon: 21, maxTurnover: 0.5 }),
      ),
    ],
    ["maxSharpe, 130/30", 500, plain((table) => maxSharpe(table, { bounds: [-1, 1], maxLeverage: 1.6 }))],
    [
      "maxSharpe, tracking limit",
      5000,
      on(equalWeights, (benchmark, table) => maxSharpe(table, { benchmark, maxTrackingError: 0.002 })),
    ],
    ["maxSharpe, 4 names", 5000, plain((table) => maxSharpe(table, { maxAssets: 4 }))],
    [
      "minTrackingError, 30 names",
      5000,
      on(
        ({ assets }) => indexWeights(assets.length),
        (benchmark, table) => crossfolio.minTrackingError(table, { benchmark, maxAssets: 30 }),
      ),
    ],
    ["minRisk, CVaR", 5000, plain((table) => crossfolio.minRisk(table, { risk: "cvar" }))],
    ["minRisk, CDaR", 500, plain((table) => crossfolio.minRisk(table, { risk: "cdar" }))],
    ["maxRatio, CVaR", 5000, plain((table) => crossfolio.maxRatio(table, { risk: "cvar" }))],
    ["maxRatio, semivariance", 5000, plain((table) => crossfolio.maxRatio(table, { risk: "semivariance" }))],
    [
      "factorModel, 3 factors",
      5000,
      on(
        (table) => ({ ...factorMarket(3, rowCount(table), SEED + 1), dates: table.dates }),
        (factors, table) => crossfolio.factorModel(table, factors),
      ),
    ],
    ["moments, nonlinear", 500, plain((table) => moments(table, { estimator: "nonlinear" }))],
    ["risk-parity", 5000, plain((table) => allocate(table, { strategy: "risk-parity" }))],
    ["hrp", 5000, plain((table) => allocate(table, { strategy: "hrp" }))],
    ["nco", 5000, plain((table) => allocate(table, { strategy: "nco" }))],
    ["max-diversification", 5000, plain((table) => allocate(table, { strategy: "max-diversification" }))],
    [
      "maxSharpe, pca and bayes-stein",
      5000,
      plain((table) =>
        crossfolio.maxSharpe(table, { estimator: { kind: "pca", factors: 3 }, meanEstimator: "bayes-stein" }),
      ),
    ],
    [
      "transfer, 5 sources",
      5000,
      on(
        (table) => sourcesFor(table, 5),
        (sources, table) => transfer(table, sources),
      ),
    ],
    [
      "transfer, 20 sources",
      500,
      on(
        (table) => sourcesFor(table, 20),
        (sources, table) => transfer(table, sources),
      ),
    ],
    [
      "transfer, 5 sources, blocks of 21",
      50,
      on(
        (table) => sourcesFor(table, 5),
        (sources, table) => transfer(table, sources, { block: 21 }),
      ),
    ],
    [
      "transfer-penalty",
      500,
      on(
        (table) => sourcesFor(table, 1),
        (sources, table) => allocate(table, { strategy: "transfer-penalty", sources }),
      ),
    ],
    [
      "backtest, 250 refits",
      5000,
      plain((table) => backtest(table, { strategy: "max-sharpe", periods: 250 })),
    ],
    [
      "backtest, 250 refits, rolling min-variance",
      500,
      plain((table) => backtest(table, { strategy: "min-variance", periods: 250, window: 504 })),
    ],
    [
      "backtest, 250 refits, Ledoit-Wolf",
      5000,
      plain((table) =>
        backtest(table, { strategy: { kind: "max-sharpe", estimator: "ledoit-wolf" }, periods: 250 }),
      ),
    ],
    [
      "backtest, 63 refits, transfer, 5 sources",
      500,
      on(
        (table) => sourcesFor(table, 5),
        (sources, table) => backtest(table, { strategy: "transfer", sources, periods: 63 }),
      ),
    ],
  ];
}

export const jobsOf = (crossfolio: Library): Job[] =>
  allJobs(crossfolio).filter(([work]) => work.match(process.env.WORK ?? ""));

/** Each market, under the heading of its column. */
export function sweptMarkets(): Map<string, Table> {
  const markets = new Map(SIZES.map((assets) => [`${assets} assets`, factorMarket(assets, ROWS, SEED)]));
  const stocks = realStocks();
  return stocks ? markets.set("357 real stocks", stocks) : markets;
}
