/** `crossfolio/study`: does a strategy really beat 1/N? Runs in Node and in browsers. */

export type { Progress } from "../pool/progress.ts";
export { type CompareOptions, type Comparison, compare } from "./compare.ts";
export { cscv, rasCscv } from "./cscv.ts";
export { type DeflatedSharpe, deflatedSharpe, type TrialFigures } from "./deflated.ts";
export type { ComparedStrategy, Grid } from "./grid.ts";
export type { Runner } from "./jobs.ts";
export { CLASSICAL_STRATEGIES } from "./lineup.ts";
export { type PboOptions, pbo } from "./pbo.ts";
export type { ComparedBacktest } from "./setting.ts";
export type { Trials } from "./trials.ts";
export type {
  CscvOptions,
  FitFunction,
  Line,
  Overfitting,
  Point,
  RasCscvOptions,
  StrategyResult,
  StudyMetrics,
  StudyOptions,
  StudyResult,
  StudyStrategy,
  Summary,
} from "./types.ts";
