/** The strategies that cluster, and minimum variance on principal components, against NumPy with SciPy. */
import { rowCount, selectColumns, sliceRows } from "../../bindings/data/table.ts";
import { allocate, minVariance, type Table } from "../../dist/index.js";
import { measure, reportAgainst } from "../harness.ts";
import { factorMarket, realStocks } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const ROWS = 1260;
const COMPONENTS = 5;
const STRATEGIES = [
  { kind: "hrp", linkage: "single" },
  { kind: "hrp", linkage: "ward" },
  { kind: "herc", linkage: "ward" },
  { kind: "nco", linkage: "ward" },
] as const;

async function contest(
  task: string,
  setting: string | number,
  returns: Table,
  solve: () => { weights: Float64Array },
  target?: number,
): Promise<void> {
  const assets = returns.assets.length;
  const own = await measure(() => solve().weights);
  const peer = runPython<Timed<number[]>>("clusters.py", [task, setting, assets], returns.values);
  reportAgainst(`${task} (${setting}), ${assets}x${rowCount(returns)}`, own, peer, target, 1e-8);
}

const raceTree = (returns: Table, strategy: (typeof STRATEGIES)[number], target?: number): Promise<void> =>
  contest(strategy.kind, strategy.linkage, returns, () => allocate(returns, { strategy }), target);

function raceComponents(returns: Table, target?: number): Promise<void> {
  const options = { estimator: { kind: "pca", factors: COMPONENTS }, bounds: [-Infinity, Infinity] } as const;
  return contest("pca", COMPONENTS, returns, () => minVariance(returns, options), target);
}

if (hasPython()) {
  const stocks = realStocks();
  for (const assets of stocks ? [100, 357] : []) {
    const all = stocks as Table;
    const spaced = Array.from({ length: assets }, (_, k) => Math.floor((k * all.assets.length) / assets));
    const returns = selectColumns(sliceRows(all, rowCount(all) - ROWS, rowCount(all)), spaced);
    for (const strategy of STRATEGIES) await raceTree(returns, strategy);
    await raceComponents(returns, 1);
  }
  // Here neither needs the matrix.
  const wide = factorMarket(5000, 252);
  await raceComponents(wide, 1);
  await raceTree(wide, STRATEGIES[0], 1);
}
