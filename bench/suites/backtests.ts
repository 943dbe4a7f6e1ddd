import * as product from "../../dist/index.js";
import * as reference from "../../dist/reference/index.js";
import { largestGap, race } from "../harness.ts";
import { factorMarket } from "../markets.ts";
import { loopMoments, quadprogSolver } from "../peers/plain.ts";

type Library = Pick<typeof reference, "backtest" | "forwardValidation">;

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

function againstReference(
  work: string,
  target: number,
  run: (library: Library) => ArrayLike<number>,
): Promise<void> {
  return race({
    work,
    target,
    ours: () => run(product),
    peers: { reference: () => run(reference) },
    gap: largestGap,
  });
}

const sixDatasets = (assets: number, rows: number): product.Table[] =>
  [1, 2, 3, 4, 5, 6].map((seed) => factorMarket(assets, rows, seed));

const [wide, ...wideSources] = sixDatasets(100, 1260);
const mixes = Array.from({ length: 100 }, (_, k) =>
  [k / 100, 0.2, 0.2, 0.2, 0.2, 1 - k / 100].map((share) => share / 1.8),
);
await againstReference(
  "Forward validation, six datasets of 100x1260, 100 evaluations",
  10,
  ({ forwardValidation }) => {
    const objective = forwardValidation(wide, wideSources);
    return mixes.map((mix) => objective(mix).value);
  },
);

const [target, ...sources] = sixDatasets(5, 877);
await againstReference(
  "Transfer backtest, six datasets of 5x877, 63 daily refits",
  20,
  ({ backtest }) => backtest(target, { strategy: "transfer", sources, periods: 63 }).returns,
);
