/** The flags that several commands share, and what commander makes of them all. */

import type { BacktestOptions } from "../backtest/types.ts";
import type { Reading } from "../csv/prepare.ts";
import { INPUTS, MISSING_RULES, PERIODS, type RecordOptions } from "../csv/types.ts";
import type { NetworkSpec } from "../data/networks.ts";
import { ESTIMATOR_NAMES, MEAN_ESTIMATOR_NAMES } from "../portfolios/estimators.ts";
import type { EstimatorName, MeanEstimator } from "../portfolios/types.ts";
import { RISK_NAMES, type RiskName } from "../problem/risk.ts";
import { OBJECTIVES, type Scheme } from "../transfer/types.ts";
import { LINKAGES, type Linkage } from "../wasm/solver.ts";
import { flag } from "./option.ts";
import type { PolicyFlags } from "./policy-flags.ts";
import type { TermFlags } from "./term-flags.ts";
import { flagOf } from "./terminal.ts";
import * as values from "./values.ts";

export const RATE_UNITS = ["yearly", "yearly-percent", "period", "period-percent"] as const;

/** The flags that can be given for one file. */
export type FileFlags = Pick<Reading, "column" | "sheet" | "encoding" | "decimal" | "dateOrder"> &
  Pick<RecordOptions, "map">;

/** Only what the user gave is set, so that each default has one home, in the library. */
export interface Flags
  extends Reading,
    TermFlags,
    PolicyFlags,
    Pick<NetworkSpec, "width" | "epochs" | "penalty" | "loss" | "stopOn" | "seed">,
    Pick<BacktestOptions, "window" | "lag" | "band" | "sameDaySources"> {
  /** A rate, or a path. */
  cost?: number | string;
  universe?: string;
  flows?: string;
  /** By path. They outrank those for all files. */
  byFile?: Map<string, FileFlags>;
  currencies?: string;
  fx?: string;
  currency?: string;
  trades?: string;
  source?: string[];
  strategy?: string[];
  candidate?: string[];
  pairs?: string[];
  block?: number;
  folds?: number[];
  objective?: Scheme["objective"];
  estimator?: EstimatorName;
  halfLife?: number;
  components?: number;
  meanEstimator?: MeanEstimator;
  riskAversion?: number;
  active?: boolean;
  risk?: RiskName;
  level?: number;
  riskBudgets?: string;
  linkage?: Linkage;
  clusters?: number;
  weights?: string;
  factors?: string[];
  factorInput?: Reading["input"];
  marketWeights?: string;
  views?: string;
  marketRiskAversion?: number;
  tau?: number;
  targetMean?: number;
  targetVolatility?: number;
  riskFree?: number;
  riskFreeFile?: string;
  riskFreeColumn?: string;
  riskFreeUnit?: (typeof RATE_UNITS)[number];
  networkWindow?: number;
  retrainEvery?: number;
  saveNetwork?: string;
  loadNetwork?: string;
  frontier?: number;
  cash?: number;
  holdings?: string;
  minTrade?: number;
  /** A number of shares, or a path. */
  lotSize?: number | string;
  periods?: number;
  rebalance?: BacktestOptions["rebalanceEvery"];
  saveWeights?: string;
  rows?: number;
  sizes?: number[];
  portfolios?: number;
  blocks?: number;
  sourceCount?: number;
  workers?: number;
  out?: string;
  queue?: string;
  json?: boolean;
  format?: "table" | "json" | "csv";
  report?: string;
}

export const flagName: (key: keyof Flags) => string = flagOf;

export const READING = [
  flag("--input <kind>", "what the files hold; default prices", INPUTS),
  flag(
    "--column <[file:]name>",
    "the price column, or * for every column of numbers; repeat if the files differ",
    values.repeated(String),
  ),
  flag("--from <date>", "the first date to read: YYYY-MM-DD, YYYY-MM or YYYY"),
  flag("--to <date>", "the last date to read"),
  flag("--missing <rule>", "what a gap costs; default keep", MISSING_RULES),
  flag("--frequency <period>", "resample to one row a week or a month", PERIODS),
  flag(
    "--date-order <[file:]order>",
    "how to read 01/02/2024: dmy, mdy or ymd",
    values.repeated(values.perFile(["dmy", "mdy", "ymd"])),
  ),
  flag(
    "--decimal <[file:]mark>",
    'how to read 1,234: "." or ","',
    values.repeated(values.perFile([".", ","])),
  ),
  flag(
    "--encoding <[file:]name>",
    "of text files, such as windows-1252, gbk, shift_jis or utf-16; default utf-8",
    values.repeated(String),
  ),
  flag(
    "--sheet <[file:]name>",
    "of .xlsx workbooks of prices, or of that file: a name or a position; default the first",
    values.repeated(String),
  ),
  flag(
    "--map <[file:]role=label>",
    "the column for a role of holdings, weights or groups, such as shares=Aantal; repeat for more",
    values.repeated(String),
  ),
  flag("--currencies <file>", "each asset's currency: a CSV file with asset,currency"),
  flag("--fx <file>", "dated rates that convert the prices, in columns such as EUR or EURUSD"),
  flag("--currency <code>", "the account's, such as USD; default: found from those files", values.currency),
  flag("--periods-per-year <n>", "default: found from the dates", values.positive),
];

