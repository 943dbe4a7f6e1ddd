import type { Table } from "../data/table.ts";
import type { Policy } from "../decisions/protocol.ts";
import type {
  Estimator,
  FactorModel,
  MeanEstimator,
  Moments,
  PortfolioOptions,
} from "../portfolios/types.ts";
import type { Risk } from "../problem/risk.ts";
import type { TradingOptions } from "../problem/terms/trading.ts";
import type { ByAsset, Exposure, LimitOptions, Terms } from "../problem/terms.ts";
import type { Scheme } from "../transfer/types.ts";
import type { Linkage } from "../wasm/solver.ts";

interface Named {
  /** What results call it. Default: its kind. */
  name?: string;
}

interface FittingOptions {
  estimator?: Estimator;
  meanEstimator?: MeanEstimator;
  /** Rows to fit on. Overrides the window of the backtest or study. */
  window?: number;
}

interface ModelOption {
  /** Moments or a factor model, in place of an estimate from the rows: of the target's assets, by name or in their order. */
  model?: Moments | FactorModel;
}

type NaiveOptions = Named & LimitOptions & Pick<Terms, "current" | "maxTurnover" | "tradeBounds" | "relax">;
type ProjectedOptions = NaiveOptions & FittingOptions;
type RiskBasedOptions = ProjectedOptions & ModelOption & Pick<Terms, "minMean">;
type MixedOptions = ProjectedOptions & TradingOptions;
type ScenarioOptions = Named & Terms & FittingOptions & Pick<PortfolioOptions, "probabilities">;
type OptimizerOptions = ScenarioOptions & ModelOption;

interface UtilityOptions extends OptimizerOptions {
  /** Default 10. */
  riskAversion?: number;
  /** Weighs the variance of the weights less the benchmark's. In a backtest, `benchmark` defaults to the backtest's. */
  active?: boolean;
}

interface OptionsOfRisk extends ScenarioOptions {
  /** Default `"cvar"`, and for risk parity the volatility. */
  risk?: Risk;
  /** Gives the rows of a `risk` probabilities that halve every so many rows into the past. */
  halfLife?: number;
}

interface TreeOptions extends RiskBasedOptions {
  /** How far apart two clusters are, as in SciPy. Default: `"single"` for `hrp`, and else `"ward"`. */
  linkage?: Linkage;
}

interface ClusterOptions extends TreeOptions {
  /** How many to cut the tree into. Default: √(assets / 2), rounded up. */
  clusters?: number;
}

/** Risk parity holds every asset, and has no mean to take doubts or prices off. */
export const NOT_IN_PARITY = [
  "maxAssets",
  "minPosition",
  "maxNodes",
  "meanUncertainty",
  "varianceUncertainty",
  "ridge",
  "soft",
] as const;
type NotInParity = (typeof NOT_IN_PARITY)[number];

export interface ValidationOptions extends Scheme {
  /** Further strategies that compete with the datasets, fitted on the target. */
  candidates?: readonly (StrategyName | StrategySpec)[];
}

/** Each built-in strategy, and the options that it takes. */
export interface OptionsByKind {
  equal: NaiveOptions;
  random: NaiveOptions & {
    /** Default 1. */
    seed?: number;
  };
  fixed: Named &
    Pick<Terms, "budget" | "current"> & {
      /** Others are 0. They sum to the budget. */
      weights: ByAsset;
    };
  "max-sharpe": OptimizerOptions;
  "min-variance": OptimizerOptions;
  /** In a backtest, `benchmark` defaults to the backtest's. */
  "min-tracking-error": OptimizerOptions;
  "mean-variance": UtilityOptions;
  "max-mean": OptimizerOptions;
  "min-variance-short": OptimizerOptions;
  "mean-variance-short": UtilityOptions;
  "target-mean": OptimizerOptions & {
    /** The mean return to reach, per period. */
    mean: number;
  };
  "target-volatility": OptimizerOptions & {
    /** The volatility to stay within, per period. */
    volatility: number;
  };
  "min-risk": OptionsOfRisk;
  "max-ratio": OptionsOfRisk;
  "risk-parity": Omit<OptionsOfRisk, NotInParity> &
    ModelOption & {
      /** Each asset's share of the risk, in any unit. 0 leaves an asset out. Default: all the same. */
      riskBudgets?: ByAsset;
    };
  "max-diversification": OptimizerOptions;
  hrp: TreeOptions;
  herc: ClusterOptions;
  nco: ClusterOptions;
  transfer: MixedOptions & ValidationOptions;
  "transfer-equal": MixedOptions;
  "transfer-penalty": ProjectedOptions & {
    /** The weight of the squared distance to the source's allocation. Default 0.2. */
    penalty?: number;
  };
  pool: MixedOptions;
}

export type StrategyKind = keyof OptionsByKind;

/** Wherever a value by asset goes, a `Table` may: each decision takes its last row that is known by then. */
export type Dated<Value> =
  Value extends ReadonlyMap<string, number>
    ? Value | Table
    : Value extends Exposure
      ? Omit<Value, "loadings"> & { loadings: Dated<Value["loadings"]> }
      : Value extends readonly [infer Low, infer High]
        ? readonly [low: Dated<Low>, high: Dated<High>]
        : Value extends readonly Exposure[]
          ? readonly Dated<Value[number]>[]
          : Value;

export type DatedOptions<Options> = {
  [Name in keyof Options]: Name extends "candidates" | "probabilities" ? Options[Name] : Dated<Options[Name]>;
};

/** A built-in strategy as plain data, so that it can cross threads and machines. */
export type StrategySpec<Kind extends StrategyKind = StrategyKind> = {
  [Each in Kind]: { kind: Each } & OptionsByKind[Each];
}[Kind];

/** The same for `backtest`, `compare` and `allocate`, where any value by asset may be dated. */
export type DatedSpec<Kind extends StrategyKind = StrategyKind> = {
  [Each in Kind]: { kind: Each } & DatedOptions<OptionsByKind[Each]>;
}[Kind];

/** The kinds that need no option, and so can go by name alone. */
export type StrategyName = Exclude<StrategyKind, "fixed" | "target-mean" | "target-volatility">;

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** Any spec, as code that serves all kinds reads it. */
export type AnySpec = { kind: StrategyKind } & Partial<AllOf<OptionsByKind[StrategyKind]>>;

/** Where a portfolio stands at a decision. */
export interface Situation {
  /** That of the last return that it sees, if the returns have dates. */
  date: string | undefined;
  /** The weights that the last decision has drifted to, one an asset. All are 0 before the first purchase. */
  holdings: Float64Array;
  /** The columns that are live over the whole window, and whose price is not stale. Ascending. */
  eligible: number[];
  /** The columns that have no price to trade at. They keep their holdings, and the other weights make up for that. */
  unpriced: number[];
}

/**
 * Chooses weights that sum to 1, or a built-in strategy to solve for them, from a copy of the rows before a decision, in
 * which a missing return is 0.
 */
export type WeightFunction = (past: Table, situation: Situation) => ArrayLike<number> | DatedSpec;

export type Strategy = StrategyName | DatedSpec | Policy | WeightFunction;
