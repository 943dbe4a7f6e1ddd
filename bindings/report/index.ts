/** `crossfolio/report`: results as the text of one HTML page, which holds no script and fetches nothing. */
import { parseHTML } from "linkedom";
import { checkOptions, invalidOption } from "../data/checks.ts";
import type { Warning } from "../data/errors.ts";
import { backtestView } from "../views/backtest.ts";
import { frontierView } from "../views/frontier.ts";
import { portfolioView } from "../views/portfolio.ts";
import { studyView } from "../views/study.ts";
import { backtestCards } from "./backtest.ts";
import { figureCard } from "./figures.ts";
import { frontierCard } from "./frontier.ts";
import { viewCards } from "./layout.ts";
import { pageText } from "./page.ts";
import { studyCards } from "./study.ts";
import type { BacktestReport, FiguresReport, OptimizeReport, Report, StudyReport } from "./types.ts";

export type * from "./types.ts";

const SHARED_FIELDS = ["options", "warnings", "notes", "footnotes"];
const PORTFOLIO_FIELDS = [
  "strategy",
  "assets",
  "portfolio",
  "returns",
  "frontier",
  "curve",
  "orders",
  "outlook",
  "datasets",
];

/** Builds the cards in a document that needs no browser. */
function page(
  heading: Parameters<typeof pageText>[1],
  report: Report,
  cardsIn: (document: Document) => Element[],
): string {
  for (const name of ["notes", "footnotes"] as const) {
    if (!Array.isArray(report[name] ?? [])) throw invalidOption(name, "a list of lines", report[name]);
  }
  const { document } = parseHTML("<!doctype html><html></html>");
  return pageText(document, heading, report, cardsIn(document));
}

function checkWarnings<Given extends { warnings?: readonly Warning[] }>(report: Given): Given {
  const { warnings = [] } = report;
  if (Array.isArray(warnings) && warnings.every((warning) => typeof warning?.message === "string"))
    return report;
  throw invalidOption("warnings", "a list of { code, message }", warnings);
}

/**
 * A page with a portfolio's holdings, orders and figures, and its place against the frontier.
 * @example optimizeReport({ strategy: "max-sharpe", assets: returns.assets, portfolio: maxSharpe(returns) });
 */
export function optimizeReport(report: OptimizeReport): string {
  checkOptions("optimizeReport", report, [...PORTFOLIO_FIELDS, ...SHARED_FIELDS]);
  const { strategy, assets, portfolio, returns } = checkWarnings(report);
  if (typeof strategy !== "string") throw invalidOption("strategy", "a name", strategy);
  if (!portfolio?.weights) throw invalidOption("portfolio", "the result of an optimizer", portfolio);
  const count = portfolio.weights.length;
  if (assets?.length !== count) throw invalidOption("assets", `${count} names`, assets);
  if (returns !== undefined && returns?.assets?.length !== count)
    throw invalidOption("returns", `a table of ${count} assets`, returns);
  const view = portfolioView(report);
  const frontier = frontierView(report, report.curve);
  return page(view, report, (document) =>
    viewCards(document, view, { leading: [frontier && frontierCard(document, frontier)] }),
  );
}

/**
 * A page with each strategy's figures, growth and drawdown against 1/N, and its weights over time.
 * @example backtestReport({ results: [backtest(returns, { strategy: "min-variance", periods: 250 })] });
 */
export function backtestReport(report: BacktestReport): string {
  checkOptions("backtestReport", report, ["results", "strategies", "datasets", ...SHARED_FIELDS]);
  const { results } = checkWarnings(report);
  if (!Array.isArray(results) || results.length === 0 || !results.every((result) => result?.benchmark))
    throw invalidOption("results", "a list of one or more backtests", results);
  if (results.some(({ returns }) => returns.length !== results[0].returns.length))
    throw invalidOption("results", "backtests of the same periods", results);
  const view = backtestView(report);
  return page(view, report, (document) => backtestCards(document, view, report));
}

/**
 * A page with a study's findings and table, and for each strategy the scatter of out-of-sample on
 * in-sample Sharpe ratios and the histogram of slopes.
 * @example studyReport({ study: await rasCscv(universe, { sizes: [5], portfolios: 20 }) });
 */
export function studyReport(report: StudyReport): string {
  checkOptions("studyReport", report, ["study", "strategies", ...SHARED_FIELDS]);
  const { study } = checkWarnings(report);
  if (!study?.conclusions) throw invalidOption("study", "the awaited result of cscv or rasCscv", study);
  const view = studyView(report);
  return page(view, report, (document) => studyCards(document, view, report));
}

/**
 * A page of line charts, box plots and tables, from plain data.
 * @example figuresReport({ title: "Trials", figures: [{ title: "SSR", boxes: [{ name: "pool", samples: [1, 2, 4] }] }] });
 */
export function figuresReport(report: FiguresReport): string {
  checkOptions("figuresReport", report, ["title", "figures", "notes", "footnotes"]);
  const { title, figures } = report;
  if (typeof title !== "string") throw invalidOption("title", "text", title);
  if (!Array.isArray(figures)) throw invalidOption("figures", "a list", figures);
  return page({ title }, report, (document) => figures.map((figure) => figureCard(document, figure)));
}
