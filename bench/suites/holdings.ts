/** OR-Library's portfolios with ten holdings of at least 1%, against SCIP on the eight that it proves in 30 s. */
import { meanVariance, minVariance } from "../../dist/index.js";
import { parseOrLibrary } from "../../test/support/or-library.ts";
import { formatMs, largestGap, measure, reportRatio } from "../harness.ts";
import { readData } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const FEW = { maxAssets: 10, minPosition: 0.01 };
const isRaced = (problem: number, riskAversion?: number): boolean =>
  problem === 1 || problem === 5 || (problem !== 4 && riskAversion === 20);

const racesScip = hasPython();
const total = { own: 0, peer: 0, gap: 0, name: "" };
for (const problem of [1, 2, 3, 4, 5]) {
  const text = readData(`orlib/port${problem}.txt`);
  if (!text) break;
  const market = parseOrLibrary(text);
  for (const riskAversion of [undefined, 100, 20]) {
    const { ms, answer } = await measure(
      () => (riskAversion ? meanVariance(market, { ...FEW, riskAversion }) : minVariance(market, FEW)),
      100,
    );
    console.log(
      `port${problem}, risk aversion ${riskAversion ?? "infinite"}: ${formatMs(ms)}, gap ${answer.optimalityGap}`,
    );
    if (!racesScip || !isRaced(problem, riskAversion)) continue;
    const args = ["few-holdings", market.mean.length, JSON.stringify({ ...FEW, riskAversion })];
    const peer = runPython<Timed<number[]>>("mandates.py", args, market.mean, market.covariance);
    total.own += ms;
    total.peer += peer.ms;
    total.gap = Math.max(total.gap, largestGap(answer.weights, peer.answer));
    total.name = peer.name;
  }
}
if (total.peer > 0) {
  const detail = `crossfolio ${formatMs(total.own)}; ${total.name} ${formatMs(total.peer)} (off by ${total.gap.toExponential(0)})`;
  reportRatio(
    "Eight problems of ten holdings, in total",
    total.gap < 1e-3 ? total.peer / total.own : Number.NaN,
    20,
    detail,
  );
}
