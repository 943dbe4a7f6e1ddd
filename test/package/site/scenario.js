/** Calls every part of the library. The same text must come out in Node and in each browser set-up. */
import * as crossfolio from "crossfolio";
import { readReturns, writeCsv } from "crossfolio/csv";
import { trainNetwork } from "crossfolio/network";

const ESTIMATORS = [
  "sample",
  "ledoit-wolf",
  "oas",
  "exponential",
  "nonlinear",
  { kind: "nonlinear", halfLife: 90 },
];
const STRATEGIES = [
  "random",
  "max-sharpe",
  "min-variance-short",
  "risk-parity",
  "hrp",
  "transfer",
  "transfer-penalty",
  "pool",
];

/** Dated returns from whole-number arithmetic alone, as engines round `Math.sin` and its like differently. */
export function market(count, rows, seed) {
  let state = seed;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    values: Float64Array.from({ length: count * rows }, () => (uniform() + uniform() - 0.98) / 40),
    assets: Array.from({ length: count }, (_, i) => `A${i}`),
    dates: Array.from({ length: rows }, (_, i) =>
      new Date(Date.UTC(2010, 0, 1 + i)).toISOString().slice(0, 10),
    ),
  };
}

/** Numbers as their shortest exact decimals, so that equal text means equal bits. */
export const exactly = (results) =>
  JSON.stringify(results, (_, value) => {
    if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
    return ArrayBuffer.isView(value) ? Array.from(value) : value;
  });

export function scenario() {
  const { backtest, efficientFrontier, maxSharpe, meanVariance, metrics, minVariance, moments } = crossfolio;
  const [target, ...sources] = [1, 2, 3].map((seed) => market(7, 400, seed));
  const wide = market(150, 300, 4);
  const wideEnoughToRound = market(170, 700, 7);
  const groups = [{ assets: [0, 1, 2], max: 0.3 }];
  const halfLives = Array.from({ length: 100 }, (_, i) => 2 + i);
  const series = Array.from({ length: 200 }, (_, i) => wide.values.subarray(50 * i, 50 * i + 50 + i));
  const network = trainNetwork(market(3, 600, 5), { kind: "lstm-nn-sc-iv", width: 8, epochs: 3 });
  return exactly({
    moments: ESTIMATORS.map((estimator) => moments(target, { estimator })),
    decays: halfLives.map(
      (halfLife) => minVariance(target, { estimator: { kind: "exponential", halfLife } }).volatility,
    ),
    maxSharpe: ESTIMATORS.map((estimator) => maxSharpe(wide, { estimator })),
    minVariance: minVariance(wide, { bounds: [0, 0.02] }),
    rounded: ["sample", "ledoit-wolf"].map((estimator) => minVariance(wideEnoughToRound, { estimator })),
    meanVariance: meanVariance(target, { riskAversion: 5, groups }),
    views: crossfolio.blackLitterman(target, {
      marketWeights: { A0: 2, A1: 1 },
      views: [{ weights: { A2: 1 }, mean: 0.001 }],
    }),
    frontier: efficientFrontier(target, { points: 10 }),
    transfer: crossfolio.transfer(target, sources),
    backtests: STRATEGIES.map((strategy) =>
      backtest(target, { strategy, sources: sources.slice(1), periods: 40, cost: 0.001 }),
    ),
    metrics: series.map((returns) => metrics(returns, { periodsPerYear: 252 })),
    network: [network.save(), network.allocate(market(3, 60, 6))],
    csv: maxSharpe(readReturns(writeCsv(target), { input: "returns" })),
  });
}
