import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import * as product from "../../dist/index.js";
import { formatMs, largestGap, measure, race, reportRatio } from "../harness.ts";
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
  const { ms, answer } = JSON.parse(output.toString());
  const gap = largestGap(own.answer, answer);
  const detail = `crossfolio ${formatMs(own.ms)}; reference ${formatMs(ms)} (off by ${gap.toExponential(0)})`;
  reportRatio(work, gap < 1e-6 ? ms / own.ms : Number.NaN, target, detail);
}
