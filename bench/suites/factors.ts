/** Factor models. The races need `CROSSFOLIO_PYTHON` to name a Python that has NumPy, SciPy and Clarabel. */
import {
  allocate,
  efficientFrontier,
  factorModel,
  maxSharpe,
  meanVariance,
  minTrackingError,
} from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { factorMarket, indexWeights, riskModel } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const FACTORS = 50;
const races = hasPython();

const MANDATES = {
  "long only": { riskAversion: 10, bounds: [0, 1], target: 20 },
  "most weights between their bounds": { riskAversion: 100, bounds: [-0.02, 0.02], target: 4 },
} as const;

for (const [name, { target, ...options }] of Object.entries(MANDATES)) {
  const solve = (assets: number) => {
    const model = riskModel(assets, FACTORS);
    return measure(() => meanVariance(model, options));
  };
  const [small, middle, large] = [await solve(2500), await solve(5000), await solve(10_000)];
  const times = `${formatMs(small.ms)}, ${formatMs(middle.ms)} and ${formatMs(large.ms)} at 2,500, 5,000 and 10,000 assets`;
  reportRatio(`${name}, assets a millisecond at 10,000 against 2,500`, (4 * small.ms) / large.ms, 0.7, times);
  if (!races) continue;
  const { mean, specificVariance, loadings, factorCovariance } = riskModel(5000, FACTORS);
  const numbers = [5000, FACTORS, options.riskAversion, ...options.bounds];
  const peer = runPython<Timed<number>>(
    "factors.py",
    numbers,
    mean,
    specificVariance,
    loadings,
    factorCovariance,
  );
  const { answer, ms } = middle;
  const gap = Math.abs(peer.answer / (answer.mean - (options.riskAversion / 2) * answer.volatility ** 2) - 1);
  const inside = answer.weights.filter(
    (weight) => weight > options.bounds[0] && weight < options.bounds[1],
  ).length;
  const detail = `crossfolio ${formatMs(ms)}, ${inside} weights inside; ${peer.name} ${formatMs(peer.ms)} (utility off by ${gap.toExponential(0)})`;
  reportRatio(`mean-variance, 5000 assets, ${name}`, gap < 1e-5 ? peer.ms / ms : Number.NaN, target, detail);
}

const model = riskModel(10_000, FACTORS);
const [benchmark, current] = [indexWeights(10_000, 2), indexWeights(10_000, 3)];
const [returns, factorReturns] = [factorMarket(10_000, 504), factorMarket(FACTORS, 504, 2)];
for (const [work, call] of Object.entries<() => unknown>({
  "max Sharpe": () => maxSharpe(model),
  "tracking an index, turnover of 50%": () =>
    minTrackingError(model, { benchmark, current, maxTurnover: 0.5 }),
  "mean-variance, trading costs": () =>
    meanVariance(model, { riskAversion: 10, current, tradingCost: 0.005, horizon: 21 }),
  "mean-variance, a tracking limit": () =>
    meanVariance(model, { riskAversion: 10, benchmark, maxTrackingError: 0.0003 }),
  "a frontier of 20 points": () => efficientFrontier(model, { points: 20 }),
  "risk parity": () => allocate(model, { strategy: "risk-parity" }),
  "factorModel on 504 rows": () => factorModel(returns, factorReturns),
}))
  console.log(`10000 assets, ${work}: ${formatMs((await measure(call, 200)).ms)}`);
