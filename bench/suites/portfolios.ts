import { maxSharpe, moments, type Table } from "../../dist/index.js";
import { largestGap, race } from "../harness.ts";
import { factorMarket, independentMarket, realStocks } from "../markets.ts";
import { highsMaxSharpe, jaxMoments } from "../peers/packages.ts";
import { loopMoments, quadprogSolver } from "../peers/plain.ts";

/** Lets the float32 stacks count, as they are the fastest. */
const FLOAT32 = 1e-4;

async function fromReturns(
  name: string,
  returns: Table,
  target: number,
  fromVertex = returns.assets.length > 20,
): Promise<void> {
  const n = returns.assets.length;
  const quadprog = quadprogSolver(n);
  // Past these sizes the stacks that are left out are many times slower than those that run.
  const peers = {
    ...(n <= 20 && { "loop + quadprog": () => quadprog(loopMoments(returns)) }),
    ...(n <= 20 && { "jax-js + quadprog": () => quadprog(jaxMoments(returns)) }),
    ...(n <= 500 && { "loop + highs": () => highsMaxSharpe(loopMoments(returns), fromVertex) }),
    "jax-js + highs": () => highsMaxSharpe(jaxMoments(returns), fromVertex),
  };
  const ours = (): Float64Array => maxSharpe(returns).weights;
  await race({
    work: `Max Sharpe from returns, ${name}`,
    target,
    ours,
    peers,
    gap: largestGap,
    tolerance: FLOAT32,
  });
}

const SIZES = [
  [5, 500, 4],
  [20, 1000, 10],
  [100, 1260, 10],
  [500, 2520, 20],
  [2000, 2520, 40],
];
for (const [assets, rows, target] of SIZES)
  await fromReturns(`${assets}x${rows}`, factorMarket(assets, rows), target);
const stocks = realStocks();
if (stocks) await fromReturns("357 real stocks", stocks, 15);
await fromReturns("500x2520, most held", independentMarket(500, 2520), 3, false);

for (const [assets, rows] of SIZES.slice(1, 4)) {
  const given = moments(factorMarket(assets, rows));
  const quadprog = quadprogSolver(assets);
  const peers = {
    ...(assets <= 100 && { quadprog: () => quadprog(given) }),
    highs: () => highsMaxSharpe(given, assets > 20),
  };
  for (const assumeValid of [false, true]) {
    const work = `Max Sharpe from moments, ${assets} assets${assumeValid ? ", assumeValid" : ""}`;
    await race({
      work,
      target: assumeValid ? 25 : 2,
      ours: () => maxSharpe(given, { assumeValid }).weights,
      peers,
      gap: largestGap,
    });
  }
}
