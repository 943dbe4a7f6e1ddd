/** Seeded accounts with a history of purchases, on the market that a table of prices gives at any of its dates. */
import { dateOfDay } from "../bindings/data/dates.ts";
import { Random } from "../bindings/data/random.ts";
import { sliceRows } from "../bindings/data/table.ts";
import type { Account, Market } from "../dist/account/index.js";
import { type FittedFactorModel, factorModel, type Table } from "../dist/index.js";
import { indexWeights, readData, riskModel } from "./markets.ts";

/** The rows that a model is estimated on, and that purchases go back. */
export const WINDOW = 1260;
const TAX = { shortRate: 0.408, longRate: 0.238 };
const SECTORS = 11;

/** Two of them lie in the crash of 2008, and one in that of 2020. */
export const DATES = [
  "2006-06-30",
  "2008-10-10",
  "2008-11-20",
  "2009-12-31",
  "2012-06-29",
  "2015-09-30",
  "2020-03-23",
  "2024-03-08",
];

export interface Day {
  date: string;
  returns: Table;
  /** The prices on each row of the returns. */
  history: Float64Array[];
  prices: Float64Array;
}

/** The adjusted closes of 357 members of the S&P 500, from 2000 on. */
export function realPrices(): Table | undefined {
  const lines = readData("us/sp500_prices.csv.gz")?.trim().split("\n");
  if (!lines) return undefined;
  const [[, ...assets], ...rows] = lines.map((line) => line.split(","));
  const values = Float64Array.from(rows.flatMap((row) => row.slice(1).map(Number)));
  return { assets, values, dates: rows.map(([date]) => date) };
}

export function dayOf(table: Table, date: string): Day {
  const end = (table.dates as string[]).indexOf(date) + 1;
  const count = table.assets.length;
  const closes = sliceRows(table, end - WINDOW, end);
  const before = sliceRows(table, end - WINDOW - 1, end - 1).values;
  const returns = { ...closes, values: closes.values.map((price, at) => price / before[at] - 1) };
  const history = Array.from({ length: WINDOW }, (_, row) =>
    closes.values.slice(row * count, (row + 1) * count),
  );
  return { date, returns, history, prices: history[WINDOW - 1] };
}

/** Stocks that start at 50, and follow 20 factors. */
export function simulatedDay(count: number): Day {
  const random = new Random(count);
  const { loadings, specificVariance } = riskModel(count, 20);
  const values = new Float64Array((WINDOW + 1) * count).fill(50);
  for (let row = 1; row <= WINDOW; row++) {
    const factors = Array.from({ length: 20 }, (_, j) => (j === 0 ? 0.01 : 0.002) * random.normal());
    for (let i = 0; i < count; i++) {
      const common = factors.reduce((total, factor, j) => total + factor * loadings[20 * i + j], 0.0004);
      values[row * count + i] =
        values[(row - 1) * count + i] * (1 + common + Math.sqrt(specificVariance[i]) * random.normal());
    }
  }
  const dates = Array.from({ length: WINDOW + 1 }, (_, row) => dateOfDay(18_000 + Math.floor(1.45 * row)));
  return dayOf({ values, dates, assets: Array.from({ length: count }, (_, i) => `A${i}`) }, dates[WINDOW]);
}

/** On a model of some factors, or else on the returns themselves. */
export function marketOf({ date, returns, prices }: Day, factors?: number): Market {
  return { date, prices, model: factors ? factorsOf(returns, factors) : returns };
}

/** Statistical factors, by a few rounds of regression on the portfolios that the last round's loadings make. */
function factorsOf({ values, assets }: Table, count: number): FittedFactorModel {
  const random = new Random(count);
  const names = Array.from({ length: count }, (_, j) => `F${j}`);
  let model = {
    loadings: new Float64Array(assets.length * count).map(() => random.normal()),
  } as FittedFactorModel;
  for (let round = 0; round < 4; round++) {
    const factors = new Float64Array((values.length / assets.length) * count);
    values.forEach((value, at) => {
      const [row, i] = [Math.floor(at / assets.length), at % assets.length];
      for (let j = 0; j < count; j++) factors[row * count + j] += value * model.loadings[i * count + j];
    });
    model = factorModel({ values, assets }, { values: factors, assets: names });
  }
  return model;
}

/**
 * An account that bought the benchmark, unevenly, on a few past dates, none of them in the last month.
 * @param lots - About how many it has.
 */
export function accountOf(
  { returns, history, prices }: Day,
  seed: number,
  worth: number,
  lots: number,
  lotSize: number,
): Account {
  const random = new Random(seed);
  const { assets } = returns;
  const benchmark = indexWeights(assets.length, seed);
  const age = 60 + random.below(WINDOW - 85);
  const rows = Array.from(
    { length: Math.ceil((1.25 * lots) / assets.length) },
    () => WINDOW - 25 - random.below(age),
  );
  const share = lots / (rows.length * assets.length);
  const bought = rows.flatMap((row) =>
    assets.flatMap((asset, i) => {
      const shares = ((0.5 + random.uniform()) * benchmark[i]) / history[row][i];
      return random.uniform() < share
        ? { asset, shares, cost: history[row][i], date: returns.dates?.[row], value: shares * prices[i] }
        : [];
    }),
  );
  const cash = worth * (lots > 0 ? 0.05 * random.uniform() : 1);
  const scale = (worth - cash) / bought.reduce((total, { value }) => total + value, 0);
  const held = bought
    .map(({ value, shares, ...lot }) => ({
      ...lot,
      shares: lotSize > 0 ? Math.floor(scale * shares + random.uniform()) : scale * shares,
    }))
    .filter(({ shares }) => shares > 0);
  const riskAversion = [20, 50, 100, 100, 200][random.below(5)];
  return {
    cash,
    lots: held,
    policy: { benchmark, riskAversion, lotSize, periodsPerYear: 252, tradingCost: 0.0005, tax: TAX },
  };
}

/** From 5,000 to 5 million, new or old, with or without tax, whole shares, fees, a withdrawal and limits. */
export function variedAccount(day: Day, seed: number): Account {
  const random = new Random(-seed);
  const maybe = <Fields>(chance: number, fields: Fields) => (random.uniform() < chance ? fields : undefined);
  const count = day.prices.length;
  const worth = 5000 * 1000 ** random.uniform();
  const lots = random.uniform() < 0.1 ? 0 : count * (1 + 4 * random.uniform());
  const { policy, ...account } = accountOf(day, seed, worth, lots, random.uniform() < 0.6 ? 1 : 0);
  const sectors = Array.from({ length: SECTORS }, (_, sector) => ({
    assets: day.returns.assets.filter((_, i) => i % SECTORS === sector),
    ...{ min: -0.01, max: 0.01, active: true },
  }));
  const value = account.lots.reduce(
    (total, { asset, shares }) => total + shares * day.prices[day.returns.assets.indexOf(asset as string)],
    0,
  );
  return {
    ...account,
    ...(lots > 0 && maybe(0.15, { cash: -0.3 * random.uniform() * value })),
    policy: {
      ...policy,
      ...maybe(0.25, { tax: undefined }),
      ...maybe(0.1, { tax: { ...TAX, lotOrder: "fifo" as const } }),
      ...maybe(0.1, { tax: { ...TAX, maxGain: 0.02 * worth } }),
      ...maybe(0.4, { minTrade: 25 }),
      ...maybe(0.2, { ticketFee: 1 }),
      ...maybe(0.25, { groups: sectors }),
      ...maybe(0.1, { maxTrades: 50 }),
      ...(lots > 0 && maybe(0.1, { maxTurnover: 0.5 })),
    },
  };
}
