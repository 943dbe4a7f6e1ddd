/** One report of each kind, from simulated markets whose names are hostile. */
import { explain, rebalance } from "../../bindings/account/index.ts";
import { backtest, efficientFrontier, transfer } from "../../bindings/index.ts";
import {
  accountsReport,
  backtestReport,
  figuresReport,
  optimizeReport,
  rebalanceReport,
  studyReport,
} from "../../bindings/report/index.ts";
import { rasCscv } from "../../bindings/study/index.ts";
import { market } from "../package/site/scenario.js";

export const MARKUP = '</title><img src=x onerror="alert(1)">&amp;';

const assets = [MARKUP, "<b>", "__proto__", "0700", "NAN"];
const [target, ...sources] = [1, 2, 3].map((seed) => ({ ...market(5, 300, seed), assets }));
const notes = [MARKUP];
const datasets = [MARKUP, "<i>", "<i>"];
const strategy = { kind: "transfer", name: MARKUP, bounds: [0, 0.3] };
const strategies = [{ kind: "min-variance", name: MARKUP }];

export const portfolio = transfer(target, sources, { bounds: [0, 0.3] });
export const result = backtest(target, { strategy, sources, periods: 60 });
export const study = await rasCscv(market(10, 1200, 4), {
  strategies,
  sizes: [3],
  portfolios: 8,
  workers: 0,
});

const frontier = efficientFrontier(target, { points: 20 });
const figure = {
  title: MARKUP,
  caption: MARKUP,
  xLabel: MARKUP,
  yLabel: MARKUP,
  lines: [{ name: MARKUP, points: [1, 2, 3].map((x) => [x, x * x]) }],
  boxes: [{ name: MARKUP, samples: [1, 2, 3, 4, 5] }],
  table: { columns: [MARKUP, "value"], rows: [[MARKUP, 1.234567]] },
};

const policy = { benchmark: [0.2, 0.2, 0.2, 0.2, 0.2], horizon: 252, tax: { shortRate: 0.4, longRate: 0.2 } };
const lots = [{ asset: MARKUP, shares: 100, cost: 9, date: "2020-01-02", id: MARKUP }];
const given = [
  { cash: 0, lots },
  { model: target, prices: [10, 20, 30, 40, 50], date: "2099-01-01" },
  policy,
];
const orders = rebalance(...given);
const failure = { code: MARKUP, message: MARKUP };

export const PAGES = {
  rebalance: rebalanceReport({
    assets,
    policy,
    result: orders,
    explanation: explain(...given, orders),
    currency: MARKUP,
    notes,
  }),
  accounts: accountsReport({ names: [MARKUP, "<b>"], policy, results: [orders, failure], notes }),
  optimize: optimizeReport({ strategy: MARKUP, assets, portfolio, frontier, datasets, notes }),
  backtest: backtestReport({ results: [result], datasets, notes }),
  study: studyReport({ study, notes }),
  figures: figuresReport({ title: MARKUP, figures: [figure], notes }),
};
