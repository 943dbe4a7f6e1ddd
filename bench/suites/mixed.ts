/** Terms mixed at random, and short sales on more assets than rows, against the solver time alone of Clarabel and HiGHS. */
import { rowCount, selectColumns, sliceRows } from "../../bindings/data/table.ts";
import {
  CrossfolioError,
  maxMean,
  maxSharpe,
  meanVariance,
  minRisk,
  minTrackingError,
  minVariance,
  type OptimalPortfolio,
  type Table,
} from "../../dist/index.js";
import { measure, reportFastest } from "../harness.ts";
import { factorMarket, indexWeights, realStocks } from "../markets.ts";
import { drawMandate, type Mandate } from "../mixed-mandates.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

/** The peers stop at about 1e-8 of their scaled objective, which may be a square. */
const SAME_OBJECTIVE = 1e-3;
const ROWS = [252, 504, 1260];

function solve(returns: Table, { objective, terms }: Mandate): OptimalPortfolio {
  switch (objective) {
    case "max-sharpe":
      return maxSharpe(returns, terms);
    case "mean-variance":
      return meanVariance(returns, { ...terms, riskAversion: 5 });
    case "max-mean":
      return maxMean(returns, terms);
    case "min-variance":
      return minVariance(returns, terms);
    case "min-tracking-error":
      return minTrackingError(returns, { benchmark: [], ...terms });
    default:
      return minRisk(returns, { ...terms, risk: objective });
  }
}

/** Leaves out a mandate that has no optimum, or one of 0, which no relative error can judge. */
async function contest(returns: Table, mandate: Mandate, target: number): Promise<void> {
  const { assets, values } = returns;
  const { objective, terms } = mandate;
  const own = await measure(() => solve(returns, mandate).objective).catch((error) => {
    if (!(error instanceof CrossfolioError && ["infeasible", "unbounded"].includes(error.code))) throw error;
  });
  if (!own || Math.abs(own.answer) < 1e-7) return;
  const groups = terms.groups?.map((group) => ({
    ...group,
    loadings: assets.map((name) => Number((group.assets as string[]).includes(name))),
  }));
  const text = Buffer.from(JSON.stringify({ ...terms, groups }));
  const peers = runPython<Timed<number>[]>("mixed.py", [assets.length, objective, text.length], text, values);
  const work = `${objective}, ${assets.length}x${rowCount(returns)}, ${Object.keys(terms).join(" ")}`;
  reportFastest(work, own, peers, target, SAME_OBJECTIVE);
}

async function raceMixed(market: Table, count: number): Promise<void> {
  for (let seed = 0; seed < count; seed++) {
    const returns = sliceRows(market, 0, ROWS[seed % ROWS.length]);
    await contest(returns, drawMandate(market.assets, seed + 8 * market.assets.length), 1);
  }
}

async function raceWide(assets: number): Promise<void> {
  const returns = factorMarket(assets, 1260);
  const benchmark = Array.from(indexWeights(assets));
  const mandates: Mandate[] = [
    { objective: "max-sharpe", terms: { bounds: [-1, 1], maxLeverage: 1.6 } },
    { objective: "mean-variance", terms: { bounds: [-0.01, 0.01] } },
    { objective: "max-sharpe", terms: { bounds: [0, 1], benchmark, maxTrackingError: 0.002 } },
    { objective: "min-tracking-error", terms: { bounds: [0, 1.5 / assets], benchmark } },
  ];
  for (const mandate of mandates) await contest(returns, mandate, 2);
}

if (hasPython()) {
  const stocks = realStocks() ?? factorMarket(357, 1260);
  const first = (count: number): Table => selectColumns(stocks, [...Array(count).keys()]);
  await raceMixed(first(20), 24);
  await raceMixed(first(100), 24);
  await raceMixed(stocks, 24);
  await raceMixed(factorMarket(1000, 1260), 8);
  // On 4,000 assets, Clarabel takes minutes for each.
  await raceWide(1500);
}
