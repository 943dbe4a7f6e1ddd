import type { Planner } from "../data/schedule.ts";
import type { Table } from "../data/table.ts";
import type { Estimator } from "../portfolios/types.ts";
import type { LimitOptions } from "../problem/terms.ts";

interface CommonOptions extends LimitOptions {
  /** What results call it. Default: its kind. */
  name?: string;
}

interface FittedOptions extends CommonOptions {
  estimator?: Estimator;
  /** Rows to fit on. Overrides the window of the backtest or study. */
  window?: number;
}

interface UtilityOptions extends FittedOptions {
  /** Default 10. */
  riskAversion?: number;
}

export interface ValidationOptions {
  /** Rows in a validation block. Default: a fifth of the shared history. */
  block?: number;
  /** Further strategies that compete with the datasets, fitted on the target. */
  candidates?: readonly (StrategyName | StrategySpec)[];
}

/** Each built-in strategy, and the options that it takes. */
export interface OptionsByKind {
  equal: CommonOptions;
  random: CommonOptions & {
    /** Default 1. */
    seed?: number;
  };
  "max-sharpe": FittedOptions;
  "min-variance": FittedOptions;
  "mean-variance": UtilityOptions;
  "min-variance-short": FittedOptions;
  "mean-variance-short": UtilityOptions;
  "target-mean": FittedOptions & {
    /** The mean return to reach, per period. */
    mean: number;
  };
  "target-volatility": FittedOptions & {
    /** The volatility to stay within, per period. */
    volatility: number;
  };
  "risk-parity": FittedOptions;
  hrp: FittedOptions;
  transfer: FittedOptions & ValidationOptions;
  "transfer-equal": FittedOptions;
  "transfer-penalty": FittedOptions & {
    /** The weight of the squared distance to the source's allocation. Default 0.2. */
    penalty?: number;
  };
  pool: FittedOptions;
}

export type StrategyKind = keyof OptionsByKind;

/** A built-in strategy as plain data, so that it can cross threads and machines. */
export type StrategySpec<Kind extends StrategyKind = StrategyKind> = {
  [Each in Kind]: { kind: Each } & OptionsByKind[Each];
}[Kind];

/** The kinds that need no option, and so can go by name alone. */
export type StrategyName = Exclude<StrategyKind, "target-mean" | "target-volatility">;

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** Any spec, as code that serves all kinds reads it. */
export type AnySpec = { kind: StrategyKind } & Partial<AllOf<OptionsByKind[StrategyKind]>>;

/** Chooses weights that sum to 1, from a copy of the rows before a decision. */
export type WeightFunction = (past: Table) => ArrayLike<number>;

export type Strategy = StrategyName | StrategySpec | Planner | WeightFunction;
