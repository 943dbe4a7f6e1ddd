/** The core module as TypeScript sees it. Each kernel is documented where `assembly/index.ts` finds it. */
import { type Doubles, type Handle, type Ints, type Job, KernelModule } from "./boundary.ts";
import base64 from "./generated/core.ts";
import type { Status } from "./status.ts";

export type EstimatorHandle = Handle<"estimator">;
export type ModelHandle = Handle<"model">;
export type LimitsHandle = Handle<"limits">;
export type AllocatorHandle = Handle<"allocator">;
export type ProjectorHandle = Handle<"projector">;
export type BlocksHandle = Handle<"blocks">;

type Flag = boolean | number;

interface Kernels {
  weightedEstimator(decay: number): EstimatorHandle;
  ledoitWolfEstimator(decay: number): EstimatorHandle;
  oasEstimator(decay: number): EstimatorHandle;
  nonlinearEstimator(decay: number): EstimatorHandle;

  givenModel(mean: Doubles, covariance: Doubles, n: number): ModelHandle;
  returnsModel(
    data: Doubles,
    count: number,
    n: number,
    estimator: EstimatorHandle,
    prefersMatrix: Flag,
  ): ModelHandle;
  slidingModel(data: Doubles, n: number, estimator: EstimatorHandle, prefersMatrix: Flag): ModelHandle;
  isFiniteModel(model: ModelHandle): Flag;
  findFaultyPair(model: ModelHandle): number;
  findIndefiniteAsset(model: ModelHandle): number;
  blendViews(
    model: ModelHandle,
    market: Doubles,
    mixes: Doubles,
    means: Doubles,
    confidences: Doubles,
    count: number,
    tau: number,
    riskFree: number,
  ): number;
  extractMoments(out: Doubles, model: ModelHandle): Doubles;
  updateSummary(
    n: number,
    count: number,
    mean: Doubles,
    products: Doubles,
    added: number,
    rowsOrMean: Doubles,
    addedProducts: Doubles,
  ): void;

  packedLimits(packed: Doubles, n: number, rows: number): LimitsHandle;
  checkLimits(conflict: Doubles, limits: LimitsHandle): Flag;
  projector(limits: LimitsHandle): ProjectorHandle;
  project(projector: ProjectorHandle, weights: Doubles): Status;

  maxSharpeAllocator(limits: LimitsHandle): AllocatorHandle;
  meanVarianceAllocator(limits: LimitsHandle, riskTolerance: number): AllocatorHandle;
  frontierAllocator(limits: LimitsHandle, target: number, isMean: Flag): AllocatorHandle;
  riskParityAllocator(limits: LimitsHandle): AllocatorHandle;
  hrpAllocator(limits: LimitsHandle): AllocatorHandle;
  penaltyAllocator(limits: LimitsHandle, anchor: Doubles, penalty: number): AllocatorHandle;

  assess(out: Doubles, model: ModelHandle, weights: Doubles, knownVariance: number): void;
  fitOnce(out: Doubles, allocator: AllocatorHandle, model: ModelHandle, riskFree: number): Status;
  fitWindow(
    out: Doubles,
    allocator: AllocatorHandle,
    model: ModelHandle,
    start: number,
    end: number,
    riskFree: number,
  ): Status;
  frontierCorners(frontier: AllocatorHandle, means: Doubles, room: number): number;
  frontierPoints(
    frontier: AllocatorHandle,
    n: number,
    targets: Doubles,
    count: number,
    isMean: Flag,
    weights: Doubles,
    outcomes: Doubles,
  ): void;

  validationBlocks(
    target: Doubles,
    n: number,
    allocations: Doubles,
    candidates: number,
    longest: number,
  ): BlocksHandle;
  blockMomentsLength(candidates: number, count: number): number;
  measureBlocks(moments: Doubles, blocks: BlocksHandle, decision: Ints, fits: Ints, riskFree: Doubles): void;
  evaluateBlocks(
    gradient: Doubles,
    w: Doubles,
    moments: Doubles,
    blocks: number,
    candidates: number,
    spare: Doubles,
  ): number;
  mixDatasets(
    weights: Doubles,
    datasetWeights: Doubles,
    objectives: Doubles,
    blocks: BlocksHandle,
    decisions: Ints,
    count: number,
    fits: Ints,
    riskFree: Doubles,
  ): void;
}

export type CoreJob = Job<Kernels>;

export const core: KernelModule<Kernels> = new KernelModule<Kernels>(base64);

/**
 * Optional: compiles now rather than on first use. A host that forbids compiling at run time can pass
 * the module that it made from `crossfolio/core.wasm`.
 * @throws CrossfolioError `wasm-unsupported` or `wasm-blocked`, with the remedy.
 */
export function init(module?: WebAssembly.Module): void {
  core.init(module);
}
