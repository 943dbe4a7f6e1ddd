/** The results that the page shows, as the views that the commands print. */
import { allocate, backtest, type Terms } from "crossfolio";
import { Account } from "../../bindings/csv/account.ts";
import type { Cell } from "../../bindings/csv/write.ts";
import { termsOf } from "../../bindings/problem/terms.ts";
import { traceCurve } from "../../bindings/report/curve.ts";
import { type FittedRows, fittedRows } from "../../bindings/strategies/fitted-rows.ts";
import { optionsOf } from "../../bindings/strategies/table.ts";
import { type BacktestOutcome, backtestView } from "../../bindings/views/backtest.ts";
import { type FrontierView, frontierView } from "../../bindings/views/frontier.ts";
import type { PortfolioOutcome } from "../../bindings/views/outcome.ts";
import { portfolioView } from "../../bindings/views/portfolio.ts";
import { portfolioRecords } from "../../bindings/views/records.ts";
import type { View } from "../../bindings/views/view.ts";
import { backtestOf, checkCap, checkWindow, describeSources, sourcesOf, specOf } from "./mandate.ts";
import type { Data, Settings } from "./messages.ts";
import { viewInPageTerms } from "./wording.ts";

function decide(settings: Settings, data: Data): { outcome: PortfolioOutcome; fitted: FittedRows } {
  const { target, quotes, holdings, periodsPerYear, datasets, warnings } = data;
  const { cash, window } = settings;
  checkWindow(settings, data, 0);
  const fitted = fittedRows(target, { strategy: { kind: "hrp", window }, periodsPerYear });
  checkCap(settings, fitted.eligible.length);
  const account = quotes && (holdings || cash) ? new Account(target, quotes, cash ?? 0, holdings) : undefined;
  // Without holdings, today's portfolio is a first purchase.
  const spec = specOf(holdings ? settings : { ...settings, maxTurnover: undefined });
  const current = holdings && optionsOf(spec.kind).includes("current") && { current: account?.current };
  const strategy = { ...spec, ...current };
  const portfolio = allocate(target, { strategy, ...sourcesOf(settings, data), periodsPerYear });
  const outcome = {
    strategy: spec.kind,
    assets: target.assets,
    portfolio,
    returns: fitted.rows,
    options: { ...strategy, periodsPerYear },
    orders: account?.order(portfolio.weights, { fitted, options: strategy as Terms }),
    datasets,
    warnings,
  };
  return { outcome, fitted };
}

export function solvePortfolio(settings: Settings, data: Data): { view: View; records: Cell[][] } {
  const { outcome } = decide(settings, data);
  const notes = [
    describeSources(settings, data),
    settings.maxTurnover !== undefined &&
      !data.holdings &&
      "Without holdings, the turnover limit applies only to the backtest.",
  ];
  return { view: viewInPageTerms(portfolioView(outcome), notes), records: portfolioRecords(outcome) };
}

export function solveFrontier(settings: Settings, data: Data): FrontierView | undefined {
  const { outcome, fitted } = decide(settings, data);
  const options = {
    ...termsOf(outcome.options ?? {}),
    risk: outcome.options?.risk,
    estimator: outcome.options?.estimator,
    periodsPerYear: data.periodsPerYear,
  };
  return frontierView(
    outcome,
    fitted.solve(options, (rows, cut) => traceCurve(rows, cut, outcome.portfolio)),
  );
}

export function solveBacktest(settings: Settings, data: Data): { view: View; outcome: BacktestOutcome } {
  const { strategy, sources, ...options } = backtestOf(settings, data);
  const results = [backtest(data.target, { strategy, sources, ...options })];
  const outcome = {
    results,
    options,
    strategies: [strategy],
    datasets: data.datasets,
    warnings: data.warnings,
  };
  return { view: viewInPageTerms(backtestView(outcome), [describeSources(settings, data)]), outcome };
}
