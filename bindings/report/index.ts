/** `crossfolio/report`: results as the text of one HTML page, which holds no script and fetches nothing. */

import { parseHTML } from "linkedom";
import { accountsView } from "../views/accounts.ts";
import { analysisView } from "../views/analysis.ts";
import { backtestView } from "../views/backtest.ts";
import { frontierView } from "../views/frontier.ts";
import { portfolioView } from "../views/portfolio.ts";
import { rebalanceView } from "../views/rebalance.ts";
import { studyView } from "../views/study.ts";
import { backtestCards } from "./backtest.ts";
import {
  checkAccountsReport,
  checkAnalysisReport,
  checkBacktestReport,
  checkFiguresReport,
  checkPortfolioReport,
  checkRebalanceReport,
  checkStudyReport,
} from "./checks.ts";
import { figureCard } from "./figures.ts";
import { frontierCard } from "./frontier.ts";
import { viewCards } from "./layout.ts";
import { pageText } from "./page.ts";
import { activeWeightsCard, trackingCard } from "./rebalance.ts";
import { studyCards } from "./study.ts";
import type {
  AccountsReport,
  AnalysisReport,
  BacktestReport,
  FiguresReport,
  OptimizeReport,
  RebalanceReport,
  Report,
  StudyReport,
} from "./types.ts";

export type * from "./types.ts";

/** Builds the cards in a document that needs no browser. */
function page(
  heading: Parameters<typeof pageText>[1],
  report: Report,
  cardsIn: (document: Document) => Element[],
): string {
  const { document } = parseHTML("<!doctype html><html></html>");
  return pageText(document, heading, report, cardsIn(document));
}

/**
 * A page with a portfolio's holdings, orders and figures, and its place against the frontier.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * optimizeReport({ strategy: "max-sharpe", assets: ["A", "B"], portfolio: maxSharpe(returns) });
 */
export function optimizeReport(report: OptimizeReport): string {
  const outcome = checkPortfolioReport(report);
  const view = portfolioView(outcome);
  const frontier = frontierView(outcome, report.curve);
  return page(view, report, (document) =>
    viewCards(document, view, { leading: [frontier && frontierCard(document, frontier)] }),
  );
}

/**
 * A page with an account's orders, what they come to in risk, costs and tax, and each lot that they close.
 * @example
 * const model = { assets: ["OAK", "ELM"], mean: [0, 0], covariance: [[0.04, 0.01], [0.01, 0.09]] };
 * const policy = { benchmark: [0.5, 0.5], horizon: 1 };
 * rebalanceReport({ assets: model.assets, policy, result: rebalance({ cash: 5000, lots: [] }, { model, prices: [50, 25] }, policy) });
 */
export function rebalanceReport(report: RebalanceReport): string {
  checkRebalanceReport(report);
  const view = rebalanceView(report, true);
  return page(view, report, (document) =>
    viewCards(document, view, { leading: [activeWeightsCard(document, report)] }),
  );
}

/**
 * A page with a row for each of many accounts.
 * @example
 * const model = { assets: ["OAK", "ELM"], mean: [0, 0], covariance: [[0.04, 0.01], [0.01, 0.09]] };
 * const policy = { benchmark: [0.5, 0.5], horizon: 1 };
 * accountsReport({ names: ["Ann"], policy, results: await rebalanceAll([{ cash: 5000, lots: [] }], { model, prices: [50, 25] }, policy) });
 */
export function accountsReport(report: AccountsReport): string {
  checkAccountsReport(report);
  const view = accountsView(report);
  return page(view, report, (document) =>
    viewCards(document, view, { leading: [trackingCard(document, report)] }),
  );
}

/**
 * A page with each holding's share of the risk, the tail, and the figures against a benchmark.
 * @example analysisReport({ assets: ["A", "B"], analysis: analyze([0.6, 0.4], [[0.02, 0], [-0.01, 0.01], [0, 0.03]]) });
 */
export function analysisReport(report: AnalysisReport): string {
  const view = analysisView(checkAnalysisReport(report));
  return page(view, report, (document) => viewCards(document, view, {}));
}

/**
 * A page with each strategy's figures, growth and drawdown against 1/N, and its weights over time.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * backtestReport({ results: [backtest(returns, { strategy: "min-variance", periods: 250 })] });
 */
export function backtestReport(report: BacktestReport): string {
  checkBacktestReport(report);
  const view = backtestView(report);
  return page(view, report, (document) => backtestCards(document, view, report));
}

/**
 * A page with a study's findings and table, and for each strategy the scatter of out-of-sample on
 * in-sample Sharpe ratios and the histogram of slopes.
 * @example
 * const universe = Array.from({ length: 1260 }, () => Array.from({ length: 30 }, () => 0.02 * (Math.random() - 0.49)));
 * studyReport({ study: await rasCscv(universe, { sizes: [5], portfolios: 20 }) });
 */
export function studyReport(report: StudyReport): string {
  checkStudyReport(report);
  const view = studyView(report);
  return page(view, report, (document) => studyCards(document, view, report));
}

/**
 * A page of line charts, box plots and tables, from plain data.
 * @example figuresReport({ title: "Trials", figures: [{ title: "SSR", boxes: [{ name: "pool", samples: [1, 2, 4] }] }] });
 */
export function figuresReport(report: FiguresReport): string {
  const { title, figures } = checkFiguresReport(report);
  return page({ title }, report, (document) => figures.map((figure) => figureCard(document, figure)));
}
