/** The core module's exports. `bindings/wasm/core.ts` gives their types as TypeScript sees them. */
export { assess, checkLimits, fitOnce, fitWindow, project, projector } from "./allocators/fit";
export { frontierAllocator, frontierCorners, frontierPoints } from "./allocators/frontier";
export { hrpAllocator } from "./allocators/hrp";
export { maxSharpeAllocator, meanVarianceAllocator } from "./allocators/optimizer";
export { riskParityAllocator } from "./allocators/risk-parity";
export { release, reserve } from "./arena";
export { weightedEstimator } from "./moments/estimator";
export { ledoitWolfEstimator } from "./moments/ledoit-wolf";
export { extractMoments, givenModel, isFiniteModel } from "./moments/model";
export { oasEstimator } from "./moments/oas";
export { returnsModel, slidingModel } from "./moments/returns-model";
export { updateSummary } from "./moments/scatter";
export { findFaultyPair, findIndefiniteAsset } from "./moments/validate";
export { packedLimits } from "./solver/limits";
export { evaluateBlocks } from "./transfer/objective";
export { penaltyAllocator } from "./transfer/penalty";
export { blockMomentsLength, measureBlocks, mixDatasets, validationBlocks } from "./transfer/validate";