export const SOURCES = [
  flag(
    "--source <file>",
    "a related market, whose columns are matched by name, or else by position; repeat for more",
    values.repeated(String),
  ),
  flag(
    "--pairs <file>",
    "a CSV file with the target's names, and then a column of their stand-ins for each source",
    values.repeated(String),
  ),
];

export const FACTORS = [
  flag(
    "--factors <file>",
    "model risk by these factors' returns, such as a file of Kenneth French's; repeat for more",
    values.repeated(String),
  ).conflicts(["estimator", "halfLife", "components", "meanEstimator"]),
  flag("--factor-input <kind>", "what those files hold; default returns, or percent for French's", INPUTS),
];

export const RISK_FREE = flag("--risk-free <rate>", "a yearly rate, such as 0.04 or 4%", values.rate);

export const VALIDATION = [
  flag(
    "--block <rows>",
    "transfer: rows in a validation block; default a fifth of the history",
    values.whole(1),
  ),
  flag(
    "--folds <list>",
    "transfer: in place of --block, the parts to cut the history into; a list such as 3,5,8 is averaged",
    values.listOf(values.whole(2)),
  ).conflicts("block"),
  flag("--objective <name>", "transfer: what it fits and validates by; default sharpe", OBJECTIVES),
];

export const LEVEL = flag(
  "--level <share>",
  "of cvar, cdar and evar: the tail is the rest of the rows; default 95%",
  values.rate,
);

export const estimating = (fallback: EstimatorName) => [
  flag("--estimator <name>", `of the covariance; default ${fallback}`, ESTIMATOR_NAMES),
  flag(
    "--half-life <rows>",
    "halve a row's weight in the covariance, or in --risk, every so many rows; exponential's default is 60",
    values.positive,
  ),
  flag("--components <n>", "of pca, which it implies: the principal components to keep", values.whole(1)),
];

export const ESTIMATING = estimating("sample");

export const RISK_BUDGETS = flag(
  "--risk-budgets <file>",
  "risk-parity: each asset's share of the risk, in a CSV file with asset,budget",
);

export const OPTIMIZING = [
  ...ESTIMATING,
  flag("--mean-estimator <name>", "of the means; default sample", MEAN_ESTIMATOR_NAMES).conflicts(
    "marketWeights",
  ),
  flag("--risk-aversion <x>", "mean-variance: default 10", values.positive),
  flag("--active", "mean-variance: weigh the variance against --benchmark"),
  flag(
    "--risk <name>",
    "min-risk and max-ratio: default cvar; risk-parity: default the volatility",
    RISK_NAMES,
  ),
  LEVEL,
  flag("--target-mean <rate>", "target-mean: the yearly return to reach", values.rate),
  flag("--target-volatility <rate>", "target-volatility: the yearly volatility to stay within", values.rate),
];

export const FITTING = [
  ...OPTIMIZING,
  ...VALIDATION,
  flag(
    "--candidate <name>",
    "transfer: a strategy that competes with the datasets; repeat for more",
    values.listOf(values.word),
  ),
  RISK_BUDGETS,
  flag("--linkage <name>", "hrp, herc and nco: default single for hrp, else ward", LINKAGES),
  flag("--clusters <n>", "herc and nco: default the root of half the assets", values.whole(1)),
  flag("--weights <file>", "fixed: the weights to hold, in a CSV file with asset,weight"),
  flag("--penalty <x>", "the pull to the source (transfer-penalty) or to 1/N (networks)", values.amount),
  flag("--seed <n>", "fixes all that is random; default 1", values.whole(0)),
];

export const NETWORK = [
  flag("--width <units>", "of each inner layer; default 64", values.whole(1)),
  flag("--network-window <rows>", "days of returns that the network sees; default 50", values.whole(1)),
  flag("--epochs <n>", "the most passes over the training months", values.whole(1)),
  flag("--loss <name>", "default: the network's own", ["ceq", "sharpe"]),
  flag("--stop-on <months>", "what ends training; test leaks, and is for studies", [
    "validation",
    "test",
    "never",
  ]),
];

export const FORMATS = [
  flag("--json", "print one JSON object"),
  flag("--format <name>", "default table", ["table", "json", "csv"]),
];

export const REPORT = flag("--report <file.html>", "also write a page with charts, which works offline");
