/** Impact, borrow fees, doubts, soft limits and a limit on CVaR, against the solver time alone of Clarabel and HiGHS. */
import { rowCount, selectColumns, sliceRows } from "../../bindings/data/table.ts";
import {
  marketImpact,
  maxMean,
  meanVariance,
  minRisk,
  type OptimalPortfolio,
  type PortfolioOptions,
  type Table,
} from "../../dist/index.js";
import { measure, reportFastest } from "../harness.ts";
import { indexWeights, realStocks, riskModel } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const ROWS = 1260;
const FACTORS = 50;
/** The peers stop at about 1e-8 of their scaled objective. */
const SAME_OBJECTIVE = 1e-5;

interface Book {
  current: Float64Array;
  impact: Float64Array;
}

interface Contest {
  work: string;
  task: string;
  target: number;
  solve(): OptimalPortfolio;
  book: Book;
  terms: object;
  data: Float64Array[];
}

/** Against the fastest formulation that finds the same optimum. */
async function contest({ work, task, target, solve, book, terms, data }: Contest): Promise<void> {
  const { ms, answer } = await measure(solve);
  const args = [task, JSON.stringify({ ...terms, assets: book.current.length })];
  const peers = runPython<Timed<number>[]>("terms.py", args, book.current, book.impact, ...data);
  reportFastest(work, { ms, answer: answer.objective }, peers, target, SAME_OBJECTIVE);
}

/** A billion held as an index is, in stocks that trade 200 million a day on average. */
function bookOf(returns: Table): Book {
  const current = indexWeights(returns.assets.length);
  const volumes = current.map((weight) => 2e8 * weight * current.length);
  return { current, impact: marketImpact(returns, { volumes, capital: 1e9 }) };
}

const SPREAD = { tradingCost: 0.0005, horizon: 21 };
const UTILITY = { ...SPREAD, riskAversion: 5, bounds: [0, 0.1] } as const;
const LONG_SHORT = {
  ...SPREAD,
  bounds: [-0.05, 0.1],
  borrowCost: 0.05 / 252,
  meanUncertainty: 1e-4,
  varianceUncertainty: 0.02,
  maxVolatility: 0.15 / Math.sqrt(252),
  maxLeverage: 1.6,
  maxTurnover: 0.5,
  soft: { maxVolatility: 0.05, maxLeverage: 5e-4, maxTurnover: 1e-4 },
} satisfies PortfolioOptions;

async function raceStocks(returns: Table, targets: readonly [number, number]): Promise<void> {
  const book = bookOf(returns);
  const common = { book, data: [returns.values] };
  const size = `${returns.assets.length} stocks`;
  await contest({
    ...common,
    work: `Mean-variance with spread and impact, ${size}`,
    task: "mean_variance",
    target: targets[0],
    terms: UTILITY,
    solve: () => meanVariance(returns, { ...UTILITY, ...book }),
  });
  await contest({
    ...common,
    work: `Long-short with impact, borrow fees, doubts and three soft limits, ${size}`,
    task: "long_short",
    target: targets[1],
    terms: LONG_SHORT,
    solve: () => maxMean(returns, { ...LONG_SHORT, ...book }),
  });
}

async function raceTail(returns: Table): Promise<void> {
  const terms = { bounds: [0, 1], maxRisk: [{ risk: "cvar", max: 1.25 * minRisk(returns).risk }] } as const;
  await contest({
    work: `The highest mean under a CVaR limit, ${returns.assets.length}x${ROWS}`,
    task: "under_cvar",
    target: 30,
    book: bookOf(returns),
    terms,
    data: [returns.values],
    solve: () => maxMean(returns, terms),
  });
}

async function raceFactors(assets: number): Promise<void> {
  const model = riskModel(assets, FACTORS);
  const { mean, specificVariance, loadings, factorCovariance } = model;
  const current = indexWeights(assets);
  const impact = current.map((weight, i) => Math.sqrt((5 * specificVariance[i]) / (weight * assets)));
  await contest({
    work: `Mean-variance with spread and impact, ${assets} assets and ${FACTORS} factors`,
    task: "on_factors",
    target: 30,
    book: { current, impact },
    terms: { ...UTILITY, factors: FACTORS },
    data: [mean, specificVariance, loadings, factorCovariance],
    solve: () => meanVariance(model, { ...UTILITY, current, impact }),
  });
}

if (hasPython()) {
  await raceFactors(5000);
  const stocks = realStocks();
  if (stocks) {
    const recent = sliceRows(stocks, rowCount(stocks) - ROWS, rowCount(stocks));
    const spaced = Array.from({ length: 74 }, (_, k) => Math.floor((k * recent.assets.length) / 74));
    await raceStocks(selectColumns(recent, spaced), [10, 5]);
    await raceStocks(recent, [20, 10]);
    await raceTail(recent);
  }
}
