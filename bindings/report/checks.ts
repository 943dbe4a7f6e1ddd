/** Refuses input of the wrong shape by name. Results are only told from other things, not checked in depth. */

import { type Check, checkText, fieldsOf, invalidOption, listOf, optional } from "../data/checks.ts";
import { asTable } from "../data/table.ts";
import type { AnalysisOutcome } from "../views/analysis.ts";
import type { PortfolioOutcome } from "../views/outcome.ts";
import type {
  AccountsReport,
  AnalysisReport,
  BacktestReport,
  FiguresReport,
  OptimizeReport,
  RebalanceReport,
  StudyReport,
} from "./types.ts";

/** An object that has these fields. */
const having =
  (wanted: string, ...fields: string[]): Check<object> =>
  (name, value) => {
    if (typeof value === "object" && value !== null && fields.every((field) => field in value)) return value;
    throw invalidOption(name, wanted, value);
  };

const anyObject = optional(having("an object"));
const lines = optional(listOf(checkText));
const portfolio = having("the result of an optimizer", "weights", "warnings");
const model = optional(having("a factor model", "loadings"));
const strategies = optional(listOf(having("a strategy as { kind, ...options }", "kind")));

const PAGE = { notes: lines, footnotes: lines };
const RESULT = {
  ...PAGE,
  options: anyObject,
  warnings: optional(listOf(having("a warning as { code, message }", "message"))),
};

export function checkPortfolioReport(report: OptimizeReport): PortfolioOutcome {
  fieldsOf({
    strategy: checkText,
    assets: listOf(checkText),
    portfolio,
    returns: anyObject,
    frontier: optional(listOf(portfolio)),
    curve: optional(listOf(portfolio)),
    orders: optional(having("the result of wholeShares, with its prices", "shares", "trades", "prices")),
    outlook: anyObject,
    pooled: anyObject,
    model,
    datasets: lines,
    ...RESULT,
  })("optimizeReport", report);
  const count = report.portfolio.weights.length;
  if (report.assets.length !== count) throw invalidOption("assets", `${count} names`, report.assets);
  const returns = report.returns && asTable(report.returns);
  if (returns && returns.assets.length !== count)
    throw invalidOption("the assets of returns", `the portfolio's ${count}`, returns.assets);
  return { ...report, returns };
}

export function checkAnalysisReport(report: AnalysisReport): AnalysisOutcome {
  const analysis = having("the result of analyze", "weights", "riskContributions");
  fieldsOf({ assets: listOf(checkText), analysis, returns: anyObject, model, ...RESULT })(
    "analysisReport",
    report,
  );
  const count = report.analysis.weights.length;
  if (report.assets.length !== count) throw invalidOption("assets", `${count} names`, report.assets);
  return { ...report, returns: report.returns && asTable(report.returns) };
}

const ORDERS = {
  ...PAGE,
  policy: having("the policy"),
  date: optional(checkText),
  currency: optional(checkText),
  warnings: RESULT.warnings,
};

export function checkRebalanceReport(report: RebalanceReport): void {
  fieldsOf({
    assets: listOf(checkText),
    result: having("the result of rebalance", "orders", "weights"),
    explanation: optional(listOf(having("an entry of explain", "more"))),
    ...ORDERS,
  })("rebalanceReport", report);
  const count = report.result.weights.length;
  if (report.assets.length !== count) throw invalidOption("assets", `${count} names`, report.assets);
}

export function checkAccountsReport(report: AccountsReport): void {
  const results = listOf(having("an entry of rebalanceAll"));
  fieldsOf({ names: listOf(checkText), results, ...ORDERS })("accountsReport", report);
  const count = report.results.length;
  if (report.names.length !== count) throw invalidOption("names", `${count} names`, report.names);
}

export function checkBacktestReport(report: BacktestReport): void {
  const results = listOf(having("the result of backtest", "returns", "benchmark"));
  fieldsOf({ results, assets: lines, strategies, datasets: lines, ...RESULT })("backtestReport", report);
  if (new Set(report.results.map(({ returns }) => returns.length)).size !== 1)
    throw invalidOption("results", "one or more backtests of the same periods", report.results);
}

export function checkStudyReport(report: StudyReport): void {
  const study = having("the awaited result of cscv or rasCscv", "conclusions");
  fieldsOf({ study, strategies, ...RESULT })("studyReport", report);
}

export function checkFiguresReport(report: FiguresReport): FiguresReport {
  fieldsOf({ title: checkText, figures: listOf(having("a figure", "title")), ...PAGE })(
    "figuresReport",
    report,
  );
  return report;
}
