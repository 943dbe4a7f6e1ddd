/** Simulated markets and accounts. */
import { dateOfDay, dayNumber } from "../../bindings/data/dates.ts";
import { Random } from "../../bindings/data/random.ts";

export const TODAY = "2024-06-28";
export const TAX = { shortRate: 0.408, longRate: 0.238 };

export const daysAgo = (days, from = TODAY) => dateOfDay(dayNumber(from) - days);

export const lot = (asset, shares, cost, date, more) => ({ asset, shares, cost, date, ...more });

/** Three stocks, of which OAK and OAK.B move almost as one. Its figures are yearly. */
export const TREES = {
  date: TODAY,
  prices: { OAK: 40, "OAK.B": 20, ELM: 25 },
  model: {
    assets: ["OAK", "OAK.B", "ELM"],
    mean: [0, 0, 0],
    covariance: [
      [0.04, 0.0399, 0.01],
      [0.0399, 0.04, 0.01],
      [0.01, 0.01, 0.09],
    ],
  },
};

export function simulate(count, seed) {
  const random = new Random(seed);
  const between = (low, high) => low + (high - low) * random.uniform();
  const pick = (length) => Math.floor(between(0, length));
  const assets = Array.from({ length: count }, (_, i) => `S${i}`);
  const prices = assets.map(() => Math.round(between(500, 15_000)) / 100);
  const model = {
    assets,
    mean: assets.map(() => 0),
    loadings: assets.map(() => [between(0.005, 0.015), 0.004 * random.normal()]),
    factorCovariance: [1, 0, 0, 1],
    specificVariance: assets.map(() => between(1e-4, 4e-4)),
  };
  const sizes = assets.map(() => between(1, 5));
  const total = sizes.reduce((sum, size) => sum + size);
  const policy = {
    benchmark: sizes.map((size) => size / total),
    horizon: 252,
    tradingCost: 0.0005,
    tax: TAX,
  };

  /** About one lot in five is recent. */
  function account(lots) {
    const own = Array.from({ length: lots }, () => {
      const i = pick(count);
      const age = random.uniform() < 0.2 ? pick(33) : pick(900);
      return lot(
        assets[i],
        1 + pick(60),
        Math.round(100 * prices[i] * between(0.6, 1.4)) / 100,
        daysAgo(age),
      );
    });
    const trades = [
      { asset: assets[pick(count)], date: daysAgo(pick(40)), shares: -5, gain: between(-50, 50) },
      { asset: assets[pick(count)], date: daysAgo(pick(40)), shares: 1 + pick(30) },
    ];
    return { cash: Math.round(between(0, 3000)), lots: own, trades };
  }
  return { market: { date: TODAY, prices, model }, policy, account, random };
}
