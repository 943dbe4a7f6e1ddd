/** Inputs for the races: seeded simulations, and real prices where `CROSSFOLIO_DATA` names a folder of them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Random } from "../bindings/data/random.ts";
import { rowCount, sliceRows } from "../bindings/data/table.ts";
import { readReturns, writeCsv } from "../dist/csv/index.js";
import type { FittedFactorModel, Table } from "../dist/index.js";

const namesFor = (assets: number): string[] => Array.from({ length: assets }, (_, i) => `A${i}`);

/** Daily returns driven by three factors. Like real stocks, few of them enter a long-only optimum. */
export function factorMarket(assets: number, periods: number, seed = 1): Table {
  const random = new Random(seed);
  const traits = namesFor(assets).map(() => ({
    mean: 0.0004 + 0.0003 * random.normal(),
    loadings: [1 + 0.3 * random.normal(), 0.5 * random.normal(), 0.5 * random.normal()],
    noise: 0.01 + 0.015 * random.uniform(),
  }));
  const values = new Float64Array(assets * periods);
  for (let period = 0; period < periods; period++) {
    const factors = [0.01, 0.005, 0.005].map((volatility) => volatility * random.normal());
    traits.forEach(({ mean, loadings, noise }, asset) => {
      const common = loadings[0] * factors[0] + loadings[1] * factors[1] + loadings[2] * factors[2];
      values[period * assets + asset] = mean + common + noise * random.normal();
    });
  }
  return { values, assets: namesFor(assets) };
}

/** Independent assets with one mean: the optimum holds most of them, the hardest case for a working set. */
export function independentMarket(assets: number, periods: number, seed = 1): Table {
  const random = new Random(seed);
  const values = new Float64Array(assets * periods).map(() => 0.002 + 0.01 * random.normal());
  return { values, assets: namesFor(assets) };
}

/** A CSV file of a factor market's daily prices. */
export function simulatedPrices(assets: number, periods: number, seed = 1): string {
  const market = factorMarket(assets, periods, seed);
  const prices = new Float64Array(assets).fill(100);
  const values = market.values.map((change, at) => {
    prices[at % assets] *= 1 + change;
    return Number(prices[at % assets].toPrecision(6));
  });
  const dates = Array.from({ length: periods }, (_, day) =>
    new Date(Date.UTC(2000, 0, day + 1)).toISOString().slice(0, 10),
  );
  return writeCsv({ ...market, values, dates });
}

/** The text of a data file, or `undefined`, with a notice, if no data folder is set. */
export function readData(path: string): string | undefined {
  const folder = process.env.CROSSFOLIO_DATA;
  if (!folder) {
    console.log(`(left out: set CROSSFOLIO_DATA to a folder that holds ${path})`);
    return undefined;
  }
  const bytes = readFileSync(join(folder, path));
  return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
}

/** The last 2,520 days of 357 members of the S&P 500. */
export function realStocks(): Table | undefined {
  const text = readData("us/sp500_prices.csv.gz");
  if (!text) return undefined;
  const returns = readReturns(text);
  return sliceRows(returns, rowCount(returns) - 2520, rowCount(returns));
}

/** A daily factor model: a market, correlated styles, and specific risks of 1% to 3%. */
export function riskModel(assets: number, factors: number, seed = 1): FittedFactorModel {
  const random = new Random(seed);
  const draws = (length: number, draw: (at: number) => number): Float64Array =>
    Float64Array.from({ length }, (_, at) => draw(at));
  const risk = (factor: number): number => (factor === 0 ? 0.01 : 0.004 / Math.sqrt(factor));
  return {
    mean: draws(assets, () => 0.0004 + 0.0003 * random.normal()),
    loadings: draws(assets * factors, (at) =>
      at % factors === 0 ? 1 + 0.3 * random.normal() : random.normal(),
    ),
    factorCovariance: draws(factors * factors, (at) => {
      const [a, b] = [Math.floor(at / factors), at % factors];
      return risk(a) * risk(b) * 0.3 ** Math.abs(a - b);
    }),
    specificVariance: draws(assets, () => (0.01 + 0.02 * random.uniform()) ** 2),
  };
}

/** Weights that sum to 1, and vary as market values do. */
export function indexWeights(assets: number, seed = 1): Float64Array {
  const random = new Random(seed);
  const values = Float64Array.from({ length: assets }, () => Math.exp(random.normal()));
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value) => value / total);
}
