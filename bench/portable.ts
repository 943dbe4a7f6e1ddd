/** Calls that are timed alike in Node and, bundled, in a page. */
import { rowCount, sliceRows } from "../bindings/data/table.ts";
import * as crossfolio from "../dist/index.js";
import { factorMarket } from "./markets.ts";

const ROWS = 1260;
const ROUND_MS = 60;
/** A call that takes longer gets a single round. */
const SLOW_MS = 500;

const { backtest, efficientFrontier, maxSharpe, minVariance, moments, transfer } = crossfolio;

/** Each gives one figure of its answer, for the two hosts to compare. */
const WORK: Record<string, (target: crossfolio.Returns, sources: crossfolio.Returns[]) => number> = {
  moments: (target) => moments(target).covariance[1],
  maxSharpe: (target) => maxSharpe(target).sharpe,
  minVariance: (target) => minVariance(target).volatility,
  "maxSharpe, 4 names, 100 nodes": (target) => maxSharpe(target, { maxAssets: 4, maxNodes: 100 }).sharpe,
  "minRisk, CVaR": (target) => crossfolio.minRisk(target, { risk: "cvar" }).volatility,
  "efficientFrontier, 100 points": (target) => efficientFrontier(target, { points: 100 })[50].volatility,
  "transfer, 2 sources": (target, sources) => transfer(target, sources).objective,
  "backtest, 63 refits": (target) => backtest(target, { strategy: "max-sharpe", periods: 63 }).metrics.sharpe,
};

export interface Timing {
  work: string;
  ms: number;
  answer: number;
}

/** A page's clock ticks in steps of 0.1 ms, so this takes the mean of a round of calls: the best of three. */
function time(work: string, call: () => number): Timing {
  const timing = { work, ms: Infinity, answer: call() };
  for (let round = 0; round < 3 && (round === 0 || timing.ms < SLOW_MS); round++) {
    const began = performance.now();
    let calls = 0;
    for (; performance.now() - began < ROUND_MS || calls === 0; calls++) call();
    timing.ms = Math.min(timing.ms, (performance.now() - began) / calls);
  }
  return timing;
}

export function timeAll(assets: number, pattern: string): Timing[] {
  const tables = [11, 12, 13].map((seed) => factorMarket(assets, ROWS, seed));
  const arrays = tables.map((table) =>
    Array.from({ length: rowCount(table) }, (_, row) => Array.from(sliceRows(table, row, row + 1).values)),
  );
  const chosen = Object.entries(WORK).filter(([name]) => name.match(pattern));
  return chosen.flatMap(([name, call]) =>
    Object.entries({ Table: tables, rows: arrays }).map(([form, [target, ...sources]]) =>
      time(`${name}, ${form}`, () => call(target, sources)),
    ),
  );
}
