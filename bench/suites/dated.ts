/** A daily long-short backtest with a dated forecast and costs: against a loop in cvxpy, and as a function against built in. */
import { rowCount, selectColumns, sliceRows } from "../../bindings/data/table.ts";
import { backtest, type Strategy, type Table } from "../../dist/index.js";
import { formatMs, largestGap, measure, reportAgainst, reportRatio } from "../harness.ts";
import { factorMarket, realStocks } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const [STOCKS, WINDOW, PERIODS, FACTORS] = [100, 500, 250, 15];
const ROWS = WINDOW + PERIODS;
/** Clarabel's weights are good to about 1e-5, and their errors carry from one day to the next. */
const SAME_RETURN = 1e-5;

const real = realStocks();
const market = real ? sliceRows(real, rowCount(real) - ROWS, rowCount(real)) : factorMarket(3 * STOCKS, ROWS);
const returns = selectColumns(
  market,
  Array.from({ length: STOCKS }, (_, k) => 3 * k),
);
const rowOf = ({ values, assets }: Table, row: number): Float64Array =>
  values.subarray(row * assets.length, (row + 1) * assets.length);

/** A fifth of each stock's mean return, with a half-life of a month. */
function momentum(): Table {
  const values = new Float64Array(returns.values.length);
  for (let at = STOCKS; at < values.length; at++)
    values[at] = 0.967 * values[at - STOCKS] + 0.033 * 0.2 * returns.values[at];
  return { ...returns, values };
}

/** The mean returns of baskets of other stocks. */
function baskets(): Table {
  const values = new Float64Array(ROWS * FACTORS);
  for (let row = 0; row < ROWS; row++)
    for (let k = 0; k < STOCKS; k++)
      values[row * FACTORS + (k % FACTORS)] += (rowOf(market, row)[3 * k + 1] * FACTORS) / STOCKS;
  return { ...returns, values, assets: Array.from({ length: FACTORS }, (_, k) => `basket ${k}`) };
}

const forecasts = momentum();
const cost = { tradingCost: 0.0005, borrowCost: 0.01 / 252 };
const terms = { ...cost, riskAversion: 5, bounds: [-0.05, 0.05], maxLeverage: 3 } as const;
const builtIn = { kind: "mean-variance", ...terms, expectedReturns: forecasts } as const;
const subject = `${PERIODS} daily long-short decisions on ${STOCKS} ${real ? "real" : "simulated"} stocks`;

for (const factors of [undefined, baskets()]) {
  const work = `${subject}${factors ? ` and ${FACTORS} factors` : ""}`;
  const run = (strategy: Strategy): Float64Array =>
    backtest(returns, { strategy, window: WINDOW, periods: PERIODS, cost, factors }).returns;
  const own = await measure(() => run(builtIn));
  const asFunction = await measure(() => {
    let row = WINDOW - 1;
    return run(() => ({ ...builtIn, expectedReturns: rowOf(forecasts, row++) }));
  });
  const ratio = largestGap(own.answer, asFunction.answer) === 0 ? own.ms / asFunction.ms : Number.NaN;
  reportRatio(
    `${work}, as a function`,
    ratio,
    0.67,
    `built in ${formatMs(own.ms)}; a function ${formatMs(asFunction.ms)}`,
  );
  if (!hasPython()) continue;
  const args = [JSON.stringify({ ...terms, assets: STOCKS, window: WINDOW, periods: PERIODS })];
  const data = [returns.values, forecasts.values, factors?.values ?? new Float64Array(0)];
  reportAgainst(
    work,
    own,
    runPython<Timed<number[]>>("backtest.py", args, ...data),
    factors ? undefined : 40,
    SAME_RETURN,
  );
}
