/** The core module's exports. `bindings/wasm/core.ts` gives their types as TypeScript sees them. */
export { boundedUtility, shrinkMeans } from "./allocators/bayes-stein";
export { findConflict, reachOfRow } from "./allocators/conflict";
export {
  assess,
  covariancesWith,
  fitOnce,
  fitWindow,
  frontierAllocator,
  frontierCorners,
  frontierPoint,
  readScenarioLimit,
  readsMatrix,
  selectWindow,
} from "./allocators/fit";
export { hercAllocator } from "./allocators/herc";
export { hrpAllocator } from "./allocators/hrp";
export { maxDiversificationAllocator, summedVolatility } from "./allocators/max-diversification";
export { maxRatioAllocator } from "./allocators/max-ratio";
export {
  maxMeanAllocator,
  maxSharpeAllocator,
  meanVarianceAllocator,
} from "./allocators/mean-variance";
export { minRiskAllocator, scenarioWeights } from "./allocators/min-risk";
export { ncoAllocator } from "./allocators/nco";
export { project, projector } from "./allocators/projector";
export { riskParityAllocator } from "./allocators/risk-parity";
export { targetAllocator } from "./allocators/target";
export { release, reserve } from "./arena";
export { blendViews } from "./moments/black-litterman";
export { returnsModel, slidingModel } from "./moments/choice";
export { weighRows, weightedEstimator } from "./moments/estimator";
export { gatherColumns, handOverMoments, inheritMoments } from "./moments/excerpt";
export { factorModel } from "./moments/factor-model";
export { ledoitWolfEstimator } from "./moments/ledoit-wolf";
export {
  extractMoments,
  givenModel,
  isFiniteModel,
  nameCash,
  shrinkageOf,
} from "./moments/model";
export { nonlinearEstimator } from "./moments/nonlinear";
export { oasEstimator } from "./moments/oas";
export { pcaModel } from "./moments/pca";
export { regress } from "./moments/regression";
export { updateSummary } from "./moments/scatter";
export { seriesModel } from "./moments/series-model";
export { findFaultyPair, findIndefiniteAsset } from "./moments/validate";
export { extractFactors, writeCut } from "./orders/inputs";
export { slidesMatrix, steer } from "./plan";
export {
  newMandate,
  setBenchmark,
  setBounds,
  setCosts,
  setDistanceRow,
  setHoldings,
  setLinearRow,
  setReturns,
  setScenarioLimit,
  setSlackRates,
  setVarianceDoubts,
  setVolatility,
} from "./problem/statements";
export { riskOf, scenariosOf, valueAtRisk } from "./risks/assess";
export { cdarMeasure } from "./risks/cdar";
export { cvarMeasure } from "./risks/cvar";
export { evarMeasure } from "./risks/evar";
export { madMeasure } from "./risks/mad";
export { maxDrawdownMeasure } from "./risks/max-drawdown";
export { semivarianceMeasure } from "./risks/semivariance";
export { worstMeasure } from "./risks/worst";
export { tiltRows } from "./scenarios/tilted-rows";
export { evaluateBlocks, evaluateVariance } from "./transfer/objective";
export { penaltyAllocator } from "./transfer/penalty";
export {
  blockMomentsLength,
  datasetSearch,
  measureBlocks,
  measureTogether,
  mixAllocations,
  validationBlocks,
  weighDatasets,
} from "./transfer/validate";
