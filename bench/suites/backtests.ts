import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import * as product from "../../dist/index.js";
import { largestGap, measure, race, reportAgainst } from "../harness.ts";
import { factorMarket } from "../markets.ts";
import { loopMoments, quadprogSolver } from "../peers/plain.ts";
import { TWIN_WORK } from "../twin-work.ts";

const returns = factorMarket(20, 1000);
const quadprog = quadprogSolver(20);
await race({
  work: "Backtest, 20x1000, 250 daily refits",
  target: 50,
  ours: () => product.backtest(returns, { strategy: "max-sharpe", periods: 250 }).returns,
  peers: {
    "loop + quadprog": () =>
      new Float64Array(250).map((_, t) =>
        quadprog(loopMoments(returns, 0, 750 + t)).reduce(
          (gain, weight, i) => gain + weight * returns.values[(750 + t) * 20 + i],
          0,
        ),
      ),
  },
  gap: largestGap,
});

const REFERENCE = fileURLToPath(new URL("../peers/reference.ts", import.meta.url));
for (const [index, { work, target, run }] of TWIN_WORK.entries()) {
  const own = await measure(() => run(product));
  const output = execFileSync(process.execPath, [...process.execArgv, REFERENCE, `${index}`]);
  reportAgainst(work, own, { name: "reference", ...JSON.parse(output.toString()) }, target, 1e-6);
}
