/** The core module as TypeScript sees it. Each kernel is documented where `assembly/index.ts` finds it. */
import { type Doubles, type Handle, type Ints, type Job, KernelModule } from "./boundary.ts";
import packed from "./generated/core.ts";
import type { Status } from "./status.ts";

export type EstimatorHandle = Handle<"estimator">;
export type ModelHandle = Handle<"model">;
export type MandateHandle = Handle<"mandate">;
export type AllocatorHandle = Handle<"allocator">;
export type ProjectorHandle = Handle<"projector">;
export type MeasureHandle = Handle<"measure">;
export type ScenariosHandle = Handle<"scenarios">;
export type SearchHandle = Handle<"search">;
export type BlocksHandle = Handle<"blocks">;

type Flag = boolean | number;

interface Kernels {
  weightedEstimator(decay: number): EstimatorHandle;
  weighRows(estimator: EstimatorHandle, probabilities: Doubles, decay: number): void;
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
  gatherColumns(out: Doubles, rows: Doubles, count: number, width: number, columns: Ints, n: number): void;
  handOverMoments(model: ModelHandle, start: number, end: number): Doubles;
  inheritMoments(model: ModelHandle, packed: Doubles, packedAssets: number, places: Ints): void;
  seriesModel(
    data: Doubles,
    count: number,
    n: number,
    estimator: EstimatorHandle,
    prefersMatrix: Flag,
    slides: Flag,
  ): ModelHandle;
  pcaModel(
    data: Doubles,
    rows: number,
    n: number,
    estimator: EstimatorHandle,
    count: number,
    prefersMatrix: Flag,
    slides: Flag,
  ): ModelHandle;
  boundedUtility(n: number): AllocatorHandle;
  shrinkMeans(out: Doubles, utility: AllocatorHandle, model: ModelHandle, assets: number): Status;
  factorModel(
    mean: Doubles,
    specificVariance: Doubles,
    loadings: Doubles,
    factorCovariance: Doubles,
    n: number,
    k: number,
  ): ModelHandle;
  regress(out: Doubles, returns: Doubles, factors: Doubles, count: number, n: number, k: number): number;
  isFiniteModel(model: ModelHandle): Flag;
  nameCash(model: ModelHandle, asset: number): void;
  shrinkageOf(model: ModelHandle): number;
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

  newMandate(
    n: number,
    slacks: number,
    low: Doubles,
    high: Doubles,
    least: number,
    most: number,
    rows: number,
    gain: number,
  ): MandateHandle;
  setBounds(mandate: MandateHandle, least: number, most: number): void;
  setLinearRow(mandate: MandateHandle, row: number, coefficients: Doubles, min: number, max: number): void;
  setDistanceRow(
    mandate: MandateHandle,
    row: number,
    coefficients: Doubles,
    low: Doubles,
    high: Doubles,
    most: number,
  ): void;
  setCosts(
    mandate: MandateHandle,
    current: Doubles,
    buy: Doubles,
    sell: Doubles,
    borrow: Doubles,
    impact: Doubles,
    doubt: Doubles,
  ): void;
  setSlackRates(mandate: MandateHandle, costs: Doubles, prices: Doubles): void;
  setVarianceDoubts(
    mandate: MandateHandle,
    ridge: number,
    share: number,
    hasPlain: Flag,
    hasActive: Flag,
    row: number,
    slack: number,
  ): void;
  setReturns(mandate: MandateHandle, expectedReturns: Doubles, minMean: number): void;
  setBenchmark(mandate: MandateHandle, weights: Doubles, maxTrackingError: number, price: number): void;
  setVolatility(mandate: MandateHandle, maxVolatility: number, price: number): void;
  setScenarioLimit(
    mandate: MandateHandle,
    k: number,
    measure: MeasureHandle,
    max: number,
    price: number,
  ): void;
  readScenarioLimit(out: Doubles, mandate: MandateHandle, k: number): Doubles;
  setHoldings(mandate: MandateHandle, maxAssets: number, minPosition: number, maxNodes: number): void;
  findConflict(multipliers: Doubles, mandate: MandateHandle): Flag;
  reachOfRow(mandate: MandateHandle, row: number, sign: number): number;
  projector(mandate: MandateHandle): ProjectorHandle;
  project(projector: ProjectorHandle, weights: Doubles): Status;

