/** EVaR and risk parity against Clarabel's solver time alone, and entropy pooling against SciPy, on real stocks. */
import { Random } from "../../bindings/data/random.ts";
import { rowCount, selectColumns, sliceRows } from "../../bindings/data/table.ts";
import { allocate, entropyPooling, minRisk, type Table } from "../../dist/index.js";
import { measure, reportFastest } from "../harness.ts";
import { realStocks } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const ROWS = 1260;
const SCENARIOS = 100_000;
const SAME_ANSWER = 1e-5;

/** Against the fastest peer that finds the same optimum. */
async function contest(
  work: string,
  task: string,
  target: number,
  data: Table,
  terms: object,
  solve: () => number | undefined,
): Promise<void> {
  const { ms, answer = Number.NaN } = await measure(solve);
  const assets = data.assets.length;
  const peers = runPython<Timed<number>[]>(
    "scenarios.py",
    [task, JSON.stringify({ ...terms, assets })],
    data.values,
  );
  reportFastest(`${work}, ${assets} stocks`, { ms, answer }, peers, target, SAME_ANSWER);
}

async function raceRisks(returns: Table): Promise<void> {
  const n = returns.assets.length;
  const limits = {
    bounds: [0, 1.5 / n],
    groups: [{ assets: [...Array(n >> 1).keys()], max: 0.35 }],
  } as const;
  const parity = (terms: object) => () =>
    allocate(returns, { strategy: { kind: "risk-parity", ...terms } }).objective;
  await contest(
    "The least EVaR",
    "least_evar",
    10,
    returns,
    {},
    () => minRisk(returns, { risk: "evar" }).risk,
  );
  await contest(
    "Risk parity under caps and a group",
    "parity_under_limits",
    10,
    returns,
    limits,
    parity(limits),
  );
  await contest("Risk parity of CVaR", "parity_of_cvar", 10, returns, {}, parity({ risk: "cvar" }));
}

/** The scenarios are days, drawn with replacement. */
async function racePooling({ values, assets }: Table): Promise<void> {
  const [n, random] = [assets.length, new Random(1)];
  const scenarios = { assets, values: new Float64Array(SCENARIOS * n) };
  for (let t = 0; t < SCENARIOS; t++)
    scenarios.values.set(values.subarray(random.below(ROWS) * n).subarray(0, n), t * n);
  const mix = (...first: number[]): number[] => assets.map((_, i) => first[i] ?? 0);
  const views = [
    { weights: mix(1), mean: -0.001 },
    { weights: mix(0, 1, -1), min: 0.002 },
    { weights: mix(0, 0, 0, 1), max: -0.002 },
    { weights: mix(0, 0, 0, 0, 0.5, 0.5), mean: 0.001 },
    { weights: mix(0, 0, 0, 0, 0, 0, 1), min: -0.02 },
  ];
  await contest(
    `Entropy pooling of 5 views on ${SCENARIOS} scenarios`,
    "pool",
    2,
    scenarios,
    { views },
    () => entropyPooling(scenarios, { views }).effectiveRows,
  );
}

const stocks = hasPython() && realStocks();
if (stocks) {
  const recent = sliceRows(stocks, rowCount(stocks) - ROWS, rowCount(stocks));
  const spaced = Array.from({ length: 100 }, (_, k) => Math.floor((k * recent.assets.length) / 100));
  for (const returns of [selectColumns(recent, spaced), recent]) {
    await raceRisks(returns);
    await racePooling(returns);
  }
}
