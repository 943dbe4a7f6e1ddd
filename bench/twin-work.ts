/** Work that the product and its reference both do, and that no other library does. */
import type * as reference from "../dist/reference/index.js";
import { factorMarket } from "./markets.ts";

type Library = Pick<typeof reference, "backtest" | "forwardValidation">;

const sixDatasets = (assets: number, rows: number) =>
  [1, 2, 3, 4, 5, 6].map((seed) => factorMarket(assets, rows, seed));

const [wide, ...wideSources] = sixDatasets(100, 1260);
const [narrow, ...sources] = sixDatasets(5, 877);
const mixes = Array.from({ length: 100 }, (_, k) =>
  [k / 100, 0.2, 0.2, 0.2, 0.2, 1 - k / 100].map((share) => share / 1.8),
);

export const TWIN_WORK: { work: string; target: number; run: (library: Library) => ArrayLike<number> }[] = [
  {
    work: "Forward validation, six datasets of 100x1260, 100 evaluations",
    target: 10,
    run: ({ forwardValidation }) => {
      const objective = forwardValidation(wide, wideSources);
      return mixes.map((mix) => objective(mix).value);
    },
  },
  {
    work: "Transfer backtest, six datasets of 5x877, 63 daily refits",
    target: 20,
    run: ({ backtest }) => backtest(narrow, { strategy: "transfer", sources, periods: 63 }).returns,
  },
];