  maxMeanAllocator(mandate: MandateHandle, holdsCash: boolean): AllocatorHandle;
  maxSharpeAllocator(mandate: MandateHandle): AllocatorHandle;
  meanVarianceAllocator(mandate: MandateHandle, riskTolerance: number, isActive: Flag): AllocatorHandle;
  frontierAllocator(mandate: MandateHandle, points: number, hasFactors: Flag): AllocatorHandle;
  targetAllocator(mandate: MandateHandle, target: number, isMean: Flag): AllocatorHandle;
  riskParityAllocator(mandate: MandateHandle, budgets: Doubles, measure: MeasureHandle | 0): AllocatorHandle;
  hrpAllocator(mandate: MandateHandle, linkage: number, clusters: number): AllocatorHandle;
  hercAllocator(mandate: MandateHandle, linkage: number, clusters: number): AllocatorHandle;
  ncoAllocator(mandate: MandateHandle, linkage: number, clusters: number): AllocatorHandle;
  maxDiversificationAllocator(mandate: MandateHandle): AllocatorHandle;
  summedVolatility(model: ModelHandle, weights: Doubles, count: number): number;
  penaltyAllocator(mandate: MandateHandle, anchor: Doubles, penalty: number): AllocatorHandle;

  cvarMeasure(level: number): MeasureHandle;
  cdarMeasure(level: number): MeasureHandle;
  evarMeasure(level: number): MeasureHandle;
  tiltRows(
    probabilities: Doubles,
    moments: Doubles,
    series: Doubles,
    tilts: Doubles,
    width: number,
    count: number,
    stride: number,
    spare: Doubles,
  ): number;
  worstMeasure(): MeasureHandle;
  maxDrawdownMeasure(): MeasureHandle;
  madMeasure(): MeasureHandle;
  semivarianceMeasure(): MeasureHandle;
  minRiskAllocator(mandate: MandateHandle, measure: MeasureHandle): AllocatorHandle;
  maxRatioAllocator(mandate: MandateHandle, measure: MeasureHandle): AllocatorHandle;
  scenarioWeights(allocator: AllocatorHandle): Doubles;
  scenariosOf(model: ModelHandle, riskFree: number): ScenariosHandle;
  riskOf(scenarios: ScenariosHandle, measure: MeasureHandle, weights: Doubles): number;
  valueAtRisk(scenarios: ScenariosHandle, level: number, weights: Doubles): number;

  slidesMatrix(n: number, windows: number, rows: number, movedRows: number, decays: Flag): Flag;
  readsMatrix(allocator: AllocatorHandle): Flag;
  steer(toForce: bigint, toBar: bigint): bigint;

  assess(out: Doubles, model: ModelHandle, weights: Doubles): void;
  covariancesWith(out: Doubles, model: ModelHandle, weights: Doubles): void;
  fitOnce(
    solution: Doubles,
    allocator: AllocatorHandle,
    model: ModelHandle,
    riskFree: number,
    needsMultipliers: Flag,
  ): Status;
  selectWindow(model: ModelHandle, start: number, end: number): void;
  fitWindow(
    solution: Doubles,
    allocator: AllocatorHandle,
    model: ModelHandle,
    start: number,
    end: number,
    riskFree: number,
  ): Status;
  frontierCorners(frontier: AllocatorHandle, means: Doubles, room: number): number;
  frontierPoint(
    solution: Doubles,
    frontier: AllocatorHandle,
    model: ModelHandle,
    target: number,
    isMean: Flag,
  ): Status;

  writeCut(out: Doubles, scenarios: ScenariosHandle): void;
  extractFactors(out: Doubles, model: ModelHandle): number;

  validationBlocks(
    target: Doubles,
    n: number,
    allocations: Doubles,
    candidates: number,
    longest: number,
  ): BlocksHandle;
  blockMomentsLength(candidates: number, count: number): number;
  measureBlocks(
    moments: Doubles,
    blocks: BlocksHandle,
    end: number,
    length: number,
    count: number,
    fits: Ints,
    riskFree: Doubles,
  ): void;
  measureTogether(
    moments: Doubles,
    blocks: BlocksHandle,
    end: number,
    length: number,
    count: number,
    fits: Ints,
  ): void;
  datasetSearch(candidates: number, mostBlocks: number, maxNodes: number): SearchHandle;
  evaluateVariance(gradient: Doubles, w: Doubles, moments: Doubles, candidates: number): number;
  evaluateBlocks(
    gradient: Doubles,
    w: Doubles,
    moments: Doubles,
    blocks: number,
    candidates: number,
    spare: Doubles,
  ): number;
  weighDatasets(w: Doubles, search: SearchHandle, moments: Doubles, count: number, isVariance: Flag): number;
  mixAllocations(weights: Doubles, w: Doubles, blocks: BlocksHandle, fits: Ints): void;
}

export type CoreJob = Job<Kernels>;

export const core: KernelModule<Kernels> = /* @__PURE__ */ new KernelModule<Kernels>(packed);

/**
 * Optional: compiles now rather than on first use. A host that forbids compiling at run time can pass
 * the module that it made from `crossfolio/core.wasm`.
 * @throws CrossfolioError `wasm-unsupported` or `wasm-blocked`, with the remedy.
 * @example init();
 */
export function init(module?: WebAssembly.Module): void {
  core.init(module);
}
