/** The stable codes of errors and warnings. `docs/errors.md` says what each means. */

type DataError =
  | "option"
  | "shape"
  | "empty"
  | "too-short"
  | "too-large"
  | "not-finite"
  | "date"
  | "unknown-asset"
  | "duplicate-asset"
  | "unknown-factor"
  | "collinear-factors"
  | "calendar"
  | "contradictory-views"
  | "not-symmetric"
  | "not-positive-semidefinite";

type SolverError =
  | "all-constant"
  | "infeasible"
  | "unbounded"
  | "unreachable"
  | "no-convergence"
  | "no-reference"
  | "wasm-blocked"
  | "wasm-unsupported";

type AccountError = "lot";

type StrategyError =
  "sources" | "source-columns" | "source-dates" | "source-frequency" | "block" | "risk-free" | "weights";

type FileError =
  | "ambiguous-column"
  | "ambiguous-dates"
  | "ambiguous-decimal"
  | "break"
  | "csv"
  | "currency"
  | "encoding"
  | "format"
  | "intraday"
  | "unknown-sheet"
  | "workbook"
  | "duplicate-date"
  | "frequency"
  | "header"
  | "input"
  | "number"
  | "price"
  | "ragged"
  | "total-loss"
  | "unit"
  | "unknown-column";

type NetworkError = "asset-mismatch" | "diverged" | "network-file" | "network-version";

type StudyError =
  | "too-few-assets"
  | "worker-failed"
  | "folder-damaged"
  | "folder-mismatch"
  | "folder-version"
  | "folder-write"
  | "queue-missing"
  | "queue-refused"
  | "queue-unreachable";

type CommandError = "file" | "unknown-group" | "usage";

export type ErrorCode =
  | DataError
  | SolverError
  | AccountError
  | StrategyError
  | FileError
  | NetworkError
  | StudyError
  | CommandError;

type SolverWarning =
  | "no-positive-mean"
  | "local-search"
  | "unproved"
  | "constant-asset"
  | "no-variance"
  | "projected"
  | "limit-missed"
  | "relaxed"
  | "unpriced"
  | "below-frontier"
  | "above-frontier";

type StrategyWarning =
  | "ineligible"
  | "late-start"
  | "short-folds"
  | "stale-source"
  | "ruin"
  | "diverged"
  | "no-borrow-cost"
  | "not-rebalanced";

type AccountWarning = "left-alone" | "merged-accounts";

type FileWarning =
  | "assets-dropped"
  | "first-sheet"
  | "first-table"
  | "footer"
  | "left-out"
  | "mixed-currencies"
  | "partial-period"
  | "risk-free-column"
  | "rows-lost"
  | "stale-price"
  | "suspect-split"
  | "text-columns"
  | "tiny-returns";

type StudyWarning = "incomplete-assets" | "leaking" | "outdated" | "redrawn";

/** A queue's worker also passes on, as a warning, the error that stopped a job. */
type QueueWarning = "job-refused" | "no-workers" | "queue-disconnected" | ErrorCode;

type CommandWarning = "early-end" | "missing-as-zero" | "ungrouped" | "unused-column" | "unused-sources";

export type WarningCode =
  | SolverWarning
  | AccountWarning
  | StrategyWarning
  | FileWarning
  | StudyWarning
  | QueueWarning
  | CommandWarning;
