export type { Attribution } from "./backtest/attribution.ts";
export { backtest } from "./backtest/backtest.ts";
export { type Metrics, metrics, type SharpeGap } from "./backtest/metrics.ts";
export type { Flows } from "./backtest/money.ts";
export type { RiskRecord } from "./backtest/record.ts";
export type { RiskFree } from "./backtest/risk-free.ts";
export type { Backtest, BacktestOptions, CostsPaid, RelativePerformance, Track } from "./backtest/types.ts";
export type { ErrorCode, WarningCode } from "./data/codes.ts";
export { CrossfolioError, type NamedLimit, type Warning } from "./data/errors.ts";
export type { Census } from "./data/liveness.ts";
export type { Returns, Table } from "./data/table.ts";
export type { DatedMiss } from "./decisions/missed.ts";
export type { TaxYear } from "./decisions/protocol.ts";
export type { BlackLittermanOptions, ReturnView } from "./models/beliefs.ts";
export { blackLitterman } from "./models/black-litterman.ts";
export { entropyPooling, type Pooling, type ScenarioView } from "./models/entropy-pooling.ts";
export { factorModel } from "./models/factor-model.ts";
export { type Shares, type SharesOptions, wholeShares } from "./orders/shares.ts";
export { efficientFrontier, type FrontierOptions } from "./portfolios/frontier.ts";
export { type ImpactOptions, marketImpact } from "./portfolios/impact.ts";
export { checkMoments, moments, RunningMoments } from "./portfolios/moments.ts";
export { maxMean, maxSharpe, meanVariance, minTrackingError, minVariance } from "./portfolios/optimize.ts";
export type * from "./portfolios/types.ts";
export type { Risk, RiskName } from "./problem/risk.ts";
export type {
  Benchmark,
  Bound,
  ByAsset,
  Exposure,
  Group,
  LimitOptions,
  RiskLimit,
  Terms,
} from "./problem/terms.ts";
export { type Analysis, type AnalyzeOptions, analyze } from "./risks/analyze.ts";
export { maxRatio, minRisk, type RiskOptions } from "./risks/optimize.ts";
export {
  type Allocation,
  allocate,
  forwardValidation,
  transfer,
} from "./strategies/allocate.ts";
export type { AllocateOptions } from "./strategies/today.ts";
export type { TransferOptions, TransferPortfolio } from "./strategies/transfer.ts";
export type {
  DatedSpec,
  Situation,
  Strategy,
  StrategyKind,
  StrategyName,
  StrategySpec,
  WeightFunction,
} from "./strategies/types.ts";
export type { Pairs, ValidationObjective } from "./transfer/types.ts";
export { init } from "./wasm/core.ts";
