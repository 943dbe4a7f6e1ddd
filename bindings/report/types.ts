/** What each kind of report is made from. All text is plain: markup in it is shown, not obeyed. */

import type { Returns } from "../data/table.ts";
import type { Portfolio } from "../portfolios/types.ts";
import type { AccountsOutcome } from "../views/accounts.ts";
import type { AnalysisOutcome } from "../views/analysis.ts";
import type { BacktestOutcome } from "../views/backtest.ts";
import type { PortfolioOutcome } from "../views/outcome.ts";
import type { RebalanceOutcome } from "../views/rebalance.ts";
import type { StudyOutcome } from "../views/study.ts";

export interface Report {
  /** Lines under the heading. */
  notes?: readonly string[];
  /** Lines at the foot, such as what data was read. */
  footnotes?: readonly string[];
}

export interface OptimizeReport extends Report, Omit<PortfolioOutcome, "returns"> {
  /** The rows that it was fitted on. Without them, no figure is called in sample. */
  returns?: Returns;
  /** Points of the frontier that are drawn as its line, but not listed. About 60 give its true shape. */
  curve?: readonly Portfolio[];
}

export interface AnalysisReport extends Report, Omit<AnalysisOutcome, "returns"> {
  /** The rows that were analysed. */
  returns?: Returns;
}

export interface RebalanceReport extends Report, RebalanceOutcome {}

export interface AccountsReport extends Report, AccountsOutcome {}

export interface BacktestReport extends Report, BacktestOutcome {}

export interface StudyReport extends Report, StudyOutcome {}

export interface FiguresReport extends Report {
  title: string;
  figures: readonly Figure[];
}

/** A column's numbers share their decimals, and `null` is a dash. Pass text for another format. */
export interface FigureTable {
  columns: readonly string[];
  rows: readonly (readonly (string | number | null)[])[];
}

export interface LineSeries {
  name: string;
  points: readonly (readonly [x: number, y: number])[];
}

export interface BoxSeries {
  name: string;
  samples: ArrayLike<number>;
}

/** A chart, a table, or a chart beside a table. */
export interface Figure {
  title: string;
  caption?: string;
  xLabel?: string;
  yLabel?: string;
  /** Default `"linear"`. */
  xScale?: "linear" | "log";
  /** One line a series. */
  lines?: readonly LineSeries[];
  /** One box a series, lying along the x axis. */
  boxes?: readonly BoxSeries[];
  table?: FigureTable;
}
